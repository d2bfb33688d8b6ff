"""A hand-off says what was recorded, all that matters of it, and nothing twice."""

import pytest

from support.transcripts import Claude, Codex

ASKED = "Make the CSV importer skip blank rows."


@pytest.fixture
def session(box):
    begun = box.session("s1")
    begun.prompt(ASKED)
    begun.edit("importer.py")
    return begun


def text(box):
    return box.json("handoff", box.json("tasks", "--all")["tasks"][0]["id"])["text"]


def verdicts(box):
    return {check["command"]: check["outcome"] for check in box.json("handoff")["task"]["checks"]}


@pytest.mark.parametrize(
    "command", ["grep -rn blank_rows src", "command -v pandoc", "git ls-files | grep fixtures.csv"]
)
def test_a_search_that_finds_nothing_has_not_failed(box, session, command):
    session.shell(command, code=1)
    assert "fail" not in text(box)


@pytest.mark.parametrize(
    ("command", "printed", "code", "verdict"),
    [
        ("pytest -q && grep -n TODO importer.py", "12 passed in 0.3s", 1, "ok"),
        ("git stash && pytest -q", "fatal: not a repository", 128, "unknown"),
        ("cargo test | head -3", "test result: ok. 3 passed", 0, "unknown"),
        ("pytest | grep passed", "3 passed", 0, "unknown"),
        ("ctest || true", "3 passed, 2 tests failed", 0, "failed"),
        ("pytest -x || echo OK", "OK", 0, "unknown"),
        ("make test", "1 failed, 4 passed", 0, "failed"),
        ("./run_tests.sh", "5 passed, 2 failed", 0, "failed"),
        ("mvn test", "Tests run: 5, Failures: 2, Errors: 0", 0, "failed"),
        ("pytest", "4 passed, 1 xfailed, 0 failed", 0, "ok"),
    ],
)
def test_a_verdict_is_given_only_if_the_record_proves_it(
    box, session, command, printed, code, verdict
):
    session.shell(command, printed, code)
    assert list(verdicts(box).values()) == [verdict]


@pytest.mark.parametrize("both", ["tsc; make lint", "tsc && make lint"])
def test_a_mended_part_of_a_command_leaves_nothing_failing(box, session, both):
    session.shell(both, "make: *** [lint] Error 1", code=2)
    session.edit("importer.py")
    session.shell("make lint")
    assert "failed" not in verdicts(box).values()


@pytest.mark.parametrize(
    ("command", "quoted"),
    [
        ("git commit -m \"$(cat <<'EOF'\nSkip rows\nEOF\n)\"", "<<'EOF' Skip rows EOF"),
        ("python3 - <<'PY'\nimport csv\nPY", "<<'PY' import csv"),
        (
            "for d in api web; do (cd $d && npm test); done",
            "`for d in api web; do (cd $d && npm test); done`",
        ),
    ],
)
def test_a_command_that_failed_can_be_recognised(box, session, command, quoted):
    session.shell(command, "error: no", code=1)
    assert quoted in text(box)
    assert " in $d" not in text(box)


def test_a_deleted_file_is_not_called_changed(box, session):
    session.edit("scratch.py")
    session.shell("rm scratch.py")
    patch = "*** Begin Patch\n*** Delete File: xml_reader.py\n*** End Patch"
    call = {"tool_name": "apply_patch", "tool_input": {"command": patch}, "tool_use_id": "a-patch"}
    box.hook("codex", "PostToolUse", {"session_id": "s1", "cwd": str(box.project), **call})
    assert box.json("handoff")["task"]["files"] == ["importer.py"]
    assert "Deleted: scratch.py, xml_reader.py" in text(box)


@pytest.mark.parametrize(
    "error",
    [
        "The user doesn't want to proceed with this tool use.",
        "Permission to use Bash with command npm test has been denied.",
        "Permission for this action was denied by the classifier.",
    ],
)
def test_a_refused_command_is_named_and_never_ran(box, session, error):
    session.tool("Bash", {"command": "npm test"}, error=error)
    assert "`npm test` was refused" in text(box)
    assert verdicts(box) == {}


def test_codexs_aborted_edit_and_a_tests_own_branch_do_not_count(box):
    rollout = Codex(box, git={"branch": "main"}).user(ASKED)
    rollout.shell("pytest -s", "Switched to a new branch 'tmp-fixture'")
    rollout.call("exec_command", {"cmd": "sed -i s/a/b/ prod.cfg"}, "aborted by user after 9.1s")
    box.cli("import", "--history")
    assert box.json("handoff")["task"]["files"] == []
    assert "branch main" in text(box)
    rollout.shell("git switch -c fix", "Switched to a new branch 'fix'")
    box.cli("import", "--history")
    assert "branch fix" in text(box)


@pytest.mark.parametrize("signal", ["(none)", "0"])
def test_an_older_gemini_wraps_a_commands_output(box, signal):
    wrapped = (
        "Command: make\nDirectory: (root)\nOutput: no rule\nError: (none)\nExit Code: 1\n"
        f"Signal: {signal}\nBackground PIDs: (none)\nProcess Group PGID: 77"
    )
    call = {"tool_name": "run_shell_command", "tool_input": {"command": "make"}}
    where = {"session_id": "g", "cwd": str(box.project)}
    box.hook("gemini-cli", "AfterTool", where | call | {"tool_response": {"llmContent": wrapped}})
    assert box.texts() == ["$ make\n[failed, exit 1]\nno rule"]


