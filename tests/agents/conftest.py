import os
from contextlib import asynccontextmanager

import pytest
from mcp import Client, StdioServerParameters
from mcp_types import Implementation

from support import SOMNA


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
