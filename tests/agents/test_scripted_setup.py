"""`somna setup` for the hosts that load a script, or keep their settings in YAML."""

import pytest
import yaml

from somna.distilling.opencode import standalone
from somna_protocol.wiring import scripts
from support import SOMNA, write

FILES = {"hermes": ".hermes/config.yaml", "dsh": ".dsh/cordis.patch.yml"}
SHARED = ".pi/extensions/somna.js"


@pytest.fixture
def account(tmp_path, monkeypatch):
    (tmp_path / "account").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "account"))
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    return tmp_path / "account"


def tree(folder):
    found = (path for path in folder.rglob("*") if ".git" not in path.parts)
    return {path: path.is_file() and path.read_bytes() for path in found}


@pytest.mark.parametrize(
    ("host", "content"),
    [
        ("hermes", ""),
        ("hermes", "# Nothing yet"),
        ("hermes", "{}\n"),
        ("hermes", "\ufeff# Mine\r\n\r\n# The model\r\nmodel: é😀\r\n"),
        ("hermes", "---\nmodel: x\nnote: |\n  mcp_servers:\n...\n"),
        ("hermes", "mcp_servers:"),
        ("hermes", "mcp_servers:  # None\r\n#  x: {}\r\nmodel: x"),
        ("hermes", "a: 1\nmcp_servers: {}\n"),
        ("hermes", "mcp_servers: { x: {command: x} }\n"),
        ("hermes", "mcp_servers:\n    # Mine\n    x:\n        args:\n        - y\n\n# End"),
        ("dsh", "# Patches\n[]\n"),
        ("dsh", "[{id: hmr}]"),
        ("dsh", "# Mine\r\n- id: tools\r\n  config: {mode: !!js process.env.MODE}"),
        ("dsh", "\n  - insert:\n      - id: mine\n"),
    ],
)
def test_yaml_as_people_save_it_is_wired_and_restored(somna, account, home, host, content):
    write(account, FILES[host], content)
    before = tree(account)
    somna("setup", host)
    was, now = (
        yaml.load(each, yaml.BaseLoader) for each in (content, (account / FILES[host]).read_bytes())
    )
    if host == "hermes":
        server = {"command": str(SOMNA), "args": ["mcp"], "env": {"SOMNA_HOME": str(home)}}
        servers = (was or {}).get("mcp_servers") or {}
        assert now == {**(was or {}), "mcp_servers": {**servers, "somna": server}}
    else:
        assert now[2:] == was
        assert now[1] == {
            "insert": [{"id": "somna", "name": (account / ".dsh/somna.mjs").as_uri()}]
        }
    assert not somna.json("setup", host)["applied"]
    somna("setup", host, "--remove")
    assert tree(account) == before


@pytest.mark.parametrize(
    ("host", "content", "cause"),
    [
        ("hermes", "a: b\n\tc: d", "not YAML at line 2"),
        ("hermes", "mcp_servers: [x]", "not a mapping"),
        ("hermes", "mcp_servers: &all\n  x: {}\nother: *all\n", "by hand"),
        ("dsh", "id: tools", "not a list"),
    ],
)
def test_yaml_that_cannot_be_edited_is_left_alone(somna, account, host, content, cause):
    write(account, FILES[host], content)
    assert cause in " ".join(somna("setup", host, status=1).stdout.split())
    assert (account / FILES[host]).read_text() == content


@pytest.mark.parametrize(
    ("host", "mine"),
    [("hermes", {"mcp_servers": {"x": {"args": ["y"]}}, "z": "1"}), ("dsh", [{"id": "tools"}])],
)
def test_removal_follows_a_host_that_rewrote_its_file(somna, account, host, mine):
    file = account / FILES[host]
    write(account, FILES[host], yaml.safe_dump(mine))
    somna("setup", host)
    file.write_text(yaml.safe_dump(yaml.safe_load(file.read_text())))
    assert not somna.json("setup", host)["applied"]
    somna("setup", "--remove")
    assert file.read_text() == yaml.safe_dump(mine)


def test_dsh_keeps_no_row_for_an_adapter_that_is_gone(somna, account):
    somna("setup", "dsh")
    file = account / FILES["dsh"]
    file.write_text(file.read_text().replace('"id": "somna",', '"id": "somna", "config": {},'))
    somna("setup", "--remove")
    assert list(account.iterdir()) == []


def test_a_project_is_wired_and_restored(somna, repo, account):
    before = tree(repo)
    somna("setup", "pi", "opencode", "kimi", "--project")
    assert (repo / ".opencode/plugins/somna.js").read_text() == scripts.adapter(
        "opencode", ["somna"]
    )
    assert (repo / ".kimi-code/skills/somna/SKILL.md").exists()
    assert list(account.iterdir()) == []
    somna("setup", "--project", "--remove")
    assert tree(repo) == before


@pytest.mark.parametrize("host", ["dsh", "hermes", "openclaw"])
def test_a_host_without_project_settings_says_so(somna, repo, account, host):
    (account / f".{host}").mkdir()
    advice = f"has no project settings. Run `somna setup {host}`."
    assert advice in somna.error("setup", host, "--project", status=2)["message"]
    assert advice in somna("setup", "--project").stderr
    assert list(account.rglob("*")) == [account / f".{host}"]
    fixes = [check.get("fix") for check in somna.json("doctor")["checks"]]
    assert f"somna setup {host}" in fixes


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_adapter_of_another_release_is_refreshed_or_removed(somna, repo, account, newline):
    """Even in a clone, which has no record of who wrote it."""
    older = scripts.adapter("dsh", ["somna"]).replace("\n", newline)
    write(repo, SHARED, older)
    somna("setup", "pi", "--project")
    assert (repo / SHARED).read_text() == scripts.adapter("pi", ["somna"])
    write(repo, SHARED, scripts.adapter("pi", ["somna"]).replace("\n", newline))
    assert not somna.json("setup", "pi", "--project")["applied"]
    write(repo, SHARED, older)
    somna("setup", "pi", "--project", "--remove")
    assert not (repo / SHARED).exists()


def test_an_adapter_that_the_user_changed_stays(somna, repo, account):
    somna("setup", "pi", "--project")
    changed = (repo / SHARED).read_text().replace("5000", "9000")
    write(repo, SHARED, changed)
    assert "changed by you" in somna("setup", "pi", "--project").stdout
    somna("setup", "pi", "--project", "--remove")
    assert (repo / SHARED).read_text() == changed


@pytest.mark.parametrize(("said", "more"), [("1.19.5", []), ("opencode v2.2.5", ["--standalone"])])
def test_distilling_keeps_out_of_opencodes_service(tmp_path, monkeypatch, said, more):
    write(tmp_path, "opencode", f"#!/bin/sh\necho {said}\n")
    (tmp_path / "opencode").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert standalone() == more