@pytest.mark.parametrize(
    ("tool", "arguments", "error"),
    [
        ("Bash", {"command": "cat config/import.toml"}, "Exit code 1\ncat: Permission denied"),
        ("mcp__db__query", {"sql": "select 1"}, 'relation "rows" does not exist'),
    ],
)
def test_the_last_steps_error_is_quoted(box, session, tool, arguments, error):
    session.tool(tool, arguments, error=error)
    assert error.splitlines()[-1] in text(box)


@pytest.mark.parametrize("by_hook", [True, False])
def test_a_subagents_finding_is_told_once_and_as_such(box, session, by_hook):
    finding = "Blank rows come from the BOM handling in reader.py line 88."
    if by_hook:
        session.fire(
            "SubagentStop", agent_id="a", agent_type="Explore", last_assistant_message=finding
        )
    session.tool("Agent", {"description": "Look"}, {"content": [{"type": "text", "text": finding}]})
    assert text(box).partition("## What subagents reported")[2].count(finding) == 1


def test_a_slash_command_is_told_with_its_arguments_and_its_text(box):
    log = Claude(box).user(
        "<command-name>/fix-issue</command-name><command-args>412</command-args>"
    )
    log.user("Fix issue 412. Add a regression test.", isMeta=True).edit("a.py")
    box.cli("import", "--history")
    assert "Add a regression test." in text(box).partition("which the user did not type")[2]
    for number in range(7):
        log.says("Done.").user(f"Also rename helper number {number} everywhere.").edit(
            f"{number}.py"
        )
    box.cli("import", "--history")
    assert "/fix-issue 412" in text(box)


@pytest.mark.parametrize("count", [10, 45])
def test_every_answer_is_told_or_counted(box, session, count):
    for number in range(count):
        session.tool("AskUserQuestion", {}, {"answers": {f"Question {number}?": f"choice{number}"}})
    told = text(box).count('"choice')
    assert told == count or f"Left out: {count - told} decisions." in text(box)
    assert told >= 10


def test_jobs_in_the_background_are_named_until_they_are_known_to_have_ended(box, session):
    for id_, command in (("use-dev", "npm run dev"), ("use-slow", "pytest tests/slow")):
        started = {"command": command, "run_in_background": True}
        session.tool("Bash", started, {"backgroundTaskId": id_}, tool_use_id=id_)
    session.edit("importer.py")
    jobs = text(box).partition("may still be running\n")[2]
    assert "`npm run dev`" in jobs and "`pytest tests/slow`" in jobs
    assert verdicts(box) == {}
    session.prompt("<task-notification><tool-use-id>use-slow</tool-use-id></task-notification>")
    assert "pytest tests/slow" not in text(box)


def test_the_briefing_and_the_hand_off_repeat_nothing_but_the_title(box):
    log = Claude(box).user(ASKED).edit("importer.py").says("Now the tests.")
    log.call("Bash", {"command": "pytest"}, "Exit code 1\nE   assert rows == 2", failed=True)
    box.cli("import", "--history")
    session = box.session()
    told = session.start() + session.prompt("continue")
    counts = [told.count(part) for part in (ASKED, "Now the tests.", "rows == 2", "importer.py")]
    assert counts == [2, 1, 1, 1]


def test_a_hint_shows_the_line_that_a_long_edit_changed(box, session):
    error = "NameError: name 'read_cel' is not defined"
    lines = [f"column_{number} = read_cell(row, {number}, strip=True)" for number in range(60)]
    session.shell("python importer.py", error, code=1)
    session.edit(
        "importer.py",
        "\n".join([*lines, "last = read_cel(row)"]),
        "\n".join([*lines, "last = read_cell(row)"]),
    )
    session.shell("python importer.py", "ok")
    assert "now: last = read_cell(row)" in box.session().shell("python importer.py", error, code=1)


def test_a_job_is_also_known_by_the_id_that_it_was_given(box, session):
    started = {"command": "./soak.sh", "run_in_background": True}
    session.tool("Bash", started, {"stdout": "Running in background with ID: b7x2k9"})
    session.prompt("<task-notification><task-id>b7x2k9</task-id></task-notification>")
    session.edit("importer.py")
    assert "soak.sh" not in text(box)


def test_a_pass_replaces_the_failure_of_some_of_the_same_tests(box, session):
    session.shell("go test ./rows -run TestBlank", "--- FAIL: TestBlank", code=1)
    session.shell("go test ./rows", "ok  rows 0.1s")
    assert verdicts(box) == {"go test ./rows": "ok"}


def test_a_quiet_commit_with_a_piped_message_is_named(box, session):
    session.shell("git commit -q -F - <<'EOF'\nSkip blank rows\n\nThey broke it.\nEOF")
    assert "Committed: Skip blank rows (" in text(box)


@pytest.mark.parametrize("is_retried", [False, True])
def test_a_failure_just_before_the_last_step_is_told_unless_it_was_retried(
    box, session, is_retried
):
    session.shell("git commit -m Skip", "error: the hook refused it", code=1)
    session.shell("git commit -m Skip --no-verify" if is_retried else "git log -1")
    assert ("the hook refused it" in text(box)) != is_retried
