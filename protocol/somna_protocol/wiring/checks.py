"""Say whether each host that is installed will start Somna."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from somna.api.results import Check
from somna_protocol.wiring import changes
from somna_protocol.wiring.hosts import HOSTS
from somna_protocol.wiring.site import Site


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
        if _is_wired(own):
            state, detail, fix = "ok", "Wired for you.", ""
        elif _is_wired(shared) and shutil.which("somna"):
            state, detail, fix = "ok", "Wired for this project.", ""
        elif _is_wired(shared):
            detail = "Wired for this project, but `somna` is not on the PATH."
        elif broken := next((each for each in own + shared if each.failure), None):
            detail = f"{broken.path}: {broken.failure} Mend that first."
        elif any(change.removed for change in own):
            detail = "It was wired by another release of Somna, or one in another place."
        if state == "ok" and (edited := [str(each.path) for each in own if each.kept]):
            detail += f" Your own entries stand in {', '.join(edited)}."
        yield Check(name=host.title, state=state, detail=detail, fix=fix or None)


def _is_wired(planned: Sequence[changes.Change]) -> bool:
    return bool(planned) and not any(change.added or change.failure for change in planned)
