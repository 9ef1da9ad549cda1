"""Write a procedure as an Agent Skill, and keep that file from outliving its memory."""

import re
import unicodedata
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from somna.api.agents import Export
from somna.api.results import Memory, RuleFile
from somna.briefing import hosts
from somna.briefing.procedures import occasion
from somna.documents import Document
from somna.errors import SomnaError, bad_field, cause_of
from somna.homes import home_of
from somna.reading import lookup
from somna.reading.presenting import present_one
from somna.reading.versions import latest_version, lineage, require_current
from somna.reading.view import Located, View
from somna.rulefiles.names import is_installed
from somna.store import catalog, log
from somna.store.database import Store
from somna.text.inert import excerpt, inert
from somna.workspace import Workspace

FILE = "SKILL.md"
NAME_CHARACTERS, DESCRIPTION_CHARACTERS = 64, 1024  # The specification's limits.

_SEAL = "<!-- somna:skill {} {:08x} (kept by `somna export --skill` until you edit it) -->\n"
_SEALED = re.compile(r"<!-- somna:skill (\w+) [^\n]*\n\Z")
_RUN_ON_LOADING = re.compile(r"(?<=\s!)(?=`)|(?<=```)(?=!)")  # Claude Code would run what follows.


def export(ws: Workspace, request: Export) -> Iterator[RuleFile]:
    if request.correction is not None:
        raise bad_field("invalid_params", "skill", "cannot be given with `correction`.")
    located = _named(ws.view, request.skill or "")
    memory = present_one(ws.view, located)
    versions = {each.record.id for each in lineage(ws.view, located.record)}
    earlier = {file: id_ for file, id_ in _exported(ws, memory.scope) if id_ in versions}
    if request.remove:
        if not earlier:
            raise SomnaError("not_found", f"{memory.id} has no skill that is as Somna wrote it.")
        return (_put(ws, file, None, request.dry_run) for file in earlier)
    if flaw := _flaw(memory):
        raise SomnaError("refused", f"{memory.id} is not exported, since it {flaw}")
    require_current(ws.view, located.record)
    name = _name(memory)
    wanted = [folder / name / FILE for folder in _wanted_folders(ws, memory.scope)]
    return (
        _put(ws, file, memory if file in wanted else None, request.dry_run, versions)
        for file in dict.fromkeys([*wanted, *earlier])
    )


def follow(ws: Workspace, stores: Iterable[Store]) -> None:
    """Rewrite a skill whose memory was corrected, and remove one whose memory has ended."""
    for store in stores:
        for file, memory_id in list(_exported(ws, store.scope)):
            records = catalog.by_ids(store.db, [memory_id]).values()
            latest = next((latest_version(ws.view, store, each) for each in records), None)
            if latest is None and memory_id not in log.purged(store.db):  # It is a teammate's.
                continue
            holds = latest and (ws.view.shows(latest) or ws.view.is_elsewhere(latest))
            if latest and holds and latest.id == memory_id and not latest.private:
                continue
            memory = present_one(ws.view, Located(store, latest)) if latest and holds else None
            done = _put(ws, file, None if memory and _flaw(memory) else memory, False, {memory_id})
            outcome = f"is behind its memory: {done.reason}" if done.reason else None
            ws.notice(f"{done.path} {outcome or f'was {done.action}, to follow its memory.'}")


def _named(view: View, given: str) -> Located:
    from somna.graph.wikilinks import Wiki

    is_id = given.strip()[:1].isdigit() and lookup.with_prefix(view, given)
    return (None if is_id else Wiki(view).resolve(given)) or lookup.resolve(view, given)


def _flaw(memory: Memory) -> str | None:
    """A skill is obeyed, often by a whole team, and shows none of a memory's warnings."""
    flaws = {
        f"is private. `somna update {memory.id} --no-private` changes that.": memory.private,
        "waits for approval in `somna review`.": memory.state == "pending",
        "came from elsewhere, and waits in `somna review`.": memory.unvetted,
        f"is stale. Check the code, then `somna verify {memory.id}` or correct it.": memory.stale,
        "is contradicted or reported wrong. See `somna review`.": (
            memory.conflicts or memory.disputed
        ),
        f"has no name. Give it one: `somna update {memory.id} --title NAME`.": not memory.title,
    }
    return next((flaw for flaw, holds in flaws.items() if holds), None)


