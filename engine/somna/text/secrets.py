"""Recognise credentials, while letting hashes, numbers and code about credentials through.

The rules here are cheap enough for any hook. They also know a token that was cut short or mistyped,
which the library in `vendors` lets pass.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from somna.text import vendors

BLANK = "[redacted]"

_TOKEN_SHAPES = {
    "an AWS access key": r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "a GitHub token": r"gh[pousr]_[A-Za-z0-9]{20}|github_pat_\w{22}",
    "a GitLab token": r"gl(?:pat|dt|rt)-[\w-]{20}",
    "a Slack token": r"(?:xox[abeoprs]|xapp)-\d[\w-]{9}|hooks\.slack\.com/services/T\w+/B\w+/\w{8}",
    "a Stripe key": r"[sr]k_(?:live|test)_[A-Za-z0-9]{16}|whsec_[A-Za-z0-9]{20}",
    "an API key": (
        r"sk-(?:[a-z0-9]{2,8}-){0,2}(?=[\w-]{0,40}[A-Z0-9])(?=[\w-]{0,40}\w{16})[\w-]{20}"
    ),
    "a Google key": r"AIza[\w-]{30}|ya29\.[\w-]{20}|GOCSPX-[\w-]{20}",
    "a package registry token": r"npm_[A-Za-z0-9]{30}|pypi-Ag[\w-]{30}|dckr_pat_[\w-]{20}",
    "a service token": (
        r"hf_[A-Za-z0-9]{30}|SG\.[\w-]{16,64}\.[\w-]{16}|do[opr]_v1_[a-f0-9]{40}"
        r"|shp(?:at|ss|ca)_[a-f0-9]{32}|hv[sb]\.[\w-]{24}|gsk_[A-Za-z0-9]{30}"
        r"|lin_api_[A-Za-z0-9]{30}|\d{8,10}:AA[\w-]{30}"
    ),
    # The header stops where another token could start, to avoid quadratic time.
    "a JSON Web Token": r"eyJ(?:(?![_-]eyJ)[\w-]){8,4000}\.[\w-]{8,8000}+\.[\w-]{4}",
    "a private key": (
        r"BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----|AGE-SECRET-KEY-1[A-Z0-9]{20}"
    ),
}
_TOKEN = "(?<![A-Za-z0-9])(?:" + "|".join(f"({shape})" for shape in _TOKEN_SHAPES.values()) + ")"
_REST_OF_TOKEN = r"[\w.+/=-]*[\w=]"
_REST_OF_KEY = r"(?s).*?(?:-----END[A-Z0-9 ]*-----|\Z)"
_URL_PASSWORD = r"://[^\s/:@]{0,200}:(?!\d+/)(\S{1,200})@[\w\[]"
_PASSWORD_FLAG = (
    r"(?:--pass(?:word|wd)? +|(?<!\S)(?:-u|--user) +[\w.@-]{1,80}:)[\"']?([^\s\"'`]{6,200})"
)
_CREDENTIAL_HEADER = r"(?i)\b(?:bearer|authorization: *(?:basic|token)) +([\w.~+/=-]{16,})"
_NAMED_VALUE = (
    r"(?i)(?P<name>pass(?:word|wd|phrase)|[_-]p(?:ass|wd)|secret|token|credentials?"
    r"|(?:api|access|secret|private|signing|encryption|account|master)[ _-]?key)"
    r"""["'`]?(?P<joint>[ \t]{0,8}(?::?=>?|:)[ \t]{0,8}|(?: (?:for|of|to) [\w .-]{1,40}?)? is:? )"""
    r"""(?=(?P<quote>["'`]?)(?P<value>[^\s"'`]{1,200}))"""
)
_CLIENTS = {  # Each program's flag for a password.
    r"mysql\w{0,8}|mariadb(?:-\w{1,8})?": "-p",
    r"sshpass|(?:docker|podman|helm registry|az|oc) login|mongo\w{0,8}": "-p +",
    r"redis-cli": "-a +",
    r"sqlcmd|bcp|zip|unzip": "-P +",
    r"ldap\w{3,8}": "-w +",
}
# Only options and their values stand between, so that a later command's `-p` is not taken.
_CLIENT_PASSWORD = (
    r"""(?<![\w-])(?:{})(?: +-[^\s|;&]{{1,80}}+(?: +[^\s|;&-][^\s|;&]{{0,80}}+)?){{0,12}}?"""
    r"(?: +[\w.:/@]{{1,80}}+)? +{}"
    r"""(?:"([^"\n]{{3,200}})"|'([^'\n]{{3,200}})'|([^\s"'`-][^\s"'`]{{2,200}}))"""
)
_SQL_PASSWORD = (
    r"(?i)\b(?:identified (?:with \w+ )?by|(?:with|encrypted|login) password) +'([^'\n]{4,200})'"
)
_SPOKEN_PASSWORD = (
    r"(?i)\bpass(?:word|phrase) +(?:(?:was|to|is now|is still|(?:is )?set to) +)?"
    r"""["'`]?([^\s"'`]{6,200})"""
)
_SPOKEN_KEY = r"""(?:\b(?i:token|api key|secret) +|_KEY=)["'`]?([A-Za-z0-9]{24,200})(?![\w/-])"""
_TOKEN_FLAG = (
    r"""--(?:(?:access-|auth-|api-)?token|client-secret|api-?key) +["']?([^\s"'`]{12,200})"""
)
# As in "the password reset-v2 flow", "password login.py:12" and "password (RFC8018)".
_NO_PASSWORD = (
    r"(?i)[a-z]+(?:[-_/][a-z]+)*[-_/]v?\d{1,2}$|.*(?:\w\.[a-z]{1,4}\b|[/=(])|(?:rfc|utf|pkcs|oauth)"
)
_PLACEHOLDER = (
    r"(?i)[$%<{\[(*=…]|\.\.\.|x{3,}$|(?:your|my|example|dummy|placeholder|redacted)(?:[_-]\D*)?$"
    r"|(?:true|false|none|null|nil|undefined|pass|password|secret|token|string|str)$"
)
_REFERENCE = (
    r"[A-Za-z_][\w.]*[(\[](?:[\w.=]*$|.*[)\]])|[a-z_]+(?:\.[A-Za-z_]+)+$|[A-Z]+(?:_[A-Z0-9]+)+$"
    r"|[~.]{0,2}/[\w./-]*$|\w+://|[a-z_]+_(?:pass(?:word|wd)?|pwd|token|secret|key)$"
    r"|(?:[A-Za-z_]{1,24}\d?\.)+(?:[A-Z]+\d?(?:_[A-Z]+\d?)+(?:_\d)?"
    r"|(?:[a-z]+\d?_)*(?:password|token|secret|key)_v?\d)$"
)
_LIKE_A_SECRET = r"(?i)\b(?:pass(?:word|phrase|wd)|secret|token|api.key|pin)\b.{0,30}?\s\S*\d"
_RESOURCE_NAME = r"[a-z]+(?:-(?:[a-z]+|v?\d{1,2}))+"
_DESIGN_TOKEN = r"(?!.*(?:secret|token|pass|key))[a-z]+(?:[-.][a-z]+)+[-.]\d{1,3}"

