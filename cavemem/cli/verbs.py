"""`cavemem remember`, `recall` and `recover`. They always print JSON."""

import sys

import click

from cavemem.base.text import decoded
from cavemem.cli.memories import open_memory, project_option
from cavemem.cli.output import json_option, say_json

_MAX_BYTES = 8_000_000  # enough to be refused as too long
# The text may start with a dash.
_TAKES_TEXT = {"ignore_unknown_options": True, "help_option_names": ["--help"]}


@click.command(context_settings=_TAKES_TEXT)
@click.argument("text")
@click.option(
    "--type", "type_", metavar="T", help="decision, preference, constraint, question, fact..."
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
    as_json: bool,
) -> None:
    """Store TEXT for later sessions. `-` reads stdin."""
    if text == "-":
        text = decoded(sys.stdin.buffer.read(_MAX_BYTES))
    say_json(open_memory(project).remember(text, type_, topic, files, everywhere=everywhere))


@click.command(context_settings=_TAKES_TEXT)
@click.argument("query")
@click.argument("limit", type=int, required=False)
@project_option
@json_option
def recall(query: str, limit: int | None, project: str | None, as_json: bool) -> None:
    """Print what really matches QUERY, or no hits."""
    say_json(open_memory(project).recall(query, limit))


@click.command()
@click.argument("handle")
@json_option
def recover(handle: str, as_json: bool) -> None:
    """Print a record's text, exactly as it is stored."""
    say_json(open_memory().recover(handle))
