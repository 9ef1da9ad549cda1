"""OpenCode's two versions share a name, and need different arguments."""

import re
import shutil
import subprocess


def standalone() -> list[str]:
    """Version 2 would start the user's lasting service with Somna's hooks switched off in it."""
    command = [shutil.which("opencode") or "opencode", "--version"]
    said = subprocess.run(command, input=b"", capture_output=True, timeout=30).stdout
    version = re.search(rb"(\d+)\.\d+", said)
    return ["--standalone"] if version and int(version[1]) >= 2 else []
