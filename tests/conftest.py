import asyncio
import gc
import inspect
import json
import os
import shutil
import signal
import tempfile
import time

import pytest

from sessions import claude_session
from somna import Brain, SomnaError
from somna.encoder.profiles import DEFAULT_MODEL, FORMER_MODEL
from somna_cli.main import YOUNG_OBJECTS
from support import Cli, make_repo, write

_HOSTS = (
    *("GIT_", "XDG_", "CLAUDE_", "CODEX_", "GEMINI_", "CURSOR_"),
    *("OPENCODE_", "COPILOT_", "PI_CODING_", "DSH_", "ZCODE_", "KIMI_", "HERMES_", "OPENCLAW_"),
)
# Without cached bytecode, each of the many subprocesses would compile Somna anew.
_UNWANTED = ("EDITOR", "VISUAL", "PYTHONDONTWRITEBYTECODE")
_MEMORY = "/dev/shm"
FARES = """\
FREE_MINUTES = 10


def ride_fare(minutes):
    return max(minutes - FREE_MINUTES, 0) * 25
"""


def pytest_configure():
    # A background job starts with Ctrl-C ignored, and its children would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # As in the command, to save time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(YOUNG_OBJECTS)
    # Scratch files go to memory where there is room, since every commit waits for the disk.
    if "TMPDIR" not in os.environ and os.access(_MEMORY, os.W_OK):
        disk = os.statvfs(_MEMORY)
        if disk.f_bavail * disk.f_frsize > 4 << 30 and not disk.f_flag & os.ST_NOEXEC:
            os.environ["TMPDIR"] = tempfile.tempdir = _MEMORY


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """Run the tests that are coroutines."""
    if not inspect.iscoroutinefunction(pyfuncitem.obj):
        return None
    names = inspect.signature(pyfuncitem.obj).parameters
    test = pyfuncitem.obj(**{name: pyfuncitem.funcargs[name] for name in names})
    asyncio.run(asyncio.wait_for(test, 120))
    return True


@pytest.fixture(scope="session", autouse=True)
def scratch_account(tmp_path_factory, pytestconfig):
    """No test sees the real home, the real model cache, or the caller's settings."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("SOMNA_", *_HOSTS)) or name in _UNWANTED:
                patch.delenv(name)
        patch.setenv("HOME", str(tmp_path_factory.mktemp("account")))
        patch.setenv("HF_HUB_CACHE", str(pytestconfig.cache.mkdir("models")))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("SOMNA_MODEL", "none")
        patch.setenv("SOMNA_AUTO_DREAM", "0")
        patch.setenv("SOMNA_BY", "tester")
        yield


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("SOMNA_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("TZ", "UTC")
    time.tzset()
    return tmp_path / "home"


def pulled(name, scratch):
    """A real encoder's name. With no network its tests are skipped, except in CI."""
    try:
        with Brain(scratch, home=scratch, model=name) as brain:
            return brain.pull_model().model
    except SomnaError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(error.message)


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return pulled(DEFAULT_MODEL, tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def former_encoder(tmp_path_factory):
    """It comes as one ONNX file."""
    return pulled(FORMER_MODEL, tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def multilingual(tmp_path_factory):
    return pulled("multilingual", tmp_path_factory.mktemp("encoder"))


@pytest.fixture
def with_encoder(encoder, monkeypatch):
    monkeypatch.setenv("SOMNA_MODEL", encoder)


@pytest.fixture(params=["words", "encoder"])
def either_mode(request):
    if request.param == "encoder":
        request.getfixturevalue("with_encoder")


@pytest.fixture(scope="session")
def blank_repo(tmp_path_factory):
    folder = make_repo(tmp_path_factory.mktemp("blank") / "repo")
    for sample in folder.glob(".git/hooks/*.sample"):
        sample.unlink()
    return folder


@pytest.fixture
def repo(tmp_path, blank_repo):
    return shutil.copytree(blank_repo, tmp_path / "repo")


@pytest.fixture
def brain(repo, request):
    for mode in {"either_mode", "with_encoder"}.intersection(request.fixturenames):
        request.getfixturevalue(mode)  # A brain reads its environment when it is made.
    with Brain(repo) as opened:
        yield opened


@pytest.fixture
def somna(repo):
    return Cli(repo)


@pytest.fixture
def set_clock(monkeypatch):
    return lambda moment: monkeypatch.setenv("SOMNA_NOW", moment)


@pytest.fixture
def fares(repo):
    write(repo, "fares.py", FARES)
    return str(repo / "fares.py")


@pytest.fixture
def hook(somna, repo):
    """Run a hook as Claude Code does, and return the context that it adds."""

    def run(event, *flags, session="s1", env=None, **fields):
        sent = {"session_id": session, "cwd": str(repo), "hook_event_name": event, **fields}
        flags = flags if event == "SessionEnd" else ("--deadline", "60", *flags)  # A busy machine.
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
def session(repo, tmp_path, monkeypatch):
    """Write or extend a Claude Code transcript of the project, where `scan` will find it."""
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / ".claude"))

    def write_turns(name, *turns, folder=repo, at=None):
        return claude_session(tmp_path, folder, name, *turns, at=at)

    return write_turns
