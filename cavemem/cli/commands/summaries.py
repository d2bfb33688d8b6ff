"""`cavemem auto-save` and `load-context`."""

import click

from cavemem.cli.commands.remember import number
from cavemem.cli.opening import open_memory, project_option
from cavemem.cli.ui.output import is_terminal, say_markdown
from cavemem.cli.ui.reporting import json_option, report, say_json, wants_json


@click.command("auto-save")
@click.option("--summary", metavar="S", help="What was done.")
@click.option("--wip", metavar="W", help="What is still in progress.")
@project_option
@json_option
def auto_save(summary: str | None, wip: str | None, project: str | None) -> None:
    """Save a snapshot of the work in hand. Hooks do this before each compaction."""
    memory = open_memory(project)
    # It may run as somebody's hook, so it waits for no model and an empty project is no failure.
    saved = None
    if summary or wip or memory.last_summary():
        saved = memory.summarize(None, summary, work_in_progress=wip, use_model=False)
    said = "There is nothing to save yet."
    if saved:
        said = f"Saved as {number(saved['id']) if is_terminal() else saved['id']}."
    report(saved or {}, said)


@click.command("load-context")
@click.option("--format", "format_", type=click.Choice(["text", "json"]), default="text")
@project_option
@json_option
def load_context(format_: str, project: str | None) -> None:
    """Print the briefing that the next session will get."""
    memory = open_memory(project)
    briefing = memory.briefing()
    if wants_json() or format_ == "json":
        say_json(
            {
                "briefing": briefing,
                "last_session": memory.last_summary(),
                "knowledge": memory.knowledge(),
            }
        )
    elif briefing:
        say_markdown(briefing)
