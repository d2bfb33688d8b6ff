"""`cavemem distill`."""

import os
from collections.abc import Iterator
from functools import partial
from typing import BinaryIO

import click

from cavemem.base.errors import CavememError
from cavemem.base.text import counted, decoded
from cavemem.cli import launching
from cavemem.cli.opening import open_memory, project_option
from cavemem.cli.ui import completers
from cavemem.cli.ui.items import Item, Line, faint, name, spaced
from cavemem.cli.ui.output import say_exactly, warn
from cavemem.cli.ui.reporting import json_option, report, say_json, wants_json
from cavemem.learning.digest import OPENING
from cavemem.memory import replies
from cavemem.memory.facade import Memory
from cavemem.plugin.installed import installed

SUGGESTION = "`cavemem distill --in IDE` has your agent find what you keep repeating."
_READ_BYTES = 9_000_000  # more than the longest reply that is taken
_NOTHING_NEW = "You have typed nothing new in this project. --since reads earlier messages again."


@click.command()
@click.option("--digest", is_flag=True, help="Print what a model is to read; change nothing.")
@click.option("--part", type=click.IntRange(1), metavar="N", help="One part of the digest.")
@click.option("--apply", "reply", type=click.File("rb"), help="Take a model's reply; - is stdin.")
@click.option("--in", "ide", metavar="IDE", shell_complete=completers.ides, help="Use this agent.")
@click.option("--since", metavar="D", help="Read from then on, not from the last run.")
@click.option("--sessions", type=click.IntRange(1), metavar="N", help="Read the latest N sessions.")
@click.option("--dry-run", is_flag=True, help="With --in, print the command; start nothing.")
@click.argument("arguments", metavar="[-- ARGS]", nargs=-1)
@project_option
@json_option
def distill(
    digest: bool,
    part: int | None,
    reply: BinaryIO | None,
    ide: str | None,
    since: str | None,
    sessions: int | None,
    dry_run: bool,
    arguments: tuple[str, ...],
    project: str | None,
) -> None:
    """Have a model propose lessons from what you have typed.

    By default the model is that of llm.provider. Arguments after -- go to the agent of --in.
    """
    if sum(map(bool, (digest or part, reply, ide, sessions))) > 1:
        raise click.UsageError("Give only one of --digest, --apply, --in and --sessions.")
    if (dry_run or arguments) and not ide:
        raise click.UsageError("--dry-run and arguments need --in.")
    if since and (reply or ide):
        raise click.UsageError("--since goes with --digest, or with the model of llm.provider.")
    memory = open_memory(project)
    if digest or part:
        _print_digest(memory, since, part)
    elif ide:
        _start_agent(memory, ide, arguments, dry_run)
    else:
        if reply:
            done = memory.apply_lessons(decoded(reply.read(_READ_BYTES)))
        else:
            done = memory.distill_with_model(since, sessions, partial(warn, label="Note"))
        report({**done, **({} if reply else {"pending": len(done["proposed"])})}, _listed(done))


def _print_digest(memory: Memory, since: str | None, part: int | None) -> None:
    found = memory.digest(since, part)
    if wants_json():
        say_json(found)
    elif found["messages"]:
        heading = f"This is part {part} of {found['parts']}.\n\n" if part else ""
        say_exactly(heading + memory.digest_as_text(found))
    else:
        warn(_NOTHING_NEW, "Note")


def _start_agent(memory: Memory, ide: str, arguments: tuple[str, ...], dry_run: bool) -> None:
    about, folder = installed().adapter(ide).ide, memory.place.worktree
    command = f"{launching.own_command()} distill"
    prompt = (
        f"{OPENING} Run `{command} --digest --part 1`, which says how many parts there are and what "
        f"to reply. For each part in turn, read it whole and pass your reply on stdin to `{command} "
        "--apply -`. Change no files. At the end, tell me to run `cavemem review`."
    )
    if about.launch is None or not any(prompt in word for word in about.launch(prompt)):
        raise CavememError(
            f"cavemem cannot give {about.name} a prompt. Open it, and type: {prompt}"
        )
    if not os.path.isdir(folder):
        raise CavememError("That project has no folder on this machine.")
    if not memory.digest(None, None)["messages"]:
        raise CavememError(_NOTHING_NEW)
    program, *opening = about.launch(prompt)
    argv = [program, *arguments, *opening]
    if dry_run:
        say_exactly(launching.as_typed(argv, folder))
        return
    memory.close()
    launching.start(argv, folder, os.environ | {"PWD": folder})


def _listed(done: replies.Distilled) -> Iterator[Item]:
    for lesson in done["proposed"]:
        yield spaced(name(f"#{lesson['id']}"), lesson["text"])
    for other in done["rejected"]:
        yield Line([faint(f"Not saved, since {other['reason']}: {other['text']}")])
    advice = "; `cavemem review` goes through them." if done["proposed"] else "."
    yield Line([f"Proposed {counted(len(done['proposed']), 'lesson')}{advice}"])
