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

from support.sandbox import Sandbox, eventually

REMOTE = "git@example.com:acme/shop.git"
_USER = {"user": "nobody"} if os.geteuid() == 0 else {}  # PostgreSQL will not run as root


def programs():
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    return found[-1] and Path(found[-1]).resolve().parent


class Postgres:
    def __init__(self, folder):
        self._data, self._password = folder / "data", uuid.uuid4().hex
        (folder / "password").write_text(self._password)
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
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        self._process = None

    def url(self, database="postgres"):
        return f"postgresql://postgres:{self._password}@127.0.0.1:{self._port}/{database}"

    def start(self):
        argv = [
            programs() / "postgres",
            "-D",
            self._data,
            "-p",
            str(self._port),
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
            with contextlib.suppress(psycopg.OperationalError), psycopg.connect(self.url()):
                return True

        eventually(ready)

    def kill(self):
        """As a crash does: at once, with no checkpoint."""
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait()


@contextlib.contextmanager
def postgres():
    with tempfile.TemporaryDirectory() as folder:
        server = Postgres(Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.kill()


class Team:
    """A fresh database, whose administrator is no superuser."""

    def __init__(self, server, root):
        self._root, self._tag = root, uuid.uuid4().hex[:6]
        name, password = f"admin_{self._tag}", uuid.uuid4().hex
        with psycopg.connect(server.url(), autocommit=True) as db:
            db.execute(f"CREATE ROLE {name} LOGIN CREATEROLE PASSWORD '{password}'")
            db.execute(f"CREATE DATABASE {name} OWNER {name}")
        self.url = f"postgresql://{name}:{password}@{server.url(name).partition('@')[2]}"
        self.admin = self.machine("admin")
        self.admin.cli("team", "init", self.url)
        self.urls = {}

    def name(self, member):
        return f"{member}.{self._tag}"

    def machine(self, folder):
        box = Sandbox.create(self._root / folder)
        box.git("remote", "add", "origin", REMOTE)
        return box

    def add(self, member, role="writer", project="app"):
        printed = self.admin.cli(
            "team", "add-user", self.url, self.name(member), "--project", project, "--role", role
        )
        self.urls[member] = json.loads(printed.stdout)["url"]

    def member(self, member, role="writer", project="app"):
        self.add(member, role, project)
        box = self.machine(member)
        box.cli("team", "join", "-", stdin=self.urls[member])
        return box

    def sql(self, member, query, *values):
        with psycopg.connect(self.urls.get(member, self.url), autocommit=True) as db:
            cursor = db.execute(query, values)
            return cursor.fetchall() if cursor.description else cursor.rowcount
