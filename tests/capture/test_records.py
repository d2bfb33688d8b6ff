"""What each event leaves in the store."""

import json

import pytest


def replay(box, ide, *names):
    for name in names:
        payload = box.payload(ide, name)
        box.hook(ide, payload["hook_event_name"], payload)
    assert box.log() == ""


def test_claude_codes_recorded_session(box):
    replay(
        box, "claude-code", "session-start", "prompt", "tool-shell", "tool-write", "tool-edit",
        "tool-failure", "tool-search", "tool-mcp", "stop", "subagent-start", "tool-in-subagent",
        "subagent-stop", "prompt-task-notification", "pre-compact", "subagent-stop-compaction",
        "session-start-compact", "post-compact", "stop-failure", "session-end",
    )  # fmt: skip
    assert [text for text in box.texts() if not text.startswith("Request: ")] == [
        "Add a greeting file.",
        "$ echo hello\nhello",
        "Write hello.txt\nhello",
        "Edit hello.txt\n- hello\n+ hello, world",
        "$ ls missing\n[failed, exit 2]\nls: cannot access 'missing': No such file or directory",
        "mcp__mem__search query: greeting\nsearch: 1 result for greeting",
        "I added hello.txt with a greeting.",
        "$ ls\nREADME.md\nhello.txt",
        "The project has two files.",
        box.payload("claude-code", "prompt-task-notification")["prompt"],
        "The user added hello.txt.",
    ]
    assert box.sql("SELECT count(*) FROM records WHERE fields ->> 'agent' = 'general-purpose'") == [
        (2,)
    ]


def test_codexs_recorded_session(box):
    replay(box, "codex", "session-start", "prompt", "tool-write", "tool-failure", "tool-mcp", "stop",
           "pre-compact", "post-compact", "subagent-start", "subagent-stop", "session-end")  # fmt: skip
    assert box.sql("SELECT kind, fields ->> 'outcome', fields ->> 'files' FROM records") == [
        ("prompt", None, None),
        ("tool_call", "ok", '["hello.txt"]'),
        ("tool_call", "unknown", None),
        ("tool_call", "ok", None),
        ("answer", None, None),
        ("summary", None, None),
        ("answer", None, None),
    ]


def test_codexs_exit_code_comes_from_its_transcript(box):
    payload = box.payload("codex", "tool-failure")
    item = {"id": payload["tool_use_id"], "exit_code": 2}
    line = json.dumps({"payload": {"type": "item_completed", "item": item}})
    payload["transcript_path"] = str(box.write("rollout.jsonl", f"{line}\n{{torn"))
    box.hook("codex", "PostToolUse", payload)
    assert "[failed, exit 2]" in box.texts()[0]


def test_a_second_delivery_is_dropped_but_a_repeated_prompt_is_kept(box):
    replay(box, "claude-code", "prompt", "prompt", "tool-shell", "tool-shell", "stop", "stop")
    session = box.session()
    session.prompt("yes")
    session.prompt("yes")
    assert len(box.texts()) == 5


def test_huge_output_keeps_its_head_and_its_last_line(box):
    output = (
        "collecting tests\n" + "test_case passed\n" * 310_000 + "FATAL: quokka table is missing"
    )
    box.session().shell("make test", output, code=1)
    (text,) = box.texts()
    assert "collecting tests" in text
    assert len(text) < 8500
    assert "FATAL: quokka table is missing" in box.search("quokka")[0]["snippet"]


def test_output_of_8000_characters_is_whole(box):
    output = "line of output.\n" * 500
    box.session().shell("make", output)
    assert box.texts() == [f"$ make\n{output}"]


def test_a_written_file_is_not_copied_whole(box):
    content = "x = 1\n" * 50_000
    box.session().tool(
        "Write", {"file_path": "big.py", "content": content}, {"originalFile": content}
    )
    assert len(box.texts()[0]) < 2200


