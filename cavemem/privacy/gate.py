"""Redaction, which all text passes before the database, the spool, the log or a provider."""

import os
from functools import cached_property, lru_cache
from typing import Any

from cavemem.base.project import Place
from cavemem.base.settings import Settings
from cavemem.base.text import head_and_tail, well_formed
from cavemem.privacy import secrets
from cavemem.privacy.excluded import Exclusions
from cavemem.privacy.secret_files import SecretFiles
from cavemem.privacy.spans import drop_private

_CACHED_TEXTS = 1024
_CACHED_PLACES = 16
_SHORT = 300  # characters; the same names, paths and commands come again and again
_MARGIN = 8000  # longer than any secret, and than the way from a secret to its sign
_MAX_SHRINKAGE = 1000  # if masks save more than this, the margin itself would be kept


class Gate:
    def __init__(
        self,
        settings: Settings,
        masks: bool | None = None,
        files: SecretFiles | None = None,
        learns: bool = True,
    ) -> None:
        """`masks` overrules the settings, as for text that leaves the machine.

        Unless it `learns`, what it gives does not depend on the tool calls that it has seen.
        """
        self._learns = learns
        self.masks: bool = settings["privacy.redactSecrets"] if masks is None else masks
        self._settings = settings
        self.exclusions: Exclusions = files.exclusions if files else Exclusions.of(settings)
        self.files = files
        self._short = lru_cache(_CACHED_TEXTS)(self._redacted)
        self.at = lru_cache(_CACHED_PLACES)(self._at)

    def _at(self, place: Place, cwd: str = "", is_live: bool = False) -> "Gate":
        """The gate for text from a checkout, which also masks the secrets of its excluded files."""
        if not (self.masks and place.worktree):
            return self
        folders = (place.worktree, place.root, cwd)
        files = SecretFiles(os.path.dirname(self._settings.path), folders, self.exclusions, is_live)
        return Gate(self._settings, True, files, self._learns)

    @cached_property
    def added_patterns(self) -> list[secrets.AddedPattern]:
        return secrets.added_patterns(self._settings)

    def text(self, text: str) -> str:
        """Call this before cutting: half a key matches no pattern."""
        return self._short(text) if len(text) <= _SHORT else self._redacted(text)

    def shortened(self, text: str, limit: int) -> str:
        """The text's two ends, with no secret cut in half. Redact the result too, as `clear` does."""
        text = drop_private(text)
        if len(text) <= limit:
            return text
        reach = limit // 2 + _MARGIN
        if len(text) > 2 * reach:  # the middle goes anyway
            head, tail = self.text(text[:reach]), self.text(text[-reach:])
            if min(len(head), len(tail)) > reach - _MAX_SHRINKAGE:
                return head_and_tail(head + text[reach:-reach] + tail, limit)
        return head_and_tail(self.text(text), limit)

    def data(self, value: Any, key: str = "") -> Any:
        """The same for each string in JSON-like data, where a key such as `password` counts."""
        if isinstance(value, str):
            value = self.text(value)
            if self.masks and key and secrets.is_named_secret(key, value):
                return f"{secrets.MASK}secret]"
            return value
        if isinstance(value, dict):
            return {self.text(str(k)): self.data(v, str(k)) for k, v in value.items()}
        if isinstance(value, list | tuple):
            return [self.data(item, key) for item in value]
        return value

    def mask(self, text: str) -> str:
        """Mask secrets, even if the settings say to store them."""
        if self.files:
            text = self.files.mask(text)
        return secrets.mask(text, self.added_patterns)

    def note_shown(self, paths: list[str], content: str) -> None:
        """A tool call has shown or written these excluded files."""
        if self.files and self._learns:
            self.files.note_shown(paths, content)
            self.clear_cache()

    @property
    def learned(self) -> set[str]:
        """The values of excluded files that tool calls have shown."""
        return self.files.shown if self.files else set()

    def clear_cache(self) -> None:
        self._short.cache_clear()

    def _redacted(self, text: str) -> str:
        text = drop_private(well_formed(text))
        return self.mask(text) if self.masks else text
