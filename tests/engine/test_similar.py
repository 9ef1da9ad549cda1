"""The writer settles whether a new memory repeats another, replaces it, or holds beside it."""

import pytest

from somna import Brain
from support import add, fails, state_of, texts, write

WORDINGS = {
    "pnpm": """Use pnpm, not npm. | Always use pnpm to install packages. | Package manager: pnpm.
        | This project uses pnpm as its package manager. | Install dependencies with pnpm.
        | Never use npm here; use pnpm. | pnpm is the package manager for this repo.
        | We use pnpm instead of npm. | Dependencies are installed with pnpm, never npm.
        | Run pnpm for all package management. | The team standardised on pnpm.
        | Do not run npm install; run pnpm install.""",
    "`as`": """The team forbids `as` casts. | `as` casts are not allowed. | Never use `as` casts.
        | Do not use `as` type assertions. | No `as` casts. | `as` casts are banned here.
        | Don't cast with `as`. | We do not allow `as` casts. | Casting with `as` is not permitted.
        | Type assertions with `as` are forbidden. | Using `as` to cast is prohibited.
        | Avoid `as` casts.""",
}
NEIGHBOURS = [
    "Run the tests before committing.",
    "Run the linter before committing.",
    "Never log access tokens.",
    "Access tokens must not be cached.",
    "Keep functions short.",
    "Functions should be kept pure.",
    "Never commit secrets.",
    "Never log secrets.",
    "Staging has 2 workers.",
    "Production has 8 workers.",
]


@pytest.fixture(params=["encoder", "words"])
def either(request, repo):
    model = request.getfixturevalue("encoder") if request.param == "encoder" else "none"
    with Brain(repo, model=model) as brain:
        yield brain


def test_remember_gives_the_closest_current_memories(either):
    close = "Failed uploads are retried by the worker."
    for text in (close, "Prices are stored in cents."):
        add(either, text)
    either.forget(add(either, "Failed uploads are logged and retried."))
    assert texts(either.remember("The worker retries failed uploads later.").similar) == [close]
    assert either.remember("The logo is green.").similar == []


@pytest.mark.parametrize("asks_first", [False, True])
def test_it_replaces_another_at_once_or_after_seeing_it(somna, brain, asks_first):
    old = add(brain, "Jobs run on the shared queue worker.", tags=["infra"], pinned=True)
    text = "Jobs run on the queue worker of each team."
    if asks_first:
        assert old in somna("remember", text).stdout
    assert f"replaces {old}" in somna("remember", text, "--replaces", old[:6]).stdout
    [memory] = brain.list().memories
    assert (memory.text, memory.supersedes, memory.tags, memory.pinned) == (
        text,
        [old],
        ["infra"],
        True,
    )
    brain.undo()
    assert state_of(brain, old) == "live"


def test_what_cannot_be_replaced_is_refused_and_nothing_is_stored(brain):
    own, gone = add(brain, "I like tabs.", scope="user"), add(brain, "It was so.")
    brain.forget(gone)
    for code, given in (("not_found", "0000000000"), ("refused", own), ("refused", gone)):
        with fails(code) as caught:
            brain.remember("Something new.", replaces=given)
        assert caught.value.field == "replaces"
    assert brain.list(all=True).total == 2


def test_under_review_an_agent_only_proposes_to_replace(brain, repo):
    old = add(brain, "The port is 80.")
    write(repo, ".git/somna/settings.toml", "review_agents = true\n")
    with Brain(repo, agent=True) as agent:
        agent.remember("The port is 8080.")
        new = agent.remember("The port is 8080.", replaces=old).memory
        with fails("refused", "only a person"):
            agent.remember("The port is 81.", both_hold=[old])
    assert (new.state, new.would_replace, state_of(brain, old)) == ("pending", old, "live")
    brain.decide(new.id, "accept")
    assert state_of(brain, old) == "superseded"


@pytest.mark.parametrize("asks_first", [False, True])
def test_both_may_hold(brain, asks_first):
    first = add(brain, "The port is 80.")
    if asks_first:
        assert brain.remember("The port is 443.").memory.conflicts == [first]
    assert brain.remember("The port is 443.", both_hold=[first]).memory.conflicts == []
    brain.dream()
    assert (brain.review().total, len(brain.brief().ids)) == (0, 2)


@pytest.mark.parametrize("fields", [{}, {"title": "Mail", "pinned": True}, {"scope": "user"}])
def test_a_line_of_the_brief_reinforces_its_memory(brain, fields):
    memory_id = add(brain, "Mail goes to <ops>\nand @team.", **fields)
    [line] = [line for line in brain.brief().markdown.split("\n") if memory_id in line]
    for said in (line, line.removeprefix("- ")):
        result = brain.remember(said)
        assert (result.memory.id, result.created) == (memory_id, False)
    more = f"{line.removesuffix(' (pinned)')} (except on Sundays)"
    assert brain.remember(more).memory.text.endswith("(except on Sundays)")
    assert brain.remember(f"- [{memory_id}] Mail is off.").memory.text == "Mail is off."
    brain.correct(memory_id, "Letters go by post.")
    with fails("refused", "latest version"):
        brain.remember(line)


def test_what_replaces_a_private_memory_is_private(brain):
    old = add(brain, "Reviews go to Lee.", private=True)
    assert brain.remember("Reviews go to Sam.", replaces=old).memory.private


@pytest.mark.parametrize("word", WORDINGS)
def test_twelve_wordings_are_one_line_and_neighbours_stay(repo, encoder, word):
    with Brain(repo, model=encoder) as brain:
        for text in (*map(str.strip, WORDINGS[word].split("|")), *NEIGHBOURS):
            assert brain.remember(text).memory.conflicts == []
        assert brain.list().total == 12 + len(NEIGHBOURS)
        brain.export()
        for page in (brain.brief().markdown, (repo / "AGENTS.md").read_text()):
            assert sum(word in line for line in page.split("\n")) == 1
            assert all(text in page for text in NEIGHBOURS)


def test_rules_of_one_file_conflict_only_if_they_are_worded_alike(repo, encoder):
    rules = """# Tests
- Output has three levels: `about` is a brief summary
- Output has three levels: `after_help` is detailed
- `max_steps` (default: `100`): Maximum number of steps an agent can take.
- `max_failures` (default: `3`): Maximum retries for steps with errors
- The timeout is 30 seconds.
- The timeout is 60 seconds.
# Deploys
- The timeout is 5 minutes.
"""
    write(repo, "AGENTS.md", rules)
    with Brain(repo, model=encoder) as brain:
        brain.import_("AGENTS.md", apply=True)
        brain.dream()
        [question] = [each for each in brain.review().questions if each.kind == "conflict"]
    assert sorted(texts(question.memories)) == [f"The timeout is {n} seconds." for n in (30, 60)]
