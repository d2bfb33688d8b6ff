"""No code of the open repository runs in the hook, the server or the worker."""

import json
import sys

import pytest

from support import releases
from support.sandbox import eventually

pytestmark = pytest.mark.real

SHADOWED = [
    "re.py",
    "json.py",
    "sitecustomize.py",
    "usercustomize.py",
    "msvcrt.py",
    "cavemem/__init__.py",
]
HELLO = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}},
}  # fmt: skip
python_paths = pytest.mark.parametrize("python_path", ["/opt/lib:", ".", "{project}", "lib/.."])


def plant(box, names):
    """Each module leaves a file behind if it runs."""
    for name in names:
        mark = box.home / f"ran {name.replace('/', ' ')}"
        box.write(f"app/{name}", f"import posix\nposix.mkdir({str(mark)!r})\n")


def ran(box):
    return sorted(path.name for path in box.home.glob("ran *"))


def use_as_claude_code_would(box, settings, servers, python_path):
    box = box.with_env(PYTHONPATH=python_path.format(project=box.project))
    line = box.read(settings)["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"]
    payload = box.session().payload("UserPromptSubmit", prompt="Tune the cache.")
    box.run(["sh", "-c", line], stdin=json.dumps(payload))
    server = box.read(servers)["mcpServers"]["cavemem"]
    argv = [server["command"], *server["args"]]
    reply = box.run(argv, stdin=json.dumps(HELLO) + "\n", **server.get("env", {})).stdout
    assert ran(box) == []
    assert box.texts() == ["Tune the cache."]
    assert "serverInfo" in reply


@python_paths
def test_in_what_install_writes(box, python_path):
    box.cli("install")
    plant(box, [*SHADOWED, "encodings/__init__.py"])  # Python imports that before anything else
    use_as_claude_code_would(box, ".claude/settings.json", ".claude.json", python_path)


@python_paths
def test_in_the_lines_that_colleagues_share(box, python_path):
    box.cli("install", "--scope", "project")
    plant(box, SHADOWED)
    use_as_claude_code_would(box, "app/.claude/settings.json", "app/.mcp.json", python_path)


def test_in_the_lines_of_the_last_release(box):
    old = releases.running(box, releases.FORMAT_2)
    old.cli("install")
    for name in (".claude/settings.json", ".claude.json"):
        box.write(name, (box.home / name).read_text().replace(str(old.bin), str(box.bin)))
    plant(box, SHADOWED)
    use_as_claude_code_would(box, ".claude/settings.json", ".claude.json", "/opt/lib:")


def test_in_a_hook_that_the_ide_starts_in_a_folder_of_its_own(box):
    plant(box, SHADOWED)
    elsewhere = box.at(".cursor").with_env(PYTHONPATH=str(box.project))
    payload = box.payload("cursor", "beforeSubmitPrompt")
    elsewhere.hook("cursor", "beforeSubmitPrompt", payload, CURSOR_PROJECT_DIR=str(box.project))
    assert (ran(box), len(box.texts())) == ([], 1)


def test_in_a_worker_that_a_program_of_the_repository_starts(box):
    box.configure(embedding={"provider": "none"}, logLevel="debug")
    plant(box, SHADOWED)
    start = f"""import os
from cavemem.base import home, worker_lock
os.environ["PYTHONPATH"] = {str(box.project)!r}
worker_lock.start(home.Home())"""
    box.run([sys.executable, "-P", "-c", start]).check_returncode()
    eventually(lambda: "started" in box.log() or ran(box))
    assert ran(box) == []


def test_a_plugin_on_the_python_path_still_reaches_its_hooks(box):
    box.with_goose().cli("install", "--ide", "goose")
    hooks = box.read(".agents/plugins/cavemem/hooks/hooks.json")["hooks"]
    line = hooks["UserPromptSubmit"][0]["hooks"][0]["command"]
    payload = {"session_id": "1", "working_dir": str(box.project), "message": "Tune the cache."}
    box.run(["sh", "-c", line], stdin=json.dumps(payload))
    assert box.texts() == ["Tune the cache."]


@pytest.mark.parametrize("ide", ["codex", "hermes"])
@pytest.mark.parametrize("command", ["install", "doctor --fix"])
@pytest.mark.parametrize("is_approved", [True, False])
def test_a_safer_line_gets_the_approval_that_the_old_one_had(box, ide, command, is_approved):
    old = releases.running(box, releases.FORMAT_2)
    old.cli("install", "--ide", ide, *["--trust"] * is_approved)
    for path in box.data.glob("receipts/*/*.json"):  # as if the user had approved them in the IDE
        path.write_text(path.read_text().replace('"trust": true', '"trust": false'))
    box.run([box.bin / "cavemem", *command.split(), "--ide", ide])
    config = box.home / {"codex": ".codex/hooks.json", "hermes": ".hermes/config.yaml"}[ide]
    assert "PYTHONPATH= " in config.read_text()
    problems = [check["name"] for check in box.problems("--ide", ide)]
    assert problems == ([] if is_approved else ["hook-trust"])