_Suspect = tuple[str, tuple[int, int]]  # A credential's kind, and where it starts and ends.


def find_secret(text: str) -> str | None:
    """Say what kind of credential a text holds and on which line, without repeating it."""
    return _first(text, chain(_suspects(text), _passwords(text)))


def find_new_secret(text: str, known: str = "") -> str | None:
    """For a write, with every vendor's tokens too. What is `known` has been stored before."""
    found = chain(_suspects(text), _passwords(text), vendors.tokens_in(text))
    return _first(text, (each for each in found if text[slice(*each[1])] not in known))


def find_stored_secret(text: str) -> str | None:
    """For what another copy has stored. It must never get stricter, or old dumps would not load."""
    return _first(text, _suspects(text))


def blank_secrets(text: str) -> str:
    """The text, with each credential replaced by `BLANK`, and any random word that could be one."""
    kept, position = [], 0
    spans = (span for _, span in chain(_suspects(text), _passwords(text)))
    for start, end in sorted(chain(spans, vendors.opaque_words(text))):
        kept += [text[position:start], BLANK] if start >= position else []
        position = max(position, end)
    return "".join(kept) + text[position:]


def is_like_a_secret(text: str) -> bool:
    """Stricter than `find_secret`, for what nobody asked to have kept."""
    return bool(re.search(_LIKE_A_SECRET, text)) or vendors.may_hold_token(text)


def may_hold_secret(line: str) -> bool:
    """Stricter, for a line of code that Somna itself would keep or show: any long opaque word."""
    words = re.findall(r"[A-Za-z0-9+/]{20,}", line)
    return bool(find_secret(line)) or any(len(re.findall(r"\d+", word)) > 2 for word in words)


def _first(text: str, suspects: Iterable[_Suspect]) -> str | None:
    for kind, (position, _) in suspects:
        line = text.count("\n", 0, position) + 1
        return f"{kind} on line {line}" if "\n" in text.strip() else kind
    return None


