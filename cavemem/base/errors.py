"""Errors that are shown to people as they are."""


class CavememError(Exception):
    """A failure whose message names the cause and the remedy."""


class NotFound(CavememError):
    """No record, session or project has the given id or name."""
