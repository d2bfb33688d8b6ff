"""Write today's formats into a new folder of fixtures.  python -m compatibility.record NAME"""

import json
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from support import stores
from support.sandbox import Sandbox
from support.work import fix_rounding

FORMATS = Path(__file__).with_name("formats")
ROOT = Path("/tmp/cavemem-fixture")  # the paths inside the fixtures start so
CONFIGS = {
    ".claude/settings.json": '{\n\t"model": "opus" }',
    ".codex/config.toml": "# mine\nmodel = 'x'",
}


def change_memory(box):
    """An edit, a review, tombstones, a task's title, a lesson, a pause, another machine, an outbox."""
    box.cli("edit", box.remember("Deploy on Fridays"), "Deploy on Mondays")
    box.cli(
        "review", box.remember("Backfill?", "--type", "question"), "resolve", "--resolution", "Yes"
    )
    box.cli("forget", box.remember("A forgotten note"))
    compacted = box.session("compacted")
    compacted.prompt("Index the invoices.")
    compacted.prompt("A forgotten prompt")
    compacted.fire("PostCompact", compact_summary="The invoices are being indexed.")
    box.cli("forget", "--matching", "A forgotten prompt", "--yes")
    box.session("dropped").prompt("A forgotten session")
    box.cli("forget", "--session", "dropped", "--yes")
    box.cli("tasks", "rename", "t1", "Round the invoices")
    with stores.agents_memory_of(box) as memory:
        memory.remember("Index what is searched.", quote="Index the invoices")
    box.cli("pause")
    box.cli("resume")
    desk = Sandbox.create(ROOT / "desk", has_processes=True)
    desk.configure(machineName="desk")
    for machine in (box, desk):
        machine.git("remote", "add", "origin", "https://example.com/acme/app")
    desk.session("elsewhere").prompt("Never use pip here, use uv.")
    box.cli("import", "-", stdin=desk.cli("export", "-").stdout)
    with stores.store_of(box) as store, store.transaction():
        store.outbox.open()


def record(folder):
    box = Sandbox.create(ROOT, has_processes=True)
    (ROOT / "bin").mkdir()
    for name in ("cavemem", "cavemem-hook"):
        shutil.copy(box.bin / name, ROOT / "bin")
    for name, text in CONFIGS.items():
        box.write(name, text)
    box.run(
        [ROOT / "bin/cavemem", "install", "--ide", "claude-code", "--ide", "codex", "--trust"]
    ).check_returncode()
    box.cli("config", "set", "search.defaultLimit", "7")
    box.cli("config", "set", "privacy.excludePatterns", '["payroll/**"]')
    box.configure(machineName="laptop")
    fix_rounding(box.session("rounding"))
    box.remember("The queue is Redis", "--topic", "queue")
    box.remember("The queue is Postgres 部署", "--topic", "queue", "--type", "decision")
    box.remember("Tabs, not spaces", "--type", "preference", "--global")
    change_memory(box)
    folder.mkdir(parents=True)
    box.cli("export", folder / "export.jsonl")
    with stores.write_lock(box):
        box.session("rounding").prompt("a spooled prompt")
    with closing(sqlite3.connect(box.data / "memory.db")) as db:
        db.execute("VACUUM INTO ?", (str(folder / "memory.db"),))
    texts = {
        str(path.relative_to(box.home)): path.read_text()
        for path in sorted(box.home.rglob("*"))
        if path.suffix in (".json", ".toml", ".event")
    }
    (folder / "files.json").write_text(json.dumps(texts, indent=1) + "\n")


if __name__ == "__main__":
    try:
        record(FORMATS / sys.argv[1])
    finally:
        shutil.rmtree(ROOT)
