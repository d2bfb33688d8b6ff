"""Which events may be stored: none that came while, or where, capture was off.

This also marks the sessions whose conversation holds more than is stored of it.
"""

import os
from functools import lru_cache, partial

from cavemem.base import clock, ids
from cavemem.base.home import Home
from cavemem.base.project import Place, is_absolute, locate
from cavemem.plugin.events import Event
from cavemem.privacy import marks, switches
from cavemem.privacy.spans import drop_private
from cavemem.store.model import Visit

_CACHED = 256
_SHORTEST_ID = 16  # shorter ones, such as `call_1`, repeat across sessions


def earliest(event: Event) -> int | None:
    """The earliest time at which it may have happened, if its own time is only a guess."""
    return None if event.kind == "rewind" else event.since


class Admission:
    """Give it each session's events in their order."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._off_until = lru_cache(_CACHED)(partial(marks.off_until, home))
        self._is_background = lru_cache(_CACHED)(partial(marks.is_background, home))
        self._locate = lru_cache(_CACHED)(locate)
        self._serves = lru_cache(_CACHED)(lambda place: switches.serves(home.settings, place))
        self._pauses = None
        if os.path.exists(home.path(switches.PAUSES_FILE)):
            from cavemem.privacy.pauses import Pauses

            self._pauses = Pauses(home)
        self._marked: set[str] = set()
        self._in_marked_turn: set[str] = set()  # sessions

    def watch_for_forks(self) -> None:
        """A fork's transcript repeats the events of a session that may have been off."""
        self._marked = marks.event_digests(self._home)

    def admits_live(self, event: Event, visit: Visit) -> bool:
        """For a hook. If capture is off, the session is marked, so that its transcript stays out too."""
        if self._is_another_programs(event):
            return False
        is_off = switches.disabled_by_environment() or not self._is_served(event, visit.place)
        if is_off:
            marks.note_off(self._home, event.session, event.id)
            return False
        marks.note_on(self._home, event.session)
        return self._passes_pauses(event, visit._replace(ts=clock.now()), clock.now())

    def admits_past(self, event: Event, visit: Visit) -> bool:
        """For an event from a transcript."""
        if self._is_another_programs(event):
            return False
        start = min(earliest(event) or visit.ts, visit.ts)
        if earliest(event) == 0:  # it has no time, so it stays out if anything of its session must
            was_paused = marks.first_gap(self._home, event.session, (marks.PAUSED,)) < clock.LAST
            if was_paused or self._off_until(event.session):
                return False
        if start < self._off_until(event.session) or not self._serves(visit.place):
            return False
        if self._is_in_a_marked_turn(event) or not self._is_served(event, visit.place):
            self._note_gap(event, visit.session, start, is_pause=False)
            return False
        return self._passes_pauses(event, visit, start)

    def _is_another_programs(self, event: Event) -> bool:
        if event.author == "program":
            marks.note_background(self._home, event.session)
            self._is_background.cache_clear()
        return self._is_background(event.session)

    def _is_served(self, event: Event, place: Place) -> bool:
        """All roots of a workspace must be captured. A folder that is only visited must not be excluded."""
        if not all(map(self._serves, [place, *map(self._locate, event.roots)])):
            return False
        excluded = self._home.settings["capture.excludeProjects"]
        return not (
            excluded and any(switches.is_excluded(excluded, one) for one in self._visited(event))
        )

    def _visited(self, event: Event) -> list[Place]:
        if event.launch_folder and event.cwd != event.launch_folder and is_absolute(event.cwd):
            return [self._locate(event.cwd)]
        return []

    def _passes_pauses(self, event: Event, visit: Visit, start: int) -> bool:
        places = [visit.place, *map(self._locate, event.roots), *self._visited(event)]
        if self._pauses and any(self._pauses.covering(at, visit.ts, start) for at in places):
            self._note_gap(event, visit.session, start, is_pause=True)
            return False
        said = event.tool.output if event.tool else event.text
        if event.kind != "summary" and drop_private(said) != said:
            self._note_gap(event, visit.session, start, is_pause=False)
        return True

    def _note_gap(self, event: Event, session: str, ts: int, is_pause: bool) -> None:
        if event.text or event.tool:
            marks.note_gap(self._home, session, marks.PAUSED if is_pause else marks.PRIVATE, ts)

    def _is_in_a_marked_turn(self, event: Event) -> bool:
        if not self._marked or self._off_until(event.session):
            return False
        if len(event.id) >= _SHORTEST_ID and ids.slug(event.id) in self._marked:
            self._in_marked_turn.add(event.session)
        elif event.kind == "prompt":
            self._in_marked_turn.discard(event.session)
        return event.session in self._in_marked_turn
