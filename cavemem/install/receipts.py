"""What an install did, so that uninstall can be its exact inverse."""

import json
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from cavemem.base import files
from cavemem.base.errors import CavememError
from cavemem.install import recognise
from cavemem.install.splices import Splice
from cavemem.plugin.configs import Keys

FORMAT = 1
ClaimKind = Literal["entry", "item", "default", "removed", "dropped", "file", "block"]


@dataclass
class Claim:
    """One place that we changed."""

    kind: ClaimKind
    keys: Keys
    value: Any = None  # what we put there
    previous: list[Any] = field(default_factory=list)  # what it replaced, if anything

    @cached_property
    def slot(self) -> str:
        """The same across installs, though the value may change."""
        identity = None
        if self.kind == "item" and recognise.matcher(self.keys, self.value):
            identity = recognise.shared_list_event(self.keys, self.value)
        elif self.kind in ("item", "block"):
            identity = self.value
        return json.dumps([self.kind, self.keys, identity])


@dataclass
class FileReceipt:
    format: str
    existed: bool
    claims: list[Claim] = field(default_factory=list)
    containers: list[Keys] = field(default_factory=list)  # maps and lists that we made
    journal: list[Splice] = field(default_factory=list)


@dataclass
class Receipt:
    hook_program: str = ""
    overrides: dict[str, str] = field(default_factory=dict)
    trust: bool = False
    tool_set: str = "default"
    adopted: bool = False  # our entries were there already, from an install whose receipt is lost
    folders: list[str] = field(default_factory=list)  # that we made
    files: dict[str, FileReceipt] = field(default_factory=dict)
    version: str = ""  # of the cavemem that last installed
    installed_at: int = 0  # the first time, in epoch milliseconds


def load(path: Path) -> Receipt | None:
    """A damaged receipt counts as lost: our entries are then known by their command."""
    try:
        raw = json.loads(files.read(path))
        if raw.pop("format") > FORMAT:
            raise CavememError(f"{path} was written by a newer cavemem. Upgrade cavemem.")
        raw.setdefault("installed_at", path.stat().st_mtime_ns // 1_000_000)
        return Receipt(**raw | {"files": {name: _file(f) for name, f in raw["files"].items()}})
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        return None


def save(path: Path, receipt: Receipt | None) -> None:
    if receipt is None:
        files.remove(str(path))
    else:
        text = json.dumps({"format": FORMAT, **asdict(receipt)}, indent=1, default=str)
        files.write_private(str(path), text.encode())


def _file(raw: dict[str, Any]) -> FileReceipt:
    return FileReceipt(
        raw["format"],
        raw["existed"],
        [Claim(**claim | {"keys": tuple(claim["keys"])}) for claim in raw["claims"]],
        [tuple(keys) for keys in raw["containers"]],
        [Splice(*splice) for splice in raw["journal"]],
    )
