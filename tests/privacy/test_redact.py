"""`cavemem redact`, on records that were stored before the rules could find their secrets."""

import pytest

from cavemem.forgetting import redaction
from support import fakes, releases, stores
from support.transcripts import Claude

PASSWORD = fakes.noise(14)
LOGIN = f"docker login -u deploy -p {PASSWORD}"


def secrets_found(box):
    return [check["detail"] for check in box.problems() if check["name"] == "secrets"]


def is_gone(box):
    return (
        PASSWORD.lower().encode() not in box.stored_bytes().lower()
    )  # the index has small letters


@pytest.fixture
def careless(box):
    box.configure(privacy={"redactSecrets": False})
    session = box.quick_session("s1")
    session.prompt(f"Push the image after {LOGIN}")
    session.shell(LOGIN, "Error: denied", code=1)
    session.shell("make", "all good")
    session.answer(f"The registry refused {PASSWORD}. Shall I retry?")
    session.fire("PreCompact")
    box.configure(privacy={"redactSecrets": True})
    return box


def test_doctor_counts_and_redact_masks_everywhere_after_a_confirmation(careless):
    box = careless
    assert secrets_found(box) == ["today's redaction rules match 3 stored records"]
    assert PASSWORD in box.cli("handoff").stdout
    preview = box.cli("redact", "--dry-run").stdout
    assert "Would mask 4 records" in preview and PASSWORD not in preview
    box.cli("redact", stdin="n\n", status=1)
    box.cli("redact", status=1)
    assert not is_gone(box)

    assert "Masked 4 records" in box.cli("redact", stdin="y\n").stdout
    assert is_gone(box)
    assert len(box.texts()) == 5
    assert "-p [redacted password]" in box.cli("handoff").stdout
    assert box.search("registry refused") and not box.search(PASSWORD)
    assert secrets_found(box) == []
    assert box.json("redact")["records"] == 0


def test_neither_an_old_export_nor_the_transcript_brings_the_secret_back(careless):
    box = careless
    box.cli("export", box.home / "old.jsonl")
    box.cli("redact", "--yes")
    before = box.texts()
    box.cli("import", box.home / "old.jsonl")
    Claude(box, live=True).user(f"Push the image after {LOGIN}").at_rest()
    box.cli("import", "--history")
    assert box.texts() == before
    assert is_gone(box)


@pytest.mark.parametrize("is_forgotten", [False, True])
def test_better_rules_neither_double_a_record_nor_revive_a_forgotten_one(careless, is_forgotten):
    if is_forgotten:
        careless.cli("forget", "1")
    Claude(careless, live=True).user(f"Push the image after {LOGIN}").at_rest()
    assert careless.json("import", "--history")["added"] == 0


def test_what_the_released_version_stored_is_cleaned_with_its_backup(box):
    old = releases.running(box).session()
    old.shell(LOGIN, "Login Succeeded")
    old.tool(
        "Grep", {"pattern": "S"}, "File: .env\nL1: SUPPLIER=aardvark\n---\nFile: a.py\nL1: visible"
    )
    assert b"aardvark" in box.stored_bytes()
    done = box.json("redact", "--yes")
    assert (done["records"], len(done["backups"]), done["warnings"]) == (2, 1, [])
    assert is_gone(box) and b"aardvark" not in box.stored_bytes()
    assert box.search("visible")


def test_a_new_pattern_applies_to_notes_and_to_a_projects_own_store(box):
    box.remember("The door code is ACME-481516", "--topic", "ACME-481516")
    own = box.repository("own")
    own.cli("init")
    own.quick_session().prompt("Try ACME-481516")
    box.configure(privacy={"secretPatterns": [r"ACME-\d+"]})
    assert box.json("redact", "--yes")["records"] == 2
    kept = b"".join(path.read_bytes() for path in (own.project / ".cavemem").iterdir())
    assert b"481516" not in box.stored_bytes() + kept


def test_a_large_store_is_checked_a_part_at_a_time(careless, monkeypatch):
    careless.cli("forget", "--matching", PASSWORD, "--yes")
    stores.fill(careless, ["fine", "ACME-1"])
    monkeypatch.setattr(redaction, "_CHECK_SECONDS", -1)
    monkeypatch.setattr(redaction, "_WORTH_NOTING_SECONDS", -1)
    with stores.store_of(careless) as store:
        checks = [redaction.check(store) for _ in range(store.records.count() + 1)]
    assert checks[0] == (0, False) and checks[-1] == (0, True)
    monkeypatch.setattr(redaction, "_CHECK_SECONDS", 60)
    careless.configure(privacy={"secretPatterns": [r"ACME-\d+"]})
    assert secrets_found(careless) == ["today's redaction rules match 1 stored record"]
