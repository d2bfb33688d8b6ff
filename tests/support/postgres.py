"""A real PostgreSQL in a temporary folder, on loopback, with passwords."""

import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg

from cavemem.team import admin as administration
from cavemem.team.member import Member
from support import stores
from support.programs import find, require
from support.sandbox import Sandbox, eventually

REMOTE = "git@example.com:acme/shop.git"
PROJECT = "example.com/acme/shop"
_USER = {"user": "nobody"} if os.geteuid() == 0 else {}  # PostgreSQL will not run as root


_POOLER_CONFIG = """
[databases]
* = host=127.0.0.1 port={server}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users.txt
auth_user = postgres
pool_mode = transaction
server_round_robin = 1
; Each transaction finds its connection wiped, as if it had got another one.
server_reset_query_always = 1
"""


def programs():
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    return found[-1] and Path(found[-1]).resolve().parent


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def _accepts(url):
    with contextlib.suppress(psycopg.OperationalError), psycopg.connect(url):
        return True


class Postgres:
    def __init__(self, folder):
        self._data, self.password = folder / "data", uuid.uuid4().hex
        (folder / "password").write_text(self.password)
        if _USER:
            shutil.chown(folder, "nobody")
        options = [
            "--username=postgres",
            "--auth=scram-sha-256",
            f"--pwfile={folder}/password",
            "--no-sync",
            "-E",
            "UTF8",
            "--locale=C",
        ]
        subprocess.run(
            [programs() / "initdb", *options, self._data],
            check=True,
            capture_output=True,
            cwd=folder,
            **_USER,
        )
        self.port = _free_port()
        self._process = None

    def url(self, database="postgres"):
        return f"postgresql://postgres:{self.password}@127.0.0.1:{self.port}/{database}"

    def start(self):
        argv = [
            programs() / "postgres",
            "-D",
            self._data,
            "-p",
            str(self.port),
            "-h",
            "127.0.0.1",
            "-k",
            "",
        ]

        def ready():
            if self._process is None or self._process.poll() is not None:
                self._process = subprocess.Popen(
                    argv, stderr=subprocess.DEVNULL, cwd=self._data.parent, **_USER
                )
            return _accepts(self.url())

        eventually(ready)

    def require_tls(self, rule):
        """Before it starts. `rule` is a line of pg_hba.conf. Returns the server's own certificate."""
        key, certificate = self._data / "server.key", self._data / "server.crt"
        request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost".split()
        argv = [find("openssl", "OpenSSL"), *request, "-keyout", key, "-out", certificate]
        subprocess.run(argv, check=True, capture_output=True, cwd=self._data, **_USER)
        with (self._data / "postgresql.conf").open("a") as config:
            print("ssl = on", file=config)
        own = "host postgres postgres 127.0.0.1/32 scram-sha-256"
        (self._data / "pg_hba.conf").write_text(f"{own}\n{rule}\n")
        return certificate

    def kill(self):
        """As a crash does: at once, with no checkpoint."""
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait()


@contextlib.contextmanager
def postgres(before_start=lambda server: None):
    require(programs(), "PostgreSQL, with `initdb` on PATH")
    with tempfile.TemporaryDirectory() as folder:
        server = Postgres(Path(folder))
        before_start(server)
        server.start()
        try:
            yield server
        finally:
            server.kill()


@contextlib.contextmanager
def pgbouncer(server):
    """Yields the port of a real PgBouncer in transaction mode."""
    program = find("pgbouncer", "PgBouncer", "/usr/sbin")
    port = _free_port()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "users.txt").write_text(f'"postgres" "{server.password}"\n')
        Path(folder, "pool.ini").write_text(_POOLER_CONFIG.format(server=server.port, port=port))
        if _USER:
            shutil.chown(folder, "nobody")
        with subprocess.Popen([program, "-q", "pool.ini"], cwd=folder, **_USER) as pooler:
            try:
                eventually(lambda: _accepts(server.url().replace(f":{server.port}/", f":{port}/")))
                yield port
            finally:
                pooler.kill()


def sync(*boxes):
    done = []
    for box in boxes:
        with stores.store_of(box) as store:
            done.append(Member(store, str(box.project)).sync())
    return done


class Team:
    """A fresh database, whose administrator is no superuser.

    `port` is a pooler's, and `suffix` what that wants after the name of a role. With `admin`, a
    sandbox, the team is set up by the commands. Otherwise that is done in this process, which is quicker.
    """

    def __init__(self, server, root, port=None, suffix="", encoding="UTF8", admin=None):
        self._root, self._tag = root, uuid.uuid4().hex[:6]
        name, password = f"admin_{self._tag}", uuid.uuid4().hex
        with psycopg.connect(server.url(), autocommit=True) as db:
            db.execute(f"CREATE ROLE {name} LOGIN CREATEROLE PASSWORD '{password}'")
            db.execute(
                f"CREATE DATABASE {name} OWNER {name} TEMPLATE template0 ENCODING {encoding}"
            )
        self.url = f"postgresql://{name}{suffix}:{password}@127.0.0.1:{port or server.port}/{name}"
        self.admin, self._by_commands = admin or self.machine("admin"), bool(admin)
        if self._by_commands:
            self.admin.cli("team", "init", self.url)
        else:
            administration.init(self.url)
        self.urls = {}

    def name(self, member):
        return f"{member}.{self._tag}"

    def machine(self, folder):
        box = Sandbox.create(self._root / folder)
        box.git("remote", "add", "origin", REMOTE)
        return box

    def add(self, member, role="writer", project=PROJECT):
        if not self._by_commands:
            self.urls[member] = administration.add_user(
                self.url, self.name(member), project, role, False
            )
            return
        printed = self.admin.cli(
            "team", "add-user", self.url, self.name(member), "--project", project, "--role", role
        )
        self.urls[member] = json.loads(printed.stdout)["url"]

    def member(self, member, role="writer", project=PROJECT):
        self.add(member, role, project)
        box = self.machine(member)
        self._join(box, member)
        return box

    def _join(self, box, member):
        if self._by_commands:
            box.cli("team", "join", "-", stdin=self.urls[member])
        else:
            with stores.store_of(box) as store:
                Member(store, str(box.project)).join(self.urls[member])

    def mirroring(self, member, machine):
        """One more machine of a member, with the mirror on."""
        if member not in self.urls:
            self.add(member)
        box = self.machine(machine)
        box.configure(machineName=machine)
        self._join(box, member)
        with stores.store_of(box) as store:
            Member(store).start_mirror()
        return box

    def everything(self, member="admin"):
        """All that this role can read of the members' memory, as text."""
        query = "SELECT r::text FROM cavemem.records r UNION SELECT m::text FROM cavemem.mirrored m"
        return "\n".join(text for (text,) in self.sql(member, query))

    def sql(self, member, query, *values):
        with psycopg.connect(self.urls.get(member, self.url), autocommit=True) as db:
            cursor = db.execute(query, values)
            return cursor.fetchall() if cursor.description else cursor.rowcount
