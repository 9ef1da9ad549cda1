"""Judge the names of code that a rule file gives.

A name that the code lacks may be a library's, or invented. It is dead if the project once had it,
or if the rule says where in the project it is.
"""

import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache, cached_property
from itertools import chain

from rapidfuzz import fuzz, process

from somna.audit.declarations import (
    declares,
    declares_function,
    declares_outer,
    declares_type,
    uses,
)
from somna.audit.evidence import Dead, Evidence, is_code, words_among
from somna.audit.history import Edit
from somna.audit.references import Reference
from somna.code import listing
from somna.code.languages import language_of
from somna.rulefiles import names
from somna.text.places import Place

LEAST_OLD_BYTES = 4 << 20  # Of old files, this much is searched, or more in a larger project.
OLD_BYTES_PER_BYTE = 2
MOST_RULE_VERSIONS = 200
MOST_FILES = 4  # Whose history is searched for one name.
ALIKE = 70

_PART = re.compile(r"[A-Z]?[a-z]{4,}|[A-Z]{4,}")
_GO_LIBRARY = (
    "bytes context errors exec filepath fmt http log slices slog sort strings sync testing"
)


def parts_of(name: str) -> list[str]:
    return re.findall(r"\w+", name, re.ASCII)


class Symbols:
    def __init__(self, evidence: Evidence, references: Collection[Reference]) -> None:
        self._evidence, self._history = evidence, evidence.history
        words = {word for each in references for word in _telling(each)}
        self._past = self._search_past({w.encode() for w in words if self._is_absent(w)})
        self._removed, self._of_owner = cache(self._removed_word), cache(self._member)

    def judge(self, reference: Reference, files: Sequence[str]) -> Dead | None:
        """`files` are the source files that its line names."""
        dead = self._verdict(reference, files)
        return None if dead and self._is_partial else dead

    @cached_property
    def _is_partial(self) -> bool:
        """Any name may be in the code that is not checked out."""
        return any(map(_is_source, self._evidence.checkout.missing(self._evidence.unopened)))

    def _verdict(self, reference: Reference, files: Sequence[str]) -> Dead | None:
        for word in _telling(reference):
            if (dead := self._removed(word)) and self._is_meant(reference, word, dead):
                return dead
        *owners, last = parts_of(reference.name)
        if owners:
            is_sure = not reference.is_example
            dead = self._of_owner(owners[-1], last, reference.name)
            return dead if dead and (dead.removal or is_sure) else None
        if reference.is_example or reference.setting != "span" or self._evidence.files_with(last):
            return None
        if len(files) == 1 and (reference.detail or re.match(r"[a-z\d]+[_A-Z]", last)):
            return Dead(Place(files[0], last), lack=f"is not in {files[0]}")
        return None

    def _is_meant(self, reference: Reference, word: str, dead: Dead) -> bool:
        """An example's own variable may share its name with something that the project had."""
        if dead.removal and word.isupper():  # A test may have set another program's variable.
            return not listing.is_test(dead.removal.path)
        if reference.setting != "code" or dead.removal is None:
            return True
        is_member = not reference.name.startswith(word)
        is_outer = is_member or declares_outer(self._history.sides(dead.removal)[0], word)
        return is_outer and not listing.is_test(dead.removal.path)

    def _removed_word(self, word: str) -> Dead | None:
        """Only what the project defined, and not what it once used of a library."""
        holders = sorted(self._past.get(word.encode(), ()), key=listing.is_test)[:MOST_FILES]
        holders = [path for path in holders if listing.is_product(path)] or holders
        edit = self._history.removal(holders, lambda _, content: declares(content, word))
        return edit and Dead(Place(edit.path, word), edit, self._heir(edit, word))

    def _member(self, owner: str, member: str, name: str) -> Dead | None:
        evidence = self._evidence
        if files := self._package(owner):
            used = (text for _, text in evidence.contents_with(owner, member))
            is_there = not set(files).isdisjoint(evidence.files_with(member))
            if is_there or any(name.encode() in text for text in used):
                return None
            is_go = files[0].endswith(".go") and member[0].isupper()
            if is_go or (_is_compound(member) and not evidence.files_with(member)):
                edit = self._history.removal(files, lambda _, text: declares(text, member))
                home = posixpath.dirname(files[0]) if is_go else files[0]
                place = Place(edit.path if edit else files[0], member)
                return Dead(place, edit, edit and self._heir(edit, member), f"is not in {home}")
        return self._method(owner[0].upper() + owner[1:], member)

    def _package(self, owner: str) -> list[str]:
        """The source files of the project's packages and modules of this name."""
        if owner in sys.stdlib_module_names or owner in _GO_LIBRARY.split():
            return []
        pattern = re.compile(rf"(?:^|/){owner}(?:/[^/]+\.go|/__init__\.py|\.py|\.rs|/mod\.rs)$")
        return [p for p in self._evidence.checkout.files if owner in p and pattern.search(p)]

    def _method(self, owner: str, member: str) -> Dead | None:
        """One that its class has lost. It may have gone to a base class, so none may define it."""
        evidence = self._evidence
        types = evidence.contents_with(owner) if _is_compound(owner) else ()
        homes = [path for path, text in types if declares_type(text, owner)][:MOST_FILES]
        likely = chain(map(evidence.content, homes), (t for _, t in evidence.contents_with(member)))
        if not homes or any(declares_function(text, member) for text in likely):
            return None
        edit = self._history.removal(homes, lambda _, text: declares_function(text, member))
        return edit and Dead(Place(edit.path, member), edit, self._heir(edit, member))

    def _is_absent(self, word: str) -> bool:
        """A comment or two may have been left behind."""
        files = self._evidence.files_with(word)
        return not (files[2:] or any(uses(self._evidence.content(path), word) for path in files))

    def _heir(self, edit: Edit, word: str) -> str | None:
        """A name like it that came with the same edit, and is still there."""
        before, after = self._history.sides(edit)
        old, new = (set(parts_of(side.decode(errors="replace"))) for side in (before, after))
        still = set(parts_of(self._evidence.content(edit.path).decode(errors="replace")))
        parts = set(_PART.findall(word))
        near = process.extract(word, sorted((new - old) & still), scorer=fuzz.ratio, limit=5)
        heirs = [
            (n, s) for n, s, _ in near if n[0].isupper() == word[0].isupper() and declares(after, n)
        ]
        is_alone = len(heirs) == 1 and not parts.isdisjoint(_PART.findall(heirs[0][0]))
        return heirs[0][0] if heirs and (is_alone or heirs[0][1] >= ALIKE) else None

    def _search_past(self, wanted: set[bytes]) -> dict[bytes, list[str]]:
        """The files that once declared each of these words, as far as the budget allows."""
        found: dict[bytes, list[str]] = defaultdict(list)
        edits = list({edit.before: edit for edit in self._old_code(wanted)}.values())
        left = max(LEAST_OLD_BYTES, OLD_BYTES_PER_BYTE * self._evidence.code_bytes)
        for edit, content in zip(
            edits, self._history.contents([e.before for e in edits]), strict=True
        ):
            for word in words_among(wanted, content):
                if edit.path not in found.get(word, ()) and declares(content, word.decode()):
                    found[word].append(edit.path)
            if (left := left - len(content)) < 0:
                break
        return found

    def _old_code(self, wanted: set[bytes]) -> Iterator[Edit]:
        """First the files as they were when the words entered the rules, then any others."""
        if not wanted:
            return
        paths = [p for p in self._history.by_path if _is_source(p)]
        for age in self._ages_of(wanted):
            for path in paths:
                later = [edit for edit in self._history.by_path[path] if edit.age <= age]
                yield from (edit for edit in later[-1:] if edit.before)
        is_source = set(paths).__contains__
        others = [edit for edit in self._history.edits if edit.before and is_source(edit.path)]
        yield from sorted(others, key=lambda edit: edit.after is not None)

    def _ages_of(self, wanted: set[bytes]) -> list[int]:
        """The times at which rule files first had the words. The oldest has most that is gone."""
        paths = [p for p in self._history.by_path if p.endswith(("md", "mdc", "rules"))]
        edits = [e for p in paths if names.identify(p) for e in self._history.by_path[p] if e.after]
        edits = sorted(edits, reverse=True)[:MOST_RULE_VERSIONS]
        ages, unseen = [], set(wanted)
        for edit, content in zip(
            edits, self._history.contents([e.after for e in edits]), strict=True
        ):
            if new := words_among(unseen, content):
                ages.append(edit.age)
                unseen -= new
        return list(dict.fromkeys(ages))


def _telling(reference: Reference) -> list[str]:
    """The words of a name that cannot be plain English."""
    parts = parts_of(reference.name)
    is_called = len(parts) == 1 and reference.detail
    return [
        word
        for word in parts
        if _is_compound(word) or (reference.setting == "span" and (is_called or word.istitle()))
    ]


def _is_compound(word: str) -> bool:
    return bool(re.search(r"[^_]_[^_]|[a-z\d][A-Z]|[A-Z]{2}[a-z]", word))


def _is_source(path: str) -> bool:
    language = language_of(path)
    is_aside = listing.is_foreign(path) or re.search(r"(?:^|/)(?:docs?|examples?)/", path)
    return bool(language and not language.is_data and is_code(path) and not is_aside)
