"""What `import cavemem` gives: `Memory`, and four functions for the working directory's project."""

from cavemem.base.errors import CavememError
from cavemem.memory import replies
from cavemem.memory.facade import Memory

__all__ = ["CavememError", "Memory", "forget", "recall", "recover", "remember"]


def remember(text: str, type: str | None = None, topic: str | None = None) -> replies.Saved:
    """Save text. Returns `{"id": "mem_…"}`."""
    with Memory() as memory:
        return memory.remember(text, type, topic)


def recall(query: str, limit: int = 5) -> replies.Recall:
    """Returns `{"hits": […], "basis": "inferred"}`, with no hits rather than a guess."""
    with Memory() as memory:
        return memory.recall(query, limit)


def recover(handle: str) -> replies.Recovered:
    """Returns `{"text": …}`, exactly as it is stored."""
    with Memory() as memory:
        return memory.recover(handle)


def forget(id: int | str) -> replies.Forgotten:
    """Delete a record for good. Returns `{"forgotten": ["mem_…"]}`."""
    with Memory() as memory:
        return memory.forget(id)
