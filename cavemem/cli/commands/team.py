"""`cavemem team`. A URL may be `-`, to read it from stdin and keep it out of the shell's history."""

import os
import sys

import click

from cavemem.base.errors import CavememError
from cavemem.base.remotes import normalise_remote
from cavemem.base.text import counted, printable
from cavemem.cli.commands.team_mirror import mirror
from cavemem.cli.opening import open_main_memory, open_memory
from cavemem.cli.ui import records
from cavemem.cli.ui.items import Line, faint, name, spaced
from cavemem.cli.ui.output import confirm, is_terminal, say, say_exactly, say_markdown, warn, when
from cavemem.cli.ui.reporting import json_option, report, say_json, wants_json
from cavemem.team import admin, tasks
from cavemem.team.member import Member
from cavemem.team.replies import State, Traffic

_url_argument = click.argument(
    "url", callback=lambda ctx, param, url: (sys.stdin.readline() if url == "-" else url).strip()
)


@click.group()
def team() -> None:
    """Share memory with colleagues and your other machines."""


@team.command()
@_url_argument
@json_option
def init(url: str) -> None:
    """Create or upgrade the schema, as its administrator."""
    done = admin.init(url)
    said = "The team is ready. `cavemem team add-user` adds members, you too."
    if done == "upgraded":
        said = "The server is upgraded. Each member now needs this version of cavemem."
    report({"created": done == "created", "upgraded": done == "upgraded"}, said)


@team.command("add-user")
@_url_argument
@click.argument("name")
@click.option("--project", required=True, metavar="P", help="A project's name, path or git remote.")
@click.option("--role", type=click.Choice(["reader", "writer"]), required=True)
@click.option("--new-password", is_flag=True, help="Make the member's earlier URL useless.")
@json_option
def add_user(url: str, name: str, project: str, role: str, new_password: bool) -> None:
    """Add NAME to a project, and print their URL."""
    remote = _remote_of(project)
    theirs = admin.add_user(url, name, remote, role, new_password)
    if wants_json() or not is_terminal():
        say_json({"url": theirs, "project": remote})
        return
    say(
        f"{name} is a {role} of {remote}. Send them this URL in private, for `cavemem team join -`:"
    )
    say_exactly(theirs, "cyan")


@team.command("remove-user")
@_url_argument
@click.argument("name")
@click.option("--project", metavar="P", help="Only from this project.")
@json_option
def remove_user(url: str, name: str, project: str | None) -> None:
    """Take NAME's access away.

    What they shared stays. Without --project, their mirror is deleted.
    """
    admin.remove_user(url, name, _remote_of(project) if project else None)
    report({"removed": name}, f"Removed {name}.")


@team.command()
@_url_argument
@json_option
def join(url: str) -> None:
    """Join with the URL that you were given, and sync."""
    done = _member().join(url)
    _report_traffic(done, f"Joined {_projects(done)}. ")


@team.command()
@click.argument("ids", nargs=-1)
@click.option("--task", is_flag=True, help="Share the open task's hand-off, or that of a SESSION.")
@click.option("--yes", "-y", is_flag=True, help="With --task: do not ask.")
@json_option
def share(ids: tuple[str, ...], task: bool, yes: bool) -> None:
    """Share records, or a task, with the project's members.

    Give the ids of records, or --task and perhaps a session. A task's hand-off is shown first.
    """
    if (task and len(ids) > 1) or not (task or ids):
        raise click.UsageError("Give the ids of records, or --task and at most one session.")
    if task:
        done = _share_task(next(iter(ids), None), yes)
        hint = " Colleagues find it with `cavemem handoff`."
    else:
        done, hint = _member().share(ids), ""
    numbers = " ".join(handle.removeprefix("mem_") for handle in done["shared"])
    said = "Shared." if "sent" in done else "It will be shared at the next sync."
    _report_traffic(done, f"{said}{hint} `cavemem forget {numbers}` withdraws it.\n")


