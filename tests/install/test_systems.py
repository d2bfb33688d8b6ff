"""Paths and quoting of the systems that cannot be run here."""

import json
import subprocess
from dataclasses import replace

import pytest

from cavemem.testing import Bench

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
