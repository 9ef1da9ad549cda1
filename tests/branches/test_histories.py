"""Random histories in two clones. Each checkout is served the version that fits its code."""

import random
import re
import subprocess
from contextlib import suppress

import pytest

from support import commit, git, recalled, write
from team import Team

STEPS = 40
# Two settings share a file, and each memory is tied to its code in another way.
SETTINGS = {
    "pool_size": ("db.py", "The pool is limited to {} connections.", "anchors"),
    "retry_count": ("db.py", "`retry_count` gives up after {} attempts.", None),
    "cache_seconds": ("cache.py", "In `cache.py`, pages expire after {} seconds.", None),
    "upload_limit": ("web.py", "An upload may have {} megabytes.", "cites"),
}
FUNCTION = "def {0}(config):\n    return config.get({0!r}, {1})\n\n\n# Padding.\n# For merges.\n\n"


class Clone:
    def __init__(self, team, name, chance, values):
        self.brain, self.root = team.clone(name), team.folder / name
        self.name, self.chance, self.values = name, chance, values
        self.written = {}

    def git(self, *arguments):
        return git(self.root, *arguments).strip()

    def code(self):
        source = "".join((self.root / path).read_text() for path in ("db.py", "cache.py", "web.py"))
        return dict(re.findall(r"get\('(\w+)', (\d+)\)", source))

    def branches(self):
        return self.git("branch", "--format=%(refname:short)").split()

    def other_branch(self):
        current = self.git("branch", "--show-current")
        return self.chance.choice([b for b in self.branches() if b != current] or [current])

    def begin(self):
        for path in {path for path, *_ in SETTINGS.values()}:
            own = [name for name, (file, *_) in SETTINGS.items() if file == path]
            write(self.root, path, "".join(FUNCTION.format(n, next(self.values)) for n in own))
        self.git("checkout", "-q", "-B", "main")
        commit(self.root)
        for name, value in self.code().items():
            path, text, way = SETTINGS[name]
            tie = {way: [f"{path}::{name}"]} if way else {}
            self.note(self.brain.remember(text.format(value), **tie))
        self.git("push", "-q", "-u", "origin", "main")

    def note(self, result):
        self.written[result.memory.id] = result.memory.text

    def served(self, name):
        pattern = re.escape(SETTINGS[name][1]).replace(r"\{\}", r"\d+")
        return [m for m in self.brain.list().memories if re.fullmatch(pattern, m.text)]

    def branch(self):
        self.git("checkout", "-q", "-b", f"{self.name}-{next(self.values)}", self.other_branch())

    def switch(self):
        self.git("checkout", "-q", self.other_branch())

    def correct(self):
        name = self.chance.choice(sorted(SETTINGS))
        (path, text, _), value = SETTINGS[name], next(self.values)
        source = (self.root / path).read_text()
        write(self.root, path, re.sub(rf"('{name}', )\d+", rf"\g<1>{value}", source))
        if is_committed_first := self.chance.random() < 0.5:
            commit(self.root)
        memory = self.chance.choice(self.served(name))
        self.note(self.brain.correct(memory.id, text.format(value)))
        if not is_committed_first:
            commit(self.root)

    def edit(self):
        path = self.chance.choice(["README.md", "db.py", "web.py"])
        old = (self.root / path).read_text() if (self.root / path).exists() else ""
        write(self.root, path, f"{old}\nSPARE_{next(self.values)} = None\n")
        commit(self.root)

    def attempt(self, command, *arguments):
        try:
            self.git(command, *arguments)
        except subprocess.CalledProcessError:
            with suppress(subprocess.CalledProcessError):
                self.git(command, "--abort")
            self.git("reset", "-q", "--hard")

    def side(self):
        return self.chance.choice(["-Xours", "-Xtheirs"])

    def merge(self):
        self.attempt("merge", "--no-edit", self.side(), self.other_branch())

    def squash(self):
        self.attempt("merge", "--squash", self.side(), self.other_branch())
        commit(self.root)

    def rebase(self):
        self.attempt("rebase", self.side(), self.other_branch())

    def pick(self):
        self.attempt("cherry-pick", self.side(), self.other_branch())

    def revert(self):
        if found := self.git("rev-list", "--min-parents=1", "--no-merges", "-3", "HEAD").split():
            self.attempt("revert", "--no-edit", self.chance.choice(found))

    def delete(self):
        if (name := self.other_branch()) not in ("main", self.git("branch", "--show-current")):
            self.git("branch", "-D", name)
            self.git("reflog", "expire", "--expire=now", "--all")
            self.git("prune")

    def sync(self):
        """Code and memory are pushed together, and only a squash of a branch may ever arrive."""
        self.git("checkout", "-q", "main")
        self.attempt("pull", "--no-rebase", "--no-edit", self.side())
        self.git("push", "-q", "origin", "main")
        self.brain.sync(trust=True)

    def check(self, done):
        for name, value in self.code().items():
            served = [(memory.text, memory.stale) for memory in self.served(name)]
            assert served == [(SETTINGS[name][1].format(value), False)], done
        wanted = SETTINGS["pool_size"][1].format(self.code()["pool_size"])
        assert [text for text in recalled(self.brain, "pool") if "pool is" in text] == [wanted]


ACTIONS = ["correct"] * 5 + ["branch", "switch", "sync"] * 2
ACTIONS += ["edit", "merge", "squash", "rebase", "pick", "revert", "delete"]


@pytest.mark.parametrize("seed", range(6))
def test_each_checkout_is_served_what_fits_its_code_and_nothing_is_lost(tmp_path, seed):
    chance, values, done = random.Random(seed), iter(range(101, 10_000, 7)), []
    with Team(tmp_path / "team") as team:
        ann = Clone(team, "ann", chance, values)
        ann.begin()
        bob = Clone(team, "bob", chance, values)
        ann.sync()
        bob.sync()
        for _ in range(STEPS):
            clone, action = chance.choice([ann, ann, bob]), chance.choice(ACTIONS)
            done.append(f"{clone.name} {action}")
            getattr(clone, action)()
            clone.check(done)
        for clone in (ann, bob, ann):
            clone.sync()
        for clone in (ann, bob):
            kept = {memory.id: memory.text for memory in clone.brain.list(all=True).memories}
            assert kept == ann.written | bob.written
            history = clone.git("rev-list", "--all").split()
            for revision in [*clone.branches(), *chance.sample(history, min(len(history), 6))]:
                clone.git("checkout", "-q", "--detach", revision)
                clone.check([*done, revision])
