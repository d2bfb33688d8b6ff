"""install, uninstall, status and plugins, from the command line."""

import os
import pty
import shlex
import subprocess
import tomllib

import pytest

from support import fakes

SETTINGS = """{
    "model": "opus",
    "hooks": {
        "Stop": [{"hooks": [{"type": "command", "command": "notify-send done"}]}]
    }
}"""
CONFIG = '# mine\nmodel = "x"  # fast\n\n[mcp_servers.docs]\ncommand = "docs"\n'
BOTH = ("--ide", "claude-code", "--ide", "codex")


def test_the_users_hook_stays_first_and_the_bytes_come_back(box):
    box.write(".claude/settings.json", SETTINGS)
    box.write(".codex/config.toml", CONFIG)
    before = box.snapshot()
    box.cli("install", *BOTH, "--trust")
    installed = box.snapshot()
    assert box.cli("install", *BOTH).stdout.count("already installed") == 2
    assert box.snapshot() == installed
    theirs, ours = (
        group["hooks"][0]["command"] for group in box.read(".claude/settings.json")["hooks"]["Stop"]
    )
    assert theirs == "notify-send done"
    hook = str(box.bin / "cavemem-hook")
    assert shlex.split(ours) == ["PYTHONPATH=", hook, "claude-code", "Stop"]
    assert box.problems() == []
    box.session().prompt("kept")
    box.cli("uninstall", "--all")
    assert box.snapshot() == before
    assert box.texts() == ["kept"]


def test_a_dry_run_shows_a_diff_without_secrets_and_writes_nothing(box):
    box.write(".claude.json", {"mcpServers": {"gh": {"token": fakes.github_token()}}})
    before = box.snapshot(), box.stored_bytes()
    shown = box.cli("install", "--dry-run").stdout
    assert '+    "cavemem": {' in shown
    assert fakes.github_token() not in shown
    assert (box.snapshot(), box.stored_bytes()) == before
    box.cli("install")
    installed = box.snapshot()
    assert '-    "cavemem": {' in box.cli("uninstall", "--dry-run").stdout
    assert box.snapshot() == installed


def test_all_means_every_detected_ide(box):
    assert "No IDE was detected" in box.cli("install", "--all", status=1).stderr
    (box.home / ".codex").mkdir()
    assert [ide["ide"] for ide in box.json("install", "--all")["ides"]] == ["codex"]
    assert "claude-code" in box.cli("install", "--ide", "emacs", status=1).stderr


def test_without_trust_install_says_what_is_left_and_keeps_the_users_own_default(box):
    config = box.write(".codex/config.toml", "mcp_optional_startup_grace_ms = 9\n")
    assert "Hooks need review" in box.cli("install", "--ide", "codex").stdout
    assert tomllib.loads(config.read_text()).keys() == {
        "mcp_optional_startup_grace_ms",
        "mcp_servers",
    }
    assert "= 9\n" in config.read_text()


@pytest.mark.parametrize(("answer", "approved"), [(b"y\n", True), (b"n\n", False)])
def test_on_a_terminal_install_asks(box, answer, approved):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, answer)
    subprocess.run(
        ["cavemem", "install"],
        stdin=terminal,
        stdout=terminal,
        env=box.env(),
        check=True,
        timeout=60,
    )
    os.close(keyboard)
    os.close(terminal)
    assert ("permissions" in box.read(".claude/settings.json")) == approved


def test_overrides_are_written_into_the_commands_and_out_again(box):
    database = str(box.home / "it's $HOME" / "m.db")
    moved = box.with_env(CAVEMEM_DB_PATH=database)
    moved.cli("install")
    assert box.read(".claude.json")["mcpServers"]["cavemem"]["env"] == {
        "CAVEMEM_DB_PATH": database,
        "PYTHONPATH": "",
    }
    line = box.read(".claude/settings.json")["hooks"]["Stop"][0]["hooks"][0]["command"]
    assert shlex.split(line)[-2:] == ["--db", database]
    box.cli("install")
    assert not any(b"m.db" in content for content in box.snapshot().values() if content)


def test_status_and_plugins(box):
    box.cli("install", *BOTH)
    box.session().prompt("hello")
    status = box.json("status")
    ides = {ide["id"]: ide for ide in status["ides"]}
    assert ides["claude-code"]["scopes"] == {"user": "installed"}
    assert ides["claude-code"]["last_event"].endswith("Z")
    assert ides["codex"]["scopes"] == {"user": "needs doctor"}  # its hooks await approval
    assert status["records"] == 1
    codex = next(adapter for adapter in box.json("plugins")["adapters"] if adapter["id"] == "codex")
    assert codex["origin"] == box.cli("--version").stdout.strip()
    assert codex["abilities"][:3] == ["mcp", "hooks", "checks"]
