"""`cavemem team mirror`."""

from contextlib import suppress

import click

from cavemem.base.errors import CavememError
from cavemem.base.project import places_of
from cavemem.base.text import counted
from cavemem.cli.opening import open_main_memory
from cavemem.cli.ui.output import confirm, is_terminal, warn
from cavemem.cli.ui.reporting import json_option, report, tell
from cavemem.memory.facade import Memory
from cavemem.store import Store
from cavemem.team.connection import TeamError
from cavemem.team.member import Member
from cavemem.team.mirror import switch

_NAMED_PROJECTS = 12


@click.command()
@click.argument("state", type=click.Choice(["on", "off"]))
@click.option(
    "--yes", "-y", is_flag=True, help="Agree: to send, or with off to delete the server's copy."
)
@click.option("--keep", is_flag=True, help="With off: keep the server's copy, and do not ask.")
@json_option
def mirror(state: str, yes: bool, keep: bool) -> None:
    """Keep all your memory in step across your machines.

    Turn it on on each of them. No other member can read it.
    """
    if keep and (yes or state == "on"):
        raise click.UsageError("--keep goes only with off, and without --yes.")
    memory = open_main_memory()
    if state == "on":
        _start(memory, yes)
    else:
        _stop(Member(memory.store), yes, keep)


def _start(memory: Memory, yes: bool) -> None:
    store = memory.store
    member = Member(store)
    member.check_mirror()
    if not member.has_mirror():
        warn(_what_leaves(store), "Note")
        if not yes:
            confirm("Turn the mirror on? (--yes skips this question)", abort=True)
    if is_terminal():
        tell("Syncing. The first time, this can take a while.")
    done = member.start_mirror()
    traffic = done["mirror"]
    lines = [
        f"The mirror is on. Sent {traffic['sent']:,}, received {traffic['received']:,}.",
        "On your other machines, run `cavemem team join` with the same URL, "
        "and then `cavemem team mirror on`.",
    ]
    if not store.home.settings["embedding.autoStart"]:
        lines.append(
            "The worker does not start by itself here, so run `cavemem team sync` to sync."
        )
    report(done, "\n".join([*lines, *memory.joining_advice()]))


def _what_leaves(store: Store) -> str:
    going, staying = [], []
    for project in store.projects.every():
        if switch.may_pass(store, places_of(project.name, project.paths, project.remotes)):
            going.append(project)
        else:
            staying.append(project.name)
    staying += store.home.stores()
    names = [project.name for project in going[:_NAMED_PROJECTS]]
    if len(going) > _NAMED_PROJECTS:
        names.append(f"{len(going) - _NAMED_PROJECTS} more")
    records = store.records.count(0) + sum(project.records for project in going)
    lines = [
        "All of your memory will leave this machine for the team's server, now and as you work: "
        "prompts, answers, commands, tool output, edits, notes, and the paths of your projects.",
        f"- So far it has {counted(records, 'record')}. Projects: {', '.join(names) or 'none'}.",
        "- Secrets are masked again first, and during a pause only deletions are mirrored.",
        "- Other members cannot read it, but the database's administrator can.",
    ]
    if staying:
        lines.append(
            f"- These are excluded or have their own store, and stay here: {', '.join(staying)}."
        )
    return "\n".join(lines)


def _stop(member: Member, yes: bool, keep: bool) -> None:
    unsent = member.stop_mirror()
    if unsent:
        warn(f"{counted(unsent, 'change')} had not reached the server.")
    tell("The mirror is off on this machine, whose memory is kept.")
    deletes = yes
    if not (yes or keep):
        question = "Delete the server's copy too? That stops it on all your machines."
        with suppress(click.Abort):  # nobody is there to answer
            deletes = confirm(question)
    try:
        deleted = deletes and member.delete_mirror()
    except TeamError as error:
        raise CavememError(
            f"{error} The server's copy is not deleted: run this command again later."
        ) from None
    said = "The server's copy is kept. `cavemem team mirror off --yes` deletes it."
    if deletes:
        said = "The server's copy is deleted." if deleted else "The server holds no copy."
    report({"mirror": False, "deleted": deleted, "unsent": unsent}, said)
