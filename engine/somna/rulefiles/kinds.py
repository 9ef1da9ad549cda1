"""Tell a rule's kind and importance from its headings and wording."""

import re

from somna.rulefiles.splitting import Rule

STRESSED, PLAIN, DESCRIPTIVE = 0.6, 0.35, 0.2  # What was learned at work has 0.5.
_USUAL = {"gotcha": STRESSED, "command": 0.5, "fact": DESCRIPTIVE, "reference": DESCRIPTIVE}

PROGRAMS = """bash bazel bun bundle bunx cargo cmake composer deno docker dotnet go gofmt
golangci-lint gradle just make mise mix mvn mypy node nox npm npx pip pnpm poe poetry pre-commit
pytest python python3 rake ruff sh swift task tox uv uvx yarn"""
_COMMAND = rf"(?:(?:{'|'.join(PROGRAMS.split())})[ `\n]|\./\w|(?:bin|scripts?)/[\w-]+(?:\.sh)?[ `])"
_SHELL_BLOCK = re.compile(rf"(?m)^ *(?:```|~~~) *(?:\w*sh|shell|console)\b|^ *(?:\$ )?{_COMMAND}")
_CODE = re.compile(r"(?ms)^ *(```|~~~).*?(?:^ *\1|\Z)|^ *\|[^\n]*")
_GOTCHA_HEADING = re.compile(
    r"(?i)\b(?:gotcha|pitfall|caveat|warning|trap|footgun|quirk|mistake)s?\b"
    r"|troubleshoot|watch out|(?:common|known) (?:issue|error|problem)"
)
_GOTCHA = re.compile(
    r"(?i)^\W*(?:warning|caution|beware|careful|gotcha|watch out)\b|⚠"
    r"|\b(?:silently|(?:will|would|can|may) (?:fail|break|hang|crash|deadlock|corrupt))\b"
)
_DECISION = re.compile(r"(?i)\b(?:decisions?|rationale)\b|\bwe (?:chose|decided|agreed)\b")
_STRESS = re.compile(
    r"(?i:\b(?:never|always|must|do not|don['’]t|forbidden)\b)|\b(?:IMPORTANT|CRITICAL|REQUIRED)\b"
)
_ORDER = re.compile(
    r"(?i)\bshould\b|(?:^|[.:;*] +|\n *[-*] +)\**(?:use|prefer|avoid|keep|run|add|write|follow|put"
    r"|place|make|ensure|check|update|name|include|read|only|no|when|before|after|if)\b"
)
_CONVENTION_HEADING = re.compile(
    r"(?i)\b(?:style|convention|rule|guideline|standard|principle|practice|polic(?:y|ie))s?\b"
)
_DESCRIPTIVE_HEADING = re.compile(
    r"(?i)\b(?:architecture|overview|structure|layout|stack|dependenc\w+|organi[sz]ation|about"
    r"|components?|modules?|directories|resources|references?|features?|concepts?|map)\b"
)
_DESCRIPTION = re.compile(r"(?i)\b(?:is|are|has|lives?|provides|contains|handles|supports|uses)\b")


def classify(rule: Rule) -> tuple[str, float]:
    """Where nothing tells, as in other languages than English, it is a plain convention."""
    prose, title = _CODE.sub("", rule.text), rule.title or ""
    is_stressed = bool(_STRESS.search(f"{title.rpartition(' > ')[2]}\n{prose}"))
    kind = _kind(rule.text, prose, title, is_stressed or bool(_ORDER.search(prose)))
    return kind, STRESSED if is_stressed else _USUAL.get(kind, PLAIN)


def _kind(text: str, prose: str, title: str, is_order: bool) -> str:
    if _GOTCHA_HEADING.search(title) or _GOTCHA.search(prose):
        return "gotcha"
    if _is_command(text, prose):
        return "command"
    is_glossary = len(re.findall(r"(?m)^[-*+] ", prose)) > 3 and not is_order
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
    first = re.search(rf"`{_COMMAND}", text)
    lead = text[: first.start()] if first else ""
    return bool(first) and len(lead.split()) <= 8 and not _STRESS.search(lead.replace("Always", ""))
