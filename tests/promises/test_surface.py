from somna.operations import OPERATIONS
from somna_cli.catalogue import COMMANDS
from surface import broken, promised, surface


def test_nothing_that_was_released_has_gone():
    assert broken(promised(), surface()) == []


def test_whatever_is_new_is_promised_on_purpose():
    assert surface() - promised() == set(), "If it is meant for ever, run python tests/surface.py"


def test_a_removal_and_a_new_demand_are_both_caught(monkeypatch):
    monkeypatch.delitem(COMMANDS, "pin")
    monkeypatch.setattr(OPERATIONS["status"], "request", OPERATIONS["show"].request)
    assert broken(promised(), surface()) == [
        "command pin",
        "command pin argument 1 is id",
        "command pin runs pin",
        "library Brain.status needs id",
        "operation status needs id",
    ]