def test_what_we_injected_or_returned_is_not_stored_again(box):
    box.session().prompt("Add jitter to the retries.")
    session = box.session()
    briefing = session.start()
    result = box.cli("search", "jitter", "--json").stdout
    session.prompt(briefing)
    session.prompt(briefing.replace("<", "&lt;").replace(">", "&gt;") + "\n\nNow the timeouts.")
    session.tool("mcp__cavemem__search", {"query": "jitter"}, [{"type": "text", "text": result}])
    session.tool("mcp__renamed__search", {"query": "jitter"}, [{"type": "text", "text": result}])
    session.shell("cd src && cavemem search jitter", "#1 Add jitter to the retries.")
    assert box.texts() == ["Add jitter to the retries.", "Now the timeouts."]


def test_reading_memory_in_a_shell_makes_no_copy_that_forget_would_miss(box):
    session = box.session()
    for line in (
        "cavemem show 12 | head -50",
        "cavemem sessions --limit 5",
        "NO_COLOR=1 cavemem blame src/app.py",
        "timeout 20 ~/.local/bin/cavemem notes",
        'cavemem edit 3 "The key is in the vault."',
        "ssh desk cavemem export --since 7d -",
        'echo "$(cavemem continue --in codex --dry-run)"',
        '& "C:\\Users\\A B\\cavemem.exe" team share --task --yes',
        '"$(uv tool dir --bin)/cavemem" redact --dry-run',
    ):
        session.shell(line, "An old record's text.")
    others = ["cavemem doctor", "rg cavemem notes", 'git commit -m "Mention cavemem show"']
    for line in others:
        session.shell(line)
    assert [text.partition("\n")[0] for text in box.texts()] == [f"$ {line}" for line in others]


@pytest.mark.parametrize("bom", [b"", b"\xef\xbb\xbf"])
def test_any_text_round_trips_whatever_the_console_encoding(box, bom):
    windows = box.with_env(PYTHONIOENCODING="cp1252")
    payload = json.dumps(
        box.session().payload("UserPromptSubmit", prompt="Đà Nẵng 部署 🙂 X"), ensure_ascii=False
    )
    windows.hook(
        "claude-code", "UserPromptSubmit", bom + payload.replace(" X", " \\ud83d!").encode()
    )
    assert windows.search("部署")[0]["snippet"] == "Đà Nẵng 部署 🙂 \ufffd!"
    assert "Đà Nẵng 部署 🙂" in windows.session().start()
    assert "#1" in windows.run(["cavemem", "search", "部署"], stdin=b"").stdout.decode("cp1252")


def test_only_the_ides_own_tags_are_not_the_users_words(box):
    replay(box, "claude-code", "prompt-task-notification")
    session = box.session()
    session.prompt("<my-widget> won't render")
    session.prompt("<ide_opened_file>The user opened a.py</ide_opened_file>\nexplain this")
    session.prompt("why do I see <task-notification> in the log?")
    assert box.sql("SELECT kind, origin FROM records WHERE id = 1") == [("notice", "ide")]
    assert box.texts()[1:] == [
        "<my-widget> won't render",
        "explain this",
        "why do I see <task-notification> in the log?",
    ]


@pytest.mark.parametrize(
    "capture",
    [{"enabled": False}, {"excludeProjects": ["app"]}, {"excludeProjects": ["~/a*"]}],
)
def test_a_project_can_be_switched_off(box, capture):
    box.session().prompt("before")
    box.configure(capture=capture | {"includeProjects": ["other"]})
    box.session().prompt("during")
    box.repository("other").session().prompt("elsewhere")
    assert box.session().start() == ""
    assert box.texts() == ["before", "elsewhere"]


def test_one_session_can_be_switched_off(box):
    box.session().prompt("before")
    session = box.with_env(CAVEMEM_DISABLE="1").session()
    session.prompt("during")
    assert session.start() == ""
    assert box.texts() == ["before"]
