-- Mirrors: each member's whole memory, which only that member can read.
--
-- A server of version 1 may have these two tables already, with grants to PUBLIC.
CREATE TABLE IF NOT EXISTS cavemem.mirrors (
    owner text PRIMARY KEY DEFAULT current_user REFERENCES cavemem.logins ON DELETE CASCADE,
    id uuid NOT NULL UNIQUE DEFAULT gen_random_uuid()
);
ALTER TABLE cavemem.mirrors ENABLE ROW LEVEL SECURITY;
DROP POLICY IF EXISTS own ON cavemem.mirrors;
CREATE POLICY own ON cavemem.mirrors USING (owner = current_user);
REVOKE ALL ON cavemem.mirrors FROM PUBLIC;

-- `body` is a line of an export. A record's key is its own tombstone, so that forgetting it
-- overwrites its row, and no machine can send it again.
CREATE TABLE IF NOT EXISTS cavemem.mirrored (
    mirror uuid REFERENCES cavemem.mirrors (id) ON DELETE CASCADE,
    key bigint,
    rank smallint NOT NULL, -- 0 a tombstone, 1 a project, 2 a session, 3 a record
    version bigint[] NOT NULL, -- of two copies, the greater stays
    ts bigint NOT NULL,
    project bigint, -- the keys of the rows that it needs
    session bigint,
    format smallint NOT NULL,
    body text NOT NULL,
    writer bigint NOT NULL, -- the store that sent it, which need not fetch it
    arrival bigint GENERATED ALWAYS AS IDENTITY,
    xid xid8 NOT NULL DEFAULT pg_current_xact_id(),
    PRIMARY KEY (mirror, key)
);
CREATE INDEX IF NOT EXISTS mirrored_mirror_xid_idx ON cavemem.mirrored (mirror, xid);
ALTER TABLE cavemem.mirrored ENABLE ROW LEVEL SECURITY;
DROP POLICY IF EXISTS own ON cavemem.mirrored;
CREATE POLICY own ON cavemem.mirrored
    USING (mirror = (SELECT id FROM cavemem.mirrors WHERE owner = current_user));
REVOKE ALL ON cavemem.mirrored FROM PUBLIC;

-- A shared task is a kind of its own.
UPDATE cavemem.records SET kind = 'task' WHERE kind = 'summary' AND fields ? 'task';
