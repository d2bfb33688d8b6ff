"""The schema, as one function for each format. A released function is never edited: add another."""

from collections.abc import Callable, Collection

from cavemem.base import clock
from cavemem.base.ids import digest
from cavemem.base.project import locate
from cavemem.store import fields, format1
from cavemem.store.database import FORMAT, Database
from cavemem.store.records import Records
from cavemem.store.variables import UNCHECKED

_BATCH = 1000
_FORMAT_1_COLUMNS, _FORMAT_2_COLUMNS = 13, 14
_TIMES = {
    "records": ("ts",),
    "sessions": ("started_at", "seen_at", "ended_at", "worked_at", "context_since"),
    "injections": ("ts",),
}


def migrate(db: Database, target: int = FORMAT) -> None:
    """Run the missing steps in one transaction, so that a kill leaves the store as it was."""
    with db.transaction():
        for step in STEPS[db.format() : target]:  # another process may have been first
            step(db)
        db.run(f"PRAGMA user_version = {target}")


def format_with(record_columns: Collection[str]) -> int:
    """Tell a store's format by its columns, for a file whose header cannot be trusted."""
    if len(record_columns) == _FORMAT_1_COLUMNS:
        return 1
    return 2 if len(record_columns) == _FORMAT_2_COLUMNS else FORMAT


def _format_1(db: Database) -> None:
    db.run(
        """CREATE TABLE projects (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            uuid TEXT NOT NULL UNIQUE,
            name TEXT NOT NULL,
            records INTEGER NOT NULL DEFAULT 0
        )"""
    )
    db.run(
        """CREATE TABLE aliases (
            kind TEXT NOT NULL,
            value TEXT NOT NULL,
            project INTEGER NOT NULL,
            born INTEGER NOT NULL DEFAULT 0,
            PRIMARY KEY (kind, value)
        ) WITHOUT ROWID"""
    )
    db.run(
        """CREATE TABLE sessions (
            key INTEGER PRIMARY KEY AUTOINCREMENT,
            id TEXT NOT NULL,
            project INTEGER NOT NULL,
            ide TEXT NOT NULL,
            cwd TEXT NOT NULL,
            worktree TEXT NOT NULL,
            branch TEXT NOT NULL,
            started_at INTEGER NOT NULL,
            seen_at INTEGER NOT NULL,
            ended_at INTEGER,
            worked_at INTEGER,
            context_since INTEGER NOT NULL DEFAULT 0,
            UNIQUE (id, project)
        )"""
    )
    db.run("""CREATE INDEX sessions_by_work ON sessions (project, worked_at)""")
    db.run(
        """CREATE TABLE records (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            uuid TEXT NOT NULL UNIQUE,
            project INTEGER NOT NULL,
            session INTEGER,
            kind TEXT NOT NULL,
            origin TEXT NOT NULL,
            status TEXT NOT NULL,
            ts INTEGER NOT NULL,
            topic TEXT,
            superseded_by INTEGER,
            event_key INTEGER UNIQUE,
            fields TEXT NOT NULL,
            text TEXT NOT NULL
        )"""
    )
    db.run("""CREATE INDEX records_by_session ON records (session, kind, ts)""")
    db.run("""CREATE INDEX records_by_project ON records (project, kind, ts)""")
    db.run(
        """CREATE INDEX records_by_topic ON records (project, topic COLLATE NOCASE) WHERE topic IS NOT NULL"""
    )
    db.run(
        """CREATE INDEX records_superseded ON records (superseded_by) WHERE superseded_by IS NOT NULL"""
    )
    db.run(
        """CREATE INDEX records_by_error ON records (project, json_extract(fields, '$.error'), ts)
            WHERE json_extract(fields, '$.error') IS NOT NULL"""
    )
    db.run("""CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID""")
    db.run(
        """CREATE TABLE unembedded (id INTEGER PRIMARY KEY, refused INTEGER NOT NULL DEFAULT 0)"""
    )
    db.run("""CREATE TABLE vectors (id INTEGER PRIMARY KEY, vector BLOB NOT NULL)""")
    db.run(
        """CREATE TABLE vector_blocks (
            version INTEGER PRIMARY KEY AUTOINCREMENT,
            block INTEGER NOT NULL UNIQUE,
            owners BLOB NOT NULL,
            signs BLOB NOT NULL
        )"""
    )
    db.run(
        """CREATE TABLE shared (
            uuid TEXT PRIMARY KEY,
            remote TEXT NOT NULL,
            mine INTEGER NOT NULL,
            changes INTEGER NOT NULL
        ) WITHOUT ROWID"""
    )
    db.run("""CREATE INDEX shared_waiting ON shared (uuid) WHERE changes > 0""")
    db.run("""CREATE TABLE forgotten (key INTEGER PRIMARY KEY)""")
    db.run(
        """CREATE TABLE jobs (
            kind TEXT NOT NULL,
            subject INTEGER NOT NULL,
            attempts INTEGER NOT NULL DEFAULT 0,
            not_before INTEGER NOT NULL DEFAULT 0,
            PRIMARY KEY (kind, subject)
        ) WITHOUT ROWID"""
    )
    db.run(
        """CREATE VIRTUAL TABLE words USING fts5 (
            text, content = '', columnsize = 0, tokenize = 'porter unicode61 remove_diacritics 2'
        )"""
    )
    db.run(
        """CREATE TABLE injections (
            id INTEGER PRIMARY KEY,
            session INTEGER NOT NULL,
            ts INTEGER NOT NULL,
            kind TEXT NOT NULL,
            tokens INTEGER NOT NULL,
            digest INTEGER NOT NULL,
            records TEXT NOT NULL
        )"""
    )
    db.run("""CREATE INDEX injections_by_session ON injections (session, ts)""")


