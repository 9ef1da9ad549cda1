"""Which well-known tools do which job."""

from functools import cache
from pathlib import Path


def jobs_of(name: str) -> frozenset[str]:
    table = _table()
    return table.get(name) or table.get(name.lower(), frozenset())


@cache
def _table() -> dict[str, frozenset[str]]:
    jobs: dict[str, frozenset[str]] = {}
    for line in Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines():
        job, _, names = line.partition(":")
        for name in () if line.startswith("#") else names.split():
            jobs[name] = jobs.get(name, frozenset()) | {job}
    return jobs
