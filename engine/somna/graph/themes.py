"""Present the cortex. Only members are stored, so a theme's name and page are always current."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from math import log

from somna.api.reads import Themes
from somna.api.results import Hit, Memory, Theme, ThemesResult
from somna.clash import lexicon
from somna.errors import SomnaError
from somna.reading.presenting import present
from somna.reading.view import Located, View
from somna.store import arrivals, catalog, themes, word_index
from somna.store.database import Store
from somna.store.records import Record
from somna.text import markdown
from somna.text.inert import excerpt
from somna.text.terms import Term, terms

FEWEST_LIVE = 2  # With fewer live members, a theme is no longer shown.
NAME_WORDS = 3
READ_CHARACTERS = 400  # Of each member, for the name.
PAGE_CHARACTERS = 600
MOST_RECALLED = 2
MOST_BRIEFED = 6
_NO_NAMES = lexicon.LIGHT.union(
    lexicon.FINITE,
    lexicon.NEGATORS,
    lexicon.PREPOSITIONS,
    lexicon.CONDITIONS,
    ("run", "runs", "days"),
)
_COMMON = 2000  # A word in more memories than this is as common as any.


def list_themes(view: View, request: Themes) -> ThemesResult:
    found = current(view)
    if request.theme is None:
        return ThemesResult(themes=found)
    wanted = request.theme.strip().lower()
    keys = {term.key for term in terms(wanted) if not term.whole}
    chosen = [theme for theme in found if wanted and theme.id.startswith(wanted)] or [
        theme for theme in found if keys and keys <= {term.key for term in terms(theme.name)}
    ]
    if not chosen:
        message = f"No theme matches {excerpt(request.theme, 40)!r}. `somna themes` lists them."
        raise SomnaError("not_found", message)
    return ThemesResult(themes=chosen, markdown="\n".join(_page(view, theme) for theme in chosen))


def current(view: View, only: str | None = None) -> list[Theme]:
    """The largest first."""
    found = [
        theme
        for store in view.stores()
        for theme in _current(view, store, [only] if only else themes.ids(store.db))
    ]
    return sorted(found, key=lambda theme: (-len(theme.members), theme.name))


def largest_names(view: View, store: Store) -> list[str]:
    """For the brief, so none that is named after unvetted words."""
    largest = _current(view, store, themes.largest(store.db, 2 * MOST_BRIEFED))
    found = [theme for theme in largest if not arrivals.unvetted_among(store.db, theme.members)]
    found.sort(key=lambda theme: (-len(theme.members), theme.name))
    return sorted({theme.name for theme in found[:MOST_BRIEFED]})


def of_memory(view: View, memory: Located) -> Iterator[Theme]:
    held = themes.of_memories(memory.store.db, [memory.record.id]).values()
    return _current(view, memory.store, [theme for theme in held if theme])


def behind(view: View, hits: Sequence[Hit]) -> list[Theme]:
    """The themes that hold a strong hit, and another."""
    found: list[Theme] = []
    for store in view.stores() if len(hits) > 1 else ():
        theme_of = themes.of_memories(store.db, [hit.memory.id for hit in hits])
        counts = Counter(theme_of.values())
        strong = dict.fromkeys(theme_of.get(hit.memory.id) for hit in hits if not hit.weak)
        shared = [theme for theme in strong if theme and counts[theme] > 1]
        found += _current(view, store, shared[:MOST_RECALLED])
    return found


def name_of(store: Store, members: Sequence[Record]) -> str:
    """The rare words that most members hold, in the order in which they are written."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    texts = [_naming_terms(member) for member in members]
    for text in texts:
        for key, term in text.items():
            spellings[key][term.source] += 1
    size = catalog.size(store.db)

    def worth(key: str) -> float:
        holders = len(word_index.latest_holders(store.db, key, _COMMON))
        return spellings[key].total() ** 2 * log(1 + size / max(holders, 1))

    most = max((counts.total() for counts in spellings.values()), default=0)
    shared = [key for key, counts in spellings.items() if 3 * counts.total() >= 2 * most]
    chosen: dict[str, str] = {}
    for key in sorted(shared, key=lambda key: (-worth(key), -len(key), key)):
        word = spellings[key].most_common(1)[0][0]
        if not any(word.lower() in w.lower() or w.lower() in word.lower() for w in chosen.values()):
            chosen[key] = word
    keys = list(chosen)[:NAME_WORDS]
    order = [*max(texts, key=lambda text: len(text.keys() & keys)), *keys]
    name, previous = "", ""
    for word in (chosen[key] for key in sorted(keys, key=order.index)):
        is_phrase = any(f"{previous} {word}".lower() in member.text.lower() for member in members)
        name, previous = f"{name}{' ' if is_phrase else ', '}{word}".lstrip(", "), word
    return name or "untitled"


def _naming_terms(member: Record) -> dict[str, Term]:
    found = terms(f"{member.title or ''} {member.text[:READ_CHARACTERS]}")
    return {
        t.key: t
        for t in found
        if len(t.source) > 1 and not t.source[0].isdigit() and t.source.lower() not in _NO_NAMES
    }


def _current(view: View, store: Store, ids: Collection[str]) -> Iterator[Theme]:
    for theme, versions in themes.members(store.db, ids).items() if ids else ():
        members = [r for r in catalog.by_ids(store.db, versions).values() if view.shows(r)]
        members.sort(key=lambda record: (record.dormant, record.counter, record.id))
        if sum(not record.dormant for record in members) >= FEWEST_LIVE:
            name, listed = name_of(store, members), [record.id for record in members]
            yield Theme(id=theme, name=name, scope=store.scope, members=listed)


def _page(view: View, theme: Theme) -> str:
    [store] = (store for store in view.stores() if store.scope == theme.scope)
    members = present(view, [Located.read(store, member) for member in theme.members])
    return "\n".join([f"# Theme: {markdown.inline(theme.name, 120)}", "", *map(_item, members), ""])


def _item(memory: Memory) -> str:
    marks = {
        "dormant": memory.state == "dormant",
        "stale": memory.stale,
        "in conflict": memory.conflicts,
    }
    notes = "".join(f" *({mark})*" for mark, applies in marks.items() if applies)
    text = f"{memory.title}: {memory.text}" if memory.title else memory.text
    return f"- `{memory.id}` {markdown.inline(text, PAGE_CHARACTERS)}{notes}"