def _format_2(db: Database) -> None:
    """Typed steps, revisions, work states, places in transcripts, and sessions of other machines."""
    db.run("ALTER TABLE records ADD COLUMN revised_at INTEGER")
    db.run("ALTER TABLE sessions ADD COLUMN missed_briefing INTEGER NOT NULL DEFAULT 0")
    db.run("ALTER TABLE sessions ADD COLUMN transcript TEXT NOT NULL DEFAULT ''")
    db.run("ALTER TABLE sessions ADD COLUMN continues INTEGER")
    db.run("ALTER TABLE sessions ADD COLUMN lagging INTEGER NOT NULL DEFAULT 1")
    db.run("ALTER TABLE sessions ADD COLUMN machine TEXT NOT NULL DEFAULT ''")
    db.run("ALTER TABLE shared ADD COLUMN record INTEGER")
    db.run("ALTER TABLE shared ADD COLUMN problem TEXT")
    db.run("UPDATE shared SET record = (SELECT id FROM records WHERE uuid = shared.uuid)")
    db.run("CREATE INDEX shared_set_aside ON shared (uuid) WHERE problem IS NOT NULL")
    db.run(
        """CREATE TABLE outbox (
            number INTEGER PRIMARY KEY AUTOINCREMENT, subject TEXT NOT NULL, id INTEGER NOT NULL
        )"""
    )
    db.run("CREATE INDEX sessions_lagging ON sessions (worked_at) WHERE lagging")
    db.run("CREATE INDEX sessions_continuing ON sessions (continues) WHERE continues IS NOT NULL")
    db.run(
        """CREATE INDEX records_by_version ON records (json_extract(fields, '$.version_of'))
            WHERE json_extract(fields, '$.version_of') IS NOT NULL"""
    )
    db.run(
        """CREATE TABLE states (
            session INTEGER PRIMARY KEY,
            status TEXT NOT NULL,
            substantial INTEGER NOT NULL,
            edited INTEGER NOT NULL,
            version INTEGER NOT NULL,
            last_id INTEGER NOT NULL,
            last_ts INTEGER NOT NULL,
            state TEXT NOT NULL
        )"""
    )
    db.run(
        """CREATE TABLE transcripts (
            name INTEGER PRIMARY KEY, stamp TEXT NOT NULL, position INTEGER NOT NULL
        )"""
    )
    db.run(
        """CREATE TABLE profiles (
            session INTEGER PRIMARY KEY,
            size REAL NOT NULL,
            edited INTEGER NOT NULL,
            project INTEGER NOT NULL,
            terms BLOB NOT NULL,
            tasks TEXT NOT NULL
        )"""
    )
    db.run("CREATE INDEX profiles_by_project ON profiles (project, size)")
    db.run(
        """CREATE TABLE profile_terms (
            project INTEGER NOT NULL,
            term INTEGER NOT NULL,
            session INTEGER NOT NULL,
            weight INTEGER NOT NULL,
            PRIMARY KEY (project, term, session)
        ) WITHOUT ROWID"""
    )
    # A process of format 1 that opened the store before this step does not check its format again.
    db.run(
        """CREATE TRIGGER refuse_format_1 BEFORE INSERT ON records WHEN NEW.revised_at IS NULL
        BEGIN
            SELECT RAISE(ABORT, 'a newer cavemem has upgraded this store, so restart this program');
        END"""
    )
    _convert_records(db)
    _mark_dismissed(db)
    _clamp_times(db)


