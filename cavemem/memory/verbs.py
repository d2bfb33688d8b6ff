"""The three verbs and `recover`, on the working directory's project."""

from cavemem.memory.facade import Memory
from cavemem.memory.views import Json


def remember(text: str, type: str | None = None, topic: str | None = None) -> Json:
    """Store text. Returns `{"id": "mem_…"}`."""
    with Memory() as memory:
        return memory.remember(text, type, topic)


def recall(query: str, limit: int = 5) -> Json:
    """Returns `{"hits": […], "basis": "inferred"}`, with no hits rather than a guess."""
    with Memory() as memory:
        return memory.recall(query, limit)


def recover(handle: str) -> Json:
    """Returns `{"text": …}`, exactly as it is stored."""
    with Memory() as memory:
        return memory.recover(handle)


def forget(id: int | str) -> Json:
    """Delete a record for good. Returns `{"forgotten": ["mem_…"]}`."""
    with Memory() as memory:
        return memory.forget(id)
