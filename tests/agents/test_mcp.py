"""`somna mcp`, with the official client and with raw lines."""

import asyncio
import json
import re
import shutil
from itertools import pairwise

import pytest
from mcp import MCPError
from mcp_types import ListRootsResult, Root

from somna import NewMemory
from somna.text.orders import ORDERS
from support import add, commit, edit, make_repo, store_file, texts, write


async def say(client, tool, fails=False, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error == fails, result
    return result.content[0].text


def exchange(somna, *lines):
    sent = "".join(f"{each if isinstance(each, str) else json.dumps(each)}\n" for each in lines)
    return [json.loads(line) for line in somna("mcp", stdin=sent).stdout.splitlines()]


async def test_from_one_agents_fact_to_its_withdrawal(brain, repo, connect, hook, fares):
    brain.init()
    async with connect() as client:
        await say(client, "remember", text="`ride_fare` bills 25 cents a minute.")
    brain.dream()
    assert "bills 25 cents" in (repo / "AGENTS.md").read_text()
    call = {"session": "second", "tool_input": {"file_path": fares}}
    assert "bills 25 cents" in hook("PostToolUse", tool_name="Read", **call)
    edit(repo, "fares.py", "* 25", "* 30")
    assert "now has `30`" in hook("PostToolUse", tool_name="Edit", **call)
    hook("SessionEnd", session="second")
    assert "bills 25 cents" not in (repo / "AGENTS.md").read_text()


@pytest.mark.parametrize("transport", ["stdio", "http"])
@pytest.mark.parametrize(
    ("mode", "revision", "no_resource"),
    [("auto", "2026-07-28", -32602), ("legacy", "2025-11-25", -32002)],
)
async def test_the_whole_loop_in_each_revision(
    brain, repo, connect, listen, fares, transport, mode, revision, no_resource
):
    async with (connect if transport == "stdio" else listen().connect)(mode=mode) as client:
        with pytest.raises(MCPError) as refusal:
            await client.read_resource("somna://nothing")
        assert refusal.value.code == no_resource
        assert (client.protocol_version, client.instructions) == (revision, ORDERS)
        [resource], [prompt, _] = (
            (await client.list_resources()).resources,
            (await client.list_prompts()).prompts,
        )
        assert (await client.read_resource(resource.uri)).contents[0].text == ORDERS
        assert (await client.get_prompt(prompt.name)).messages[0].content.text == ORDERS
        assert "Nothing is known" in await say(client, "orient")
        assert not store_file(repo).exists()
        await say(client, "remember", text="`FREE_MINUTES` is 10.", kind="gotcha", tags=["fares"])
        await say(client, "remember", text="Uploads time out after 30 seconds.")
        clash = await say(client, "remember", text="Uploads time out after 60 seconds.")
        assert "after 30 seconds" in clash
        newer, older, fact = (memory.id for memory in brain.list().memories)
        await say(client, "link", source=newer, target=older, relation="supersedes")
        await say(client, "correct", id=newer, text="Uploads never time out.")
        assert "never time out" in await say(client, "recall", query="upload timeout", limit=1)
        edit(repo, "fares.py", "= 10", "= 5")
        assert "STALE" in await say(client, "about", target="fares.py")
        assert "now has `5`" in await say(client, "context", topic=fact)
        await say(client, "verify", ids=[fact])
        await say(client, "confirm", ids=[fact])
    memory = brain.show(fact).memory
    assert (memory.by, memory.actor, memory.stale) == ("test-agent", "agent", False)
    assert (memory.confirmations, memory.verifications, brain.list().total) == (1, 1, 2)


async def test_the_tools_are_few_small_and_harmless(somna, connect):
    [listed] = exchange(somna, {"id": 1, "method": "tools/list"})
    assert len(listed["result"]["tools"]) <= 10
    assert len(json.dumps(listed["result"]["tools"])) < 6000
    async with connect("mcp", "--read-only") as client:
        tools = (await client.list_tools()).tools
        assert all(tool.annotations.read_only_hint for tool in tools)
        with pytest.raises(Exception, match="no tool 'remember'"):
            await client.call_tool("remember", {"text": "x"})


async def test_a_bad_argument_is_named_and_nothing_is_done(repo, connect):
    async with connect() as client:
        for field, arguments in {
            "pinned": {"text": "x", "pinned": "perhaps"},
            "tags": {"text": "x", "tags": '["a", "b'},
            "colour": {"text": "x", "colour": "red"},
            "kind": {"text": "x", "kind": "rumour"},
            "text": {"text": "DB_PASSWORD=" + "swordfish"},
        }.items():
            assert f"`{field}`" in await say(client, "remember", fails=True, **arguments)
    assert not store_file(repo).exists()


async def test_values_that_come_as_strings_are_read_and_a_text_is_left_alone(brain, connect):
    async with connect() as client:
        spelled = {"pinned": "true", "private": "False", "importance": "0.9", "aliases": "[]"}
        await say(client, "remember", text='["a"]', title="5", tags='["x", "y"]', **spelled)
        await say(client, "remember", text="true", title="null", tags="[wip], soon", cites="")
        second, first = brain.list().memories
        await say(client, "confirm", ids=json.dumps([first.id, second.id]), wrong="false")
        await say(client, "confirm", ids=first.id)
        await say(client, "correct", id=second.id, text="[1]", append="true")
        add(brain, "It is true of all.")
        found = await say(client, "recall", query="true", limit="1", history="false")
        assert len(found.splitlines()) == 1
        assert "`limit`" in await say(client, "recall", fails=True, query="true", limit="1.5")
    assert (first.text, first.title, first.tags, first.aliases) == ('["a"]', "5", ["x", "y"], [])
    assert (first.pinned, first.private, first.importance) == (True, False, 0.9)
    assert (second.title, second.tags) == ("null", ["[wip], soon"])
    assert brain.show(first.id).memory.confirmations >= 1
    assert "true\n\n[1]" in texts(brain.list().memories)


def test_a_batch_is_answered_as_one(somna, brain):
    call = {"method": "tools/call", "params": {"name": "remember", "arguments": {"text": "One."}}}
    ping, notice = {"id": 3, "method": "ping"}, {"method": "notifications/initialized"}
    _, pings, too_long, mixed = exchange(
        somna,
        {"id": 1, "method": "initialize", "params": {"protocolVersion": "2025-03-26"}},
        [notice],
        [ping, notice],
        [ping] * 101,
        [{"id": 2, **call}, notice, 7, ping, {"id": 4, "method": "no/such"}],
    )
    assert (pings, too_long["error"]["code"]) == (
        [{"jsonrpc": "2.0", "id": 3, "result": {}}],
        -32600,
    )
    outcomes = [(each["id"], each.get("error", {}).get("code")) for each in mixed]
    assert outcomes == [(2, None), (None, -32600), (3, None), (4, -32601)]
    assert texts(brain.list().memories) == ["One."]


@pytest.mark.parametrize("flags", [(), ("-C", ".")])
async def test_it_outlives_a_folder_that_is_deleted_and_cloned_anew(brain, repo, connect, flags):
    async with connect(*flags, "mcp") as client:
        await say(client, "remember", text="Before.")
        shutil.rmtree(repo)
        assert f"{repo} is not a folder" in await say(client, "orient", fails=True)
        make_repo(repo)
        await say(client, "remember", text="After.")
    assert texts(brain.list().memories) == ["After."]


async def test_answers_are_bounded(brain, connect, fares):
    brain.remember_many(
        [
            NewMemory(f"Fare{n} " + "fare " * (200 if n < 49 else 6000), anchors=[fares])
            for n in range(50)
        ]
    )
    async with connect() as client:
        for answer in (
            await say(client, "recall", query="fare", limit=1000),
            await say(client, "about", target="."),
            await say(client, "context", topic=brain.list().memories[0].id, budget=10**6),
        ):
            assert 1000 < len(answer) < 25_000


@pytest.mark.parametrize("way", ["flag", "variable", "roots"])
async def test_the_project_is_found_from_anywhere(brain, repo, connect, tmp_path, way):
    async def roots(context):
        return ListRootsResult(roots=[Root(uri=repo.as_uri())])

    options = {
        "variable": {"env": {"CLAUDE_PROJECT_DIR": str(repo)}},
        "roots": {"mode": "legacy", "list_roots_callback": roots},
    }.get(way, {})
    folder = str(repo) if way == "flag" else "${workspaceFolder}"
    async with connect("-C", folder, "mcp", cwd=make_repo(tmp_path / "other"), **options) as client:
        await say(client, "remember", text="Here.")
    assert texts(brain.list().memories) == ["Here."]


async def test_no_store_is_made_in_the_home_folder(connect, tmp_path):
    async with connect(cwd=tmp_path, env={"HOME": str(tmp_path)}) as client:
        assert "not a project" in await say(client, "remember", fails=True, text="Lost.")


async def test_two_servers_write_while_dreams_run(brain, connect):
    add(brain, "First.")

    async def work(name):
        async with connect(name=name) as client:
            for n in range(15):
                await say(client, "remember", text=f"Note {name}{n} stands.")

    async def dream():
        while not writing.done():
            await asyncio.to_thread(brain.dream, full=True)

    writing = asyncio.gather(work("a"), work("b"))
    await asyncio.gather(writing, dream())
    assert brain.list(all=True).total == 31


def test_broken_lines_get_errors_and_all_is_answered_before_it_ends(somna, brain):
    call = {"name": "remember", "arguments": {"text": "Piped ☕"}}
    future = {"_meta": {"io.modelcontextprotocol/protocolVersion": "2099-01-01"}}
    answers = exchange(
        somna,
        "{nope",
        "[]",
        '"' + "x" * (9 << 20),
        {"id": 1, "method": "no/such"},
        {"method": "notifications/unknown"},
        {"id": 2, "method": "ping", "params": 7},
        {"id": 3, "method": "tools/list", "params": future},
        {"id": 4, "method": "initialize", "params": {"protocolVersion": "2024-11-05"}},
        {"id": 5, "method": "tools/call", "params": call},
    )
    codes = [answer["error"]["code"] for answer in answers[:6]]
    assert codes == [-32700, -32600, -32600, -32601, -32602, -32022]
    assert answers[6]["result"]["protocolVersion"] == "2024-11-05"
    assert (answers[7]["id"], texts(brain.list().memories)) == (5, ["Piped ☕"])


async def test_an_agent_works_through_a_chain_of_tasks(brain, connect):
    rfc = add(brain, "# Plan\n\nSign passes with Ed25519.\n\n- Keep them short.", kind="rfc")
    chain = [add(brain, text, status="todo") for text in ("Design.", "Build.", "Ship.")]
    for earlier, later in pairwise(chain):
        brain.link(later, earlier, "depends_on")
    brain.link(rfc, chain[0], "context_for")
    async with connect(name="builder") as client:
        for task in chain:
            assert re.findall(r"- \[(\w+)\]", await say(client, "tasks")) == [task]
            await say(client, "tasks", id=task, status="doing")
            assert brain.show(rfc).memory.text in await say(client, "context", topic=task)
            await asyncio.sleep(0.6)  # The clock counts whole seconds.
            await say(client, "tasks", id=task, status="done")
        assert await say(client, "tasks") == "No task is ready."
        await say(client, "correct", id=rfc, text="Shipped.", append=True)
    [worker] = brain.work().workers
    assert (worker.name, worker.actor, worker.seconds >= 3) == ("builder", "agent", True)
    assert brain.context(rfc).markdown.count("- Keep them short.\n\nShipped.") == 1


def test_an_id_that_is_used_again_is_answered_again(somna):
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "orient"}}
    assert [answer["id"] for answer in exchange(somna, *[call] * 3)] == [1, 1, 1]


