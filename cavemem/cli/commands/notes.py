"""`cavemem notes` and `cavemem edit`."""

import os
import sys
from collections.abc import Iterator

import click

from cavemem.base.errors import CavememError
from cavemem.base.text import counted, decoded, head_and_tail
from cavemem.cli.commands.remember import TAKES_TEXT, TextCommand, report_saved, typed_or_piped
from cavemem.cli.ides import open_installer
from cavemem.cli.opening import open_memory, project_option
from cavemem.cli.ui import completers, records
from cavemem.cli.ui.items import BLANK, Item, Line, faint
from cavemem.cli.ui.output import is_terminal, warn
from cavemem.cli.ui.reporting import json_option, report
from cavemem.memory import paging, replies
from cavemem.memory.arguments import MAX_RESULTS
from cavemem.memory.facade import Memory
from cavemem.privacy import switches
from cavemem.store.model import LOCAL, WRITTEN
from cavemem.worker import own_notes

_SHOWN = 1000  # characters of a note; `show` gives all


@click.command()
@click.option(
    "--type", "type_", metavar="T", shell_complete=completers.kinds, help="rule, decision, note..."
)
@click.option("--all", "history", is_flag=True, help="Also pending, deprecated and replaced ones.")
@project_option
@json_option
def notes(type_: str | None, history: bool, project: str | None) -> None:
    """List saved notes, your rules, the project card and the agents' own notes."""
    memory = open_memory(project)
    if memory.has_store and not switches.disabled_by_environment():
        own_notes.follow(open_installer(name_skipped=False), warn)
    kinds = [type_] if type_ else []
    found: list[replies.Record] = []
    cursor: str | None = ""
    while cursor is not None:
        page = paging.page(MAX_RESULTS, cursor=cursor)
        if history:
            more, cursor = memory.page_of_records(kinds or WRITTEN + LOCAL, None, page)
        else:
            more, cursor = memory.notes(kinds, page)
        found += more
    nothing = 'Nothing is saved here yet. `cavemem remember "TEXT"` saves a note.'
    report({"records": found}, _listed(found, len(memory.pending())) if found else nothing)


def _listed(found: list[replies.Record], pending: int) -> Iterator[Item]:
    for record in found:
        yield records.record_heading(record)
        yield Line([head_and_tail(record["content"].strip(), _SHOWN)], indent=4)
    if is_terminal():
        hint = "`cavemem edit ID` corrects one, and `cavemem forget ID` removes it."
        if pending:
            hint += f" `cavemem review` lists {counted(pending, 'pending record')}."
        yield from (BLANK, Line([faint(hint)]))


@click.command(cls=TextCommand, context_settings=TAKES_TEXT)
@click.argument("id_", metavar="ID", shell_complete=completers.notes)
@click.argument("text", required=False)
@click.option("--restore", is_flag=True, help="Bring back a deprecated or replaced note.")
@project_option
@json_option
def edit(id_: str, text: str | None, restore: bool, project: str | None) -> None:
    """Correct a note, keeping the old one as history.

    Without TEXT, your editor opens. `-` reads the text from stdin.
    """
    if restore and text is not None:
        raise click.UsageError("Give TEXT or --restore, not both.")
    memory = open_memory(project)
    if restore:
        report_saved(memory.restore(id_))
        return
    saved = in_editor(memory, id_) if text is None else memory.edit(id_, typed_or_piped(text))
    if "supersedes" in saved:
        report_saved(saved)
    else:
        report(saved, "Nothing was changed.", json_on_a_pipe=True)


def in_editor(memory: Memory, id_: str) -> replies.Saved:
    old = memory.editable_text(id_)
    if not (sys.stdin.isatty() or os.environ.get("VISUAL") or os.environ.get("EDITOR")):
        raise click.UsageError("Give the new TEXT, or set EDITOR.")
    memory.close()  # an upgrade or a repair need not wait for the editor
    try:
        edited = click.edit(f"{old}\n".encode(), extension=".md", require_save=False)
    except click.ClickException as error:
        raise CavememError(f"{error.message}. Set EDITOR, or give the new TEXT.") from None
    try:
        text = decoded(edited or b"", "strict")
    except UnicodeDecodeError:
        raise CavememError(
            "The editor did not save the text as UTF-8, so nothing was changed. Set it to UTF-8."
        ) from None
    return memory.edit(id_, text.replace("\r\n", "\n").replace("\r", "\n").rstrip())
