"""The work that an agent's session starts: `python -m somna.background FOLDER sync|distil`."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from somna.brain import Brain
from somna.distilling import failure
from somna.errors import SomnaError
from somna.store.location import locate

# Nobody is there to answer, and a window that asks for a password would come from nowhere.
NO_QUESTIONS = {"GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never", "GCM_INTERACTIVE": "never"}


def sync(folder: str) -> None:
    """A failure is noted in the store, where `status` and `doctor` find it."""
    os.environ.update(NO_QUESTIONS)
    with Brain(folder, surface="background") as brain, suppress(SomnaError):
        if (sharing := brain.status().sharing) and sharing.automatic:
            brain.sync(receive_only=not sharing.sends)


def distil(folder: str) -> None:
    """After a failure, or while another run is busy, the stretches wait for the next one."""
    try:
        with Brain(folder, by="somna", agent=True, surface="background") as brain:
            cause = (use := brain.distil().use) and use.failure
    except SomnaError as error:
        cause = None if error.code == "store_busy" else error.message
    except Exception as error:
        cause = f"A fault in Somna: {type(error).__name__}."
    if cause:
        failure.note(locate(Path(folder)), cause)


if __name__ == "__main__":
    (distil if sys.argv[2:] == ["distil"] else sync)(sys.argv[1])
