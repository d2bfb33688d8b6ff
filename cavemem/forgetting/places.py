"""The files beside the stores that can hold a record's text. `forget` and `redact` both clean them."""

import json
import mmap
import os
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import NamedTuple

from cavemem.base import files, log
from cavemem.base.home import Home
from cavemem.privacy import secret_files
from cavemem.store import backups, spool

_UUID = rb"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_ESCAPE = r"(?:\\u[0-9a-f]{4})+|\\[nrt\"\\]"


class Places(NamedTuple):
    """Those of every store, since `init` moves records from one store to another."""

    upgrade_backups: list[str]
    damaged_stores: list[str]
    broken_events: list[str]  # the spool's other events are stored before anything is cleaned
    logs: list[str]
    indexes: list[str]  # of excluded files, whose names may say something too

    @classmethod
    def of(cls, home: Home) -> "Places":
        folder = home.path(secret_files.FOLDER)
        indexes = [os.path.join(folder, name) for name in files.names_in(folder)]
        found = cls([], [], [], [log.path(home), log.path(home) + ".1"], indexes)
        for each in home.every_store():
            found.upgrade_backups.extend(backups.from_upgrades(each.database))
            found.damaged_stores.extend(backups.from_repairs(each.database))
            found.broken_events.extend(spool.damaged(each) + spool.unfinished(each))
        return found

    def backups_to_delete(self, uuids: Collection[str], phrase: str = "") -> list[str]:
        """A damaged store may be the only copy of other records, so it stays if it has none of these."""
        damaged = [path for path in self.damaged_stores if _holds(path, uuids, phrase)]
        return self.upgrade_backups + damaged

    def rewrite_logs(self, cleaned: Callable[[str], str]) -> None:
        for path in filter(os.path.isfile, self.logs):
            old = files.read(path).decode(errors="replace").splitlines()
            new = [_with_clean_message(line, cleaned) for line in old]
            if new != old:
                files.write_private(path, "".join(f"{line}\n" for line in new).encode())


def delete_if(holds_the_text: Callable[[str], bool], paths: list[str]) -> None:
    """For files of JSON, which may be torn."""
    for path in paths:
        with suppress(FileNotFoundError):  # a hook was still writing it
            written = files.read(path).decode(errors="replace")
            if holds_the_text(re.sub(_ESCAPE, _unescaped, written)):
                files.remove(path)


def _holds(path: str, uuids: Collection[str], phrase: str) -> bool:
    if not os.path.getsize(path):
        return False
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        if phrase and re.search(re.escape(phrase.encode(errors="replace")), data, re.IGNORECASE):
            return True
        return bool(uuids) and any(found.decode() in uuids for found in re.findall(_UUID, data))


def _unescaped(escape: re.Match[str]) -> str:
    return str(json.loads(f'"{escape[0]}"'))


def _with_clean_message(line: str, cleaned: Callable[[str], str]) -> str:
    try:
        entry = json.loads(line)
        message = cleaned(entry["message"])
    except (ValueError, TypeError, KeyError):  # a crash has torn the line
        return cleaned(line)
    return line if message == entry["message"] else json.dumps(entry | {"message": message})
