import json

import pytest

from somna.transcripts import hosts


class Disk:
    """A user's home with one project, and the ways to fill and read it."""

    def __init__(self, folder):
        self.home, self.shop = folder / "user", folder / "work" / "shop"
        self.shop.mkdir(parents=True)
        self.home.mkdir()
        self.folders = {}

    def write(self, name, *records):
        """Append records to a file, whose name may be relative to the home."""
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as file:
            file.writelines(json.dumps(record) + "\n" for record in records)
        return path

    def logs(self, *more_roots):
        return list(hosts.logs([self.shop, *more_roots], hosts.HOSTS, self.folders))

    def log(self):
        (log,) = self.logs()
        return log

    def read(self, cursor=None):
        """The only session as tuples, with its next cursor and whether it restarts."""
        batches = list(hosts.read(self.log(), cursor))
        turns = [
            (e.kind, e.text, e.output, e.failed) if e.kind == "command" else (e.kind, e.text)
            for batch in batches
            for e in batch.entries
        ]
        return turns, batches[-1].cursor, any(batch.restarts for batch in batches)

    def turns(self):
        return self.read()[0]

    def times(self):
        return [entry.at for batch in hosts.read(self.log(), None) for entry in batch.entries]

    def check_log(self, host, session):
        """A scan and a hook agree on the only session."""
        log = self.log()
        assert (log.host, log.session, log.folder) == (host, session, str(self.shop))
        assert hosts.log_at(log.path, session) == log


@pytest.fixture
def disk(tmp_path, monkeypatch):
    made = Disk(tmp_path.resolve())
    monkeypatch.setenv("HOME", str(made.home))
    return made
