"""Which machine a session ran on."""

from typing import NamedTuple


class Machine(NamedTuple):
    id: str
    name: str

    def stored(self) -> str:
        return f"{self.id} {self.name}"


def of_stored(text: str) -> Machine:
    id_, _, name = text.partition(" ")
    return Machine(id_, name)
