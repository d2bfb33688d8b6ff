"""The periods of `cavemem pause`. Past ones are kept, because no import may bring them in."""

import json
from typing import NamedTuple

from cavemem.base import clock, files
from cavemem.base.errors import CavememError
from cavemem.base.home import Home
from cavemem.base.project import Place
from cavemem.privacy.switches import (
    DISABLE_VARIABLE,
    PAUSES_FILE,
    disabled_by_environment,
    is_excluded,
    serves,
)

FORMAT = 1


class Pause(NamedTuple):
    start: int
    end: int  # clock.LAST until it is resumed
    root: str = ""  # of its project; empty for every project
    remote: str = ""

    def concerns(self, place: Place) -> bool:
        if not self.root or (self.remote and self.remote == place.remote):
            return True
        inside = self.root.replace("\\", "/").rstrip("/") + "/"
        return (place.root.replace("\\", "/") + "/").startswith(inside)

    def describe(self) -> str:
        where = f" in {self.root}" if self.root else ""
        if self.end == clock.LAST:
            return f"paused{where} until `cavemem resume`"
        return f"paused{where} until {clock.short(self.end)}"


class Pauses:
    """Raises CavememError if the file is broken, so that nothing is captured by mistake."""

    def __init__(self, home: Home) -> None:
        self._path = home.path(PAUSES_FILE)
        self._every = self._read()

    def covering(self, place: Place, ts: int, since: int | None = None) -> Pause | None:
        """A pause at that time, or at any time from `since` to then."""
        for pause in self._every:
            if pause.start <= ts and (since or ts) < pause.end and pause.concerns(place):
                return pause
        return None

    def is_on(self, place: Place) -> bool:
        return self.covering(place, clock.now()) is not None

    def running(self) -> list[Pause]:
        return [pause for pause in self._every if pause.end > clock.now()]

    def begin(self, place: Place | None, duration: int | None) -> Pause:
        """A pause of the same scope that is running ends here, so the new duration counts."""
        now = clock.now()
        pause = Pause(now, min(now + (duration or clock.LAST), clock.LAST))
        if place:
            pause = pause._replace(root=place.root, remote=place.remote)
        self._change([other for other in self.running() if other.root == pause.root], now, pause)
        return pause

    def end(self, place: Place | None) -> list[Pause]:
        """End a project's own pause, or with no project every pause. Returns those that ended."""
        ending = [pause for pause in self.running() if not place or pause.root == place.root]
        if ending:
            self._change(ending, clock.now())
        return ending

    def _change(self, ending: list[Pause], now: int, *added: Pause) -> None:
        with files.wait_for_lock(f"{self._path}.lock"):
            kept = [pause._replace(end=now) if pause in ending else pause for pause in self._read()]
            self._every = [*kept, *added]
            document = {"format": FORMAT, "pauses": [pause._asdict() for pause in self._every]}
            files.write_private(self._path, json.dumps(document, indent=1).encode())

    def _read(self) -> list[Pause]:
        try:
            with open(self._path, "rb") as file:
                rows = json.load(file)["pauses"]
            return [
                Pause(int(row["start"]), int(row["end"]), str(row["root"]), str(row["remote"]))
                for row in rows
            ]
        except FileNotFoundError:
            return []
        except (OSError, ValueError, TypeError, KeyError) as error:
            raise CavememError(
                f"{self._path} cannot be read ({error!r}), so nothing is captured or imported. "
                "Restore it, or delete it to forget every pause."
            ) from None


def why_off(home: Home, place: Place) -> str:
    """Why hooks do nothing in this place now. Empty if they work."""
    if disabled_by_environment():
        return f"{DISABLE_VARIABLE} is set"
    if is_excluded(home.settings["capture.excludeProjects"], place):
        return "capture.excludeProjects names this project"
    if not serves(home.settings, place):
        return "capture.enabled is false"
    pause = Pauses(home).covering(place, clock.now())
    return pause.describe() if pause else ""