def _name(memory: Memory) -> str:
    for name in (memory.title or "", *memory.aliases):
        letters = unicodedata.normalize("NFKD", name.casefold())
        words = re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))
        if (spelled := "-".join(words)) and spelled.isascii():
            return spelled[:NAME_CHARACTERS].rstrip("-")
    advice = f"`somna update {memory.id} --alias NAME` gives it one."
    raise SomnaError("refused", f"A skill needs a name in the letters a to z. {advice}")


def _page(name: str, memory: Memory) -> str:
    about = ": ".join(filter(None, (memory.title, occasion(memory))))
    about = re.sub("-{3,}", "--", excerpt(about, DESCRIPTION_CHARACTERS))  # Readers split at `---`.
    body = _RUN_ON_LOADING.sub(" ", f"\n{inert(memory.text).strip()}")
    text = f"---\nname: {_quoted(name)}\ndescription: {_quoted(about)}\n---\n{body}\n\n"
    return _sealed(text, memory.id)


def _quoted(text: str) -> str:
    return msgspec.json.encode(re.sub("[\ufeff\ufffe\uffff]", "", text)).decode()


def _sealed(text: str, memory_id: str) -> str:
    return text + _SEAL.format(memory_id, zlib.crc32(text.encode(errors="replace")))


def _source_of(document: Document) -> str | None:
    """The memory that a file was written from, unless someone has edited it."""
    text = document.text.replace("\r\n", "\n")
    seal = _SEALED.search(text, max(len(text) - 200, 0))
    return seal[1] if seal and text == _sealed(text[: seal.start()], seal[1]) else None


def folders(root: Path, scope: str) -> tuple[Path, Path]:
    """The one that most hosts read, and Claude Code's."""
    if scope == "user":
        return Path.home() / ".agents" / "skills", Path(home_of("claude", "skills"))
    return root / ".agents" / "skills", root / ".claude" / "skills"


def _wanted_folders(ws: Workspace, scope: str) -> tuple[Path, ...]:
    is_ours = scope == "project" and hosts.is_read(ws.project.root, "CLAUDE.md")
    return folders(ws.project.root, scope)[: 2 if is_ours or is_installed("claude") else 1]


def _exported(ws: Workspace, scope: str) -> Iterator[tuple[Path, str]]:
    seen = set()  # One folder is often a link to the other.
    for file in (
        f for folder in folders(ws.project.root, scope) for f in sorted(folder.glob(f"*/{FILE}"))
    ):
        with suppress(SomnaError, OSError):
            document = _read(ws, file)
            if document.path not in seen and (memory_id := _source_of(document)):
                seen.add(document.path)
                yield file, memory_id


def _read(ws: Workspace, file: Path) -> Document:
    return Document.read(file, ws.project.root if file.is_relative_to(ws.project.root) else None)


def _put(
    ws: Workspace, file: Path, memory: Memory | None, dry_run: bool, versions: Collection[str] = ()
) -> RuleFile:
    """Write a memory over one of its `versions`. Without one, remove a file that Somna wrote."""
    root = ws.project.root
    path = (file.relative_to(root) if file.is_relative_to(root) else file).as_posix()
    try:
        document = _read(ws, file)
        if memory is None:
            if not dry_run:
                document.delete()
                with suppress(OSError):
                    file.parent.rmdir()
            return RuleFile(path=path, action="removed")
        text = _page(file.parent.name, memory)
        if document.text.replace("\r\n", "\n") == text:
            return RuleFile(path=path, action="unchanged")
        if document.content is not None and _source_of(document) not in versions:
            cause = "It is another skill, or was edited. Move it, or give the memory another title."
            raise SomnaError("refused", cause)
        if not dry_run:
            document.write(text)
    except (SomnaError, OSError) as error:
        return RuleFile(path=path, action="skipped", reason=cause_of(error))
    return RuleFile(path=path, action="created" if document.content is None else "updated")
