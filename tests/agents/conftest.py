import json
import os
from contextlib import asynccontextmanager

import pytest
from mcp import Client, StdioServerParameters
from mcp_types import Implementation

from support import SOMNA


@pytest.fixture
def hook(somna, repo):
    """Run a hook as Claude Code does, and return the context that it adds."""

    def run(event, *flags, session="s1", env=None, **fields):
        sent = {"session_id": session, "cwd": str(repo), "hook_event_name": event, **fields}
        done = somna("hook", event, *flags, stdin=json.dumps(sent), env=env)
        assert done.stderr == ""
        if not done.stdout:
            return ""
        answer = json.loads(done.stdout)
        assert answer.keys() == {"hookSpecificOutput"}
        assert answer["hookSpecificOutput"]["hookEventName"] == sent["hook_event_name"]
        return answer["hookSpecificOutput"]["additionalContext"]

    return run


@pytest.fixture
def connect(repo):
    """The official client, on a real process."""

    @asynccontextmanager
    async def client(*arguments, cwd=repo, name="test-agent", env=None, **options):
        server = StdioServerParameters(
            command=str(SOMNA), args=[*arguments] or ["mcp"], cwd=cwd, env=os.environ | (env or {})
        )
        info = Implementation(name=name, version="1")
        async with Client(server, client_info=info, **options) as opened:
            yield opened

    return client
