"""What is recalled automatically for a prompt."""

from cavemem.base import clock, frame
from cavemem.base.text import one_line
from cavemem.context import staleness, terse
from cavemem.context.budget import Bid, Block, Context, Line, fit
from cavemem.context.tokens import estimate
from cavemem.search.query import Term, terms
from cavemem.search.recall import recall
from cavemem.search.snippet import snippet
from cavemem.store import Store
from cavemem.store.model import Filed, Record
from cavemem.store.scope import Scope
from cavemem.work import phrases

MAX_HITS = 3
_CANDIDATES = 9
_WIDTHS = (110, 200, 360)  # every hit gets the first before any gets the second
_OUTPUT_WIDTH = 160
_PROSE_WIDTH = 280
_QUESTION_WIDTH = 80
_LEAD = "These may bear on the prompt:"
# A prompt made only of these steers the agent, and asks about nothing.
_CHATTER = frozenset(
    """thanks thank thx ok okay yes yeah yep sure go ahead continue carry proceed keep going great
    good nice cool perfect fine looks look lgtm done try fix run make next now work works hi hello
    sounds right stop wait""".split()
)


def for_prompt(store: Store, prompt: str, filed: Filed, worktree: str, tokens: int) -> Context:
    wanted = terms(prompt, fallback=False)
    if all(term.words in _CHATTER for term in wanted if not term.bonus):
        return Context()
    shown, since = store.injections.in_context(filed.session)
    level = terse.intensity(store.home.settings)

    def is_news(record: Record) -> bool:
        if record.session_key == filed.session and record.ts >= since:
            return False
        is_aside = record.only_looks or record.kind in ("remark", "stop")
        return not (is_aside or record.id in shown or record.status == "pending")

    lines: list[Line] = []
    hits = recall(store, prompt, Scope(filed.project), _CANDIDATES, admits=is_news, quick=True)
    for record, _ in hits:
        told = record
        if record.kind == "prompt":  # an earlier prompt like this one is of use for its answer
            told = store.records.answer_to(record) or record
        if record.superseded_by or not is_news(told) or _was_corrected(store, told):
            continue
        text = _excerpt(told, wanted, level)
        if told is not record:
            text = f'to "{one_line(record.text, _QUESTION_WIDTH)}": {text}'
        if not any(line.text == text or line.record == told.id for line in lines):
            bids = tuple(Bid(len(lines) + n * MAX_HITS, width) for n, width in enumerate(_WIDTHS))
            lines.append(Line(_label(told, worktree), text, told.id, bids))
        if len(lines) == MAX_HITS:
            break
    body, cited = fit([Block(_LEAD, lines)], tokens - estimate(frame.wrap("")))
    if not body:
        return Context()
    return Context(frame.wrap(body), tuple(cited))


def _was_corrected(store: Store, record: Record) -> bool:
    """An answer that the user rejected is never told without that, so it is not told at all."""
    if record.kind != "answer":
        return False
    return any(phrases.is_correction(p.text) for p in store.records.following(record, "prompt", 1))


def _excerpt(record: Record, wanted: list[Term], level: str | None) -> str:
    if record.kind == "tool_call":
        return f'"{snippet(record.text, wanted, _OUTPUT_WIDTH)}"'
    return terse.said(snippet(record.text, wanted, _PROSE_WIDTH), level)


def _label(record: Record, worktree: str) -> str:
    kind = "tool output" if record.kind == "tool_call" else record.kind
    marks = [clock.day(record.ts), record.source]
    if staleness.is_stale(record, worktree):
        marks.append("stale: its files have changed")
    return f"- {kind} ({', '.join(marks)}): "
