-- Sharing. The server enforces every rule, so it binds a member with psql just as it binds cavemem.
CREATE SCHEMA cavemem;

CREATE TABLE cavemem.version (number integer NOT NULL, team uuid NOT NULL);
INSERT INTO cavemem.version VALUES (1, gen_random_uuid());

-- The roles that we made. Only the owner reads this; a seed lets add-user print a URL again.
CREATE TABLE cavemem.logins (role text PRIMARY KEY, seed text NOT NULL);

CREATE TABLE cavemem.members (
    role text REFERENCES cavemem.logins ON DELETE CASCADE,
    project text,
    access text NOT NULL CHECK (access IN ('reader', 'writer')),
    PRIMARY KEY (role, project)
);
ALTER TABLE cavemem.members ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON cavemem.members FOR SELECT USING (role = current_user);

-- What a record says never changes: a correction is a newer record on its topic. Writers change
-- its status, and its author alone may forget it, which blanks the row.
CREATE TABLE cavemem.records (
    project text,
    uuid uuid,
    author text NOT NULL DEFAULT current_user,
    kind text NOT NULL CHECK (length(kind) < 40),
    ts bigint NOT NULL CHECK (ts BETWEEN 0 AND 253402000000000),
    topic text CHECK (length(topic) <= 11000),
    text text NOT NULL CHECK (length(text) <= 1000000),
    fields jsonb NOT NULL DEFAULT '{}' CHECK (length(fields::text) <= 1000000),
    status text NOT NULL CHECK (status IN ('pending', 'confirmed', 'deprecated', 'resolved')),
    resolution text CHECK (length(resolution) <= 11000),
    reviewer text NOT NULL DEFAULT current_user,
    history jsonb NOT NULL DEFAULT '[]',
    forgotten boolean NOT NULL DEFAULT false,
    -- Sync compares this with the snapshot of its last run, so the order of commits cannot matter.
    xid xid8 NOT NULL DEFAULT pg_current_xact_id(),
    PRIMARY KEY (project, uuid)
);
CREATE INDEX ON cavemem.records (project, xid);

CREATE FUNCTION cavemem.revise() RETURNS trigger LANGUAGE plpgsql SET search_path = pg_catalog AS $$
BEGIN
    IF OLD.forgotten THEN
        RETURN NULL;
    ELSIF NEW.forgotten THEN
        IF OLD.author <> current_user AND row_security_active('cavemem.records') THEN
            RAISE insufficient_privilege USING MESSAGE = 'only its author may forget a record';
        END IF;
        NEW.text = ''; NEW.topic = NULL; NEW.fields = '{}'; NEW.resolution = NULL; NEW.history = '[]';
    ELSIF (NEW.status, NEW.resolution) IS DISTINCT FROM (OLD.status, OLD.resolution) THEN
        NEW.history = OLD.history || jsonb_strip_nulls(jsonb_build_object(
            'status', OLD.status, 'resolution', OLD.resolution, 'by', OLD.reviewer));
        NEW.reviewer = current_user;
    END IF;
    NEW.xid = pg_current_xact_id();
    RETURN NEW;
END $$;
CREATE TRIGGER revise BEFORE UPDATE ON cavemem.records FOR EACH ROW EXECUTE FUNCTION cavemem.revise();

ALTER TABLE cavemem.records ENABLE ROW LEVEL SECURITY;
CREATE POLICY reads ON cavemem.records FOR SELECT
    USING (project IN (SELECT project FROM cavemem.members));
CREATE POLICY adds ON cavemem.records FOR INSERT
    WITH CHECK (project IN (SELECT project FROM cavemem.members WHERE access = 'writer'));
CREATE POLICY reviews ON cavemem.records FOR UPDATE
    USING (project IN (SELECT project FROM cavemem.members WHERE access = 'writer'));
