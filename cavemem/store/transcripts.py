"""How far transcripts have been read: by `import --history`, and on behalf of live sessions."""

from typing import NamedTuple

from cavemem.base.ids import digest
from cavemem.store.database import Queries


class Position(NamedTuple):
    stamp: str  # changes when the transcript does
    offset: int  # where reading can begin again


class Transcripts(Queries):
    """A transcript is kept by a digest of its name, which would outlive a forgotten project."""

    def position(self, name: str) -> Position:
        query = "SELECT stamp, position FROM transcripts WHERE name = ?"
        for row in self._db.rows(query, (digest(name),)):
            return Position(*row)
        return Position("", 0)

    def note(self, name: str, position: Position) -> None:
        self._db.run("REPLACE INTO transcripts VALUES (?, ?, ?)", (digest(name), *position))
