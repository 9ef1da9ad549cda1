import inspect
import re
import typing
from concurrent.futures import ThreadPoolExecutor

import pytest

from somna import Brain
from somna.operations import OPERATIONS
from support import add, fails, recalled


@pytest.mark.parametrize("operation", OPERATIONS.values(), ids=OPERATIONS)
def test_each_operation_is_a_documented_method_that_matches_the_table(brain, operation):
    hints = typing.get_type_hints(operation.function())
    assert (hints["request"], hints["return"]) == (operation.request, operation.result)
    name = re.sub("[A-Z]", lambda hump: f"_{hump[0].lower()}", operation.name)
    method = getattr(brain, name.replace("import", "import_"))
    assert method.__doc__ == operation.summary
    assert set(inspect.signature(method).parameters) == set(operation.request.__struct_fields__)


def test_an_unknown_operation_is_an_error(brain):
    with fails("invalid_params", "no operation"):
        brain.call("levitate")


def test_a_null_is_a_parameter_left_out(brain):
    assert brain.call("remember", {"text": "x", "tags": None, "pinned": None}).created


def test_threads_may_share_a_brain(brain):
    with ThreadPoolExecutor(4) as pool:
        ids = set(pool.map(lambda n: add(brain, f"fact {n}"), range(20)))
    assert {memory.id for memory in brain.list().memories} == ids
    assert len(ids) == 20


def test_an_open_brain_sees_what_another_writes(either_mode, brain, repo):
    assert recalled(brain, "Bazel") == []
    with Brain(repo) as other:
        add(other, "Docs use Sphinx")
        assert recalled(brain, "Sphinx") == ["Docs use Sphinx"]
        other.purge(add(other, "Builds use Make"))
        add(other, "Builds use Bazel")
    assert recalled(brain, "Bazel")[0] == "Builds use Bazel"
