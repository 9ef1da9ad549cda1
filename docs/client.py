import json
from subprocess import PIPE, Popen
from typing import Any


def call(server: Any, method: str, **params: object) -> Any:
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()
    server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    server.stdin.flush()
    while True:  # Pass over notifications.
        length = int(server.stdout.readline().split(b":")[1])
        server.stdout.readline()
        if "method" not in (message := json.loads(server.stdout.read(length))):
            return message["result"]


with Popen(["somna", "lsp"], stdin=PIPE, stdout=PIPE) as server:
    call(server, "initialize", capabilities={}, initializationOptions={"agent": "my-agent"})
    call(server, "memory/remember", text="Prices are stored in cents.")
    print(call(server, "memory/recall", query="how are prices kept?")["hits"][0]["memory"]["text"])
