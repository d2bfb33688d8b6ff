"""Masking the secrets of a checkout's excluded files, wherever else they appear.

Each process reads the files anew, and keeps their values only in memory. A hook has time to look
into few folders, so an index lists the files that lie deeper or outside. It also holds fingerprints
of the secrets that have been in a conversation.
"""

import json
import os
import re
import time
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from cavemem.base import files, ids
from cavemem.base.text import decoded
from cavemem.privacy.excluded import Exclusions
from cavemem.privacy.secrets import MASK

if TYPE_CHECKING:  # these load only in a checkout that has such files
    from cavemem.privacy.fingerprints import Fingerprint

FOLDER = "secret-files"
_NEAR_FOLDERS, _ALL_FOLDERS = 16, 3000
_MAX_ENTRIES = 2000  # of one folder
_MAX_FILES = 60
_MAX_BYTES = 64_000  # of one file
_MAX_FINGERPRINTS = 100
_MAX_NEW_FINGERPRINTS = 8  # for one event
_SEARCH_SECONDS = 600  # between two searches of all folders
_LONG = 12  # characters of a secret that is masked even inside a longer word
_NOT_SEARCHED = frozenset(
    ".git node_modules .venv venv __pycache__ site-packages target vendor dist build .cache".split()
)
_TEMPLATES = (".example", ".sample", ".template", ".dist", ".pub")


def index_path(home_folder: str, worktree: str) -> str:
    return os.path.join(home_folder, FOLDER, f"{ids.slug(worktree)}.json")


