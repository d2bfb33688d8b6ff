"""Which task is handed over, and when."""

import shlex

import pytest

from cavemem import Memory
from support import releases
from support.transcripts import Claude

REQUEST = "Move the invoices to Decimal."
FULL = f"# Unfinished task: {REQUEST}"


def unfinished(box, ended=True):
    session = box.session()
    session.prompt(REQUEST)
    session.edit("invoice.py")
    session.shell("pytest", "E   assert 2.67 == 2.68", code=1)
    if ended:
        session.end()
    return session


def ask_a_question(box, number):
    session = box.session()
    session.prompt(f"What does flag {number} mean?")
    session.answer("It is verbose.")
    session.end()


def test_the_unfinished_task_leads_after_five_questions(box):
    unfinished(box)
    for number in range(5):
        ask_a_question(box, number)
    briefing = box.session().start()
    assert briefing.index(REQUEST) < briefing.index("What does flag")
    assert FULL in box.session().prompt("continue")


def test_it_leads_again_after_work_on_another_branch(box):
    box.git("commit", "-q", "--allow-empty", "-m", "start")
    unfinished(box)
    box.git("switch", "-qc", "other")
    for number in range(3):
        session = box.session()
        assert FULL not in session.start()
        session.prompt(f"Write chapter {number}.")
        session.edit(f"chapter{number}.md")
        session.answer("Written.")
    box.git("switch", "-q", "main")
    assert FULL in box.session().prompt("continue")


def test_the_full_text_comes_once(box):
    unfinished(box)
    session = box.session()
    assert FULL not in session.start()
    assert FULL in session.prompt("continue")
    assert session.prompt("continue") == ""
    assert [session.start("resume") for _ in range(3)] == ["", "", ""]


@pytest.mark.parametrize("is_old", [True, False])
def test_a_running_or_old_task_gets_a_few_lines_until_a_prompt_continues_it(box, is_old):
    if is_old:
        log = Claude(box)
        log.clock -= 3 * 86400
        log.user(REQUEST).edit("invoice.py")
        box.cli("import", "--history")
    else:
        unfinished(box, ended=False)
    session = box.session()
    briefing = session.start()
    assert REQUEST in briefing
    assert FULL not in briefing
    assert FULL not in session.prompt("What is a monad?")
    assert FULL in session.prompt("ok, carry on with the invoices")
    assert FULL not in session.prompt("continue")


def test_a_session_that_says_continue_joins_the_task(box):
    first, second = unfinished(box), box.session()
    second.prompt("continue")
    second.edit("tax.py")
    task = box.json("handoff")["task"]
    assert (task["request"], task["sessions"]) == (REQUEST, [first.id, second.id])
    assert task["files"] == ["tax.py", "invoice.py"]
    second.answer("All totals are Decimal now.")
    assert box.json("handoff")["task"] is None
    assert "Asked: continue" not in box.session().start()


def test_after_compaction_the_agent_gets_its_own_task_back(box):
    session = unfinished(box, ended=False)
    other = box.session()
    other.prompt("Write the changelog.")
    other.edit("CHANGES.md")
    briefing = session.start("compact")
    assert FULL in briefing
    assert "your own task" in briefing


def test_work_from_a_plain_folder_reaches_the_repository_in_it(box):
    inner, untouched = box.repository("code/shop"), box.repository("code/blog")
    session = box.at("code").session()
    session.prompt(REQUEST)
    session.edit("shop/invoice.py")
    session.end()
    assert FULL in inner.session().prompt("continue")
    assert untouched.session().start() == ""


def test_a_subfolder_outside_git_is_briefed(box):
    unfinished(box.at("notes"))
    assert FULL in box.at("notes/drafts").session().prompt("continue")


def test_a_store_of_the_first_format_gets_its_states(box):
    unfinished(releases.running(box))
    task = box.json("handoff")["task"]
    assert (task["request"], task["files"]) == (REQUEST, ["invoice.py"])
    assert task["checks"][0]["outcome"] == "failed"


@pytest.mark.parametrize("tokens", [150, 400, 2000])
def test_a_budget_is_kept_and_the_request_comes_first(box, tokens):
    log = Claude(box).user(REQUEST + " Mind the rounding." * 500)
    for number in range(60):
        log.says(f"Step {number} needs thought. " * 30).edit(f"src/part{number}/module.py")
    box.cli("import", "--history")
    found = box.json("handoff", "--tokens", tokens)
    assert found["tokens"] <= tokens
    with Memory(box.project, home=box.data) as memory:
        briefing = memory.briefing(tokens=tokens)
    assert len(briefing) < 5 * tokens
    assert REQUEST in found["text"]
    assert REQUEST in briefing


def test_the_switch_leaves_a_few_lines(box):
    unfinished(box)
    box.configure(context={"handoff": False})
    session = box.session()
    assert REQUEST in session.start()
    assert FULL not in session.prompt("continue")


def test_continue_names_the_command_that_prints_the_text_unless_hooks_deliver_it(box):
    session = unfinished(box)
    unhooked = box.cli("continue", "--in", "gemini-cli", "--dry-run", "--", "--yolo")
    *command, prompt = shlex.split(unhooked.stdout)
    assert command == ["cd", str(box.project), "&&", "gemini", "--yolo", "-i"]
    assert prompt.endswith(f"first run: {box.bin}/cavemem handoff {session.id}")
    assert REQUEST in unhooked.stderr

    box.cli("install", "--ide", "claude-code")
    ask_a_question(box, 1)
    prompt = shlex.split(
        box.cli("continue", session.id[:8], "--in", "claude-code", "--dry-run").stdout
    )[-1]
    assert REQUEST not in prompt
    assert FULL in box.session().prompt(prompt)


def test_a_task_of_a_removed_worktree_goes_on_in_another_checkout(box):
    side = box.worktree("side")
    session = side.session()
    session.prompt(REQUEST)
    session.edit("invoice.py", "total = float(cents)", "total = Decimal(cents)")
    session.edit("tax.py", "rate = float(percent)", "rate = Decimal(percent)")
    session.end()
    box.git("worktree", "remove", "--force", str(side.project))
    (box.project / "invoice.py").write_text("total = float(cents)\n")
    (box.project / "tax.py").write_text("rate = Decimal(percent)\n")
    box.cli("install", "--ide", "claude-code")
    command = ("continue", session.id, "--in", "claude-code", "--dry-run")

    started = box.cli(*command)
    _, folder, *_, prompt = shlex.split(started.stdout)
    assert folder == str(box.project)
    assert "seems to lack the task's edits of invoice.py." in started.stderr

    stranger = box.repository("blog")
    assert "Run this in your checkout of app" in stranger.cli(*command, status=1).stderr
    assert "missing" not in stranger.json("handoff", session.id)["task"]

    handoff = box.session().prompt(prompt)
    assert f"{side.project}, which is gone" in handoff
    assert "Edits that these files lack: invoice.py\n" in handoff


def test_continue_says_why_it_cannot(box):
    assert "No task is open" in box.cli("continue", "--in", "codex", status=1).stderr
    unfinished(box)
    assert "cannot start Zed" in box.cli("continue", "--in", "zed", status=1).stderr
    assert "not on PATH" in box.cli("continue", "--in", "codex", status=1).stderr
    assert "at least 150" in box.cli("handoff", "--tokens", "5", status=1).stderr
