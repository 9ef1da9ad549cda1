"""Clones that share a real bare repository, each with a home of its own."""

import subprocess
from contextlib import ExitStack, closing

from somna import Brain
from somna.store.database import Store
from support import git, store_file, store_state

REF = "refs/somna/project/log"


class Team(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.remote = folder, folder / "remote.git"
        self.notices = []
        self.remote.mkdir(parents=True)
        git(self.remote, "init", "-q", "--bare", "--template=", "-b", "main")

    def clone(self, name):
        git(self.folder, "clone", "-q", "--template=", self.remote, name)
        return self.brain(name)

    def brain(self, name, **options):
        options = {"by": name, "home": self.folder / f"{name}.home"} | options
        return self.enter_context(
            Brain(self.folder / name, on_notice=self.notices.append, **options)
        )

    def state(self, name):
        with closing(Store(store_file(self.folder / name), "project")) as store:
            return store_state(store)

    def published(self):
        """All that the ref's history holds."""
        return git(self.remote, "log", "-p", "--diff-filter=A", "--format=", REF)

    def push(self, content):
        """Add a file to the ref, as some other program might."""
        script = (
            f"commit {REF}\ncommitter x <x@example.com> 0 +0000\ndata 0\nfrom {REF}^0\ndeleteall\n"
            f"M 644 inline x.jsonl\ndata {len(content.encode())}\n{content}\n"
        )
        command = ["git", "fast-import", "--quiet"]
        subprocess.run(command, cwd=self.remote, input=script.encode(), check=True)
