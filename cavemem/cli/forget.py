"""`cavemem forget`."""

import click

from cavemem.base.text import counted, one_line, printable
from cavemem.cli.memories import open_memory
from cavemem.cli.output import json_option, say_json
from cavemem.memory import erasure

_SHOWN = 5


@click.command()
@click.argument("ids", nargs=-1)
@click.option("--session", metavar="ID", help="All of a session.")
@click.option("--project", metavar="P", help="All of a project; with --matching, where to look.")
@click.option("--matching", metavar="TEXT", help="Each record of the project that holds this text.")
@click.option("--all-projects", is_flag=True, help="With --matching, look everywhere.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@json_option
def forget(
    ids: tuple[str, ...],
    session: str | None,
    project: str | None,
    matching: str | None,
    all_projects: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Delete records for good."""
    ways = [ids, session, matching.strip() if matching is not None else project]
    if sum(map(bool, ways)) != 1 or (all_projects and not matching):
        raise click.UsageError("Give ids, or one of --session, --project and --matching.")
    memory = open_memory(project)
    if ids:
        say_json(memory.forget(*ids))
        return
    workspace = memory.workspace
    if session:
        doomed = erasure.in_session(workspace.store, session)
    elif matching:
        doomed = erasure.matching(workspace, matching, all_projects)
    else:
        doomed = erasure.in_project(workspace)
    if doomed and not yes:
        for record in memory.get(doomed[:_SHOWN]):
            click.echo(printable(f"#{record['id']} {one_line(record['content'], 90)}"), err=True)
        click.confirm(
            f"Forget {counted(len(doomed), 'record')}? (--yes skips this question)",
            abort=True,
            err=True,
        )
    if session or matching:
        say_json(memory.forget(*doomed))
    else:
        say_json(erasure.forget_project(workspace))
