"""Records and conversations, laid out for reading."""

from collections.abc import Iterable, Iterator

from cavemem.base import clock
from cavemem.base.text import counted, one_line
from cavemem.cli.ui.items import BLANK, Item, Line, Prose, Span, Styled, faint, name, spaced, strong
from cavemem.cli.ui.output import when
from cavemem.context import prose
from cavemem.memory import replies

_DIFF_STYLES = {
    "added": ("+", "green"),
    "removed": ("-", "red"),
    "same": (" ", "none"),
    "heading": ("", "cyan"),
    "unknown": ("?", "dim"),
}
_OUTCOMES = {"failed": Styled("failed", "red"), "declined": Styled("declined", "yellow")}
_STATUS_STYLES = {"unfinished": "yellow", "waiting": "magenta", "finished": "dim"}
_MARKDOWN_KINDS = ("answer", "remark", "summary")
_PREVIEW_WIDTH = 200
_INDENT = 2


def status_of(session: replies.Session) -> Styled:
    return Styled(session["status"], _STATUS_STYLES[session["status"]])


def source_of(session: replies.Session) -> str:
    if "author" in session:
        return f"{session['ide']} by {session['author']}"
    if "machine" in session:
        return f"{session['ide']} on {session['machine']}"
    return session["ide"]


def marks(record: replies.Marks) -> list[Span]:
    """What a reader must not miss."""
    found: list[Span] = []
    if "superseded_by" in record:
        found.append(Styled(f"superseded by #{record['superseded_by']}", "yellow"))
    elif "status" in record:
        found.append(Styled(record["status"], "yellow"))
    if "author" in record:
        found.append(f"by {record['author']}")
    return found


def record_heading(record: replies.Record) -> Line:
    about = [when(record["ts"]), record.get("ide", "")]
    if "topic" in record:
        about.append(f"topic: {record['topic']}")
    if "sessions" in record:
        about.append(f"seen in {counted(record['sessions'], 'session')}")
    if record.get("everywhere"):
        about.append("in every project")
    kind = record["kind"].replace("_", " ")
    return spaced(name(f"#{record['id']}"), strong(kind), *marks(record), *map(faint, about))


def record(
    entry: replies.Entry, session: str | None, versions: list[replies.Record]
) -> Iterator[Item]:
    yield record_heading(entry)
    if session:
        yield Line([faint("In session "), name(session)])
    if entry["kind"] != "tool_call" and entry.get("fields", {}).get("files"):
        yield Line([faint("About " + ", ".join(entry["fields"]["files"]))])
    yield BLANK
    if "step" in entry:
        step = entry["step"]
        if not step["input"] or step["action"] == "plan":
            yield Line([strong(step["title"])])
        yield from _step_body(step, indent=0)
        if step["outcome"] in _OUTCOMES:
            yield Line([_OUTCOMES[step["outcome"]]])
    else:
        yield _said(entry, indent=0)
    others = [version for version in versions if version["id"] != entry["id"]]
    if others:
        yield from (BLANK, Line([strong("Other versions")]))
    for other in others:
        preview = one_line(other["content"], _PREVIEW_WIDTH)
        yield spaced(name(f"#{other['id']}"), faint(when(other["ts"])), preview, cut=True)


def heading(conversation: replies.Conversation, left_out: int) -> Iterator[Item]:
    session = conversation["session"]
    yield Line([strong(session["title"] or "Untitled session")])
    about = [source_of(session), session["project"], session["branch"]]
    about.append(counted(conversation["total"], "record"))
    yield spaced(status_of(session), *map(faint, about))
    yield Line([faint(f"Session {session['id']}")])
    for project in conversation["also_in"]:
        yield Line([faint(f"It also worked in {project}; --project shows that part.")])
    if left_out:
        yield Line([faint(f"Without its first {counted(left_out, 'record')}:")])


def conversation(entries: Iterable[replies.Entry], full: bool) -> Iterator[Item]:
    speaker = ""
    after_step = False
    for entry in entries:
        number = "" if "step" in entry else f"#{entry['id']}"
        who = "You" if entry["kind"] == "prompt" else entry.get("ide", "Agent")
        if who != speaker or who == "You":
            style = "bold green" if who == "You" else "bold blue"
            yield BLANK
            yield spaced(
                Styled(who, style), faint(clock.short(clock.from_iso(entry["ts"]))), faint(number)
            )
        elif not (after_step and "step" in entry and not full):
            yield BLANK
        speaker, after_step = who, "step" in entry
        if "step" in entry:
            yield from _step(entry, full)
        elif _is_shown_whole(entry):
            yield _said(entry, _INDENT)
        else:
            yield from _aside(entry, full)


def _is_shown_whole(entry: replies.Entry) -> bool:
    is_shared_task = entry["kind"] == "summary" and "task" in entry.get("fields", {})
    is_talk = entry["kind"] in ("prompt", "answer", "remark") and not _subagent(entry)
    return is_shared_task or is_talk


def _said(entry: replies.Entry, indent: int) -> Item:
    """A prompt often holds a pasted log, which Markdown would mangle."""
    if entry["kind"] in _MARKDOWN_KINDS:
        return Prose(entry["content"], indent)
    return Line([entry["content"].strip()], indent)


def _aside(entry: replies.Entry, full: bool) -> Iterator[Item]:
    label = {"stop": "stopped:", "summary": "summary:"}.get(
        entry["kind"], f"saved {entry['kind']}:"
    )
    if _subagent(entry):
        label = "subagent:"
    preview = "" if full else one_line(entry["content"], _PREVIEW_WIDTH)
    number = faint(f"#{entry['id']}")
    yield spaced(number, Styled(label, "magenta"), preview, indent=_INDENT, cut=True)
    if full:
        yield _said(entry, 2 * _INDENT)


def _step(entry: replies.Entry, full: bool) -> Iterator[Item]:
    step = entry["step"]
    yield spaced(
        faint(f"#{entry['id']}"),
        _OUTCOMES.get(step["outcome"]),
        faint("subagent" if _subagent(entry) else ""),
        *_size_of_diff(step["diff"]),
        faint(step["title"]),
        indent=_INDENT,
        cut=True,
    )
    if full or step["action"] == "question":
        yield from _step_body(step, 3 * _INDENT)
    elif step["outcome"] == "declined" and step["output"].strip():
        yield Line([Styled("You said: ", "green"), step["output"].strip()], 3 * _INDENT)
    elif step["outcome"] == "failed" and step["output"].strip():
        error = one_line(prose.error_line(step["output"]), _PREVIEW_WIDTH)
        yield Line([Styled(error, "red")], 3 * _INDENT, cut=True)


def _step_body(step: replies.Step, indent: int) -> Iterator[Item]:
    if step["action"] == "proposal":
        yield Prose(step["input"], indent)
    elif step["input"]:
        yield Line([step["input"]], indent)
    for line in step["diff"]:
        mark, style = _DIFF_STYLES[line["kind"]]
        yield Line([Styled(mark + line["text"], style)], indent)
    if step["output"].strip():
        yield Line([step["output"].rstrip()], indent)


def _size_of_diff(diff: list[replies.DiffLine]) -> Iterator[Span]:
    for kind in ("added", "removed"):
        count = sum(line["kind"] == kind for line in diff)
        if count:
            mark, style = _DIFF_STYLES[kind]
            yield Styled(f"{mark}{count}", style)


def _subagent(entry: replies.Entry) -> bool:
    return "agent" in entry.get("fields", {})
