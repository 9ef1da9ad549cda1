"""`import auto`: the places where other tools usually keep their memories."""

import os
from collections.abc import Iterator
from pathlib import Path

from somna.code import git
from somna.exchange.formats import adr, claude_code, codex, dsh, pi, rules, zcode
from somna.exchange.formats.item import Item
from somna.exchange.formats.source import Source
from somna.exchange.importing import finding, usual_places
from somna.rulefiles import names
from somna.rulefiles.finding import rule_files
from somna.workspace import Workspace

_IN_PROJECT = (".mind", ".kimetsu/brain.db")
_IN_HOME = {
    "MIND_USER_HOME": ".mind",
    "HARNMEM_HOME": ".harnmem",
    "BRAIN_DIR": ".brain",
    "MINDGRAPH_HOME": ".config/mindgraph/vault",
    "": ".kimetsu/brain.db",
    "MEMORY_FILE_PATH": None,
    "BASIC_MEMORY_HOME": "basic-memory",
}


def probe(ws: Workspace, source: Source) -> Iterator[Item]:
    """What a store of the user's does not tie to any project is the user's own."""
    yield from _in_project(ws, source)
    yield from _notes_in_project(source)
    yield from _of_claude_code(source)
    yield from _of_moved_memory(source)
    yield from _of_codex(source)
    yield from _of_other_hosts(source)
    for place, name in _of_user(source).items():
        is_here = place.is_relative_to(source.root) or name.casefold() == source.name.casefold()
        for item in finding.read(source, place):
            if not is_here and (item.project is None or item.format == "mind"):
                item.scope, item.project, item.foreign = "user", None, False
            yield item


def _in_project(ws: Workspace, source: Source) -> Iterator[Item]:
    for name, owner in rule_files(ws.view.checkout).items():
        with source.attempt(source.root / name):
            yield from rules.read(source, source.root / name, owner)
    for path in (source.root / name for name in _IN_PROJECT):
        if path.exists() and path.resolve().is_relative_to(source.root):
            yield from finding.read(source, path)


def _notes_in_project(source: Source) -> Iterator[Item]:
    source.boundary = source.root
    places = list(usual_places.notes(source))
    for top, found in usual_places.decisions(source):
        places.append((top, [file for file in found if _is_decision(source, file)]))
    seen: set[str] = set()
    read = {label for _, label in source.followed}  # A rule file may import a note.
    for top, found in places:
        items: list[Item] = []
        for file in found:
            if (real := os.path.realpath(file)) not in seen and source.shown(file) not in read:
                seen.add(real)
                items += finding.read_file(source, file)
        yield from map(_kept_in_project, finding.finished(source, top, items))


def _is_decision(source: Source, file: Path) -> bool:
    with source.attempt(file):
        return file.is_file() and adr.fits(file, finding.start_of(file))
    return False


def _kept_in_project(item: Item) -> Item:
    """A cloned repository must not write to the store that all the user's projects read."""
    item.private |= item.scope == "user"
    item.scope = "project"
    return item


def _of_claude_code(source: Source) -> Iterator[Item]:
    home = names.user_folder("claude")
    for file in names.user_files():
        with source.attempt(file):
            yield from rules.read(source, file)
    settings = source.table(home / "settings.json")
    moved = {
        key: _path(source.root, settings.get(key))
        for key in ("autoMemoryDirectory", "plansDirectory")
    }
    source.boundary = home
    folders = [*sorted((home / "projects").glob("*/memory")), moved["autoMemoryDirectory"]]
    found = [item for f in folders if f for item in claude_code.read_memory(source, f)]
    found += claude_code.read_plans(source, moved["plansDirectory"] or home / "plans")
    for item in found:
        item.format = claude_code.NAME
        item.scope = "user" if item.project is None and not item.foreign else item.scope
        yield item


def _of_moved_memory(source: Source) -> Iterator[Item]:
    """Claude Code's memory, where the project's settings have put it."""
    for name in ("settings.local.json", "settings.json"):
        source.boundary = source.root
        file = source.root / ".claude" / name
        if folder := _path(source.root, source.table(file).get("autoMemoryDirectory")):
            break
    if folder is None or not folder.is_dir():
        return
    is_users = _is_users_own(source, file)
    if not is_users and source.root not in folder.parents:
        cause = "Its `autoMemoryDirectory` is no folder in the project, and anyone may have set it."
        source.skip(file, None, f"{cause} Import that folder by name if you trust it.")
        return
    source.boundary = folder
    for item in claude_code.read_memory(source, folder):
        item.format, item.project, item.foreign = claude_code.NAME, source.name, False
        item.private |= not is_users and source.shown(item.file) not in source.listed
        yield item if is_users else _kept_in_project(item)


def _is_users_own(source: Source, settings: Path) -> bool:
    """Whether git shows that local settings did not come with the repository."""
    if settings.name != "settings.local.json" or settings.resolve() != settings:
        return False
    is_nested = (settings.parent / ".git").exists()
    tracked = git.run(source.root, "ls-files", "--", ":(icase).claude")
    listed = (tracked or b"").lower().splitlines()
    return tracked is not None and not is_nested and b".claude/settings.local.json" not in listed


def _of_codex(source: Source) -> Iterator[Item]:
    home = os.environ.get("CODEX_HOME") or ".codex"
    if (folder := _path(Path.home(), f"{home}/memories")) and folder.is_dir():
        source.boundary = folder
        for item in codex.read(source, folder):
            item.format, item.top = codex.NAME, folder
            yield item


def _of_other_hosts(source: Source) -> Iterator[Item]:
    for host in (dsh, pi, zcode):
        if (folder := Path(host.usual_place()).resolve()).is_dir():
            source.boundary = folder
            with source.attempt(folder):
                for item in host.read(source, folder):
                    item.format, item.top = host.NAME, folder
                    yield item


def _of_user(source: Source) -> dict[Path, str]:
    """Each place that exists, with the name that basic-memory has for it."""
    home = Path.home()
    places = {_path(home, os.environ.get(name) or usual): "" for name, usual in _IN_HOME.items()}
    config = home / ".basic-memory" / "config.json"
    source.boundary = config.resolve()
    with source.attempt(config):
        for name, project in source.table(config, "projects").items():
            places[_path(home, project.get("path") if isinstance(project, dict) else project)] = (
                name
            )
    return {place: name for place, name in places.items() if place and place.exists()}


def _path(base: Path, given: object) -> Path | None:
    return (
        (base / os.path.expanduser(given)).resolve() if given and isinstance(given, str) else None
    )
