"""`cavemem demo`: the loop at work, in a scratch folder."""

import tempfile
from pathlib import Path

import click

from cavemem.cli.output import say
from cavemem.ingest import drafts
from cavemem.memory import Memory
from cavemem.plugin.events import Event, ToolCall
from cavemem.store import Store

_TEST = {"command": "pytest tests/test_invoice.py -q"}
_PROMPT = "Invoice totals are sometimes one cent off. Find out why and fix it."
_CALLS = (
    ToolCall(
        "Bash", "shell", _TEST, "E   AssertionError: 2.67 != 2.68\n1 failed, 3 passed", "failed", 1
    ),
    ToolCall(
        "Edit",
        "edit",
        {
            "file_path": "src/invoice.py",
            "old_string": "round(total, 2)",
            "new_string": "total.quantize(CENT, ROUND_HALF_UP)",
        },
        "",
        "ok",
    ),
    ToolCall("Bash", "shell", _TEST, "4 passed in 0.62s", "ok"),
    ToolCall(
        "Bash",
        "shell",
        {"command": "make migrate"},
        'ERROR: column "total" cannot be cast automatically to type numeric',
        "failed",
        2,
    ),
)
_ANSWER = (
    "Totals were floats, so 2.675 rounded down. src/invoice.py now uses Decimal with "
    "ROUND_HALF_UP, and the invoice tests pass. Next: add a USING clause to the migration."
)
_QUESTION = "why were totals rounding down?"


@click.command()
def demo() -> None:
    """Watch a session being remembered. Needs no IDE, and leaves nothing behind."""
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch, "shop")
        (project / ".git").mkdir(parents=True)
        base = Event("start", "demo", str(project))
        events = [
            base._replace(kind="prompt", text=_PROMPT),
            *(base._replace(kind="tool", tool=call) for call in _CALLS),
            base._replace(kind="answer", text=_ANSWER),
            base._replace(kind="end"),
        ]
        with Memory(project, home=scratch, db=Path(scratch, "memory.db")) as memory:
            say("1. An agent works, and each step is captured:\n", "cyan")
            _capture(events, memory.workspace.store)
            for record in memory.timeline("demo"):
                say(f"  #{record['id']} {record['kind']:9}  {record['preview']}")
            say("\n2. The next session, in any IDE, starts with this:\n", "cyan")
            say(memory.briefing())
            say(f"\n3. It can search the rest. For {_QUESTION!r}:\n", "cyan")
            for hit in memory.search(_QUESTION, 1):
                say(f"  #{hit['id']} {hit['snippet']}")


def _capture(events: list[Event], store: Store) -> None:
    with store.transaction():
        for event in events:
            visit = drafts.visit(event, "demo", drafts.place_of(event))
            store.file(visit, drafts.draft(event, visit, store.gate))
