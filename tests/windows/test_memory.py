import ctypes
import json
import shutil
import sys
import threading
import winreg
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote
from urllib.request import urlopen

import psutil
import pytest

from cavemem.base import clock, files
from cavemem.base.errors import StoreBusy
from cavemem.base.home import Home
from cavemem.base.settings import Settings
from cavemem.store import Store, salvage

FORMAT_1 = Path(__file__).with_name("formats") / "1"


@contextmanager
def held_alone(path, seconds=0.3):
    """Open the file so that nobody else may, as a virus scanner can, and close it after a moment."""
    kernel = ctypes.WinDLL("kernel32")
    kernel.CreateFileW.restype = ctypes.c_void_p
    read, no_sharing, existing = 0x80000000, 0, 3
    handle = ctypes.c_void_p(
        kernel.CreateFileW(str(path), read, no_sharing, None, existing, 0, None)
    )
    with pytest.raises(PermissionError):
        path.read_bytes()
    closing = threading.Timer(seconds, kernel.CloseHandle, [handle])
    closing.start()
    yield
    closing.join()


def work(pc):
    pc.hook("UserPromptSubmit", prompt="Round the totals half up, 不用 floats.")
    edit = {
        "file_path": f"{pc.project}\\src\\invoice.py".replace("C:", "c:"),
        "old_string": "a",
        "new_string": "b",
    }
    pc.hook("PostToolUse", tool_name="Edit", tool_input=edit, tool_use_id="toolu_a")
    failure = {"tool_input": {"command": "pytest -q"}, "error": "Exit code 1\n1 failed\r\n"}
    pc.hook("PostToolUseFailure", tool_name="PowerShell", tool_use_id="toolu_b", **failure)
    pc.hook("SessionEnd")


def test_the_next_session_gets_the_hand_off(pc):
    work(pc)
    reply = pc.hook("UserPromptSubmit", "two", prompt="continue")
    told = json.loads(reply)["hookSpecificOutput"]["additionalContext"]
    for fact in ("# Unfinished task", "不用 floats", " src/invoice.py", "`pytest -q` failed"):
        assert fact in told
    assert str(pc.project) not in told
    assert pc.log() == ""


def test_continue_passes_no_stored_text_through_a_batch_file(pc):
    pc.hook("UserPromptSubmit", prompt='Fix "it" & echo injected> ran.txt & rem %PATH%')
    pc.write("npm/codex.cmd", "@echo started with %*")
    pc.env["PATH"] += f";{pc.home / 'npm'}"
    said = pc.cli("continue", "--in", "codex")
    assert 'started with "Continue the task of cavemem session one.' in said
    assert "cavemem handoff one" in said
    assert not (pc.project / "ran.txt").exists()


def test_arguments_are_stored_as_typed_and_a_pipe_gets_utf8(pc):
    pc.write("app/src/a.py", "")
    pc.env["DEPLOY_PW"] = "the value"
    notes = ["The deploy reads $DEPLOY_PW and %DEPLOY_PW%", "src/*", "~", "我们不用浮点数"]
    for note in notes:
        pc.cli("remember", note)
    assert pc.texts() == notes
    assert "我们不用浮点数" in pc.cli("search", "浮点数")
    pc.cli("export", "~/all.jsonl")  # no Windows shell expands this for us
    assert "我们不用浮点数" in (pc.home / "all.jsonl").read_text("utf-8")


def test_excluded_files_and_projects_under_windows_names(pc):
    (pc.home / "Secret" / ".git").mkdir(parents=True)
    pc.cli("config", "set", "capture.excludeProjects", '["secret"]')
    in_git_bash = "/c" + (pc.home / "secret" / "a.txt").as_posix()[2:]
    commands = [
        "type .\\.env",
        f'Get-Content "{pc.project}\\.ENV"',
        "type ..\\SECRET\\a.txt",
        f'cat "{in_git_bash}"',
    ]
    for number, command in enumerate(commands):
        call = {
            "tool_input": {"command": command},
            "tool_response": "zanzibar",
            "tool_use_id": f"toolu_{number}x",
        }
        pc.hook("PostToolUse", tool_name="PowerShell", **call)
    assert ["[excluded: not stored]" in text for text in pc.texts()] == [True] * 4


