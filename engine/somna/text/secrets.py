"""Recognise credentials, while letting hashes, numbers and code about credentials through."""

import re
from collections.abc import Iterator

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
_PLACEHOLDER = (
    r"(?i)[$%<{\[(*=…]|\.\.\.|x{3,}$|(?:your|my|example|dummy|placeholder|redacted)(?:[_-]\D*)?$"
    r"|(?:true|false|none|null|nil|undefined|pass|password|secret|token|string|str)$"
)
_REFERENCE = (
    r"[A-Za-z_][\w.]*[(\[](?:[\w.=]*$|.*[)\]])|[a-z_]+(?:\.[A-Za-z_]+)+$|[A-Z]+(?:_[A-Z0-9]+)+$"
    r"|[~.]{0,2}/[\w./-]*$|\w+://|[a-z_]+_(?:pass(?:word|wd)?|pwd|token|secret|key)$"
)
_LIKE_A_SECRET = r"(?i)\b(?:pass(?:word|phrase|wd)|secret|token|api.key|pin)\b.{0,30}?\s\S*\d"
_RESOURCE_NAME = r"[a-z]+(?:-(?:[a-z]+|v?\d{1,2}))+"


def find_secret(text: str) -> str | None:
    """Say what kind of credential a text holds and on which line, without repeating it."""
    for kind, (position, _) in _suspects(text):
        line = text.count("\n", 0, position) + 1
        return f"{kind} on line {line}" if "\n" in text.strip() else kind
    return None


def blank_secrets(text: str) -> str:
    """The text, with each credential replaced by `BLANK`."""
    kept, position = [], 0
    for start, end in sorted(span for _, span in _suspects(text)):
        kept += [text[position:start], BLANK] if start >= position else []
        position = max(position, end)
    return "".join(kept) + text[position:]


def is_like_a_secret(text: str) -> bool:
    """Stricter than `find_secret`, for what nobody asked to have kept."""
    return bool(re.search(_LIKE_A_SECRET, text))


def may_hold_secret(line: str) -> bool:
    """Stricter, for a line of code that Somna itself would keep or show: any long opaque word."""
    words = re.findall(r"[A-Za-z0-9+/]{20,}", line)
    return bool(find_secret(line)) or any(len(re.findall(r"\d+", word)) > 2 for word in words)


def _suspects(text: str) -> Iterator[tuple[str, tuple[int, int]]]:
    """Each credential's kind, and where it starts and ends."""
    for match in re.finditer(_TOKEN, text):
        kind = list(_TOKEN_SHAPES)[(match.lastindex or 1) - 1]
        rest = re.compile(_REST_OF_KEY if match[0].startswith("BEGIN") else _REST_OF_TOKEN)
        yield kind, (match.start(), (rest.match(text, match.end()) or match).end())
    for match in re.finditer(_URL_PASSWORD, text):
        if not re.match(_PLACEHOLDER, match[1]):
            yield "a password in a URL", match.span(1)
    for match in re.finditer(_PASSWORD_FLAG, text):
        if _looks_random(match[1]) and not _stands_for_a_value(match[1]):
            yield "a password on a command line", match.span(1)
    for match in re.finditer(_CREDENTIAL_HEADER, text):
        if _looks_random(match[1]) and not _stands_for_a_value(match[1]):
            yield "an authorization header's value", match.span(1)
    for match in re.finditer(_NAMED_VALUE, text):
        if _gives_the_value(match):
            start, end = match.span("value")
            closing = text.find(match["quote"], end, start + 200) if match["quote"] else end
            name = match["name"].strip("_-").lower()
            yield f"the value of a {name} setting", (start, max(end, closing))


def _gives_the_value(match: re.Match[str]) -> bool:
    value = match["value"].rstrip(".,;:)") or match["value"]
    if _stands_for_a_value(value):
        return False
    is_password = match["name"].lower().lstrip("_-").startswith(("pass", "pwd"))
    joint = match["joint"]
    if not is_password and joint != "=" and re.fullmatch(_RESOURCE_NAME, value):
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
