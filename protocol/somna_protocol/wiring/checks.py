"""Say whether each host that is installed will start Somna, and what it would take."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from somna.api.results import Check
from somna_protocol.wiring import changes
from somna_protocol.wiring.hosts import HOSTS
from somna_protocol.wiring.site import Host, Site


def check_hosts(command: Sequence[str], root: Path) -> Iterator[Check]:
    installed = {name: host for name, host in HOSTS.items() if host.is_installed}
    if not installed:
        yield Check(name="hosts", state="ok", detail="None was found. AGENTS.md serves any agent.")
    for name, host in installed.items():
        own, shared = (
            list(changes.plan(host.wiring(site, skill=False), site.project, remove=False))
            for site in (Site(command), Site(["somna"], root))
        )
        state, detail, fix = "warning", "Not wired, or only in part.", f"somna setup {name}"
        if host.is_served_by_plugin(root):
            if any(change.removed for change in changes_for(host, Site(command), root)):
                detail = "Wired twice: by the plugin, and in your settings."
            else:
                state, detail, fix = "ok", "Wired by the plugin.", ""
        elif _is_wired(own):
            state, detail, fix = "ok", "Wired for you.", ""
        elif (_is_wired(shared) or host.has_plugin(root, host.home())) and shutil.which("somna"):
            state, detail, fix = "ok", "Wired for this project.", ""
        elif _is_wired(shared):
            detail = "Wired for this project, but `somna` is not on the PATH."
        elif host.has_plugin(root, host.home()):
            detail = "It has the plugin, but `somna` is not on the PATH."
        elif broken := next((each for each in own + shared if each.failure), None):
            detail = f"{broken.path}: {broken.failure} Mend that first."
        elif any(change.removed for change in own):
            detail = "It was wired by another release of Somna, or one in another place."
        if state == "ok" and (edited := [str(each.path) for each in own if each.kept]):
            detail += f" Your own entries stand in {', '.join(edited)}."
        if state == "ok" and (warning := hooks_warning(host, root)):
            state, detail = "warning", warning
        yield Check(name=host.title, state=state, detail=detail, fix=fix or None)


def changes_for(
    host: Host, site: Site, root: Path, *, skill: bool = False, remove: bool = False
) -> list[changes.Change]:
    """What `setup` does. The plugin takes the place of the user's own settings."""
    remove = remove or (not site.project and host.is_served_by_plugin(root))
    skill = skill or remove
    former = changes.plan(host.leftovers(site) if skill else (), site.project, remove=True)
    present = changes.plan(host.wiring(site, skill=skill), site.project, remove=remove)
    return [*present, *(change for change in former if change.removed)]


def hooks_warning(host: Host, root: Path) -> str | None:
    switch = host.hooks_off(root, host.home())
    return switch and f"Its settings switch hooks off: {switch}."


def _is_wired(planned: Sequence[changes.Change]) -> bool:
    return bool(planned) and not any(change.added or change.failure for change in planned)
