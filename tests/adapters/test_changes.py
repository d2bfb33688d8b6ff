"""Each kind of change that an adapter can declare, and what users do to the result."""

import json
import os
import sys
import tomllib
import types

import pytest
import tomli

from cavemem import __version__
from cavemem.base.errors import CavememError
from cavemem.install import skill
from cavemem.plugin import Block, Hook, Ide, Json, ListItem, OwnFile, Script, hookimpl
from cavemem.testing import Bench
from cavemem_claude_code.adapter import EVENTS
from support.sandbox import REPOSITORY


@pytest.fixture
def bench_for(tmp_path, monkeypatch):
    def make(register):
        module = types.ModuleType("acme")
        module.cavemem_ide = hookimpl(lambda: Ide("acme", "Acme", 1, lambda target: target.home))
        module.cavemem_register_hooks = hookimpl(register)
        monkeypatch.setitem(sys.modules, "acme", module)
        return Bench("acme", tmp_path)

    return make


def as_list_item(file, event, handler):
    return ListItem(file, ("hooks",), handler)


def as_hook(file, event, handler):
    return Hook(file, ("hooks",), event, handler)


@pytest.mark.parametrize("key", ["command", "run"])
@pytest.mark.parametrize("declare", [as_list_item, as_hook])
def test_three_hooks_in_one_flat_list(bench_for, declare, key):
    events = ["start", "ask", "stop"]
    bench = bench_for(
        lambda target: [
            declare(Json(target.home / "a.json"), e, {key: target.hook(e)}) for e in events
        ]
    )
    config, original = bench.home / "a.json", '{"hooks": [{"command": "mine"}]}'
    config.write_text(original)
    bench.install()
    config.write_text(config.read_text().replace("/home/li na", "/old"))
    bench.install()
    ours = [{key: bench.target.hook(event)} for event in events]
    assert json.loads(config.read_text())["hooks"] == [{"command": "mine"}, *ours]
    events.remove("ask")
    bench.install()
    assert json.loads(config.read_text())["hooks"] == [{"command": "mine"}, ours[0], ours[2]]
    bench.uninstall()
    assert config.read_text() == original


@pytest.mark.parametrize("theirs", ["mine\n", "#!/bin/sh\nmine\ncavemem-hook acme stop\n"])
def test_a_file_of_the_users_is_never_replaced_or_removed(bench_for, theirs):
    bench = bench_for(
        lambda target: [OwnFile(target.home / "cavemem.sh", target.hook("stop"), ("stop",))]
    )
    path = bench.home / "cavemem.sh"
    path.write_text(theirs)
    with pytest.raises(CavememError, match="cavemem did not write it"):
        bench.install()
    path.unlink()
    bench.install()
    path.write_text(theirs)
    bench.uninstall()
    assert path.read_text() == theirs


def test_a_script_is_executable_and_is_made_so_again(bench_for):
    bench = bench_for(
        lambda target: [Script(target.home / "Stop", target.script("stop"), ("stop",))]
    )
    path = bench.home / "Stop"
    bench.install()
    assert os.spawnv(os.P_WAIT, path, [path]) == 0  # although the program is missing
    path.chmod(0o600)
    assert not bench.plan().items[0].holds
    bench.install()
    assert os.access(path, os.X_OK)
    bench.uninstall()
    assert not path.exists()


@pytest.mark.parametrize(
    "original",
    [
        None,
        b"",
        b"# Mine\n",
        b"# Mine",
        b"a\r\n\r\n",
        b"\xef\xbb\xbfa\r\nb",
        b"caf\xe9\n",
        b"a\rb\r",
    ],
)
def test_a_block_is_updated_in_place_and_leaves_the_very_bytes(bench_for, original):
    texts = ["one\ntwo\n"]
    bench = bench_for(lambda target: [Block(target.home / "AGENTS.md", texts[-1])])
    path = bench.home / "AGENTS.md"
    if original is not None:
        path.write_bytes(original)
    before = bench.snapshot()
    bench.install()
    assert path.read_bytes().startswith(original or b"")
    assert not bench.install().edits
    texts.append("three")
    bench.install()
    assert path.read_bytes().splitlines()[-3:] == [
        b"<!-- cavemem: begin -->",
        b"three",
        b"<!-- cavemem: end -->",
    ]
    bench.uninstall()
    assert bench.snapshot() == before


