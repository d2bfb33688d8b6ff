"""An import's transactions: long enough to be fast, and never in the way of another writer."""

import math
import time
from contextlib import ExitStack
from typing import Any

from cavemem.store import Store

_TRANSACTION_SECONDS = 0.5
_SHORT_TRANSACTION_SECONDS = 0.04  # while an agent is at work, so that a commit is quick
_AT_WORK_SECONDS = 60.0
_LOOKING_SECONDS = 0.002
_PAUSE_SECONDS = 0.03  # longer than a waiting writer sleeps between two tries


class Pacer:
    def __init__(self) -> None:
        self._current: Store | None = None
        self._transaction, self._importing = ExitStack(), ExitStack()
        self._next_look = self._commit_at = 0.0
        self._wanted_at = -math.inf

    def use(self, store: Store) -> Store:
        """Begin a transaction on the store, or go on with its open one.

        This commits now and then, and at once if a hook or a command wants to write.
        """
        now = time.monotonic()
        if store is self._current and now < self._next_look:
            return store
        self._next_look = now + _LOOKING_SECONDS
        if store is self._current and not store.is_lock_wanted():
            if now < self._commit_at:
                return store
            self._transaction.close()
            store.catch_up()  # what hooks have spooled meanwhile
        if store is self._current and store.is_lock_wanted():
            self.commit()
            self._wanted_at = now
            time.sleep(_PAUSE_SECONDS)
        if store is not self._current:
            self.commit()
        self._transaction.enter_context(store.bulk_transaction())
        if store is not self._current:  # only now, so that it could ask another import for the lock
            self._importing.enter_context(store.importing())
        is_at_work = now - self._wanted_at < _AT_WORK_SECONDS
        length = _SHORT_TRANSACTION_SECONDS if is_at_work else _TRANSACTION_SECONDS
        self._current, self._commit_at = store, time.monotonic() + length
        return store

    def commit(self) -> None:
        self._current = None
        with self._importing:
            self._transaction.close()

    def end(self, *failure: Any) -> None:
        """Commit, or with an exception's details roll back."""
        with self._importing:
            self._transaction.__exit__(*failure)
