"""`somna setup` and `somna doctor`, in a scratch home."""

import json
import runpy
import sqlite3
import subprocess
import tomllib
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from somna_protocol.wiring import entries, jsonc
from somna_protocol.wiring.entries import Entry, Scaffold
from somna_protocol.wiring.hosts import HOSTS
from somna_protocol.wiring.site import SKILL, windows_line
from support import SOMNA, add, store_file, write

MINE = {
    ".claude.json": '{"projects":{},"mcpServers":{"x":{"env":{"KEY":"hidden"}}}}',
    ".claude/settings.json": '{\n\t"hooks": {"SessionStart": [\n\t\t{"hooks": []} // mine\n\t]}\n}',
    ".codex/config.toml": '# Mine\r\nmodel = "x"\r\n\r\n[mcp_servers.x]\r\ncommand = "x"',
    ".gemini/settings.json": "\ufeff{\r\n}\r\n",
    ".cursor/mcp.json": "// Nothing yet",
    ".cursor/hooks.json": '{"hooks":{"stop":[],\n"sessionEnd":[ /* none */ ] }}',
    ".codex/hooks.json": "",
    ".copilot/mcp-config.json": '{"mcpServers": {}}',
    ".zcode/cli/config.json": '{\r\n\t"hooks": {"events": {"Stop": []}}\r\n}',
    ".config/Code/User/mcp.json": '{"servers": {}}\n',
    ".config/zed/settings.json": '// Zed\n{\n  "theme": "a//b", /* c */\n  "vim_mode": true,\n}\n',
    ".config/opencode/opencode.jsonc": '{\n  "mcp": {"servers": {\n    // none yet\n  }}\n}',
}


@pytest.fixture
def account(tmp_path, monkeypatch):
    (tmp_path / "account").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "account"))
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    return tmp_path / "account"