def test_a_block_keeps_what_the_user_writes_after_it_and_needs_both_marks(bench_for):
    bench = bench_for(lambda target: [Block(target.home / "rc", "ours", "# {}")])
    path = bench.home / "rc"
    path.write_text("before\n")
    bench.install()
    whole = path.read_text() + "after\n"
    path.write_text(whole.replace("# cavemem: end\n", ""))
    with pytest.raises(CavememError, match="one line # cavemem: end"):
        bench.install()
    path.write_text(whole)
    bench.uninstall()
    assert path.read_text() == "before\nafter\n"


def test_the_shared_skill_goes_with_the_last_ide_and_a_repair_respects_its_removal(box):
    before = box.snapshot()
    path = box.home / ".agents/skills" / skill.NAME / "SKILL.md"
    box.cli("install", "--ide", "pi", "--ide", "kimi")
    box.cli("uninstall", "--ide", "pi", "--ide", "droid")
    assert path.read_text() == skill.SOURCE.read_text()
    assert [ide["id"] for ide in box.json("status")["ides"] if ide["installed"]] == ["kimi"]
    path.unlink()
    for _ in range(2):
        assert box.problems("--fix") == []
    assert not path.exists()
    box.cli("uninstall", "--all")
    assert box.snapshot() == before


def test_the_users_own_copy_of_the_skill_stays_and_a_read_only_folder_stops_nothing(box):
    box.write(f".agents/skills/{skill.NAME}/SKILL.md", skill.SOURCE.read_text())
    box.write(".claude/skills/mine/SKILL.md", "").parents[1].chmod(0o555)
    before = box.snapshot()
    assert (
        "The skill is left out"
        in box.cli("install", "--ide", "kimi", "--ide", "claude-code", "--trust").stdout
    )
    assert box.problems() == []
    box.cli("uninstall", "--all")
    assert box.snapshot() == before


def test_the_commands_in_the_skill_run(box):
    box.session().prompt("Fix the rounding.")
    commands = [part for part in skill.SOURCE.read_text().split("`") if part.startswith("cavemem ")]
    runnable = [line for line in commands if line.split()[1] not in ("install", "continue")]
    assert len(runnable) >= 5
    for line in runnable:
        assert box.run(["sh", "-c", line]).returncode == 0, line


def test_the_bundle_matches_the_package():
    bundle = REPOSITORY / "bundle"
    assert (bundle / "skills" / skill.NAME / "SKILL.md").read_text() == skill.SOURCE.read_text()
    assert list(json.loads((bundle / "hooks/hooks.json").read_text())["hooks"]) == EVENTS
    assert json.loads((bundle / ".claude-plugin/plugin.json").read_text())["version"] == __version__


def test_the_bundle_says_when_the_program_is_missing_and_blocks_nothing(box):
    hooks = json.loads((REPOSITORY / "bundle/hooks/hooks.json").read_text())["hooks"]
    for event, (group,) in hooks.items():
        done = box.run(["/bin/sh", "-c", group["hooks"][0]["command"]], PATH="/nowhere")
        assert (done.returncode, done.stderr) == (0, "")
        assert ("not on PATH" in done.stdout) == (event == "SessionStart")


@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_project_scope_is_refused_where_it_is_the_users_own_config(box, command):
    moved = box.with_env(CLAUDE_CONFIG_DIR=str(box.project / ".claude"))
    box.cli("install")
    moved.cli("install")
    before = box.snapshot()
    for place in (box.at(""), moved):
        assert "Use --scope user" in place.cli(command, "--scope", "project", status=1).stderr
    assert box.snapshot() == before