def _share_task(session: str | None, yes: bool) -> Traffic:
    memory = open_memory()
    member = Member(memory.store, os.getcwd())
    task = memory.task(session)
    if task is None or task.session.is_a_colleagues:
        raise CavememError(
            "No task of yours is open here. To share a finished one, name its session."
        )
    remote = member.writable_remote(task.session.project, "the task")
    draft = tasks.draft_of(memory.store, task)
    shown = f"# {draft.details.attributes['title']}\n{draft.text}\n"
    if wants_json():
        click.echo(printable(shown), err=True)
    else:
        say_markdown(shown)
    if not yes:
        question = f"Share this with the members of {remote}? (--yes skips this question)"
        confirm(question, abort=True)
    return member.share_task(task.session.project, draft)


@team.command()
@json_option
def shared() -> None:
    """List what you have shared.

    `cavemem forget UUID` withdraws one, also after retention has pruned your copy.
    """
    memory = open_memory()
    found = Member(memory.store, os.getcwd()).shared()
    items = []
    for row in found:
        marks = [mark for record in memory.get([row["uuid"]]) for mark in records.marks(record)]
        items.append(spaced(name(row["uuid"]), row["kind"], *marks))
        items.append(Line([row["preview"]], indent=4))
        items.append(spaced(faint(when(row["ts"])), faint(row["project"]), indent=4))
    nothing = "You have shared nothing. `cavemem team share ID` shares a note."
    report({"records": found}, items or nothing)


team.add_command(mirror)


@team.command()
@json_option
def sync() -> None:
    """Send what waits, and fetch what is new."""
    done = _member().sync()
    waiting = done["waiting"] + done.get("mirror", {}).get("waiting", 0)
    _report_traffic(done, "Up to date. " if is_terminal() and not waiting else "")
    if done.get("mirror", {}).get("received") and not wants_json():
        for advice in open_main_memory().joining_advice():
            warn(advice, "Note")


@team.command()
@json_option
def status() -> None:
    """Check the connection, and show what waits."""
    state = _member().state(reach=True)
    report(state, "\n".join(_sentences(state)))
    sys.exit(bool(state["problem"]))


@team.command()
@json_option
def leave() -> None:
    """Remove the URL, and all that came from the team."""
    member = _member()
    had_mirror = member.has_mirror()
    done = member.leave()
    if had_mirror:
        warn(
            "Your mirror stays on the server. Join again and run `team mirror off` to delete it.",
            "Note",
        )
    if done["unsent"]:
        warn(f"{counted(done['unsent'], 'change')} had not reached the server.")
    report(done, f"Left the team, and removed {counted(done['removed'], 'record')}.")


def describe_team(state: State) -> str:
    return " ".join(_sentences(state))


def _sentences(state: State) -> list[str]:
    said = [f"Member of {_projects(state)}; {counted(state['waiting'], 'change')} waiting."]
    if state["mirror"]["on"]:
        said.append(
            f"The mirror is on, with {counted(state['mirror']['waiting'], 'change')} waiting."
        )
    if state["mirror"]["waiting"] and state["mirror"]["paused"]:
        said.append("A pause holds changes back until `cavemem resume`.")
    said.append(f"Last sync: {when(state['last_sync']) if state['last_sync'] else 'never'}.")
    return [*said, *state["warnings"], *filter(None, [state["problem"]])]


def _member() -> Member:
    return Member(open_memory().store, os.getcwd())


def _remote_of(project: str) -> str:
    memory = open_memory(project)
    known = [remote for found in memory.store.projects.named(project) for remote in found.remotes]
    looks_remote = "." in project.partition("/")[0].strip(".") and not os.path.exists(project)
    spelled = normalise_remote(project) or (
        normalise_remote(f"https://{project}") if looks_remote else ""
    )
    if remote := spelled or memory.place.remote or next(iter(known), ""):
        return remote
    raise CavememError(
        f"{project!r} has no git remote, by which other machines could know it. Give the remote's URL."
    )


def _projects(state: State | Traffic) -> str:
    return (
        ", ".join(f"{remote} ({access})" for remote, access in state["projects"].items())
        or "no project"
    )


def _report_traffic(done: Traffic, lead: str = "") -> None:
    for warning in done.get("warnings", ()):
        warn(warning)
    sent, received = done.get("sent", 0), done.get("received", 0)
    text = f"{lead}Sent {sent:,}, received {received:,}; {done['waiting']:,} waiting."
    if "mirror" in done:
        text += " Mirror: sent {sent:,}, received {received:,}; {waiting:,} waiting.".format(
            **done["mirror"]
        )
    report(done, text)
