"""Telling which program has called a hook that was registered for another."""

import json
import os
from contextlib import suppress

from cavemem.base import files
from cavemem.base.home import Home
from cavemem.plugin import codecs, unknown_ide
from cavemem.plugin.codecs import Codec
from cavemem.plugin.events import Payload

UNKNOWN = "unknown"


def identify(home: Home, payload: Payload) -> str:
    """The one adapter that claims the payload. If none does, or several do, nothing is guessed."""
    claims = []
    for ide, module in codecs.modules(home.folder).items():
        with suppress(Exception):  # a broken adapter claims nothing
            is_caller = getattr(codecs.load(module), "is_caller", None)
            if is_caller and is_caller(payload, os.environ):
                claims.append(ide)
    if len(claims) == 1:
        return claims[0]
    return UNKNOWN


def codec(home: Home, ide: str) -> Codec:
    if codecs.modules(home.folder).get(ide):
        return codecs.codec(home.folder, ide)
    return codecs.load(unknown_ide.__name__)


def has_own_hook(home: Home, ide: str, event: str) -> bool:
    """Whether the IDE delivers this event a second time, to a hook that was installed for it."""
    for config in _installed_files(home, ide):
        with suppress(OSError):
            text = files.read(config).lower()  # an IDE may spell one event in two ways
            if b"cavemem-hook" in text and event.lower().encode() in text:
                return True
    return False


def _installed_files(home: Home, ide: str) -> list[str]:
    paths: list[str] = []
    for name in files.names_in(home.path("receipts", ide)):
        if name.startswith("user-"):
            with suppress(OSError, ValueError, LookupError):
                paths += json.loads(files.read(home.path("receipts", ide, name)))["files"]
    return paths