def _convert_records(db: Database) -> None:
    query = """SELECT id, kind, CAST(text AS BLOB), CAST(fields AS BLOB) FROM records
               WHERE id > ? AND (kind = 'summary' OR (kind = 'tool_call' AND fields != '{}'))
               ORDER BY id LIMIT ?"""
    last = 0
    while batch := db.rows(query, (last, _BATCH)):
        for id_, kind, text, stored in batch:
            old = fields.parse(stored.decode(errors="replace"))
            new = format1.converted(kind, text.decode(errors="replace"), old)
            if new != old:
                db.run("UPDATE records SET fields = ? WHERE id = ?", (fields.pack(new), id_))
        last = batch[-1][0]


def _mark_dismissed(db: Database) -> None:
    """Format 1 showed that a record had replaced nothing only by the older one that still applied."""
    db.run(
        """UPDATE records AS r SET fields = json_set(fields, '$.dismissed', json('true'))
           WHERE topic IS NOT NULL AND status IN ('deprecated', 'resolved') AND EXISTS (
               SELECT 1 FROM records older
               WHERE older.project = r.project AND older.topic = r.topic COLLATE NOCASE
               AND (older.kind = 'question') = (r.kind = 'question') AND older.ts <= r.ts
               AND older.status = 'confirmed' AND older.superseded_by IS NULL)"""
    )


def _clamp_times(db: Database) -> None:
    """Format 1 stored an adapter's time as it was given, even in microseconds."""
    for table, columns in _TIMES.items():
        for column in columns:
            query = f"SELECT rowid, {column} FROM {table} WHERE {column} NOT BETWEEN 0 AND ?"
            update = f"UPDATE {table} SET {column} = ? WHERE rowid = ?"
            for row, ts in db.rows(query, (clock.LAST,)):
                if isinstance(ts, int | float):  # anything else is damage, which doctor finds
                    db.run(update, (clock.clamp(int(ts)), row))


def _format_3(db: Database) -> None:
    """Tombstones of sessions and projects, checkouts, and tasks."""
    _add_checkouts(db)
    _add_tasks(db)
    _index_by_day(db)
    db.run("DELETE FROM jobs WHERE kind = 'distill'")  # of single sessions
    db.run("REPLACE INTO notes SELECT ?, ifnull(max(id), 0) FROM records", (UNCHECKED,))
    db.run(
        """CREATE TABLE dated_tombstones (
            id INTEGER PRIMARY KEY,
            key INTEGER NOT NULL,
            ts INTEGER NOT NULL,
            local_ts INTEGER NOT NULL,
            UNIQUE (key, ts)
        )"""
    )
    if db.exists("SELECT 1 FROM sqlite_schema WHERE name = 'outbox_added'"):  # the mirror is on
        db.run(
            """CREATE TRIGGER outbox_dated AFTER INSERT ON dated_tombstones BEGIN
                INSERT INTO outbox (subject, id) VALUES ('dated tombstone', NEW.id); END"""
        )
    # Format 2 had cleaned these sessions' summaries, and noted that in a variable for each.
    marked = "name LIKE 'scrubbed %'"
    insert = "INSERT INTO dated_tombstones VALUES (NULL, ?1, ?2, ?2)"
    for name in db.column(f"SELECT name FROM notes WHERE {marked}"):
        db.run(insert, (digest("later summaries", name.partition(" ")[2]), clock.now()))
    db.run(f"DELETE FROM notes WHERE {marked}")


def _index_by_day(db: Database) -> None:
    """The column's new name stops an older process, which would number its rows in the old way."""
    db.run("DROP TABLE words")
    db.run(
        """CREATE VIRTUAL TABLE words USING fts5 (
            terms, content = '', columnsize = 0, tokenize = 'porter unicode61 remove_diacritics 2'
        )"""
    )
    Records(db).reindex()


