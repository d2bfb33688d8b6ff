"""What is recalled, unasked, for a prompt."""

from cavemem.base import clock
from cavemem.base.text import one_line
from cavemem.context import frame, staleness, terse
from cavemem.context.budget import Block, Line, fit
from cavemem.context.frame import Context
from cavemem.context.tokens import estimate
from cavemem.search.query import terms
from cavemem.search.recall import recall
from cavemem.search.scope import Scope
from cavemem.search.snippet import snippet
from cavemem.store import injections, records
from cavemem.store.database import Database
from cavemem.store.events import Filed
from cavemem.store.model import Record

MAX_HITS = 3
_WIDTH = 360
_LEAD = "These may bear on the prompt:"
# A prompt made only of these steers the agent, and asks about nothing.
_CHATTER = frozenset(
    """thanks thank thx ok okay yes yeah yep sure go ahead continue carry proceed keep going great
    good nice cool perfect fine looks look lgtm done try fix run make next now work works hi hello
    sounds right stop wait""".split()  # noqa: SIM905
)


def for_prompt(
    db: Database, prompt: str, filed: Filed, worktree: str, tokens: int, level: str | None
) -> Context:
    wanted = terms(prompt, fallback=False)
    if all(term.words in _CHATTER for term in wanted if not term.bonus):
        return Context()
    shown, since = injections.in_context(db, filed.session)

    def is_news(record: Record) -> bool:
        own = record.session_key == filed.session and record.ts >= since
        looked = record.fields.get("action") in ("read", "search", "plan")
        return not (own or looked or record.id in shown) and record.status != "pending"

    lines: dict[int, Line] = {}
    for record, _ in recall(
        db, prompt, Scope(filed.project), 3 * MAX_HITS, admits=is_news, quick=True
    ):
        # An earlier prompt like this one is of use for its answer.
        answer = records.answer_to(db, record) if record.kind == "prompt" else None
        if record.superseded_by or not is_news(told := answer or record) or len(lines) == MAX_HITS:
            continue
        text = snippet(told.text, wanted, 160 if told.kind == "tool_call" else _WIDTH - 80)
        text = f'"{text}"' if told.kind == "tool_call" else terse.said(text, level)
        text = f'to "{one_line(record.text, 80)}": {text}' if answer else text
        if text not in [line.text for line in lines.values()]:
            bids = tuple(
                (len(lines) + n * MAX_HITS, width) for n, width in enumerate((110, 200, _WIDTH))
            )
            lines.setdefault(told.id, Line(_label(told, worktree), text, told.id, bids))
    body, cited = fit([Block(_LEAD, list(lines.values()))], tokens - estimate(frame.wrap("")))
    return Context(frame.wrap(body), tuple(cited)) if body else Context()


def _label(record: Record, worktree: str) -> str:
    kind = "tool output" if record.kind == "tool_call" else record.kind
    marks = [clock.iso(record.ts)[:10], record.source]
    marks += ["stale: its files have changed"] if staleness.is_stale(record, worktree) else []
    return f"- {kind} ({', '.join(marks)}): "
