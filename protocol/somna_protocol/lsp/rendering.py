"""How memories read in an editor. Whatever a memory or its code holds stays text."""

from collections.abc import Iterator, Sequence

from somna import Memory
from somna.api.lines import doubt_note
from somna.text import markdown
from somna.text.inert import excerpt, inert
from somna.text.places import Place

MOST_HOVERED = 6
HOVER_CHARACTERS = 800
HOVER_LINES = 12
LABEL_CHARACTERS = 60


def hover(memories: Sequence[Memory], *, as_markdown: bool) -> str:
    cards = [
        _card(m) if as_markdown else _plain(m, HOVER_CHARACTERS) for m in memories[:MOST_HOVERED]
    ]
    more = [f"And {len(memories) - MOST_HOVERED} more."] if memories[MOST_HOVERED:] else []
    return "\n\n".join([*cards, *more])


def page(memories: Sequence[Memory]) -> str:
    """A file to read. It is opened as source, so the text can stand as it is."""
    return "\n\n---\n\n".join(_plain(memory, len(memory.text)) for memory in memories) + "\n"


def label(memory: Memory, length: int = LABEL_CHARACTERS) -> str:
    """A menu label, escaped because VS Code draws `$(name)` as an icon."""
    return excerpt(memory.title or memory.text, length).replace("$(", "$ (")


def message(text: str) -> str:
    """Pop-up text, escaped because VS Code makes a link of `[x](command:y)`."""
    return inert(text).replace("](", "] (")


def count(memories: Sequence[Memory]) -> str:
    troubles = {
        "stale": sum(m.stale for m in memories),
        "doubted": sum(bool(m.doubts) and not m.stale for m in memories),
        "in conflict": sum(bool(m.conflicts) for m in memories),
    }
    total = "1 memory" if len(memories) == 1 else f"{len(memories)} memories"
    return ", ".join([total, *(f"{number} {what}" for what, number in troubles.items() if number)])


def _card(memory: Memory) -> str:
    title = f"**{markdown.inline(memory.title, 120)}** · " if memory.title else ""
    facts = " · ".join([markdown.inline(memory.kind, 30), *(f"**{m}**" for m in _marks(memory))])
    head = f"{title}Somna {facts} · {memory.valid_from.astimezone():%Y-%m-%d} · `{memory.id}`"
    notes = [
        *(f"Stale: {anchor.reason}" for anchor in memory.anchors if anchor.is_stale),
        *([f"Doubted: {doubt_note(memory)}"] if memory.doubts else []),
        *(f"Drift: {anchor.reason}" for anchor in memory.anchors if anchor.drift),
    ]
    reasons = [markdown.inline(note, 400) for note in notes]
    return "\n\n".join([head, markdown.quote(memory.text, HOVER_CHARACTERS, HOVER_LINES), *reasons])


def _plain(memory: Memory, length: int) -> str:
    facts = [memory.id, memory.kind, *_marks(memory), f"{memory.valid_from.astimezone():%Y-%m-%d}"]
    text = memory.text[:length].strip("\r\n") + ("…" if len(memory.text) > length else "")
    places = [f"@ {Place(a.path, a.symbol)}  {a.reason or ''}".rstrip() for a in memory.anchors]
    places += (f"? {doubt.reason}" for doubt in memory.doubts)
    parts = [" · ".join(facts), memory.title and f"# {memory.title}", text, "\n".join(places)]
    return inert("\n\n".join(filter(None, parts)))


def _marks(memory: Memory) -> Iterator[str]:
    marks = {
        memory.state: memory.state != "live",
        "stale": memory.stale,
        "doubted": memory.doubts and not memory.stale,
        f"conflicts with {', '.join(memory.conflicts)}": memory.conflicts,
        "reported wrong": memory.disputed,
        "pinned": memory.pinned,
    }
    return (mark for mark, applies in marks.items() if applies)
