"""Drawing a layout on a terminal, with rich."""

import os
from collections.abc import Iterable

import click
from rich.console import Console, RenderableType
from rich.segment import Segment
from rich.table import Table as Grid
from rich.text import Text
from rich.theme import Theme

from cavemem.base.text import printable
from cavemem.cli.ui.items import Item, Line, Prose, Span, Table, plain
from cavemem.cli.ui.output import PROSE_WIDTH, is_colourful, terminal_width, tied, untied

_LEAST_FLEXIBLE_WIDTH = 16
_GAP = 2
_TAB = 4
# Only the terminal's own colours, which suit a light background as well as a dark one.
_THEME = Theme(
    {"markdown.code": "cyan", "markdown.code_block": "none", "markdown.item.bullet": "none"}
    | {f"markdown.h{level}": "bold" for level in range(1, 7)}
)


def show(items: Iterable[Item], paged: bool) -> None:
    console = Console(width=terminal_width(), theme=_THEME, legacy_windows=False)
    drawn = (_drawn(console, item) for item in items)
    if paged:
        # As git does: quit if it fits on the screen, keep colours, and leave the text in view.
        os.environ.setdefault("LESS", "FRX")
        with click.get_pager_file(color=True) as pager:
            for text in drawn:
                pager.write(text)
    else:
        for text in drawn:
            click.echo(text, nl=False)


def _rows(console: Console, item: Item) -> list[list[Segment]]:
    width = console.width
    if isinstance(item, Prose) or (isinstance(item, Line) and not item.cut):
        width = min(width, PROSE_WIDTH)
    room = width - item.indent
    margin = Segment(" " * item.indent)
    content = _renderable(item, room)
    if not isinstance(content, Text):
        rows = console.render_lines(content, console.options.update_width(room), pad=False)
        return [[margin, *row] for row in rows]
    fits = content.plain.isprintable() and content.cell_len <= room  # wrapping is the slow part
    lines = [content] if fits else content.wrap(console, room, tab_size=_TAB)
    return [[margin, *line.render(console)] for line in lines]


def _drawn(console: Console, item: Item) -> str:
    lines = []
    for segments in _rows(console, item):
        while segments and not segments[-1].text.strip():
            segments.pop()
        line = ""
        for number, (text, style, _) in enumerate(segments, 1):
            text = printable(untied(text.rstrip() if number == len(segments) else text))
            line += style.render(text) if style and is_colourful() else text
        lines.append(f"{line}\n")
    return "".join(lines)


def _renderable(item: Item, width: int) -> RenderableType:
    if isinstance(item, Prose):
        from cavemem.cli.ui.terminal_markdown import SafeMarkdown

        return SafeMarkdown(plain(item.text))
    if isinstance(item, Table):
        return _grid(item, width)
    text = _text(item.spans, item.cut, width)
    if item.highlight:
        text.highlight_regex(item.highlight, "bold yellow")
    return text


def _text(spans: Iterable[Span], cut: bool, width: int) -> Text:
    text = Text(no_wrap=cut, overflow="ellipsis" if cut else "fold", tab_size=_TAB)
    for span in spans:
        text.append(tied(plain(span), width), None if isinstance(span, str) else span.style)
    return text


def _grid(table: Table, width: int) -> RenderableType:
    grid = Grid(
        box=None,
        pad_edge=False,
        padding=(0, _GAP, 0, 0),
        show_header=bool(table.headings),
        header_style="bold",
    )
    rows = [[_text([cell], table.cut, width // 2) for cell in row] for row in table.rows]
    headings = [Text(heading) for heading in table.headings]
    columns = zip(*filter(None, [headings, *rows]), strict=True)
    widths = [max(cell.cell_len for cell in column) for column in columns]
    room = width - sum(widths) - _GAP * (len(widths) - 1) + widths[table.flexible]
    widths[table.flexible] = min(widths[table.flexible], max(room, _LEAST_FLEXIBLE_WIDTH))
    for column, widest in enumerate(widths):
        grid.add_column(
            headings[column] if headings else "",
            justify="right" if column in table.numbers else "left",
            max_width=widest,
            overflow="fold",
        )
    for row in rows:
        grid.add_row(*row)
    return grid
