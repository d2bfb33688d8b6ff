"""What an open session is told about the others."""

import shutil

import pytest

from support.work import take_turn

REVIEW = "The parser drops the last row. " + "It also has other faults. " * 80


@pytest.fixture
def writer(box):
    session = box.session("writer")
    session.start()
    session.prompt("Write the CSV parser.")
    session.edit("parser.py")
    session.answer("It is written.")
    return session


def other(box, name, asked, *files, answer=""):
    return take_turn(box.session(name), asked, *files, answer=answer)


def test_the_next_prompt_brings_a_review_once_with_the_id_that_opens_it(box, writer):
    other(box, "reviewer", "Review the uncommitted change.", answer=REVIEW)
    told = writer.prompt("Address what the reviewer found.")
    assert '"Review the uncommitted change.": Answered: The parser drops the last row.' in told
    assert box.json("recover", told.rpartition("(#")[2].partition(")")[0])["text"] == REVIEW
    assert len(told) < 1200
    writer.answer("Mended.")
    assert writer.prompt("Go further.") == ""
    assert box.sql("SELECT count(*) FROM injections WHERE kind = 'catch-up'") == [(1,)]


def test_only_what_is_new_is_told_and_this_sessions_files_come_first(box, writer):
    first = other(box, "a", "Add logging.", "log.py", "parser.py", "zip.py")
    other(box, "b", "Add a theme.", "theme.css", answer="Added.")
    told = writer.prompt("Anything?")
    assert told.index("Changed parser.py, zip.py, log.py. No answer") < told.index("theme.css")
    first.edit("main.py")
    told = writer.prompt("More?")
    assert "Changed main.py." in told and "theme" not in told


def test_a_new_rule_is_told_but_neither_a_pending_one_nor_the_sessions_own_work(box, writer):
    writer.prompt("Never use tabs.")
    writer.shell("ls", agent_id="a1", agent_type="Explore")
    other(box, "looker", "Look around.").shell("ls")
    assert writer.prompt("Anything?") == ""
    box.remember("Never use pip.", "--type", "rule")
    assert "Never use pip." in writer.prompt("More?")
    assert writer.prompt("And?") == ""


@pytest.mark.parametrize("how", ["edit", "cat"])
def test_touching_a_file_that_another_has_just_changed_brings_one_line_once(box, writer, how):
    rival = other(box, "rival", "Add logging.", "log.py")
    told = writer.edit("log.py") if how == "edit" else writer.shell("cat log.py")
    assert "may still be running. It changed log.py at" in told
    rival.edit("log.py")
    assert writer.edit("log.py") == writer.edit("other.py") == ""


def test_there_is_no_overlap_with_an_ended_session_or_another_worktree(box, writer):
    other(box, "over", "Add logging.", "log.py").end()
    other(box.worktree("side"), "aside", "Add logging.", "log.py")
    assert writer.edit("log.py") == ""
    assert "in another worktree, side" in writer.prompt("Anything?")


def test_each_has_a_switch(box, writer):
    box.configure(context={"catchUp": False, "overlap": False})
    other(box, "rival", "Add logging.", "log.py")
    assert writer.edit("log.py") == writer.prompt("Anything?") == ""


def test_a_question_that_a_later_turn_settled_is_not_given_as_the_last_word(box, writer):
    asking = "The hook fails. Run:\n```\ngit stash\n```\nWant me to stash?"
    session = other(box, "a", "Add logging.", "log.py", answer=asking)
    session.prompt("commit it")
    session.shell("git commit -m Log", "[main b220ccc] Log")
    session.answer("Committed as b220ccc.")
    told = writer.prompt("Go further.")
    assert 'Its last words: "Committed as b220ccc.". Before that, it answered: The hook' in told
    assert "Run: [code] Want me" in told


def test_a_commit_is_news_though_the_answer_before_it_was_told(box, writer):
    session = other(box, "a", "Add logging.", "log.py", answer="Added.")
    assert "Added." in writer.prompt("Anything?")
    session.prompt("commit it")
    session.shell("git commit -m Log", "[main b220ccc] Log")
    session.answer("Committed as b220ccc.")
    assert 'Then asked: "commit it". Answered: Committed as b220ccc.' in writer.prompt("More?")


@pytest.mark.parametrize(
    ("is_gone", "said"),
    [(False, "in another worktree, side"), (True, "in side, which may be this folder")],
)
def test_another_worktree_is_named_as_one_only_while_it_is_there(box, writer, is_gone, said):
    side = box.worktree("side")
    other(side, "a", "Add logging.", "log.py", answer="Added.")
    if is_gone:
        shutil.rmtree(side.project)
    assert said in writer.prompt("Anything?")
