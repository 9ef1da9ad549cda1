"""The shape of a piece of code: its syntax tree, without comments or formatting.

Commas and semicolons are dropped, and a node with one child is that child, so that the tree
alone says how things group. The layout part of a language's query marks the rest:

    @ignore  says nothing, like a docstring or a pair of optional brackets
    @string  counts by its content, whatever its quotes and however it is split
    @bare    counts without quotes or white space
    @macro   is unparsed text, and counts by its words
    @number  counts however it is spelled
    @single  is the only member of a tuple
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from hashlib import blake2b
from typing import NamedTuple

from tree_sitter import Node, QueryCursor

from somna.code.grammar import NAME_TYPES, Grammar

VERSION = 1  # Raise it with any change here, or to a query, that alters a fingerprint.
MOST_PIECES = 2000  # Of one string. Any further interpolations count as they are written.

_OPEN, _CLOSE = "\x01", "\x02"
_ROLES = ("number", "macro", "string", "bare", "ignore")  # A later one wins.
_SEPARATORS = (",", ";")
_PUNCTUATION = frozenset([_OPEN, _CLOSE, *"()[]{}.:", "::", "->", "end"])
_MARGIN = re.compile(rb"\s*")
_HEX_ESCAPE = re.compile(r"\\(?:x\w{2}|u\w{4}|U\w{8})")
_QUOTED = re.compile(r"""(\w{0,3})("{3}|'{3}|["'])(.*)\2""", re.S)


class Shape(NamedTuple):
    tokens: list[str]
    weight: int  # The number of tokens in its body, without punctuation.
    code: str  # As it is written, less comments, docstrings and empty lines.
    names: set[str]  # What the grammar reads as a name: never a string or a bare value.

    def fingerprint(self) -> str:
        return _digest("\0".join(self.tokens))

    def plain_fingerprint(self) -> str:
        """A fingerprint that ignores grouping, so it survives a grammar upgrade."""
        return _digest(re.sub(r"""[\x01\x02\s(){},;'"]""", "", "".join(self.tokens)))

    def renamed(self, names: Mapping[str, str]) -> Iterator["Shape"]:
        """Yield three renamings: in code, in strings too, and of first occurrences only."""
        in_strings = {f'"{new}': f'"{old}' for new, old in names.items()}
        for spelled in (names, {**names, **in_strings}):
            yield self._replace(tokens=[spelled.get(token, token) for token in self.tokens])
        waiting = dict(names)
        yield self._replace(tokens=[waiting.pop(token, token) for token in self.tokens])


def shape_of(grammar: Grammar, source: bytes, nodes: list[Node], definition: Node) -> Shape:
    body = next((n for n in reversed(definition.named_children) if not n.is_extra), definition)
    reader = _Reader(source, body.start_byte)
    tokens, parts = [], []
    for node in nodes:
        reader.mark(QueryCursor(grammar.layout).captures(node))
        tokens += reader.read(node)
        parts.append(reader.code(node))
    return Shape(tokens, reader.weight, "\n".join(parts), reader.names)


def code_of(grammar: Grammar, source: bytes, root: Node) -> str:
    """The `code` of a shape, found without reading each token."""
    captures = QueryCursor(grammar.layout).captures(root)
    remarks = {n.id: n for n in captures.get("ignore", ())}
    remarks |= {n.id: n for n in QueryCursor(grammar.comments).captures(root).get("found", ())}
    tokens = [node for role in _ROLES[:-1] for node in captures.get(role, ())]
    outermost, end = [], 0
    for node in sorted((*remarks.values(), *tokens), key=lambda n: (n.start_byte, -n.end_byte)):
        if node.start_byte >= end:
            outermost.append(node)
            end = node.end_byte
    return _without(
        source, root, [node for node in outermost if node.id in remarks and node.is_named]
    )


def _without(source: bytes, root: Node, remarks: list[Node]) -> str:
    cuts = [root.start_byte, *(edge for node in remarks for edge in node.byte_range), root.end_byte]
    kept = b"".join(source[a:b] for a, b in zip(cuts[::2], cuts[1::2], strict=True))
    indented = _MARGIN.match(source, root.start_byte - root.start_point.column, root.start_byte)
    margin = indented[0] if indented else b""
    lines = (line.removeprefix(margin).rstrip() for line in kept.split(b"\n"))
    return b"\n".join(filter(None, lines)).decode(errors="replace")


class _Reader:
    def __init__(self, source: bytes, body_start: int) -> None:
        self._source, self._body_start = source, body_start
        self._roles: dict[int, str] = {}
        self._singles: set[int] = set()
        self._remarks: list[Node] = []
        self.weight = 0
        self.names: set[str] = set()

    def mark(self, captures: Mapping[str, list[Node]]) -> None:
        self._roles = {node.id: role for role in _ROLES for node in captures.get(role, ())}
        self._singles = {node.id for node in captures.get("single", ())}
        self._remarks = []

    def code(self, root: Node) -> str:
        """The text of the node just read, without comments."""
        return _without(self._source, root, self._remarks)

    def read(self, root: Node) -> list[str]:
        """Walk without recursion: a long chain of operators is a very deep tree."""
        tokens: list[str] = []
        opened = Counter[int]()  # How many groups begin at each token.
        groups: list[list[int]] = [[]]  # Where each part of each unfinished group begins.
        pending: list[Node | str | None] = [root.walk().node]  # A node keeps the children it gave.
        while pending:
            item = pending.pop()
            if item is None:
                starts = groups.pop()
                groups[-1] += starts[:1]
                if len(starts) > 1 and not _join_strings(tokens, starts):
                    opened[starts[0]] += 1
                    tokens.append(_CLOSE)
            elif isinstance(item, str):
                groups[-1].append(len(tokens))
                tokens.append(item)
            elif (token := self._token(item)) is None:
                groups.append([])
                pending += [None, *reversed(list(self._contents(item)))]
            elif token:
                groups[-1].append(len(tokens))
                tokens.append(token)
                if item.start_byte >= self._body_start and token not in _PUNCTUATION:
                    self.weight += 1
        return [t for at, token in enumerate(tokens) for t in (*_OPEN * opened.get(at, 0), token)]

    def _contents(self, node: Node) -> Iterator[Node | str]:
        """A node's children, and any text between them that the grammar gives no node."""
        position = node.start_byte
        for child in (*node.children, None):
            gap = self._source[position : child.start_byte if child else node.end_byte]
            if gap := gap.strip(b" \t\n\r\f\\,;#"):
                yield gap.decode(errors="replace")
            if child:
                yield child
                position = child.end_byte
                if child.id in self._singles:
                    yield ","

    def _token(self, node: Node) -> str | None:
        """A node's token; empty to skip the node, `None` to read its children."""
        role = self._roles.get(node.id)
        if role == "ignore" or "comment" in node.type or node.type in _SEPARATORS:
            self._remarks += [node] if node.is_named else []
            return ""
        match role:
            case "string":
                return self._string(node)
            case "bare":
                return re.sub(r"""["'\s]""", "", self._text(node))
            case "macro":
                code = re.sub(r"(?s:/\*.*?(?:\*/|\Z))|\s//\s.*|\\\n", " ", self._text(node))
                return " ".join(re.findall(r"[\w.]+|\S", code))
            case "number":
                return _number(self._text(node))
        if node.child_count:
            return None
        text = self._text(node)
        if node.type.endswith(NAME_TYPES):
            self.names.add(text.lstrip("@$"))
        return text if node.is_named else text.strip()

    def _string(self, node: Node) -> str:
        pieces = node.named_children if node.type.startswith("concatenated") else [node]
        prefixes, content = set[str](), ""
        for piece in (piece for piece in pieces if not piece.is_extra):
            text = self._text(piece)
            for child in piece.named_children[:MOST_PIECES]:
                if "interpolation" in child.type or "variable" in child.type:
                    code = self._text(child)
                    text = text.replace(code, "\x03" + "".join(code.split()).replace("'", '"'))
            quoted = _QUOTED.fullmatch(text)
            prefixes.update(quoted[1].lower() if quoted else "")
            content += re.sub(r"""\\(["'])|(\\\\)""", r"\1\2", quoted[3] if quoted else text)
        content = _HEX_ESCAPE.sub(lambda escape: escape[0].lower(), content)
        return f'{"".join(sorted(prefixes - {"u"}))}"{content}'

    def _text(self, node: Node) -> str:
        return self._source[node.start_byte : node.end_byte].decode(errors="replace")


def _join_strings(tokens: list[str], starts: list[int]) -> bool:
    """A formatter may split a long string into a sum of two. Undo that in the last group."""
    if len(starts) != 3 or starts[1:] != [len(tokens) - 2, len(tokens) - 1]:
        return False
    match tokens[max(starts[0], starts[1] - 3) :]:
        case [first, "+", second] if first[0] == second[0] == '"':
            tokens[-3:] = [first + second[1:]]
        case ["+", first, "\x02", "+", second] if first[0] == second[0] == '"':
            tokens[-4:] = [first + second[1:], _CLOSE]
        case _:
            return False
    return True


def _number(text: str) -> str:
    plain = text.lower().replace("_", "")
    try:
        return plain if plain.isdigit() else repr(float(plain))
    except ValueError:
        return plain


def _digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=8).hexdigest()
