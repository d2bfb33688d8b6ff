"""Errors that are shown to people as they are."""


class CavememError(Exception):
    """A failure whose message names the cause and the remedy."""


class NotFound(CavememError):
    """No record, session or project has the given id or name."""


class UnknownProject(NotFound):
    """No project has the given name."""


class Outdated(CavememError):
    """What the caller wants to change is no longer as they saw it."""


class StoreError(CavememError):
    """The store cannot be read or written."""


class StoreBusy(StoreError):
    """Another process holds the store. The same call may succeed later."""


class StoreDamaged(StoreError):
    """The store's file needs a repair."""

    def __init__(self, path: str, reason: str) -> None:
        super().__init__(f"{path} is damaged: {reason}. Run `cavemem doctor --fix`.")
        self.reason = reason


class OldFormat(StoreError):
    """The store must be upgraded before this version can use it."""
