"""Documents, and the `[[links]]` between memories."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from somna import Brain
from support import add, fails, recalled, state_of, texts


@pytest.fixture
def bot(repo):
    with Brain(repo, by="bot", agent=True) as agent:
        yield agent


@pytest.fixture
def rfc(brain):
    return add(brain, "We will use queues.", kind="rfc", title="Job Design", aliases=["RFC-7"])


def linked(brain, memory_id):
    return [each.memory.id for each in brain.why(memory_id).neighbours]


@pytest.mark.parametrize("name", ["Job Design", "job-design", "rfc 7|that", "Job Design#Why"])
def test_a_link_resolves_by_title_slug_or_alias_both_ways(brain, rfc, name):
    note = add(brain, f"See [[{name}]], but not `[[Other]]`.")
    add(brain, "x", title="Other")
    assert (linked(brain, note), linked(brain, rfc)) == ([rfc], [note])


def test_a_link_waits_for_its_target_follows_renames_and_goes_with_its_text(brain):
    note = add(brain, "Zebras: see [[Plan]].")
    plan = add(brain, "Stripes first.", kind="note", title="Plan")
    brain.update(plan, title="Roadmap")
    assert linked(brain, note) == [plan]
    later = brain.correct(plan, "Spots first.", title="Strategy").memory.id
    assert (linked(brain, note), linked(brain, later)) == ([later], [note])
    assert "Spots first." in recalled(brain, "zebras")
    assert brain.titles("plan", exact=True).titles[0].id == later
    brain.correct(note, "Zebras: no plan.")
    assert linked(brain, later) == []


def test_an_agent_adds_to_a_persons_document_and_may_only_propose_the_rest(brain, bot, rfc):
    longer = bot.append(rfc, "Done in May.").memory
    assert (longer.text, longer.state) == ("We will use queues.\n\nDone in May.", "live")
    proposal = bot.correct(longer.id, f"{longer.text} Or not.").memory
    assert (proposal.state, state_of(brain, longer.id)) == ("pending", "live")
    own = add(bot, "We will use cron.", kind="rfc")
    for rewrite in (
        lambda: bot.decide(proposal.id, "accept"),
        lambda: bot.forget(longer.id),
        lambda: bot.archive(longer.id),
        lambda: bot.promote(longer.id),
        lambda: bot.update(longer.id, kind="fact"),
        lambda: bot.link(own, longer.id, "supersedes"),
    ):
        with fails("refused", "person's document"):
            rewrite()
    bot.remember(proposal.text), bot.remember(longer.text, kind="fact")
    assert (brain.show(longer.id).memory.kind, state_of(brain, longer.id)) == ("rfc", "live")
    assert bot.correct(own, "We will not.").memory.state == "live"
    brain.decide(proposal.id, "accept")
    assert state_of(brain, longer.id) == "superseded"


def test_additions_at_the_same_time_are_all_kept(brain, repo, rfc):
    def append(number):
        with Brain(repo, by=f"a{number}", agent=True) as agent:
            agent.append(rfc, f"Note {number}.")

    with ThreadPoolExecutor() as pool:
        list(pool.map(append, range(5)))
    [text] = texts(brain.list().memories)
    assert text.count("Note") == 5


def test_no_detour_lets_an_agent_take_over_a_document(brain, bot, rfc):
    twin = add(bot, "We will use queues.\n\nNote.", title="RFC-7")
    longer = bot.append(rfc, "Note.").memory.id
    bot.correct(twin, "We will use cron.")
    bot.remember("We will use queues.\n\nNote.", status="done")
    with fails("refused", "person's document"):
        bot.task(longer, "dropped")
    assert (state_of(brain, longer), brain.show(longer).memory.status) == ("live", None)
    assert brain.context("RFC-7").ids[0] == longer


def test_a_proposal_that_the_document_has_outgrown_does_not_fork_it(brain, bot, rfc):
    proposal = bot.correct(rfc, "We will use cron.").memory.id
    brain.append(rfc, "More.")
    with fails("refused", "has changed since"):
        brain.decide(proposal, "accept")
    brain.decide(proposal, "edit", text="Cron, and more.")
    assert texts(brain.list().memories) == ["Cron, and more."]
