import json
import shutil
import stat
import subprocess
import sys

import pytest

from cavemem.install import writing
from cavemem.plugin.host import Host
from cavemem.testing import Bench

IDES = list(Host().adapters)
FROM_DOCUMENTS = "antigravity claude-desktop cursor kiro vscode windsurf zed".split()
EVERY_IDE = [word for ide in IDES for word in ("--ide", ide)]


@pytest.mark.parametrize("order", [1, -1])
def test_every_ide_at_once_leaves_no_file_or_folder_behind(box, order):
    before = box.snapshot()
    box.cli("install", *EVERY_IDE, "--trust")
    problems = {(check["ide"], check["name"], check["status"]) for check in box.problems()}
    expected = [("gemini-cli", "folder-trust"), ("continue", "server-enabled")]
    expected += [(ide, "verified") for ide in FROM_DOCUMENTS]
    assert problems == {(*one, "warn") for one in expected}
    for ide in IDES[::order]:
        box.cli("uninstall", "--ide", ide)
    assert box.snapshot() == before


def test_uninstall_with_nothing_installed_changes_nothing(box):
    box.write(
        ".claude/settings.json", {"hooks": {}, "permissions": {"allow": ["mcp__cavemem__search"]}}
    )
    box.write(".cursor/mcp.json", "{broken")
    before = box.snapshot(), box.stored_bytes()
    assert "not installed" in box.cli("uninstall", "--all").stdout
    assert (box.snapshot(), box.stored_bytes()) == before


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ('{"a":', "line 1"),
        ('{\n"hooks": []}', 'line 2: "hooks" must be a map'),
        ('{"hooks":\n\n{"Stop": {}}}', 'line 3: "hooks.Stop" must be a list'),
        ("[]", "top level"),
        ("{}".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_config_stops_its_ide_and_no_other(box, text, place):
    path = box.write(".claude/settings.json", text)
    before = path.read_bytes()
    done = box.cli("install", "--ide", "claude-code", "--ide", "cursor", status=1)
    assert str(path) in done.stderr
    assert place in done.stderr
    assert path.read_bytes() == before
    assert not (box.home / ".claude.json").exists()
    assert "cavemem" in box.read(".cursor/mcp.json")["mcpServers"]


def test_a_file_is_edited_in_its_own_style(box):
    tabs = box.write(".cursor/mcp.json", '{\r\n\t"mcpServers": {}\r\n}')
    line = box.write(".cursor/hooks.json", '{"version":1}')
    box.cli("install", "--ide", "cursor")
    assert b'\r\n\t\t"cavemem": {\r\n\t\t\t"type": "stdio",\r\n' in tabs.read_bytes()
    assert tabs.read_bytes().count(b"\n") == tabs.read_bytes().count(b"\r\n")
    assert line.read_text().startswith('{"version":1,"hooks":{"sessionStart":[{"command":')


@pytest.mark.parametrize(
    ("ide", "name", "text", "said"),
    [
        ("claude-code", ".claude/settings.json", "{\n// mine\n}", "comments (line 2)"),
        ("codex", ".codex/hooks.json", "\ufeff{}", "byte order mark"),
        ("gemini-cli", ".gemini/settings.json", '{"a": 1,}', "trailing commas"),
    ],
)
def test_install_and_doctor_say_when_the_ide_cannot_read_its_own_file(box, ide, name, text, said):
    box.write(name, text)
    assert said in box.cli("install", "--ide", ide, "--trust").stderr
    assert any(said in check["detail"] and check["status"] == "fail" for check in box.problems())


def test_a_server_and_a_hook_that_the_user_adds_stay_with_what_they_need(box):
    box.cli("install", "--ide", "cursor")
    servers, hooks = box.read(".cursor/mcp.json"), box.read(".cursor/hooks.json")
    servers["mcpServers"]["cavemem"]["env"]["MINE"] = "1"
    servers["mcpServers"]["docs"] = {"command": "docs"}
    hooks["hooks"]["sessionEnd"].append({"command": "say bye"})
    box.write(".cursor/mcp.json", servers)
    box.write(".cursor/hooks.json", hooks)
    assert "already installed" in box.cli("install", "--ide", "cursor").stdout
    box.cli("uninstall", "--ide", "cursor")
    assert box.read(".cursor/mcp.json") == {"mcpServers": {"docs": {"command": "docs"}}}
    assert box.read(".cursor/hooks.json") == {
        "version": 1,
        "hooks": {"sessionEnd": [{"command": "say bye"}]},
    }


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_link_and_its_mode_are_kept_and_the_backup_is_private(box, mode):
    real = box.write("dotfiles/claude.json", '{"a": 1}')
    real.chmod(mode)
    (box.home / ".claude.json").symlink_to("dotfiles/claude.json")
    for command in ["install", "uninstall"] * 4:
        box.cli(command)
        assert (box.home / ".claude.json").is_symlink()
        assert stat.S_IMODE(real.stat().st_mode) == mode
        assert ("cavemem" in real.read_text()) == (command == "install")
    backups = list(box.data.glob("backups/configs/claude.json-*/*"))
    assert [stat.S_IMODE(backup.stat().st_mode) for backup in backups] == [
        0o600
    ] * writing.BACKUPS_KEPT


def test_a_read_only_config_is_refused_with_the_snippet(box):
    box.write(".claude/settings.json", "{}\n").chmod(0o444)
    before = box.snapshot()
    refusal = box.cli("install", status=1).stderr
    assert "read-only" in refusal
    snippet = refusal.partition("yourself:\n")[2]
    assert (
        "cavemem-hook claude-code Stop"
        in json.loads(snippet)["hooks"]["Stop"][0]["hooks"][0]["command"]
    )
    assert box.snapshot() == before


@pytest.mark.parametrize(
    ("ide", "variable", "moved", "usual"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", ".claude.json", ".claude.json"),
        ("codex", "CODEX_HOME", "hooks.json", ".codex/hooks.json"),
        ("gemini-cli", "GEMINI_CLI_HOME", ".gemini/settings.json", ".gemini/settings.json"),
        ("opencode", "XDG_CONFIG_HOME", "opencode/opencode.json", ".config/opencode/opencode.json"),
        ("copilot-cli", "COPILOT_HOME", "mcp-config.json", ".copilot/mcp-config.json"),
        ("qwen-code", "QWEN_HOME", "settings.json", ".qwen/settings.json"),
        (
            "continue",
            "CONTINUE_GLOBAL_DIR",
            "mcpServers/cavemem.yaml",
            ".continue/mcpServers/cavemem.yaml",
        ),
        ("cline", "CLINE_DATA_DIR", "settings/cline_mcp_settings.json", ".cline/data/settings"),
    ],
)
def test_each_ides_variable_is_followed_and_empty_means_unset(box, ide, variable, moved, usual):
    before = box.snapshot()
    there, here = (
        box.with_env(**{variable: str(box.home / "alt cfg")}),
        box.with_env(**{variable: ""}),
    )
    there.cli("install", "--ide", ide, "--trust")
    assert (box.home / "alt cfg" / moved).exists()
    assert not (box.home / usual).exists()
    there.cli("doctor", "--ide", ide)
    here.cli("doctor", "--ide", ide, status=1)
    here.cli("install", "--ide", ide)
    there.cli("uninstall", "--ide", ide)
    assert (box.home / usual).exists()
    here.cli("uninstall", "--ide", ide)
    assert box.snapshot() == before


def test_the_npm_packages_entries_are_replaced_and_then_put_back(box):
    node = "/usr/bin/node /usr/lib/node_modules/cavemem/dist/index.js"
    server = {"cavemem": {"command": "/usr/bin/node", "args": [node.split()[1], "mcp"]}}
    old = {"hooks": [{"type": "command", "command": f"{node} hook run stop --ide claude-code"}]}
    mine = {"hooks": [{"type": "command", "command": "notify-send done"}]}
    box.write(".claude/settings.json", {"hooks": {"Stop": [old, old, mine]}, "mcpServers": server})
    box.write(".cursor/mcp.json", {"mcpServers": server})
    before = box.snapshot()
    box.cli("install", "--ide", "claude-code", "--ide", "cursor")
    assert not any(b"index.js" in content for content in box.snapshot().values() if content)
    assert box.read(".claude/settings.json")["hooks"]["Stop"][1:] == [mine]
    box.cli("uninstall", "--all")
    assert box.snapshot() == before


def test_with_the_receipt_lost_a_second_install_doubles_nothing_and_uninstall_still_cleans(box):
    box.cli("install", "--ide", "claude-code", "--ide", "codex", "--trust")
    shutil.rmtree(box.data / "receipts")
    assert "already installed" in box.cli("install", "--trust").stdout
    box.cli("uninstall", "--all")
    assert not any(
        b"cavemem" in content or b"trusted" in content
        for content in box.snapshot().values()
        if content
    )


def test_project_scope_is_portable_and_harmless_without_cavemem(box):
    before = box.snapshot()
    inside = box.at("app/src")
    inside.with_env(CAVEMEM_DB_PATH="/x.db").cli(
        "install", "--ide", "claude-code", "--scope", "project"
    )
    assert box.read("app/.mcp.json")["mcpServers"]["cavemem"] == {
        "env": {"PYTHONPATH": ""},
        "type": "stdio",
        "command": "cavemem",
        "args": ["mcp"],
    }
    line = box.read("app/.claude/settings.json")["hooks"]["Stop"][0]["hooks"][0]["command"]
    colleague = box.run(["/bin/sh", "-c", line], PATH="/usr/bin")
    assert (colleague.returncode, colleague.stdout, colleague.stderr) == (0, "", "")
    inside.cli("uninstall", "--scope", "project")
    assert box.snapshot() == before | {"app/src": None}


def test_a_write_by_the_ide_in_the_meantime_is_kept(tmp_path, monkeypatch):
    bench = Bench("cavemem_claude_code.adapter", tmp_path)
    settings, prepare, rivals = bench.home / ".claude/settings.json", writing._prepare, [1, 2]

    def interfere(temporary, real, content):
        prepare(temporary, real, content)
        if real == settings and rivals:
            real.write_text(json.dumps({"run": rivals.pop(0)}))

    monkeypatch.setattr(writing, "_prepare", interfere)
    bench.install()
    assert json.loads(settings.read_text()).keys() == {"run", "permissions", "hooks"}
    bench.uninstall()
    assert settings.read_text() == '{"run": 2}'
    assert not (bench.home / ".claude.json").exists()


def test_a_failed_write_takes_the_earlier_ones_back(tmp_path, monkeypatch):
    bench = Bench("cavemem_codex.adapter", tmp_path)
    before, prepare = bench.snapshot(), writing._prepare

    def fill_disk(temporary, real, content):
        prepare(temporary, real, content)
        if real.name == "hooks.json":
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(writing, "_prepare", fill_disk)
    with pytest.raises(OSError, match="No space"):
        bench.install()
    assert bench.snapshot() == before


KILL_AT = """
import os, sys
from pathlib import Path
from cavemem.plugin.host import Host
from cavemem.testing import Bench
bench = Bench("cavemem_codex.adapter", Path(sys.argv[1]))
left = int(sys.argv[3])
def count(event, args):
    global left
    if event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod"):
        left -= 1
        if left < 0:
            os.kill(os.getpid(), 9)
sys.addaudithook(count)
getattr(bench, sys.argv[2])()
"""


@pytest.mark.parametrize("killed", ["install", "uninstall"])
@pytest.mark.real
def test_after_a_kill_at_any_write_the_next_run_leaves_every_config_whole(tmp_path, killed):
    for step in range(100):
        bench = Bench("cavemem_codex.adapter", tmp_path / str(step))
        (bench.home / ".codex").mkdir()
        (bench.home / ".codex/config.toml").write_text('model = "x"  # mine')
        before = bench.snapshot()
        whole = {edit.path: edit.content for edit in bench.plan().edits}
        if killed == "uninstall":
            bench.install()
        done = subprocess.run(
            [sys.executable, "-B", "-c", KILL_AT, bench.home.parent, killed, str(step)]
        )
        assert all(bench.snapshot().get(path) in (before.get(path), whole[path]) for path in whole)
        if step % 2:
            bench.install()
            files = {path: data for path, data in bench.snapshot().items() if data is not None}
            assert files == whole
        bench.uninstall()
        assert bench.snapshot() == before
        if done.returncode == 0:
            break
        assert done.returncode == -9
    assert 8 < step < 99
