"""The config files of one run, each read once. This is what adapters see as `Configs`."""

import os
from pathlib import Path
from typing import Any

from cavemem.install import data, recognise
from cavemem.install.document import ConfigError, Document
from cavemem.plugin.configs import ConfigFile, Keys


class OpenConfigs:
    def __init__(self) -> None:
        self._documents: dict[str, Document] = {}

    def open(self, path: Path, format_name: str) -> Document:
        real = os.path.realpath(path)
        if real not in self._documents:
            self._documents[real] = Document(path, format_name)
        return self._documents[real]

    def edited(self) -> list[Document]:
        return [found for found in self._documents.values() if found.is_edited]

    def get(self, file: ConfigFile, *keys: str | int, default: Any = None) -> Any:
        try:
            value = self.open(file.path, file.format).get(keys)
        except ConfigError:
            return default
        fits = default is None or isinstance(value, type(default))
        return value if fits and value is not data.MISSING else default

    def exists(self, path: Path) -> bool:
        return os.path.exists(path)

    def our_hook(self, file: ConfigFile, *keys: str) -> Keys | None:
        return next(recognise.in_list(self.get(file, *keys), recognise.is_ours), None)
