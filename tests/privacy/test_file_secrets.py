"""A secret from an excluded file is masked wherever it appears later."""

import base64
import hashlib
import os

import pytest

from cavemem.privacy import file_values
from support import fakes
from support.transcripts import Claude

SECRET = "-".join(["plum", "orchard", "lantern"])
RANDOM = fakes.noise(32, "0123456789abcdef")


def secrets_of(content):
    return {v for name, v in file_values.named_values(content) if file_values.is_secret(name, v)}


@pytest.mark.parametrize(
    "form",
    [
        "DB_PASSWORD={}", "export DB_PASSWORD='{}'", 'SALT="{}" # rotated', "SMTP_PASS = {}  # mail",
        "# OLD_SECRET={}", "DATABASE_URL=postgres://app:{}@db/shop", "     3→API_TOKEN={}", "{}",
        '{{"user": "application", "password": "{}"}}', "  password: {}", "APP_KEY={}",
        "machine example.com login me password {}", "db:5432:shop:app:{}", "A=1\r\nPIN={}\r\n",
    ],
)  # fmt: skip
def test_the_forms_of_a_secret(form):
    assert secrets_of(form.format(SECRET)) == {SECRET}


@pytest.mark.parametrize(
    "line",
    [
        "DEBUG=true", "HOST=localhost", "PORT=3000", "NODE_ENV=production", "TENANT=acme-eu-central",
        "API_URL=https://api.example.com/v1", "MODEL=claude-sonnet-4-5", "DB_PASSWORD=postgres",
        "DB_PASSWORD=changeme", "API_KEY=your-key-here", "TOKEN_TTL=86400000", "SORT_KEY=created_at",
        "PASSWORD_FILE=/run/secrets/db", "SECRET=${OTHER_SECRET}", "AUTH_ENABLED=disabled",
        "MAX_TOKENS=128000", "EMAIL=dev@example.com", "SECRET_KEY=", "REDIS_URL=redis://cache:6379/0",
    ],
)  # fmt: skip
def test_ordinary_values_are_none(line):
    assert secrets_of(f"A=1\n{line}") == set()


def test_a_random_value_is_one_under_any_name():
    assert secrets_of(f"A=1\nMAPBOX={RANDOM}") == {RANDOM}


def show(session):
    session.shell("./serve", f"connecting as app with {SECRET} to localhost:3000")
    session.answer(f"It connects with {SECRET}, as it should.")


@pytest.mark.parametrize("name", [".env", "prod.env", "config/app.env", ".dev.vars", "secrets/db"])
def test_it_is_masked_though_the_agent_never_read_the_file(box, name):
    box.configure(privacy={"excludePatterns": ["secrets/**"]})
    box.write(f"app/{name}", f"HOST=localhost\nPORT=3000\nDB_PASSWORD={SECRET}\n")
    show(box.quick_session())
    assert box.texts() == [
        "$ ./serve\nconnecting as app with [redacted secret] to localhost:3000",
        "It connects with [redacted secret], as it should.",
    ]


def test_a_file_deep_in_a_large_checkout_is_found(box):
    for number in range(40):
        box.at(f"app/module{number}")
    box.write("app/module9/deploy/eu/.env", f"DB_PASSWORD={SECRET}")
    session = box.quick_session()
    session.start()
    show(session)
    assert SECRET.encode() not in box.stored_bytes()


@pytest.mark.parametrize("command", ["cat .env", "ssh web cat /srv/.env", "cat ~/.aws/credentials"])
def test_once_shown_it_stays_masked_without_its_file_and_no_cheap_digest_is_kept(box, command):
    session = box.quick_session()
    session.shell(command, f"DB_PASSWORD={SECRET}")
    show(session)
    session.answer("The lamp-harvest-monitor job has the same outline.")
    assert "lamp-harvest-monitor" in box.texts()[-1]
    cheap = [
        hashlib.new(name, SECRET.encode()).hexdigest()[:16] for name in ("md5", "sha1", "sha256")
    ]
    for copy in (SECRET, base64.b64encode(SECRET.encode()).decode(), *cheap):
        assert copy.encode() not in box.stored_bytes()


def test_an_import_after_the_file_has_changed_does_not_bring_it_in(box):
    file = box.write("app/.env", f"DB_PASSWORD={SECRET}")
    box.quick_session("s1").answer(f"It connects with {SECRET}.")
    Claude(box, "s1").says(f"It connects with {SECRET}.").at_rest()
    file.write_text("DB_PASSWORD=rotated-by-now")
    box.cli("import", "--history")
    assert box.texts() == ["It connects with [redacted secret]."]


def test_an_import_learns_it_from_the_transcript(box):
    transcript = Claude(box).call(
        "Read", {"file_path": str(box.project / ".env")}, f"1→SALT={SECRET}"
    )
    transcript.says(f"The salt in use: {SECRET}").at_rest()
    box.cli("import", "--history")
    assert box.texts()[-1] == "The salt in use: [redacted secret]"


def test_remember_refuses_it_and_redact_masks_what_came_before_the_file(box):
    show(box.quick_session())
    box.write("app/.env", f"DB_PASSWORD={SECRET}")
    assert "excluded file" in box.cli("remember", f"Use {SECRET}.", status=1).stderr
    assert box.json("redact", "--yes")["records"] > 1
    assert SECRET.encode() not in box.stored_bytes()


def test_a_password_that_is_also_the_users_name_is_left(box):
    box.write("app/.env", "DB_USER=shopfront\nDB_PASSWORD=shopfront")
    box.quick_session().answer("The shopfront service is up.")
    assert box.texts() == ["The shopfront service is up."]


def test_a_pipe_in_place_of_the_file_holds_no_hook_up(box):
    os.mkfifo(box.project / ".env")
    box.session().prompt("Hello.")
    assert box.texts() == ["Hello."]
