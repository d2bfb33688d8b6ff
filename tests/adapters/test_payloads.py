"""What the IDEs' recorded or documented payloads leave in the store."""

import json

import pytest

from support.sandbox import node


def fire(box, ide, name, as_ide=None, event=None, **changes):
    payload = box.payload(ide, name) | changes
    reply = box.at(".cursor").hook(as_ide or ide, event or payload["hook_event_name"], payload)
    return json.loads(reply or "{}")


def test_a_cursor_session(box):
    box.session().prompt("Earlier work.")
    assert "Earlier work." in fire(box, "cursor", "sessionStart")["additional_context"]
    assert fire(box, "cursor", "beforeSubmitPrompt") == {"continue": True}
    for name in (
        "postToolUse",
        "afterShellExecution",
        "postToolUseFailure",
        "afterAgentResponse",
        "stop",
    ):
        assert fire(box, "cursor", name) == {}
    fire(
        box,
        "cursor",
        "postToolUse",
        tool_name="MCP:search",
        tool_use_id="x",
        tool_output='{"hits":[]}',
    )
    assert box.texts()[2:4] == [
        "$ pytest tests/test_invoice.py -q\n4 passed in 0.62s\n",
        "$ make migrate\n[failed]\nNo result within 20 seconds",
    ]
    assert len(box.texts()) == 5
    assert box.search("小数")
    assert b"dev@example.com" not in box.stored_bytes()


def test_cursor_on_windows_and_without_a_folder(box):
    garbled = "café".encode().decode("cp1252")
    fire(
        box, "cursor", "beforeSubmitPrompt", workspace_roots=["/c:/Users/dev/shop"], prompt=garbled
    )
    fire(
        box,
        "cursor",
        "beforeSubmitPrompt",
        workspace_roots=[],
        conversation_id="other",
        prompt="loose",
    )
    assert box.texts() == ["café", "loose"]
    assert box.sql("SELECT path FROM checkouts ORDER BY project") == [
        ("C:/Users/dev/shop",),
        (str(box.home),),
    ]


@pytest.mark.parametrize("cursor_installed", [False, True])
def test_cursors_payload_in_claude_codes_hook_is_one_record_and_one_injection(
    box, cursor_installed
):
    box.session().prompt("Earlier work.")
    box.cli("install", "--ide", "claude-code", *(["--ide", "cursor"] if cursor_installed else []))
    replies = []
    for name, event in (("sessionStart", "SessionStart"), ("postToolUse", "PostToolUse")):
        replies.append(fire(box, "cursor", name, "claude-code", event))
        replies += [fire(box, "cursor", name)] if cursor_installed else []
    assert json.dumps(replies).count("Earlier work.") == 1
    stored = (
        "SELECT s.ide FROM records r JOIN sessions s ON s.key = r.session WHERE kind = 'tool_call'"
    )
    assert box.sql(stored) == [("cursor",)]


def test_a_gemini_session(box):
    for name in ("session-start", "prompt-headless", "pre-compact-auto", "tool-shell", "tool-write",
                 "tool-shell-failure", "tool-mcp", "tool-mcp-failure", "stop", "session-end", "session-end"):  # fmt: skip
        assert fire(box, "gemini-cli", name) == {}
    assert box.texts() == [
        "Add a notes file",
        "$ echo hello\nhello",
        "Write notes.txt\nremember me",
        "$ ls missing.txt\n[failed, exit 2]\nls: cannot access 'missing.txt': No such file or directory",
        "Wrote notes.txt.",
    ]


@pytest.mark.parametrize("stamped", [True, False])
def test_without_call_ids_a_rerun_is_kept_and_a_second_delivery_is_not(box, stamped):
    outputs = ["Output: 1 failed\nExit Code: 1", "Output: ok", "Output: 1 failed\nExit Code: 1"]
    for second, output in enumerate(outputs):
        call = {"tool_input": {"command": "make test"}, "tool_response": {"llmContent": output}}
        for _ in range(2):
            fire(
                box,
                "gemini-cli",
                "tool-shell",
                **call,
                timestamp=f"2026-01-01T00:00:0{second}Z" * stamped,
            )
    assert box.sql("SELECT fields ->> 'outcome' FROM records") == [
        ("failed",),
        ("ok",),
        ("failed",),
    ]


PLAY = """
const { Cavemem } = await import(process.argv[1])
const hooks = await Cavemem({ directory: process.cwd() })
const calls = JSON.parse(process.argv[2])
for (const { hook, input, output } of calls) await hooks[hook]?.(input, output)
await hooks.event({ event: { type: "surprise" } })
await hooks.dispose()
console.log(JSON.stringify(calls))
"""


@pytest.mark.real
def test_opencodes_plugin_through_a_compaction_and_a_subagent(box):
    box.session().prompt("Earlier work.")
    box.cli("install", "--ide", "opencode")
    plugin = box.write(
        "plugin.mjs", (box.home / ".config/opencode/plugins/cavemem.js").read_bytes()
    )
    names = ("session-start", "prompt", "tool-after-shell", "tool-shell", "tool-failure", "tool-mcp",
             "answer", "compacted", "system-transform", "stop", "session-start-subagent")  # fmt: skip
    calls = json.dumps([box.payload("opencode", name) for name in names])
    calls = calls.replace("ses_d543258d7ffe4oSFkg6h8vXrHu", "ses_d542fe517ffeQqaPcntkNxuHzQ")
    done = box.run([node(), "--input-type=module", "-e", PLAY, plugin.as_uri(), calls])
    assert done.stderr == ""
    after = dict(zip(names, json.loads(done.stdout), strict=True))
    assert "Earlier work." in after["prompt"]["output"]["parts"][1]["text"]
    assert "your own task" in after["system-transform"]["output"]["system"][0]
    kinds = [kind for (kind,) in box.sql("SELECT kind FROM records ORDER BY id")]
    assert kinds == [
        "prompt",
        "prompt",
        "tool_call",
        "tool_call",
        "summary",
        "summary",
    ]  # its own, and ours
    subagent = after["session-start-subagent"]["input"]["event"]["properties"]["info"]
    ended = {name for (name,) in box.sql("SELECT id FROM sessions WHERE ended_at")}
    assert ended == {after["prompt"]["input"]["sessionID"], subagent["parentID"]}
