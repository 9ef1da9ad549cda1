"""Find what in a change bears on a memory's claim. Each finding is checked against the code."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from somna.anchors import commands, literals, stated
from somna.anchors.described import Claim, passages_in
from somna.anchors.drift import Drift, is_rewritten
from somna.anchors.edits import Edit, Lines, tokens_of, without_strings
from somna.code.checkout import Checkout
from somna.code.source import Source
from somna.store.events import Passage, Sighting

SMALL = 24  # Tokens in a symbol's body.
REWRITTEN = 0.6  # The share of its body that a small symbol must lose.
# A file has many lines that share words with a memory by chance, so one must hold this share.
FILE_LINE_SHARE = 0.3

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
    """Whether a place only held literals that the memory names, and other files now hold them."""
    items = _literals_of(Claim(text, gone.place), gone)
    return bool(items) and all(literals.is_in_use(checkout, item) for item in items)


def _literals_of(claim: Claim, then: Sighting) -> list[str]:
    """The names and strings that tie a memory to a place which it does not name."""
    lines = (line for passage in then.passages or () for line in passage if isinstance(line, str))
    items = [] if claim.is_named else claim.stated_in("\n".join(lines))
    return [item for item in items if not stated.is_number(item)]


class _Change:
    def __init__(self, checkout: Checkout, text: str, found: Drift, source: Source) -> None:
        self._checkout, self._source = checkout, source
        self._then, self._place = found.sighting, found.place
        self._claim = Claim(text, found.sighting.place)
        self._now = Lines(commands.code_of(source, found.place.symbol, found.sighting.targets))

    def findings(self) -> Iterator[Evidence]:
        then, passages = self._then, self._then.passages
        if name := self._claim.outdated_name(self._place):
            yield Evidence("name", item=name)
        for target in then.targets:
            if not commands.recipe(self._source, target):
                yield Evidence("target", item=target)
        if passages is None:
            passages = passages_in(self._claim, then.snippet or "")
        for passage in passages:
            for edit in self._now.edits_since(passage):
                if edit.old is None:
                    yield from self._of_addition(edit, passage)
                elif findings := [*self._of_values(edit), *self._of_line(edit)]:
                    yield from () if self._has_moved(edit) else findings
        if then.symbol:
            yield from self._of_small_symbol()
        elif not passages and not then.targets and is_rewritten(then, self._source):
            yield Evidence("file")

    def _of_values(self, edit: Edit) -> Iterator[Evidence]:
        old = edit.old or ""
        for item in sorted(self._claim.stated_in(old), key=len, reverse=True):
            is_replaced = edit.new and edit.alters_value and not stated.holds(edit.block, item)
            if (is_replaced and stated.is_number(item)) or not self._is_still_there(item):
                yield Evidence("value", edit, item)
        before, after = stated.values_in(old), stated.values_in(edit.block)
        settings = sorted(self._then.quotes, key=lambda quote: -len(quote.value))
        for quote in settings if edit.new else ():  # As in "gzip is on".
            is_set = quote.inline and quote.beside in after and quote.value in before
            if is_set and quote.value not in after:
                yield Evidence("value", edit, quote.value)

    def _of_line(self, edit: Edit) -> Iterator[Evidence]:
        claim, old = self._claim, edit.old or ""
        shared = claim.shared_with(old)
        parts = [re.split(r"[,|]", line) for line in (old, edit.new or "")]
        members = sum(bool(claim.members & claim.shared_with(part)) for part in parts[0])
        if members > 1 and len(parts[1]) > len(parts[0]) and not edit.removed:
            yield Evidence("list", edit)
        is_whole_file = not (self._place.symbol or self._then.targets)
        if is_whole_file and len(shared) < FILE_LINE_SHARE * len(claim.keys):
            return
        if is_whole_file and self._is_literal and not claim.stated_in(old):
            return
        is_code = self._source.language and not self._source.language.is_data
        has_lost_word = shared - claim.shared_with(self._now.code)
        if (has_lost_word and not (is_code and edit.is_renaming)) or edit.alters_behaviour:
            yield Evidence("lines", edit)

    def _of_addition(self, edit: Edit, passage: Passage) -> Iterator[Evidence]:
        """A new line that is built like the members of a closed list, and stands beside one."""
        members = [
            at
            for at, line in enumerate(passage)
            if isinstance(line, str) and _punctuation(line) == _punctuation(edit.new or "")
            if self._claim.members & self._claim.shared_with(line)
        ]
        if len(members) > 1 and members[0] <= edit.after <= members[-1] + 1:
            yield Evidence("list", edit)

    def _of_small_symbol(self) -> Iterator[Evidence]:
        """A command's target is left out: to run it says nothing of how it works."""
        then = self._then
        if then.weight > SMALL or not then.snippet or commands.is_target(then.place):
            return
        lines = tuple(then.snippet.split("\n"))
        edits = [edit for edit in self._now.edits_since(lines, whole=True) if edit.old]
        for edit in edits:
            if edit.alters_behaviour or (then.kind in ("variable", "key") and edit.alters_assigned):
                yield Evidence("small", edit)
        lost = [edit for edit in edits if not (edit.is_renaming or self._has_moved(edit))]
        body = tokens_of("\n".join(lines[1:] or lines))
        if lost and sum(len(edit.removed) for edit in lost) > REWRITTEN * len(body):
            yield Evidence("small", lost[0])

    @cached_property
    def _is_literal(self) -> bool:
        return bool(_literals_of(self._claim, self._then))

    def _is_still_there(self, item: str) -> bool:
        """If the memory does not name this place, any other will do for a name."""
        if stated.holds(self._now.code, item):
            return True
        may_be_anywhere = not (stated.is_number(item) or self._claim.is_named)
        return may_be_anywhere and literals.is_in_use(self._checkout, item)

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
