"""Commands for the user's own synonyms."""

from collections.abc import Iterator

from somna import operations
from somna.api.results import SuggestionsResult, SynonymCheckResult, SynonymsResult
from somna_cli.command import Call, Command
from somna_cli.display import INDENT, handle, labelled
from somna_cli.output import Row, Span, dim, row
from somna_tui.phrases import counted


def _listed(result: SynonymsResult, call: Call) -> Iterator[Row]:
    for file in result.files:
        yield labelled(file.scope, file.path, dim("" if file.lines else " (empty)"))
        yield from (row(line, lead=[INDENT], fit="wrap") for line in file.lines)


def _suggested(result: SuggestionsResult, call: Call) -> Iterator[Row]:
    for each in result.suggestions:
        yield row(dim(each.reason), lead=[f"{', '.join(each.words):<36} "], fit="wrap")
    advice = "`somna synonyms check WORD WORD` tries one out, and `somna synonyms add` keeps it."
    call.tell(advice if result.suggestions else "Nothing to suggest.")


def _checked(result: SynonymCheckResult, call: Call) -> Iterator[Row]:
    if not result.questions:
        call.tell('There is nothing to measure by. Use `somna confirm ID --question "..."`.')
        return
    for each in (each for each in result.questions if each.before != each.after):
        is_better = each.after and (each.before is None or each.after < each.before)
        ranks = f"{each.before or '-':>2} -> {each.after or '-':<2}  "
        lead = [Span(ranks, "green" if is_better else "red"), handle(each.id), Span("  ")]
        yield row(each.question, lead=lead, fit="clip")
    over = counted(len(result.questions), "question")
    yield row(f"Mean reciprocal rank over {over}: {result.before:.2f} -> {result.after:.2f}")


COMMANDS = (
    Command("synonyms", operations.SYNONYMS, _listed),
    Command(
        "synonyms add",
        operations.ADD_SYNONYMS,
        _listed,
        arguments=["words"],
        examples=['somna synonyms add dock "bike stand"'],
    ),
    Command("synonyms suggest", operations.SUGGEST_SYNONYMS, _suggested),
    Command("synonyms check", operations.CHECK_SYNONYMS, _checked, arguments=["words?"]),
)
