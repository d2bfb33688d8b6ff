"""Which tasks there are, and which one "continue" takes."""

import shlex

import pytest

from support.mcp_client import serve
from support.terminal import seen
from support.transcripts import Claude

ASKED = "Make the CSV importer skip blank rows."
TODOS = {"todos": [{"content": "Skip rows", "status": "pending"}]}


def begun(box, name=None, files=("importer.py",), asked=ASKED):
    session = box.session(name)
    session.prompt(asked)
    for path in files:
        session.edit(path)
    return session


def listed(box, *flags):
    return [(task["title"], task["status"]) for task in box.json("tasks", *flags)["tasks"]]


def next_title(box):
    task = box.json("handoff")["task"]
    marked = [one["title"] for one in box.json("tasks")["tasks"] if one["is_next"]]
    assert marked == ([task["title"]] if task else [])
    return task and task["title"]


def test_an_old_task_is_listed_but_comes_only_when_it_is_named(box):
    old = Claude(box)
    old.clock -= 190 * 86400
    old.user(ASKED).edit("importer.py")
    box.cli("import", "--history")
    assert (listed(box), next_title(box)) == ([(ASKED, "unfinished")], None)
    begun(box, asked="Add a dark theme.", files=["theme.css"]).answer(
        "Shall I make it the default?"
    )
    session = box.session()
    told = session.start() + session.prompt("continue")
    assert "# Task waiting for the user: Add a dark theme." in told
    assert "CSV" not in told
    assert ASKED in box.cli("handoff", "t1").stdout


@pytest.mark.parametrize(
    ("words", "is_new_session"),
    [
        ("never mind, drop it", False),
        ("Never mind the CSV importer, drop it.", True),
        ("forget it", True),
    ],
)
def test_a_plain_cancellation_closes_the_task(box, words, is_new_session):
    session = begun(box)
    session.tool("TodoWrite", TODOS)
    session = box.session() if is_new_session else session
    session.prompt(words)
    session.answer("Okay, dropped.")
    assert (listed(box), listed(box, "--all")) == ([], [(ASKED, "closed")])
    assert box.session().prompt("continue") == ""


@pytest.mark.parametrize("words", ["Drop the CSV importer.", "Never mind the linter, use tabs."])
def test_an_order_is_no_cancellation(box, words):
    begun(box).prompt(words)
    assert listed(box) == [(ASKED, "unfinished")]


def test_a_task_of_another_worktree_is_named_and_not_taken(box):
    side = box.worktree("side")
    begun(side)
    assert (next_title(box), next_title(side)) == (None, ASKED)
    assert str(side.project) in box.cli("handoff").stderr
    assert str(side.project) in box.cli("continue", "--in", "codex", status=1).stderr


@pytest.mark.real
def test_on_a_terminal_the_user_picks_a_task_even_of_another_worktree(box):
    side = box.worktree("side")
    begun(side)
    begun(box, asked="Add a dark theme.", files=["theme.css"])
    listing = {task["title"]: task["id"] for task in box.json("tasks")["tasks"]}
    assert "Also open:  Make the CSV" in seen(box)
    screen = seen(
        box, "continue", "--in", "codex", "--dry-run", typed=f"{listing[ASKED]}\n", columns=200
    )
    assert f"cd {shlex.quote(str(side.project))} && codex" in screen


@pytest.mark.parametrize(
    "words",
    [
        "Next.js shows a hydration warning on the login page, fix it.",
        "Resume uploads fail for PDFs over 2 MB, fix that.",
        "I need a Dockerfile for the API.",
    ],
)
@pytest.mark.parametrize("answer", [None, "Should it warn about them too?"])
def test_a_new_session_with_a_request_of_its_own_begins_a_task(box, words, answer):
    first = begun(box, asked="Make the CSV upload page skip blank rows.")
    if answer:
        first.answer(answer)
    begun(box, asked=words, files=["other.py"])
    task = box.json("handoff")["task"]
    assert (task["title"], task["files"]) == (words, ["other.py"])


