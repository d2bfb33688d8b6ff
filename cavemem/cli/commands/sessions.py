"""`cavemem sessions` and `cavemem blame`."""

from collections.abc import Iterator

import click

from cavemem.base.text import counted
from cavemem.cli.opening import open_memory, project_option
from cavemem.cli.ui import completers
from cavemem.cli.ui.items import BLANK, Item, Line, Span, Table, faint, name, spaced, strong
from cavemem.cli.ui.output import TIME_HELP, is_terminal, terminal_width, when
from cavemem.cli.ui.records import source_of, status_of
from cavemem.cli.ui.reporting import json_option, report
from cavemem.memory import paging, replies
from cavemem.memory.arguments import Filter
from cavemem.memory.facade import Memory
from cavemem.store.listings import SessionFilter

_WIDE = 120  # columns; in fewer, a table leaves too little room for the titles
_LISTED_EDITS = 6

_limit_option = click.option(
    "--limit",
    "-n",
    type=int,
    default=20,
    show_default=True,
    metavar="N",
    help="Most sessions to list.",
)


@click.command()
@project_option
@click.option("--all-projects", is_flag=True, help="List every project's sessions.")
@click.option("--since", metavar="D", help=TIME_HELP)
@click.option("--before", metavar="D", help="The same forms as --since.")
@click.option("--ide", metavar="X", shell_complete=completers.ides, help="Only this IDE's.")
@click.option("--branch", metavar="B", help="Only those on this git branch.")
@_limit_option
@json_option
def sessions(
    project: str | None,
    all_projects: bool,
    since: str | None,
    before: str | None,
    ide: str | None,
    branch: str | None,
    limit: int,
) -> None:
    """List sessions, the latest first."""
    if project and all_projects:
        raise click.UsageError("Give --project or --all-projects, not both.")
    memory = open_memory(project)
    wanted = Filter(since=since, before=before, all_projects=all_projects)
    which = SessionFilter(ide or "", branch or "", only_with_work=True)
    found = memory.find_sessions(wanted, which, paging.page(limit)).items
    shown: str | list[Item]
    if found:
        shown = list(listed(memory, found, all_projects))
        if is_terminal():
            more = " --limit lists more." if len(found) == limit else ""
            shown += [BLANK, Line([faint(f"`cavemem show SESSION` opens one.{more}")])]
    elif ide and ide not in (known := memory.ides()):
        shown = (
            f"No session is from {ide}. The IDEs with sessions are: {', '.join(known) or 'none'}."
        )
    elif since or before or ide or branch:
        shown = "No session matches. `cavemem sessions` lists them without filters."
    elif all_projects:
        shown = "No session yet. `cavemem import --history` reads those that are on disk."
    else:
        shown = "No session in this project yet. Try --all-projects, or `cavemem import --history`."
    report({"sessions": found}, shown)


def listed(memory: Memory, found: list[replies.Session], with_projects: bool) -> Iterator[Item]:
    ids = [memory.short_id(session["id"]) for session in found]
    if is_terminal() and terminal_width() < _WIDE:
        width = max(map(len, ids))
        for id_, session in zip(ids, found, strict=True):
            yield spaced(name(id_.ljust(width)), session["title"], cut=True)
            about = [when(session["active_at"]), source_of(session)]
            about += [session["project"] if with_projects else "", session["branch"]]
            yield spaced(status_of(session), *map(faint, about), indent=width + 2, cut=True)
        return
    headings = ["Session", "Title", "Status", "Last active", "IDE", "Branch"]
    rows = []
    for id_, session in zip(ids, found, strict=True):
        row: list[Span] = [name(id_), session["title"], status_of(session)]
        row += [when(session["active_at"]), source_of(session), session["branch"]]
        rows.append([*row, session["project"]] if with_projects else row)
    yield Table([*headings, "Project"] if with_projects else headings, rows, flexible=1, cut=True)


@click.command()
@click.argument("path", type=click.Path())
@project_option
@_limit_option
@json_option
def blame(path: str, project: str | None, limit: int) -> None:
    """List the sessions that changed a file, and why.

    PATH may also be PATH:LINE, a folder, or the end of a path. What a script writes is not seen.
    """
    memory = open_memory(project)
    changes, more = memory.blame(path, paging.page(limit))
    nothing = (
        f"No session of this project has edited {path}. "
        "`cavemem search --file PATH` also finds reads and commands."
    )
    is_cut = more is not None
    report({"sessions": changes}, _blamed(memory, changes, is_cut) if changes else nothing)


def _blamed(memory: Memory, changes: list[replies.FileChange], is_cut: bool) -> Iterator[Item]:
    for position, change in enumerate(changes):
        if position:
            yield BLANK
        id_ = memory.short_id(change["id"])
        yield spaced(name(id_), when(change["ts"]), faint(change["ide"]))
        if not change["asked"].startswith(change["title"].removesuffix("…")):
            yield Line([strong(change["title"])], indent=4)
            if change["asked"]:
                yield Line([faint("Then asked: "), change["asked"]], indent=4)
        else:
            yield Line([strong(change["asked"] or "(no request was captured)")], indent=4)
        edits = change["records"]
        latest = " ".join(f"#{record}" for record in edits[:_LISTED_EDITS])
        gap = " …" if len(edits) > _LISTED_EDITS else ""
        yield Line([faint(f"{counted(len(edits), 'edit')}: "), name(latest), faint(gap)], indent=4)
    if is_terminal():
        more = " --limit lists more." if is_cut else ""
        yield BLANK
        yield Line([faint(f"`cavemem show` takes an edit's number, or a session's id.{more}")])
