"""What a hand-off says about a task: only what the records show."""

import json
import sqlite3
from contextlib import closing

import pytest

from support.transcripts import Claude

TODO = {"content": "Add retries", "status": "in_progress"}
REFUSED = "The user doesn't want to proceed with this tool use. The tool use was rejected. "


def begun(box, request="Set up the build."):
    session = box.session()
    session.prompt(request)
    return session


def outcomes(box):
    checks = box.json("handoff")["task"]["checks"]
    return {(check["folder"], check["command"]): check["outcome"] for check in checks}


def test_a_turn_that_is_cut_off_is_unfinished_with_its_last_remark(box):
    Claude(box).user("Set up the build.").edit("a.js").says("Let me set up the bundler")
    box.cli("import", "--history")
    found = box.json("handoff")
    assert found["task"]["status"] == "unfinished"
    assert "- Let me set up the bundler" in found["text"]
    assert "Done" not in box.session().start()


def test_a_finished_task_has_nothing_next(box):
    session = begun(box)
    session.edit("TodoList.tsx")
    session.answer("I fixed the null check in TodoList.tsx and deleted the remaining dead code")
    assert box.json("handoff")["task"] is None
    assert box.json("handoff", session.id)["task"]["status"] == "finished"
    briefing = box.session().start()
    assert "Done: I fixed the null check" in briefing
    assert "Next:" not in briefing


def test_a_check_is_told_apart_by_its_folder(box):
    session = begun(box)
    session.shell("cd api && npm test", "1 failing", code=1)
    session.shell("cd web && npm test", "3 passing")
    assert outcomes(box) == {("api", "npm test"): "failed", ("web", "npm test"): "ok"}


@pytest.mark.parametrize(
    ("failing", "later", "is_mended"),
    [
        ("ruff check", "ruff check && pytest", True),
        ("pytest tests/test_a.py -q", "uv run pytest", True),
        ("go test ./store", "go test -race ./...", True),
        ("go test ./store", "go test ./... -run TestOther", False),
        ("pytest", "pytest tests/test_a.py", False),
        ("go test ./...", "mise exec -- go test ./...", True),
        ("make test", "make", False),
    ],
)
def test_a_failure_stands_until_a_run_that_includes_it_passes(box, failing, later, is_mended):
    session = begun(box)
    session.shell(failing, "error: one", code=1)
    session.shell(later, "3 passed")
    assert ("failed" not in outcomes(box).values()) == is_mended


@pytest.mark.parametrize(
    ("printed", "outcome"),
    [
        ("--- FAIL: TestSum (0.00s)\nFAIL", "failed"),
        ("ok  \tapp\t0.1s", "ok"),
        ("compiling", "unknown"),
        ("error: logged by a test\n 12 pass\n 0 fail", "ok"),
        ("Traceback (most recent call last):\nRan 3 tests in 0.1s\n\nOK", "ok"),
        ("error: logged by a test\n 12 pass\n 1 fail", "failed"),
        ("12 passed\nERROR: coverage is too low", "failed"),
    ],
)
def test_a_piped_check_is_judged_by_what_it_printed(box, printed, outcome):
    begun(box).shell("go test ./... | tail", printed)
    assert outcomes(box) == {("", "go test ./..."): outcome}


def test_a_failed_test_is_named_before_errors_that_were_only_logged(box):
    logged = "".join(f"error: expected by test {number}\n" for number in range(9))
    begun(box).shell("bun test", f"(fail) totals > round half up\n{logged}", code=1)
    assert 'It printed "(fail) totals > round half up"' in box.json("handoff")["text"]


def test_a_call_that_the_ide_cancelled_is_no_run(box):
    begun(box).tool(
        "Bash", {"command": "pytest"}, error="<tool_use_error>Cancelled</tool_use_error>"
    )
    assert outcomes(box) == {}


def test_a_pass_before_an_edit_says_so(box):
    session = begun(box)
    session.shell("pytest", "3 passed")
    assert box.json("handoff")["task"]["checks"][0]["edited_since"] is False
    session.edit("a.py")
    found = box.json("handoff")
    assert found["task"]["checks"][0]["edited_since"] is True
    assert "`pytest` passed; files were edited after this run" in found["text"]


