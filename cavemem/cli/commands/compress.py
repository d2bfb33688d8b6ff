"""`cavemem compress`."""

import sys
from contextlib import suppress
from typing import BinaryIO

import click

from cavemem.base.errors import CavememError
from cavemem.base.home import Home
from cavemem.base.text import decoded
from cavemem.cli.ui.output import say_exactly
from cavemem.cli.ui.reporting import json_option, say_json, wants_json
from cavemem.context.tokens import estimate
from cavemem.search import compression, terse

_CODE = (".py", ".js", ".ts", ".tsx", ".go", ".rs", ".c", ".h", ".cpp", ".java", ".rb", ".sh", ".sql",
         ".json", ".yaml", ".yml", ".toml", ".html", ".css", ".csv")  # fmt: skip


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option("--intensity", type=click.Choice(terse.LEVELS), help="By default, the setting's.")
@click.option("--query", metavar="TEXT", help="Keep only the lines that answer this, and errors.")
@json_option
def compress(file: BinaryIO, intensity: str | None, query: str | None) -> None:
    """Print FILE as a model would get it. The saving goes to stderr."""
    text = _text_of(file)
    level = intensity or Home().settings["compression.intensity"]
    if query or (file.name.endswith(".log") and compression.is_log(text)):
        short = compression.shrink(text, query or "", level) + "\n"
    else:
        short = text if file.name.endswith(_CODE) else terse.prose(text, level)
    before, after = estimate(text), estimate(short)
    if wants_json():
        say_json({"text": short, "tokens_before": before, "tokens_after": after})
    elif sys.stdout.isatty():
        say_exactly(short.removesuffix("\n"))
    else:
        sys.stdout.buffer.write(short.encode("utf-8", "surrogateescape"))
    click.echo(
        f"About {before:,} tokens to {after:,}: {1 - after / before if before else 0:.0%} saved.",
        err=True,
    )


def _text_of(file: BinaryIO) -> str:
    with suppress(UnicodeError):
        text = decoded(file.read(), "surrogateescape")
        if "\0" not in text:
            return text
    raise CavememError(f"{file.name} is not text. Give a file in UTF-8 or UTF-16.")
