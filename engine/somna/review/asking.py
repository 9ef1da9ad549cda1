"""Put the open questions to a person, each with what is needed to decide it."""

from collections import Counter
from collections.abc import Sequence

from somna.api.lines import doubt_note
from somna.api.reads import Review
from somna.api.results import Excerpt, Memory, Question, QuestionGroup, ReviewResult
from somna.exchange.sharing import holding
from somna.reading.excerpts import closest_lines
from somna.reading.presenting import present
from somna.reading.strength import Calendar
from somna.reading.versions import later_versions
from somna.reading.view import View
from somna.review.questions import CHOICES, Open
from somna.review.queue import find, open_questions, proposed_against
from somna.store import events, held, log
from somna.text.inert import excerpt
from somna.text.places import Place
from somna.writing import clashes

MOST_EXCERPTS = 3

_WITH_CODE = ("conflict", "contested", "abandoned")


def review(view: View, request: Review) -> ReviewResult:
    found = open_questions(view)
    found = found if request.id is None else find(found, request.id)
    sizes = Counter((each.kind, each.cause, each.by, each.source, each.group) for each in found)
    return ReviewResult(
        questions=[_ask(view, question) for question in found[: request.limit]],
        total=len(found),
        counts=dict(Counter(question.kind for question in found)),
        groups=tuple(
            QuestionGroup(id=group, kind=kind, cause=cause, by=by, source=source, count=count)
            for (kind, cause, by, source, group), count in sizes.items()
        ),
    )


def _ask(view: View, question: Open) -> Question:
    shown = present(view, question.memories)
    return Question(
        id=question.id,
        kind=question.kind,
        reason=_reason(view, question, shown[0]),
        memories=shown,
        choices=CHOICES[question.kind],
        group=question.group,
        code=_code(view, shown) if question.kind in _WITH_CODE else (),
    )


def _code(view: View, memories: Sequence[Memory]) -> tuple[Excerpt, ...]:
    anchors = {Place(each.path, each.symbol): each for m in memories for each in m.anchors}
    texts = [memory.text for memory in memories]
    found = (closest_lines(view.checkout, each, texts) for each in anchors.values())
    distinct = {(each.anchor.path, each.line): each for each in found if each}
    return tuple(distinct.values())[:MOST_EXCERPTS]


def _reason(view: View, question: Open, shown: Memory) -> str:
    store, record = question.memories[0]
    match question.kind:
        case "contested":
            way = holding.what_they_do(store.db, held.waiting(store.db).get(record.id, []))
            return f"{question.by} {way or 'changed it'}, through {question.source}."
        case "abandoned":
            earlier = ", ".join(shown.supersedes)
            return f"It corrected {earlier} on the branch {question.cause}, which is gone unmerged."
        case "conflict":
            return clashes.explain(record, question.memories[1].record)
        case "disputed":
            history = log.not_undone(store.db, record.id)
            *_, report = (event for event in history if event.type == events.MemoryDisputed.type)
            why = getattr(events.read_payload(report), "reason", None)
            return f"{report.author} reported it wrong{f': {why}' if why else '.'}"
        case "stale":
            return shown.anchors[0].reason or ""
        case "doubted":
            return doubt_note(shown)
        case "merge":
            return "They seem to say the same."
        case "deleted":
            return "Its file was deleted from the vault."
        case "incoming":
            history = log.history(store.db, record.id)
            names = ", ".join(dict.fromkeys(e.author for e in history if e.actor != events.DREAM))
            return f"It came from {shown.remote or 'a dump'}, written by {names}."
        case "pending":
            old = proposed_against(view, record)
            if old and (later := later_versions(view, old.record)):
                since = excerpt(later[-1].record.text)
                return f'{record.by} corrects {old.record.id}, which has since become "{since}".'
            return f"{record.by} proposes it{f' in place of {old.record.id}' if old else ''}."
    days = max(Calendar(store.db, view.now).curve(record).days_left, 0)
    return f"Unless it is confirmed, it goes dormant in {days:.0f} more working days."
