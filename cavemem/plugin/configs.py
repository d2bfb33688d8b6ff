"""Naming a config file and its format, and reading one."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Protocol

Keys = tuple[str | int, ...]  # the way to a value: names in maps, positions in lists


@dataclass(frozen=True)
class ConfigFile:
    path: Path
    format: ClassVar[str]


@dataclass(frozen=True)
class Json(ConfigFile):
    """The flags say what the IDE itself accepts. We edit the rest too, but warn of it."""

    comments: bool = False
    trailing_commas: bool = False
    bom: bool = True
    format = "json"


@dataclass(frozen=True)
class Toml(ConfigFile):
    format = "toml"


@dataclass(frozen=True)
class Yaml(ConfigFile):
    format = "yaml"


class Configs(Protocol):
    """Read-only view of config files, with every change yielded so far already applied."""

    def get(self, file: ConfigFile, *keys: str | int, default: Any = None) -> Any:
        """The value; `default` if it is missing, unreadable or not of the default's type."""

    def exists(self, path: Path) -> bool: ...

    def our_hook(self, file: ConfigFile, *keys: str) -> Keys | None:
        """The way from this list to cavemem's hook in it, such as `(1, "hooks", 0)`."""
