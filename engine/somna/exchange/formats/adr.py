"""Architecture decision records, as adr-tools, MADR and their kin write them."""

import re
from collections.abc import Iterator
from pathlib import Path

from somna.api.limits import LABEL_CHARACTERS
from somna.errors import SomnaError
from somna.exchange import values
from somna.exchange.files import MARKDOWN
from somna.exchange.formats import markdown, statuses
from somna.exchange.formats.item import Item, Link
from somna.exchange.formats.outline import Outline
from somna.exchange.formats.source import Source
from somna.exchange.formats.vocabulary import Properties, prose_of
from somna.store.edges import RELATES_TO, SUPERSEDES
from somna.text.spaces import plain_spaces

NAME = "ADR"
FOLDER = re.compile(
    r"(?i)\.?(?:adrs?|(?:arch\w*[_-]|design[_-])?decisions?(?:[_-](?:records|log))?)"
)

_NUMBER = re.compile(r"(?i)(?:adr[ _-]?)?(\d{1,5})(?!\d|-\d\d-\d\d)")
_NAMED = re.compile(r"(?i)adr[ _-]?\d")
_TITLED = re.compile(r"(?im)^# adr[ -]?\d")
_NEVER_HELD = re.compile(r"(?i)\b(?:rejected|withdrawn|declined|abandoned)\b")
_STATUS = re.compile(r"(?im)^[ #>|*_+-]*+status[*_ ]*+(?:[:|]|$)")
_DECISION = re.compile(r"(?im)^#{2,3} +decision(?: outcome)? *$")
_INDEX = re.compile(r"(?i)_?(?:readme|index|toc|summary|contents)")
_TEMPLATE = re.compile(
    r"(?i)(?:.*\b0+[_-])?(?:m?adr|decision|record|[\dxn_. -])*+template(?:-bare|-minimal|-short)*"
)
_PLACEHOLDER = re.compile(r"(?i)(?:adr|[\dxn:. -]|number)*+(?:[\[{<].*\btitle\b.*[\]}>]|title)")
_KEYS = "status|decided|super[sc]edes|replaces|super[sc]eded[ _-]?by"
_KEY = re.compile(f"(?i){_KEYS}")
_LABELS = f"{_KEYS}|date|created"
_LABEL = re.compile(rf"(?i)(?:^[ >*_+-]*+|\| *+[*_]*+| \*\*)({_LABELS})[*_ ]*+[:|][*_ ]*+([^|]*)")
_MONTH = re.compile(r"^([A-Za-z]{3,9})[ ,]+(\d{4})$")
_DATE = re.compile(
    r"\d{4}[^\w\s]\d\d?[^\w\s]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}"
    r"|\d\d?\w{0,2} [A-Za-z]{3,9},? \d{4}|[A-Za-z]{3,9}\.? \d\d?\w{0,2},? \d{4}"
)


def fits(file: Path, start: str) -> bool:
    start = prose_of(plain_spaces(start))
    count = len(_STATUS.findall(start))
    is_log = len(_DECISION.findall(start)) > 1
    if file.suffix.lower() not in MARKDOWN or is_log or "\npermalink:" in start:
        return False
    if is_in_folder(file):
        return bool(count or _NUMBER.match(_name(file)) or _is_no_record(file))
    is_shaped = (count and _DECISION.search(start)) or "# Decision Outcome" in start
    return bool(
        is_shaped or _NAMED.match(file.stem) or (count == 1 and _TITLED.search(start[:200]))
    )


def is_in_folder(file: Path) -> bool:
    """Also one level down, where records are sorted by subject."""
    return any(FOLDER.fullmatch(folder.name) for folder in file.parents[:2])


