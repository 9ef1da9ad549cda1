import pytest

from somna import Brain, NewMemory
from support import actions, add, edit, fails, places, recalled, state_of, store_file, texts, write

OLD, NEW = "The freeze starts March 3", "The freeze starts March 4"


def kinds(brain):
    return [question.kind for question in brain.review().questions]


@pytest.fixture
def clash(brain):
    return add(brain, OLD, pinned=True), add(brain, NEW)


@pytest.fixture
def agent(brain, repo):
    brain.init()
    store_file(repo).with_name("settings.toml").write_text("review_agents = true")
    with Brain(repo, by="bot", agent=True) as opened:
        yield opened


@pytest.mark.parametrize(
    "pair", [(OLD, NEW), ("Force pushes are permitted", "Force pushes are not permitted")]
)
def test_a_clash_is_reported_on_write_and_both_sides_show(brain, somna, either_mode, pair):
    first = add(brain, pair[0])
    assert f"conflicts with {first}  {pair[0]}" in somna("remember", pair[1]).stdout
    brain.dream()
    assert set(recalled(brain, pair[0], limit=1)) == set(pair)
    assert kinds(brain) == ["conflict"]


def test_batches_and_corrections_are_checked_too(brain):
    result = brain.remember_many([NewMemory(OLD), NewMemory(NEW), NewMemory("Other")])
    assert result.conflicting == 2
    corrected = brain.correct(result.ids[2], "The freeze starts March 5").memory
    assert set(corrected.conflicts) == set(result.ids[:2])


def test_the_dream_finds_a_clash_that_no_write_saw(brain):
    old = add(brain, OLD)
    brain.forget(old)
    new = add(brain, NEW)
    brain.dream()
    brain.restore(old)
    [action] = brain.dream().actions
    assert (action.action, action.ids) == ("conflict", [old, new])
    assert action.reason.startswith('One says "3", and the other "4".')
    brain.undo(action.key)
    assert actions(brain, full=True) == kinds(brain) == []


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"expires_at": "in 2 days"}, {"valid_from": "in 3 days"}),
        ({"anchors": ["a.py"]}, {"anchors": ["b.py"]}),
        ({"kind": "episode"}, {}),
        ({"scope": "user"}, {}),
    ],
)
def test_other_times_code_or_stores_do_not_clash(brain, repo, first, second):
    write(repo, "a.py", "a = 1")
    write(repo, "b.py", "b = 1")
    add(brain, OLD, **first)
    assert brain.remember(NEW, **second).memory.conflicts == []


@pytest.mark.parametrize(
    ("arguments", "live"),
    [
        ("accept {question}", [NEW]),
        ("accept {question} --keep {old}", [OLD]),
        ("accept {old}", [OLD]),
        ("reject {question}", [OLD]),
        ("reject {old}", [NEW]),
        ("keep-both {new}", [NEW, OLD]),
        ("edit {question} Undecided", ["Undecided"]),
    ],
)
def test_each_decision_settles_a_conflict_and_can_be_undone(brain, somna, clash, arguments, live):
    [question] = brain.review().questions
    assert question.id in somna("review").stdout
    somna("review", *arguments.format(question=question.id, old=clash[0], new=clash[1]).split())
    assert texts(brain.list().memories) == live
    assert any(memory.pinned for memory in brain.list().memories) or arguments == "reject {old}"
    brain.dream(full=True)
    assert kinds(brain) == []
    somna("undo")
    assert brain.review().questions == [question]


def test_keeping_both_is_never_asked_again(brain, clash):
    brain.decide(clash[1], "keep_both")
    brain.forget(clash[1])
    assert brain.remember(NEW).memory.conflicts == []


def test_the_most_urgent_come_first(brain, repo, days, agent):
    add(brain, "We chose a monolith.", kind="decision")
    add(brain, "Trivia")
    days.work(40)
    add(agent, "Proposed")
    add(brain, "Run make lint before pushing.")
    add(brain, "Before pushing, run make lint.")
    write(repo, "a.py", "MAX_RETRIES = 3")
    add(brain, "`MAX_RETRIES` is 3.")
    edit(repo, "a.py", "3", "5")
    brain.confirm([add(brain, "Doubtful")], wrong=True, reason="Tried it.")
    add(brain, OLD)
    add(brain, NEW)
    brain.dream()
    assert kinds(brain) == ["conflict", "disputed", "stale", "merge", "pending", "fading"]
    questions = brain.review().questions
    assert questions[-1].reason.endswith("dormant in 5 more working days.")
    for decision in ("accept", "reject"):
        for question in questions:
            brain.decide(question.id, decision)
        assert kinds(brain) == []
        for _ in questions:
            brain.undo()
    for number, question in enumerate(questions):
        assert brain.decide(question.id, "edit", text=f"Text{number}").memories[-1].state == "live"
    assert kinds(brain) == []


def test_accepting_what_has_lost_its_code_drops_the_anchor(brain, repo):
    write(repo, "a.py", "MAX_RETRIES = 3")
    memory_id = add(brain, "`MAX_RETRIES` is 3.")
    (repo / "a.py").unlink()
    [memory] = brain.decide(memory_id, "accept").memories
    assert (memory.anchors, memory.verifications) == ([], 1)


def test_bad_decisions_change_nothing(brain, clash):
    third = add(brain, "The freeze starts March 5")
    question = brain.review().questions[0].id
    with fails("ambiguous", question):
        brain.decide(third, "accept")
    with fails("not_found"):
        brain.decide("zzz", "accept")
    with fails("invalid_params", "`keep` must be"):
        brain.decide(question, "accept", keep="zzz")
    with fails("invalid_params", "`text`"):
        brain.decide(question, "edit")
    with fails("secret"):
        brain.decide(question, "edit", text="ghp_" + "a1B2" * 9)
    assert brain.review().total == 3


