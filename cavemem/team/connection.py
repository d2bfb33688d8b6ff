"""Reaching the server. No message here may hold the URL, which holds a password."""

import os
import ssl
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.resources import files
from typing import TYPE_CHECKING, Any, TypeAlias

from cavemem.base.errors import CavememError

if TYPE_CHECKING:
    import psycopg

Server: TypeAlias = "psycopg.Connection[tuple[Any, ...]]"
VERSION = 2  # of the server's schema: the last file in migrations/
# A server that vanishes must not hang a sync.
_PATIENCE = {
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
}


class TeamError(CavememError):
    """The server cannot be used for now; local memory goes on."""


@contextmanager
def connect(url: str) -> Iterator[Server]:
    try:
        import psycopg.conninfo
    except ImportError:
        raise TeamError(
            'Team memory needs the team extra. Reinstall with ".[semantic,team]".'
        ) from None
    try:
        is_url = url.startswith(("postgres://", "postgresql://"))
        given = psycopg.conninfo.conninfo_to_dict(url) if is_url else None
    except (psycopg.Error, UnicodeError):
        given = None
    # With an unescaped @ or /, part of the password would be taken for the host, and be named.
    if given is None or "@" in f"{given.get('host')}{given.get('port')}{given.get('dbname')}":
        raise TeamError(
            "That is not a URL like postgresql://user:password@host/database. Percent-encode @ and / in it."
        )
    try:
        # A database in SQL_ASCII would otherwise give bytes, and take no other letters.
        options = psycopg.conninfo.make_conninfo(
            "", **_PATIENCE | given | _trusted_roots(given) | {"client_encoding": "UTF8"}
        )
        # A pooler may give each transaction another connection, which lacks a prepared statement.
        with psycopg.connect(options, autocommit=True, prepare_threshold=None) as server:
            yield server
    except psycopg.Error as error:
        said = (error.diag.message_primary or str(error)).partition("\n")[0]
        raise TeamError(
            _explain(said.replace(str(given.get("password") or "\0"), "***"), error.sqlstate)
        ) from None


def _trusted_roots(given: Mapping[str, object]) -> dict[str, str]:
    """libpq trusts only a file of the user's, and its wheel cannot find the system's certificates."""
    named = given.get("sslrootcert") or os.environ.get("PGSSLROOTCERT")
    mode = given.get("sslmode") or os.environ.get("PGSSLMODE")
    folder = f"{os.environ['APPDATA']}/postgresql" if sys.platform == "win32" else "~/.postgresql"
    has_own = named or os.path.exists(os.path.expanduser(f"{folder}/root.crt"))
    if named != "system" and (has_own or mode != "verify-full"):
        return {}
    roots = ssl.get_default_verify_paths().cafile or str(files("certifi") / "cacert.pem")
    return {"sslrootcert": roots, "sslmode": "verify-full"}


def _explain(said: str, state: str | None) -> str:
    if "certificate" in said:
        return (
            f"The team's server could not be verified ({said}). The URL's host must be a name in its "
            "certificate. If your own authority signed that, add `&sslrootcert=FILE` to the URL, or "
            "save the authority's certificate as ~/.postgresql/root.crt."
        )
    if "authentication failed" in said or ("role" in said and "does not exist" in said):
        return (
            "The team's server refused the login: the password is wrong, or you are no longer a member. "
            "Ask for a new URL, then run `cavemem team join`."
        )
    if state == "42501":
        return f"The team's server does not allow that ({said}). Ask its administrator."
    if state is None or state.startswith(("08", "57")):
        return (
            f"Cannot reach the team's server ({said}). Check the network and the URL. "
            "Local memory goes on, and changes wait."
        )
    return f"The team's server failed: {said}."


def current_user(server: Server) -> str:
    """Behind a pooler, the URL's user may be another name, such as `role.project`."""
    return str(server.execute("SELECT current_user::text").fetchall()[0][0])


def schema_version(server: Server) -> int:
    """0 if the database holds no team."""
    if server.execute("SELECT to_regnamespace('cavemem')").fetchall()[0][0] is None:
        return 0
    return int(server.execute("SELECT number FROM cavemem.version").fetchall()[0][0])


def team_id(server: Server) -> str:
    """Also checks that the schema is there, and is the one that we know."""
    found = schema_version(server)
    if found == VERSION:
        return str(server.execute("SELECT team::text FROM cavemem.version").fetchall()[0][0])
    problem = f"The team's schema is version {found}, and this cavemem knows {VERSION}."
    if found > VERSION:
        raise TeamError(f"{problem} Upgrade cavemem.")
    if not found:
        problem = "That database holds no team."
    raise TeamError(f"{problem} Its administrator runs `cavemem team init URL`.")
