"""What an install from the wheel would have. `bench/installs.py` tries real ones."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from somna.code.languages import LANGUAGES
from support import ROOT

PACKAGES = [
    marker.parent
    for top in ("engine", "protocol", "tui")
    for marker in (ROOT / top).glob("*/__init__.py")
]


def imported_by(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_the_wheel_has_every_file_of_the_packages_and_no_other():
    on_disk = {
        file.relative_to(package.parent).as_posix()
        for package in PACKAGES
        for file in package.rglob("*")
        if file.is_file() and "__pycache__" not in file.parts and file.name != ".DS_Store"
    }
    assert {"somna/code/queries/python.scm", "somna_tui/somna.tcss"} < on_disk
    packed = WheelBuilder(str(ROOT)).recurse_included_files()
    assert {file.distribution_path for file in packed} == on_disk


def test_the_dependencies_are_exactly_what_is_imported():
    modules = {language.grammar.partition(":")[0] for language in LANGUAGES}
    modules.add("socksio")  # The hub's client imports it, and does not declare it.
    modules.update(m for p in PACKAGES for file in p.rglob("*.py") for m in imported_by(file))
    modules -= {*sys.stdlib_module_names, *(package.name for package in PACKAGES)}
    providers = packages_distributions()
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    declared = [*project["dependencies"], *project["optional-dependencies"]["http"]]
    assert {canonicalize_name(providers[module][0]) for module in modules} == {
        canonicalize_name(Requirement(line).name) for line in declared
    }