class SecretFiles:
    def __init__(
        self, home_folder: str, folders: tuple[str, ...], exclusions: Exclusions, is_live: bool
    ) -> None:
        """`folders` begin with the worktree. Only a live session's hook writes the index."""
        self._folders = [folder for folder in dict.fromkeys(folders) if os.path.isabs(folder)]
        self._index_path = index_path(home_folder, folders[0])
        self.exclusions = exclusions
        self._is_live = is_live
        self.shown: set[str] = set()  # the values that tool calls have shown
        self._tried: dict[str, bool] = {}
        self._listed: list[str] = []
        self._fingerprints: list[Fingerprint] = []
        self._read_index()

    def mask(self, text: str) -> str:
        found = [value for value in self._values if value in text]
        if found:
            found = self._secrets_among(found)
            self._remember(found)
        if self._fingerprints:
            from cavemem.privacy.fingerprints import secrets_in

            self._tried.update(dict.fromkeys(found, True))
            found += secrets_in(text, self._fingerprints, self._tried)
        for secret in sorted(set(found), key=len, reverse=True):
            if len(secret) >= _LONG:
                text = text.replace(secret, f"{MASK}secret]")
            else:
                text = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", f"{MASK}secret]", text)
        return text

    def note_shown(self, paths: list[str], content: str) -> None:
        """A tool call has shown or written these excluded files, which may be on another machine."""
        paths = [path for path in paths if not path.lower().endswith(_TEMPLATES)]
        if not paths:
            return
        shown = self._learn(content)
        on_disk = [path for path in paths if os.path.isfile(path)]
        self.shown.update(shown, *(self._learn(_content(path)) for path in on_disk))
        if self._is_live and not set(on_disk) <= {*self._listed, *self._near}:
            self._listed = list(dict.fromkeys([*on_disk, *self._listed]))[:_MAX_FILES]
            self._write_index()
        self._remember(self._secrets_among(shown))

    def search_if_due(self) -> None:
        """Look into all folders, unless that was done lately, or there are few."""
        with suppress(OSError):
            if abs(time.time() - os.path.getmtime(self._index_path)) < _SEARCH_SECONDS:
                return
        found, folders = self._search(_ALL_FOLDERS)
        if folders > _NEAR_FOLDERS:
            self._listed = list(dict.fromkeys([*filter(os.path.isfile, self._listed), *found]))
            self._write_index()

    @cached_property
    def _near(self) -> list[str]:
        return self._search(_NEAR_FOLDERS if self._is_live else _ALL_FOLDERS)[0]

    @cached_property
    def _values(self) -> dict[str, set[str]]:
        """Each value that may be a secret, with the names that it has."""
        found: dict[str, set[str]] = {}
        for path in list(dict.fromkeys([*self._near, *self._listed]))[:_MAX_FILES]:
            _add_values(found, _content(path))
        return found

    def _learn(self, content: str) -> list[str]:
        return _add_values(self._values, content[:_MAX_BYTES])

    def _secrets_among(self, values: Iterable[str]) -> list[str]:
        from cavemem.privacy.file_values import is_secret

        project = os.path.basename(self._folders[0]).lower() if self._folders else ""
        secrets = []
        for value in values:
            verdicts = [is_secret(name, value) for name in self._values[value]]
            # A password that is also the name of the user, the database or the project hides nothing.
            is_a_name = value.isalpha() and (not all(verdicts) or value.lower() == project)
            if any(verdicts) and not is_a_name:
                secrets.append(value)
        return secrets

    def _remember(self, secrets: list[str]) -> None:
        if not (secrets and self._is_live):
            return
        from cavemem.privacy import fingerprints

        known = {fingerprint.outline for fingerprint in self._fingerprints}
        new = [secret for secret in secrets if fingerprints.outline(secret) not in known]
        new = list(filter(fingerprints.can_have_one, new))[:_MAX_NEW_FINGERPRINTS]
        if new:
            self._fingerprints = [*map(fingerprints.of, new), *self._fingerprints][
                :_MAX_FINGERPRINTS
            ]
            self._write_index()

    def _search(self, limit: int) -> tuple[list[str], int]:
        """The excluded files, the nearest first, and the number of folders that were seen."""
        found = []
        waiting, seen = deque(self._folders), set(self._folders)
        for _ in range(limit):
            if not waiting:
                break
            folder = waiting.popleft()
            names, subfolders = _entries(folder)
            waiting.extend(path for path in subfolders if path not in seen)
            seen.update(subfolders)
            if self.exclusions.may_occur_in(f"{folder}/ {' '.join(names)}"):
                paths = (os.path.join(folder, name) for name in names)
                found += [path for path in paths if self._is_a_source(path)]
        return found[:_MAX_FILES], len(seen)

    def _is_a_source(self, path: str) -> bool:
        exclusions = self.exclusions
        if path.lower().endswith(_TEMPLATES) or not exclusions.may_occur_in(path):
            return False
        return exclusions.covers(path, self._folders[0])

    def _read_index(self) -> None:
        with suppress(OSError, ValueError, TypeError, LookupError):  # it is made anew
            index = json.loads(files.read(self._index_path))
            self._listed = [os.path.join(self._folders[0], name) for name in index["files"]]
            if index["fingerprints"]:
                from cavemem.privacy.fingerprints import Fingerprint

                self._fingerprints = [Fingerprint(*map(str, row)) for row in index["fingerprints"]]

    def _write_index(self) -> None:
        if not self._folders:
            return
        names = [path.removeprefix(os.path.join(self._folders[0], "")) for path in self._listed]
        index = {"files": names[:_MAX_FILES], "fingerprints": self._fingerprints}
        with suppress(OSError):  # a full disk must not cost the event
            files.write_private(self._index_path, json.dumps(index).encode())


def _entries(folder: str) -> tuple[list[str], list[str]]:
    """The names of its files, and the paths of its subfolders."""
    names, subfolders = [], []
    with suppress(OSError, ValueError), os.scandir(folder) as entries:
        for entry in islice(entries, _MAX_ENTRIES):
            if not entry.is_dir(follow_symlinks=False):
                names.append(entry.name)
            elif entry.name not in _NOT_SEARCHED:
                subfolders.append(entry.path)
    return names, sorted(subfolders)


def _content(path: str) -> str:
    with suppress(OSError, ValueError):
        if os.path.isfile(path):  # a password manager may serve `.env` as a pipe, which would block
            with open(path, "rb") as file:
                return decoded(file.read(_MAX_BYTES))
    return ""


def _add_values(values: dict[str, set[str]], content: str) -> list[str]:
    from cavemem.privacy.file_values import named_values

    added = []
    for name, value in named_values(content):
        values.setdefault(value, set()).add(name)
        added.append(value)
    return list(dict.fromkeys(added))
