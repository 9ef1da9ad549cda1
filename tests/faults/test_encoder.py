"""A hub that fails, and an encoder whose files are damaged. Recall goes on with words alone."""

import hashlib
import shutil
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from somna import Brain
from somna.encoder import files
from somna.encoder.download import download
from somna.encoder.profiles import DEFAULT_MODEL, KNOWN
from somna.setup import project as setup
from support import add, fails, recalled, unprivileged

GPS = "GPS traces are deleted 30 days after a ride ends"
REWORDED = "how long do we keep location data?"
GRAPH = files.GRAPHS[0]
DAMAGES = {
    "truncated": lambda file: file.write_bytes(file.read_bytes()[: file.stat().st_size // 2]),
    "overwritten": lambda file: file.write_bytes(b"<html>Sign in to use this network</html>"),
    "zeroed": lambda file: file.write_bytes(bytes(file.stat().st_size)),
    "emptied": lambda file: file.write_bytes(b""),
    "missing": lambda file: file.unlink(),
}


class Hub(BaseHTTPRequestHandler):
    """Serves the default model, in the manner that its server's `mood` names."""

    def do_HEAD(self):
        self.content = self.server.contents.get(self.path.split("/", 5)[-1])
        if self.content is None:
            self.send_error(404)
        elif self.server.mood == "mute":
            self.server.over.wait()
        else:
            self.send_response(200)
            self.send_header("Content-Length", str(len(self.content)))
            self.send_header("ETag", hashlib.sha256(self.content[:9999]).hexdigest())
            self.send_header("X-Repo-Commit", KNOWN[DEFAULT_MODEL].revision)
            self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        rest, mood = self.content or b"", self.server.mood
        with suppress(OSError):
            for _ in range(20 if mood == "slow" and len(rest) > 1 << 20 else 0):
                self.wfile.write(rest[: 1 << 15])
                rest = rest[1 << 15 :]
                self.server.over.wait(0.1)
            self.wfile.write(rest[:100_000] if mood == "stalling" else rest)
        if mood == "stalling" and rest:
            self.server.over.wait()

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def contents(encoder):
    return {file: (files.snapshot(encoder) / file).read_bytes() for file, _ in KNOWN[encoder].pins}


@pytest.fixture(scope="module")
def converted(encoder):
    return files.converted(encoder)


@pytest.fixture(scope="module")
def onnx_contents(former_encoder):
    found = files.find(former_encoder)
    return {GRAPH: found.graph.read_bytes(), files.TOKENIZER: found.tokenizer.read_bytes()}


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.delenv("SOMNA_MODEL")
    yield tmp_path / "cache"
    shutil.rmtree(tmp_path / "cache", ignore_errors=True)


@pytest.fixture
def hub(contents, cache, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.contents, server.mood, server.over = contents, "well", threading.Event()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.over.set()
        server.shutdown()


@pytest.fixture
def folder(onnx_contents, cache, tmp_path):
    yield lay_out(onnx_contents, tmp_path / "model")
    shutil.rmtree(tmp_path / "model")


def lay_out(contents, folder):
    (folder / "onnx").mkdir(parents=True, exist_ok=True)
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    return folder


def snapshot():
    return files.snapshot(DEFAULT_MODEL)


def check_it_goes_on_and_names_the_fix(repo, model, culprit):
    notices = []
    with Brain(repo, model=model, on_notice=notices.append) as brain:
        add(brain, GPS)
        assert recalled(brain, "GPS") == [GPS]
        [notice] = [each for each in notices if "words alone" in each]
        [check] = [each for each in brain.doctor().checks if each.name == "encoder"]
        for said in (notice, brain.status().model_note, check.detail):
            assert culprit.rpartition("/")[2] in said
            assert "`somna model pull`" in said


def check_a_pull_catches_up(brain):
    assert brain.pull_model().encoded == 1
    assert brain.status().stores[0].unencoded == 0
    assert recalled(brain, REWORDED) == [GPS]


def test_init_goes_on_when_the_hub_refuses(cache, somna, monkeypatch):
    with socket.socket() as nobody_listens:
        nobody_listens.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{nobody_listens.getsockname()[1]}")
        done = somna("init")
    for words in ("by words alone", "out of reach", "`somna model pull` tries again"):
        assert words in done.stdout
    assert done.stderr == ""


def test_a_model_that_cannot_be_converted_is_refused_before_its_weights_come(hub, cache, somna):
    hub.contents = {**hub.contents, files.CONFIG: b'{"model_type": "mpnet"}'}
    done = somna("model", "pull", "some/other", status=1)
    assert "its architecture, mpnet, is not supported" in done.stderr
    assert not list(cache.rglob(files.SAFETENSORS))


@pytest.mark.parametrize("mood", ["mute", "stalling"])
def test_init_gives_up_on_a_silent_hub_and_a_pull_catches_up(hub, cache, repo, monkeypatch, mood):
    monkeypatch.setattr(setup, "PATIENCE_SECONDS", 0.5)
    monkeypatch.setenv("HF_HUB_DOWNLOAD_TIMEOUT", "300")
    hub.mood = mood
    with Brain(repo) as brain:
        result = brain.init()
        assert (result.created, result.model) == (True, None)
        assert "sent nothing" in result.model_note
        assert list(cache.rglob("*.incomplete")) == []
        add(brain, GPS)
        hub.mood = "well"
        check_a_pull_catches_up(brain)


def test_a_slow_download_is_waited_for_and_so_is_another_process_at_it(hub):
    hub.mood, shares = "slow", []

    def advance(done, total):
        shares.append(done / total)

    def fetch(_):
        download(DEFAULT_MODEL, advance, again=False, patience=1.5)

    with ThreadPoolExecutor() as pool:
        list(pool.map(fetch, range(2)))
    files.require_hashes(DEFAULT_MODEL, snapshot(), KNOWN[DEFAULT_MODEL].pins)
    assert min(shares) < 0.01
    assert max(shares) == 1


@pytest.mark.parametrize("damage", ["truncated", "overwritten", "missing"])
@pytest.mark.parametrize("file", [files.GRAPH, files.WEIGHTS, files.TOKENIZER, files.MANIFEST])
def test_damage_in_the_cache_costs_a_notice(converted, cache, repo, file, damage):
    DAMAGES[damage](shutil.copytree(converted, files.converted(DEFAULT_MODEL)) / file)
    check_it_goes_on_and_names_the_fix(repo, DEFAULT_MODEL, file)


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("file", [GRAPH, files.TOKENIZER])
def test_damage_in_a_folder_costs_a_notice(folder, repo, file, damage):
    DAMAGES[damage](folder / file)
    check_it_goes_on_and_names_the_fix(repo, str(folder), file)


def test_a_pull_mends_the_cache(hub, repo):
    """Without its links it looks empty, and the client would link the damaged files again."""
    with Brain(repo) as brain:
        brain.pull_model()
        DAMAGES["truncated"](snapshot() / files.SAFETENSORS)
        shutil.rmtree(snapshot())
        DAMAGES["zeroed"](files.converted(DEFAULT_MODEL) / files.WEIGHTS)
        add(brain, GPS)
        check_a_pull_catches_up(brain)


def test_a_pull_replaces_a_file_that_stands_in_the_place_of_a_link(hub, contents, repo):
    DAMAGES["overwritten"](lay_out(contents, snapshot()) / files.TOKENIZER)
    with Brain(repo) as brain:
        add(brain, GPS)
        check_a_pull_catches_up(brain)


def test_weights_that_are_not_the_pinned_ones_are_never_used(hub, contents, repo):
    weights = contents[files.SAFETENSORS]
    hub.contents = contents | {files.SAFETENSORS: weights[:-1] + bytes([weights[-1] ^ 1])}
    with Brain(repo) as brain, fails("model_unavailable", "damaged model.safetensors"):
        brain.pull_model()
    assert files.find(DEFAULT_MODEL) is None


def test_both_ways_back_from_a_broken_folder(converted, folder, onnx_contents, repo):
    shutil.copytree(converted, files.converted(DEFAULT_MODEL))
    with Brain(repo) as brain:
        brain.pull_model(str(folder))
        DAMAGES["missing"](folder / GRAPH)
        add(brain, GPS)
        with fails("model_unavailable", "Put sound files there"):
            brain.pull_model()
        lay_out(onnx_contents, folder)
        check_a_pull_catches_up(brain)
        DAMAGES["missing"](folder / GRAPH)
        brain.pull_model("default")
        assert brain.status().model == DEFAULT_MODEL


def test_a_whole_file_that_does_not_load_costs_a_notice(folder, repo):
    (folder / files.TOKENIZER).write_text("{}")
    notices = []
    with Brain(repo, model=str(folder), on_notice=notices.append) as brain:
        add(brain, GPS)
        assert recalled(brain, "GPS") == [GPS]
        [check] = [each for each in brain.doctor().checks if each.name == "encoder"]
    assert (check.state, "Put sound files there" in check.detail) == ("failure", True)
    assert sum("does not load" in notice for notice in notices) == 1


def test_a_file_that_may_not_be_read_never_costs_a_write(folder, repo):
    (folder / GRAPH).chmod(0)
    done = unprivileged(repo)("remember", GPS, env={"SOMNA_MODEL": str(folder)})
    assert "cannot be read" in done.stderr
    assert "words alone" in done.stderr
