"""Judge the targets and scripts that a rule file says to run."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache

from rapidfuzz import fuzz, process

from somna.audit.evidence import Dead, Evidence
from somna.audit.references import Reference
from somna.code import runners
from somna.rulefiles.finding import text_of
from somna.text.places import Place

ALIKE = 70
MOST_FILES = 12  # Whose history is searched for one target.

_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_INCLUDED = re.compile(
    r"(?i)(?:^|/)[._x-]?(?:tasks?|make|just|mise)\b(?:.*\.(?:toml|ya?ml|sh|inc)|[^.]*)$"
)
_ONLY_TARGETS = ("make", "just", "task", "poe")  # The others have commands of their own too.
_BUILT_IN = """add audit build ci exec fmt init install link lint list outdated pack publish remove
run test uninstall update upgrade version"""


class Commands:
    def __init__(self, evidence: Evidence) -> None:
        self._checkout, self._history = evidence.checkout, evidence.history
        self._evidence = evidence
        self._targets = cache(self._read)
        self._runner_of = cache(runners.runner_of)

    def judge(self, reference: Reference) -> Dead | None:
        """A target of any of the runner's files will do, since a rule seldom says where to run."""
        program, _, verb = reference.detail.partition(" ")
        runner, name = "npm" if program in _PACKAGE_MANAGERS else program, reference.name
        is_target = bool(verb) or program in _ONLY_TARGETS or ":" in name
        is_target |= (program, name) in (("npm", "test"), ("pnpm", "test"), ("yarn", "test"))
        if not is_target and (name in _BUILT_IN.split() or program == "npm"):
            return None
        files = self._files(runner, self._checkout.files)
        if re.search(r"[./]", name) or any(self._may_define(path, name) for path in files):
            return None
        if runner != "npm" and self._is_included(name):
            return None
        removal = self._history.removal(
            self._files(runner, self._history.by_path)[:MOST_FILES],
            lambda path, content: name in (_parsed(path, content) or ()),
        )
        is_sure = is_target and bool(files) and not (reference.is_example or program == "bun")
        is_sure = is_sure and not any(self._may_generate(path, name) for path in files)
        if not (removal or is_sure):
            return None
        known = {each for path in files for each in self._targets(path) or ()}
        added: set[str] = set()
        if removal:
            before, after = (_parsed(removal.path, s) or {} for s in self._history.sides(removal))
            same = [new for new in after.keys() - before.keys() if after[new] == before[name]]
            added = known.intersection(same or after.keys() - before.keys())
        near = process.extractOne(name, sorted(known), scorer=fuzz.ratio, score_cutoff=ALIKE)
        heir = added.pop() if len(added) == 1 else near and near[0]
        place = Place(removal.path if removal else files[0], name)
        lack = f"is not defined in {files[0]}" if files else ""
        return Dead(place, removal, f"{reference.detail} {heir}" if heir else None, lack)

    def _files(self, runner: str, paths: Iterable[str]) -> list[str]:
        likely = (p for p in paths if re.search(r"(?i)make|just|task|mise|\.mk$|\.json|\.toml", p))
        found = (path for path in likely if self._runner_of(path) == runner)
        return sorted(found, key=lambda path: (path.count("/"), path))

    def _may_define(self, path: str, name: str) -> bool:
        """Also by a pattern, or under the prefix that another file includes it with."""
        targets = self._targets(path)
        if targets is None or name in targets or path in self._evidence.unopened:
            return True
        if any(f"{each}/" in self._text(path) for each in self._checkout.absent.submodules):
            return True
        is_included = self._runner_of(path) in ("task", "just", "mise") and "/" in path
        if is_included and name.rpartition(":")[2] in targets:
            return True
        patterns = re.findall(
            r"(?m)^[ \"']*([\w:.-]*(?:[%*]|\$\(\w+\))[\w:.-]*)[\"']?:(?!=)", self._text(path)
        )
        return any(
            fnmatchcase(name, re.sub(r"%|\$\(\w+\)", "*", p))
            for p in patterns
            if p[0] != "$" and p.strip("%*")
        )

    def _is_included(self, name: str) -> bool:
        """A runner can take its targets from files of any name, and make can build a file."""
        named = re.compile(rb"(?<![\w:-])%b(?![\w-])" % re.escape(name.encode())).search
        holders = self._evidence.contents_with(*re.findall(r"\w+", name, re.ASCII))
        others = (
            text for path, text in holders if _INCLUDED.search(path) and not self._runner_of(path)
        )
        as_file = (name.replace(":", "/") + end for end in ("", ".sh"))
        return any(map(self._checkout.ending_with, as_file)) or any(map(named, others))

    def _may_generate(self, path: str, name: str) -> bool:
        """By a rule for any target, or for those that a variable lists."""
        pattern = rf"(?m)^%:|^[^#\n]*=.*(?<![\w-]){re.escape(name)}(?![\w-])"
        return self._runner_of(path) == "make" and bool(re.search(pattern, self._text(path)))

    def _text(self, path: str) -> str:
        return text_of(self._checkout, path)

    def _read(self, path: str) -> dict[str, str] | None:
        return _parsed(path, self._text(path).encode(errors="replace"))


def _parsed(path: str, content: bytes) -> dict[str, str] | None:
    """The commands of each target; `None` if the file does not parse."""
    try:
        targets = runners.targets_in(path, content.decode(errors="replace")) if content else {}
    except ValueError:
        return None
    return {name: target.body for name, target in targets.items()}
