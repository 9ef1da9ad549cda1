"""Find what in a change bears on a memory's claim. Each finding is checked against the code."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from somna.anchors import commands, literals, stated
from somna.anchors.claim import Claim
from somna.anchors.described import CONTEXT, passages_in
from somna.anchors.drift import Drift, is_rewritten
from somna.anchors.edits import Edit, Lines, without_strings
from somna.code.checkout import Checkout
from somna.code.listing import is_prose
from somna.code.source import Source
from somna.code.words import words_in
from somna.store.events import Passage, Sighting
from somna.text.statements import is_absolute

# Tokens in a symbol's body. In a tiny one any value matters, and a small one may be rewritten.
TINY, SMALL = 24, 60
REWRITTEN_SHARE = 0.6  # Of the words of its body, those that it lost.
# A file has many lines that share words with a memory by chance, so one must hold this share.
FILE_LINE_SHARE = 0.3
SETTING_WORDS = 6

# From the strongest. With a `HARD` one, something that the memory spells out has gone.
KINDS = ("target", "value", "name", "list", "lines", "small", "file")
HARD = KINDS[:3]


class Evidence(NamedTuple):
    kind: str
    edit: Edit | None = None
    item: str | None = None  # What the memory states, and the code has lost.


def evidence_in(checkout: Checkout, text: str, found: Drift, source: Source) -> Evidence | None:
    """The strongest, for an anchor whose code is still there and no longer the same."""
    findings = _Change(checkout, text, found, source).findings()
    return min(findings, key=lambda each: KINDS.index(each.kind), default=None)


def lives_elsewhere(checkout: Checkout, text: str, gone: Sighting) -> bool:
    """Whether a place only held a target or literals, and other files now hold them."""
    if commands.is_now_a_file(checkout, gone.place):
        return True
    items = _literals_of(Claim(text, gone.place), gone)
    return bool(items) and all(literals.is_in_use(checkout, item) for item in items)


def _literals_of(claim: Claim, then: Sighting) -> list[str]:
    """The names and strings that tie a memory to a place which it does not name."""
    items = [] if claim.is_named else claim.stated_in(_text_of(then.passages or ()))
    return [item for item in items if not stated.is_number(item)]


def _text_of(passages: tuple[Passage, ...]) -> str:
    return "\n".join(line for passage in passages for line in passage if isinstance(line, str))


class _Change:
    def __init__(self, checkout: Checkout, text: str, found: Drift, source: Source) -> None:
        self._checkout, self._source = checkout, source
        self._then, self._place = then, place = found.sighting, found.place
        self._claim, self._snippet = Claim(text, then.place), then.snippet or ""
        self._now = Lines(commands.code_of(source, place.symbol, then.targets), self._snippet)
        self._is_whole_file = not (place.symbol or then.targets)

    def findings(self) -> Iterator[Evidence]:
        then, passages = self._then, self._then.passages
        if name := self._claim.outdated_name(self._place):
            yield Evidence("name", item=name)
        for target in then.targets:
            if not commands.is_defined(self._checkout, self._source, target):
                yield Evidence("target", item=target)
        if then.targets and not self._now.code.strip():
            return
        if passages is None:
            passages = passages_in(self._claim, self._snippet, is_symbol=bool(then.symbol))
        for passage in passages:
            for edit in self._now.edits_since(passage):
                if edit.old is None:
                    yield from self._of_addition(edit, passage)
                elif findings := [*self._of_values(edit), *self._of_line(edit)]:
                    yield from () if self._has_moved(edit) else findings
        yield from self._of_unkept_lines(passages)
        if then.symbol and then.weight <= SMALL and not commands.is_target(then.place):
            yield from self._of_small_symbol()
        elif self._is_whole_file and not passages and is_rewritten(then, self._source):
            yield Evidence("file")

    def _of_values(self, edit: Edit) -> Iterator[Evidence]:
        """The stated values of a line that are not on it any more."""
        old = edit.old or ""
        left = (item for item in self._claim.stated_in(old) if not stated.holds(edit.block, item))
        for item in sorted(left, key=len, reverse=True):
            is_replaced = stated.is_number(item) and edit.alters_value
            is_lost = is_replaced or not self._is_still_there(item)
            if is_lost and not self._is_now_named(edit, item):
                yield Evidence("value", edit, item)
        before, after = stated.values_in(old), stated.values_in(edit.block)
        is_setting = edit.new and len(before) <= SETTING_WORDS  # As in "gzip is on".
        for quote in sorted(self._then.quotes if is_setting else (), key=lambda q: -len(q.value)):
            is_set = quote.inline and quote.beside in after and quote.value in before
            if is_set and not stated.holds(edit.block, quote.value):
                yield Evidence("value", edit, quote.value)
        for number in stated.held(old, self._claim.converted):
            if edit.alters_value and not stated.holds(edit.block, number):
                yield Evidence("lines", edit)

    def _of_unkept_lines(self, passages: tuple[Passage, ...]) -> Iterator[Evidence]:
        """A value's line may have been left out as secret, or by an earlier release."""
        kept = _text_of(passages)
        for quote in self._then.quotes if self._then.symbol or self._then.passages is None else ():
            item = quote.value
            is_sure = self._then.passages is None or stated.is_distinctive(item)
            is_unkept = item in self._claim.stated and is_sure and not stated.holds(kept, item)
            if is_unkept and not self._is_still_there(item):
                yield Evidence("value", item=item)

    def _of_line(self, edit: Edit) -> Iterator[Evidence]:
        claim, old = self._claim, edit.old or ""
        shared = claim.shared_with(old)
        before, after = (re.split(r"[,|]", code.strip().rstrip(",")) for code in (old, edit.block))
        members = sum(bool(claim.members & claim.shared_with(part)) for part in before)
        if members > 1 and sum(map(bool, map(words_in, after))) > len(before) and not edit.removed:
            yield Evidence("list", edit)
        if self._is_whole_file and not self._is_central(edit, shared):
            return
        has_lost_word = bool(shared - claim.shared_with(self._now.code))
        if claim.is_of_code and edit.is_renaming:
            has_lost_word = any(self._is_swap(old, new) for old, new in edit.renames)
        is_widened = edit.adds_alternative and is_absolute(claim.text)
        if has_lost_word or edit.alters_logic or is_widened:
            yield Evidence("lines", edit)

    def _of_addition(self, edit: Edit, passage: Passage) -> Iterator[Evidence]:
        """A new line that is built like the members of a closed list, and stands beside one."""
        members = [
            at
            for at, line in enumerate(passage)
            if isinstance(line, str) and _punctuation(line) == _punctuation(edit.new or "")
            if self._claim.members & self._claim.shared_with(line)
        ]
        reach = min(members[-1] - members[-2], CONTEXT) if members[1:] else 0
        if reach and members[0] <= edit.after <= members[-1] + reach:
            yield Evidence("list", edit)

    def _of_small_symbol(self) -> Iterator[Evidence]:
        """It gained what the memory denies, a tiny one does something else, or it was rewritten."""
        claim, lines = self._claim, self._snippet.split("\n")
        edits = list(self._now.edits_since(tuple(lines), whole=True)) if self._snippet else []
        absent = claim.denied - claim.keys_in(self._snippet)
        for edit in edits:
            if absent & claim.shared_with(edit.new or "") or self._alters_tiny_symbol(edit):
                yield Evidence("small", edit)
        body = set(words_in("\n".join(lines[1:]))) - {*words_in(lines[0]), "return", "self"}
        lost = [
            edit for edit in edits if edit.old and not (edit.is_renaming or self._has_moved(edit))
        ]
        gone = body.intersection(words_in(" ".join(edit.old or "" for edit in lost)))
        if len(gone.difference(words_in(self._now.code))) > REWRITTEN_SHARE * len(body):
            yield Evidence("small", lost[0])

    def _alters_tiny_symbol(self, edit: Edit) -> bool:
        """A memory that says something definite of the symbol is judged by that alone."""
        claim, is_assigned = self._claim, self._then.kind in ("variable", "key")
        if self._then.weight > TINY or not edit.old or claim.stated_in(self._snippet):
            return False
        if is_assigned and claim.shared_with(self._snippet):
            return False
        return edit.alters_value or edit.alters_logic or (is_assigned and edit.alters_assigned)

    def _is_central(self, edit: Edit, shared: frozenset[str]) -> bool:
        """Whether a line of a whole file is what the memory is about. A literal's may only flip."""
        if _literals_of(self._claim, self._then):
            return edit.alters_logic and bool(self._claim.stated_in(edit.old or ""))
        is_much = len(shared) >= FILE_LINE_SHARE * len(self._claim.keys)
        is_definite = shared & self._claim.products or self._claim.is_set_by(edit.old or "")
        return not is_prose(self._place.path) and bool(is_much or is_definite)

    def _is_still_there(self, item: str) -> bool:
        """If the memory does not name this place, any other will do for a name."""
        if stated.holds(self._now.code, item):
            return True
        may_be_anywhere = not (stated.is_number(item) or self._claim.is_named)
        return may_be_anywhere and literals.is_in_use(self._checkout, item)

    def _is_now_named(self, edit: Edit, item: str) -> bool:
        """Whether the value gave way to a constant of the file that has it."""
        names = set(words_in(edit.new or "")) - set(words_in(edit.old or ""))
        lines = (line for line in self._source.text.split("\n") if item in line and "=" in line)
        return any(
            stated.holds(value, item) and names.intersection(words_in(name))
            for name, _, value in (line.partition("=") for line in lines)
        )

    def _is_swap(self, old: str, new: str) -> bool:
        """Whether the new name stands for another thing, and is not the old thing renamed."""
        claim, is_said = self._claim, old.lower() in self._claim.words
        has_lost_word = claim.shared_with(old) - claim.shared_with(self._now.code)
        if stated.holds(self._now.code, old) or not (is_said or has_lost_word):
            return False
        if re.search(rf"\b{re.escape(new)}\b[\w ,]*(?::=|=(?!=)|: | in )", self._now.code):
            return False  # A local variable.
        is_old_defined, is_new_defined = map(self._checkout.index.places_named, (old, new))
        is_tiny = self._then.symbol and self._then.weight <= TINY
        is_sure = is_said or (is_tiny and f"{old}(" not in self._snippet)
        return bool(is_old_defined or (is_sure and not is_new_defined))

    def _has_moved(self, edit: Edit) -> bool:
        """As when a line was taken out into a helper. One that was edited in place has not."""
        line = edit.old or ""
        if edit.is_in_place:
            return False
        if self._place.symbol:
            return self._rest_of_file.has_like(line)
        paths = () if self._claim.is_named else literals.files_with_words(self._checkout, line)
        others = (self._checkout.source(p) for p in paths[: literals.MOST_FILES_READ])
        return any(o and o is not self._source and Lines(o.text).has(line) for o in others)

    @cached_property
    def _rest_of_file(self) -> Lines:
        outline = self._source.outline
        own = outline.lines(self._place.symbol or "") if outline else []
        numbered = enumerate(self._source.text.split("\n"), 1)
        rest = (line for number, line in numbered if not any(a <= number <= b for a, b in own))
        return Lines("\n".join(rest))


def _punctuation(line: str) -> str:
    return re.sub(r"[\w\s.-]+", "w", without_strings(line.strip().rstrip(",")))