def _matches(pattern: str, text: str, folded: str, *hints: str) -> Iterable[re.Match[str]]:
    """Every match has one of the hints. Looking for those is far quicker, and compiles nothing."""
    return re.finditer(pattern, text) if any(hint in folded for hint in hints) else ()


def _suspects(text: str) -> Iterator[_Suspect]:
    folded = text.casefold()
    for match in re.finditer(_TOKEN, text):
        kind = list(_TOKEN_SHAPES)[(match.lastindex or 1) - 1]
        rest = re.compile(_REST_OF_KEY if match[0].startswith("BEGIN") else _REST_OF_TOKEN)
        yield kind, (match.start(), (rest.match(text, match.end()) or match).end())
    for match in _matches(_URL_PASSWORD, text, folded, "://"):
        if not re.match(_PLACEHOLDER, match[1]):
            yield "a password in a URL", match.span(1)
    for match in _matches(_PASSWORD_FLAG, text, folded, "--pass", "-u"):
        if _looks_random(match[1]) and not _stands_for_a_value(match[1]):
            yield "a password on a command line", match.span(1)
    for match in _matches(_CREDENTIAL_HEADER, text, folded, "bearer", "authorization"):
        if _looks_random(match[1]) and not _stands_for_a_value(match[1]):
            yield "an authorization header's value", match.span(1)
    names = "pass", "pwd", "secret", "token", "credential", "key"
    for match in _matches(_NAMED_VALUE, text, folded, *names):
        if _gives_the_value(match):
            start, end = match.span("value")
            closing = text.find(match["quote"], end, start + 200) if match["quote"] else end
            name = match["name"].strip("_-").lower()
            yield f"the value of a {name} setting", (start, max(end, closing))


def _passwords(text: str) -> Iterator[_Suspect]:
    """Those that only a program, a statement or the word before them gives away."""
    folded = text.casefold()
    for program, flag in _CLIENTS.items():
        pattern = _CLIENT_PASSWORD.format(program, flag)
        for match in _matches(pattern, text, folded, f" {flag[:2].lower()}"):
            if not _stands_for_a_value(match[group := match.lastindex or 0]):
                yield "a password on a command line", match.span(group)
    for match in _matches(_TOKEN_FLAG, text, folded, "-token ", "-secret ", "key "):
        is_name = re.fullmatch(_RESOURCE_NAME, match[1]) or _stands_for_a_value(match[1])
        if _looks_random(match[1]) and not is_name:
            yield "a token on a command line", match.span(1)
    for match in _matches(_SPOKEN_KEY, text, folded, "token ", "key ", "secret ", "_key="):
        if len(re.findall(r"\d+", match[1])) > 2:
            yield "a key", match.span(1)
    for match in _matches(_SQL_PASSWORD, text, folded, "identified ", " password "):
        if not _stands_for_a_value(match[1]):
            yield "a password in SQL", match.span(1)
    for match in _matches(_SPOKEN_PASSWORD, text, folded, "password ", "passphrase "):
        value = match[1].rstrip(".,;:)")
        is_word = _stands_for_a_value(value) or re.match(_NO_PASSWORD, value)
        if len(value) >= 6 and _looks_random(value) and not is_word:
            yield "a password", (match.start(1), match.start(1) + len(value))


def _gives_the_value(match: re.Match[str]) -> bool:
    value = match["value"].rstrip(".,;:)") or match["value"]
    if _stands_for_a_value(value):
        return False
    is_password = match["name"].lower().lstrip("_-").startswith(("pass", "pwd"))
    joint = match["joint"]
    if not is_password and joint != "=" and re.fullmatch(_RESOURCE_NAME, value):
        return False
    if match["name"].lower() == "token" and joint != "=" and re.fullmatch(_DESIGN_TOKEN, value):
        return False
    if joint == "=" or (match["quote"] in ('"', "'") and " is" not in joint):
        # Plainly an assignment, so even a dictionary word is the credential.
        if value.lower() == match["name"].lower():
            return False
        return len(value) >= 4 if is_password else len(value) >= 8 and not value.isdigit()
    return _looks_random(value) and len(value) >= (6 if is_password else 12)


def _stands_for_a_value(value: str) -> bool:
    return bool(re.match(_PLACEHOLDER, value) or re.match(_REFERENCE, value))


def _looks_random(value: str) -> bool:
    """Letters mixed with digits, unlike `SHA-256`, `base64-encoded` or `Argon2id`."""
    if re.fullmatch(r"(?i)(?:argon2|pbkdf2|sha-?\d|base\d\d|aes-?\d|md5|\d+-[a-z])[\w-]*", value):
        return False
    return any(c.isdigit() for c in value) and any(c.isalpha() for c in value)
