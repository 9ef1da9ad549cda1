"""Start a sync or a model in a process of its own, so that no session waits for the network."""

import os
import sys
from _thread import start_new_thread
from contextlib import suppress

from somna.code.cloned import may_be_committed
from somna.store import remotes
from somna.workspace import Workspace


def start(ws: Workspace) -> None:
    """Only after a first sync by hand, so that the setting sends nothing to a new place."""
    if not ws.settings.auto_sync:
        return
    stores = [store for store in ws.stores("project") if store.writable]
    if not any(remote.synced_at for store in stores for remote in remotes.known(store.db)):
        return
    if may_be_committed(ws.project.folder):
        return  # A store that came with a clone could name any remote.
    in_background(ws, "sync")


def in_background(ws: Workspace, work: str) -> None:
    import subprocess

    command = [sys.executable, "-P", "-m", "somna.background", str(ws.project.root), work]
    environment = os.environ | {"SOMNA_HOME": str(ws.home)}
    quiet = subprocess.DEVNULL
    with suppress(OSError):
        child = subprocess.Popen(
            command,
            stdin=quiet,
            stdout=quiet,
            stderr=quiet,
            env=environment,
            start_new_session=True,
            creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
        )
        start_new_thread(child.wait, ())
