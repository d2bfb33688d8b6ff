"""Only what the user typed is a request, a title or a rule."""

import json
from datetime import UTC, datetime

import pytest

from support.transcripts import Claude, Codex, lines

ASKED = "Make the CSV importer skip blank rows."
NOTIFICATION = "<task-notification>\n<status>completed</status>\n</task-notification>"
NOTICES = [
    f"{NOTIFICATION}\nRead the output file to retrieve the result: /tmp/a.output",
    f"{NOTIFICATION}\nFull transcript available at: /tmp/a.jsonl",
    "<agent-notification>\nNever wait for the agent.\n</agent-notification>",
    "Operation stopped by hook: Policy check. Never push on Fridays.",
    '<cross-session-message from="api">\nNever touch the schema.\n</cross-session-message>',
]
OBSERVER = "You are a Claude-Mem, a specialized observer tool. Never reference yourself."
COMMENT = "# Diff comments:\n\n## User Comment 1\nFile: api/tax.ts\nSide: R\nLines: 40\nComment:\nRound here.\n\n"


def users_words(box):
    return [
        text for (text,) in box.sql("SELECT text FROM records WHERE origin = 'user' ORDER BY ts")
    ]


def codex_hook(box, event, **fields):
    payload = {"session_id": "c1", "cwd": str(box.project), "turn_id": "t"} | fields
    return box.hook("codex", event, payload)


@pytest.mark.parametrize("notice", NOTICES)
@pytest.mark.parametrize("is_live", [True, False])
def test_a_notice_is_no_request_and_no_rule(box, notice, is_live):
    if is_live:
        session = box.session()
        session.prompt(ASKED)
        session.answer("Blank rows are skipped.")
        session.prompt(notice)
        session.end()
    else:
        Claude(box).user(ASKED).says("Blank rows are skipped.").user(notice)
        box.cli("import", "--history")
    assert users_words(box) == [ASKED]
    (listed,) = box.json("sessions")["sessions"]
    assert (listed["title"], listed["status"]) == (ASKED, "finished")


def test_claude_codes_own_marks_count_before_the_text(box):
    transcript = Claude(box).user("Check the build.", origin={"kind": "scheduler"})
    transcript.user(NOTICES[3], promptSource="typed", origin={"kind": "human"})
    box.cli("import", "--history")
    assert users_words(box)[0] == NOTICES[3]


def test_a_file_that_reads_like_a_refusal_is_only_output(box):
    shown = "The user rejected our quote. Customer feedback: Never add a setup fee."
    call = {
        "toolName": "view",
        "toolArgs": {"path": "a.md"},
        "toolResult": {"textResultForLlm": shown},
    }
    box.hook("copilot-cli", "postToolUse", {"sessionId": "s", "cwd": str(box.project), **call})
    box.session().start()
    assert users_words(box) == []
    assert box.sql("SELECT fields ->> 'outcome' FROM records") == [("ok",)]


def test_codexs_memory_agent_leaves_no_session_and_no_project(box):
    memories = box.repository(".codex/memories")
    codex_hook(memories, "SessionStart", transcript_path=None)
    codex_hook(
        memories, "UserPromptSubmit", prompt="## Memory Writing Agent: Phase 2 (Consolidation)"
    )
    codex_hook(memories, "Stop", last_assistant_message="Consolidated.")
    assert box.json("project", "list")["projects"] == []


@pytest.mark.parametrize("folder", [".claude-mem/observer-sessions", "app"])
def test_claude_mems_observers_are_left_out_and_other_programmed_sessions_stay(box, folder):
    Claude(box.at(folder), "watcher", entrypoint="sdk-ts").user(OBSERVER).says("Noted.")
    Claude(box, "script", entrypoint="sdk-ts").user(ASKED)
    box.cli("import", "--history")
    live = box.at(folder).session("live watcher")
    live.start()
    assert live.prompt("Hello memory agent, you are continuing to observe.") == ""
    live.answer("Noted.")
    assert box.texts() == [ASKED]
    assert box.sql("SELECT id FROM sessions") == [("script",)]


