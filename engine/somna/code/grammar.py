"""Load a language's grammar and queries. Importing this module loads tree-sitter.

A query file has two parts. The first finds definitions: `@name` with one of `@function`,
`@class`, `@type`, `@variable`, `@field`, `@key` or `@scope`, and perhaps an `@owner`. The second,
after `;; layout`, tells `shape.py` what a formatter may change.
"""

from bisect import bisect_left
from collections.abc import Callable
from functools import cache, cached_property, partial
from importlib import import_module
from pathlib import Path

import tree_sitter
from tree_sitter import Query, Tree

from somna.code.languages import Language
from somna.code.limits import Budget

QUERIES = Path(__file__).with_name("queries")
NAME_TYPES = ("identifier", "name", "constant", "variable")  # How the grammars' node types end.
CHUNK_BYTES = 1024


class Grammar:
    def __init__(self, language: Language) -> None:
        module, _, function = language.grammar.partition(":")
        self.language = language
        load = getattr(import_module(module), function or "language")
        self._grammar = tree_sitter.Language(load())
        names = (language.queries or language.name).split()
        queries = ((QUERIES / f"{name}.scm").read_text("utf-8") for name in names)
        self._parts = [query.partition(";; layout") for query in queries]

    @property
    def version(self) -> str:
        """Identify the grammar by its size, since not every wheel states a version."""
        grammar = self._grammar
        return f"{self.language.name}.{grammar.node_kind_count}.{grammar.parse_state_count}"

    @cached_property
    def definitions(self) -> Query:
        return Query(self._grammar, "\n".join(part[0] for part in self._parts))

    @cached_property
    def layout(self) -> Query:
        return Query(self._grammar, "\n".join(part[2] for part in self._parts))

    @cached_property
    def comments(self) -> Query:
        return self._of_kinds(lambda kind: "comment" in kind)

    @cached_property
    def names(self) -> Query:
        return self._of_kinds(lambda kind: kind.endswith(NAME_TYPES))

    def _of_kinds(self, is_wanted: Callable[[str], bool]) -> Query:
        """It captures the named nodes of some kinds, as `found`."""
        grammar = self._grammar
        kinds = {
            grammar.node_kind_for_id(at) or ""
            for at in range(grammar.node_kind_count)
            if grammar.node_kind_is_named(at) and grammar.node_kind_is_visible(at)
        }
        return Query(grammar, " ".join(f"({k}) @found" for k in sorted(kinds) if is_wanted(k)))

    def parse(self, source: bytes, budget: Budget, edited: Tree | None = None) -> Tree:
        """Raises `LimitError` once the budget is spent."""
        is_parsing = True

        def read(start: int, _: object) -> bytes:  # Queries call it too, for a node's text.
            budget.steps += CHUNK_BYTES // 16 if is_parsing else 0
            return source[start : start + CHUNK_BYTES]

        def must_stop(*_: object) -> bool:
            budget.steps += 100  # Tree-sitter asks after so many operations.
            return budget.is_spent()

        parse = partial(tree_sitter.Parser(self._grammar).parse, progress_callback=must_stop)
        try:
            return parse(read, edited) if edited else parse(read)
        finally:
            is_parsing = False
            budget.check()  # The parser's own error does not say why it stopped.

    def parse_edited(self, source: bytes, old_source: bytes, old: Tree, budget: Budget) -> Tree:
        """Parse incrementally, or from scratch on an error, where the trees could differ."""
        start = _common_length(source, old_source)
        tail = _common_length(source[start:][::-1], old_source[start:][::-1])
        old_end, end = len(old_source) - tail, len(source) - tail
        edited = old.copy()
        edited.edit(
            start,
            old_end,
            end,
            _point(source, start),
            _point(old_source, old_end),
            _point(source, end),
        )
        tree = self.parse(source, budget, edited)
        budget.steps = 0
        return self.parse(source, budget) if tree.root_node.has_error else tree


@cache
def grammar_for(language: Language) -> Grammar:
    return Grammar(language)


def _common_length(first: bytes, second: bytes) -> int:
    lengths = range(1, min(len(first), len(second)) + 1)
    return bisect_left(lengths, True, key=lambda length: first[:length] != second[:length])


def _point(text: bytes, at: int) -> tuple[int, int]:
    return text.count(b"\n", 0, at), at - text.rfind(b"\n", 0, at) - 1
