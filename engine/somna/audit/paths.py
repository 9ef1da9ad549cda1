"""Judge the paths and links that a rule file gives."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property

from rapidfuzz import fuzz, process

from somna.audit.evidence import Dead, Evidence
from somna.audit.history import MOST_MOVES, Edit
from somna.audit.references import Reference
from somna.code import git, trees
from somna.code.languages import language_of
from somna.code.listing import is_foreign, is_test
from somna.rulefiles.finding import text_of
from somna.text.places import Place

TRUE_TREE = 0.6  # A tree of which fewer entries exist is a sketch, or another project's.
ALIKE = 80
MOST_STARS = 4

_USUAL_FOLDERS = ("src", "lib", "app", "scripts", "tests", "test", "cmd", "pkg", "internal", "docs")
_FIXTURE = re.compile(r"(?:fixtures?_*|testdata)/.*/")  # It has a project of its own inside.
_USUAL_FILES = re.compile(r"__\w+__\.py|conftest\.py|index\.\w+|mod\.rs|.*\.(?:js|c|h)|SKILL\.md")


class Paths:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence, self._checkout = evidence, evidence.checkout
        self._history = evidence.history
        self._headings = cache(_headings)

    def judge(
        self, file: str, folder: str, references: Sequence[Reference]
    ) -> Iterator[tuple[Reference, Dead]]:
        """`folder` is the one that the rule file is about."""
        bases = list(dict.fromkeys([folder.rstrip("/"), "", posixpath.dirname(file)]))
        given = [each for each in references if each.setting != "tree"]

        @cache  # A reference may stand on many lines.
        def verdict(each: Reference) -> Dead | None:
            return self._link(file, each) if each.kind == "link" else self._path(file, bases, each)

        every = (*self._in_true_trees(references), *given)
        found = [(each, dead) for each in every if (dead := verdict(each._replace(line=0)))]
        ignored = self._ignored(dead.place.path for _, dead in found if not dead.place.symbol)
        return ((each, dead) for each, dead in found if dead.place.path not in ignored)

    def _in_true_trees(self, references: Sequence[Reference]) -> Iterator[Reference]:
        """The entries of the trees that show this project, as paths from a folder that it has."""
        trees: list[list[Reference]] = []
        for each in (each for each in references if each.setting == "tree"):
            if not trees or each.line > trees[-1][-1].line + 3:
                trees.append([])
            trees[-1].append(each)
        for tree in trees:
            top = "" if self._is_there([""], tree[0].name) else f"{tree[0].name.rstrip('/')}/"
            entries = [e._replace(name=name) for e in tree if (name := e.name.removeprefix(top))]
            there = sum(self._is_there([""], each.name) for each in entries)
            if there >= TRUE_TREE * len(entries):
                topmost = (
                    e for e in entries if self._is_there([""], posixpath.dirname(_tail(e.name)))
                )
                yield from (each._replace(setting="span") for each in topmost)

    def _path(self, file: str, bases: Sequence[str], reference: Reference) -> Dead | None:
        name = reference.name
        if not name.strip("./*"):
            return None
        if self._is_there(bases, name):
            return self._left_behind(file, bases, name)
        tail = _tail(name)
        is_bare = "/" not in tail
        once = self._matching(bases, name, self._gone)
        gone = next(
            (path for path in once if not is_bare or "*" in tail or path.endswith(tail)), None
        )
        if (is_bare or not gone) and self._is_named_in_code(tail):
            return None
        if gone and not (
            is_bare
            and (reference.is_example or reference.setting == "code" or tail.startswith("*."))
        ):
            edit = self._history.deletions[gone]
            return Dead(Place(gone), edit, None if "*" in tail else self._successor(gone, edit))
        if reference.is_example or reference.setting == "code" or "*" in name:
            return None
        if reference.setting == "shell" and is_test(name):  # It shows how to run one test.
            return None
        if self._checkout.absent.submodules:  # It may be the end of a path in one of them.
            return None
        path = self._expected(bases, reference)
        return Dead(Place(path), None, self._namesake(path)) if path else None

    def _left_behind(self, file: str, bases: Sequence[str], name: str) -> Dead | None:
        """A path that was whole when it was written, and is now only the end of another."""
        paths = _joined(bases, name)
        gone = next((path for path in paths if path in self._history.deletions), None)
        if gone is None or "/" not in _tail(name) or any(map(self._has, paths)):
            return None
        edit = self._history.deletions[gone]
        older = (each.after for each in self._history.by_path.get(file, ()) if each.age > edit.age)
        [rules] = self._history.contents([next(older, None)])
        was_written = re.search(rb"(?<![\w/])%b" % re.escape(name.encode()), rules)
        return Dead(Place(gone), edit, self._successor(gone, edit)) if was_written else None

    def _expected(self, bases: Sequence[str], reference: Reference) -> str | None:
        """Where a path should be, if it is plain that it is meant to be of this project."""
        tail = _tail(reference.name)
        is_source = bool(language_of(tail)) and not tail.endswith(
            (".json", ".yml", ".yaml", ".toml")
        )
        is_file = is_source or tail.endswith(".md")
        if "/" not in tail:
            is_plain = reference.setting == "span" or tail.endswith(".md")
            is_tool = is_source and self._evidence.files_with(tail.partition(".")[0])  # coverage.py
            is_usual = is_tool or _USUAL_FILES.fullmatch(tail)
            return tail if is_file and is_plain and not is_usual else None
        usual = () if self._history.is_long else _USUAL_FOLDERS
        is_folder = reference.name.endswith("/") or reference.name.startswith("./")
        for path in _joined(bases, reference.name):
            parent, top = posixpath.dirname(path), path.removesuffix(tail) + tail.partition("/")[0]
            if (is_file or is_folder) and (top in self._checkout.folders or top in usual):
                return path
            if "/" in parent and parent in self._checkout.folders and reference.setting == "span":
                return path
        return None

    def _link(self, file: str, reference: Reference) -> Dead | None:
        target, _, heading = reference.name.partition("#")
        target = target.partition("?")[0]
        paths = _joined([posixpath.dirname(file), ""], target.lstrip("/")) if target else [file]
        if there := next((path for path in paths if self._has(path)), None):
            is_read = heading and there.endswith(".md") and self._checkout.exists(there)
            return self._heading(there, heading) if is_read else None
        if gone := next((path for path in paths if path in self._history.deletions), None):
            edit = self._history.deletions[gone]
            return Dead(Place(gone), edit, self._successor(gone, edit))
        is_page = not re.search(r"\.(?!html)\w+$|\w/$", target) or target.startswith("/")
        if reference.is_example or is_page or not paths:
            return None
        return Dead(Place(paths[0]), None, self._namesake(paths[0]))

    def _heading(self, path: str, heading: str) -> Dead | None:
        def has_it(_: str, content: bytes) -> bool:
            return _letters(heading) in self._headings(content.decode(errors="replace"))

        known = self._headings(text_of(self._checkout, path))
        if _letters(heading) in known or re.fullmatch(r"L\d.*|top|readme|.*-\d", heading):
            return None
        near = process.extractOne(
            _letters(heading), list(known), scorer=fuzz.ratio, score_cutoff=70
        )
        successor = f"#{known[near[0]]}" if near else None
        removal = self._history.removal([path], has_it)
        return Dead(Place(path, heading), removal, successor, f"is no heading of {path}")

    def _is_there(self, bases: Sequence[str], name: str) -> bool:
        """A reader also finds a path by its end, and a module without its suffix."""
        if not _joined(bases, name) or any(map(self._has, _joined(bases, name))):
            return True
        is_suffix = re.fullmatch(r"[._][\w-]+\.[\w.]+", name)  # Such as `_test.go`.
        return bool(self._matching(bases, f"*{name}" if is_suffix else name, self._present))

    def _has(self, path: str) -> bool:
        """What lies in a submodule, or outside a sparse checkout, is taken to be there."""
        is_unseen = trees.holder(self._evidence.unopened, path) or self._checkout.absence(path)
        return bool(is_unseen) or self._checkout.exists(path)

    def _matching(self, bases: Sequence[str], name: str, index: dict[str, list[str]]) -> list[str]:
        """Those that the name spells out come first."""
        tail = _tail(name)
        if "*" in tail:
            glob = re.escape(tail).replace(r"\*\*/", "(?:.+/)?").replace(r"\*\*", ".+")
            fits = re.compile(rf"(?:^|/){glob.replace(chr(92) + '*', '[^/]*')}$").search
            fixed = max(re.split(r"[*/]", tail), key=len)
            paths = (path for each in index.values() for path in each if fixed in path)
            return [path for path in paths if tail.count("*") > MOST_STARS or fits(path)]
        named = index.get(posixpath.basename(tail), ())
        ends = [p for p in named if re.search(rf"(?:^|/){re.escape(tail)}(?:\.\w+)?$", p)]
        return sorted(ends, key=lambda path: path not in _joined(bases, name))

    @cached_property
    def _present(self) -> dict[str, list[str]]:
        files = {*self._checkout.files} - self._deleted_now
        return _by_name([*files, *self._checkout.folders - self._deleted_now])

    @cached_property
    def _deleted_now(self) -> set[str]:
        missing = self._checkout.missing([*self._checkout.files, *self._checkout.folders])
        return {path for path in missing if not self._checkout.absence(path)}

    @cached_property
    def _gone(self) -> dict[str, list[str]]:
        own = (p for p in self._history.deletions if not (is_foreign(p) or _FIXTURE.search(p)))
        return _by_name(own)

    def _is_named_in_code(self, tail: str) -> bool:
        """Then it is a file that the program reads or writes, or no file at all."""
        name = posixpath.basename(tail)
        words = re.findall(r"\w+", name, re.ASCII)
        spelled = re.compile(rb"(?<![\w-])%b(?![\w-])" % re.escape(name.encode()))
        texts = self._evidence.contents_with(*words) if words and "." in name else ()
        return any(name.encode() in text and spelled.search(text) for _, text in texts)

    def _ignored(self, paths: Iterable[str]) -> set[str]:
        given = "".join(f"{path}\0{path}/\0" for path in set(paths))
        arguments = ("check-ignore", "-z", "--stdin")
        printed = git.run(self._checkout.root, *arguments, given=given) if given else None
        return {path.rstrip("/") for path in (printed or b"").decode(errors="replace").split("\0")}

    def _successor(self, path: str, edit: Edit) -> str | None:
        """Where git saw it go or, for a folder, most of its files."""
        now = path
        for _ in range(MOST_MOVES):
            moves = Counter(
                new.removesuffix(old[len(now) :])
                for old, new in self._history.renames(edit).items()
                if Place(now).holds(Place(old)) and new.endswith(old[len(now) :])
            )
            if not moves:
                break
            if self._checkout.exists(now := moves.most_common(1)[0][0]):
                return now
            edit = self._history.deletions.get(now, edit)
        same = [
            p for p in self._present.get(posixpath.basename(path), ()) if self._is_newer(p, edit)
        ]
        return same[0] if len(same) == 1 and "." in posixpath.basename(path) else None

    def _is_newer(self, path: str, edit: Edit) -> bool:
        return any(e.age <= edit.age and not e.before for e in self._history.by_path.get(path, ()))

    def _namesake(self, path: str) -> str | None:
        """The only one of its name, or else one beside it with nearly its name."""
        parent, name = posixpath.split(path)
        if "." in name and len(same := self._present.get(name, [])) == 1:
            return same[0]
        siblings = self._checkout.entries(parent) or []
        near = process.extractOne(name, siblings, scorer=fuzz.ratio, score_cutoff=ALIKE)
        return posixpath.join(parent, near[0]) if near else None


def _tail(name: str) -> str:
    return re.sub(r"^(?:\.{1,2}/)+|/+$", "", name)


def _joined(bases: Sequence[str], name: str) -> list[str]:
    """Those that stay inside the project."""
    paths = (posixpath.normpath(posixpath.join(base, name)) for base in bases)
    return [path for path in dict.fromkeys(paths) if not path.startswith("..")]


def _by_name(paths: Iterable[str]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for path in paths:
        name = posixpath.basename(path)
        for each in {name, name.rpartition(".")[0]} - {""}:
            found[each].append(path)
    return found


def _headings(text: str) -> dict[str, str]:
    """The letters of each place that a link can lead to, with its name in a link."""
    pattern = r"(?m)^ {0,3}#+ +(.*)|^(.+)\n[=-]{2,} *$|(?:\bid=|\bname=|\{#)[\"']?([\w.-]+)"
    names = ("".join(each) for each in dict.fromkeys(re.findall(pattern, text)))
    plain = (re.sub(r"\]\([^)]*\)|\{#.*", "", name).strip().lower() for name in names)
    found = {_letters(name): re.sub(r"[^\w -]", "", name).replace(" ", "-") for name in plain}
    return found | {_letters(name): name for name in re.findall(r"\{#([\w.-]+)", text)}


def _letters(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.lower())
