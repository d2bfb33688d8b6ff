"""Saved notes that bear on a prompt, or on a file that the agent has just touched."""

import re

from cavemem.base import clock, worker_socket
from cavemem.context import staleness
from cavemem.context.budget import Bid, Block, Context, Line, framed
from cavemem.search.recall import recall
from cavemem.search.related import terms_of
from cavemem.store import Store
from cavemem.store.model import LOCAL, Filed, Record
from cavemem.store.scope import Scope

MAX_NOTES = 3
_CANDIDATES = 9
_WIDTHS = (110, 200, 360)  # every note gets the first before any gets the second
_STANDS_OUT = 0.295  # by how much a note must be more like the prompt than the notes are on average
_DOUBT = 0.1  # more than that for a long or a vague prompt, which is a little like everything
_LONG_PROMPT = 300  # characters
_TELLING_TERMS = 3
_AS_ALIKE = 0.08  # how far a further note may fall behind the best
_PATH = r"[\w./@+-]+"


def for_prompt(
    store: Store, prompt: str, filed: Filed, shown: set[int], since: int
) -> list[Record]:
    """By meaning if the worker answers in time, and otherwise by keywords."""

    def is_news(record: Record) -> bool:
        is_own = record.session_key == filed.session and record.ts >= since
        is_current = record.status in ("confirmed", "resolved") and not record.superseded_by
        return is_current and not is_own and record.id not in shown and record.kind not in LOCAL

    similar = worker_socket.ask(store.home, filed.project, prompt)
    if similar:
        least = _STANDS_OUT
        if len(prompt) > _LONG_PROMPT or len(terms_of(prompt)) < _TELLING_TERMS:
            least += _DOUBT
        least = max(least, max(similar.values()) - _AS_ALIKE)
        found = store.records.by_ids(id_ for id_ in similar if similar[id_] >= least)
        found.sort(key=lambda record: -similar[record.id])
    else:
        scope = Scope(filed.project, only_saved=True)
        hits = recall(store, prompt, scope, _CANDIDATES, admits=is_news, quick=True)
        found = [hit.record for hit in hits]
    return list(filter(is_news, found))[:MAX_NOTES]


def for_files(store: Store, paths: list[str], filed: Filed, worktree: str, tokens: int) -> Context:
    """A briefing may have had the note too, but long ago and with no need for it then."""
    told = store.injections.of_files(filed.session)
    _, since = store.injections.in_context(filed.session)
    blocks = []
    for path in paths:
        candidates = store.records.notes_mentioning(filed.project, [path])
        naming = [note for note in candidates if _names(note, path)][:MAX_NOTES]
        news = [
            note
            for note in naming
            if note.id not in told and not (note.session_key == filed.session and note.ts >= since)
        ]
        told.update(note.id for note in news)
        blocks.append(Block(f"Saved notes about {path}:", lines(news, worktree)))
    return framed(blocks, tokens)


def _names(note: Record, path: str) -> bool:
    """`api/index.ts` is named by that, by `index.ts` and by a listed folder, but not by `web/index.ts`."""
    if any(f"{path}/".startswith(f"{file.rstrip('/')}/") for file in note.details.files):
        return True
    text = f"{note.text} {note.topic or ''}"
    if not re.fullmatch(_PATH, path):  # it has spaces or brackets
        return path in text
    for word in re.findall(_PATH, text):
        word = word.rstrip(".").removeprefix("./")
        is_a_name = "." in word or "/" in word or (word.endswith("file") and word[0].isupper())
        if is_a_name and (f"/{path}".endswith(f"/{word}") or _is_its_full_path(word, path)):
            return True
    return False


def _is_its_full_path(word: str, path: str) -> bool:
    return word.startswith("/") and word.endswith(f"/{path}")


def lines(notes: list[Record], worktree: str) -> list[Line]:
    found: list[Line] = []
    for rank, note in enumerate(notes):
        marks = [clock.day(note.ts), note.source]
        if staleness.is_stale(note, worktree):
            marks.append("its files have changed since")
        bids = tuple(Bid(rank + n * MAX_NOTES, width) for n, width in enumerate(_WIDTHS))
        kind = "note" if note.kind == "rule" and not note.is_users_rule else note.kind
        found.append(Line(f"- {kind} ({', '.join(marks)}): ", note.text, note.id, bids))
    return found