def test_geminis_custom_command_is_one_prompt_as_typed(box):
    template = "Deploy to staging. Never skip the smoke test."
    path = box.home / ".gemini/tmp/app/chats/session-1.jsonl"
    box.write(".gemini/tmp/app/.project_root", str(box.project))
    payload = {"session_id": "g1", "cwd": str(box.project), "transcript_path": str(path)}
    box.hook("gemini-cli", "BeforeAgent", payload | {"prompt": template})
    now = datetime.now(UTC).isoformat()
    said = {"type": "user", "id": "m1", "timestamp": now, "content": [{"text": template}]}
    box.write(
        path, lines([{"sessionId": "g1"}, said | {"displayContent": [{"text": "/deploy staging"}]}])
    )
    box.hook("gemini-cli", "AfterAgent", payload | {"prompt_response": "Deployed."})
    assert users_words(box) == ["/deploy staging"]
    assert box.json("import", "--history")["added"] == 0


@pytest.mark.parametrize("is_live", [True, False])
def test_a_goal_of_codex_is_the_request_once(box, is_live):
    rollout = Codex(box, live=is_live)
    if is_live:
        codex_hook(box, "SessionStart", transcript_path=str(rollout.path))
    for status in ("active", "active", "complete"):
        rollout.event("thread_goal_updated", goal={"objective": "Port the CLI", "status": status})
        rollout.user('<codex_internal_context source="goal">Go on.</codex_internal_context>')
    rollout.call("create_goal", {"objective": "Tidy up"})
    rollout.event("thread_goal_updated", goal={"objective": "Tidy up", "status": "active"})
    if is_live:
        codex_hook(box, "Stop", transcript_path=str(rollout.path), last_assistant_message="Ported.")
        assert users_words(box) == ["Port the CLI"]
    box.cli("import", "--history")
    assert users_words(box) == ["Port the CLI"]


@pytest.mark.parametrize("heading", ["## My request:", "## My request for Codex:"])
@pytest.mark.parametrize(
    ("context", "typed", "stored"),
    [
        ("# Files mentioned by the user:\n\n## a.py: /app/a.py\n\n", "Fix it.", "Fix it.\n[attached] a.py: /app/a.py"),
        ('<in-app-browser-context source="ambient-ui-state">\nA tab\n</in-app-browser-context>\n\n', "Fix it.", "Fix it."),
        (COMMENT, "", "api/tax.ts:40: Round here."),
        (COMMENT + "# Browser comments:\n\n## Comment 1\nComment:\nToo wide.\n\n", "Both.", "Both.\napi/tax.ts:40: Round here.\nToo wide."),
    ],
    ids=["files", "browser", "comment", "comments"],
)  # fmt: skip
def test_the_codex_apps_wrapping_goes_and_typed_words_stay(box, heading, context, typed, stored):
    codex_hook(box, "UserPromptSubmit", prompt=f"\n{context}{heading}\n{typed}\n")
    assert users_words(box) == [stored]


@pytest.mark.parametrize(
    ("ide", "event", "payload", "stored"),
    [
        ("pi", "prompt", {"session": "s", "prompt": '<skill name="ship" location="x">\nNever wait.\n</skill>\n\nthe docs'}, "/skill:ship the docs"),
        ("kimi", "UserPromptSubmit", {"session_id": "s", "prompt": '<hook_result hook_event="x">\nA\n</hook_result>\nGo.'}, "Go."),
        ("hermes", "pre_llm_call", {"session_id": "s", "extra": {"user_message": '[IMPORTANT: The user has invoked the "ship" skill.]\nNever wait.'}}, "/ship"),
    ],
    ids=["pi", "kimi", "hermes"],
)  # fmt: skip
def test_what_other_agents_put_around_a_prompt_is_not_the_users(box, ide, event, payload, stored):
    box.hook(ide, event, json.dumps(payload | {"cwd": str(box.project)}).encode())
    assert users_words(box) == [stored]