@pytest.mark.parametrize("ide", ["claude-code", "codex"])
@pytest.mark.parametrize(
    "program",
    ['"$HOME/bin/cavemem-hook"', '"${HOME}"/bin/cavemem-hook', "~/bin/cavemem-hook", 'env TZ=UTC "$HOME/bin/cavemem-hook"'],
)  # fmt: skip
@pytest.mark.real
def test_a_command_that_the_user_has_reworded_is_accepted_and_kept(box, ide, program):
    config = box.home / (".claude/settings.json" if ide == "claude-code" else ".codex/hooks.json")
    link = box.write("bin/cavemem-hook", f'#!/bin/sh\nexec "{box.bin}/cavemem-hook" "$@"\n')
    link.chmod(0o755)
    box.cli("install", "--ide", ide, "--trust")
    reworded = config.read_text().replace(str(box.bin / "cavemem-hook"), json.dumps(program)[1:-1])
    config.write_text(reworded)
    box.cli("install", "--ide", ide)  # Codex must trust the new lines
    assert box.problems() == []
    assert config.read_text() == reworded
    link.unlink()
    assert any("is gone" in check["detail"] for check in box.problems())
    box.cli("uninstall", "--ide", ide)
    assert not config.exists()


def test_a_server_command_with_a_variable_is_kept_but_not_verified(box):
    box.cli("install", "--trust")
    (box.home / "bin").symlink_to(box.bin)
    config = box.home / ".claude.json"
    config.write_text(config.read_text().replace(str(box.bin), "${HOME}/bin"))
    assert "already installed" in box.cli("install").stdout
    assert [check["detail"][:12] for check in box.problems()] == ["not verified"]


@pytest.mark.parametrize(
    "original",
    [
        'tui = {\n  theme = "dark", # mine\n}\n',
        'mcp_servers = {\n  docs = {\n    command = "docs",\n  }, # mine\n}\nbell = "\\e"\n',
    ],
)
def test_toml_1_1_is_installed_into_and_restored(box, original):
    with pytest.raises(tomllib.TOMLDecodeError):
        tomllib.loads(original)
    config = box.write(".codex/config.toml", original)
    box.cli("install", "--ide", "codex", "--trust")
    assert tomli.loads(config.read_text())["mcp_servers"]["cavemem"]["args"] == ["mcp"]
    assert box.problems() == []
    box.cli("uninstall", "--ide", "codex")
    assert config.read_text() == original


def test_droids_hooks_move_when_the_user_creates_a_hooks_file(box):
    box.cli("install", "--ide", "droid")
    assert not (box.home / ".factory/hooks.json").exists()
    box.write(".factory/hooks.json", {"Stop": []})
    assert [check["status"] for check in box.problems()] == ["fail"]
    assert box.problems("--fix") == []
    assert not (box.home / ".factory/settings.json").exists()


def test_hermes_needs_consent_and_continues_cli_needs_a_config(box):
    done = box.cli("install", "--ide", "hermes", "--ide", "continue")
    assert "Hermes runs no hook until you approve it" in done.stdout
    assert "CLI will not get cavemem's tools" in done.stderr
    assert not (box.home / ".continue/config.yaml").exists()
    assert [(check["ide"], check["status"]) for check in box.problems()] == [
        ("continue", "warn"),
        ("hermes", "fail"),
    ]
    box.write(".continue/config.yaml", "name: mine\n")
    box.cli("install", "--ide", "hermes", "--ide", "continue", "--trust")
    assert box.problems() == []
    assert not (box.home / ".continue/mcpServers/cavemem.yaml").exists()


def test_a_folder_that_we_made_for_another_ide_detects_nothing(box):
    box.cli("install", "--ide", "vscode", "--ide", "antigravity")
    detected = [ide["id"] for ide in box.json("status")["ides"] if ide["detected"]]
    assert "copilot-cli" not in detected and "gemini-cli" not in detected
