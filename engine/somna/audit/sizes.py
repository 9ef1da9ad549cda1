"""Find the text that lies past what a host reads."""

from collections.abc import Collection, Iterator

from somna.api.results import AuditFinding
from somna.code.checkout import Checkout
from somna.rulefiles import loading
from somna.rulefiles.block import Page
from somna.rulefiles.finding import real_path, text_of


def findings(checkout: Checkout, files: Collection[str]) -> Iterator[AuditFinding]:
    """`files` are real paths. A host may read one of them under another name."""
    for path in sorted({*files, *checkout.ending_with("AGENTS.md"), "AGENTS.md"}):
        real = real_path(checkout, path)
        if real and real in files and (cut := loading.cut_of(checkout, path)):
            text = text_of(checkout, path)
            is_lost = "somna:" in text and Page(text).block_lines.stop >= cut.line
            block = " Somna's block is among it, so move that up." if is_lost else ""
            message = f"{cut.reason} It never sees the text from this line on.{block}"
            yield AuditFinding(file=real, line=cut.line, kind="size", message=message)