@pytest.mark.parametrize("answer", ["Blank rows are skipped.", "Should it warn about them too?"])
@pytest.mark.parametrize(
    "words",
    [
        "I need a Dockerfile for the API.",
        "A user reports that the login page is blank in Safari.",
        "Stop logging the request body in the payment gateway client.",
    ],
)
def test_a_request_after_an_answer_begins_a_task_if_its_work_is_elsewhere(box, answer, words):
    session = begun(box)
    session.answer(answer)
    session.prompt(words)
    session.edit("other.py")
    assert listed(box, "--all") == [(words, "unfinished"), (ASKED, "finished")]
    assert box.json("handoff")["task"]["files"] == ["other.py"]


@pytest.mark.parametrize(
    ("words", "path"),
    [
        ("1: zip, 2: yes, overwrite it without asking first", "archive.py"),
        ("zip", "archive.py"),
        ("Yes, and cover it with a test.", "test_importer.py"),
        ("Rows with only spaces slip through.", "importer.py"),
        ("can you commit this and update the changelog", "CHANGELOG.md"),
    ],
)
def test_a_reply_or_work_in_the_same_files_stays_in_the_task(box, words, path):
    session = begun(box)
    session.answer("Two questions:\n1. Is it zip or tar?\n2. May it overwrite?")
    session.prompt(words)
    session.edit(path)
    assert listed(box, "--all") == [(ASKED, "unfinished")]


def test_other_work_and_questions_do_not_displace_a_task(box):
    begun(box, files=["importer.py", "reader.py", "cli.py"]).end()
    for path in ("one.md", "two.md", "three.md", "importer.py"):
        begun(box, asked=f"Fix the spelling in {path}.", files=[path] * 4).answer("Fixed.")
    question = begun(box, asked="What does the Makefile do?", files=[])
    question.tool("Read", {"file_path": str(box.project / "Makefile")}, "all:")
    question.end()
    assert next_title(box) == ASKED


def test_this_branchs_task_comes_before_a_later_one_of_another(box):
    box.git("commit", "-q", "--allow-empty", "-m", "start")
    begun(box)
    box.git("switch", "-qc", "theme")
    begun(box, asked="Add a dark theme.", files=["theme.css"])
    box.git("switch", "-q", "main")
    assert next_title(box) == ASKED
    box.cli("tasks", "close", "t1")
    assert next_title(box) == "Add a dark theme."


def test_the_goal_that_opened_the_session_is_never_lost(box):
    goal = "Port the importer from CSV to Parquet, and keep the old CLI flags working."
    session = begun(box, asked=goal)
    for part in "reader writer schema dates units cache index".split():
        session.answer("Converted.")
        session.prompt(f"Convert the {part} part in the same way.")
        session.edit(f"{part}.py")
    assert goal in box.session().prompt("continue")


@pytest.mark.parametrize("words", ["exit", "quit", ":q", "thanks, bye"])
def test_leaving_after_the_answer_does_not_reopen_the_task(box, words):
    session = begun(box)
    session.answer("Blank rows are skipped.")
    session.prompt(words)
    assert listed(box, "--all") == [(ASKED, "finished")]


@pytest.mark.parametrize("answer", ["The tests pass. Anything else?", "Renamed. Let's ship it."])
def test_a_courtesy_at_the_end_is_still_a_final_answer(box, answer):
    begun(box).answer(answer)
    assert listed(box, "--all") == [(ASKED, "finished")]


