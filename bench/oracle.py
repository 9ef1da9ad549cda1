"""What happened to each Python symbol between two trees, by `ast` alone. It knows no Somna."""

import ast
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

# A body of fewer nodes, such as `return self.x`, equals many others by chance.
SUBSTANTIAL_NODES = 8

Scope = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


class Symbol(NamedTuple):
    name: str
    dump: str
    size: int

    def nameless(self) -> set[str]:
        """Its tree with its own name hidden: where it is defined, and also where it is used."""
        own = re.escape(repr(self.name.rpartition(".")[2]))
        return {re.sub(own, "?", self.dump, count=count) for count in (0, 1)}


class Fate(NamedTuple):
    kind: (
        str  # unchanged, changed, removed, moved, or trivial: equal to a new one, maybe by chance.
    )
    places: tuple[str, ...] = ()


def fates(old: dict[str, bytes], new: dict[str, bytes]) -> dict[str, Fate]:
    """By `path::name`, for the files that differ and that `ast` can read in both trees."""
    differing = sorted(path for path in old.keys() | new.keys() if old.get(path) != new.get(path))
    before: dict[str, Symbol] = {}
    after: dict[str, Symbol] = {}
    for path in differing:
        try:
            was, now = (_symbols(path, tree.get(path, b"")) for tree in (old, new))
        except (SyntaxError, ValueError):
            continue
        before |= was
        after |= now
    arrivals = defaultdict(list)
    for place in after.keys() - before.keys():
        for dump in after[place].nameless():
            arrivals[dump].append(place)

    def fate(place: str, symbol: Symbol) -> Fate:
        if place in after:
            return Fate("unchanged" if after[place].dump == symbol.dump else "changed")
        equal = tuple(sorted({each for dump in symbol.nameless() for each in arrivals[dump]}))
        if not equal:
            return Fate("removed")
        kept_its_name = any(after[each].name == symbol.name for each in equal)
        return Fate(
            "moved" if kept_its_name or symbol.size >= SUBSTANTIAL_NODES else "trivial", equal
        )

    return {place: fate(place, symbol) for place, symbol in before.items()}


def _symbols(path: str, source: bytes) -> dict[str, Symbol]:
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, Scope) and ast.get_docstring(node) is not None:
            del node.body[0]
        elif isinstance(node, ast.Constant):
            node.kind = None
    parts = defaultdict(list)
    for name, node in _definitions(tree, "", in_function=False):
        parts[name].append(node)
    return {
        f"{path}::{name}": Symbol(name, "".join(map(ast.dump, nodes)), _size(nodes[-1]))
        for name, nodes in parts.items()
    }


def _definitions(parent: ast.AST, prefix: str, in_function: bool) -> Iterator[tuple[str, ast.AST]]:
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, Scope):
            yield prefix + node.name, node
            yield from _definitions(
                node, f"{prefix}{node.name}.", not isinstance(node, ast.ClassDef)
            )
        elif isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            if isinstance(target, ast.Name) and not in_function:
                yield prefix + target.id, node
        else:
            yield from _definitions(node, prefix, in_function)


def _size(node: ast.AST) -> int:
    body = node.body if isinstance(node, Scope) else [getattr(node, "value", None) or node]
    return sum(not isinstance(each, ast.expr_context) for part in body for each in ast.walk(part))
