"""Other memory tools' databases, made from their schemas."""

import json
import sqlite3
from contextlib import closing

from support import fakes

MS, ISO, PLAIN = 1_767_000_000_000, "2025-12-29T09:20:00.000Z", "2025-12-29 09:20:00"


def database(box, name, **tables):
    path = box.write(name, b"")
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA journal_mode = WAL")
        for table, rows in tables.items():
            columns = list(dict.fromkeys(column for row in rows for column in row))
            db.execute(f"CREATE TABLE {table} ({', '.join(columns)})")
            db.executemany(
                f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})",
                [[row.get(c) for c in columns] for row in rows],
            )
    return path


def imported(box, path):
    """Twice, from elsewhere, without touching the file."""
    elsewhere = box.at("elsewhere")
    before = box.snapshot(), path.read_bytes()
    elsewhere.cli("import", path)
    assert elsewhere.json("import", path)["added"] == 0
    assert (box.snapshot(), path.read_bytes()) == before
    assert {ts for (ts,) in box.sql("SELECT ts FROM records")} == {MS}
    return box.sql("SELECT kind, status, text FROM records ORDER BY id")


def test_the_npm_package(box):
    path = database(
        box, ".cavemem/data.db",
        sessions=[{"id": "s", "ide": "cursor", "cwd": str(box.project), "started_at": MS, "ended_at": None, "metadata": None}],
        observations=[{"id": 1, "session_id": "s", "kind": "user_prompt", "content": f"use {fakes.github_token()}", "ts": MS}],
        summaries=[{"id": 1, "session_id": "s", "scope": scope, "content": f"of a {scope}", "ts": MS} for scope in ("turn", "session")],
    )  # fmt: skip
    assert "Imported 3 records" in box.cli("import", stdin="y\n").stdout
    assert imported(box, path) == [
        ("prompt", "confirmed", "use [redacted GitHub token]"),
        ("answer", "confirmed", "of a turn"),
        ("summary", "confirmed", "of a session"),
    ]


def test_claude_mem_whose_projects_are_only_names(box):
    made = {"id": 1, "created_at_epoch": MS}
    path = database(
        box, ".claude-mem/claude-mem.db",
        sdk_sessions=[{"id": 1, "content_session_id": "c", "memory_session_id": "m", "project": "app", "platform_source": "claude", "started_at_epoch": MS}],
        user_prompts=[made | {"content_session_id": "c", "prompt_text": "Why slow?"}],
        observations=[made | {"memory_session_id": "m", "project": "app", "type": "bugfix", "title": "N+1", "narrative": "Fixed.", "facts": '["was 9 s"]', "text": None},
                      {"id": 2, "project": "app", "title": "no time"}],
        session_summaries=[made | {"memory_session_id": "m", "project": "app", "request": "Speed", "next_steps": "Cache"}],
    )  # fmt: skip
    assert imported(box, path) == [
        ("prompt", "confirmed", "Why slow?"),
        ("bugfix", "confirmed", "N+1\nFixed.\n- was 9 s"),
        ("summary", "confirmed", "Request: Speed\nNext steps: Cache"),
    ]
    assert "Why slow?" in box.session().start()


def test_cc_mem(box):
    made = {"id": "a", "session_id": "s", "created_at": ISO}
    path = database(
        box, "somewhere/memories.db",
        sessions=[{"id": "s", "project": "shop", "project_path": str(box.project), "started_at": ISO, "summary": json.dumps({"learned": "Much"})}],
        observations=[made | {"type": "decision", "title": "Use cookies", "project": "shop", "status": "pending"}],
        knowledge=[{"id": "k", "kind": "constraint", "entity": "API", "summary": "stays v1", "status": "deprecated", "project": "shop", "created_at": ISO}],
        user_prompts=[made | {"content": "Auth?"}],
    )  # fmt: skip
    assert str(path) in box.with_env(CC_MEM_DB_PATH=str(path)).cli("import").stderr
    assert imported(box, path) == [
        ("summary", "confirmed", "Learned: Much"),
        ("prompt", "confirmed", "Auth?"),
        ("decision", "pending", "Use cookies"),
        ("constraint", "deprecated", "API: stays v1"),
    ]
    assert box.search("API", "--project", "shop")  # the project that it names, not its path's
    assert box.search("API") == []