def test_edits_by_shell_commits_and_pull_requests(box):
    session = begun(box)
    session.shell("sed -i 's/a/b/' src/one.py")
    session.shell("cat >> docs/two.md <<'EOF'\nrm three.txt > four.txt\nEOF")
    session.shell("git commit -am 'Use b'", "[main 0a1b2c3] Use b\n 2 files changed")
    session.shell("git commit --amend --no-edit", "[main 4d5e6f7] Use b\n 2 files changed")
    session.shell("gh pr create --fill", "https://github.com/acme/app/pull/7")
    found = box.json("handoff")
    assert sorted(found["task"]["files"]) == ["docs/two.md", "src/one.py"]
    assert "Committed: 4d5e6f7 Use b" in found["text"]
    assert "0a1b2c3" not in found["text"]
    assert "pull request https://github.com/acme/app/pull/7" in found["text"]


def test_claude_codes_tasks_plan_and_answers(box):
    session = begun(box)
    session.tool("AskUserQuestion", {}, {"answers": {"Which bundler?": "esbuild"}})
    session.tool("ExitPlanMode", {}, {"plan": "# Bundle\n1. Split the vendor chunk"})
    for id_, subject in enumerate(["Read the client", "Add retries"], 1):
        session.tool("TaskCreate", {"subject": subject}, {"task": {"id": str(id_)}})
    session.tool("TaskUpdate", {"taskId": "1", "status": "completed"}, {"success": True})
    found = box.json("handoff")
    assert found["task"]["plan"] == [
        {"text": "Read the client", "status": "completed"},
        {"text": "Add retries", "status": "pending"},
    ]
    assert "Split the vendor chunk" in found["text"]
    assert '"esbuild" (asked: Which bundler?)' in found["text"]


def other_ides_calls(box):
    asked = {"questions": [{"id": "b", "question": "Which bundler?"}]}

    def codex(name, arguments, result=""):
        return "PostToolUse", {"tool_name": name, "tool_input": arguments, "tool_response": result}

    def gemini(name, arguments, result="", event="AfterTool"):
        return event, {
            "tool_name": name,
            "tool_input": arguments,
            "tool_response": {"llmContent": result},
        }

    def opencode(name, arguments, **metadata):
        return "tool", {"part": {"tool": name, "state": {"input": arguments, "metadata": metadata}}}

    def copilot(name, arguments, result=""):
        return "postToolUse", {
            "toolName": name,
            "toolArgs": arguments,
            "toolResult": {"textResultForLlm": result},
        }

    with closing(sqlite3.connect(box.write(".copilot/session-state/s/session.db", b""))) as db, db:
        db.execute("CREATE TABLE todos AS SELECT 'r' id, 'Add retries' title, 'in_progress' status")
    return {
        "codex": [
            codex("update_plan", {"plan": [{"step": "Add retries", "status": "in_progress"}]}),
            codex(
                "request_user_input",
                asked,
                json.dumps({"answers": {"b": {"answers": ["esbuild"]}}}),
            ),
        ],
        "gemini-cli": [
            gemini(
                "write_todos", {"todos": [{"description": "Add retries", "status": "in_progress"}]}
            ),
            gemini("ask_user", asked, json.dumps({"answers": {"0": "esbuild"}})),
        ],
        "qwen-code": [
            gemini("todo_write", {"todos": [TODO]}, event="PostToolUse"),
            gemini("ask_user_question", asked, "Answers:\n\n**Bundler**: esbuild", "PostToolUse"),
        ],
        "opencode": [
            opencode("todowrite", {"todos": [TODO]}),
            opencode("question", asked, answers=[["esbuild"]]),
        ],
        "copilot-cli": [
            copilot("sql", {"query": "UPDATE todos SET status = 'in_progress'"}),
            copilot("ask_user", {"question": "Which bundler?"}, "User selected: esbuild"),
        ],
        "cursor": [("postToolUse", {"tool_name": "TodoWrite", "tool_input": {"todos": [TODO]}})],
    }


