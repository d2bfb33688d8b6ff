"""Making text safe to store and short enough to show."""

import json
import re

_ERROR_CUES = (
    "error|exception|fatal|panic|fail|cannot|can't|not found|no such|denied|refused|undefined"
    "|timed out|assert|unable to|错误"
).split("|")


def decoded(data: bytes | bytearray, errors: str = "replace") -> str:
    """Text from UTF-8, with or without a BOM, or from the UTF-16 that PowerShell writes."""
    start = data[:3].ljust(3)  # from three bytes, only a BOM is recognised and nothing is guessed
    return data.decode(json.detect_encoding(start), errors)


def well_formed(text: str) -> str:
    """Replace lone surrogates and NULs, which UTF-8 and SQLite cannot hold."""
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text.replace("\0", "\ufffd")


def composed(text: str) -> str:
    """macOS may spell an accented letter of a file's name as two characters."""
    if text.isascii():
        return text
    from unicodedata import normalize

    return normalize("NFC", text)


def folded(text: str) -> str:
    """For comparing names as the file systems of macOS and Windows do."""
    return composed(text).lower()


def without_colour(text: str) -> str:
    return re.sub(r"\x1b\[[0-9;?]{0,40}[A-Za-z]", "", text) if "\x1b" in text else text


def printable(text: str) -> str:
    """Text that cannot steer a terminal: control characters but newline and tab are replaced."""
    if text.replace("\n", "").replace("\t", "").isprintable():
        return text
    controls = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
    return re.sub(controls, "\ufffd", without_colour(well_formed(text)).replace("\r\n", "\n"))


def one_line(text: str, limit: int) -> str:
    """At most `limit` characters on one line, cut between words where that costs little."""
    line = " ".join(text[: limit * 8].split())
    if len(line) <= limit:
        return line
    end = line.rfind(" ", limit * 3 // 4, limit)
    if end <= 0:
        end = max(limit - 1, 0)
    return line[:end].rstrip(" ,;:") + "…"


def head_and_tail(text: str, limit: int) -> str:
    """Keep both ends of long text: a command starts with its setup and ends with its verdict."""
    if len(text) <= limit:
        return text
    head, tail = text[: limit // 2], text[-(limit // 2) :]
    end = head.rfind("\n", len(head) * 3 // 4)
    if end > 0:
        head = head[:end]
    start = tail.find("\n", 0, len(tail) // 4)
    if start >= 0:
        tail = tail[start + 1 :]
    return f"{head}\n[… {len(text) - len(head) - len(tail):,} characters left out …]\n{tail}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def is_error_line(line: str) -> bool:
    lowered = line.lower()
    return any(cue in lowered for cue in _ERROR_CUES) and " 0 fail" not in lowered
