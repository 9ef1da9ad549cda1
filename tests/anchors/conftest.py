import pytest

from support import commit, write

CLIENT = '''\
"""Talks to the locks."""

MAX_RETRIES = 3


class LockClient:
    def release_bike(self, bike):
        """Open the lock."""
        for attempt in range(MAX_RETRIES):
            reply = self.send(bike.lock_id, 'open', timeout=30)
            if reply.accepted:
                return attempt
        raise TimeoutError(bike.lock_id)

    def report_battery(self, bike):
        return self.send(bike.lock_id, 'battery').millivolts / 1000

    def close(self):
        pass


def run():
    pass
'''
FARES = """\
def compute_fare(minutes, member):
    rate = 12 if member else 20
    return min(minutes * rate, 1500)


def parse_row(row):
    return row.split(",")
"""
FILES = {
    "locks/client.py": CLIENT,
    "billing/fares.py": FARES,
    "billing/importer.py": "def parse_row(row):\n    return row.split(';')\n",
    "pyproject.toml": '[project]\nname = "bikes"\nrequires-python = ">=3.11"\n',
    "deploy/app.conf": "".join(f"option_{name} on\n" for name in "abcdefghijklmnop")
    + "workers 8\nlisten 8443\n",
    ".gitignore": "dist/\n",
}


@pytest.fixture(autouse=True)
def project(repo):
    for path, content in FILES.items():
        write(repo, path, content)
    commit(repo)
