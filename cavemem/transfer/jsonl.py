"""Reading rows from a file of JSON lines."""

import json
from collections.abc import Iterator
from pathlib import Path

from cavemem.transfer.merge import Merger
from cavemem.transfer.sink import Report, Sink

_PADDING = "\ufeff\x1a \t\r\n"  # a BOM where files were joined, and the end mark of Windows' `copy`


def read(path: Path, sink: Sink) -> None:
    merger = Merger(sink)
    orphans = set()  # lines whose session has not been seen yet wait for a second pass
    for number, line in _lines(path):
        if not _take(merger, sink.report, number, line, adopt=False):
            orphans.add(number)
    if orphans:
        for number, line in _lines(path):
            if number in orphans:
                _take(merger, sink.report, number, line, adopt=True)
    merger.finish()


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    with path.open("rb") as file:
        encoding = json.detect_encoding(file.read(4))
    # In UTF-8, a bad byte is kept so that its line can be named. UTF-16 cannot do that.
    errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
    with path.open(encoding=encoding, errors=errors) as text:
        for number, line in enumerate(text, 1):
            if line.strip(_PADDING):
                yield number, line.strip(_PADDING)


def _take(merger: Merger, report: Report, number: int, line: str, adopt: bool) -> bool:
    """Return False if the line must wait for its session."""
    try:
        line.encode()
        row = json.loads(line)
        if not isinstance(row, dict):
            raise ValueError("not a JSON object")
        return merger.take(row, adopt)
    except UnicodeEncodeError:
        report.skip(f"line {number}: not UTF-8; save the file as UTF-8")
    except json.JSONDecodeError as error:
        report.skip(f"line {number}: not JSON ({error.msg})")
    except (ValueError, RecursionError) as error:
        report.skip(f"line {number}: {error}")
    return True