@pytest.mark.parametrize(
    "ide", ["codex", "gemini-cli", "qwen-code", "opencode", "copilot-cli", "cursor"]
)
def test_the_other_ides_plans_and_answers(box, ide):
    common = {"session_id": "s", "session": "s", "cwd": str(box.project)}
    for event, payload in other_ides_calls(box)[ide]:
        box.hook(ide, event, common | payload)
    found = box.json("handoff", "s")
    assert found["task"]["plan"] == [{"text": "Add retries", "status": "in_progress"}]
    assert ('"esbuild" (asked: ' in found["text"]) == (ide != "cursor")


def test_neither_many_reads_nor_a_subagents_list_push_out_the_plan_and_the_edit(box):
    log = Claude(box).user("Make it retry.").call("TodoWrite", {"todos": [TODO]}).edit("client.py")
    for number in range(300):
        log.call("Read", {"file_path": f"src/m{number}.py"}, "text")
    log.common |= {"isSidechain": True, "agentId": "a1"}
    log.call("TodoWrite", {"todos": [{"content": "Look", "status": "completed"}]})
    box.cli("import", "--history")
    task = box.json("handoff")["task"]
    assert (task["plan"][0]["text"], task["files"]) == ("Add retries", ["client.py"])


@pytest.mark.parametrize("live", [True, False])
@pytest.mark.parametrize(
    "wording",
    [
        "To tell you how to proceed, the user said:\n",
        "The user provided the following reason for the rejection: ",
    ],
)
def test_a_refusal_is_kept_as_the_users_words(box, live, wording):
    log = Claude(box, live=live)
    if live:  # no hook reports a refusal
        box.session("s1").fire("UserPromptSubmit", prompt="Add zod.", transcript_path=str(log.path))
    log.user("Add zod.").call(
        "Bash", {"command": "npm i zod"}, f"{REFUSED}{wording}No, use pnpm", True
    )
    if not live:
        box.cli("import", "--history")
    assert '"No, use pnpm" (refusing: `npm i zod`)' in box.json("handoff")["text"]
    assert len(box.texts()) == 2


def test_a_killed_ides_transcript_gives_what_its_hooks_did_not(box):
    log = Claude(box, live=True)
    session = box.session("s1")
    session.fire("UserPromptSubmit", prompt="Add zod.", transcript_path=str(log.path))
    log.user("Add zod.").says("The schema goes into api.ts.").edit("api.ts")
    session.edit("api.ts", old="")
    log.queue("enqueue", content="and keep the old export")
    log.says("You've hit your limit", isApiErrorMessage=True).at_rest()
    briefing = box.session().prompt("continue")
    assert "cut off by a usage limit" in briefing
    assert "The schema goes into api.ts." in briefing
    assert "and keep the old export" in briefing
    assert box.json("import", "--history")["added"] == 0


def test_a_provider_names_three_calls_alike(box):
    session = begun(box)
    for word in ("one", "two", "three"):
        session.shell(f"echo {word}", word, tool_use_id="bash:0")
    assert len(box.texts()) == 4


def test_an_editors_open_tabs_are_not_the_request(box):
    tabs = "# Context from my IDE setup:\n\n## Open tabs:\n" + "- a.py: src/a.py\n" * 50
    prompt = f"{tabs}\n## My request for Codex:\nRename the flag."
    box.hook(
        "codex", "UserPromptSubmit", {"session_id": "s", "cwd": str(box.project), "prompt": prompt}
    )
    assert box.json("handoff", "s")["task"]["request"] == "Rename the flag."


def test_forgetting_a_record_takes_it_out_of_the_state(box):
    session = begun(box, "Migrate the aardvark tables.")
    session.tool("TodoWrite", {"todos": [{"content": "Drop aardvark", "status": "pending"}]})
    session.edit("a.py")
    assert "aardvark" in box.json("handoff")["text"]
    box.cli("forget", "--matching", "aardvark", "--yes")
    assert "aardvark" not in box.cli("handoff", session.id, "--json").stdout
    assert b"aardvark" not in box.stored_bytes()
