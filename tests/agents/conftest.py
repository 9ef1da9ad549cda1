import os
import re
import subprocess
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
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


class Listening:
    """`somna mcp --http`, on a free port."""

    def __init__(self, process):
        self.process = process
        self.said = process.stderr.readline() + process.stderr.readline()
        found = re.fullmatch(r"The bearer token is in (.+)\nServing .+ at (\S+)\n", self.said)
        assert found, self.said
        self.kept_in, self.url = found.groups()

    @property
    def token(self):
        return os.environ.get(self.kept_in) or Path(self.kept_in).read_text().strip()

    @asynccontextmanager
    async def connect(self, name="test-agent", query="", **options):
        headers = {"Authorization": f"Bearer {self.token}"}
        async with httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http:
            transport = streamable_http_client(self.url + query, http_client=http)
            info = Implementation(name=name, version="1")
            async with Client(transport, client_info=info, **options) as opened:
                yield opened


@pytest.fixture
def listen(repo):
    with ExitStack() as servers:

        def start(*flags):
            command, pipe = [SOMNA, "mcp", "--http", "0", *flags], subprocess.PIPE
            process = subprocess.Popen(command, cwd=repo, stdout=pipe, stderr=pipe, text=True)
            servers.enter_context(process)
            servers.callback(process.kill)
            return Listening(process)

        yield start
