"""Reading and writing settings.json. Reading never raises: hooks go on whatever it holds."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from cavemem.base import files
from cavemem.base.errors import CavememError
from cavemem.base.setting_specs import SECRET_KEYS, SPECS, TEXT

_NPM_KEY = "ides"  # only the npm package writes it
_SALVAGED_LISTS = (
    "privacy.excludePatterns",
    "privacy.secretPatterns",
    "capture.excludeProjects",
    "capture.includeProjects",
)
_SECTIONS = {key.partition(".")[0] for key in SPECS if "." in key}


class Settings:
    def __init__(self, path: str) -> None:
        self.path = path
        self.broken = ""  # why the file cannot be read at all
        self.invalid: list[str] = []  # values in whose place the default is used
        self.unknown: list[str] = []
        self._values: dict[str, Any] = {}
        for key, value in _flatten(self._read()):
            self._accept(key, value)

    def __getitem__(self, key: str) -> Any:
        if key in self._values:
            return self._values[key]
        return _spec(key)[0]

    def shown(self, key: str) -> Any:
        if key in SECRET_KEYS and self[key]:
            return "(set)"
        return self[key]

    def require_readable(self) -> None:
        if self.broken:
            raise CavememError(f"{self.broken}. Fix the file, or delete it to use the defaults.")

    def set(self, key: str, typed: str, check: Callable[[Any], None] = lambda value: None) -> None:
        """Store what a person typed: JSON if it parses, else text. `check` may refuse the value."""
        rule = _spec(key)[1]
        value: Any = typed
        with suppress(ValueError):
            parsed = json.loads(typed)
            if rule is not TEXT or isinstance(parsed, str):
                value = parsed
        if not rule[1](value):
            raise CavememError(f"{key} must be {rule[0]}, not {typed!r}.")
        check(value)
        with self._editing() as document:
            document.pop(key, None)
            section, _, leaf = key.rpartition(".")
            if not section:
                document[leaf] = value
            elif isinstance(document.get(section), dict):
                document[section][leaf] = value
            else:
                document[section] = {leaf: value}
        self._values[key] = value

    def unset(self, key: str) -> None:
        """Go back to the default. A key that we do not know can be removed too."""
        if key not in self.unknown:
            _spec(key)
        with self._editing() as document:
            document.pop(key, None)
            section, _, leaf = key.rpartition(".")
            if isinstance(document.get(section), dict):
                document[section].pop(leaf, None)
                if not document[section]:
                    del document[section]
        self._values.pop(key, None)

    @contextmanager
    def _editing(self) -> Iterator[dict[str, Any]]:
        with files.wait_for_lock(f"{self.path}.lock"):
            document = self._read()
            self.require_readable()
            yield document
            files.write_private(self.path, json.dumps(document, indent=2).encode() + b"\n")

    def _read(self) -> dict[str, Any]:
        data = b""
        try:
            data = files.read(self.path)
            document = json.loads(data) if data.strip() else {}
            if isinstance(document, dict):
                return document
            self.broken = f"{self.path} must hold a JSON object"
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except (OSError, ValueError, RecursionError) as error:
            self.broken = f"{self.path} cannot be read: {error}"
        return _salvage(data.decode("utf-8", "replace"))

    def _accept(self, key: str, value: Any) -> None:
        if key in _SECTIONS:
            self.invalid.append(f"{key} must be an object of settings")
        elif key not in SPECS:
            if key != _NPM_KEY:
                self.unknown.append(key)
        elif SPECS[key][1][1](value):
            self._values[key] = value
        elif value is not None:
            self.invalid.append(f"{key} must be {SPECS[key][1][0]}")
            self._accept_what_protects(key, value)

    def _accept_what_protects(self, key: str, value: Any) -> None:
        """Falling back to the default would store what the user clearly meant to keep out."""
        default, (_, is_valid), _ = SPECS[key]
        if key == "capture.enabled":
            self._values[key] = str(value).strip().lower() in ("true", "yes", "on", "1")
        elif isinstance(default, list):
            items = value if isinstance(value, list) else [value]
            self._values[key] = [item for item in items if is_valid([item])]


def _spec(key: str) -> tuple[Any, Any, str]:
    if key not in SPECS:
        from difflib import get_close_matches

        in_a_section = [known for known in SPECS if known.endswith(f".{key}")]
        near = in_a_section or get_close_matches(key, SPECS, 1)
        hint = f" Did you mean {' or '.join(near)}?" if near else ""
        raise CavememError(f"There is no setting {key!r}.{hint} `cavemem config show` lists them.")
    return SPECS[key]


def _flatten(document: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in document.items():
        if key in _SECTIONS and isinstance(value, dict):
            yield from ((f"{key}.{leaf}", inner) for leaf, inner in value.items())
        else:
            yield key, value


def _unescaped(quoted: str) -> str:
    """A single backslash, as in a pattern or a Windows path, may be why the file does not parse."""
    return re.sub(r'\\(["\\/])', r"\1", quoted[1:-1])


def _salvage(text: str) -> dict[str, Any]:
    """From a file that does not parse, the settings whose loss would leak or misplace data."""
    string = r'"(?:[^"\\\n]|\\.)*"'
    found: dict[str, Any] = {}
    for key in _SALVAGED_LISTS:
        if listed := re.search(rf'{key.partition(".")[2]}"\s*:\s*\[((?:{string}|[^\]"])*)', text):
            found[key] = list(map(_unescaped, re.findall(string, listed[1])))
    if folder := re.search(rf'"dataDir"\s*:\s*({string})', text):
        found["dataDir"] = _unescaped(folder[1])
    if re.search(r'(?i)enabled"\s*:\s*"?(?:false|no|off|0)', text):
        found["capture.enabled"] = False
    return found