def read(source: Source, file: Path) -> Iterator[Item]:
    note = source.note(file)
    own = {key: value for key, value in note.properties.items() if _KEY.fullmatch(key)}
    rest = {key: value for key, value in note.properties.items() if key not in own}
    item = markdown.whole(source, note._replace(properties=rest))
    if _is_no_record(file) or _PLACEHOLDER.fullmatch((item.title or "")[:LABEL_CHARACTERS]):
        if file == source.boundary:
            raise SomnaError("refused", "It is a template or an index, and no decision.")
        return
    said = _metadata(note.body)
    said |= {values.key_name(key): _spelled(value) for key, value in own.items() if value}
    item.format, item.kind = NAME, "decision"
    if number := _NUMBER.match(_name(file)):
        item.names += [_name(file), f"ADR {int(number[1])}"]
    if not any(key.lower() in ("date", "created") and value for key, value in rest.items()):
        item.valid_from = _date(source, item, said) or item.valid_from
    _settle(source, item, said)
    yield item


def _name(file: Path) -> str:
    """A record may be a folder with an index page."""
    return file.parent.name if _INDEX.fullmatch(file.stem) else file.stem


def _is_no_record(file: Path) -> bool:
    is_index = _INDEX.fullmatch(re.sub(r"^0+[_-]", "", file.stem)) and not _NUMBER.match(
        file.parent.name
    )
    return bool(
        is_index or _TEMPLATE.fullmatch(file.stem) or file.parent.name in ("template", "templates")
    )


def _spelled(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def _metadata(body: str) -> dict[str, str]:
    """From sections such as `## Status`, and the labelled lines or the table at the top."""
    outline = Outline(re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", plain_spaces(body)))
    said: dict[str, str] = {}
    for place, section in enumerate(outline.root.walk()):
        name, text = values.key_name(section.heading), prose_of(outline.lead(section))
        if re.fullmatch(f"{_LABELS}|links", name):
            said.setdefault(name, text)
        if (place < 2 and section.level < 2) or name in ("status", "metadata", "meta"):
            said = dict(_labelled(text)) | said
        said = dict(_labelled(section.heading)) | said
    return said


def _labelled(text: str) -> Iterator[tuple[str, str]]:
    lines = [line[: statuses.LONGEST_LINE] for line in text.split("\n")]
    for row, line in enumerate(lines):
        names = [values.key_name(cell) for cell in line.split("|")]
        below = lines[row + 2].split("|") if row + 2 < len(lines) else []
        is_header = "|" in line and below and re.fullmatch(r"[ |:-]+", lines[row + 1])
        is_pair = len(list(filter(None, names))) == 2 and not {"status", "date"} <= set(names)
        if is_header and not is_pair:
            yield from zip(names, below, strict=False)
        else:
            yield from ((values.key_name(name), value) for name, value in _LABEL.findall(line))


def _date(source: Source, item: Item, said: dict[str, str]) -> int | None:
    """Without a date of its own, the first in its status or in its file's name."""
    given = next(
        filter(None, (said.get(name, "").strip() for name in ("date", "decided", "created"))), ""
    )
    status = re.split(r"(?i)super[sc]eded|deprecated|replaced", said.get("status", ""))[0]
    found = _DATE.search(given or f"{status} {item.file.stem}")
    day = found[0] if found else _MONTH.sub(r"1 \1 \2", given)
    return Properties(source, item, {"date": day}).time("start", "date")


def _settle(source: Source, item: Item, said: dict[str, str]) -> None:
    status = said.get("status", "").strip()
    standing, links = statuses.standing(status), _links(said)
    if status and standing is None and not links:
        source.warn(item.file, None, "Its status is not understood, so it counts as proposed.")
        standing = "proposed"
    has_successor = any(link.backwards and link.relation == SUPERSEDES for link in links)
    if standing == "superseded" or has_successor:
        item.state = "superseded"
    elif standing == "ended":
        item.state = "archived"
    elif standing == "proposed":
        item.aliases += filter(None, [item.title])
        item.kind, item.title = "rfc", f"Proposed: {item.title or item.file.stem}"
    if standing == "proposed" or (standing == "ended" and _NEVER_HELD.search(status)):
        links = [link if link.backwards else link._replace(relation=RELATES_TO) for link in links]
    item.links += links


def _links(said: dict[str, str]) -> list[Link]:
    lines = [said.get("status", ""), said.get("links", "")]
    for name in ("supersedes", "supercedes", "replaces", "superseded_by", "superceded_by"):
        lines += (f"{name.replace('_', ' ')} {line}" for line in said.get(name, "").split("\n"))
    return [link for line in lines for link in statuses.successions(line)]
