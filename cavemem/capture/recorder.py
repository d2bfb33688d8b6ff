"""Storing an event without ever making the IDE wait: in the database, or else in the spool."""

import os
from contextlib import suppress

from cavemem.base import files, log
from cavemem.base.errors import CavememError
from cavemem.base.home import Home
from cavemem.base.text import one_line
from cavemem.privacy import secrets
from cavemem.store import database, events, spool
from cavemem.store.model import Cleared, Visit

_LOCK_WAIT = 0.15  # seconds
_DRAIN_TIME = 0.15
_MAX_MARKS = 100
LOST_SUFFIX = ".lost"


def log_failure(home: Home, source: str, error: BaseException) -> None:
    """Doctor counts these. A message may quote the payload, so it is masked and cut."""
    known = isinstance(error, CavememError)
    message = str(error) if known else f"{type(error).__name__}: {error}"
    if isinstance(error, UnicodeError):
        message = type(error).__name__
    log.write(home, "error", one_line(source, 80), one_line(secrets.mask(message), 400))


class Recorder:
    def __init__(self, home: Home, source: str) -> None:
        self._home = home
        self._source = source
        self.db: database.Database | None = None

    def record(self, visit: Visit, draft: Cleared | None) -> events.Filed | None:
        """None if the event had to go to the spool."""
        try:
            self.db = self.db or database.connect(self._home.database, _LOCK_WAIT)
            spool.drain(self.db, self._home.spool, _DRAIN_TIME)
            with database.transaction(self.db):
                return events.file(self.db, visit, draft)
        except Exception as error:
            if not database.is_busy(error):
                waits = f"{self._home.database}: {error}; the event goes to the spool"
                log_failure(self._home, self._source, CavememError(waits))
        try:
            spool.put(self._home.spool, visit, draft)
        except (OSError, CavememError):
            self._mark_loss()
            raise
        return None

    def _mark_loss(self) -> None:
        """An empty file needs no free block, so doctor learns of this even when the log cannot."""
        if len(spool.waiting(self._home.folder, LOST_SUFFIX)) < _MAX_MARKS:
            with suppress(OSError):
                os.close(
                    files.private_opener(
                        self._home.path(os.urandom(4).hex() + LOST_SUFFIX), os.O_CREAT
                    )
                )

    def close(self) -> None:
        if self.db:
            self.db.close()
