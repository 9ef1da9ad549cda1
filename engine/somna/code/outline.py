"""What one source file defines."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from hashlib import blake2b
from itertools import groupby
from typing import NamedTuple

from tree_sitter import Node, QueryCursor, Tree

from somna.code import limits
from somna.code.grammar import grammar_for
from somna.code.languages import Language
from somna.code.limits import Budget, LimitError
from somna.code.shape import VERSION, Shape, code_of, shape_of
from somna.code.words import mark, words_in
from somna.text.places import leaf

# Where two patterns capture one node, the earlier kind wins.
_KINDS = ("function", "class", "type", "variable", "field", "key", "scope")
_DECORATION = re.compile(r"<.*>|\[.*\]|^[*&]+(?:'\w+\s+)?(?:mut\s)?|^dyn\s|\s", re.S)


class Definition(NamedTuple):
    name: str  # Qualified, with dots.
    kind: str
    nodes: list[Node]  # Overloads, accessors and redefinitions are one symbol.
    label: Node  # Where it is first named.


class Outline:
    """A parsed file. One that has syntax errors gives what could be found."""

    def __init__(self, language: Language, source: bytes, earlier: "Outline | None" = None) -> None:
        """`earlier` is this file's outline before an edit. Raises `LimitError`."""
        self.grammar = grammar_for(language)
        self._source = source = limits.made_safe(language, source)
        budget = Budget()
        self._tree: Tree = (
            self.grammar.parse_edited(source, earlier._source, earlier._tree, budget)
            if earlier and earlier.grammar is self.grammar and not earlier.errors
            else self.grammar.parse(source, budget)
        )
        self._root = self._tree.root_node
        _check_tree(self._root)
        self.definitions = self._defined(budget)
        self._shapes: dict[str | None, Shape] = {}
        self._marks: dict[str, set[int]] = {}
        self._children: dict[int, list[Node]] = {}

    def _defined(self, budget: Budget) -> dict[str, Definition]:
        """By qualified name, in the order of the file. A function's variables are left out."""
        found: dict[str, Definition] = {}
        enclosing: list[tuple[Node, str, str]] = []
        size = 0
        for node, label, kind, name in self._captured(budget):
            while enclosing and (
                enclosing[-1][0].end_byte < node.end_byte or enclosing[-1][0] == node
            ):
                enclosing.pop()
            outer_kind, outer = enclosing[-1][1:] if enclosing else ("", "")
            if kind == "variable" and outer_kind == "function":
                continue
            if kind == "field" and outer_kind not in ("class", "type", "field"):
                continue  # A field of an anonymous struct.
            if kind == "variable" and outer_kind == "variable":  # a = b = 1
                outer = outer.rpartition(".")[0]
            if outer and (outer, outer_kind) != (name, "type"):  # typedef struct A {...} A
                name = f"{outer}.{name}"
            size += len(name) + node.end_byte - node.start_byte
            if size > limits.MOST_SYMBOL_BYTES:
                most = limits.MOST_SYMBOL_BYTES // 1_000_000
                raise LimitError(f"has nested symbols that add up to more than {most} MB")
            enclosing.append((node, kind, name))
            if kind == "function" and name in found and found[name].kind == "field":
                found[name] = found[name]._replace(kind=kind)  # Its accessor.
            if kind != "scope":
                nodes = found.setdefault(name, Definition(name, kind, [], label)).nodes
                if not nodes or nodes[-1].end_byte < node.end_byte:
                    nodes.append(node)
        return found

    @property
    def version(self) -> str:
        """Fingerprints can be compared only within one version."""
        return f"{VERSION}.{self.grammar.version}"

    @cached_property
    def errors(self) -> int:
        """How many places the parser could not understand."""
        count, pending = 0, [self._root] if self._root.has_error else []
        while pending:
            broken = [child for child in pending.pop().children if child.has_error]
            if not broken:
                count += 1
            pending += broken
        return count

    def shape(self, symbol: str | None) -> Shape:
        """The shape of a symbol, or for `None` of the whole file."""
        if symbol not in self._shapes:
            last = self.definitions[symbol].nodes[-1] if symbol else self._root
            extents = [*self._counted(last), *self._extents(symbol)] if symbol else [self._root]
            self._shapes[symbol] = shape_of(self.grammar, self._source, extents, last)
        return self._shapes[symbol]

    @cached_property
    def code(self) -> str:
        """The whole file, without comments."""
        return code_of(self.grammar, self._source, self._root)

    @cached_property
    def names(self) -> set[str]:
        """The identifiers of the whole file."""
        nodes = QueryCursor(self.grammar.names).captures(self._root).get("found", ())
        spelled = {self._source[n.start_byte : n.end_byte] for n in nodes if not n.child_count}
        return {name.decode(errors="replace").lstrip("@$") for name in spelled}

    def digest(self, symbol: str) -> int:
        """Hash a symbol's raw text: a cheaper test for change than its shape."""
        parts = [*self._counted(self.definitions[symbol].nodes[-1]), *self._extents(symbol)]
        text = b"\0".join(self._source[part.start_byte : part.end_byte] for part in parts)
        return int.from_bytes(blake2b(text, digest_size=6).digest())

    def name_at(self, symbol: str) -> tuple[int, int, int]:
        """The line and column of a symbol's own name, counting from 1, and its length."""
        label, name = self.definitions[symbol].label, leaf(symbol)
        start = max(
            self._source.find(name.encode(), label.start_byte, label.end_byte), label.start_byte
        )
        before = self._source[self._source.rfind(b"\n", 0, start) + 1 : start]
        row = label.start_point.row + self._source.count(b"\n", label.start_byte, start)
        return row + 1, len(before.decode(errors="replace")) + 1, len(name)

    def words(self, symbol: str) -> set[str]:
        """A symbol's words, comments included. Far quicker to get than its shape."""
        parts = (self._source[n.start_byte : n.end_byte] for n in self._extents(symbol))
        return set(words_in(b" ".join(parts).decode(errors="replace")))

    def marks(self, symbol: str) -> set[int]:
        if symbol not in self._marks:
            self._marks[symbol] = set(map(mark, self.words(symbol)))
        return self._marks[symbol]

    def lines(self, symbol: str) -> list[tuple[int, int]]:
        """The first and last line of each of a symbol's parts, counting from 1."""
        extents = map(self._extent, self.definitions[symbol].nodes)
        return [(parts[0].start_point.row + 1, _last_line(parts[-1])) for parts in extents]

    def at_line(self, line: int) -> str | None:
        """The innermost symbol at a line."""
        holding = (span for span in self._spans if span[-2] <= line <= span[-1])
        return min(holding, default=(0, 0, None))[2]

    @cached_property
    def _spans(self) -> list[tuple[int, int, str, int, int]]:
        return [
            (last - first, name.count("."), name, first, last)
            for name in self.definitions
            for first, last in self.lines(name)
        ]

    def is_minor(self, symbol: str) -> bool:
        """Whether it is a field, or is defined inside a function."""
        if symbol in self.definitions and self.definitions[symbol].kind == "field":
            return True
        owners = (symbol[:at] for at, character in enumerate(symbol) if character == ".")
        return any(o in self.definitions and self.definitions[o].kind == "function" for o in owners)

    def is_broken(self, symbol: str) -> bool:
        return any(node.has_error for node in self.definitions[symbol].nodes)

    def _captured(self, budget: Budget) -> Iterator[tuple[Node, Node, str, str]]:
        """Each definition's node, its name's node, its kind and own name; outer ones first."""
        found: dict[tuple[int, int, int], tuple[int, Node, Node, str]] = {}
        cursor = QueryCursor(self.grammar.definitions)
        matches = cursor.matches(self._root, progress_callback=budget.is_spent)
        budget.check()
        for _, captures in matches:
            rank = next(n for n, kind in enumerate(_KINDS) if kind in captures)
            node, name = captures[_KINDS[rank]][0], captures["name"][0]
            key = (node.start_byte, -node.end_byte, name.start_byte)
            if key not in found or rank < found[key][0]:
                parts = [*captures.get("owner", ()), name]
                found[key] = (rank, node, name, ".".join([self._spell(p, rank) for p in parts]))
        for _, (rank, node, name, spelled) in sorted(found.items()):
            if spelled:
                yield node, name, _KINDS[rank], spelled

    def _spell(self, name: Node, rank: int) -> str:
        while name.type.endswith("declarator") and name.named_child_count:
            name = name.child_by_field_name("declarator") or name.named_children[-1]
        text = self._source[name.start_byte : name.end_byte].decode(errors="replace")
        if text.isidentifier():
            return text
        if _KINDS[rank] == "key":
            return re.sub(r"""["']|(?<!\s)\s*(\.)\s*""", r"\1", text)
        return _DECORATION.sub("", text).replace("::", ".").lstrip(".")

    def _extents(self, symbol: str) -> list[Node]:
        return [part for node in self.definitions[symbol].nodes for part in self._extent(node)]

    def _counted(self, node: Node) -> list[Node]:
        """The earlier enum members that decide this member's implicit value."""
        if node.type != self.grammar.language.counted:
            return []
        value = node.child_by_field_name("value")
        if value and b"iota" not in self._source[value.start_byte : value.end_byte]:
            return []
        return [each for each in self._before(node) if each.type == node.type][::-1]

    def _extent(self, node: Node) -> list[Node]:
        language = self.grammar.language
        wrappers, attributes = language.wrappers.split(), language.attributes.split()
        while wrappers and (parent := node.parent) and parent.type in wrappers:
            node = parent
        parts = [node]
        for earlier in self._before(node) if attributes else ():
            if not (earlier.is_extra or earlier.type in attributes):
                break
            parts += [] if earlier.is_extra else [earlier]
        return parts[::-1]

    def _before(self, node: Node) -> Iterator[Node]:
        """Its earlier named siblings, nearest first. Tree-sitter would search anew for each."""
        if parent := node.parent:
            if parent.id not in self._children:
                self._children[parent.id] = parent.named_children
            siblings = self._children[parent.id]
            count = bisect_left(siblings, node.start_byte, key=lambda each: each.start_byte)
            yield from (siblings[at] for at in reversed(range(count)))


def _check_tree(root: Node) -> None:
    """A query's time grows with the square of a tree's depth, and of a run of unnamed nodes."""
    if root.descendant_count > limits.MOST_NODES:
        raise LimitError(f"has more than {limits.MOST_NODES:,} syntax nodes")
    deepest = limits.DEEPEST
    pending = [(root, 0)] if root.descendant_count > deepest else []
    while pending:
        node, depth = pending.pop()
        if depth > deepest:
            raise LimitError(f"is nested more than {deepest:,} deep")
        if node.child_count - node.named_child_count > deepest:
            runs = groupby(child.is_named for child in node.children)
            if any(not is_named and len(list(run)) > deepest for is_named, run in runs):
                raise LimitError(f"has more than {deepest:,} brackets or other signs in a row")
        room = deepest - depth
        pending += ((n, depth + 1) for n in node.named_children if n.descendant_count > room)


def _last_line(node: Node) -> int:
    row, column = node.end_point
    return row + 1 if column else max(row, node.start_point.row + 1)
