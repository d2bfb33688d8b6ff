"""`distill`: giving a model what the user has typed, and taking in the lessons that it finds."""

from collections.abc import Callable, Mapping

from cavemem.base import clock
from cavemem.base.errors import CavememError
from cavemem.base.text import one_line, well_formed
from cavemem.learning import digest, lessons
from cavemem.learning.digest import Message
from cavemem.memory import replies
from cavemem.memory.workspace import Workspace
from cavemem.providers import asking, lookup
from cavemem.store import Store

MAX_REPLY = 2_000_000  # characters
_MAX_LESSONS = 500
_SECONDS = 300  # for each part
_SHAPE = '{"lessons": [{"text": "...", "quotes": [{"id": 12, "text": "..."}]}]}'


def digest_of(workspace: Workspace, since: str | None, part: int | None) -> replies.Digest:
    store, project = workspace.store, workspace.project_id()
    start, read_to = digest.progress(store, project)
    if since:
        shown = digest.messages(store, project, since=clock.parse(since))
    else:
        shown = digest.messages(store, project, start if part else read_to)
    every = digest.parts(shown)
    if part and part > max(len(every), 1):
        raise CavememError(f"There is no part {part}. The digest has {len(every)}.")
    if part and every:
        shown = every[part - 1]
    return {
        "instructions": digest.instructions(store, project, shown, is_whole=not since),
        "messages": [{"id": id_, "session_id": name, "text": text} for id_, name, text in shown],
        "parts": len(every),
    }


def as_text(found: replies.Digest) -> str:
    shown = [Message(one["id"], one["session_id"], one["text"]) for one in found["messages"]]
    return f"{found['instructions']}\n\n{digest.as_text(shown)}"


def unread(workspace: Workspace) -> int:
    """How many prompts are new, if there are enough to be worth a run."""
    store, project = workspace.store, workspace.project_id()
    count = store.learning.prompts_after(project, digest.progress(store, project).read_to)
    return count if count >= digest.WORTH_READING else 0


def apply(workspace: Workspace, reply: str) -> replies.Distilled:
    if len(reply) > MAX_REPLY:
        raise CavememError(f"The reply is over {MAX_REPLY:,} characters, so nothing was changed.")
    return _take(workspace, asking.object_in(reply, "lessons"))


def run(
    workspace: Workspace, since: str | None, sessions: int | None, tell: Callable[[str], object]
) -> replies.Distilled:
    """Each part is saved as it is answered, so a run that fails goes on from there."""
    model = lookup.model(workspace.settings, "llm")
    if model is None:
        raise CavememError(
            "No language model is set. `cavemem distill --in IDE` has your own agent do it, with no "
            "key. Or run `cavemem config set llm.provider claude-code`, or name another provider."
        )
    store, project = workspace.store, workspace.project_id()
    is_whole = not (since or sessions)
    after = digest.progress(store, project).read_to if is_whole else 0
    shown = digest.messages(store, project, after, clock.parse(since) if since else 0)
    if sessions:
        latest = {one.id for one in store.sessions.with_work(project, sessions)}
        shown = [message for message in shown if message.session_id in latest]
    total: replies.Distilled = {"proposed": [], "rejected": []}
    every = digest.parts(shown)
    for number, part in enumerate(every, 1):
        tell(f"Reading part {number} of {len(every)}.")
        instructions = digest.instructions(store, project, part, is_whole)
        reply = asking.ask(model, instructions, digest.as_text(part), _SECONDS, "lessons")
        done = _take(workspace, reply | {"read": [part[0].id, part[-1].id] if is_whole else []})
        total["proposed"] += done["proposed"]
        total["rejected"] += done["rejected"]
    return total


def _take(workspace: Workspace, reply: Mapping[str, object]) -> replies.Distilled:
    store, project, given = workspace.store, workspace.project_id(), reply.get("lessons")
    if not isinstance(given, list) or not all(isinstance(one, dict) for one in given):
        raise CavememError(f"Nothing was changed. The reply must have the form {_SHAPE}")
    if len(given) > _MAX_LESSONS:
        raise CavememError(f"The reply has over {_MAX_LESSONS} lessons, so nothing was changed.")
    done: replies.Distilled = {"proposed": [], "rejected": []}
    quoted: set[int] = set()
    with store.transaction():
        for item in given:
            text = item["text"] if isinstance(item.get("text"), str) else ""
            try:
                found = _grounds(store, project, item.get("quotes"))
                quoted.update(one.record.id for one in found)
                lesson, is_new = lessons.propose(store, project, text, found)
                if not is_new:
                    raise lessons.Refused(f"it is known already, as #{lesson.id}")
                done["proposed"].append({"id": lesson.id, "text": lesson.text})
            except lessons.Refused as refusal:
                shown = one_line(store.gate.mask(well_formed(text)), 500)
                done["rejected"].append({"text": shown, "reason": str(refusal)})
        if quoted or not given:  # a reply with no true quotation may be about something else
            digest.note_read(store, project, _range(reply.get("read")), quoted)
    store.request_sync()
    return done


def _grounds(store: Store, project: int, quotes: object) -> list[lessons.Ground]:
    """One true quotation is enough. The others are dropped."""
    found, refusal = [], lessons.Refused("it has no quote")
    for quote in quotes if isinstance(quotes, list) else ():
        try:
            if isinstance(quote, dict):
                found.append(lessons.ground_in(store, project, quote.get("id"), quote.get("text")))
        except lessons.Refused as error:
            refusal = error
    if not found:
        raise refusal
    return found


def _range(value: object) -> list[int] | None:
    return value if isinstance(value, list) and all(type(one) is int for one in value) else None
