"""Setting a team up. The URL is that of a role that may create a schema and roles."""

import hmac
import re
import secrets
from importlib.resources import files
from typing import Literal
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from cavemem.base.errors import CavememError
from cavemem.team.connection import VERSION, Server, connect, current_user, schema_version, team_id

# `author`, `reviewer`, `history` and `xid` are left out: the server alone sets those.
_GRANTS = (
    "USAGE ON SCHEMA cavemem",
    "SELECT ON cavemem.version, cavemem.members, cavemem.records",
    "INSERT (project, uuid, kind, ts, topic, text, fields, status, resolution) ON cavemem.records",
    "UPDATE (status, resolution, forgotten) ON cavemem.records",
    "SELECT, INSERT (owner), UPDATE (owner), DELETE ON cavemem.mirrors",
    "SELECT, INSERT, UPDATE, DELETE ON cavemem.mirrored",
)
_PASSWORD_LENGTH = 40
_LOCAL_FILES = ("sslrootcert", "sslcrl", "sslcrldir")
_PERSONAL = ("user", "password", "passfile", "sslcert", "sslkey", "sslpassword", *_LOCAL_FILES)


def init(url: str) -> Literal["created", "upgraded", "unchanged"]:
    with connect(url) as server, server.transaction():
        if server.info.server_version < 140_000:
            raise CavememError("Team memory needs PostgreSQL 14 or later. Upgrade the server.")
        found = schema_version(server)
        if found >= VERSION:
            team_id(server)
            return "unchanged"
        for number in range(found + 1, VERSION + 1):
            server.execute(files("cavemem.team").joinpath(f"migrations/{number}.sql").read_bytes())
        server.execute("UPDATE cavemem.version SET number = %s", (VERSION,))
        for (member,) in server.execute("SELECT role FROM cavemem.logins").fetchall():
            _grant(server, member)
    return "upgraded" if found else "created"


def _grant(server: Server, member: str) -> None:
    for grant in _GRANTS:
        _on_role(server, f"GRANT {grant} TO {{role}}", member)


def add_user(url: str, name: str, project: str, access: str, new_password: bool) -> str:
    """Returns the member's URL, which stays the same as they are added to more projects."""
    if (
        not re.fullmatch(r"\w[\w.@-]*", name)
        or len(name.encode()) > 63
        or name.startswith("pg_")
        or name == "public"
    ):
        raise CavememError(
            "A member's name is up to 63 letters, digits and . _ - @, and not one that PostgreSQL reserves."
        )
    with connect(url) as server:
        try:
            password = _add(server, name, project, access, new_password, hashes=True)
        except server.Error as error:
            # Some hosts, such as Neon, take no password that is hashed already.
            if not re.search("(?i)password|plain ?text", str(error)):
                raise
            password = _add(server, name, project, access, new_password, hashes=False)
        database = server.info.dbname
        # A pooler such as Supabase's finds its database by the end of the user's name.
        admin, typed = current_user(server), server.info.user
        suffix = typed.removeprefix(admin) if typed.startswith(f"{admin}.") else ""
    parts = urlsplit(url)
    options = dict(parse_qsl(parts.query))
    if "sslrootcert" in options and options.get("sslmode", "require") == "require":
        options["sslmode"] = "verify-full"  # that file alone had made libpq check the server
    query = urlencode({k: v for k, v in options.items() if k not in _PERSONAL}, quote_via=quote)
    address = f"{parts.netloc.rpartition('@')[2]}/{quote(database)}"
    return f"postgresql://{quote(name + suffix)}:{password}@{address}" + (
        f"?{query}" if query else ""
    )


def _add(
    server: Server, name: str, project: str, access: str, new_password: bool, hashes: bool
) -> str:
    """Returns the password. With `hashes`, the server's log of statements never sees it."""
    with server.transaction():
        team = team_id(server)
        known = server.execute(
            "SELECT seed FROM cavemem.logins WHERE role = %s", (name,)
        ).fetchone()
        is_taken = server.execute("SELECT 1 FROM pg_roles WHERE rolname = %s", (name,)).fetchone()
        if is_taken and not known:
            raise CavememError(
                f"The server has a role {name!r} that is not this team's. Choose another name."
            )
        seed = known[0] if known and not new_password else secrets.token_hex(32)
        derived = hmac.new(seed.encode(), f"{team} {name}".encode(), "sha256").hexdigest()
        password = sent = derived[:_PASSWORD_LENGTH]
        if hashes:
            sent = server.pgconn.encrypt_password(
                password.encode(), name.encode(), b"scram-sha-256"
            ).decode()
        verb = "ALTER" if known else "CREATE"
        _on_role(server, f"{verb} ROLE {{role}} LOGIN PASSWORD {{value}}", name, sent)
        _grant(server, name)
        server.execute(
            """INSERT INTO cavemem.logins VALUES (%s, %s)
               ON CONFLICT (role) DO UPDATE SET seed = excluded.seed""",
            (name, seed),
        )
        server.execute(
            """INSERT INTO cavemem.members VALUES (%s, %s, %s)
               ON CONFLICT (role, project) DO UPDATE SET access = excluded.access""",
            (name, project, access),
        )
    return password


def remove_user(url: str, name: str, project: str | None) -> None:
    """From one project, or altogether. What they shared stays, but their mirror goes with them."""
    with connect(url) as server, server.transaction():
        team_id(server)
        if project:
            gone = server.execute(
                "DELETE FROM cavemem.members WHERE role = %s AND project = %s", (name, project)
            )
        else:
            gone = server.execute("DELETE FROM cavemem.logins WHERE role = %s", (name,))
        if not gone.rowcount:
            raise CavememError(
                f"{name!r} is not a member"
                + (f" of {project}." if project else ".")
                + " Check the name, and the database in the URL."
            )
        if not project:
            for grant in _GRANTS:
                _on_role(server, f"REVOKE {grant} FROM {{role}}", name)
            _on_role(server, "DROP ROLE {role}", name)


def _on_role(server: Server, statement: str, role: str, value: str = "") -> None:
    from psycopg import sql

    server.execute(sql.SQL(statement).format(role=sql.Identifier(role), value=sql.Literal(value)))
