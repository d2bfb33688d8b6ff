"""`cavemem show`."""

import re
from itertools import chain

import click

from cavemem.base.errors import NotFound
from cavemem.cli.opening import open_memory, project_option
from cavemem.cli.ui import completers, layout, records
from cavemem.cli.ui.items import BLANK, Line, strong
from cavemem.cli.ui.reporting import json_option, report, say_json, wants_json
from cavemem.memory.facade import Memory

_PAGE = 200  # records that are read at a time, so that a pager starts at once


@click.command()
@click.argument("name", metavar="ID|SESSION", shell_complete=completers.sessions)
@click.option("--full", is_flag=True, help="In a session, show tool output and diffs too.")
@click.option("--last", type=click.IntRange(1), metavar="N", help="Only a session's last records.")
@project_option
@json_option
def show(name: str, full: bool, last: int | None, project: str | None) -> None:
    """Show a record in full, or a session as a conversation.

    ID is a record's number. SESSION is a session's id, or its first few characters.
    """
    here = open_memory(project)
    # The ids of Codex's sessions start with a zero, and no record's number does.
    if here.get([name]) and not (name.startswith("0") and name.isdigit()):
        entry = here.entry(name)
        session = entry["session_id"] and here.short_id(entry["session_id"])
        report({"record": entry}, records.record(entry, session, here.versions(name)))
        return
    if re.fullmatch(r"t\d+", name) and not here.whole_id(name):
        _show_task(here, name, full, last)
        return
    for memory in here.in_every_store():
        if memory.whole_id(name):
            _show_session(memory, name, full, last)
            return
    raise NotFound(
        f"There is no record or session {name[:80]!r}. `cavemem search` gives the numbers of "
        "records, and `cavemem sessions` lists sessions."
    )


def _show_task(memory: Memory, name: str, full: bool, last: int | None) -> None:
    task, entries = memory.task_conversation(name)
    entries = entries[-last:] if last else entries
    heading = Line([strong(f"{task['id']} {task['title']}"), f"  {task['status']}, {task['ide']}"])
    if wants_json():
        say_json({"task": task, "records": entries})
    else:
        layout.show(chain([heading, BLANK], records.conversation(entries, full)), paged=True)


def _show_session(memory: Memory, name: str, full: bool, last: int | None) -> None:
    head = memory.conversation(name, limit=1)
    start = max(head["total"] - (last or head["total"]), 0)
    pages = (memory.conversation(name, _PAGE, at) for at in range(start, head["total"], _PAGE))
    entries = (entry for page in pages for entry in page["entries"])
    if wants_json():
        say_json({"session": head["session"], "records": list(entries)})
    else:
        said = records.conversation(entries, full)
        layout.show(chain(records.heading(head, start), said), paged=True)
