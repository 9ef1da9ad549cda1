from support import add, fails, files_holding, texts


def links(brain, memory_id):
    return [(n.link.relation, n.memory.text) for n in brain.why(memory_id).neighbours]


def test_two_ids_make_an_edge_once(brain):
    one, two = add(brain, "one"), add(brain, "two")
    brain.link(one, two)
    brain.link(two, one)
    assert (links(brain, one), links(brain, two)) == (
        [("relates_to", "two")],
        [("relates_to", "one")],
    )
    assert brain.list(all=True).total == 2


def test_an_unknown_id_is_an_error_and_never_a_new_memory(brain):
    one = add(brain, "one")
    with fails("not_found"):
        brain.link(one, "some other fact")
    with fails("refused"):
        brain.link(one, one)
    assert len(brain.log().events) == 1


def test_built_in_relations_forgive_spelling_and_labels_are_free(brain):
    one, two = add(brain, "one"), add(brain, "two")
    assert brain.link(one, two, "Depends-On").link.relation == "depends_on"
    assert brain.link(one, two, "Was Inspired by").link.relation == "Was Inspired by"


def test_unlink_takes_one_relation_or_all(brain):
    one, two = add(brain, "one"), add(brain, "two")
    for relation in ("relates_to", "depends_on", "context_for"):
        brain.link(one, two, relation)
    with fails("not_found", "depends_on"):
        brain.unlink(two, one, "depends_on")
    brain.unlink(one, two, "depends_on")
    assert len(links(brain, one)) == 2
    brain.unlink(two, one)
    assert links(brain, one) == []


def test_supersedes_closes_the_target(brain):
    old, new = add(brain, "old"), add(brain, "new")
    brain.link(new, old, "supersedes")
    assert texts(brain.list().memories) == ["new"]
    with fails("refused"):
        brain.link(old, new, "supersedes")


def test_a_conflict_lasts_while_both_sides_are_current(brain):
    one, two = add(brain, "one"), add(brain, "two")
    brain.link(one, two, "conflicts_with")
    assert brain.show(two).memory.conflicts == [one]
    brain.forget(one)
    assert brain.show(two).memory.conflicts == []


def test_the_project_store_never_points_into_the_users(brain, repo):
    ours, mine = add(brain, "ours"), add(brain, "mine", scope="user")
    brain.link(ours, mine)
    brain.confirm([ours, mine])
    assert links(brain, ours) == [("relates_to", "mine")]
    assert files_holding(repo, mine) == []


def test_an_edge_that_grew_can_be_made_and_each_direction_is_its_own(brain):
    one, two = add(brain, "one"), add(brain, "two")
    brain.confirm([one, two])
    for _ in range(2):
        made = [brain.link(*ends, " was\n cited ").link for ends in ((one, two), (two, one))]
        made.append(brain.link(one, two).link)
    assert [(link.relation, link.inferred) for link in made[1:]] == [
        ("was cited", False),
        ("relates_to", False),
    ]
    assert [each.type for each in brain.log().events].count("edge.linked") == 3
    assert brain.unlink(two, one, "was cited").links == [made[1]]
    assert brain.unlink(max(one, two), min(one, two), "Relates to").links == [made[2]]


def test_a_succession_is_unlinked_only_by_name(brain):
    old = add(brain, "old", valid_from="2020-01-01", expires_at="2020-06-01")
    new = brain.remember("new", valid_from="2020-02-01").memory
    brain.link(new.id, old, "supersedes")
    with fails("not_found", "supersedes"):
        brain.unlink(new.id, old)
    assert brain.show(old).memory.valid_to == new.valid_from


def test_only_dependencies_and_context_move_to_the_latest_version(brain):
    old, other = add(brain, "old"), add(brain, "other")
    new = brain.correct(old, "new").memory.id
    relations = ("depends_on", "context_for", "cites")
    assert [brain.link(other, old, each).link.target for each in relations] == [new, new, old]


def test_the_ends_of_an_undirected_link_are_ordered_by_id(brain):
    first, second = sorted([add(brain, "one"), add(brain, "two")])
    for _ in range(2):
        link = brain.link(second, first).link
    assert (link.source, link.target, len(brain.log().events)) == (first, second, 3)