def test_cc_mem_files_a_project_under_its_path_if_the_names_agree(box):
    path = database(
        box, "memories.db",
        sessions=[{"id": "s", "project": "app", "project_path": str(box.project), "started_at": ISO}],
        user_prompts=[{"id": "p", "session_id": "s", "created_at": ISO, "content": "Auth?"}],
        observations=[{"id": "o", "session_id": "s", "created_at": ISO, "type": "decision", "title": "Use cookies", "project": "blog"}],
    )  # fmt: skip
    imported(box, path)
    assert box.search("auth") and box.search("cookies", "--project", "blog")
    assert box.search("cookies") == []


def test_claude_mem_work_in_a_worktree_belongs_to_its_repository(box):
    path = database(
        box, "claude-mem.db",
        sdk_sessions=[{"id": 1, "content_session_id": "c", "project": "app/feature-x", "started_at_epoch": MS}],
        observations=[{"id": 1, "created_at_epoch": MS, "content_session_id": "c", "project": "app/feature-x", "type": "bugfix", "title": "N+1 query"}],
    )  # fmt: skip
    imported(box, path)
    assert box.sql("SELECT name FROM projects") == [("app",)]
    assert box.search("query")


def test_pensieve(box):
    path = database(
        box, "app/.pensieve/memory.sqlite",
        decisions=[{"id": n, "topic": "queue", "decision": name, "rationale": None, "decided_at": PLAIN} for n, name in enumerate(["Redis", "Postgres"])],
        discoveries=[{"id": 1, "category": "helper", "name": "retry", "discovered_at": PLAIN, "archived_at": PLAIN}],
        preferences=[{"id": 1, "category": "style", "key": "indent", "value": "tabs", "updated_at": PLAIN}],
        entities=[{"id": 1, "name": "User", "description": "a login", "relationships": "has Orders", "updated_at": PLAIN}],
        open_questions=[{"id": 1, "question": "Shard?", "status": "resolved", "resolution": "No", "created_at": PLAIN}],
        sessions=[{"id": 1, "started_at": PLAIN, "summary": "Did auth", "key_files": '["a.py"]', "tags": "a, b"}],
    )  # fmt: skip
    assert imported(box, path)[2:] == [
        ("discovery", "deprecated", "helper/retry"),
        ("preference", "confirmed", "style/indent: tabs"),
        ("entity", "confirmed", "User: a login\nRelationships: has Orders"),
        ("question", "resolved", "Shard?\nResolution: No"),
        ("summary", "confirmed", "Summary: Did auth"),
    ]
    briefing = box.session().start()
    assert "queue: Postgres" in briefing
    assert "queue: Redis" in briefing  # Pensieve replaces no decision
    first, second = box.home / "1.jsonl", box.home / "2.jsonl"
    empty = box.with_env(CAVEMEM_DB_PATH=str(box.home / "empty.db"))
    box.remember("everywhere", "--global")
    box.cli("export", first)
    empty.cli("import", first)
    empty.cli("export", second)
    assert second.read_text() == first.read_text()


def test_other_files_are_refused_clearly(box):
    assert (
        "not a database of"
        in box.cli("import", database(box, "x.db", t=[{"a": 1}]), status=1).stderr
    )
    assert (
        "failed"
        in box.cli(
            "import", box.write("cut.db", b"SQLite format 3\0" + b"\1" * 99), status=1
        ).stderr
    )
    assert "No other memory tool" in box.cli("import").stderr