def tree(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def states(somna, **options):
    return {c["name"]: c["state"] for c in somna.json("doctor", **options)["checks"]}


@pytest.mark.parametrize("files", [{}, MINE], ids=["new", "hand-written"])
def test_every_host_is_wired_once_and_unwired_to_the_byte(somna, account, files):
    for name, content in files.items():
        write(account, name, content)
    before = tree(account)
    shown = somna("setup", *HOSTS, "--skill", "--dry-run").stdout
    assert (tree(account), "hidden" in shown) == (before, False)
    assert somna("setup", *HOSTS, "--skill").stdout == shown
    wired = tree(account)
    assert {states(somna)[host.title] for host in HOSTS.values()} == {"ok"}
    assert not somna.json("setup", "--skill")["applied"]
    assert tree(account) == wired
    assert json.loads((account / ".claude.json").read_text())["mcpServers"]["somna"]["args"] == [
        "mcp"
    ]
    codex = tomllib.loads((account / ".codex/config.toml").read_text())
    assert codex["mcp_servers"]["somna"]["command"] == str(SOMNA)
    somna("setup", "--remove")
    assert tree(account) == before


def test_the_hook_that_is_registered_runs(somna, brain, repo, account):
    add(brain, "Alpha.")
    somna("setup", "claude")
    hooks = json.loads((account / ".claude/settings.json").read_text())["hooks"]
    command = hooks["SessionStart"][0]["hooks"][0]["command"]
    assert b"Alpha." in subprocess.check_output(command, shell=True, cwd=repo, input=b"{}")


def test_only_installed_hosts_are_wired_unasked(somna, account):
    (account / ".gemini").mkdir()
    assert "gemini" in {file["host"] for file in somna.json("setup")["files"]}
    assert not (account / ".config/zed").exists()
    assert "no host" in somna.error("setup", "vim", status=2)["message"]


def test_what_came_later_survives_removal(somna, account):
    somna("setup", "claude", "codex")
    settings = json.loads((account / ".claude/settings.json").read_text())
    settings["hooks"]["SessionEnd"].append({"hooks": [{"command": "mine"}]})
    settings["hooks"]["SessionStart"][0]["hooks"].append({"command": "mine"})
    settings["hooks"]["PostToolUse"][0]["hooks"][0]["timeout"] = 99
    write(account, ".claude/settings.json", json.dumps(settings, indent=4))
    later = '\n# Trust\n[projects."/a"]\ntrust = true\n'
    write(account, ".codex/config.toml", (account / ".codex/config.toml").read_text() + later)
    somna("setup", "--remove")
    left = json.loads((account / ".claude/settings.json").read_text())
    assert left == {
        "hooks": {e: [{"hooks": [{"command": "mine"}]}] for e in ("SessionStart", "SessionEnd")}
    }
    assert (account / ".codex/config.toml").read_text() == later


@pytest.mark.parametrize(
    ("host", "name", "content"),
    [
        ("zed", ".config/zed/settings.json", '{"a": 1 "b": 2}'),
        ("zed", ".config/zed/settings.json", '{"context_servers": []}'),
        ("codex", ".codex/config.toml", "model = "),
        ("codex", ".codex/config.toml", "mcp_servers = {}"),
    ],
)
def test_a_file_that_cannot_be_edited_is_left_alone(somna, account, host, name, content):
    write(account, name, content)
    assert "left as it is" in somna("setup", host, "gemini", status=1).stdout
    assert (account / name).read_text() == content
    assert "somna" in (account / ".gemini/settings.json").read_text()


def test_the_users_own_entry_is_neither_replaced_nor_removed(somna, account):
    own = '{"context_servers": {"somna": {"command": "uvx"}}}'
    write(account, ".config/zed/settings.json", own)
    assert "is yours" in somna("setup", "zed").stdout
    somna("setup", "--remove")
    assert (account / ".config/zed/settings.json").read_text() == own


def test_a_somna_that_has_moved_is_noticed_and_rewired(somna, repo, account, tmp_path):
    (tmp_path / "old place").mkdir()
    (old := tmp_path / "old place" / "somna").symlink_to(SOMNA)
    subprocess.run([old, "setup", "claude"], check=True, capture_output=True)
    assert states(somna)["Claude Code"] == "warning"
    somna("setup", "claude")
    settings = (account / ".claude/settings.json").read_text()
    assert (settings.count("hook SessionStart"), "old place" in settings) == (1, False)


def test_a_projects_files_name_no_path_of_this_machine(somna, repo, account):
    somna("setup", "claude", "--project")
    assert json.loads((repo / ".mcp.json").read_text())["mcpServers"]["somna"]["command"] == "somna"
    assert list(account.iterdir()) == []


def check_of(somna, host):
    [check] = [c for c in somna.json("doctor")["checks"] if c["name"] == HOSTS[host].title]
    return check


def test_a_hosts_variable_moves_what_the_host_looks_for_there(somna, account, monkeypatch):
    for variable in ("GEMINI_CLI_HOME", "COPILOT_HOME", "CURSOR_CONFIG_DIR"):
        monkeypatch.setenv(variable, str(account / variable))
    somna("setup", "gemini", "copilot", "cursor")
    assert {path.relative_to(account).as_posix() for path in account.rglob("*.json")} == {
        "GEMINI_CLI_HOME/.gemini/settings.json",
        *("COPILOT_HOME/mcp-config.json", "COPILOT_HOME/hooks/somna.json"),
        *(".cursor/mcp.json", ".cursor/hooks.json"),
    }


@pytest.mark.parametrize(
    ("host", "name", "content"),
    [
        ("claude", ".claude/settings.json", '\ufeff{"disableAllHooks": true, // Quiet\r\n}'),
        ("codex", ".codex/config.toml", "\ufeff[features]\r\nhooks = false\r\n"),
        ("gemini", ".gemini/settings.json", '{"hooksConfig": {"enabled": false}}'),
        ("copilot", ".copilot/settings.json", '{"disableAllHooks": true}'),
        ("zcode", ".zcode/cli/config.json", '{"hooks": {"enabled": false}}'),
    ],
)
def test_hooks_that_are_switched_off_are_named_and_stay_off(somna, account, host, name, content):
    write(account, name, content)
    assert "switch hooks off" in somna("setup", host).stderr
    check = check_of(somna, host)
    assert (check["state"], str(account / name) in check["detail"]) == ("warning", True)


def test_a_projects_switch_counts_before_the_users(somna, repo, account):
    write(account, ".claude/settings.json", '{"disableAllHooks": true}')
    write(repo, ".claude/settings.local.json", '{"disableAllHooks": false}')
    somna("setup", "claude")
    assert check_of(somna, "claude")["state"] == "ok"


def test_zcode_keeps_hooks_on_for_those_that_came_later(somna, account):
    somna("setup", "zcode")
    config = json.loads((file := account / ".zcode/cli/config.json").read_text())
    config["hooks"]["events"]["Stop"].append(mine := {"hooks": [{"command": "mine"}]})
    file.write_text(json.dumps(config))
    somna("setup", "--remove")
    assert json.loads(file.read_text()) == {"hooks": {"enabled": True, "events": {"Stop": [mine]}}}


@pytest.mark.parametrize("flag", ["--skill", "--remove"])
def test_codex_loses_the_skill_in_its_former_place(somna, account, flag):
    write(account, ".codex/skills/somna/SKILL.md", SKILL)
    somna("setup", "codex", flag)
    left = [path.relative_to(account).as_posix() for path in account.rglob("SKILL.md")]
    assert left == ([".agents/skills/somna/SKILL.md"] if flag == "--skill" else [])


@pytest.mark.parametrize(
    ("host", "name", "content"),
    [
        ("claude", ".claude/settings.json", '{"enabledPlugins": {"somna@somna": true}}'),
        ("codex", ".codex/config.toml", '[plugins."somna@somna"]\nenabled = true\n'),
        ("gemini", ".gemini/extensions/somna/gemini-extension.json", "{}"),
    ],
)
def test_a_plugin_that_works_replaces_the_settings(
    somna, account, monkeypatch, host, name, content
):
    write(account, name, content)
    before = tree(account)
    assert "not on the PATH" in check_of(somna, host)["detail"]
    assert somna.json("setup", host)["applied"]
    monkeypatch.setenv("PATH", f"{SOMNA.parent}:/usr/bin:/bin")
    assert "twice" in check_of(somna, host)["detail"]
    somna("setup", host)
    assert (tree(account), check_of(somna, host)["detail"]) == (before, "Wired by the plugin.")


def test_a_plugin_that_is_not_on_everywhere_replaces_nothing(somna, repo, account, monkeypatch):
    monkeypatch.setenv("PATH", f"{SOMNA.parent}:/usr/bin:/bin")
    write(repo, ".claude/settings.json", '{"enabledPlugins": {"somna@somna": true}}')
    write(account, ".gemini/extensions/somna/gemini-extension.json", "{}")
    disabled = json.dumps({"somna": {"overrides": [f"!{repo}/*"]}})
    write(account, ".gemini/extensions/extension-enablement.json", disabled)
    assert all(file["added"] for file in somna.json("setup", "claude", "gemini")["files"])


def test_the_plugin_packages_are_those_that_the_wiring_generates():
    root = Path(__file__).parents[2]
    files = runpy.run_path(str(root / "protocol/plugins/package.py"))["files"]()
    assert {name: (root / name).read_text() for name in files} == files


@pytest.mark.parametrize(
    ("program", "powershell", "spelled"),
    [
        (r"C:\bin\somna.exe", True, "C:/bin/somna.exe"),
        (r"C:\Ann O'Lee\somna.exe", True, "& 'C:/Ann O''Lee/somna.exe'"),
        (r"C:\Ann Lee\somna.exe", False, '"C:/Ann Lee/somna.exe"'),
    ],
)
def test_a_line_on_windows_is_quoted_for_the_hosts_shell(program, powershell, spelled):
    line = windows_line([program, "hook", "Stop"], powershell)
    assert line == f"{spelled} hook Stop"
    text = json.dumps({"hooks": [{"command": line}]})
    assert entries.standing(text, Entry("hook", ("hooks",), {})) == {"command": line}


_GAPS = st.sampled_from(["", " ", "\n", "\n  ", " // c\n", "/* } */"])


@given(st.lists(_GAPS, min_size=7, max_size=7), st.integers(0, 2), st.booleans())
def test_any_layout_takes_an_entry_and_gives_it_back(gaps, members, trailing):
    items = [f'{gaps[n]}"k{n}":{gaps[n + 2]}[1]{gaps[n + 4]}' for n in range(members)]
    text = f"{{{','.join(items)}{',' * (trailing and members > 0)}{gaps[6]}}}\n"
    entry, scaffold = Entry("member", ("servers", "somna"), {"args": ["é"]}), Scaffold()
    added = entries.add(text, entry, scaffold)
    assert jsonc.parse(added).value == {
        **jsonc.parse(text).value,
        "servers": {"somna": entry.value},
    }
    assert entries.remove(added, entry, scaffold) == text


def test_the_doctor_names_each_fix_and_fails_only_on_damage(somna, repo, account):
    (account / ".codex").mkdir()
    fixes = [check.get("fix") for check in somna.json("doctor")["checks"]]
    assert {"somna init", "somna setup codex"} <= set(fixes)
    somna.add("Alpha.")
    assert states(somna)["rule files"] == "warning"
    somna("export"), somna("setup")
    assert set(states(somna).values()) == {"ok"}
    with closing(sqlite3.connect(store_file(repo))) as db, db:
        db.execute("DELETE FROM memories")
    assert "somna rebuild" in somna("doctor", status=1).stdout
    store_file(repo).write_bytes(b"rubbish" * 999)
    assert states(somna, status=1)["store"] == "failure"


@pytest.mark.parametrize("flags", [[], ["--remove"]])
def test_a_clone_upgrades_or_removes_a_hook_of_an_earlier_release(somna, repo, flags):
    hook = {"type": "command", "command": "somna hook PostToolUse --agent codex", "timeout": 10}
    earlier = {"hooks": {"PostToolUse": [{"matcher": "apply_patch", "hooks": [hook]}]}}
    write(repo, ".codex/hooks.json", json.dumps(earlier))
    somna("setup", "codex", "--project", "--yes", *flags)
    left = json.loads((repo / ".codex/hooks.json").read_text())["hooks"]["PostToolUse"]
    assert [group["matcher"] for group in left] == ([] if flags else ["apply_patch|Bash"])
