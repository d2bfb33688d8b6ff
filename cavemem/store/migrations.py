"""The schema, as numbered steps. A released step is never edited: add another."""

# STEPS[n] takes a database from version n to n + 1, in one transaction.
STEPS: list[str] = [
    """
    CREATE TABLE projects (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        uuid TEXT NOT NULL UNIQUE,
        name TEXT NOT NULL,
        records INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE aliases (
        kind TEXT NOT NULL,
        value TEXT NOT NULL,
        project INTEGER NOT NULL,
        born INTEGER NOT NULL DEFAULT 0,
        PRIMARY KEY (kind, value)
    ) WITHOUT ROWID;
    CREATE TABLE sessions (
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
    );
    CREATE INDEX sessions_by_work ON sessions (project, worked_at);
    CREATE TABLE records (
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
    );
    CREATE INDEX records_by_session ON records (session, kind, ts);
    CREATE INDEX records_by_project ON records (project, kind, ts);
    CREATE INDEX records_by_topic ON records (project, topic COLLATE NOCASE) WHERE topic IS NOT NULL;
    CREATE INDEX records_superseded ON records (superseded_by) WHERE superseded_by IS NOT NULL;
    CREATE INDEX records_by_error ON records (project, json_extract(fields, '$.error'), ts)
        WHERE json_extract(fields, '$.error') IS NOT NULL;
    CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
    CREATE TABLE unembedded (id INTEGER PRIMARY KEY, refused INTEGER NOT NULL DEFAULT 0);
    CREATE TABLE vectors (id INTEGER PRIMARY KEY, vector BLOB NOT NULL);
    CREATE TABLE vector_blocks (
        version INTEGER PRIMARY KEY AUTOINCREMENT,
        block INTEGER NOT NULL UNIQUE,
        owners BLOB NOT NULL,
        signs BLOB NOT NULL
    );
    CREATE TABLE shared (
        uuid TEXT PRIMARY KEY,
        remote TEXT NOT NULL,
        mine INTEGER NOT NULL,
        changes INTEGER NOT NULL
    ) WITHOUT ROWID;
    CREATE INDEX shared_waiting ON shared (uuid) WHERE changes > 0;
    CREATE TABLE forgotten (key INTEGER PRIMARY KEY);
    CREATE TABLE jobs (
        kind TEXT NOT NULL,
        subject INTEGER NOT NULL,
        attempts INTEGER NOT NULL DEFAULT 0,
        not_before INTEGER NOT NULL DEFAULT 0,
        PRIMARY KEY (kind, subject)
    ) WITHOUT ROWID;
    CREATE VIRTUAL TABLE words USING fts5 (
        text, content = '', columnsize = 0, tokenize = 'porter unicode61 remove_diacritics 2'
    );
    CREATE TABLE injections (
        id INTEGER PRIMARY KEY,
        session INTEGER NOT NULL,
        ts INTEGER NOT NULL,
        kind TEXT NOT NULL,
        tokens INTEGER NOT NULL,
        digest INTEGER NOT NULL,
        records TEXT NOT NULL
    );
    CREATE INDEX injections_by_session ON injections (session, ts)
    """,
]
