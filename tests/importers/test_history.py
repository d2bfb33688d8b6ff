"""Transcripts as older versions and accidents leave them. The real IDEs' own are in tests/ides."""

import json
import re

from support import fakes


def entry(box, number, role, content, session="s1", **more):
    return {"type": role, "uuid": f"u{number}", "sessionId": session, "cwd": str(box.project),
            "timestamp": f"2025-07-01T10:00:{number:02}Z", "message": {"role": role, "content": content}, **more}  # fmt: skip


def conversation(box, session="s1"):
    def use(id_, name, **arguments):
        return [
            {"type": "text", "text": "Let me look."},
            {"type": "tool_use", "id": id_, "name": name, "input": arguments},
        ]

    def result(id_, text, **more):
        return [{"type": "tool_result", "tool_use_id": id_, "content": text, **more}]

    turns = [
        ("user", "<command-name>/clear</command-name>\n    <command-args></command-args>", {}),
        ("user", "Caveat: made by the IDE", {"isMeta": True}),
        ("user", [{"type": "text", "text": "<ide_opened_file>a.py</ide_opened_file>"}, {"type": "text", "text": f"Fix it {fakes.github_token()}"}], {}),
        ("assistant", use("t1", "Bash", command="make"), {}),
        ("user", result("t1", "Exit code 2\nno rule", is_error=True), {}),
        ("assistant", use("t2", "Read", file_path=".env"), {}),
        ("user", result("t2", "SUPPLIER=aardvark"), {}),
        ("assistant", [{"type": "text", "text": "Fixed."}], {}),
        ("user", [{"type": "text", "text": "[Request interrupted by user]"}], {}),
        ("assistant", use("t3", "Bash", command="rm -r ."), {}),
        ("user", result("t3", "The user doesn't want to proceed with this tool use.", is_error=True), {}),
        ("user", "<bash-input>ls</bash-input>", {}),
        ("user", "<bash-stdout>a.py</bash-stdout><bash-stderr></bash-stderr>", {}),
        ("user", "<command-name>/review</command-name><command-args>the parser</command-args>", {}),
    ]  # fmt: skip
    return [
        json.dumps(entry(box, n, role, content, session, **more))
        for n, (role, content, more) in enumerate(turns)
    ]


def test_claude_codes_history(box):
    lines = conversation(box)
    broken = [
        '{"type": "user", "mess',
        "[]",
        '{"type": "user", "message": 7}',
        '{"type": "summary"}',
    ]
    box.write(".claude/projects/app/s1.jsonl", "\n".join(lines[:4] + broken + lines[4:]))
    assert "Found 1 past transcript" in box.cli("install").stdout
    report = box.json("import", "--history")
    assert (report["added"], report["skipped"]) == (11, 3)
    assert box.texts() == [
        "Fix it [redacted GitHub token]",
        "Let me look.",
        "$ make\n[failed, exit 2]\nno rule",
        "Let me look.",
        "Read on .env [excluded: not stored]",
        "Fixed.",
        "interrupted",
        "Let me look.",
        "$ rm -r .\n[declined by the user]",
        "$ ls\na.py",
        "/review the parser",
    ]
    assert box.search("fix", "--type", "prompt")[0]["ts"] == "2025-07-01T10:00:02.000Z"
    assert b"aardvark" not in box.stored_bytes()


def test_a_rerun_a_fork_and_a_forgotten_record_add_nothing(box):
    box.write(
        ".claude/projects/app/s1.jsonl", "\n".join(conversation(box)[:6])
    )  # as if interrupted
    box.cli("import", "--history")
    box.write(".claude/projects/app/s1.jsonl", "\n".join(conversation(box)))
    box.cli("import", "--history")
    fork = [
        *conversation(box, "fork"),
        json.dumps(entry(box, 30, "user", "Try another way", "fork")),
    ]
    box.write(".claude/projects/app/fork.jsonl", "\n".join(fork))
    assert box.json("import", "--history")["added"] == 1
    box.cli("forget", "--matching", "no rule", "--yes")
    assert box.json("import", "--history")["added"] == 0
    assert box.search("rule") == []


def test_projects_keep_their_switch_and_their_own_store(box):
    gone, own, off = box.at("gone"), box.repository("own"), box.repository("off")
    for place in (gone, own, off):
        box.write(
            f".claude/projects/x/{place.project.name}.jsonl",
            json.dumps(entry(place, 1, "user", "marker", place.project.name)),
        )
    gone.project.rmdir()
    own.cli("init")
    box.configure(capture={"excludeProjects": ["off"]})
    assert box.json("import", "--history")["added"] == 2
    assert box.search("marker", "--project", "gone")
    assert own.search("marker")
    assert box.texts() == ["marker"]


def test_an_older_codex_transcript(box):
    payloads = [
        {"id": "c1", "cwd": str(box.project)},
        {"type": "user_message", "message": "List it"},
        {"type": "function_call", "name": "shell", "call_id": "1", "arguments": json.dumps({"command": ["bash", "-lc", "ls x"]})},
        {"type": "function_call_output", "call_id": "1", "output": json.dumps({"output": "no x", "metadata": {"exit_code": 2}})},
        {"type": "agent_message", "message": "It is gone."},
    ]  # fmt: skip
    lines = [
        {
            "timestamp": f"2025-09-01T10:00:0{n}Z",
            "type": "event_msg" if n else "session_meta",
            "payload": p,
        }
        for n, p in enumerate(payloads)
    ]
    box.write(".codex/sessions/2025/09/01/rollout-c1.jsonl", "\n".join(map(json.dumps, lines)))
    box.cli("import", "--history", "--ide", "codex")
    assert box.texts() == ["List it", "$ ls x\n[failed, exit 2]\nno x", "It is gone."]


def test_cursors_history_joins_what_its_hooks_caught(box):
    box = box.repository("my-shop.v2")
    call = box.payload("cursor", "postToolUse")
    box.hook("cursor", "postToolUse", call)
    lines = [
        {
            "role": "user",
            "message": {
                "content": [{"type": "text", "text": "<user_query>\nRun them\n</user_query>"}]
            },
        },
        {
            "role": "assistant",
            "message": {
                "content": [{"type": "tool_use", "name": "Shell", "input": call["tool_input"]}]
            },
        },
        {"role": "assistant", "message": {"content": [{"type": "text", "text": "They pass."}]}},
    ]
    slug, id_ = re.sub(r"[/.]", "-", str(box.project)[1:]), call["conversation_id"]
    box.write(
        f".cursor/projects/{slug}/agent-transcripts/{id_}/{id_}.jsonl",
        "\n".join(map(json.dumps, lines)),
    )
    assert [box.json("import", "--history")["added"] for _ in range(2)] == [2, 0]
    assert "Done: They pass." in box.session().start()