def test_an_agents_write_waits_for_a_person(brain, agent):
    old = add(brain, OLD)
    proposed = agent.remember(NEW).memory
    assert (proposed.state, proposed.conflicts) == ("pending", [old])
    assert agent.remember(NEW).memory.state == "pending"
    assert recalled(brain, "freeze") == texts(brain.as_of("now").memories) == [OLD]
    assert brain.show(old).memory.conflicts == []
    with fails("refused", "only a person"):
        agent.decide(proposed.id, "accept")
    brain.decide(proposed.id, "accept")
    assert kinds(brain) == ["conflict"]


def test_an_agents_correction_takes_effect_once_approved(brain, agent):
    old = add(brain, OLD)
    proposed = agent.correct(old, NEW).memory
    assert (proposed.would_replace, state_of(brain, old)) == (old, "live")
    brain.decide(proposed.id, "accept")
    assert (texts(brain.list().memories), kinds(brain)) == ([NEW], [])


def test_an_agent_cannot_bring_back_what_was_rejected(brain, agent):
    brain.decide(add(agent, "Unwanted"), "reject")
    assert agent.remember("Unwanted").memory.state == "pending"


def test_an_agent_changes_nothing_by_the_back_door(brain, agent, clash):
    old, new = clash
    assert agent.remember(OLD, title="Wrong", expires_at="tomorrow").memory.valid_to is None
    for attempt in (lambda: agent.forget(old), lambda: agent.link(new, old, "supersedes")):
        with fails("refused", "only a person"):
            attempt()


def test_an_outdated_proposal_is_shown_as_such_and_clashes_once_approved(brain, agent):
    old = add(brain, OLD)
    proposed = agent.correct(old, NEW).memory.id
    brain.correct(old, "The freeze starts March 9")
    assert "March 9" in brain.review().questions[-1].reason
    brain.decide(proposed, "accept")
    assert kinds(brain) == ["conflict"]


def test_accepting_does_not_silently_end_other_facts(brain):
    add(brain, f"{OLD}. Sessions are stored in Redis.")
    new = add(brain, NEW)
    with fails("refused", "says more"):
        brain.decide(new, "accept")
    brain.decide(new, "accept", keep=new)
    assert texts(brain.list().memories) == [NEW]


def test_what_begins_later_leaves_the_present_fact_until_then(brain, days):
    add(brain, OLD)
    brain.decide(add(brain, NEW, valid_from="in 9 days"), "accept")
    assert (OLD in recalled(brain, "freeze"), kinds(brain)) == (True, [])
    days.rest(10)
    assert recalled(brain, "freeze") == [NEW]


@pytest.mark.parametrize("text", [None, "Run make lint, then push."])
def test_what_stands_for_two_is_as_lasting_and_private_as_either(brain, days, text):
    add(brain, "Run make lint before pushing.", private=True)
    second = add(brain, "Before pushing, run make lint.", expires_at="in 3 days")
    brain.dream()
    brain.decide(second, "edit" if text else "accept", text=text)
    assert [(each.private, each.expires_at) for each in brain.list().memories] == [(True, None)]


def test_a_merge_keeps_earned_stability_and_erases_no_report(brain, days):
    add(brain, "Run make lint before pushing.")
    days.work(40)
    second = add(brain, "Before pushing, run make lint.")
    brain.dream()
    brain.confirm([second], wrong=True)
    disputed, merge = brain.review().questions
    with fails("refused", "reported wrong"):
        brain.decide(merge.id, "accept")
    brain.decide(disputed.id, "accept")
    brain.decide(merge.id, "accept")
    days.work(60)
    assert actions(brain) == []


def test_a_report_that_was_undone_is_not_the_reason(brain):
    fact = add(brain, "Alpha.")
    brain.confirm([fact], wrong=True, reason="It is old.")
    brain.confirm([fact], wrong=True, reason="A slip.")
    brain.undo()
    assert brain.review().questions[0].reason == "tester reported it wrong: It is old."


def test_what_wins_a_conflict_takes_over_the_kind_and_the_anchors(brain, repo, fares):
    add(brain, "The free time is 10 minutes.", kind="decision", anchors=["fares.py::FREE_MINUTES"])
    new = add(brain, "The free time is 15 minutes.")
    winner = brain.decide(new, "accept").memories[-1]
    assert (winner.kind, places(winner)) == ("decision", ["fares.py::FREE_MINUTES"])
    brain.undo()
    assert (brain.show(new).memory.kind, brain.show(new).memory.anchors) == ("fact", [])


def test_accepting_one_of_two_documents_drops_no_line_unasked(brain):
    first, second = (add(brain, f"# Plan\n\n{who} adds this.", kind="rfc") for who in "AB")
    brain.link(first, second, "conflicts_with")
    with fails("refused", "says more"):
        brain.decide(second, "accept")
    assert brain.decide(second, "accept", keep=second).memories[0].state == "superseded"


def test_an_instruction_is_anchored_once_it_is_approved(brain, fares):
    brain.init()
    [proposal] = brain.end_session("s", typed=["Always call ride_fare for prices."]).proposed
    assert places(brain.decide(proposal, "accept").memories[0]) == ["fares.py::ride_fare"]


def test_a_proposal_outlives_the_purge_of_what_it_would_replace(brain, repo, somna):
    plan = add(brain, "The plan", kind="rfc")
    with Brain(repo, agent=True) as agent:
        agent.correct(plan, "Another plan")
    brain.purge(plan)
    assert "Another plan" in somna("review").stdout
