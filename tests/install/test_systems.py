"""Paths and quoting of other systems, as far as Linux can show them. See also tests/windows."""

import json
import shutil
import subprocess
from dataclasses import replace
from functools import partial

import pytest

from cavemem.install import recognise
from cavemem.testing import Bench
from support.programs import require
from support.sandbox import BIN, REPOSITORY

POWERSHELL = "& 'C:\\Users\\Li Na\\工具\\cavemem-hook.exe'"


def installed(tmp_path, name, platform, **options):
    bench = Bench(f"cavemem_{name}.adapter", tmp_path, platform, **options)
    return {edit.path.relative_to(bench.home).as_posix(): edit for edit in bench.install().edits}


@pytest.mark.parametrize(
    ("name", "file", "keys", "expected"),
    [
        ("claude_code", ".claude/settings.json", ("Stop", 0, "hooks", 0),
         {"command": "C:\\Users\\Li Na\\工具\\cavemem-hook.exe", "args": ["claude-code", "Stop"]}),
        ("codex", ".codex/hooks.json", ("Stop", 0, "hooks", 0), {"command": f"{POWERSHELL} codex Stop"}),
        ("cursor", ".cursor/hooks.json", ("sessionEnd", 0), {"command": f"{POWERSHELL} cursor sessionEnd"}),
        ("gemini_cli", ".gemini/settings.json", ("AfterTool", 0, "hooks", 0),
         {"command": f"try {{ {POWERSHELL} gemini-cli AfterTool }} catch {{ }}; exit 0"}),
        ("copilot_cli", ".copilot/hooks/cavemem.json", ("agentStop", 0),
         {"powershell": f"{POWERSHELL} copilot-cli agentStop",
          "bash": "'C:/Users/Li Na/工具/cavemem-hook.exe' copilot-cli agentStop"}),
    ],
)  # fmt: skip
def test_a_windows_command_suits_the_shell_of_its_ide(tmp_path, name, file, keys, expected):
    handler = installed(tmp_path, name, "windows")[file].get(("hooks", *keys))
    assert {key: handler[key] for key in expected} == expected


def test_opencodes_plugin_takes_the_path_as_data_and_opens_no_window(tmp_path):
    text = installed(tmp_path, "opencode", "windows")[".config/opencode/plugins/cavemem.js"].text
    assert json.dumps("C:\\Users\\Li Na\\工具\\cavemem-hook.exe") in text
    assert "windowsHide: true" in text


@pytest.mark.parametrize(
    ("name", "platform", "path"),
    [
        ("vscode", "linux", ".config/Code/User/mcp.json"),
        ("vscode", "macos", "Library/Application Support/Code/User/mcp.json"),
        ("vscode", "windows", "AppData/Roaming/Code/User/mcp.json"),
        ("zed", "macos", ".config/zed/settings.json"),
        ("zed", "windows", "AppData/Roaming/Zed/settings.json"),
        ("goose", "windows", "AppData/Roaming/Block/goose/config/config.yaml"),
    ],
)
def test_each_system_has_its_own_place(tmp_path, name, platform, path):
    assert path in installed(tmp_path, name, platform)


def test_odd_characters_stay_text_in_both_shells(tmp_path):
    odd = 'it\'s ‘a’ $HOME `x` "b"; &'
    target = Bench("cavemem_cursor.adapter", tmp_path).target
    target = replace(target, hook_program="/bin/echo", overrides={"CAVEMEM_HOME": odd})
    assert (
        subprocess.check_output(["sh", "-c", target.hook("e")], text=True)
        == f"cursor e --home {odd}\n"
    )
    assert target.hook("e", "powershell").endswith("'it''s ‘‘a’’ $HOME `x` \"b\"; &'")


