"""Find what a rule file names: paths, symbols, runners' targets and links."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Literal, NamedTuple
from urllib.parse import unquote

from somna.anchors.mentions import Mention
from somna.rulefiles.splitting import parse

LONGEST_LINE = 4000  # A longer one is data.
Setting = Literal["prose", "span", "shell", "code", "tree"]

_SHELLS = ("", "sh", "bash", "zsh", "fish", "shell", "console", "powershell", "text", "txt")
_URL = re.compile(r"\b[a-z][\w+]{1,10}://\S+|\bwww\.\S+|[\w.+-]+@[\w-]+\.\S+")
_SPAN = re.compile(r"(?<!`)(`{1,3})(?!`)(.+?)(?<!`)\1(?!`)")
_LINK = re.compile(
    r"\[[^\[\]]*\]\(\s*(?:<([^<>]+)>|([^\s()]+))(?: +\"[^\"]*\")?\)|^ {0,3}\[[^\]^]+\]: +(\S+)$"
)
_WORD = re.compile(r"[\w@$~<{*./\\\[-][\w@$~<>{}*./\\:#+\[\]-]*(?:,[\w.-]+\}[\w./*-]*)?(\()?")
_PATH = re.compile(r"(?:\.{1,2}/)*[\w.*][\w.*+\[\]/-]*")
_FILE_NAME = re.compile(r"[\w*-][\w.*-]*\.[a-z][a-z\d]{0,7}|\.[a-z][\w.-]{2,}|[A-Z][a-z]+file")
_NAME = re.compile(r"[A-Za-z_]\w*(?:(?:\.|::|#)[A-Za-z_]\w*)*")
_TREE_ENTRY = re.compile(r"([\s│├└─┬|`+\\-]*)([\w.][\w./\[\]-]*)(?=$|\s{2}| [#(←<—–-]| //)")
_TARGET = re.compile(
    r"(?<![\w./-])(make|just|task|mise|npm|pnpm|yarn|bun|composer|deno|poe)"
    r"((?: +(?:(?:-[CFwf]|--filter|--dir|--prefix|--cwd|workspace) +\S+|-\S+|\w+=\S+))*)"
    r"(?: +(run|run-script|(?<=deno )task))?(?: +-\S+)*"
    r" +([A-Za-z](?:[\w:./-]*\w)?)(?![\w<{$*=]|[:/-]\S)"
)
_MORE_TARGETS = re.compile(r"(?: [a-z][\w-]*(?!\S))+")
_MODULE = re.compile(r"(?:^|\b(?:-m|from|import) | -m )([a-z_]\w*(?:\.[a-z_]\w*)+)(?![\w.(/-])")
# What an example declares is its own.
_DECLARED = re.compile(r"\b(?:type|class|def|func|fn|const|let|var|function) (\w+)")
_SENTENCE_END = re.compile(r"(?<!e\.g\.)(?<!i\.e\.)(?<=[.!?;])\s")
# What is said to be gone, or forbidden, is not said to be there.
_DENIAL = re.compile(
    r"(?i)\b(?:removed|deleted|deprecated|renamed|replaced|retired|obsolete|no longer|former\w*"
    r"|previously|used to (?:be|live)|was|were|old|gone|dropped)\b(?![/.]\w)"
    r"|\bif\b.*\b(?:exists?|present)\b"
)
_REFUSAL = re.compile(r"(?i)(?:n['’]t|\b(?:no|not|never|avoid|instead of|rather than))\b[^,:—–]*$")
_EXAMPLE = re.compile(
    r"(?i)\be\.g\b|\b(?:examples?|such as|like|create\w*|add|new|generate[sd]?|named|naming"
    r"|write|save[sd]?|outputs?|if|optional|bad|good|wrong|pattern)\b|[❌✅→]"
)
_ELSEWHERE = re.compile(r"(?i)\b(?:that|other|another|separate|upstream|their) (?:repo|project)")
_PLACEHOLDER = re.compile(
    r"(?i:path/to|(?<![a-z.])(?:foo|bar|baz|xxx+|xyz|abc|your|my|new|some|name|example|sample|file)"
    r"(?![a-z]))|(?:My|Your|Foo|New|Some|Example)[A-Z]|[a-z](?:Name|Here)\w*\.|[_-]0*[12]\."
    r"|\.\.\.|YYYY|NNN|\[|\.(?:Interface|Type|Func|Method|Name)$"
)


class Reference(NamedTuple):
    kind: Literal["path", "symbol", "command", "link"]
    name: str
    line: int
    setting: Setting
    is_example: bool  # It may be invented, so only the history can show that it is dead.
    detail: str = ""  # A command's words before its target, or `()` after a name that is called.


def references_in(body: str) -> Iterator[Reference]:
    lines, tokens = parse(body)
    in_prose = cache(lambda text: dict.fromkeys(_in_prose(text, 1)))
    lead = ""
    for token in (each for each in tokens if each.map):
        assert token.map
        start, end = token.map
        if token.type in ("fence", "code_block"):
            first = start + 1 if token.type == "fence" else start
            language = (token.info.lower().split() or [""])[0]
            yield from dict.fromkeys(
                _in_block(token.content.split("\n"), first + 1, language, lead)
            )
        elif token.type == "inline" or (token.type == "html_block" and "<!--" not in lines[start]):
            found = in_prose(token.content) if end - start < LONGEST_LINE else ()
            yield from (each._replace(line=start + each.line) for each in found)
            lead = token.content[-LONGEST_LINE:]


def _in_prose(text: str, line: int) -> Iterator[Reference]:
    """Each sentence says whether what it names is there."""
    at = 0
    for end in (*(match.end() for match in _SENTENCE_END.finditer(text)), len(text)):
        if text.count("`", at, end) % 2 and end < len(text) and end - at < LONGEST_LINE:
            continue
        sentence, at = text[at:end], end
        words = _SPAN.sub(" ", sentence) if len(sentence) <= LONGEST_LINE else None
        if words and not (_DENIAL.search(_LINK.sub(" ", words)) or _ELSEWHERE.search(words)):
            before = ""
            for offset, part in enumerate(sentence.split("\n")):
                for found, column in _in_line(part, line + offset):
                    said = _SPAN.sub(" ", before + part[:column])[-200:]
                    if not _REFUSAL.search(said):
                        yield found._replace(
                            is_example=found.is_example or bool(_EXAMPLE.search(said))
                        )
                before += f"{part} "
        line += sentence.count("\n")


def _in_line(text: str, line: int) -> Iterator[tuple[Reference, int]]:
    """Each reference with its column."""
    masked = _SPAN.sub(lambda span: "x" * len(span[0]), text)
    for link in _LINK.finditer(masked):
        target = unquote(link[1] or link[2] or link[3]).removeprefix("mdc:")
        is_escaped = text[: link.start()].endswith("\\")
        if not (is_escaped or re.search(r"^(?:[a-z][\w+]*:|//|[~$])|[<{*]", target)):
            yield _made("link", target, line, "prose"), link.start()
        text = text[: link.start()] + " " * len(link[0]) + text[link.end() :]
    owner = ""
    for span in _SPAN.finditer(text):  # As in "`Server.tool()` and `.prompt()`".
        code = owner + span[2] if re.fullmatch(r"\.\w+\(\)", span[2]) else span[2].strip()
        owner = code.rpartition(".")[0] if re.fullmatch(r"\w+\.\w+\(\)", code) else owner
        yield from ((each, span.start()) for each in _in_code(code, line, "span"))
    for word in _WORD.finditer(_blanked(_URL, _blanked(_SPAN, text))):
        if found := _read(word[0].strip("*_[]"), line, "prose"):
            yield from ((each, word.start()) for each in found)


def _in_block(lines: Sequence[str], first: int, language: str, lead: str) -> Iterator[Reference]:
    entries = dict(_tree(lines)) if language in (*_SHELLS, "tree", "plaintext") else {}
    is_example = bool(_EXAMPLE.search(lead.rpartition(". ")[2]))
    own = {name for line in lines for name in _DECLARED.findall(line)}
    is_refused = False
    for number, text in enumerate(lines, first):
        if number - first in entries:
            yield _made("path", entries[number - first], number, "tree")
            continue
        code, *remark = re.split(r"(?:^|\s)(?:#|//)\s", text, maxsplit=1)
        if remark and not code.strip():  # A comment speaks of the lines below it.
            is_refused = bool(_DENIAL.search(text) or re.search(r"(?i)❌|\b(?:bad|wrong)\b", text))
        is_shell = language in _SHELLS
        is_making = is_example or bool(re.search(r"\b(?:mkdir|touch|cp|mv|rm|git)\b|>| -o ", code))
        if len(text) <= LONGEST_LINE and not (is_refused or _DENIAL.search("".join(remark))):
            for found in _in_code(code, number, "shell" if is_shell else "code"):
                if found.name not in own:
                    yield found._replace(is_example=found.is_example or is_making)


def _tree(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """The whole path of each entry, if the lines draw a tree of folders."""
    entries = {at: m for at, line in enumerate(lines) if (m := _TREE_ENTRY.match(line.rstrip()))}
    is_drawn = any(m[2].endswith("/") or "─" in m[1] for m in entries.values())
    if not is_drawn or len(entries) < 3 or not any(m[1] for m in entries.values()):
        return
    parents: list[tuple[int, str]] = []
    for at, entry in entries.items():
        parents = [
            *(each for each in parents if each[0] < len(entry[1])),
            (len(entry[1]), entry[2]),
        ]
        names = (name.strip("/") for _, name in parents[-20:] if name.strip("/") != ".")
        yield at, "/".join(names) + ("/" if entry[2].endswith("/") else "")


def _in_code(code: str, line: int, setting: Setting) -> Iterator[Reference]:
    code = _blanked(_URL, code)
    for run in _TARGET.finditer(code) if setting != "code" else ():
        if re.search(r"(?:^|[$>;|(&]|=\S*|\b(?:run|exec|--))\s*$", code[: run.start()][-80:]):
            detail = " ".join(filter(None, (run[1], run[3])))
            yield _made("command", run[4], line, setting)._replace(detail=detail)
            more = _MORE_TARGETS.match(code, run.end()) if run[1] == "make" else None
            for name in more[0].split() if more else ():
                yield _made("command", name, line, setting)._replace(detail=detail, is_example=True)
            code = code[: run.start(4)] + " " * len(run[4]) + code[run.end(4) :]
    for module in _MODULE.findall(code) if setting != "code" or "import" in code else ():
        yield _made("path", module.replace(".", "/"), line, "shell")._replace(is_example=True)
    is_alone = setting == "span" and " " not in code.partition("(")[0]
    own = _DECLARED.findall(code) if setting == "span" else []
    for word in _WORD.finditer(code):
        is_start = not code[: word.start()].strip("*&@")
        if word[0].rstrip("(:") not in own:
            yield from _read(word[0], line, setting if is_start and is_alone else _inside(setting))


def _inside(setting: Setting) -> Setting:
    return "shell" if setting == "span" else setting


def _read(word: str, line: int, setting: Setting) -> list[Reference]:
    """`settings.py` could be a file or a name, so it may give both."""
    if word.isalpha() and word.islower() and setting != "span":
        return []
    is_called, word = word.endswith("("), word.removesuffix("(").removesuffix("/...")
    word = re.sub(r"(?::\d+){1,2}(?:-\d+)?$|#L\d.*$", "", word.rstrip(".:>"))
    word = word.removeprefix("@") if re.fullmatch(r"@[^@]*\.\w+", word) else word
    path, inner, *_ = *re.split(r"::?|#", word, maxsplit=1), ""
    found = []
    if _PATH.fullmatch(path) and ("/" in path or (_FILE_NAME.fullmatch(path) and not is_called)):
        found.append(_made("path", path, line, setting))
        word = inner or word
    name = word.lstrip("*.") if is_called or setting != "prose" else word
    if _NAME.fullmatch(name) and Mention(name, setting == "span", is_called).is_code:
        found.append(_made("symbol", name, line, setting)._replace(detail="()" * is_called))
    return found


def _made(
    kind: Literal["path", "symbol", "command", "link"], name: str, line: int, setting: Setting
) -> Reference:
    return Reference(kind, name, line, setting, bool(_PLACEHOLDER.search(name)))


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: " " * len(match[0]), text)
