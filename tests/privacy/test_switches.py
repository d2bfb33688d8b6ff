"""What happens while capture is off stays out: of hooks, of imports and of catching up."""

import time

import pytest

from cavemem.base import clock
from support import stores
from support.transcripts import Claude


def turn(box, transcript, words):
    """One turn, as both the hooks and the transcript see it. Only the transcript has the remark."""
    session = box.quick_session(transcript.common["sessionId"])
    where = {"transcript_path": str(transcript.path)}
    prompt = session.payload("")["prompt_id"]
    transcript.user(f"{words} prompt", promptId=prompt)
    told = session.fire("UserPromptSubmit", prompt=f"{words} prompt", prompt_id=prompt, **where)
    transcript.says(f"{words} remark").call("Bash", {"command": "true"}).says(f"{words} answer")
    session.fire("Stop", last_assistant_message=f"{words} answer", **where)
    time.sleep(0.002)
    return told


def stays_out(box, transcript):
    transcript.at_rest()
    box.cli("import", "--history")
    box.cli("handoff")
    return b"aardvark" not in box.stored_bytes()


def test_a_pause_stops_capture_and_injection_for_good(box):
    transcript = Claude(box, live=True)
    turn(box, transcript, "before")
    assert "until `cavemem resume`" in box.cli("pause").stdout
    assert "off: paused" in box.cli("status").stdout
    assert [check["fix"] for check in box.problems() if "paused" in check["detail"]] == [
        "Run `cavemem resume`."
    ]
    assert box.session().start() == ""
    turn(box, transcript, "aardvark")
    Claude(box, "without hooks", live=True).user("aardvark").at_rest()
    assert box.json("resume") == {"resumed": 1, "paused": []}
    turn(box, transcript, "after")
    assert stays_out(box, transcript)
    assert {"before remark", "after prompt", "after remark"} <= set(box.texts())
    assert box.json("status")["capture"]["enabled"]


def test_a_pause_of_one_project_covers_its_worktrees_and_ends_by_itself(box, monkeypatch):
    tree, other = box.worktree("hotfix"), box.repository("other")
    box.quick_session().prompt("before")
    (pause,) = other.json("pause", "--project", "app", "--for", "1h30m")["paused"]
    assert clock.parse(pause["until"]) - clock.parse(pause["since"]) == 90 * clock.MINUTE
    assert "on; paused in" in other.cli("status").stdout
    tree.quick_session().prompt("aardvark")
    other.quick_session().prompt("elsewhere")
    monkeypatch.setattr(clock, "now", lambda: clock.parse(pause["until"]))
    box.quick_session().prompt("after")
    assert box.texts() == ["before", "elsewhere", "after"]


@pytest.mark.parametrize(
    "flags", [("--for", "soon"), ("--for", "0m"), ("--for", "2"), ("--project", "nosuch")]
)
def test_a_mistake_pauses_nothing(box, flags):
    assert flags[1] in box.cli("pause", *flags, status=1).stderr
    assert not (box.data / "pauses.json").exists()


def test_a_broken_list_of_pauses_lets_nothing_in_and_says_why(box):
    box.write(".cavemem/pauses.json", "{")
    box.session().prompt("aardvark")
    assert "pauses.json" in box.cli("import", "--history", status=1).stderr
    assert any("pauses.json" in check["detail"] for check in box.problems())
    assert b"aardvark" not in box.stored_bytes()


def test_a_disabled_session_is_not_imported_nor_is_its_copy_in_a_fork(box):
    transcript = Claude(box)
    turn(box.with_env(CAVEMEM_DISABLE="1"), transcript, "aardvark")
    fork = Claude(box, "fork")
    fork.path.write_text(transcript.path.read_text().replace('"s1"', '"fork"'))
    fork.clock, fork.last = transcript.clock, transcript.last
    fork.user("Try another way").at_rest()
    assert stays_out(box, transcript)
    assert box.texts() == ["Try another way"]


@pytest.mark.parametrize("switch", ["variable", "excluded", "disabled"])
def test_the_turns_of_a_known_session_while_capture_was_off(box, switch):
    transcript = Claude(box, live=True)
    turn(box, transcript, "before")
    off = {"excluded": {"excludeProjects": ["app"]}, "disabled": {"enabled": False}}
    box.configure(capture=off.get(switch, {}))
    turn(box.with_env(CAVEMEM_DISABLE=str(int(switch == "variable"))), transcript, "aardvark")
    box.configure(capture={"excludeProjects": [], "enabled": True})
    assert stays_out(box, transcript)
    turn(box, transcript, "after")
    assert stays_out(box, transcript)
    assert {"before remark", "after prompt", "after remark"} <= set(box.texts())


def test_the_variable_also_stops_an_import_of_history(box):
    Claude(box).user("aardvark").at_rest()
    disabled = box.with_env(CAVEMEM_DISABLE="1")
    assert "CAVEMEM_DISABLE" in disabled.cli("import", "--history").stderr
    assert "off: CAVEMEM_DISABLE" in disabled.cli("status").stdout
    assert box.texts() == []


@pytest.mark.parametrize("value", [False, "false", "No", 0])
def test_capture_can_be_turned_off_however_false_is_written(box, value):
    box.configure(capture={"enabled": value})
    box.quick_session().prompt("aardvark")
    assert "off: capture.enabled is false" in box.cli("status").stdout
    assert b"aardvark" not in box.stored_bytes()


def test_an_export_brings_nothing_of_an_excluded_project(box):
    box.configure(capture={"excludeProjects": ["app"]})
    assert (
        box.json("import", stores.write_jsonl(box, stores.rows(box, ["aardvark"])))["left_out"] == 1
    )
    assert b"aardvark" not in box.stored_bytes()
