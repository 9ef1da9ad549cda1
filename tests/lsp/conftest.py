import pytest

from support import commit, write
from wire import Client

FARES = """\
MAX_CENTS = 1500


def compute_fare(minutes):
    return min(minutes * 20, MAX_CENTS)


class Ledger:
    def get(self, key):
        return self.rows[key].amount * 100
"""


class Editor(Client):
    def start(self, root, capabilities=None, **params):
        self.root = root
        params = {"rootUri": root.as_uri(), "capabilities": capabilities or {}, **params}
        self.capabilities = self.call("initialize", processId=None, **params)["capabilities"]
        self.notify("initialized")
        return self

    def open(self, path, text=None):
        uri = path if "://" in path or path.startswith("untitled") else (self.root / path).as_uri()
        text = (self.root / path).read_text() if text is None else text
        item = {"uri": uri, "languageId": "", "version": 1, "text": text}
        self.notify("textDocument/didOpen", textDocument=item)
        return uri

    def edit(self, uri, version, **change):
        document = {"uri": uri, "version": version}
        self.notify("textDocument/didChange", textDocument=document, contentChanges=[change])

    def about(self, method, uri, **params):
        return self.call(f"textDocument/{method}", textDocument={"uri": uri}, **params)

    def hover(self, uri, line, character):
        found = self.about("hover", uri, position={"line": line, "character": character})
        return found and found["contents"]["value"]

    def diagnostics(self, uri, version, count):
        def is_wanted(params):
            return (params["uri"], params.get("version"), len(params["diagnostics"])) == wanted

        wanted = (uri, version, count)
        return self.told("textDocument/publishDiagnostics", is_wanted)["diagnostics"]

    def error(self, method, **params):
        return self.answer(self.ask(method, **params))["error"]


@pytest.fixture
def spawn(repo):
    started = []

    def start(*flags, folder=repo, **options):
        started.append(Editor(folder, *flags, **options))
        return started[-1]

    yield start
    for client in started:
        client.close()
        assert b"Traceback" not in client.errors


@pytest.fixture
def editor(spawn, repo):
    return spawn().start(repo)


@pytest.fixture
def fares(repo):
    write(repo, "fares.py", FARES)
    commit(repo)
    return FARES
