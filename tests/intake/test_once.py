"""Each event is stored once, whichever way and in whichever order it arrives."""

import sqlite3
import sys
from contextlib import closing
from importlib import import_module

import pytest

from support.transcripts import Claude, Codex

ASKED = "Make the CSV importer skip blank rows."
PARENTS = [ASKED, "Looking.", "$ pytest\n1 passed", "Blank rows are skipped."]
FORKS = ["Now trim the cells.", "Trimmed."]
zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")


def by_session(box):
    query = (
        "SELECT s.id, text FROM records JOIN sessions s ON key = session ORDER BY ts, records.id"
    )
    found = {}
    for session, text in box.sql(query):
        found.setdefault(session, []).append(text)
    return found


def parent_and_fork(box, name="a fork", live=False):
    parent = Claude(box, "parent", live, promptId="p1").user(ASKED).says("Looking.")
    parent.call("Bash", {"command": "pytest"}, "1 passed").says(PARENTS[-1])
    return parent, parent.fork(name).user(FORKS[0]).says(FORKS[1])


@pytest.mark.parametrize("name", ["a fork", "z fork"])
def test_a_fork_adds_only_its_own_turns_whichever_file_comes_first(box, name):
    parent_and_fork(box, name)
    box.cli("import", "--history")
    assert by_session(box) == {"parent": PARENTS, name: FORKS}


def test_a_fork_keeps_what_it_inherited_until_its_parent_turns_up(box):
    parent, _ = parent_and_fork(box)
    aside = parent.path.rename(box.home / "aside")
    box.cli("import", "--history")
    assert by_session(box) == {"a fork": PARENTS + FORKS}
    aside.rename(parent.path)
    box.cli("import", "--history")
    assert by_session(box) == {"parent": PARENTS, "a fork": FORKS}


def test_two_sessions_that_say_the_same_at_once_are_both_kept(box):
    for name in ("one", "two"):
        Claude(box, name, promptId=name * 9).user("commit").says("Committed.")
    box.cli("import", "--history")
    assert len(box.texts()) == 4


@pytest.mark.parametrize("how", ["session", "record", "switched off"])
@pytest.mark.parametrize("parent_is_gone", [False, True])
def test_a_fork_brings_back_nothing_that_was_forgotten_or_not_captured(box, how, parent_is_gone):
    parent, _ = parent_and_fork(box, live=True)
    box.with_env(CAVEMEM_DISABLE=str(int(how == "switched off"))).session("parent").prompt(ASKED)
    if how != "switched off":
        box.cli("forget", *(["--session", "parent", "--yes"] if how == "session" else ["1"]))
    if parent_is_gone:
        parent.path.unlink()
    box.cli("import", "--history")
    assert by_session(box)["a fork"] == FORKS
    assert ASKED.encode() not in box.stored_bytes()


@pytest.mark.parametrize("source", ["there", "imported and gone", "gone"])
def test_codexs_import_from_claude_code_is_stored_once(box, source):
    original = Claude(box, "original").user(ASKED).says("Skipped.")
    if source == "imported and gone":
        box.cli("import", "--history")
    if source != "there":
        original.path.unlink()
    record = {"source_path": str(original.path), "imported_thread_id": "c1"}
    box.write(".codex/external_agent_session_imports.json", {"records": [record]})
    rollout = (
        Codex(box, live=True).event("task_started", turn_id="external-import-turn-1").user(ASKED)
    )
    for text in ("[external_agent_tool_call: Bash]\nls", "Skipped.", "<EXTERNAL SESSION IMPORTED>"):
        rollout.says(text, None)
    rollout.event("task_started", turn_id="own").user(FORKS[0]).says(FORKS[1])
    box.cli("import", "--history")
    both = {"original": [ASKED, "Skipped."], "c1": FORKS}
    assert by_session(box) == ({"c1": [ASKED, "Skipped.", *FORKS]} if source == "gone" else both)


def test_a_session_of_a_worktree_that_is_removed_with_its_branch_is_not_stored_again(box):
    tree = box.worktree("elsewhere/scratch")
    Claude(tree, live=True, gitBranch="scratch").user(ASKED)
    tree.session("s1").prompt(ASKED)
    box.git("worktree", "remove", str(tree.project))
    box.git("branch", "-D", "scratch")
    assert box.json("import", "--history")["added"] == 0
    assert box.sql("SELECT name FROM projects") == [("app",)]


def test_a_goose_session_that_was_stored_under_its_bare_id_is_stored_once(box):
    box, asked = box.with_goose(), "Add retries to the client."
    said = {"session_id": "20260101_1", "working_dir": str(box.project), "message": asked}
    box.hook("goose", "UserPromptSubmit", said)
    with (
        closing(sqlite3.connect(box.write(".local/share/goose/sessions/sessions.db", b""))) as db,
        db,
    ):
        db.execute(
            "CREATE TABLE sessions AS SELECT '20260101_1' id, datetime() created_at, ? working_dir",
            (str(box.project),),
        )
        db.execute(
            """CREATE TABLE messages AS SELECT 1 id, '20260101_1' session_id, 'user' role,
               strftime('%s') created_timestamp, json_array(json_object('type', 'text', 'text', ?)) content_json""",
            (asked,),
        )  # fmt: skip
    box.cli("import", "--history")
    assert list(by_session(box).values()) == [[asked]]


def test_a_compressed_rollout_is_read_once_and_a_broken_one_is_named(box):
    rollout = Codex(box).user(ASKED).says("Skipped.")
    packed = box.write(f"{rollout.path}.zst", zstd.compress(rollout.path.read_bytes()))
    plain = rollout.path.rename(box.home / "aside")
    box.write(packed.with_name("rollout-cut.jsonl.zst"), b"not zstd")
    assert "rollout-cut" in box.cli("import", "--history").stderr
    assert box.texts() == [ASKED, "Skipped."]
    plain.rename(rollout.path)
    assert box.json("import", "--history")["added"] == 0
