"""Checking what a caller passes in."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

from cavemem.base.errors import CavememError
from cavemem.base.text import well_formed
from cavemem.privacy import secrets
from cavemem.privacy.gate import Gate
from cavemem.privacy.spans import drop_private
from cavemem.store.model import GLOBAL, KINDS, STATUSES, WRITTEN, kind_named

Group = Literal["unfinished", "waiting", "done", "old"]  # of tasks
MAX_RESULTS = 1000
MAX_FIELD_BYTES = 10_240
MAX_ITEMS = 100
# Each action of a review, and the status that it gives.
ACTIONS = {
    "confirm": "confirmed",
    "reject": "rejected",
    "deprecate": "deprecated",
    "resolve": "resolved",
}


class Filter(NamedTuple):
    """Which records or sessions a caller wants, as they typed it."""

    kind: str | None = None
    status: str | None = None
    since: str | None = None
    before: str | None = None
    file: str | None = None
    all_projects: bool = False
    ide: str | None = None
    session: str | None = None


class Selection(NamedTuple):
    """A session, or the records that hold a phrase. With neither, the workspace's project."""

    session: str = ""
    phrase: str = ""
    all_projects: bool = False
    session_project: int = GLOBAL  # if only the session's work in this project is meant


class Agent(NamedTuple):
    """A caller that can be misled by what it reads, so some of its writes wait for review."""

    session: str = ""  # where the IDE tells it


def checked_kind(name: str) -> str:
    kind = kind_named(name)
    if kind is None:
        raise CavememError(f"There is no type {name[:40]!r}. Choose: {', '.join(KINDS)}.")
    return kind


def checked_kinds(names: Iterable[str]) -> tuple[str, ...]:
    """With no names, the kinds that are saved explicitly."""
    return tuple(map(checked_kind, names)) or WRITTEN


def written_kind(name: str) -> str:
    kind = checked_kind(name)
    if kind not in WRITTEN:
        raise CavememError(f"A {kind} is captured, not written. Choose: {', '.join(WRITTEN)}.")
    return kind


def checked_status(name: str | None) -> str | None:
    if not name:
        return None
    if name.lower() not in STATUSES:
        raise CavememError(f"There is no status {name[:40]!r}. Choose: {', '.join(STATUSES)}.")
    return name.lower()


def checked_limit(limit: int | None, default: int) -> int:
    if limit is not None and limit < 1:
        raise CavememError(f"The limit must be at least 1, not {limit}.")
    return min(limit or default, MAX_RESULTS)


class FieldChecker:
    """Checks the fields of one write: it refuses secrets, and cuts what is too long."""

    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self.warnings: list[str] = []  # one for each cut

    def refuse_secrets(self, name: str, text: str) -> None:
        if not self._gate.masks:
            return
        visible = drop_private(well_formed(text))
        kind = secrets.kind_in(visible, self._gate.added_patterns)
        if self._gate.files and self._gate.files.mask(visible) != visible:
            kind = kind or "a value from an excluded file"
        if kind:
            raise CavememError(
                f"Refused: the {name} holds what looks like a secret ({kind}). Nothing was stored. "
                "Say where it is kept instead."
            )

    def text(self, name: str, given: str | None) -> str:
        if given is None:
            return ""
        self.refuse_secrets(name, given)
        data = self._gate.text(given).strip().encode()
        if len(data) > MAX_FIELD_BYTES:
            self.warnings.append(f"{name} was over 10 kB, and was truncated.")
        return data[:MAX_FIELD_BYTES].decode(errors="ignore")

    def texts(self, name: str, given: Iterable[str] | None) -> list[str]:
        items = list(given or ())
        if len(items) > MAX_ITEMS:
            self.warnings.append(f"{name} was truncated to {MAX_ITEMS} items.")
        checked = [self.text(name, item) for item in items[:MAX_ITEMS]]
        return [item for item in checked if item]

    def fields(self, given: Mapping[str, str | list[str] | None]) -> dict[str, Any]:
        """Return the fields that are not empty."""
        kept: dict[str, Any] = {}
        for name, value in given.items():
            if isinstance(value, list):
                kept[name] = self.texts(name, value)
            else:
                kept[name] = self.text(name, value)
        if kept.get("key") and kept.get("value"):
            self.refuse_secrets("value", f'{kept["key"]}="{kept["value"]}"')
        return {name: value for name, value in kept.items() if value}
