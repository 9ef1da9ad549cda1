"""Rule files, such as AGENTS.md and Cursor's: one memory for each rule."""

import re
import zlib
from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path

from somna.errors import SomnaError
from somna.exchange.formats import privacy
from somna.exchange.formats.item import Item
from somna.exchange.formats.source import Source
from somna.exchange.formats.vocabulary import describe, prose_of
from somna.rulefiles import names, reading, scopes
from somna.rulefiles.block import is_only_block
from somna.rulefiles.contents import read_text
from somna.rulefiles.finding import imports_in
from somna.rulefiles.kinds import classify
from somna.rulefiles.splitting import Rule
from somna.store.records import RULE_FORMATS
from somna.text.inert import excerpt

NAME, CURSOR = RULE_FORMATS

_COPY = re.compile(r"(?:(?:old|my|copy of)[._ -])?(?:AGENTS|CLAUDE)\b.*\.md\b.*")


def fits(file: Path, start: str) -> bool:
    is_headed = re.match(r"\s*# (?:AGENTS|CLAUDE)\.md\b", start)
    is_named = names.identify(file.name) or _COPY.fullmatch(file.name)
    return bool(is_loaded(file) or is_named or is_headed or file.suffix.lower() == ".mdc")


def is_loaded(file: Path) -> bool:
    """Whether agents load a file of this name. They do not load an old copy."""
    return bool(names.identify(file.as_posix()) or names.user_label(file))


def read(source: Source, file: Path, owner: str | None = None) -> Iterator[Item]:
    """`owner` is the project's rule file that loads this one, if it is known to be loaded."""
    own = names.user_label(file)
    if file.is_symlink() and not (own or file.resolve().is_relative_to(source.boundary)):
        raise SomnaError("refused", "It is a link to a file elsewhere. Import that by name.")
    text, label = read_text(file), own or source.shown(file)
    is_inside = file.is_relative_to(source.root) and not own
    folder = (names.identify(owner or label) or [""])[0] if is_inside else ""
    said = reading.read(label, text, folder)
    for line, cause in said.warnings.items():
        source.warn(file, line, cause)
    for other in () if owner else imports_in(text, by_block=False):
        if not names.identify(Path(other).name):
            source.warn(file, None, f"It loads {excerpt(other)}. Import that by name.")
    if file.suffix.lower() == ".mdc" and not (said.rules or is_only_block(text)):
        source.skip(file, None, "It has no text.")
    common = _common(source, file, said)
    common.private |= names.is_private(label) or (is_inside and label not in source.listed)
    if own:
        common.scope = "user"
    else:
        common.is_rule = True
        common.anchors += scopes.places_of(said.scope)
        if common.format == CURSOR:
            common.anchors += (
                folder + path for path in re.findall(r"(?m)^@([\w./-]+)$", said.body)
            )
        source.label_by_place(common, source.root if is_inside else _home_of(file))
        common.project = None if common.private and not common.foreign else common.project
    if own or (is_inside and not source.is_for_user and (owner or names.identify(label))):
        common.followed = label
        source.followed[common.scope, label] = zlib.crc32(text.encode())
    hidden = _private_lines(said.body)
    return (_item(common, rule, label, hidden) for rule in said.rules)


def _private_lines(body: str) -> set[int]:
    """Those that a `<private>` element touches."""
    found, is_open = set(), False
    for number, line in enumerate(body.split("\n") if "<private>" in body else (), 1):
        if is_open or "<private>" in line:
            found.add(number)
            is_open = "</private>" not in line.rpartition("<private>")[2]
    return found


def _common(source: Source, file: Path, said: reading.RuleFile) -> Item:
    """What the file says of all its rules."""
    item = Item(text="", file=file, within=file, format=NAME, fields=dict(said.properties))
    if file.suffix.lower() == ".mdc":
        given = {k: v for k, v in item.fields.items() if k not in ("alwaysApply", "description")}
        item = describe(source, Item(text="", file=file, within=file, format=CURSOR), given)
        item.key, item.names = None, [file.stem]
    item.applies_to, item.pinned = said.scope, item.pinned or said.is_pinned
    item.private |= privacy.in_front_matter(said.front_matter) or privacy.in_prose(
        prose_of(said.body).replace("<private>", "")
    )
    return item


def _item(common: Item, rule: Rule, label: str, hidden: set[int]) -> Item:
    item, (kind, importance) = deepcopy(common), classify(rule)
    item.text, item.title = rule.text, rule.title or item.title
    item.line, item.last_line = rule.line, rule.last_line
    item.rule_key = reading.key_of(label, rule.text, rule.title)
    item.kind = item.kind or kind
    item.importance = importance if item.importance is None else item.importance
    item.private |= any(map(privacy.in_heading, (rule.title or "").split(" > ")))
    item.private |= not hidden.isdisjoint(range(rule.line, rule.last_line + 1))
    return item


def _home_of(file: Path) -> Path:
    """The folder that a rule file outside the project is about."""
    folder = (names.identify(file.as_posix()) or [""])[0]
    return Path(folder) if folder else file.parent
