"""Every built-in adapter passes the kit, and the kit fails adapters that deserve it."""

import json
import sys
import types

import pytest

from cavemem.plugin import Entry, Hook, Ide, Json, OwnFile, Server, hookimpl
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
    notices = ("Operation stopped by hook: Never push.", "Hello memory agent, carry on.")
    payloads = recorded("claude-code", **USUAL, post_compact="summary", subagent_stop="answer")


class TestCodex(Conformance):
    adapter = "cavemem_codex.adapter"
    notices = (
        "<environment_context>\n/app\n</environment_context>",
        "## Memory Writing Agent: Phase 2",
    )
    payloads = recorded("codex", **USUAL, session_start_compact="compact")


class TestGeminiCli(Conformance):
    adapter = "cavemem_gemini_cli.adapter"
    notices = ("System: Please continue.",)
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
    notices = ("<system_notification>\nA shell has ended.\n</system_notification>",)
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


def ran(name, **fields):
    return ((name, {"session_id": "s", "cwd": "/app", **fields}, "tool"),)


LS = {"command": "ls"}


class TestKilo(TestOpenCode):
    adapter = "cavemem_opencode.kilo"


class TestPi(Conformance):
    adapter = "cavemem_pi.adapter"
    payloads = ran(
        "tool",
        session="s",
        toolName="bash",
        input=LS,
        content=[{"type": "text", "text": "a"}],
        isError=False,
    )


class TestGrok(Conformance):
    adapter = "cavemem_grok.adapter"
    payloads = ran(
        "PostToolUse",
        workspaceRoot="/app/",
        tool_name="run_terminal_command",
        tool_input=LS,
        tool_response={"output": [97], "exit_code": 0},
    )


class TestHermes(Conformance):
    adapter = "cavemem_hermes.adapter"
    notices = ("[IMPORTANT: Background process 7 completed]",)
    payloads = ran(
        "post_tool_call",
        tool_name="terminal",
        tool_input=LS,
        extra={"result": '{"output": "a", "exit_code": 0}'},
    )


class TestKimi(Conformance):
    adapter = "cavemem_kimi.adapter"
    notices = (
        '<notification id="n1">Done.</notification>',
        '<cron-fire jobId="1">Run.</cron-fire>',
    )
    payloads = ran(
        "PostToolUseFailure",
        tool_name="Bash",
        tool_input=LS,
        error={"message": "Command failed with exit code: 3."},
    )


class TestDroid(Conformance):
    adapter = "cavemem_droid.adapter"
    notices = ("<system-reminder>Plan first.</system-reminder>",)
    payloads = ran(
        "PostToolUse",
        tool_name="Execute",
        tool_input=LS,
        tool_response="a\n\n[Process exited with code 0]",
    )


class TestKiro(Conformance):
    adapter = "cavemem_kiro.adapter"
    payloads = ran(
        "PostToolUse",
        tool_name="execute_bash",
        tool_input=LS,
        tool_response={"success": True, "result": [{"exit_status": "0"}]},
    )


class TestAntigravity(Conformance):
    adapter = "cavemem_antigravity.adapter"
    payloads = ran(
        "PostToolUse",
        conversationId="s",
        workspacePaths=["/app"],
        stepIdx=2,
        transcriptPath="/none",
        toolCall={"name": "run_command", "args": {"CommandLine": "ls"}},
    )


class TestClaudeDesktop(Conformance):
    adapter = "cavemem_claude_desktop.adapter"


class TestCline(Conformance):
    adapter = "cavemem_cline.adapter"
    notices = ("[SYSTEM] Go on.",)
    payloads = ran(
        "tool",
        session="s",
        toolName="run_commands",
        input={"commands": ["ls"]},
        result={"output": [{"query": "ls", "result": "a", "success": True}]},
    )


class TestContinue(Conformance):
    adapter = "cavemem_continue.adapter"


class TestVsCode(Conformance):
    adapter = "cavemem_vscode.adapter"
    notices = ("[Terminal 12ab notification: command completed with exit code 0.]",)
    payloads = ran("PostToolUse", tool_name="run_in_terminal", tool_input=LS, tool_response="a")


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
    yield Server(Json(target.root / "a.json"), ("cavemem",), target.server())
    handler = {"command": " ".join(target.hook_argv("stop"))}
    yield Hook(Json(target.root / "a.json"), ("stop",), "stop", handler)


def overwrites_its_own_hook(target):
    yield Server(Json(target.root / "a.json"), ("cavemem",), target.server())
    for event in ("start", "stop"):
        yield OwnFile(target.root / "hook", target.hook(event), (event,))


def declares_no_server(target):
    yield Entry(Json(target.root / "a.json"), ("cavemem",), target.server())


def has_a_hook_that_fails(target):
    yield Server(Json(target.root / "a.json"), ("cavemem",), target.server())
    handler = {"command": target.hook("stop") + " && exit 2"}
    yield Hook(Json(target.root / "a.json"), ("hooks",), "stop", handler)


@pytest.mark.parametrize(
    ("register", "check"),
    [
        (writes_a_file, "test_install_is_idempotent_and_uninstall_exact_on_every_system"),
        (differs_each_time, "test_install_is_idempotent_and_uninstall_exact_on_every_system"),
        (declares_no_server, "test_commands_name_our_programs_on_every_system"),
        (forgets_to_quote, "test_commands_name_our_programs_on_every_system"),
        (overwrites_its_own_hook, "test_each_declared_hook_is_in_the_file_and_runs"),
        (has_a_hook_that_fails, "test_each_declared_hook_is_in_the_file_and_runs"),
    ],
)
def test_the_kit_catches_a_faulty_adapter(tmp_path, monkeypatch, register, check):
    faulty = types.ModuleType("faulty")
    ide = Ide("faulty", "Faulty", 1, lambda target: target.home, events="cavemem_kiro.events")
    faulty.cavemem_ide = hookimpl(lambda: ide)
    faulty.cavemem_register_mcp = hookimpl(register)
    monkeypatch.setitem(sys.modules, "faulty", faulty)
    with pytest.raises(AssertionError):
        getattr(type("Kit", (Conformance,), {"adapter": "faulty"})(), check)(tmp_path)
