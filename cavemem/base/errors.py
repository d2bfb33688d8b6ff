"""Errors that are shown to people as they are."""


class CavememError(Exception):
    """A failure whose message names the cause and the remedy."""
