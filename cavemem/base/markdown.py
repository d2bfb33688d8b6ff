"""Reading an agent's Markdown so that nothing in it acts: HTML stays text, and no image loads."""

from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False})
    # An entity could spell a control character, and a reference would hide its own line.
    return parser.enable(["table", "strikethrough"]).disable(["image", "entity", "reference"])


def tokens(text: str) -> list[Token]:
    return _parser().parse(text)