def _add_checkouts(db: Database) -> None:
    db.run(
        """CREATE TABLE checkouts (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            project INTEGER NOT NULL,
            path TEXT NOT NULL,
            born INTEGER NOT NULL,
            remote TEXT NOT NULL,
            address TEXT NOT NULL,
            first_commit TEXT NOT NULL DEFAULT '',
            is_pinned INTEGER NOT NULL DEFAULT 0,
            is_displaced INTEGER NOT NULL DEFAULT 0,
            doubt INTEGER NOT NULL DEFAULT 0
        )"""
    )
    db.run("CREATE INDEX checkouts_by_path ON checkouts (path)")
    db.run("ALTER TABLE sessions ADD COLUMN checkout INTEGER")
    db.run("ALTER TABLE records ADD COLUMN checkout INTEGER")
    db.run("ALTER TABLE projects ADD COLUMN named_at INTEGER NOT NULL DEFAULT 0")
    db.run("ALTER TABLE projects ADD COLUMN split_from TEXT NOT NULL DEFAULT ''")
    for project in db.column("SELECT id FROM projects"):
        _convert_paths(db, project)


def _add_tasks(db: Database) -> None:
    """They replace each session's work state, and are worked out from the records."""
    for table in ("states", "profiles", "profile_terms"):
        db.run(f"DELETE FROM {table}")
    for column in ("status", "substantial", "edited", "state"):
        db.run(f"ALTER TABLE states DROP COLUMN {column}")
    db.run("UPDATE sessions SET lagging = 1")
    db.run("ALTER TABLE sessions ADD COLUMN is_link_guessed INTEGER NOT NULL DEFAULT 0")
    db.run(
        """CREATE TABLE tasks (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            key INTEGER NOT NULL,
            project INTEGER NOT NULL DEFAULT 0,
            session INTEGER NOT NULL DEFAULT 0,
            opening INTEGER NOT NULL DEFAULT 0,
            title TEXT NOT NULL DEFAULT '',
            status TEXT NOT NULL DEFAULT 'finished',
            has_work INTEGER NOT NULL DEFAULT 0,
            started_at INTEGER NOT NULL DEFAULT 0,
            worked_at INTEGER NOT NULL DEFAULT 0,
            touched_at INTEGER NOT NULL DEFAULT 0
        )"""
    )
    db.run("CREATE INDEX tasks_by_time ON tasks (project, touched_at)")
    db.run(
        """CREATE INDEX tasks_open ON tasks (project, touched_at)
            WHERE status IN ('unfinished', 'waiting')"""
    )
    db.run(
        """CREATE TABLE stretches (
            id INTEGER PRIMARY KEY,
            session INTEGER NOT NULL,
            task INTEGER NOT NULL,
            key INTEGER NOT NULL,
            since INTEGER NOT NULL,
            until INTEGER NOT NULL,
            facts TEXT NOT NULL,
            terms TEXT NOT NULL
        )"""
    )
    db.run("CREATE INDEX stretches_by_session ON stretches (session, since)")
    db.run("CREATE INDEX stretches_by_task ON stretches (task)")


def _convert_paths(db: Database, project: int) -> None:
    """Format 2 had a set of paths and a set of remotes, without saying which went together."""
    aliases = "SELECT value, born FROM aliases WHERE project = ? AND kind = ?"
    remotes = [remote for remote, _ in db.rows(aliases, (project, "remote"))]
    is_merged = bool(db.rows(aliases, (project, "uuid")))
    worked_here = "SELECT 1 FROM sessions WHERE project = ? AND worktree = ? AND machine = ''"
    insert = """INSERT INTO checkouts (project, path, born, remote, address, is_pinned)
                VALUES (?1, ?2, ?3, ?4, ?4, ?5)"""
    is_all_known = True
    for path, born in db.rows(aliases, (project, "path")):
        if not (born or db.exists(worked_here, (project, path))):  # another machine's
            is_all_known = False
            continue
        now, remote = locate(path), "".join(remotes) if len(remotes) == 1 else ""
        if len(remotes) > 1 and born and (now.root, now.born) == (path, born):
            remote = now.remote
        is_all_known &= bool(remote)
        db.run(insert, (project, path, born, remote, is_merged))
        db.run("DELETE FROM aliases WHERE kind = 'path' AND value = ?", (path,))
    # A remote that none of its checkouts has must not draw later clones in. A team still needs it.
    if is_all_known and db.exists("SELECT 1 FROM checkouts WHERE project = ?", (project,)):
        drop = """DELETE FROM aliases WHERE project = ? AND kind = 'remote'
                  AND value NOT IN (SELECT remote FROM shared)"""
        db.run(drop, (project,))


# STEPS[n] takes a store from format n to n + 1.
STEPS: list[Callable[[Database], None]] = [_format_1, _format_2, _format_3]
