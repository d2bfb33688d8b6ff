"""A store that the last release filled wrongly is put right, and nothing is deleted."""

import shutil

import pytest

from support import releases
from support.transcripts import Claude, Codex

pytestmark = pytest.mark.real
ASKED = "Make the CSV importer skip blank rows. Never use pandas."
KEPT_RULE = "Never deploy on Mondays."
SHOWN = """SELECT p.name, s.id, kind, origin, text FROM records r JOIN sessions s ON key = session
           JOIN projects p ON p.id = r.project WHERE kind != 'hidden' ORDER BY s.id, ts, kind"""


def write_history(box):
    parent = Claude(box, "parent", promptId="p1").user(ASKED)
    parent.call("Bash", {"command": "pytest"}, "1 passed").says("Skipped.")
    parent.fork("a fork").user("Now trim the cells.").says("Trimmed.")
    Claude(box, "hooked").user("Push it.").user(
        "Operation stopped by hook: Policy. Never push on Fridays."
    )
    observer = Claude(box.at(".claude-mem/observer-sessions"), "observer")
    observer.user("You are a Claude-Mem, an observer. Never name yourself.").says("Noted.")
    Codex(box, "app").user("# Files mentioned by the user:\n\n## My request:\nShrink the logo.")
    record = {"source_path": str(parent.path), "imported_thread_id": "copy"}
    box.write(".codex/external_agent_session_imports.json", {"records": [record]})
    copy = Codex(box, "copy", live=True).event("task_started", turn_id="external-import-turn-1")
    copy.user(ASKED).says("<EXTERNAL SESSION IMPORTED>")
    box.git("commit", "-q", "--allow-empty", "-m", "start")
    box.git("branch", "login")
    Claude(box, "tree", cwd=f"{box.project}-login", gitBranch="login").user("Add a login.")


def listed(box):
    sessions = box.json("sessions", "--all-projects")["sessions"]
    projects = [(one["name"], one["records"]) for one in box.json("project", "list")["projects"]]
    return sorted((one["id"], one["title"], one["started_at"]) for one in sessions), projects


def test_the_next_import_gives_what_a_fresh_one_does(box):
    write_history(box)
    releases.running(box, releases.FORMAT_2).cli("import", "--history")
    before = box.sql("SELECT id, text FROM records")
    box.cli("import", "--history")
    assert set(before) <= set(box.sql("SELECT id, text FROM records"))
    assert len(box.search("Skipped")) == len({hit["snippet"] for hit in box.search("Skipped")})
    mended = box.sql(SHOWN), listed(box)
    (box.data / "memory.db").unlink()
    box.cli("import", "--history")
    assert mended == (box.sql(SHOWN), listed(box))


def test_without_transcripts_it_still_does_and_a_rule_that_the_user_edited_stays(box):
    write_history(box)
    Claude(box, "kept").user(f"Operation stopped by hook: Policy. {KEPT_RULE}")
    old = releases.running(box, releases.FORMAT_2)
    old.cli("import", "--history")
    ((rule,),) = box.sql("SELECT id FROM records WHERE text = ?", KEPT_RULE)
    old.cli("edit", rule, "Never deploy on Mondays or Tuesdays.")
    for folder in (".claude/projects", ".codex/sessions"):
        shutil.rmtree(box.home / folder)
    box.cli("import", "--history")
    prompts = [text for _, _, kind, _, text in box.sql(SHOWN) if kind == "prompt"]
    assert sorted(prompts) == [
        "Add a login.",
        ASKED,
        "Now trim the cells.",
        "Push it.",
        "Shrink the logo.",
    ]
    told = box.session().start()
    assert "Never use pandas" in told
    assert "Mondays or Tuesdays" in told
    assert "Fridays" not in told

    box.cli("forget", "--session", "observer", "--yes")
    assert b"name yourself" not in box.stored_bytes()
