"""Recall and remember against the bare encoder and a bare Python, in stores of three sizes."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import median, quantiles

import peers
from scratch import line, race
from somna import Brain, NewMemory
from wire import Client

QUESTIONS = 200
PROCESSES = 15
SOMNA = str(Path(sys.executable).with_name("somna"))
BARE_PYTHON = "import sqlite3, msgspec, argparse, pathlib"
BARE_ENCODER = """
import sys, numpy, onnxruntime, tokenizers
tokenizer = tokenizers.Tokenizer.from_file(sys.argv[1])
tokenizer.padding = None
ids = numpy.array([tokenizer.compile().encode(sys.argv[3]).ids])
inputs = dict(input_ids=ids, attention_mask=ids * 0 + 1, token_type_ids=ids * 0)
session = onnxruntime.InferenceSession(sys.argv[2])
session.run(None, {each.name: inputs[each.name] for each in session.get_inputs()})
"""

Figures = dict[str, str]


def report(texts: Sequence[str], sizes: Sequence[int], model: str) -> Iterator[str]:
    """The questions and the later memories are sentences that no store holds."""
    if len(texts) < max(sizes) + 2 * QUESTIONS:
        raise SystemExit(f"There are only {len(texts):,} sentences. Give smaller --sizes.")
    subprocess.run([sys.executable, "-m", "compileall", "-q", *_packages()], check=True)
    columns = [_measure(texts[:size], texts[-2 * QUESTIONS :], model) for size in sizes]
    yield line("memories", *(f"{size:,}" for size in sizes))
    yield from (line(name, *(column[name] for column in columns)) for name in columns[0])


def _packages() -> list[str]:
    return [str(Path(__file__).parent.parent / name) for name in ("engine", "protocol", "tui")]


def _measure(stored: Sequence[str], others: Sequence[str], model: str) -> Figures:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "project")
        subprocess.run(["git", "init", "-q", root], check=True)
        for source in sorted(Path(json.__file__).parent.glob("*.py")):  # Code to anchor to.
            (root / source.name).write_bytes(source.read_bytes())
        os.environ.update(SOMNA_HOME=f"{scratch}/home", SOMNA_MODEL=model, SOMNA_AUTO_DREAM="0")
        with Brain(root) as brain:
            brain.pull_model()
            encoder = peers.encoder_of(model)
            start = time.perf_counter()
            encoded = encoder.encode_passages(stored, lambda done, total: None)
            middle = time.perf_counter()
            brain.remember_many([NewMemory(text) for text in stored])
            bulk = (time.perf_counter() - middle) / (middle - start)
            warm = _warm(brain, peers.index(stored, model, encoded), others[:QUESTIONS], model)
        return {
            **warm,
            **_cold(root, others[QUESTIONS:], model),
            "bulk load / encoding": f"{bulk:.2f}x",
            "server's peak memory": f"{_peak(root, others[:QUESTIONS]):.0f} MB",
        }


def _warm(brain: Brain, rivals: dict[str, peers.Peer], asked: Sequence[str], model: str) -> Figures:
    encoder = peers.encoder_of(model)
    brain.recall("warm up")
    times = race(
        len(asked),
        encoding=lambda turn: encoder.encode_question(asked[turn]),
        somna=lambda turn: brain.recall(asked[turn]),
    )
    for name, rival in rivals.items():  # Apart, since they would empty the processor's caches.
        times |= race(len(asked), **{name: partial(_put, rival, asked)})
    slow = quantiles(times["somna"], n=20)[-1]
    unit = median(times["encoding"])
    return {
        "encoding a question": f"{unit:.1f} ms",
        "warm recall / encoding": f"{median(times['somna']) / unit:.2f}x",
        "  its p95 / its median": f"{slow / median(times['somna']):.2f}x",
        **{f"  {name} / encoding": f"{median(times[name]) / unit:.2f}x" for name in rivals},
    }


def _put(rival: peers.Peer, asked: Sequence[str], turn: int) -> None:
    rival(asked[turn])


def _cold(root: Path, texts: Sequence[str], model: str) -> Figures:
    """Each `remember` follows another process's write."""
    found = peers.encoder_of(model).files

    def run(*command: str | Path, **variables: str) -> None:
        subprocess.run(
            command, cwd=root, env=os.environ | variables, capture_output=True, check=True
        )

    python = (sys.executable, "-c")
    times = race(
        PROCESSES,
        python=lambda turn: run(*python, BARE_PYTHON),
        words=lambda turn: run(SOMNA, "recall", "--", texts[turn], SOMNA_MODEL="none"),
        encoder=lambda turn: run(*python, BARE_ENCODER, found.tokenizer, found.graph, texts[turn]),
        recall=lambda turn: run(SOMNA, "recall", "--", texts[turn]),
        remember=lambda turn: run(SOMNA, "remember", f"`py_scanstring`: {texts[-1 - turn]}"),
    )

    def ratio(own: str, other: str) -> str:
        return f"{median(times[own]) / median(times[other]):.2f}x"

    return {
        "new process / bare encoder": ratio("recall", "encoder"),
        "words only / bare Python": ratio("words", "python"),
        "remember / recall": ratio("remember", "recall"),
    }


def _peak(root: Path, asked: Sequence[str]) -> float:
    """Of `somna lsp`, over these recalls and a write."""
    server = Client(root)
    try:
        server.call("initialize", capabilities={})
        for query in asked:
            server.call("memory/recall", query=query)
        server.call("memory/remember", text=asked[0])
        server.call("memory/recall", query=asked[1])
        status = Path(f"/proc/{server.process.pid}/status").read_text()
    finally:
        server.close()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024
