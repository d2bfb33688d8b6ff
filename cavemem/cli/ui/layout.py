"""Showing items. A pipe gets them as plain text, which is never cut or wrapped.

A terminal gets them from `terminal.py`, since rich takes longer to load than most commands to run.
"""

from collections.abc import Iterable, Iterator

import click

from cavemem.cli.ui.items import Item, Prose, Table, plain
from cavemem.cli.ui.output import is_terminal


def show(items: Iterable[Item], paged: bool = False) -> None:
    if is_terminal():
        from cavemem.cli.ui import terminal

        terminal.show(items, paged)
        return
    for item in items:
        click.echo("\n".join(line.rstrip(" ") for line in _plain_lines(item)))


def _plain_lines(item: Item) -> Iterator[str]:
    margin = " " * item.indent
    if isinstance(item, Table):
        yield from (margin + row for row in _plain_rows(item))
        return
    text = plain(item.text) if isinstance(item, Prose) else "".join(map(plain, item.spans))
    yield from (margin + line for line in text.split("\n"))


def _plain_rows(table: Table) -> Iterator[str]:
    rows = [[plain(cell).replace("\n", " ") for cell in row] for row in table.rows]
    if table.headings:
        rows.insert(0, list(table.headings))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = []
        for column, (cell, width) in enumerate(zip(row, widths, strict=True)):
            cells.append(cell.rjust(width) if column in table.numbers else cell.ljust(width))
        yield "  ".join(cells)
