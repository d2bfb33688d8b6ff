"""What each peer's tables mean here."""

from functools import partial

from cavemem.base.ids import slug
from cavemem.base.project import Place
from cavemem.context import summary
from cavemem.importers.jsonl import Reader
from cavemem.importers.peer_source import Owner, Row, Source, when
from cavemem.importers.sink import UNKNOWN_PROJECT
from cavemem.importers.values import map_in, text_in, texts_in, time_in
from cavemem.memory import typed
from cavemem.store.knowledge import with_resolution
from cavemem.store.model import GLOBAL, WRITTEN, kind_named

_NOWHERE = Place("", "")


def npm_cavemem(source: Source) -> None:
    reader = Reader(source.sink)
    source.each("sessions", lambda row: reader.row({**row, "type": "session"}))
    source.each("observations", lambda row: reader.row({**row, "type": "observation"}))

    def take_summary(row: Row) -> None:
        kind = "answer" if row.get("scope") == "turn" else "summary"  # of a turn, it is the reply
        reader.row({**row, "type": "observation", "kind": kind, "id": f"summary {row.get('id')}"})

    source.each("summaries", take_summary)


def claude_mem(source: Source) -> None:
    owners: dict[str, Owner] = {}

    def project(row: Row) -> int:
        name = text_in(row, "merged_into_project") or text_in(row, "project")
        return source.sink.project_named(name or UNKNOWN_PROJECT)

    def names(row: Row) -> list[str]:
        columns = ("content_session_id", "claude_session_id", "memory_session_id", "sdk_session_id")
        return [name for column in columns if (name := text_in(row, column))]

    def owner(row: Row) -> Owner:
        found = next((owners[name] for name in names(row) if name in owners), None)
        return (project(row), found and found[1]) if row.get("project") or not found else found

    def take_session(row: Row) -> None:
        ide = text_in(row, "platform_source").removesuffix("claude") or "claude-code"
        times = when(row, "started_at_epoch", "started_at"), time_in(row, "completed_at_epoch")
        known = names(row) or [text_in(row, "id")]
        found = source.session(project(row), _NOWHERE, known[0], ide, *times)
        owners.update(dict.fromkeys(known, found))
        if row.get("user_prompt") and "user_prompts" not in source.tables:
            source.add(
                found, {"id": row.get("id")}, "prompt", text_in(row, "user_prompt"), times[0]
            )

    def created(row: Row) -> int:
        return when(row, "created_at_epoch", "created_at")

    source.each("sdk_sessions", take_session)
    source.each(
        "user_prompts",
        lambda row: source.add(
            owner(row), row, "prompt", text_in(row, "prompt_text"), created(row)
        ),
    )
    source.each("observations", lambda row: _observation(source, owner(row), row, created(row)))
    source.each("session_summaries", lambda row: _summary(source, owner(row), row, created(row)))


def cc_mem(source: Source) -> None:
    owners: dict[str, Owner] = {}
    projects: dict[str, int] = {}

    def project(row: Row) -> int:
        name = text_in(row, "project") or UNKNOWN_PROJECT
        return projects.get(name) or source.sink.project_named(name)

    def owner(row: Row) -> Owner:
        return owners.get(text_in(row, "session_id")) or (project(row), None)

    def take_session(row: Row) -> None:
        path = text_in(row, "project_path")
        id_, place = source.sink.project_at(path) if path else (project(row), _NOWHERE)
        projects.setdefault(text_in(row, "project"), id_)
        started, ended = when(row, "started_at"), time_in(row, "ended_at")
        found = owners[text_in(row, "id")] = source.session(
            id_, place, text_in(row, "id"), "claude-code", started, ended
        )
        if said := map_in(row, "summary"):
            _summary(
                source,
                found,
                {"id": row["id"], "summary": said.get("value"), **said},
                ended or started,
            )

    def take_knowledge(row: Row) -> None:
        said = ": ".join(filter(None, (text_in(row, "entity"), text_in(row, "summary"))))
        text = f"{said}\n{text_in(row, 'detail')}".strip()
        kind, fields = _kind(text_in(row, "kind"), "fact")
        source.add(owner(row), row, kind, text, when(row, "created_at"), fields)

    source.each("sessions", take_session)
    source.each(
        "user_prompts",
        lambda row: source.add(
            owner(row), row, "prompt", text_in(row, "content"), when(row, "created_at")
        ),
    )
    source.each(
        "observations", lambda row: _observation(source, owner(row), row, when(row, "created_at"))
    )
    source.each("knowledge", take_knowledge)


def pensieve(source: Source) -> None:
    """It has no project column: the file's place tells."""
    folder = source.path.parent
    root = str(folder.parent) if folder.name == ".pensieve" else source.cwd
    project, place = source.sink.project_at(root)
    scope = GLOBAL if folder.name == ".claude-pensieve" else project

    def take(kind: str, time: str, row: Row) -> None:
        given = {name: text for name in typed.fields_of(kind) if (text := text_in(row, name))}
        text, topic = typed.typed_text(kind, given)
        if resolution := text_in(row, "resolution"):
            text, given = with_resolution(text, resolution), given | {"resolution": resolution}
        source.add((scope, None), row, kind, text, when(row, time), given, topic)

    def take_session(row: Row) -> None:
        started, ended = when(row, "started_at"), time_in(row, "ended_at")
        name = f"pensieve-{slug(text_in(row, 'id'), str(started))}"
        owner = source.session(project, place, name, "claude-code", started, ended)
        if any(row.get(part) for part in ("summary", "work_in_progress", "next_steps")):
            _summary(source, owner, row, ended or started)

    source.each("decisions", partial(take, "decision", "decided_at"))
    source.each("discoveries", partial(take, "discovery", "discovered_at"))
    source.each("preferences", partial(take, "preference", "updated_at"))
    source.each("entities", partial(take, "entity", "updated_at"))
    source.each("open_questions", partial(take, "question", "created_at"))
    source.each("sessions", take_session)


def _kind(given: str, fallback: str) -> tuple[str, dict[str, str]]:
    kind = kind_named(given)
    return (kind, {}) if kind in WRITTEN else (fallback, {"imported_kind": given})


def _observation(source: Source, owner: Owner, row: Row, ts: int) -> None:
    said = (text_in(row, name) for name in ("subtitle", "narrative", "text"))
    given = {
        "title": text_in(row, "title"),
        "narrative": "\n".join(dict.fromkeys(filter(None, said))),
    }
    fields = {
        k: v
        for k, v in (given | {name: texts_in(row, name) for name in typed.LIST_FIELDS}).items()
        if v
    }
    kind, noted = _kind(text_in(row, "type"), "note")
    source.add(owner, row, kind, typed.observation_text(fields), ts, fields | noted)


def _summary(source: Source, owner: Owner, row: Row, ts: int) -> None:
    row = {
        **row,
        "next_steps": row.get("next_steps") or row.get("nextSteps"),
        "summary": row.get("summary") or row.get("notes"),
    }
    parts = {
        part: " ".join(texts_in(row, part))
        for part in (*summary.FIVE_PARTS, "summary", "work_in_progress")
    }
    files = [
        path for name in ("key_files", "files_edited", "files_read") for path in texts_in(row, name)
    ]
    tags = [tag.strip() for tag in text_in(row, "tags").split(",") if tag.strip()]
    fields = {
        name: value
        for name, value in {"by": "author", "files": files, "tags": tags}.items()
        if value
    }
    source.add(owner, row, "summary", summary.render(parts), ts, fields)
