"""Import counts and names whatever it cannot read, and goes on."""

import json
import os
import sqlite3
from contextlib import closing

import pytest

from support.transcripts import Claude

OPENCODE = ".local/share/opencode/opencode.db"


def assert_named(box, name, reason):
    Claude(box, "sound").user("Round the totals.")
    for _ in range(2):
        done = box.cli("import", "--history", "--json")
        assert json.loads(done.stdout)["skipped"] >= 1
        assert name in done.stderr
        assert reason in done.stderr
    assert box.texts() == ["Round the totals."]


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        (OPENCODE, b"not a database" * 100, "not a database"),
        (".hermes/state.db", b"not a database" * 100, "not a database"),
        (".claude/projects/app/odd.jsonl", b"\x00\x01 not JSON\n", "broken or unknown"),
        (".codex/sessions/2026/01/01/rollout-odd.jsonl", b"[1]\n", "broken or unknown"),
    ],
    ids=["opencode", "hermes", "claude-code", "codex"],
)
def test_a_file_in_an_unknown_form(box, name, content, reason):
    box.write(name, content)
    assert_named(box, os.path.basename(name), reason)


def test_a_database_whose_tables_have_changed(box):
    with closing(sqlite3.connect(box.write(OPENCODE, b""))) as db:
        db.execute("CREATE TABLE conversation_v9 (id)")
    assert_named(box, "opencode.db", "table")


@pytest.mark.skipif(os.geteuid() == 0, reason="root can read everything")
@pytest.mark.parametrize("locked", ["projects/other", "projects/other/s.jsonl"])
def test_a_folder_or_file_that_may_not_be_read(box, locked):
    box.write(".claude/projects/other/s.jsonl", "{}\n")
    (box.home / ".claude" / locked).chmod(0)
    try:
        assert_named(box, locked, "Permission denied")
    finally:
        (box.home / ".claude" / locked).chmod(0o700)
