"""The real OpenCode 2, on a private server and in its shared background service."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from rig import DRIVERS, opencode, opencode2
from rig.cutting_off import TOLD, cut_off_work
from rig.model import Kill, OwnTool, Say, Shell, UsageLimit
from support import releases
from support.sandbox import eventually

pytestmark = pytest.mark.ide


def records(box):
    query = (
        """SELECT kind, text FROM records WHERE kind NOT IN ('rule', 'summary') ORDER BY ts, id"""
    )
    return [(kind, " ".join(text.split())) for kind, text in box.sql(query)]


def assert_history_gives_the_same(box):
    captured = records(box)
    assert box.json("import", "--history")["added"] == 0
    (box.data / "memory.db").unlink()
    assert box.json("import", "--history")["skipped"] == 0
    assert records(box) == captured


@contextmanager
def service(box):
    try:
        yield
    finally:
        opencode2.on_path(box).run(["opencode", "service", "stop"])


def run_in_service(box, prompt, script, **env):
    """The service outlives the scripted model, so each project's config names its own."""

    def launch(url):
        (box.project / "opencode.json").write_text(opencode.config(url))
        argv = ["opencode", "run", "--model", "rig/scripted"]
        return opencode2.on_path(box).run(argv, 120, prompt, **env)

    run = opencode2.play(box, script, launch)
    assert run.exit_code == 0, run.stderr
    return run


def test_the_service_keeps_two_open_projects_apart_and_heeds_each_sessions_switch(box):
    box.cli("install", "--ide", "opencode")
    shop, blog, diary = map(box.repository, ["shop", "blog", "diary"])
    shop.remember("The shop's prices are in cents.", "--type", "decision")

    def work(project, other):
        # Each waits for the other, so both turns are open at once.
        wait = f"touch started; until [ -e ../{other}/started ]; do sleep 0.2; done"
        name = project.project.name
        return run_in_service(
            project, f"Build the {name}.", [Shell(wait), Say(f"The {name} is up.")]
        )

    with service(box):
        # The service takes the environment of the client that starts it.
        run_in_service(diary, "Keep my wombat diary.", [Say("Wombat.")], CAVEMEM_DISABLE="1")
        with ThreadPoolExecutor() as pool:
            in_shop, in_blog = pool.map(work, [shop, blog], ["blog", "shop"])
        eventually(lambda: sum(kind == "answer" for kind, _ in records(box)) == 2)
    with service(box):
        run_in_service(box.repository("notes"), "Take notes.", [Say("Taken.")])
        run_in_service(diary, "More on the wombat.", [Say("Wombat.")], CAVEMEM_DISABLE="1")

    assert "in cents" in in_shop.first_request
    assert "in cents" not in in_blog.first_request
    query = """SELECT kind FROM records r JOIN projects p ON p.id = r.project
               WHERE p.name = ? AND session IS NOT NULL ORDER BY ts"""
    for name in ("shop", "blog"):
        assert box.sql(query, name) == [("prompt",), ("tool_call",), ("answer",)]
    assert box.json("import", "--history")["added"] == 0
    assert b"ombat" not in box.stored_bytes()
    assert box.log() == ""
    assert [check for check in box.problems() if check["status"] == "fail"] == []


def test_a_refusal_a_subagent_and_a_hint(box):
    box.cli("install", "--ide", "opencode")
    box.write("app/opencode.json", {"permission": {"bash": {"rm *": "ask"}}})
    box.write("app/ledger.py", "RATE = 1\n")
    box.remember("The rate is in basis points.", "--file", "ledger.py")
    delegate = {"agent": "general", "description": "look", "prompt": "Look around"}
    script = [
        Shell("rm ledger.py"),
        OwnTool("subagent", delegate),
        Shell("echo inside"),
        Say("Nothing else is here."),
        OwnTool("read", {"path": "ledger.py"}),
        Say("It stays."),
    ]
    box.configure(context={"briefing": False, "promptRecall": False})
    run = opencode2.run(box, "Tidy up.", script)
    assert "basis points" not in run.first_request
    assert "basis points" in run.results[-1]

    query = """SELECT kind, fields ->> 'outcome', fields ->> 'agent' FROM records
               WHERE session IS NOT NULL ORDER BY ts"""
    eventually(lambda: len(box.sql(query)) == 7)
    assert box.sql(query) == [
        ("prompt", None, None),
        ("tool_call", "declined", None),
        ("tool_call", "ok", "subagent"),
        ("answer", None, "subagent"),
        ("tool_call", "ok", None),
        ("tool_call", "ok", None),
        ("answer", None, None),
    ]
    assert len(box.sql("SELECT id FROM sessions")) == 1
    assert b"non-interactive" not in box.stored_bytes()
    box.sql("DELETE FROM records WHERE session IS NULL")
    assert_history_gives_the_same(box)


@pytest.mark.parametrize("ending", [UsageLimit, Kill])
def test_claude_code_carries_on_from_a_turn_that_was_cut_off(box, ending):
    box.cli("install", "--ide", "opencode", "--ide", "claude-code", "--trust")
    cut_off_work(box, "opencode", ending, opencode2)
    request = DRIVERS["claude-code"].run(box, "continue", [Say("Finished.")]).first_request
    assert [told for told in TOLD if told not in request] == []
    assert ("cut off by a usage limit" in request) == (ending is UsageLimit)


def test_a_database_that_was_upgraded_gives_each_session_once(box):
    opencode.run(box, "Start the ledger.", [Shell("echo one", "Looking."), Say("Started.")])
    box.cli("import", "--history")
    opencode2.run(box, "Go on with it.", [Shell("echo two"), Say("Went on.")], ["--continue"])
    opencode.run(box, "Back in the old one.", [Say("Still here.")], ["--continue"])
    box.cli("import", "--history")
    assert [text for _, text in records(box)] == [
        *["Start the ledger.", "Looking.", "$ echo one one", "Started."],
        *["Go on with it.", "$ echo two two", "Went on."],
        *["Back in the old one.", "Still here."],
    ]
    assert len(box.sql("SELECT id FROM sessions")) == 1
    assert_history_gives_the_same(box)


def test_doctor_notices_that_the_released_plugin_captures_nothing_and_recovers_the_session(box):
    box = opencode2.on_path(box)
    releases.running(box, releases.FORMAT_2).cli("install", "--ide", "opencode")
    opencode2.run(box, "Round the totals.", [Shell("echo one"), Say("Rounded.")])
    assert box.texts() == []

    (failure,) = [check for check in box.problems() if check["status"] == "fail"]
    assert "OpenCode's history has 1 session" in failure["detail"]
    assert "out of date" in failure["detail"]
    assert "Imported 1 session" in box.cli("doctor", "--fix").stdout
    assert [kind for kind, _ in records(box)] == ["prompt", "tool_call", "answer"]

    assert "Round the totals." in opencode2.run(box, "What next?", [Say("Tests.")]).first_request
    box.cli("pause")
    opencode2.run(box, "Something private.", [Say("Done.")])
    box.cli("resume")
    assert [check for check in box.problems() if check["ide"]] == []
