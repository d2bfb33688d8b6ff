"""A real `cavemem viewer`, and invented work for it to show."""

import random
import subprocess
from contextlib import contextmanager

from playwright.sync_api import expect

from cavemem.base import clock
from support import stores
from support.work import fix_rounding


@contextmanager
def viewer(box, flags=("--no-open",)):
    """Yields the address that it prints."""
    argv = [box.bin / "cavemem", "viewer", "--port", "0", *flags]
    with subprocess.Popen(
        argv, cwd=box.project, env=box.env(), stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


def settled(page):
    expect(page.locator("main")).to_have_attribute("aria-busy", "false")


def press(page, control):
    """Reach a control with the Tab key, and press Enter."""
    expect(control).to_be_attached()
    settled(page)
    target = control.element_handle()
    for _ in range(500):
        position = target.evaluate("node => node.compareDocumentPosition(document.activeElement)")
        if position == 0:
            page.keyboard.press("Enter")
            return
        is_after = position & 4
        page.keyboard.press("Shift+Tab" if is_after else "Tab")
    raise AssertionError(f"The keyboard cannot reach {control}")


def go(page, name):
    press(page, page.get_by_role("navigation").get_by_role("link", name=name))


def invent_work(box):
    chance, rows = random.Random(3), []
    for n in range(45):
        ts = clock.now() - chance.randrange(1, 30) * clock.DAY
        session, *records = stores.rows(
            box,
            [f"Tidy module {n}, step {k}" for k in range(chance.randrange(2, 30))],
            f"past-{n}",
            ts=ts,
        )
        rows += [
            session | {"ide": chance.choice(["claude-code", "claude-code", "codex", "gemini-cli"])},
            records[0],
        ]
        rows += [record | {"kind": "tool_use"} for record in records[1:]]
    box.cli("import", stores.write_jsonl(box, rows))
    box.remember("Money is Decimal everywhere, never float.", "--type", "decision")
    box.remember("Do old invoices need a backfill?", "--type", "question")
    session = box.quick_session("rounding")
    fix_rounding(session)
    session.end()
    with stores.agents_memory_of(box) as memory:
        memory.remember("Prefer <b>bold</b> names <img src=x>", "preference", everywhere=True)
