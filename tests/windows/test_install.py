import json
import shutil
import sys
import threading
from pathlib import Path

import pytest

from cavemem.doctor import server_probe
from cavemem.install import recognise
from cavemem.install.data import MISSING
from cavemem.plugin.host import Host
from cavemem.testing import Bench
from cavemem.testing.awkward import AWKWARD

ADAPTERS = Host().adapters


def test_every_adapter_is_installed_and_removed_byte_for_byte(pc):
    assert len(ADAPTERS) == 22
    every = [word for ide in ADAPTERS for word in ("--ide", ide)]
    planned = json.loads(
        pc.cli("install", *every, "--trust", "--dry-run", "--json").partition("\n")[0]
    )
    for path in {Path(file["path"]) for ide in planned["ides"] for file in ide["files"]}:
        assert path.is_relative_to(pc.home)
        if path.suffix[1:] in AWKWARD and "cavemem" not in str(path):
            pc.write(path, AWKWARD[path.suffix[1:]]["tabs and CRLF"])
    before = pc.snapshot()
    assert pc.cli("install", *every, "--trust").count(": installed") == 22
    assert pc.cli("install", *every).count(": already installed") == 22
    pc.cli("uninstall", "--all")
    assert pc.snapshot() == before


@pytest.mark.parametrize("ide", ["antigravity", "droid", "kimi", "kiro"])
def test_a_hook_line_runs_through_cmd_and_is_harmless_once_the_program_is_gone(pc, tmp_path, ide):
    adapter = ADAPTERS[ide]
    programs = shutil.copytree(pc.bin, pc.home / "my bin")
    bench = Bench(
        adapter.plugin.source.__name__,
        tmp_path,
        "windows",
        find_program=lambda name: f"{programs / name}.exe",
    )
    bench.install()
    hooks = [
        item
        for item in bench.plan().items
        if item.declared.role == "hook" and item.found is not MISSING
    ]

    def fire(item):
        payload = adapter.ide.sample(*item.declared.events, "s1", str(pc.project), "Fix 部署.")
        (call,) = recognise.calls(item.found)
        return pc.run(
            f'"{pc.env["COMSPEC"]}" /d /s /c "{call.line}"', json.dumps(payload)
        )  # as Node does

    for item in hooks[:3]:
        fire(item)
    assert (pc.texts(), pc.log()) == (["Fix 部署."], "")
    shutil.rmtree(programs)
    assert fire(hooks[0]) == ""


def test_a_projects_hook_line_does_nothing_harmful_in_cmd(pc):
    pc.cli("install", "--scope", "project")
    hooks = json.loads((pc.project / ".claude/settings.json").read_bytes())["hooks"]
    before = pc.snapshot()
    line = hooks["Stop"][0]["hooks"][0]["command"]
    with pc.start(f'"{pc.env["COMSPEC"]}" /d /s /c "{line}"') as shell:
        stdout, _ = shell.communicate(b"{}")
    assert shell.returncode != 2  # the status with which a hook blocks its IDE
    assert b"{" not in stdout
    assert pc.snapshot() == before


def test_kiros_project_line_captures_in_cmd_and_succeeds_without_cavemem(pc):
    pc.cli("install", "--ide", "kiro", "--scope", "project")
    config = json.loads((pc.project / ".kiro/hooks/cavemem.json").read_bytes())
    (hook,) = (hook for hook in config["hooks"] if hook["trigger"] == "UserPromptSubmit")
    line = hook["action"]["command"]
    payload = ADAPTERS["kiro"].ide.sample("UserPromptSubmit", "s1", str(pc.project), "Fix 部署.")
    through_cmd = f'"{pc.env["COMSPEC"]}" /d /s /c "{line}"'
    before = pc.snapshot()
    pc.run(through_cmd, json.dumps(payload))
    assert pc.texts() == ["Fix 部署."]
    pc.run(through_cmd, json.dumps(payload), env=pc.env | {"PATH": pc.env["SYSTEMROOT"]})
    assert pc.snapshot() == before


def test_programs_in_the_current_folder_are_never_chosen(pc):
    for name in ("cavemem-hook.cmd", "cavemem.js", "cavemem.cmd", "codex.cmd", "cavemem-hook.exe"):
        pc.write(f"app/{name}", "@echo planted> ran.txt")
    pc.env["PATH"] = f".;{pc.env['PATH']}"
    pc.cli("install", "--trust")
    handler = json.loads((pc.home / ".claude/settings.json").read_bytes())["hooks"]["Stop"][0][
        "hooks"
    ][0]
    server = json.loads((pc.home / ".claude.json").read_bytes())["mcpServers"]["cavemem"]
    assert [Path(handler["command"]), Path(server["command"])] == [
        pc.bin / "cavemem-hook.exe",
        pc.bin / "cavemem.exe",
    ]
    assert "codex" not in pc.cli("status")
    checks = json.loads(pc.cli("doctor", "--json"))["checks"]
    assert [check for check in checks if check["status"] != "ok"] == []
    assert {"hooks", "server", "path"} <= {check["name"] for check in checks}
    assert not (pc.project / "ran.txt").exists()


def test_install_waits_for_a_config_and_names_one_that_stays_open(pc, tmp_path):
    bench = Bench("cavemem_zed.adapter", tmp_path, "windows")
    (config,) = (edit.path for edit in bench.plan().edits)
    config.parent.mkdir(parents=True)
    config.write_text("{}")
    with (
        config.open(),
        pytest.raises(PermissionError, match="Another program has it open") as refused,
    ):
        bench.install()
    assert refused.value.filename == str(config)
    assert [path.name for path in config.parent.iterdir()] == ["settings.json"]
    with config.open() as held:
        threading.Timer(0.3, held.close).start()
        bench.install()
    assert "cavemem" in config.read_text("utf-8")


def test_doctor_quotes_a_server_that_dies(pc):
    dying = (sys.executable, "-c", "import sys; sys.exit('no module named spam')")
    assert (
        server_probe.shake_hands(dying, (), None).problem
        == "it listed no tools: no module named spam"
    )