def test_history_and_an_export_are_imported(pc):
    entry = {
        "type": "user",
        "sessionId": "past",
        "uuid": "u1",
        "cwd": str(pc.project),
        "timestamp": "2026-01-01T00:00:00Z",
    }
    entry["message"] = {"role": "user", "content": "Feed the 袋熊."}
    pc.write(".claude/projects/C--app/past.jsonl", json.dumps(entry, ensure_ascii=False) + "\r\n")
    pc.cli("import", "--history")
    (pc.home / "redirected.jsonl").write_text(
        pc.cli("export", "-"), "utf-16"
    )  # as PowerShell 5.1's `>` does
    pc.env["CAVEMEM_DB_PATH"] = str(pc.home / "other.db")
    assert "Imported 1 record" in pc.cli("import", pc.home / "redirected.jsonl")
    assert "袋熊" in pc.cli("search", "feed")


def test_a_strangers_history_is_read_in_other_processes_and_a_crash_costs_one_file(pc):
    pc.write("site/acme.py", Path(__file__).with_name("acme_history.py").read_text())
    pc.write(
        "site/acme-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: acme\nVersion: 1.0\n"
    )
    pc.write("site/acme-1.0.dist-info/entry_points.txt", "[cavemem]\nacme = acme\n")
    pc.env |= {"PYTHONPATH": str(pc.home / "site"), "ACME_THIRD": "dies"}
    said = pc.cli("import", "--history")
    assert "Imported 8 records" in said and "acme-2: it cannot be read (its reader crashed)" in said


def test_the_server_finds_its_project_from_a_root_with_an_escaped_colon(pc):
    root = "file:///c%3A" + quote(pc.project.as_posix()[2:])
    with pc.server([root], cwd=pc.home) as call:
        assert "mem_1" in call("remember", text="Wombats dig 洞.")
    assert "Wombats dig 洞." in pc.cli("search", "wombats")


