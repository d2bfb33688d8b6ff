"""The sessions that Codex's `/import` has copied from Claude Code."""

import os
from typing import NamedTuple

from cavemem.plugin.events import ANOTHER_SESSION, Payload, string, text_of
from cavemem.plugin.reading import StrPath, document, listed

TURN = "external-import-turn-"  # starts the id of each copied turn
_INDEX = "external_agent_session_imports.json"
_BOOKKEEPING = ("[external_agent_tool_", "<EXTERNAL SESSION IMPORTED>")


class Original(NamedTuple):
    session: str
    exists: bool  # its own transcript is then the one to read, which has the times and the tools


def original_of(rollout: StrPath, thread: str) -> Original:
    folder = os.path.dirname(rollout)
    while not os.path.exists(os.path.join(folder, _INDEX)) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    for record in listed(document(os.path.join(folder, _INDEX)).get("records")):
        source = string(record, "source_path")
        if source and string(record, "imported_thread_id") == thread:
            return Original(os.path.basename(source).removesuffix(".jsonl"), os.path.exists(source))
    return Original(ANOTHER_SESSION, exists=True)


def is_bookkeeping(message: Payload) -> bool:
    return text_of(message.get("content") or message.get("message")).startswith(_BOOKKEEPING)
