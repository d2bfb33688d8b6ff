"""What a stored shell command ran, and what it printed."""

import os

from cavemem.base.text import one_line
from cavemem.store.model import Record
from cavemem.store.steps import Command

_LOOKING = frozenset(
    """ls cat head tail grep rg find fd which pwd wc echo printf sed awk tree stat file diff nl cd
    sleep test ps type""".split()
)
_VERBOSITY = ("-q", "-v", "-vv", "--verbose", "--quiet", "--no-header")
_LOOKING_GIT = ("git status", "git diff", "git log", "git show", "git branch", "git grep")
_COMMAND_WIDTH = 70


def command(record: Record) -> str:
    """The command without what varies between two runs of it: a leading `cd`, a trailing pager."""
    if not isinstance(record.step, Command):
        return ""
    text = " ".join(record.step.line.split())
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


def only_looks(line: str) -> bool:
    changes = " > " in line or " >> " in line or " && " in line or line.startswith("sed -i")
    looks = os.path.basename(line.partition(" ")[0]) in _LOOKING or line.startswith(_LOOKING_GIT)
    return looks and not changes


def quoted(record: Record) -> str:
    return f"`{one_line(command(record), _COMMAND_WIDTH)}`"
