"""What a stored shell call ran, and what it printed."""

import os

from cavemem.base.text import one_line
from cavemem.context import prose
from cavemem.store.model import Record

_LOOKING = frozenset(
    """ls cat head tail grep rg find fd which pwd wc echo printf sed awk tree stat file diff nl cd
    sleep test ps type""".split()  # noqa: SIM905
)
_VERBOSITY = ("-q", "-v", "-vv", "--verbose", "--quiet", "--no-header")
_LOOKING_GIT = ("git status", "git diff", "git log", "git show", "git branch", "git grep")


def command(record: Record) -> str:
    """Without what varies between two runs of one command: a leading `cd`, a trailing pager."""
    text = " ".join(str(record.fields.get("command", "")).split())
    if text.startswith("cd ") and " && " in text:
        text = text.partition(" && ")[2]
    for pager in (" | tail", " | head"):
        text = text.partition(pager)[0]
    return text.removesuffix(" 2>&1")


def gist(record: Record) -> str:
    """The command without flags that change only how much it prints."""
    words = command(record).split(" ")
    return " ".join(
        word for word in words if word not in _VERBOSITY and not word.startswith("--tb")
    )


def output(record: Record) -> str:
    start = record.fields.get("output_at")
    return record.text[start:] if isinstance(start, int) else ""


def only_looks(line: str) -> bool:
    changes = " > " in line or " >> " in line or " && " in line or line.startswith("sed -i")
    looks = os.path.basename(line.partition(" ")[0]) in _LOOKING or line.startswith(_LOOKING_GIT)
    return looks and not changes


def outcome(call: Record) -> str:
    """Tool output may be hostile, so it is only ever one short, quoted line."""
    printed = output(call)
    doubtful = call.fields.get("outcome") != "ok"
    excerpt = one_line(prose.error_line(printed) if doubtful else prose.last_line(printed), 130)
    return f"`{one_line(command(call), 70)}`" + (f' printed "{excerpt}"' if excerpt else "")