async def test_an_agent_cites_code_and_settles_a_doubt(brain, repo, connect, fares):
    commit(repo)
    async with connect() as client:
        assert "no anchor" in await say(client, "remember", text="There is no OAuth flow.")
        [first] = brain.list().memories
        text = "There is no OAuth flow for riders."
        assert first.id in await say(client, "remember", text=text)
        await say(client, "remember", text=text, replaces=first.id, cites=["ride_fare"])
        write(repo, "oauth.py", "def begin_oauth_flow(rider): ...")
        edit(repo, "fares.py", "minutes", "span")
        raised = commit(repo, "feat: OAuth authorization")
        said = await say(client, "about", target="fares.py")
        assert f"(DOUBTED: Commit {raised[:7]}" in said
        assert "changed, but elsewhere" in said
        await say(client, "verify", commit=raised)
        assert "DOUBTED" not in await say(client, "recall", query="oauth")
    assert brain.list().total == 1


async def test_history_is_searched_and_handed_over_to_distil(brain, session, connect):
    ruling = "No, don't mock the ledger database in the refund tests."
    session("s1", ("typed", ruling))
    brain.scan()
    async with connect() as client:
        found = await client.call_tool("recall", {"query": "ledger", "history": True})
        assert f"> user: {ruling}" in found.content[0].text
        assert ruling in (await client.get_prompt("distil")).messages[0].content.text
        cited = {"text": "Use a real ledger.", "passage": "claude:s1/1", "quotation": ruling}
        assert "approval" in (await client.call_tool("remember", cited)).content[0].text
