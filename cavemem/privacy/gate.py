"""Redaction, which all text passes before the database, the spool, the log or a provider."""

from functools import lru_cache

from cavemem.base.light_typing import Any
from cavemem.base.settings import Settings
from cavemem.base.text import well_formed
from cavemem.privacy import secrets
from cavemem.privacy.excluded import Exclusions
from cavemem.privacy.spans import drop_private

_CACHED_WORDS = 256
_WORD = 12  # characters


class Gate:
    def __init__(self, settings: Settings) -> None:
        self._redact: bool = settings["privacy.redactSecrets"]
        self.exclusions = Exclusions(settings["privacy.excludePatterns"])
        self._word = lru_cache(_CACHED_WORDS)(self.text)  # the same few come in every record

    def text(self, text: str) -> str:
        """Call this before cutting: half a key matches no pattern."""
        if not text:
            return text
        text = drop_private(well_formed(text))
        return secrets.mask(text) if self._redact else text

    def data(self, value: Any, key: str = "") -> Any:
        """The same for each string in JSON-like data, where a key such as `password` counts."""
        if isinstance(value, str):
            value = self._word(value) if len(value) <= _WORD else self.text(value)
            if self._redact and key and secrets.is_named_secret(key, value):
                return "[redacted secret]"
            return value
        if isinstance(value, dict):
            return {self._word(str(k)): self.data(v, str(k)) for k, v in value.items()}
        if isinstance(value, list | tuple):
            return [self.data(item) for item in value]
        return value
