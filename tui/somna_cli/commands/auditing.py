"""The command that checks rule files."""

from collections.abc import Iterator, Sequence
from typing import Any

from somna import SomnaError, operations
from somna.api.results import AuditFinding, AuditResult
from somna_cli.annotations import FORMAT, annotation
from somna_cli.command import Call, Command, switch
from somna_cli.output import Row, Span, row
from somna_tui.phrases import counted

_TITLES = {"contradiction": "Rules contradict each other", "size": "Past the host's limit"}


def _audit(call: Call) -> Any:
    result = call.operate()
    if call.options.get("strict") and not (result.files or result.skipped):
        raise SomnaError("not_found", "There is no rule file here, so nothing could be checked.")
    is_strict = call.options.get("strict")
    call.failed = bool(
        (is_strict and result.findings)
        or (result.skipped and (is_strict or call.params.get("files")))
    )
    return result


def finding_rows(findings: Sequence[AuditFinding]) -> Iterator[Row]:
    for each in findings:
        yield row(Span(f"{each.file}:{each.line}: ", "cyan"), each.message)


def _audited(result: AuditResult, call: Call) -> Iterator[Row]:
    if call.options.get("format") == "github":
        level = "error" if call.options.get("strict") else "warning"
        for each in result.findings:
            title = _TITLES.get(each.kind, f"Dead {each.kind}")
            yield annotation(level, title, each.message, each.file, each.line)
    else:
        yield from finding_rows(result.findings)
    for problem in result.skipped:
        call.complain(f"{problem.file} was not checked. {problem.cause}")
    files = counted(len(result.files), "rule file")
    if result.findings:
        call.tell(f"\n{counted(len(result.findings), 'finding')} in {files}.")
    elif result.files:
        call.tell(f"Nothing was found in {files}.")
    elif not result.skipped:
        call.tell("No rule file here has rules of yours. Any Markdown file can be named.")
    if result.files and not result.has_history:
        call.tell("Without git's whole history, most removed symbols cannot be found.")


AUDIT = Command(
    "audit",
    operations.AUDIT,
    _audited,
    arguments=["files?"],
    options=[
        switch("--strict", "Exit with 1 on any finding, or if there is no rule file."),
        FORMAT,
    ],
    run=_audit,
    examples=[
        "somna audit",
        "somna audit README.md docs/guide.md",
        "somna audit --strict --format github",
    ],
)
