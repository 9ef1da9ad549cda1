"""Load a language's grammar and queries. Importing this module loads tree-sitter.

A query file has two parts. The first finds definitions: `@name` with one of `@function`,
`@class`, `@type`, `@variable`, `@key` or `@scope`, and perhaps an `@owner`. The second, after
`;; layout`, tells `shape.py` what a formatter may change.
"""

from functools import cache, cached_property
from importlib import import_module
from pathlib import Path

import tree_sitter
from tree_sitter import Query

from somna.code.languages import Language

QUERIES = Path(__file__).with_name("queries")


class Grammar:
    def __init__(self, language: Language) -> None:
        module, _, function = language.grammar.partition(":")
        self.language = language
        self._grammar = tree_sitter.Language(
            getattr(import_module(module), function or "language")()
        )
        names = (language.queries or language.name).split()
        self._parts = [(QUERIES / f"{n}.scm").read_text().partition(";; layout") for n in names]

    @property
    def version(self) -> str:
        """Not every wheel states a version, but a grammar that changes changes its size."""
        grammar = self._grammar
        return f"{self.language.name}.{grammar.node_kind_count}.{grammar.parse_state_count}"

    @cached_property
    def definitions(self) -> Query:
        return Query(self._grammar, "\n".join(part[0] for part in self._parts))

    @cached_property
    def layout(self) -> Query:
        return Query(self._grammar, "\n".join(part[2] for part in self._parts))

    def parse(self, source: bytes) -> tree_sitter.Tree:
        return tree_sitter.Parser(self._grammar).parse(source)


@cache
def grammar_for(language: Language) -> Grammar:
    return Grammar(language)
