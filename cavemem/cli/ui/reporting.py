"""A command's result: JSON for programs, and otherwise text for people."""

import json
import sys
from collections.abc import Iterable

import click

from cavemem.cli.ui import layout
from cavemem.cli.ui.items import Item
from cavemem.cli.ui.output import is_terminal, say, warn

_WANTS_JSON = "cavemem.json"

json_option = click.option(
    "--json",
    is_flag=True,
    help="Print JSON.",
    expose_value=False,
    callback=lambda ctx, _, is_given: ctx.meta.update({_WANTS_JSON: is_given}),
)


def wants_json() -> bool:
    return bool(click.get_current_context().meta.get(_WANTS_JSON))


def report(
    data: object,
    rendered: str | Iterable[Item],
    warnings: Iterable[str] = (),
    json_on_a_pipe: bool = False,
) -> None:
    """Print `data` if JSON is wanted. Otherwise print `rendered`, and then the warnings."""
    if wants_json() or (json_on_a_pipe and not is_terminal()):
        say_json(data)
        return
    if not isinstance(rendered, str):
        layout.show(rendered, paged=True)
    elif rendered:
        say(rendered)
    for warning in warnings:
        warn(warning)


def tell(text: str) -> None:
    """A remark for people, which is no part of the result."""
    if not wants_json():
        say(text)


def say_json(data: object) -> None:
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    is_plain = text.isprintable() and (sys.stdout.encoding or "").lower() == "utf-8"
    if is_terminal():
        text = json.dumps(data, ensure_ascii=not is_plain, indent=2)
    elif not is_plain:
        text = json.dumps(data, separators=(",", ":"))
    click.echo(text)
