"""`cavemem handoff` and `cavemem continue`."""

import os
import re
import shlex

import click

from cavemem.base import executables
from cavemem.base.errors import CavememError, UnknownProject
from cavemem.cli import launching
from cavemem.cli.ides import open_installer
from cavemem.cli.opening import open_memory, project_option
from cavemem.cli.ui import completers, layout
from cavemem.cli.ui.items import Table
from cavemem.cli.ui.output import can_ask, say, say_exactly, say_markdown, warn, when
from cavemem.cli.ui.reporting import json_option, say_json, wants_json
from cavemem.context import wording
from cavemem.install.installer import Installer, own_findings
from cavemem.memory.facade import Memory
from cavemem.plugin import codecs
from cavemem.plugin.events import CONTINUE_VARIABLE
from cavemem.plugin.host import Adapter
from cavemem.privacy.pauses import why_off
from cavemem.store.tasks import Task
from cavemem.team.member import Member
from cavemem.work import phrases

_SYNC_WAIT = 5  # seconds for the worker's own sync to finish
_NO_TASK = "No task is open here. Name any other by its id, from `cavemem tasks --all`."
_OFFERED = 5


@click.command()
@click.argument("session", required=False, shell_complete=completers.sessions)
@project_option
@click.option("--tokens", type=int, metavar="N", help="Its size; by default context.handoffTokens.")
@json_option
def handoff(session: str | None, project: str | None, tokens: int | None) -> None:
    """Print the hand-off of the open task, or of a task or SESSION."""
    memory = open_memory(project)
    _fetch_news(memory)
    found = memory.handoff(session, tokens)
    if found["task"] is None:
        _advise_joining(memory)
    if wants_json():
        say_json(found)
    elif found["task"]:
        say_markdown(found["text"])
    else:
        warn(_NO_TASK + _open_elsewhere(memory), "Note")


def _open_elsewhere(memory: Memory) -> str:
    lines = [
        f"\n  {task['id']} is open in {task['worktree']}, since {when(task['updated_at'])}: {task['title']}"
        for task in memory.tasks()[:_OFFERED]
    ]
    return "".join(lines)


def _chosen_task(memory: Memory) -> Task | None:
    """On a terminal, the user picks among several, and may take one of another worktree."""
    offered = memory.open_tasks()
    if not can_ask() or [one["is_next"] for one in offered] in ([], [True]):
        return memory.task(None)
    rows = [
        (one["task"]["id"], one["task"]["status"], one["task"]["title"], one["worktree"])
        for one in offered
    ]
    layout.show([Table(("Task", "Status", "Title", "Worktree"), rows)])
    ids = click.Choice([row[0] for row in rows])
    return memory.task(click.prompt("Continue which", rows[0][0], type=ids, show_choices=False))


def _fetch_news(memory: Memory) -> None:
    """The task may have stopped on another machine a moment ago, or a colleague may have shared it."""
    if os.path.exists(memory.home.team_file):
        try:
            Member(memory.store, os.getcwd()).sync(wait=_SYNC_WAIT)
        except CavememError as error:
            warn(f"Only what is on this machine is used. {error}")


def _advise_joining(memory: Memory) -> None:
    for advice in memory.joining_advice(memory.place.name) or memory.joining_advice():
        warn(advice, "Note")


