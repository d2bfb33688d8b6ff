"""Whatever is wrong, the hook exits 0 with neutral output. `Sandbox.hook` checks the status."""

import json
import subprocess
import sys

import pytest

pytestmark = pytest.mark.real

HOOK = ["cavemem-hook", "claude-code", "UserPromptSubmit"]


@pytest.mark.parametrize(
    ("stdin", "cause"),
    [
        (b"", "empty"),
        (b"hello there", "not JSON"),
        (b'{"prompt": "cut', "not JSON"),
        (b"\xff\x00\x81", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b"[1]", "not a JSON object"),
        (b'{"prompt": "orphan"}', "no session"),
        (b'{"session_id": 5, "cwd": [], "prompt": {}}', "no session"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_payload_is_logged_and_leaves_no_record(box, stdin, cause):
    assert box.hook("claude-code", "UserPromptSubmit", stdin) == ""
    assert cause in box.log()
    assert box.texts() == []


@pytest.mark.parametrize("complete", [False, True])
def test_stdin_left_open(box, complete):
    with subprocess.Popen(HOOK, stdin=subprocess.PIPE, env=box.env(), text=True) as hook:
        if complete:
            hook.stdin.write(json.dumps(box.session().payload("UserPromptSubmit", prompt="kept")))
            hook.stdin.flush()
        assert hook.wait(20) == 0
    assert box.texts() == ["kept"] * complete
    assert ("empty" in box.log()) != complete


@pytest.mark.parametrize(
    ("argv", "cause"),
    [
        ([], "usage"),
        (["--help"], "usage"),
        (["claude-code", "Teleport"], "unknown event"),
        (["emacs", "Stop"], "no adapter"),
    ],
)
def test_an_unknown_command_line(box, argv, cause):
    payload = json.dumps(box.session().payload("UserPromptSubmit", prompt="junk"))
    done = box.run(["cavemem-hook", *argv], stdin=payload)
    assert (done.returncode, done.stdout) == (0, "")
    assert cause in box.log()
    assert box.texts() == []


def test_an_unknown_flag_does_not_cost_the_event(box):
    payload = box.session().payload("UserPromptSubmit", prompt="kept")
    assert box.hook("claude-code", "UserPromptSubmit", payload, "--turbo") == ""
    assert "--turbo" in box.log()
    assert box.texts() == ["kept"]


def test_broken_settings_lose_neither_events_nor_exclusions(box):
    box.write(".cavemem/settings.json", '{"privacy": {"excludePatterns": ["vault/**",]')
    session = box.session()
    session.shell("cat vault/plan.txt", "takeover")
    session.prompt("kept")
    assert box.session().start() == ""
    assert "settings.json" in box.log()
    assert box.texts() == ["Bash on vault/plan.txt [excluded: not stored]", "kept"]


def test_a_home_that_cannot_be_written(box):
    blocked = box.write("file", "") / "home"  # not even root can make a folder inside a file
    payload = json.dumps(box.session().payload("UserPromptSubmit", prompt="lost"))
    done = box.run([*HOOK, "--home", str(blocked)], stdin=payload)
    assert (done.returncode, done.stdout) == (0, "")
    assert "Not a directory" in done.stderr


def test_fifty_failures_fail_doctor(box):
    for _ in range(50):
        box.hook("claude-code", "Stop", b"{")
    (check,) = [check for check in box.problems() if check["status"] == "fail"]
    assert "50 hooks failed" in check["detail"]
    assert "not JSON" in check["detail"]
    assert "hook-errors" not in [check["name"] for check in box.problems("--fix")]


@pytest.mark.parametrize("python_path", [{}, {"PYTHONPATH": ":/nowhere"}])
def test_nothing_is_taken_from_a_cloned_repository(box, python_path):
    trap = f"open({str(box.home / 'imported')!r}, 'w')"
    for name in ["json.py", "sqlite3.py"] + ([] if python_path else ["cavemem/__init__.py"]):
        box.write(f"app/{name}", trap)
    box.write("app/.cavemem/settings.json", {"capture": {"enabled": False}})
    store = box.write("app/.cavemem/memory.db", "planted")
    box.with_env(**python_path).session().prompt("hello")
    assert box.search("hello")
    assert not (box.home / "imported").exists()
    assert store.read_text() == "planted"
    assert len(list(store.parent.iterdir())) == 2


def test_the_hook_imports_nothing_heavy(box):
    box.cli("install")
    box.session().prompt("warm")
    payload = json.dumps(box.session().payload("SessionStart"))
    argv = [
        sys.executable,
        "-X",
        "importtime",
        str(box.bin / "cavemem-hook"),
        "claude-code",
        "SessionStart",
    ]
    printed = box.run(argv, stdin=payload).stderr
    imported = {line.split("|")[-1].strip() for line in printed.splitlines()}
    assert "cavemem.context.briefing" in imported
    assert not imported & {
        "pluggy",
        "click",
        "dataclasses",
        "logging",
        "hashlib",
        "socket",
        "subprocess",
    }
