"""The one place that converts a record's details to and from JSON, and that redacts a draft.

A key that is unknown, or has a value of the wrong type, is kept as an attribute. So any JSON object
can be decoded, and encoding it again loses nothing.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from operator import attrgetter
from typing import Any

from cavemem.base import clock, ids
from cavemem.privacy.gate import Gate
from cavemem.store.model import NO_DETAILS, Cleared, Details, Draft, Quotation
from cavemem.store.steps import (
    Call,
    Command,
    Decision,
    Edit,
    Plan,
    PlanItem,
    Proposal,
    Read,
    Search,
    Step,
)

Fields = dict[str, Any]
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))

# The keys that format 1 did not have. Exports list them apart, under `structure`.
STRUCTURE = (
    "excluded",
    "folder",
    "items",
    "parts",
    "query",
    "partial",
    "answers",
    "plan",
    "rewound_to",
    "version_of",
    "dismissed",
    "copied",
    "quotes",
    "seen",
    "accepted",
)
# Replies leave these out: they repeat the text, or mean nothing to a reader.
_INTERNAL = (*STRUCTURE, "action", "by", "command", "derived", "error", "hashes", "raw")
_OUTCOMES = ("ok", "failed", "declined", "unknown")
_ITEM_STATUSES = ("pending", "in_progress", "completed", "cancelled", "")


class _Form:
    """How a value is stored. `load` is given only JSON that `fits`."""

    def __init__(
        self,
        fits: Callable[[Any], bool],
        load: Callable[[Any], Any],
        dump: Callable[[Any], Any] | None = None,
    ) -> None:
        self.fits, self.load, self.dump = fits, load, dump or load


def _is_texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _is_rows(value: object, widths: tuple[int, ...] = (2,)) -> bool:
    return isinstance(value, list) and all(_is_texts(row) and len(row) in widths for row in value)


_TEXT = _Form(lambda value: type(value) is str, str)
_FLAG = _Form(lambda value: type(value) is bool, bool)
_NUMBER = _Form(lambda value: type(value) is int, int)
_LIST = _Form(lambda value: type(value) is list, tuple, list)
_TEXTS = _Form(_is_texts, tuple, list)
_MAP = _Form(lambda value: isinstance(value, dict) and _is_texts([*value.values()]), dict)
_MAP_AS_ROWS = _Form(_is_rows, dict, lambda pairs: list(map(list, pairs.items())))
_ROWS = _Form(_is_rows, lambda rows: tuple(map(tuple, rows)), lambda rows: list(map(list, rows)))
_ITEMS = _Form(
    lambda value: _is_rows(value, (2, 3)),
    lambda rows: tuple(PlanItem(*row) for row in rows if row[1] in _ITEM_STATUSES),
    lambda items: [list(item if item.id else item[:2]) for item in items],
)
_QUOTES = _Form(
    lambda value: (
        type(value) is list
        and all(type(row) is list and list(map(type, row)) == [str, int, int] for row in value)
    ),
    lambda rows: tuple(map(Quotation._make, rows)),
    lambda quotes: list(map(list, quotes)),
)
# The fields of `Details`, apart from its call and its attributes. An empty one is not stored.
_DETAILS = {
    "agent": _TEXT,
    "files": _TEXTS,
    "hashes": _MAP_AS_ROWS,
    "parts": _MAP,
    "by": _TEXT,
    "rewound_to": _NUMBER,
    "derived": _FLAG,
    "raw": _FLAG,
    "quotes": _QUOTES,
    "seen": _NUMBER,
    "accepted": _FLAG,
    "resolution": _TEXT,
    "version_of": _TEXT,
    "dismissed": _FLAG,
    "copied": _FLAG,
    "was": _TEXT,
    "author": _TEXT,
    "reviewed_by": _TEXT,
    "history": _LIST,
}
_CALL = {"exit_code": _NUMBER, "output_at": _NUMBER, "excluded": _FLAG, "background": _FLAG}
_OF_DETAILS, _OF_CALL = attrgetter(*_DETAILS), attrgetter(*_CALL)
# For each action: its step, and the keys of that step's fields, in their order.
_STEPS: dict[str, tuple[Callable[..., Step], dict[str, _Form]]] = {
    "shell": (Command, {"command": _TEXT, "folder": _TEXT, "error": _TEXT}),
    "edit": (Edit, {"files": _TEXTS}),
    "write": (partial(Edit, whole=True), {"files": _TEXTS}),
    "read": (Read, {"files": _TEXTS}),
    "search": (Search, {"query": _TEXT}),
    "proposal": (Proposal, {"plan": _TEXT}),
    "question": (Decision, {"answers": _ROWS}),
    "plan": (Plan, {"items": _ITEMS, "partial": _FLAG}),
}
_ACTIONS = {step: action for action, (step, _) in _STEPS.items()}


def pack(data: object) -> str:
    """Compact JSON."""
    return _ENCODER.encode(data)


def clear(draft: Draft, gate: Gate) -> Cleared:
    """Redact every text in the draft, and give it a UUID if it has none."""
    text = gate.text(draft.text)
    details = decode(gate.data(encode(draft.details)))
    call = details.call
    if call and call.output_at and text != draft.text:
        moved = len(gate.text(draft.text[: call.output_at]))
        details = details._replace(call=call._replace(output_at=moved))
    ts = clock.clamp(draft.ts)
    topic = draft.topic and gate.text(draft.topic)
    uuid = draft.uuid or ids.uuid7(ts)
    return Cleared(*draft._replace(ts=ts, text=text, details=details, topic=topic, uuid=uuid))


def public(details: Details) -> Fields:
    """The fields that replies show."""
    shown = encode(details)
    for key in (*_INTERNAL, "output_at"):
        shown.pop(key, None)
    return shown


def action_of(step: Step | None) -> str:
    if isinstance(step, Edit) and step.whole:
        return "write"
    return _ACTIONS[type(step)] if step else "other"


def encode(details: Details) -> Fields:
    fields = _encode_call(details.call) if details.call else {}
    return {**fields, **details.attributes, **_dumped(_DETAILS, _OF_DETAILS(details))}


def decode(fields: Mapping[str, Any]) -> Details:
    if not fields:
        return NO_DETAILS
    rest = dict(fields)
    return Details(_take_call(rest), **_take(rest, _DETAILS), attributes=rest)


def parse(stored: str) -> Fields:
    """The object in a `fields` column. Damage that doctor has not yet repaired gives an empty one."""
    try:
        fields = json.loads(stored)
    except ValueError:
        return {}
    if not isinstance(fields, dict):
        return {}
    return fields


def _encode_call(call: Call) -> Fields:
    action = action_of(call.step)
    fields: Fields = {"tool": call.tool, "action": action, "outcome": call.outcome}
    if call.exit_code == 0:  # it is not empty, though it looks so
        fields["exit_code"] = 0
    fields |= _dumped(_CALL, _OF_CALL(call))
    if call.step:
        fields |= _dumped(_STEPS[action][1], call.step)
    return fields


def _take_call(rest: Fields) -> Call | None:
    if not (isinstance(rest.get("tool"), str) and "action" in rest and "outcome" in rest):
        return None
    outcome: Any = rest.pop("outcome") if rest["outcome"] in _OUTCOMES else "unknown"
    return Call(rest.pop("tool"), _take_step(rest), outcome, **_take(rest, _CALL))


def _take_step(rest: Fields) -> Step | None:
    action = rest.pop("action")
    if not isinstance(action, str) or action not in _STEPS:
        if action != "other":  # an adapter's own word for it
            rest["action"] = action
        return None
    if action == "plan":
        rest.pop("open", None)  # formats 1 and 2 repeated the open items here
    step, forms = _STEPS[action]
    taken = _take(rest, forms)
    return step(*(taken.get(key) or form.load("") for key, form in forms.items()))


def _take(rest: Fields, forms: dict[str, _Form]) -> Fields:
    """Remove and return the values that have their form."""
    keys = [key for key in rest if key in forms and forms[key].fits(rest[key])]
    return {key: forms[key].load(rest.pop(key)) for key in keys}


def _dumped(forms: dict[str, _Form], values: Sequence[object]) -> Fields:
    if not any(values):
        return {}
    return {key: forms[key].dump(value) for key, value in zip(forms, values, strict=False) if value}
