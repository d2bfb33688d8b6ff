"""`cavemem remember`, `recall` and `recover`. On a pipe they always print JSON."""

import sys

import click

from cavemem.base.text import decoded, printable
from cavemem.cli.opening import open_memory, project_option
from cavemem.cli.ui import completers
from cavemem.cli.ui.reporting import json_option, report, say_json
from cavemem.memory import replies

_MAX_BYTES = 8_000_000  # enough to be refused as too long
# The text may start with a dash.
TAKES_TEXT = {"ignore_unknown_options": True, "help_option_names": ["--help"]}


class TextCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.allow_extra_args = True
        extra = super().parse_args(ctx, args)
        if extra and not ctx.resilient_parsing:
            ctx.fail(f"Did not expect {printable(extra[0])!r}. Put quotes around text with spaces.")
        return extra


@click.command(cls=TextCommand, context_settings=TAKES_TEXT)
@click.argument("text")
@click.option(
    "--type",
    "type_",
    metavar="T",
    shell_complete=completers.kinds,
    help="rule, decision, preference, constraint, question, fact...",
)
@click.option("--topic", metavar="K", help="Replace the current record on this topic.")
@click.option("--file", "files", multiple=True, metavar="PATH", help="A file that it is about.")
@click.option("--global", "everywhere", is_flag=True, help="Make it apply in every project.")
@project_option
@json_option
def remember(
    text: str,
    type_: str | None,
    topic: str | None,
    files: tuple[str, ...],
    everywhere: bool,
    project: str | None,
) -> None:
    """Save a note for later sessions.

    If TEXT is `-`, it is read from stdin.
    """
    text = typed_or_piped(text)
    saved = open_memory(project).remember(text, type_, topic, files, everywhere=everywhere)
    report_saved(saved)


def typed_or_piped(text: str) -> str:
    if text == "-":
        return decoded(sys.stdin.buffer.read(_MAX_BYTES))
    return text


def report_saved(saved: replies.Saved) -> None:
    replaced = "".join(f", in place of {number(old)}" for old in saved.get("supersedes", ()))
    said = f"Saved as {number(saved['id'])}{replaced}."
    report(saved, said, saved.get("warnings", ()), json_on_a_pipe=True)


def number(handle: str) -> str:
    return handle.replace("mem_", "#")


@click.command(context_settings=TAKES_TEXT)
@click.argument("query")
@click.argument("limit", type=int, required=False)
@project_option
@json_option
def recall(query: str, limit: int | None, project: str | None) -> None:
    """Print what really matches QUERY, or no hits. If QUERY is `-`, it is read from stdin."""
    say_json(open_memory(project).recall(typed_or_piped(query), limit))


@click.command()
@click.argument("handle")
@json_option
def recover(handle: str) -> None:
    """Print a record's text, exactly as it is stored."""
    say_json(open_memory().recover(handle))