class _PassingOn(click.Command):
    """What follows `--` is for the IDE, and is never taken for the session."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        split = args.index("--") if "--" in args else len(args)
        ctx.meta["ide_arguments"] = args[split + 1 :]
        return super().parse_args(ctx, args[:split])


@click.command("continue", cls=_PassingOn)
@click.argument("session", required=False, shell_complete=completers.sessions)
@click.option(
    "--in",
    "ide",
    metavar="IDE",
    shell_complete=completers.ides,
    help="An id from `cavemem plugins`.",
)
@click.option("--dry-run", is_flag=True, help="Print the command; start nothing.")
@click.pass_context
def continue_(ctx: click.Context, session: str | None, ide: str | None, dry_run: bool) -> None:
    """Start an IDE on the open task, or on a task or SESSION.

    Arguments after -- go to the IDE.
    """
    memory = open_memory()
    _fetch_news(memory)
    task = memory.task(session) if session else _chosen_task(memory)
    if task is None:
        _advise_joining(memory)
        raise CavememError(_NO_TASK + _open_elsewhere(memory))
    try:
        folder, note, warnings = memory.checkout_for(task)
    except UnknownProject:
        _advise_joining(memory)
        raise
    if note:
        warn(note, "Note")
    installer = open_installer()
    adapter = installer.host.adapter(ide or _chosen_ide(installer, task.session.ide))
    if adapter.ide.launch is None:
        raise CavememError(
            f"cavemem cannot start {adapter.ide.name}. Open it, and paste what `cavemem handoff` prints."
        )
    source = ", ".join([task.session.ide, *wording.elsewhere(task)])
    warn(f"{task.title}\n  {task.status}, from {source}, in {folder}", "Handing over")
    for warning in warnings:
        warn(warning)
    # A session's id names its latest task.
    reference = (
        [task.session.id] if memory.task(task.session.id) == task else [task.session.id, task.name]
    )
    prompt = phrases.continuing(*reference)
    name, is_delivered = adapter.ide.name, _hooks_deliver(installer, adapter, memory)
    if not any(prompt in word for word in adapter.ide.launch(prompt)):
        if not is_delivered:
            raise CavememError(
                f"{name} takes no opening prompt, so only its hooks can give it the hand-off. "
                f"Run `cavemem install --ide {adapter.ide.id}`, or paste what `cavemem handoff` prints."
            )
        warn(f'{name} takes no opening prompt. Type "continue" when it has started.', "Note")
    elif not is_delivered:  # any user can see a command line, so the hand-off is never on it
        prompt += f" To read it, first run: {launching.own_command()} handoff {shlex.quote(reference[-1])}"
    is_batch_file = executables.is_batch_file(executables.find(adapter.ide.launch("")[0]) or "")
    if is_batch_file and not re.fullmatch(r"[\w.-]+", task.session.id):
        # npm's programs on Windows are batch files, which could run stored text as a command.
        raise CavememError(
            "This session's id cannot be passed safely to a batch file. Open the IDE, and paste "
            "what `cavemem handoff` prints."
        )
    program, *opening = adapter.ide.launch(prompt)
    argv = [program, *ctx.meta["ide_arguments"], *opening]
    if dry_run:
        say_exactly(launching.as_typed(argv, folder))
        return
    memory.close()
    launching.start(
        argv, folder, os.environ | {CONTINUE_VARIABLE: "\n".join(reference), "PWD": folder}
    )


def _chosen_ide(installer: Installer, last: str) -> str:
    adapters = installer.host.adapters
    found = [
        id_ for id_, a in adapters.items() if a.ide.launch and executables.find(a.ide.launch("")[0])
    ]
    if not found:
        raise CavememError(
            "No IDE that cavemem can start is on PATH. Open yours, and paste what `cavemem handoff` prints."
        )
    if not can_ask():
        raise click.UsageError(f"Say where to continue, with --in: {', '.join(found)}.")
    say(f"On this machine: {', '.join(found)}.")
    another = next((id_ for id_ in found if id_ != last), last)
    return str(click.prompt("Continue in", another, type=click.Choice(found), show_choices=False))


def _hooks_deliver(installer: Installer, adapter: Adapter, memory: Memory) -> bool:
    settings = memory.home.settings
    is_off = why_off(memory.main_home, memory.place)
    if is_off or not (adapter.ide.events and settings["context.handoff"]):
        return False
    rules = codecs.load(adapter.ide.events).CONTEXT
    if rules.is_late or rules.is_fleeting:
        return False
    if not (rules.hints if rules.with_prompts else rules.briefing and settings["context.briefing"]):
        return False
    for target in installer.installations(adapter):
        findings = own_findings(adapter, installer.as_installed(adapter, target))
        if installer.is_sound(adapter, target) and all(f.status != "fail" for f in findings):
            return True
    return False
