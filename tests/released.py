"""What a release stored: its stores, a snapshot, a dump, a remote, and the answers that it gave.

`python tests/released.py` writes them for a format that has none yet. They are never edited.
"""

import json
import os
import shutil
import subprocess
import tarfile
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec

from somna import Brain, NewMemory
from somna.encoder.profiles import DEFAULT_MODEL
from somna.store import migrations
from somna.store.events import PAYLOADS

FOLDER = Path(__file__).parent / "promises"
NOW = "2026-06-01T12:00:00Z"
QUESTIONS = ("which queue", "release_bike", "东京", "naïve café", "small commits")

# Worked out on reading, by rules that later versions may improve.
_UNPROMISED = {"strength", "reason", "markdown", "excerpt", "excerpts", "choices", "weight", "name"}
_CODE = """\
MAX_RETRIES = 3


def release_bike(dock):
    return dock.unlock(retries=MAX_RETRIES)
"""


def answers(brain):
    calls = {
        "list": {"all": True},
        "log": {"limit": 10**6, "dreams": True},
        "asOf": {"at": "2026-01-03T00:00:00Z"},
        "journal": {"all": True, "limit": 99},
        "work": {},
        "check": {},
    }
    found = {name: brain.call(name, params) for name, params in calls.items()}
    found["themes"] = {theme.id: len(theme.members) for theme in brain.themes().themes}
    found["review"] = {each.id: each.kind for each in brain.review(limit=999).questions}
    found["links"] = {
        memory.id: sorted(each.memory.id for each in brain.neighbours(memory.id).neighbours)
        for memory in found["list"].memories
    }
    found["recall"] = {query: brain.recall(query).hits[0].memory.id for query in QUESTIONS}
    return _promised(msgspec.json.decode(msgspec.json.encode(found)))


def _promised(value):
    if isinstance(value, dict):
        return {key: _promised(each) for key, each in value.items() if key not in _UNPROMISED}
    return [_promised(each) for each in value] if isinstance(value, list) else value


