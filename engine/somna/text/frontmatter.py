"""Front matter. Much of it is not valid YAML, so it is read one key at a time."""

import re
from collections.abc import Mapping
from typing import Any

import msgspec
import yaml

_BLOCK = re.compile(r"\s*?^---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.S | re.M)
_KEY = re.compile(
    r"""("[^"\\]*(?:\\.[^"\\]*)*"|'[^']*'|[^\s#:"'-](?:[^:]*[^: \t])?)[ \t]*:(.*)""", re.S
)
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d{0,14}[1-9]|\.0)?", re.ASCII)
_CONSTANTS = {"true": True, "false": False, "null": None, "~": None, "": None}
_COMMENTED = re.compile(r"((?i:true|false)|\d[\d.:TZ+-]*|\[.*\]) +# .*")
_PLAIN = re.compile(r"\w(?:[\w ./()+'-]|:(?=\S))*(?<![ :])")
_NOT_PLAIN = re.compile(r"(?i)(?:y|n|yes|no|on|off|null|true|false|[\d_.:eox+a-f]+)$")
_MOST_PARSED = 100_000  # Characters of one value.
_DEEPEST = 32  # Lists and mappings within each other.


class _Loader(yaml.BaseLoader):
    def fetch_flow_collection_start(self, token: Any) -> None:
        """PyYAML's scanner looks at every open bracket for each token that it reads."""
        if self.flow_level >= _DEEPEST:
            raise ValueError("It is nested too deeply.")
        super().fetch_flow_collection_start(token)


def split(text: str) -> tuple[dict[str, Any], str]:
    """The properties, and the body. Lines must end in a bare line feed."""
    block = _BLOCK.match(text) if text.lstrip().startswith("---") else None
    if block is None:
        return {}, text
    entries: list[list[str]] = []
    for line in block[1].split("\n"):
        if _KEY.match(line):
            entries.append([line])
        elif entries and not line.startswith("#"):
            entries[-1].append(line)
        elif line.strip() and not line.startswith("#"):  # Prose between two rules.
            return {}, text
    return dict(map(_entry, entries)), text[block.end() :]


def is_unclosed(text: str) -> bool:
    return bool(re.match(r"\s*---[ \t]*\n[\w-]+:", text)) and not _BLOCK.match(text)


def join(properties: Mapping[str, Any], body: str) -> str:
    """Write front matter and body as Obsidian does, one list item to a line."""
    lines = ["---"]
    for name, value in properties.items():
        key = name if re.fullmatch(r"\w(?:[\w .-]*\w)?", name) else _json(name)
        if isinstance(value, list | tuple) and value:
            lines += [f"{key}:", *(f"  - {_written(item)}" for item in value)]
        else:
            lines.append(f"{key}: {_written(value)}".rstrip(" "))
    return "\n".join([*lines, "---", "", body if body.endswith("\n") else f"{body}\n"])


def _entry(lines: list[str]) -> tuple[str, Any]:
    match = _KEY.match(lines[0])
    assert match
    first, rest = match[2].strip(), "\n".join(lines[1:]).rstrip()
    name = str(_value(match[1], "")) if match[1][0] in "\"'" else match[1]
    return name, _value(first, rest)


def _value(first: str, rest: str) -> Any:
    """A plain value is taken whole, with any `#` or `: ` in it. YAML reads the others if it can."""
    if commented := _COMMENTED.fullmatch(first):
        first = commented[1]
    if re.match(r"\[\[[^\[\]\"']", first):  # A wikilink.
        return first
    is_plain = first and first[0] not in "\"'[{|>"
    if is_plain or not (first or rest):
        return _scalar(" ".join([first, *(line.strip() for line in rest.split("\n"))]).strip())
    if len(first) + len(rest) <= _MOST_PARSED and not re.search(r"^[ \t]*- \[\[", rest, re.M):
        try:
            root = yaml.compose(f"key: {first}\n{rest}\n".expandtabs(2), _Loader)
            if root and len(root.value) == 1:
                return _converted(root.value[0][1], set())
        except (yaml.YAMLError, ValueError, OverflowError, RecursionError):
            pass
    return _salvaged(first, [line.strip() for line in rest.split("\n") if line.strip()])


def _converted(node: yaml.Node, seen: set[int]) -> Any:
    if id(node) in seen:
        raise ValueError("An alias can make a small file expand without end.")
    seen.add(id(node))
    if isinstance(node, yaml.SequenceNode):
        return [_converted(each, seen) for each in node.value]
    if isinstance(node, yaml.MappingNode):
        if not all(isinstance(key, yaml.ScalarNode) for key, _ in node.value):
            raise ValueError("Spelling out a key that holds keys doubles its escapes each time.")
        return {str(_converted(key, seen)): _converted(each, seen) for key, each in node.value}
    if not getattr(node, "style", None):
        return _scalar(node.value)
    # JSON's writers escape an emoji as two halves. One half alone raises `ValueError`.
    return node.value.encode("utf-16", "surrogatepass").decode("utf-16")


def _salvaged(first: str, rest: list[str], depth: int = 0) -> Any:
    if first.startswith("[") and first.endswith("]") and not rest:
        return [_unquoted(item, depth) for item in first[1:-1].split(",") if item.strip()]
    if not first and all(line.startswith("-") for line in rest):
        return [_unquoted(line[1:]) for line in rest]
    if not first and all(pairs := [_KEY.match(line) for line in rest]):
        return {pair[1]: _unquoted(pair[2]) for pair in pairs if pair}
    return _unquoted(" ".join([first, *rest]))


def _unquoted(text: str, depth: int = 0) -> Any:
    text = text.strip()
    if text[:1] + text[-1:] == "[]" and not text.startswith("[[") and depth < _DEEPEST:
        return _salvaged(text, [], depth + 1)
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] in "\"'" else _scalar(text)


def _scalar(text: str) -> Any:
    if _NUMBER.fullmatch(text):
        return float(text) if "." in text else int(text)
    return _CONSTANTS.get(text.lower(), text)


def _written(value: Any) -> str:
    if isinstance(value, str) and _PLAIN.fullmatch(value) and not _NOT_PLAIN.match(value):
        return value
    return "" if value is None else _json(value)


def _json(value: Any) -> str:
    """JSON is YAML, once the characters that YAML forbids or folds are escaped."""
    spelled = msgspec.json.encode(value).decode()
    return re.sub(
        "[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", lambda c: f"\\u{ord(c[0]):04x}", spelled
    )
