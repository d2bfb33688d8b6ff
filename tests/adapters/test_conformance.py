"""Every built-in adapter passes the kit, and the kit fails adapters that deserve it."""

import json
import sys
import types

import pytest

from cavemem.plugin import Entry, Ide, Json, ListItem, hookimpl
from cavemem.testing import Conformance
from support.sandbox import PAYLOADS


def recorded(ide, **kinds):
    loaded = {
        name: json.loads((PAYLOADS / ide / f"{name.replace('_', '-')}.json").read_text())
        for name in kinds
    }
    return [(payload["hook_event_name"], payload, kinds[name]) for name, payload in loaded.items()]


USUAL = {"session_start": "start", "prompt": "prompt", "tool_shell": "tool", "tool_write": "tool",
         "tool_failure": "tool", "tool_mcp": "tool", "stop": "answer", "session_end": "end"}  # fmt: skip


class TestClaudeCode(Conformance):
    adapter = "cavemem_claude_code.adapter"
    payloads = recorded("claude-code", **USUAL, post_compact="summary", subagent_stop="answer")


class TestCodex(Conformance):
    adapter = "cavemem_codex.adapter"
    payloads = recorded("codex", **USUAL, session_start_compact="compact")


class TestGeminiCli(Conformance):
    adapter = "cavemem_gemini_cli.adapter"
    payloads = recorded("gemini-cli", **USUAL, pre_compact="compact")


class TestCursor(Conformance):
    adapter = "cavemem_cursor.adapter"
    payloads = recorded(
        "cursor", sessionStart="start", beforeSubmitPrompt="prompt", postToolUse="tool",
        postToolUseFailure="tool", afterAgentResponse="answer", preCompact="compact", sessionEnd="end",
    )  # fmt: skip


class TestOpenCode(Conformance):
    adapter = "cavemem_opencode.adapter"
    payloads = (
        ("tool", {"session": "s", "cwd": "/app", "part": {"tool": "bash", "state": {}}}, "tool"),
    )


class TestCopilotCli(Conformance):
    adapter = "cavemem_copilot_cli.adapter"
    payloads = (
        ("postToolUse", {"sessionId": "s", "timestamp": 1, "cwd": "/app", "toolName": "bash",
                         "toolArgs": {"command": "ls"}, "toolResult": {"textResultForLlm": "a"}}, "tool"),
    )  # fmt: skip


class TestQwenCode(Conformance):
    adapter = "cavemem_qwen_code.adapter"
    payloads = (
        ("PostToolUse", {"session_id": "s", "cwd": "/app", "tool_name": "run_shell_command",
                         "tool_input": {"command": "ls"}, "tool_response": {"llmContent": "a"}}, "tool"),
    )  # fmt: skip


class TestCline(Conformance):
    adapter = "cavemem_cline.adapter"


class TestContinue(Conformance):
    adapter = "cavemem_continue.adapter"


class TestVsCode(Conformance):
    adapter = "cavemem_vscode.adapter"


class TestWindsurf(Conformance):
    adapter = "cavemem_windsurf.adapter"


class TestZed(Conformance):
    adapter = "cavemem_zed.adapter"


def writes_a_file(target):
    (target.home / "stray").touch()
    yield Entry(Json(target.root / "a.json"), ("cavemem",), target.server())


def differs_each_time(target):
    yield Entry(
        Json(target.root / "a.json"), ("cavemem",), {"id": len(list(target.home.iterdir()))}
    )


def forgets_to_quote(target):
    yield Entry(Json(target.root / "a.json"), ("cavemem",), target.server())
    yield ListItem(
        Json(target.root / "a.json"), ("stop",), {"command": " ".join(target.hook_argv("stop"))}
    )


@pytest.mark.parametrize(
    ("register", "check"),
    [
        (writes_a_file, "test_install_is_idempotent_and_uninstall_exact_on_every_system"),
        (differs_each_time, "test_install_is_idempotent_and_uninstall_exact_on_every_system"),
        (forgets_to_quote, "test_commands_name_our_programs_on_every_system"),
    ],
)
def test_the_kit_catches_a_faulty_adapter(tmp_path, monkeypatch, register, check):
    faulty = types.ModuleType("faulty")
    faulty.cavemem_ide = hookimpl(lambda: Ide("faulty", "Faulty", 1, lambda target: target.home))
    faulty.cavemem_register_mcp = hookimpl(register)
    monkeypatch.setitem(sys.modules, "faulty", faulty)
    with pytest.raises(AssertionError):
        getattr(type("Kit", (Conformance,), {"adapter": "faulty"})(), check)(tmp_path)