def test_the_server_exits_when_its_ide_is_killed(pc):
    code = "import subprocess, sys; subprocess.run([sys.argv[1], 'mcp'])"
    with pc.start([sys._base_executable, "-c", code, pc.bin / "cavemem.exe"]) as ide:
        hello = {
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": {"name": "t", "version": "1"},
        }
        ide.stdin.write(
            json.dumps(
                {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
            ).encode()
            + b"\n"
        )
        ide.stdin.flush()
        assert b"cavemem" in ide.stdout.readline()
        family = psutil.Process(ide.pid).children(recursive=True)
        assert family
        ide.kill()  # its stdin, which the server shares, stays open
        pc.eventually(lambda: not any(process.is_running() for process in family), 20)


def test_the_worker_runs_once_and_prompts_fall_back_to_keywords(pc):
    pc.cli("remember", "The ledger export needs the quokka profile.")
    assert "started" in pc.cli("start")
    lock = next((pc.data / "worker").glob("*.lock"))
    pc.eventually(lambda: files.is_locked(str(lock)))
    assert "running already" in pc.cli("start")
    assert "quokka" in pc.hook(
        "UserPromptSubmit", prompt="Which profile does the ledger export need?"
    )
    assert "stopped" in pc.cli("stop")
    assert not files.is_locked(str(lock))
    assert pc.log() == ""


def test_the_viewer_serves_its_script_whatever_the_registry_says(pc):
    with winreg.CreateKey(winreg.HKEY_CLASSES_ROOT, ".js") as key:  # as some installers leave it
        winreg.SetValueEx(key, "Content Type", 0, winreg.REG_SZ, "text/plain")
    pc.cli("remember", "Wombats dig 洞.")
    with pc.start([pc.bin / "cavemem.exe", "viewer", "--port", "0", "--no-open"]) as viewer:
        try:
            url = viewer.stdout.readline().decode().strip()
            base, _, token = url.partition("/?")
            assert b"main.js" in urlopen(url).read()
            assert "javascript" in urlopen(f"{base}/static/main.js").headers["Content-Type"]
            assert (
                "Wombats dig 洞."
                in urlopen(f"{base}/api/search?query=wombats&{token}").read().decode()
            )
        finally:
            for process in [*psutil.Process(viewer.pid).children(recursive=True), viewer]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()


def test_forget_leaves_the_text_in_no_file(pc):
    pc.cli("remember", "The zanzibar plan is off.")
    pc.write(".cavemem/spool/main/1.event.damaged", '{"text": "The zanzibar plan is off."')
    with pc.server() as call:
        assert "zanzibar" in call("search", query="plan")
        assert "mem_1" in call("forget", id="mem_1")
    assert [
        path for path in pc.data.rglob("*") if path.is_file() and b"zanzibar" in path.read_bytes()
    ] == []


def test_settings_and_spool_files_that_are_open_for_a_moment(pc):
    pc.hook("SessionStart")
    with files.wait_for_lock(f"{pc.data / 'memory.db'}.maintenance.lock"):
        pc.hook("UserPromptSubmit", prompt="Spooled.")
    (spooled,) = pc.data.glob("spool/main/*")
    with held_alone(spooled), Store.open(Home()) as store:
        store.drain()
    assert (pc.texts(), spooled.exists()) == (["Spooled."], False)
    with held_alone(pc.data / "settings.json"):
        assert Settings(str(pc.data / "settings.json")).broken == ""


def test_a_spool_file_that_stays_open_costs_no_event(pc):
    pc.hook("SessionStart")
    with files.wait_for_lock(f"{pc.data / 'memory.db'}.maintenance.lock"):
        pc.hook("UserPromptSubmit", prompt="Spooled.")
    with next(pc.data.glob("spool/main/*")).open():
        pc.hook("UserPromptSubmit", prompt="Later.")
    pc.hook("SessionEnd")
    assert (pc.texts(), pc.log(), list(pc.data.glob("spool/main/*"))) == (
        ["Spooled.", "Later."],
        "",
        [],
    )


def test_repair_waits_for_a_store_that_is_open_or_says_what_to_close(pc, monkeypatch):
    pc.cli("remember", "Wombats dig.")
    monkeypatch.setattr(salvage, "USERS_WAIT", 0.2)
    with Store.open(Home()), Store.open(Home()), pytest.raises(StoreBusy, match="Close it"):
        salvage.repair(Home())
    with open(pc.data / "memory.db", "rb"), pytest.raises(StoreBusy, match="Close your IDEs"):
        salvage.repair(Home())
    with open(pc.data / "memory.db", "r+b") as database:
        database.write(b"\xff" * 100)
    with pc.server() as call:  # a running server holds no store between calls
        pc.cli("doctor", "--fix")
        assert "Wombats dig." in call("search", query="wombats")


def test_a_hook_starts_the_upgrade_from_format_1_and_loses_nothing(pc):
    shutil.copy(FORMAT_1 / "memory.db", pc.data)
    before = pc.texts()
    pc.hook("UserPromptSubmit", prompt="After the upgrade.")
    pc.eventually(lambda: "After the upgrade." in pc.texts())
    assert set(before) < set(pc.texts())
    assert [path.name for path in pc.data.glob("memory.db.v1*")] == ["memory.db.v1.bak"]
    assert pc.log() == ""


def test_times_that_the_c_library_of_windows_refuses():
    assert clock.iso(clock.LAST).startswith("9999-12-")
    assert clock.short(-clock.DAY) == "1969-12-31 00:00"