def test_what_the_user_decides_survives_a_rebuild_an_export_and_a_forget(box, tmp_path):
    session = begun(box)
    session.answer("Skipped.")
    session.prompt("Add a dark theme to the settings page.")
    session.edit("theme.css")
    box.cli("tasks", "rename", "t1", "Blank rows: 部署 <b>")
    box.cli("tasks", "reopen", "t1")
    box.cli("tasks", "close", "t2")
    decided = [
        ("Blank rows: 部署 <b>", "unfinished"),
        ("Add a dark theme to the settings page.", "closed"),
    ]
    assert listed(box, "--all") == decided
    box.cli("forget", "1")
    box.sql("DELETE FROM states")
    box.sql("UPDATE sessions SET lagging = 1")
    assert [task["id"] for task in box.json("tasks", "--all")["tasks"]] == ["t1", "t2"]
    other = box.with_env(CAVEMEM_DB_PATH=str(tmp_path / "other.db"))
    other.cli("import", "-", stdin=box.cli("export", "-").stdout)
    assert listed(box, "--all") == listed(other, "--all") == decided
    assert box.search("dark theme")


def test_bad_ids_and_titles_change_nothing(box):
    begun(box)
    assert "no task 't9'" in box.cli("tasks", "close", "t1", "t9", status=1).stderr
    assert "1 to 200" in box.cli("tasks", "rename", "t1", " ", status=1).stderr
    assert listed(box) == [(ASKED, "unfinished")]


def test_an_earlier_task_of_a_session_is_shown_and_continued_by_its_id(box):
    box.cli("install", "--ide", "claude-code")
    session = begun(box, "first")
    session.answer("Skipped.")
    session.prompt("Add a dark theme to the settings page.")
    session.edit("theme.css")
    assert [record["kind"] for record in box.json("show", "t1")["records"]] == [
        "prompt",
        "tool_call",
        "answer",
    ]
    prompt = shlex.split(box.cli("continue", "t1", "--in", "claude-code", "--dry-run").stdout)[-1]
    assert f"# Finished task: {ASKED}" in box.session("second").prompt(prompt)
    assert box.json("handoff", "t1")["task"]["sessions"] == ["first", "second"]


@pytest.mark.parametrize("works", [True, False])
@pytest.mark.parametrize("told_by", ["server", "hook"])
def test_an_agent_that_asks_for_a_task_and_works_on_it_becomes_part_of_it(box, works, told_by):
    begun(box, "first").end()
    second = begun(box, "second", files=[], asked="Where did the spreadsheet thing get to?")
    if told_by == "hook":
        second.tool("mcp__cavemem__get_context", {"task": "t1"})
    else:
        with serve(box) as server:
            assert ASKED in server.text("get_context", task="t1")
    if works:
        second.edit("reader.py")
    second.answer("That is where it stands.")
    assert box.json("handoff", "t1")["task"]["sessions"] == ["first", "second"][: 1 + works]


def test_an_agent_corrects_its_task_but_not_what_the_user_has_chosen(box):
    session = begun(box, "s1")
    with serve(box) as server:
        server.call("summarize", session_id="s1", title="Skip blank rows", status="unfinished")
        session.answer("Half is done.")
        assert listed(box) == [("Skip blank rows", "unfinished")]
        box.cli("tasks", "rename", "t1", "Mine")
        server.call("summarize", session_id="s1", title="The agent's")
    assert listed(box) == [("Mine", "unfinished")]


@pytest.mark.parametrize("prompt_comes_first", [True, False])
def test_an_ide_whose_prompts_take_no_reply_still_gets_the_task_once(box, prompt_comes_first):
    begun(box).answer("It skips them. Next: the exporter.")
    common = {"sessionId": "c1", "cwd": str(box.project)}
    call = {"toolName": "bash", "toolArgs": {"command": "ls"}, "toolResult": {}}
    events = [("sessionStart", {}), ("userPromptSubmitted", {"prompt": "Carry on."})]
    events = [*events[:: -1 if prompt_comes_first else 1], *[("postToolUse", call)] * 2]
    replies = [
        box.hook("copilot-cli", name, common | fields | {"timestamp": n})
        for n, (name, fields) in enumerate(events, 1)
    ]
    assert "".join(replies).count(f"# Finished task: {ASKED}") == 1
