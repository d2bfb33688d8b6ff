"""`cavemem forget`."""

from collections.abc import Sequence

import click

from cavemem.base.text import counted
from cavemem.cli.opening import open_memory
from cavemem.cli.ui import completers
from cavemem.cli.ui.output import confirm, fitted, warn
from cavemem.cli.ui.reporting import json_option, report
from cavemem.memory import replies
from cavemem.memory.arguments import Selection
from cavemem.memory.facade import Memory


@click.command()
@click.argument("ids", nargs=-1)
@click.option(
    "--session", metavar="ID", shell_complete=completers.sessions, help="All of a session."
)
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
) -> None:
    """Delete records for good."""
    ways = [ids, session, matching.strip() if matching is not None else project]
    if sum(map(bool, ways)) != 1 or (all_projects and not matching):
        raise click.UsageError("Give ids, or one of --session, --project and --matching.")
    memory = open_memory(project)
    if ids:
        previews = memory.previews(ids)
        report_forgotten(memory.forget(*ids), previews)
        return
    session = _whole_id(memory, session, yes) if session else ""
    selection = Selection(session, matching or "", all_projects)
    if not yes:
        _ask(*memory.preview_selected(selection))
    report_forgotten(memory.forget_selected(selection))


def _whole_id(memory: Memory, given: str, yes: bool) -> str:
    """A script that forgets `s1` twice must not get `s10` the second time."""
    matches = [each.whole_id(given) for each in memory.in_every_store()]
    whole = next((match for match in matches if match and match != given), given)
    if yes and whole != given:
        warn(f"With --yes, give the session's whole id, such as {whole}.", "Note")
        return given
    return whole


def _ask(count: int, previews: list[str]) -> None:
    if count:
        click.echo(fitted("\n".join(previews)), err=True)
        confirm(f"Forget {counted(count, 'record')}? (--yes skips this question)", abort=True)


def report_forgotten(
    done: replies.Forgotten | replies.Reviewed, previews: Sequence[str] = ()
) -> None:
    lines = [f"Forgot {counted(len(done['forgotten']), 'record')}."]
    lines += [f"  {preview}" for preview in previews]
    if "summaries" in done:
        numbers = " ".join(f"#{name.removeprefix('mem_')}" for name in done["summaries"])
        lines.append(f"These summaries may have retold it, and went too: {numbers}")
    lines += [f"Deleted the backup {backup}." for backup in done.get("deleted_backups", ())]
    report(done, "\n".join(lines), done.get("warnings", ()), json_on_a_pipe=True)
