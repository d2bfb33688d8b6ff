"""`cavemem forget`."""

from collections.abc import Sequence

import click

from cavemem.base.text import counted, one_line
from cavemem.cli import completers
from cavemem.cli.memories import open_memory
from cavemem.cli.output import confirm, fitted, is_terminal, json_option, say, say_json, warn
from cavemem.memory import forgetting, replies
from cavemem.memory.workspace import Workspace, whole_session_id
from cavemem.store import Store

_SHOWN = 5
_PREVIEW_WIDTH = 70
_LEAD = 25  # characters before the text that was looked for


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
    as_json: bool,
) -> None:
    """Delete records for good."""
    ways = [ids, session, matching.strip() if matching is not None else project]
    if sum(map(bool, ways)) != 1 or (all_projects and not matching):
        raise click.UsageError("Give ids, or one of --session, --project and --matching.")
    memory = open_memory(project)
    if ids:
        previews = previews_of(memory.workspace.store, ids)
        report_forgotten(memory.forget(*ids), as_json, previews)
        return
    workspace = memory.workspace
    session = _whole_id(workspace, session, yes) if session else ""
    selection = forgetting.Selection(session, matching or "", all_projects)
    if not yes:
        _ask(workspace, selection)
    report_forgotten(forgetting.forget_selected(workspace, selection), as_json)


def _whole_id(workspace: Workspace, given: str, yes: bool) -> str:
    """A script that forgets `s1` twice must not get `s10` the second time."""
    matches = [whole_session_id(each.store, given) for each in workspace.in_every_store()]
    whole = next((match for match in matches if match != given), given)
    if yes and whole != given:
        warn(f"With --yes, give the session's whole id, such as {whole}.", "Note")
        return given
    return whole


def _ask(workspace: Workspace, selection: forgetting.Selection) -> None:
    count = 0
    for store, ids in forgetting.selected(workspace, selection):
        count += len(ids)
        for preview in previews_of(store, ids, selection.phrase):
            click.echo(fitted(preview), err=True)
    if count:
        confirm(f"Forget {counted(count, 'record')}? (--yes skips this question)", abort=True)


def previews_of(store: Store, names: Sequence[int | str], around: str = "") -> list[str]:
    previews = []
    for record in filter(None, map(store.records.find, names[:_SHOWN])):
        start = max(record.text.lower().find(around.lower()) - _LEAD, 0)
        text = f"…{record.text[start:]}" if start else record.text
        previews.append(f"#{record.id} {one_line(text, _PREVIEW_WIDTH)}")
    return previews


def report_forgotten(
    done: replies.Forgotten | replies.Reviewed, as_json: bool, previews: Sequence[str] = ()
) -> None:
    """The previews let the user notice a mistyped id."""
    if as_json or not is_terminal():
        say_json(done)
        return
    say(f"Forgot {counted(len(done['forgotten']), 'record')}.")
    for preview in previews:
        say(f"  {preview}")
    if "summaries" in done:
        numbers = " ".join(f"#{name.removeprefix('mem_')}" for name in done["summaries"])
        say(f"These summaries may have retold it, and went too: {numbers}")
    for backup in done.get("deleted_backups", ()):
        say(f"Deleted the backup {backup}.")
    for warning in done.get("warnings", ()):
        warn(warning)
