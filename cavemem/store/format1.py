"""Converting a record of format 1, wherever it is found: in a store, a spool file or an export.

Format 1 kept some structure only in a record's text. This is the only code that parses that text.
Its labels are those that format 1 wrote, and must not follow later changes.
"""

from cavemem.store.fields import Fields

_SUMMARY_LABELS = {
    "summary": "Summary: ",
    "work_in_progress": "Work in progress: ",
    "request": "Request: ",
    "investigated": "Investigated: ",
    "learned": "Learned: ",
    "completed": "Completed: ",
    "next_steps": "Next steps: ",
}
_ITEM_MARKS = {"[ ] ": "pending", "[x] ": "completed"}
_EXCLUDED = "[excluded: not stored]"
_MAX_QUERY = 300


def converted(kind: str, text: str, fields: Fields) -> Fields:
    """Return the fields with the keys that format 2 added."""
    if kind == "summary":
        parts = _summary_parts(text)
        if parts == {"summary": text}:  # an IDE's own summary, which has no parts
            return fields
        return fields | {"parts": parts}
    if kind != "tool_call" or "tool" not in fields:
        return fields
    if text.endswith(_EXCLUDED) and "output_at" not in fields and "command" not in fields:
        return fields | {"excluded": True}
    if fields.get("action") == "plan":
        return fields | {"items": _plan_items(text, fields.get("open"))}
    if fields.get("action") == "search":
        return fields | {"query": text.partition("\n")[0][:_MAX_QUERY]}
    return fields


def _summary_parts(text: str) -> dict[str, str]:
    parts: dict[str, list[str]] = {}
    current = "summary"
    for line in text.split("\n"):
        for part, label in _SUMMARY_LABELS.items():
            if line.startswith(label) and part not in parts:
                current = part
                line = line.removeprefix(label)
                break
        parts.setdefault(current, []).append(line)
    return {part: "\n".join(lines) for part, lines in parts.items()}


def _plan_items(text: str, stored_open: object) -> list[list[str]]:
    items = []
    for line in text.split("\n"):
        for mark, status in _ITEM_MARKS.items():
            if line.startswith(mark):
                items.append([line.removeprefix(mark), status])
    listed_open = [item for item, status in items if status == "pending"]
    if not isinstance(stored_open, list) or listed_open == stored_open:
        return items
    # The text was cut, or an item has several lines. The open items were also stored as a list.
    done = [item for item in items if item[1] == "completed"]
    return done + [[str(item), "pending"] for item in stored_open]
