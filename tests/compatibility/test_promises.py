"""What a release wrote opens in this one."""

import json
import shutil

import pytest

from cavemem.base.ids import slug
from compatibility.record import CONFIGS, FORMATS, ROOT
from support import stores

releases = pytest.mark.parametrize(
    "release", sorted(FORMATS.iterdir()), ids=lambda folder: folder.name
)


def restore(box, release):
    """Its files, as if they had been written in this sandbox."""
    then = ROOT / box.home.name
    for name, text in json.loads((release / "files.json").read_text()).items():
        for folder in (".claude", ".codex"):
            name = name.replace(slug(str(then / folder)), slug(str(box.home / folder)))
        moved = name.startswith((".cavemem/receipts", ".codex", ".claude"))
        box.write(
            name,
            text.replace(str(then), str(box.home)).replace(f"{ROOT}/bin", str(box.bin))
            if moved
            else text,
        )
    shutil.copy(release / "memory.db", box.data)


def records(text):
    rows = [row for row in map(json.loads, text.splitlines()) if row["type"] == "observation"]
    for row in rows:
        row.get("fields", {}).pop("open", None)  # it only repeated a plan's items
    return rows


def holds_all(box, release):
    now = {row["uuid"]: row for row in records(box.cli("export", "-").stdout)}
    return all(
        now[row["uuid"]].items() >= row.items()
        for row in records((release / "export.jsonl").read_text())
    )


@releases
def test_its_database_spool_and_settings(box, release):
    restore(box, release)
    assert holds_all(box, release)
    assert box.json("config", "get", "search.defaultLimit") == 7
    for query in ("部署", "spooled", "rounded"):
        assert box.search(query, "--project", "app")
    assert "queue is Postgres" in box.cli("load-context", "--project", "app").stdout
    box.cli("forget", "--matching", "Postgres", "--project", "app", "--yes")
    assert (
        b"postgr" not in (box.data / "memory.db").read_bytes().lower()
    )  # the index agrees on its words


@releases
def test_its_export(box, release):
    box.cli("import", release / "export.jsonl")
    assert holds_all(box, release)


@releases
def test_its_hook_lines_and_receipts(box, release):
    restore(box, release)
    line = box.read(".codex/hooks.json")["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"]
    box.run(["sh", "-c", line], stdin=json.dumps(box.payload("codex", "prompt")))
    assert box.search("greeting")
    box.cli("uninstall", "--all")
    assert {
        name: content.decode() for name, content in box.snapshot().items() if content
    } == CONFIGS


def test_format_2_keeps_its_exclusions_its_mirror_and_what_it_had_forgotten(box):
    restore(box, FORMATS / "2")
    box.cli("status")
    session = box.session("compacted")
    for name in ("payroll/june.csv", ".env"):
        session.shell(f"cat {name}", "aardvark")
    assert b"aardvark" not in box.stored_bytes()
    session.fire("PostCompact", compact_summary="It retells the forgotten prompt.")
    summaries = box.sql("SELECT text FROM records WHERE kind = 'summary' AND fields = '{}'")
    assert summaries == [("The invoices are being indexed.",)]
    assert box.sql("SELECT 1 FROM outbox WHERE subject = 'dated tombstone'")


def test_format_3_keeps_its_tasks_its_lessons_and_what_it_had_forgotten(box):
    restore(box, FORMATS / "3")
    titles = [task["title"] for task in box.json("tasks", "--all", "--all-projects")["tasks"]]
    assert "Round the invoices" in titles
    with stores.memory_of(box, "app") as memory:
        (lesson,) = memory.proposals(all_projects=False)["proposals"]
    assert [quote["text"] for quote in lesson["quotes"]] == ["Index the invoices"]
    box.cli("import", stores.write_jsonl(box, stores.rows(box, ["Back again"], "dropped", ts=1)))
    assert "Back again" not in box.texts()
