"""Lessons: rules that a model proposes, and that rest on words which the user really typed."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from unicodedata import normalize

from cavemem.base import clock
from cavemem.base.errors import CavememError
from cavemem.base.ids import digest
from cavemem.base.text import well_formed
from cavemem.store import Store
from cavemem.store.fields import clear
from cavemem.store.model import Details, Draft, Quotation, Record

_MAX_TEXT = 400
_MAX_QUOTE = 2000
_MAX_QUOTES = 50
_SHORTEST_QUOTE = 8  # bytes
_BLOCK = (
    8  # characters; a rejected quotation is remembered by the blocks of its message that it covers
)
_LATELY_MS = 7 * clock.DAY
_PLAIN = str.maketrans("‘’“”", "''\"\"")


class Refused(CavememError):
    """The message says why a lesson was not saved."""


class Ground(NamedTuple):
    """A quotation, with its record."""

    record: Record
    quotation: Quotation

    @property
    def text(self) -> str:
        return self.record.text[self.quotation.start : self.quotation.end]


def ground_in(store: Store, project: int, id_: object, words: object) -> Ground:
    record = store.records.find(well_formed(str(id_)).removesuffix(".0"))
    if record is None or record.project != project or not record.typed:
        raise Refused(
            f"#{well_formed(str(id_))[:20]} is not a message that the user typed in this project"
        )
    found = _find(record, words)
    if found is None:
        raise Refused(f"the quote is not in #{record.id}")
    return found


def ground_lately(store: Store, project: int, words: str) -> Ground:
    """For the agent at work, which does not know the ids of the user's messages."""
    for record in store.learning.typed_lately(project, clock.now() - _LATELY_MS):
        if found := _find(record, words):
            return found
    raise Refused("the quote is in nothing that the user has typed here lately; copy it exactly")


def _find(record: Record, words: object) -> Ground | None:
    """Case, white space, the form of accents and the style of quotation marks may differ."""
    wanted = well_formed(words).translate(_PLAIN).strip(" …") if isinstance(words, str) else ""
    if len(wanted.encode()) < _SHORTEST_QUOTE or len(wanted) > _MAX_QUOTE:
        raise Refused("a quote is a few of the user's words")
    forms = {wanted, normalize("NFC", wanted), normalize("NFD", wanted)}
    pattern = "|".join(r"\s+".join(map(re.escape, form.split())) for form in forms)
    match = re.search(pattern, record.typed.translate(_PLAIN), re.IGNORECASE)
    if match is None or not match[0]:
        return None
    offset = len(record.text) - len(record.typed)
    return Ground(record, Quotation(record.uuid, offset + match.start(), offset + match.end()))


def propose(store: Store, project: int, text: str, found: list[Ground]) -> tuple[Record, bool]:
    """Inside a transaction. Returns the lesson, and whether it is new. A known one gains the quotations."""
    text = " ".join(store.gate.mask(store.gate.text(well_formed(text))).split())
    if not text or len(text) > _MAX_TEXT:
        raise Refused(f"a lesson has 1 to {_MAX_TEXT} characters")
    for rule in store.learning.of_kind("rule", project):
        if _words(rule.text) == _words(text):
            known = store.knowledge.successor(rule)
            if known.details.quotes:
                _rest_on(store, known, [*grounds(store, known), *found])
            return known, False
    owner = store.projects.by_id(project)
    assert owner
    key = digest("lesson", owner.uuid, *_words(text))
    if store.tombstones.has_any([key]) or all(_was_rejected(store, one) for one in found):
        raise Refused("it was rejected before")
    details = _resting_on(Details(derived=True, raw=True), found)
    said_at = max(one.record.ts for one in found)
    draft = Draft("rule", "agent", said_at, text, details, key, status="pending")
    added = store.intake.add(
        project, None, clear(draft._replace(revised_at=clock.now()), store.gate)
    )
    (record,) = store.records.by_ids([added or 0])
    return record, True


def grounds(store: Store, lesson: Record) -> Iterator[Ground]:
    for quotation in lesson.details.quotes:
        record = store.records.by_uuid(quotation.uuid)
        if record and record.typed:
            yield Ground(record, quotation)


def after_forgetting(store: Store, forgotten: list[Record]) -> list[Record]:
    """Inside the transaction that deleted the records. Returns the pending lessons that went with them."""
    store.tombstones.add(key for one in forgotten for at in one.details.quotes for key in _keys(at))
    uuids = {record.uuid for record in forgotten if record.typed}
    gone = []
    for lesson in store.learning.of_kind("rule") if uuids else ():
        if uuids.isdisjoint(quotation.uuid for quotation in lesson.details.quotes):
            continue
        left = list(grounds(store, lesson))
        if left or not (lesson.status == "pending" or lesson.details.dismissed):
            _rest_on(store, lesson, left)
        else:
            store.erasure.forget(lesson)
            gone.append(lesson)
    return gone


def _rest_on(store: Store, lesson: Record, found: list[Ground]) -> None:
    details = _resting_on(lesson.details, found)
    if details != lesson.details:
        # It keeps its revision, so that it cannot undo a review made on another machine.
        store.revisions.rewrite(lesson, clear(lesson.draft()._replace(details=details), store.gate))


def _resting_on(details: Details, found: Iterable[Ground]) -> Details:
    by_record = {one.record.uuid: one for one in sorted(found, key=lambda one: one.record.ts)}
    kept = list(by_record.values())[-_MAX_QUOTES:]
    sessions = {one.record.session for one in kept}
    return details._replace(quotes=tuple(one.quotation for one in kept), seen=len(sessions))


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _keys(quotation: Quotation) -> list[int]:
    last = min(quotation.end, quotation.start + _MAX_QUOTE) - 1
    blocks = range(quotation.start // _BLOCK, last // _BLOCK + 1)
    return [digest("rejected quotation", quotation.uuid, str(block)) for block in blocks]


def _was_rejected(store: Store, ground: Ground) -> bool:
    """A model words the same lesson anew each time, but quotes the same place."""
    keys = _keys(ground.quotation)
    return 2 * len(store.tombstones.unknown_among(keys)) < len(keys)
