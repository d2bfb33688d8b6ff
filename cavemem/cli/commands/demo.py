"""`cavemem demo`: the loop at work, in a scratch folder."""

import json
import tempfile
from pathlib import Path

import click

from cavemem.cli.ui import layout
from cavemem.cli.ui.items import Table, name
from cavemem.cli.ui.output import say, say_markdown
from cavemem.ingest import drafts
from cavemem.memory import paging
from cavemem.memory.facade import Memory
from cavemem.plugin.events import Event, ToolCall
from cavemem.store import Store

_TEST = {"command": "pytest tests/test_invoice.py -q | tail"}
_EDIT = {
    "file_path": "src/invoice.py",
    "old_string": "round(total, 2)",
    "new_string": "total.quantize(CENT, ROUND_HALF_UP)",
}
_CAST_ERROR = 'ERROR: column "total" cannot be cast automatically to type numeric'
_PROMPT = "Invoice totals are sometimes one cent off. Find out why and fix it. Never use floats for money."
# The agent's remarks and calls.
_WORK = (
    ToolCall("Bash", "shell", _TEST, "E   AssertionError: 2.67 != 2.68\n1 failed, 3 passed", "ok"),
    "Totals were floats, so 2.675 rounded down. I am switching to Decimal.",
    ToolCall("Edit", "edit", _EDIT, "", "ok"),
    ToolCall("Bash", "shell", _TEST, "4 passed in 0.62s", "ok"),
    ToolCall("Bash", "shell", {"command": "make migrate"}, _CAST_ERROR, "failed", 2),
    "The migration needs a USING clause. Let me add it.",
)
# Three earlier sessions went like this.
_REMINDER = "please update the changelog before you commit"
_HABIT = (
    ToolCall(
        "Bash",
        "shell",
        {"command": "python -m pytest"},
        "python: No module named pytest",
        "failed",
        1,
    ),
    ToolCall("Bash", "shell", {"command": "uv run python -m pytest"}, "3 passed", "ok"),
)
_LESSON = "Update CHANGELOG.md before each commit."
_NOTES = 10
_QUESTION = "why were totals rounding down?"


@click.command()
def demo() -> None:
    """Watch a task pass from one agent to the next. Needs no IDE, and leaves nothing behind."""
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch, "shop")
        (project / ".git").mkdir(parents=True)
        with Memory(project, home=scratch, db=Path(scratch, "memory.db")) as memory:
            say("1. An agent works until it hits a usage limit. Each step is captured:\n", "cyan")
            _capture(_events(project), memory.store)
            steps = memory.timeline("demo")
            rows = [(name(f"#{step['id']}"), step["kind"], step["preview"]) for step in steps]
            layout.show([Table((), rows, cut=True, indent=2)])
            say("\n2. Open any other agent, or run `cavemem continue`. It is told:\n", "cyan")
            say_markdown(memory.briefing())
            say(f"\n3. It can search the rest. For {_QUESTION!r}:\n", "cyan")
            for hit in memory.search(_QUESTION, 1):
                say(f"  #{hit['id']} {hit['snippet']}")
            say("\n4. Over a few sessions it learns what works, and what you repeat:\n", "cyan")
            _learn(project, memory)
            for note in memory.notes((), paging.page(_NOTES)).items:
                say(f"  #{note['id']} {note['content']}")


def _learn(project: Path, memory: Memory) -> None:
    """The demo stands in for the model of `cavemem distill`, and for you in `cavemem review`."""
    for number in range(3):
        base = Event("prompt", f"earlier-{number}", str(project))
        calls = [base._replace(kind="tool", tool=call) for call in _HABIT]
        _capture([base._replace(text=_REMINDER), *calls], memory.store)
    said = [one for one in memory.digest(None, None)["messages"] if one["text"] == _REMINDER]
    reply = json.dumps({"lessons": [{"text": _LESSON, "quotes": said}]})
    for lesson in memory.apply_lessons(reply)["proposed"]:
        memory.review(lesson["id"], "confirm")


def _events(project: Path) -> list[Event]:
    base = Event("start", "demo", str(project))
    events = [base._replace(kind="prompt", text=_PROMPT)]
    for step in _WORK:
        if isinstance(step, str):
            events.append(base._replace(kind="remark", text=step))
        else:
            events.append(base._replace(kind="tool", tool=step))
    return [*events, base._replace(kind="stop", text="usage limit")]


def _capture(events: list[Event], store: Store) -> None:
    with store.transaction():
        for event in events:
            visit = drafts.visit(event, "demo", drafts.place_of(event))
            store.file(visit, drafts.draft(event, visit, store.gate))