def _live(folder):
    """Every type of event, and a row in every local table that a plain life fills."""

    def on(day):
        moment = datetime(2026, 1, 1, 9, tzinfo=UTC) + timedelta(day)
        os.environ["SOMNA_NOW"] = moment.isoformat()

    def add(text, **fields):
        return ann.remember(text, **fields).memory.id

    def open_as(name, root="repo", **options):
        return Brain(folder / root, home=folder / "home", by=name, model=DEFAULT_MODEL, **options)

    def git(*arguments, root="repo"):
        command = ["git", "-c", "user.name=ann", "-c", "user.email=", *arguments]
        subprocess.run(command, cwd=folder / root, check=True)

    for arguments in (["repo"], ["other"], ["--bare", "remote"]):
        git("init", "-q", "--template=", "-b", "main", *arguments, root=".")
    (code := folder / "repo" / "locks.py").write_text(_CODE)
    ann, agent, bob = open_as("ann"), open_as("agent", agent=True), open_as("bob", "other")
    on(0)
    ann.init()
    queue = add("The queue is Redis.", kind="decision", tags=["infra"], pinned=True)
    retries = add("`MAX_RETRIES` is 3.", title="Retries", aliases=["tries"], importance=0.9)
    release = add("`release_bike` unlocks a dock. See [[Retries]].", confidence=0.8)
    add("东京的仓库在周日关闭。")
    add("A naïve café\r\n\n```sh\n  --flag '\\x1b' 🚲\n```\n", kind="note", private=True)
    add("The freeze is on.", expires_at="2026-01-20T00:00:00Z")
    own = add("I prefer small commits.", scope="user", kind="preference")
    ann.remember_many([NewMemory(f"Invoices are {x}.") for x in ("sent", "taxed", "numbered")])
    ann.confirm([queue, release], question="how are docks unlocked?")
    ann.link(own, queue, "inspired")
    ann.link(retries, release)
    ann.unlink(retries, release)
    ann.anchor(queue, ["locks.py"])
    ann.verify([queue])
    ann.unanchor(queue, ["locks.py"])
    on(5)
    nats = ann.correct(queue, "The queue is NATS.").memory.id
    ann.update(nats, title="Queue")
    ann.tag(nats, ["async"])
    first, second = add("Move the docks", status="todo", due="2026-02-01"), add("Plan", kind="rfc")
    ann.link(first, second, "depends_on")
    ann.task(first, "doing")
    ann.link(second, retries, "supersedes")
    ann.unlink(second, retries, "supersedes")
    ann.confirm([retries], wrong=True, reason="It looks like 5.")
    for ending in (ann.forget, ann.archive, ann.purge):
        ending(add(f"It ends by {ending.__doc__.split()[0]}."))
    ann.restore(ann.forget(release).memory.id)
    add("A slip of the pen.")
    ann.undo()
    add("The port is 80.")
    add("The port is 8080.")
    (settings := folder / "repo/.git/somna/settings.toml").write_text("review_agents = true\n")
    ann.decide(agent.remember("Docs use Sphinx.").memory.id, "accept")
    agent.correct(nats, "The queue is Kafka.")
    settings.write_text("rule_facts_tokens = 300\n")
    on(6)
    ann.task(first, "done")
    sample = shutil.copytree(FOLDER.parent / "exchange/samples/mindgraph/vault", folder / "other/x")
    ann.import_(sample, apply=True, share=True)
    (rules := folder / "repo/CLAUDE.md").write_text("- Use tabs.\n- Run `scripts/gone.py` twice.\n")
    ann.import_("CLAUDE.md", apply=True)
    rules.write_text("- Use tabs.\n- Run `scripts/gone.py` once.\n- Sign commits.\n")
    ann.begin_session(session="s6")
    (other_rules := folder / "repo/GEMINI.md").write_text("- Be brief.\n")
    ann.import_("GEMINI.md", apply=True)
    other_rules.write_text("- Be very brief.\n")
    ann.import_("GEMINI.md", apply=True)
    ann.rollback()
    ann.vault("vault")
    page = folder / "repo/vault/Retries.md"
    page.write_text(page.read_text().replace("---\n", "---\nowner: ann\n", 1))
    ann.vault("vault")
    bob.remember("Bob deploys on Fridays.")
    for brain in (bob, ann):
        brain.sync(str(folder / "remote"))
    git("add", "locks.py")
    git("commit", "-qm", "Add locks")
    git("switch", "-qc", "waiting")
    code.write_text(f"{_CODE}\nWAIT_SECONDS = 20\n")
    git("commit", "-qam", "Wait")
    add("`WAIT_SECONDS` is 20.")
    git("switch", "-q", "main")
    bob.sync(str(folder / "remote"))
    bob.update(second, private=True)
    bob.sync(str(folder / "remote"))
    ann.sync(str(folder / "remote"), trust=True, authors=["cy"])
    code.write_text(_CODE.replace("3", "5"))
    ann.dream()
    for day in range(7, 60):
        on(day)
        ann.begin_session(session=f"s{day}")
    ann.dream()
    ann.dump(str(folder / "dump.jsonl"))
    ann.sync(str(folder / "remote"))
    os.environ["SOMNA_NOW"] = NOW
    for brain in (agent, bob, ann):
        brain.close()


def main():
    name = f"format-{len(migrations.STEPS)}"
    if (archive := FOLDER / f"{name}.tar.xz").exists():
        raise SystemExit(f"{archive} is there already.")
    os.environ.update(SOMNA_AUTO_DREAM="0", TZ="UTC")
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, name)).mkdir()
        _live(folder)
        with Brain(folder / "repo", home=folder / "home", model="none") as brain:
            (folder / "answers.json").write_text(json.dumps(given := answers(brain), indent=1))
        if lacking := PAYLOADS.keys() - {event["type"] for event in given["log"]["events"]}:
            raise SystemExit(f"It has no event of these types: {', '.join(lacking)}.")
        shutil.rmtree(folder / "other")
        with tarfile.open(archive, "w:xz") as tar:
            tar.add(folder, name, filter=lambda each: each.replace(uname="", gname="", deep=False))


if __name__ == "__main__":
    main()
