"""Time `somna lsp` against the work that it cannot avoid.

    OPENBLAS_NUM_THREADS=1 python bench/server.py FOLDER [FOLDER ...]

The store has 10,000 sentences from the folders' Python files, and 20 memories of the functions of
a 2,000-line file, which is the start of the standard library's argparse.py. Times are medians, and
include the client's own JSON. Each edit is new to the server, and makes one memory stale.
The variable gives the library the one thread that the `somna` command gives itself.
"""

import argparse
import ast
import os
import random
from operator import sub
from pathlib import Path
from statistics import median

from tree_sitter import QueryCursor

from scratch import race, rows, scratch_brain, sentences
from somna import Brain, NewMemory
from somna.code.grammar import grammar_for
from somna.code.languages import language_of
from somna.code.limits import Budget
from somna.encoder import files
from somna.encoder.model import load
from somna.encoder.profiles import DEFAULT_MODEL
from somna.text.secrets import find_secret
from wire import Client

MEMORIES = 10_000
LINES = 2000
ANCHORED = 20
EDITS = 60


def time_recall(brain: Brain, client: Client) -> None:
    found = files.find(DEFAULT_MODEL)
    assert found
    encoder = load(found)
    asked = [row["query"] for row in rows(Path(__file__).parent / "data/devmem/queries.jsonl")] * 3
    took = race(
        len(asked),
        encode=lambda turn: encoder.encode_question(asked[turn]),
        library=lambda turn: brain.recall(asked[turn]),
        server=lambda turn: client.call("memory/recall", query=asked[turn]),
    )
    added = median(map(sub, took["server"], took["library"]))
    print(*(f"{name} {median(times):.2f} ms" for name, times in took.items()), sep=", ")
    print(f"  the round trip adds {added:.2f} ms, {added / median(took['encode']):.2f}x encoding")


def time_editing(client: Client, file: Path, functions: list[ast.FunctionDef]) -> None:
    lines, language = file.read_text().split("\n"), language_of(file.name)
    assert language
    grammar, document = grammar_for(language), {"uri": file.as_uri()}
    versions = iter(range(2, 10**6))

    def edit(turn: int) -> int:
        version, last = next(versions), functions[turn % ANCHORED].body[-1]
        added = " " * last.col_offset + f"count = {version}"
        text = "\n".join([*lines[: last.lineno - 1], added, *lines[last.lineno - 1 :]])
        changed = {**document, "version": version}
        client.notify(
            "textDocument/didChange", textDocument=changed, contentChanges=[{"text": text}]
        )
        return version

    def diagnose(version: int) -> None:
        told = client.told("textDocument/publishDiagnostics", lambda p: p["version"] == version)
        assert [each["code"] for each in told["diagnostics"]] == ["stale"]

    def hover(turn: int) -> None:
        function = functions[turn % ANCHORED]
        at = {"line": function.lineno - 1, "character": function.col_offset + 5}
        assert client.call("textDocument/hover", textDocument=document, position=at)

    def both(turn: int) -> None:
        version = edit(turn)
        hover(turn)
        diagnose(version)

    opened = {**document, "languageId": "python", "version": 1, "text": file.read_text()}
    client.notify("textDocument/didOpen", textDocument=opened)
    content = file.read_bytes()
    took = race(
        EDITS,
        parse=lambda turn: QueryCursor(grammar.definitions).matches(
            grammar.parse(content, Budget()).root_node
        ),
        diagnostics=lambda turn: diagnose(edit(turn)),
        hover=hover,
        both=both,
    )
    parse = median(took["parse"])
    print(f"parse and query {parse:.1f} ms")
    names = {
        "diagnostics": "edit to diagnostics",
        "hover": "hover",
        "both": "edit, and hover at once",
    }
    for key, name in names.items():
        print(f"  {name}: {median(took[key]):.1f} ms, {median(took[key]) / parse:.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folders", type=Path, nargs="+")
    texts = [text for text in sentences(parser.parse_args().folders) if not find_secret(text)]
    source = Path(argparse.__file__).read_text()
    nodes = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef)]
    end = min(node.lineno for node in nodes if node.lineno > LINES and node.col_offset <= 4) - 1
    kept = [n for n in nodes if n.lineno < end and n.col_offset <= 4 and len(n.body) > 2]
    functions = random.Random(1).sample(kept, ANCHORED)
    with scratch_brain(None) as brain:
        root = Path(brain.status().root)
        brain.remember_many([NewMemory(text) for text in random.Random(1).sample(texts, MEMORIES)])
        (root / "big.py").write_text("\n".join(source.split("\n")[:end]))
        for node in functions:
            brain.remember(f"Mind line{node.lineno}.", anchors=[f"big.py:{node.lineno}"])
        client = Client(root, env=os.environ | {"SOMNA_HOME": str(root / "home")})
        try:
            client.call("initialize", rootUri=root.as_uri(), capabilities={})
            time_recall(brain, client)
            time_editing(client, root / "big.py", functions)
        finally:
            client.close()


if __name__ == "__main__":
    main()
