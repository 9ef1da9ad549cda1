"""What one rule file says."""

import re
from typing import Any, NamedTuple

from somna.api.limits import NOTE_BYTES
from somna.errors import SomnaError
from somna.rulefiles import scopes
from somna.rulefiles.block import outside_block
from somna.rulefiles.splitting import Rule, split
from somna.store.events import derived_id
from somna.text import frontmatter
from somna.text.mending import mend
from somna.text.secrets import find_secret

LONGEST_PINNED = 1000  # Characters. The rules of a longer Cursor file would fill the brief.
LEFT_OUT = "[a line with a secret]"

_MARKER = re.compile(r"\s*(?:(?:[-*+>]|#+|\d+[.)])\s+)?")


class RuleFile(NamedTuple):
    rules: list[Rule]
    scope: scopes.Scope
    is_pinned: bool
    properties: dict[str, Any]
    front_matter: str  # As it was written.
    body: str  # What people wrote below that, on the lines where they wrote it.
    warnings: dict[int, str]  # By line.


def read(path: str, text: str, folder: str = "") -> RuleFile:
    """`folder` is the one that the file is about. Somna's own block gives no rules."""
    if len(text) > NOTE_BYTES:
        raise SomnaError("too_large", f"It is larger than {NOTE_BYTES >> 20} MiB. Split it.")
    text = re.sub(r"(?<!\r)\r++\n", "\n", text).replace("\r", "\n").replace("\0", "")
    mended = mend(text)
    properties, body = frontmatter.split(mended.text)
    body = outside_block("\n" * (text.count("\n") - body.count("\n")) + body)
    body, warnings = _without_secrets(body)
    odd = (number for number, line in enumerate(body.split("\n"), 1) if "\ufffd" in line)
    warnings |= dict.fromkeys(odd, "A byte that is not UTF-8 text was read as \ufffd.")
    is_cursors = path.lower().endswith(".mdc")
    rules = list(split(body))
    about = " ".join(str(properties.get("description") or "").split()) if is_cursors else ""
    rules = [rule._replace(title=rule.title or about or None) for rule in rules]
    is_short = len(rules) == 1 or len(body.strip()) <= LONGEST_PINNED
    return RuleFile(
        rules=[rule for rule in rules if rule.text != rule.lead + LEFT_OUT],
        scope=scopes.scope_of(folder, properties, is_on_request=is_cursors),
        is_pinned=is_cursors and is_short and scopes.is_always(properties),
        properties=properties,
        front_matter=mended.block,
        body=body,
        warnings=dict(mended.problems) | warnings,
    )


def key_of(path: str, text: str, title: str | None) -> str:
    """What a rule is known by, in every clone."""
    return derived_id(path, None, (text.encode(errors="replace"), ascii(title)))


def _without_secrets(body: str) -> tuple[str, dict[int, str]]:
    """A line keeps its place in a list. A key that runs over several lines goes as a whole."""
    lines, warnings, is_in_key = body.split("\n"), {}, False
    for at, line in enumerate(lines if find_secret(body) else ()):
        is_in_key |= "-----BEGIN" in line
        if secret := "a key" if is_in_key and line.strip() else find_secret(line):
            lines[at] = f"{(_MARKER.match(line) or [''])[0]}{LEFT_OUT}"
            warnings[at + 1] = f"This line was left out, since it seems to hold {secret}."
        is_in_key &= "-----END" not in line
    return "\n".join(lines), warnings
