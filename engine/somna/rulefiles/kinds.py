"""Tell a rule's kind and importance from its headings and wording."""

import re

from somna.rulefiles.splitting import Rule

FOREMOST, STRESSED, PLAIN, DESCRIPTIVE = 0.6, 0.55, 0.35, 0.2  # What was learned at work has 0.5.
STRESS_REACH = 200  # Further into a rule, a "never" is an aside.
LONG = 600  # Characters. Several short rules are worth more than one that is longer.

PROGRAMS = """bash bazel bun bundle bunx cargo cmake composer deno docker dotnet go gofmt
golangci-lint gradle just make mise mix mvn mypy node nox npm npx pip pnpm poe poetry pre-commit
pytest python python3 rake ruff sh swift task tox uv uvx yarn"""
_COMMAND = rf"(?:(?:{'|'.join(PROGRAMS.split())})[ `\n]|\./\w|(?:bin|scripts?)/[\w-]+(?:\.sh)?[ `])"
_SHELL_BLOCK = re.compile(rf"(?m)^ *(?:```|~~~) *(?:\w*sh|shell|console)\b|^ *(?:\$ )?{_COMMAND}")
_CODE = re.compile(r"(?ms)^ *(```|~~~).*?(?:^ *\1|\Z)|^ *\|[^\n]*")
_GOTCHA_HEADING = re.compile(
    r"(?i)\b(?:gotcha|pitfall|caveat|warning|trap|footgun|quirk|mistake)s?\b"
    r"|watch out"
)
# These matter once the trouble is there, and then recall finds them.
_TROUBLE_HEADING = re.compile(r"(?i)troubleshoot|(?:common|known) (?:issue|error|problem)")
_GOTCHA = re.compile(
    r"(?i)^\W*(?:warning|caution|beware|careful|gotcha|watch out)\b|⚠"
    r"|\b(?:silently|(?:will|would|can|may) (?:fail|break|hang|crash|deadlock|corrupt))\b"
)
_DECISION = re.compile(r"(?i)\b(?:decisions?|rationale)\b|\bwe (?:chose|decided|agreed)\b")
_STRESS = re.compile(
    r"(?i:\b(?:never|must|do not|don['’]t|forbidden)\b|(?:^|[.:;*] *)always\b)"
    r"|\b(?:ALWAYS|IMPORTANT|CRITICAL|REQUIRED)\b"
)
_DAILY_HEADING = re.compile(r"(?i)\b(?:commands?|build\w*|running|lint\w*|quick\w*|validation)\b")
_ORDER = re.compile(
    r"(?i)\bshould\b|(?:^|[.:;*] +|\n *[-*] +)\**(?:use|prefer|avoid|keep|run|add|write|follow|put"
    r"|place|make|ensure|check|update|name|include|read|only|no|when|before|after|if)\b"
)
_CONVENTION_HEADING = re.compile(
    r"(?i)\b(?:style|convention(?:al)?|rule|guideline|standard|principle|practice|polic(?:y|ie))s?\b"
)
_DESCRIPTIVE_HEADING = re.compile(
    r"(?i)\b(?:architecture|overview|structure|layout|stack|dependenc\w+|organi[sz]ation|about"
    r"|components?|modules?|directories|resources|references?|features?|concepts?|map)\b"
)
_DESCRIPTION = re.compile(r"(?i)\b(?:is|are|has|lives?|provides|contains|handles|supports|uses)\b")


def classify(rule: Rule) -> tuple[str, float]:
    """Where nothing tells, as in other languages than English, it is a plain convention."""
    prose, title = _CODE.sub("", rule.text), rule.title or ""
    heading = title.rpartition(" > ")[2]
    is_stressed = bool(_STRESS.search(heading) or _STRESS.search(prose[:STRESS_REACH]))
    kind = _kind(rule.text, prose, title, is_stressed or bool(_ORDER.search(prose)))
    if kind == "command" and _DAILY_HEADING.search(heading):
        return kind, FOREMOST
    if kind in ("fact", "reference"):
        return kind, DESCRIPTIVE
    is_warning = kind == "gotcha" and not _TROUBLE_HEADING.search(title)
    return kind, STRESSED if (is_stressed or is_warning) and len(rule.text) <= LONG else PLAIN


def _kind(text: str, prose: str, title: str, is_order: bool) -> str:
    if _GOTCHA_HEADING.search(title) or _TROUBLE_HEADING.search(title) or _GOTCHA.search(prose):
        return "gotcha"
    if _is_command(text, prose):
        return "command"
    is_listing = len(re.findall(r"(?m)^[-*+] ", prose)) > 3 and not is_order
    is_glossary = is_listing and not _CONVENTION_HEADING.search(title)
    if is_glossary or (len(prose) < len(text) / 3 and not _STRESS.search(prose)):
        return "reference"
    if _DECISION.search(f"{title}\n{prose}"):
        return "decision"
    if re.match(r"I (?:prefer|like|want)\b", prose):
        return "preference"
    if is_order or _CONVENTION_HEADING.search(title):
        return "convention"
    return (
        "fact" if _DESCRIPTIVE_HEADING.search(title) or _DESCRIPTION.search(prose) else "convention"
    )


def _is_command(text: str, prose: str) -> bool:
    """It is there to give a command, and does not only mention one."""
    if any(_SHELL_BLOCK.search(code[0]) for code in _CODE.finditer(text)):
        return True
    first = re.search(rf"(?<!`)`{_COMMAND}", text)
    lead = text[: first.start()] if first else ""
    return bool(first) and len(lead.split()) <= 8 and not _STRESS.search(lead.replace("Always", ""))
