"""The set-up that docs/sharing.md shows, against a server that takes only TLS."""

import json
import re

import psycopg
import pytest

from support.postgres import REMOTE, postgres
from support.sandbox import REPOSITORY, Sandbox

pytestmark = pytest.mark.real
PAGE = (REPOSITORY / "docs/sharing.md").read_text()


@pytest.fixture
def tls(box):
    """The administrator's URL, and the certificate that signed the server's."""
    rule = re.search(r"(?m)^hostssl .*", PAGE)[0]
    signer = box.home / "authority.pem"
    with postgres(
        lambda server: signer.write_bytes(server.require_tls(rule).read_bytes())
    ) as server:
        with psycopg.connect(server.url(), autocommit=True) as db:
            db.execute("CREATE DATABASE memory")
        yield (
            server.url("memory").replace("127.0.0.1", "localhost") + "?sslmode=verify-full",
            signer,
        )


def test_the_documented_commands_work_if_the_system_trusts_the_signer(box, tls, tmp_path):
    url, signer = tls
    script = re.search(r"(?s)```sh\n(read -r ADMIN.*?)echo [^\n]*remove-user", PAGE)[1]
    done = box.run(["sh", "-ec", script], stdin=f"{url}\n", SSL_CERT_FILE=str(signer))
    assert done.returncode == 0, done.stderr
    member = Sandbox.create(tmp_path / "alice", True).with_env(SSL_CERT_FILE=str(signer))
    member.git("remote", "add", "origin", REMOTE)
    member.cli("team", "join", "-", stdin=json.loads(done.stdout.splitlines()[-1])["url"])
    member.cli("team", "sync")


def test_an_unknown_signer_is_named_and_the_administrators_file_stays_out_of_members_urls(box, tls):
    url, signer = tls
    assert "sslrootcert=FILE" in box.cli("team", "init", "-", stdin=url, status=1).stderr
    url += f"&sslrootcert={signer}".replace(" ", "%20")
    box.cli("team", "init", "-", stdin=url)
    access = ["--project", REMOTE, "--role", "reader"]
    added = box.cli("team", "add-user", "-", "alice", *access, stdin=url)
    assert json.loads(added.stdout)["url"].endswith("/memory?sslmode=verify-full")
