"""Mending what Cursor's hooks are given on Windows."""

from collections.abc import Callable

_FIRST_THREE_BYTE_CHARACTER = "\u0800"
_LOST = "\ufffd"


def path(given: str) -> str:
    """`/c:/Users/dev` is `C:/Users/dev`."""
    mended = text(given[1:] if given[:1] == "/" and given[2:3] == ":" else given)
    return mended[0].upper() + mended[1:] if mended[1:2] == ":" else mended


def text(given: str, original: Callable[[], str] | None = None) -> str:
    """UTF-8 can arrive as read in code page 1252 or 936.

    The second loses bytes. Such text is taken from `original`, the transcript, or is left for later
    as an empty text if that does not have it yet.
    """
    if given.isascii():
        return given
    try:
        return given.encode("cp1252").decode()  # sound text is never valid both ways
    except UnicodeError:
        pass
    # Windows reads the byte 0x80 as a euro sign.
    data = b"\x80".join(part.encode("gbk", "replace") for part in given.split("€"))
    reread = data.decode(errors="replace")
    # Sound Chinese, read this way, often gives a two-byte character, but hardly ever longer ones.
    found = [one for one in reread if one >= _FIRST_THREE_BYTE_CHARACTER and one != _LOST]
    high = sum(byte >= 0x80 for byte in data)
    if not found or 3 * len(found) < 0.7 * high:
        return given
    if 3 * len(found) == high or original is None:
        return reread
    whole = original()
    return whole if set(found) <= set(whole) else ""