@pytest.fixture
def powershell(box):
    """Runs a line in PowerShell 7 for Linux."""
    program = REPOSITORY / ".tools" / "pwsh" / "bin" / "pwsh"
    require(program.exists(), "micromamba, with which `tests/run --all` fetches PowerShell")
    quiet = {
        "POWERSHELL_TELEMETRY_OPTOUT": "1",
        "POWERSHELL_UPDATECHECK": "Off",
        "DOTNET_ROOT": str(program.parents[1] / "lib/dotnet"),
    }
    return lambda line, stdin="", **env: box.run(
        [program, "-NoProfile", "-Command", line], stdin=stdin, **quiet | env
    )


def prompt_line(tmp_path, name, platform, **options):
    """The adapter's line for the prompt's event, and a payload for it."""
    bench = Bench(f"cavemem_{name}.adapter", tmp_path / platform, platform, **options)
    bench.install()
    item = next(
        item
        for item in bench.plan().items
        if any("rompt" in e or e == "BeforeAgent" for e in item.declared.events)
    )
    return recognise.calls(item.found, None)[-1].line, partial(
        bench.adapter.ide.sample, *item.declared.events
    )


@pytest.mark.parametrize(
    "name", ["codex", "copilot_cli", "cursor", "gemini_cli", "grok", "qwen_code", "vscode"]
)
def test_a_windows_line_captures_in_powershell(box, tmp_path, powershell, name):
    odd = box.home / "it's ‘a’ $HOME `x` (1); &"
    odd.mkdir()
    shutil.copy(BIN / "cavemem-hook", odd)
    line, sample = prompt_line(
        tmp_path, name, "windows", find_program=lambda program: str(odd / program)
    )
    done = powershell(line, json.dumps(sample("s1", str(box.project), "Fix 部署.")))
    assert (done.returncode, done.stderr, box.texts()) == (0, "", ["Fix 部署."])


@pytest.mark.parametrize(
    "name", ["claude_code", "cursor", "droid", "gemini_cli", "grok", "kiro", "qwen_code"]
)
def test_a_projects_line_is_the_same_on_every_system(tmp_path, name):
    linux, windows = (
        prompt_line(tmp_path, name, system, scope="project")[0] for system in ("linux", "windows")
    )
    assert linux == windows
    # PowerShell 5.1 has neither operator, and cannot be run here. It does not read comments.
    before_comment = linux.partition(" # ")[0]
    assert "||" not in before_comment and "&&" not in before_comment


@pytest.mark.parametrize("adapter", ["claude_code", "kiro"])
def test_a_projects_line_captures_in_sh_and_powershell_and_succeeds_without_cavemem(
    box, tmp_path, powershell, adapter
):
    line, sample = prompt_line(tmp_path, adapter, "linux", scope="project")
    before = set(box.project.iterdir())
    shells = {
        "sh": lambda line, stdin, **env: box.run(["/bin/sh", "-c", line], stdin=stdin, **env),
        "PowerShell": powershell,
    }
    for name, run in shells.items():
        payload = json.dumps(sample(name, str(box.project), f"From {name}."))
        assert run(line, payload).returncode == 0
        without = run(line, payload, PATH="/usr/bin:/bin")
        assert (without.returncode, without.stdout) == (0, "")
        assert without.stderr == "" or name == "PowerShell"
    assert box.texts() == ["From sh.", "From PowerShell."]
    assert set(box.project.iterdir()) == before


def test_doctor_says_whether_a_committed_line_works_here(box):
    box.cli("install", "--ide", "claude-code", "--scope", "project")
    assert "capture under sh and PowerShell" in box.cli("doctor", "-v").stdout
    config = box.project / ".claude/settings.json"
    portable = config.read_text()
    from_windows = portable.replace('"cavemem-hook', '"try { cavemem-hook').replace(
        "2>${null-/dev/null}", "} catch { }"
    )
    config.write_text(from_windows)
    assert "another system's shell" in box.cli("doctor", status=1).stdout
    box.cli("doctor", "--fix")
    assert config.read_text() == portable
