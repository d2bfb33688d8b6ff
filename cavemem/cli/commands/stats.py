"""`cavemem stats`."""

from collections.abc import Iterator
from datetime import date

import click

from cavemem.base.text import counted
from cavemem.cli.opening import open_memory
from cavemem.cli.ui.items import BLANK, Item, Line, Span, Styled, Table, faint, strong
from cavemem.cli.ui.output import TIME_HELP, is_terminal
from cavemem.cli.ui.reporting import json_option, report
from cavemem.memory import replies

_DAYS_SHOWN = 14
_BAR = 20  # characters
_INJECTIONS = {
    "briefing": "Briefings",
    "handoff": "Hand-offs",
    "recall": "Hints for a prompt",
    "fix": "Fixes for an error",
    "file notes": "Notes for a file",
    "catch-up": "Catching up",
    "overlap": "Overlapping edits",
}


@click.command()
@click.option("--since", metavar="D", help=TIME_HELP)
@json_option
def stats(since: str | None) -> None:
    """Show how much work was seen, and what memory costs."""
    found = open_memory().stats(since)
    report(found, _laid_out(found, all_days=bool(since)))


def _laid_out(found: replies.Stats, all_days: bool) -> Iterator[Item]:
    total = found["total"]
    counts = [
        counted(total["sessions"], "session"),
        counted(total["prompts"], "prompt"),
        counted(total["tool_calls"], "tool call"),
    ]
    yield Line([strong(", ".join(counts)), f"; {found['bytes'] / 1e6:,.1f} MB on disk"])
    if not total["records"]:
        yield Line(["No work in this time. `cavemem import --history` reads past sessions."])
        return
    days = found["days"] if all_days else found["days"][:_DAYS_SHOWN]
    named = [day | {"name": f"{day['name']} {date.fromisoformat(day['name']):%a}"} for day in days]
    yield from (BLANK, _table("Day", named))
    if len(days) < len(found["days"]):
        earlier = counted(len(found["days"]) - len(days), "earlier day")
        yield Line([faint(f"and {earlier}, which --since lists")])
    yield from (BLANK, _table("Project", found["projects"]))
    yield from (BLANK, _table("IDE", found["ides"]), BLANK)
    rows = [
        (_INJECTIONS.get(cost["kind"], cost["kind"]), f"{cost['times']:,}", f"{cost['tokens']:,}")
        for cost in found["injected"]
    ]
    if rows:
        yield Table(["Injected", "Times", "Tokens (estimated)"], rows, flexible=0, numbers=(1, 2))
    else:
        yield Line(["No tokens have been injected into sessions."])


def _table(heading: str, tallies: list[replies.Tally]) -> Table:
    most = max(tally["records"] for tally in tallies)
    rows = []
    for tally in tallies:
        row: list[Span] = [tally["name"]]
        row += [
            f"{count:,}" for count in (tally["sessions"], tally["prompts"], tally["tool_calls"])
        ]
        bar = "▇" * max(round(_BAR * tally["records"] / most), 1) if is_terminal() else ""
        rows.append([*row, Styled(bar, "cyan")])
    headings = [heading, "Sessions", "Prompts", "Tool calls", "Activity" if is_terminal() else ""]
    return Table(headings, rows, flexible=0, cut=True, numbers=(1, 2, 3))
