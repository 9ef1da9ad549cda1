"""What has rotted in an open rule file, as diagnostics."""

from lsprotocol import types

from somna.api.results import AuditFinding
from somna_protocol.lsp.code import SOURCE
from somna_protocol.lsp.documents import Document
from somna_protocol.lsp.session import Session


def may_be_rules(document: Document) -> bool:
    return bool(document.path and document.path.name.endswith((".md", ".mdc", ".txt", "rules")))


def diagnostics(session: Session, document: Document) -> list[types.Diagnostic]:
    root = document.path and session.projects.root_of(document.path)
    if not (root and document.path):
        return []
    with session.quietly(), session.projects.brain(root) as brain:
        audit = brain.audit([str(document.path)], rules_only=True)
        return [
            types.Diagnostic(
                range=_range(document, finding),
                message=finding.message,
                severity=types.DiagnosticSeverity.Warning,
                code=finding.kind,
                source=SOURCE,
            )
            for finding in audit.findings
            if finding.file in audit.files
        ]
    return []


def _range(document: Document, finding: AuditFinding) -> types.Range:
    text = document.line(finding.line - 1)
    is_there = finding.reference and finding.reference in text
    marked = finding.reference if finding.reference and is_there else text
    return document.range(finding.line - 1, text.find(marked), text.find(marked) + len(marked))
