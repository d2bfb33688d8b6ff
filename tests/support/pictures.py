"""Draws the README's pictures, from invented work."""

import io
import shutil
import tempfile
import time
from pathlib import Path
from unittest import mock

from playwright.sync_api import sync_playwright
from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

from cavemem.base import clock
from support.sandbox import REPOSITORY, Sandbox
from support.terminal import on_terminal
from support.transcripts import Codex
from support.viewer import settled, viewer

COLUMNS = 100
EARLIER = [
    ("1d9b64c0", 70, "Send invoices as PDF attachments to the billing address", "src/invoice.py"),
    ("b82e5a17", 26, "Add a due date column to the order list page", "src/orders.py"),
]
TODOS = {
    "Use Decimal for totals": "completed",
    "Add a USING clause to the migration": "in_progress",
    "Backfill this year's invoices": "pending",
}
ANSWER = (
    "Totals were **floats**, so 2.675 rounded down. They use `Decimal` now. The migration is next."
)


def hours_ago(hours):
    return mock.patch.object(clock, "now", lambda now=clock.now: now() - int(hours * clock.HOUR))


def invent(box):
    for name, age, request, path in EARLIER:
        with hours_ago(age):
            session = box.quick_session(f"{name}-5f1e-4c55-8d0e")
            session.prompt(request)
            session.edit(path)
            session.answer("Done, and the tests pass.")
            session.end()
    codex = Codex(box, "0199a3c4-52be-7d10-a2f6", git={"branch": "main"})
    codex.clock = time.time() - 5400
    codex.user("Invoice totals are sometimes one cent off. Find out why, and fix it.")
    codex.clock += 1500
    codex.shell("cat > migrations/0042_totals.sql").at_rest()
    box.cli("import", "--history")
    with hours_ago(0.7):
        session = box.quick_session("7c1f0e52-93aa-4c55-8d0e")
        session.prompt("continue")
    with hours_ago(0.2):
        session.edit("src/invoice.py", "round(total, 2)", "total.quantize(CENT)")
        session.shell("pytest -q", "41 passed")
        session.shell("make migrate", 'ERROR: column "total" cannot be cast', code=2)
        todos = [{"content": text, "status": status} for text, status in TODOS.items()]
        session.tool("TodoWrite", {"todos": todos})
        session.answer(ANSWER)
        session.end()


def terminal_page(box):
    console = Console(record=True, width=COLUMNS, file=io.StringIO())
    for command in ([], ["blame", "src/invoice.py"]):
        console.print(Text(" ".join(["$ cavemem", *command]), "bold green"))
        console.print(Text.from_ansi(on_terminal(box, *command, columns=COLUMNS)))
    style = "margin:0;padding:20px;width:max-content;font:14px/1.4 monospace;background:#171614;color:#ece7df"
    return console.export_html(
        theme=MONOKAI, inline_styles=True, code_format=f"<pre style='{style}'>{{code}}</pre>"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as root, sync_playwright() as playwright:
        shop = Sandbox.create(Path(root), has_processes=True).repository("shop")
        invent(shop)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1200, "height": 760})
        page.set_content(terminal_page(shop))
        page.locator("pre").screenshot(path=REPOSITORY / "docs/terminal.png")
        with viewer(shop) as url:
            page.goto(url)
            settled(page)
            page.screenshot(path=REPOSITORY / "docs/viewer.png")
