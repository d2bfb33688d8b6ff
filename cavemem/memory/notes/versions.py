"""Correcting a saved record. Each correction is a new record, so every store can order them."""

from cavemem.base.errors import CavememError
from cavemem.memory import replies, views
from cavemem.memory.arguments import FieldChecker
from cavemem.memory.notes import reviews, saving
from cavemem.memory.workspace import Workspace, record_named
from cavemem.store import Store
from cavemem.store.fields import clear
from cavemem.store.knowledge import split_resolution, with_resolution, without_resolution
from cavemem.store.model import CAPTURED, GLOBAL, LOCAL, Details, Draft, Record


def editable(store: Store, reference: int | str) -> Record:
    record = _saved(store, reference)
    if record.superseded_by:
        newest = store.knowledge.successor(record).id
        raise CavememError(
            f"#{record.id} has been replaced by #{newest}. Edit that one, or bring this one back "
            f"with `cavemem edit {record.id} --restore`."
        )
    return record


def edit(
    workspace: Workspace, reference: int | str, text: str, resolution: str | None
) -> replies.Saved:
    store = workspace.store
    saving.refuse_too_long(text)
    checker = FieldChecker(workspace.gate)
    checker.refuse_secrets("text", text)
    if not store.gate.text(text).strip():
        raise CavememError(
            f"The text is empty, so nothing was changed. `cavemem forget {reference}` deletes a note."
        )
    with store.transaction():
        old = editable(store, reference)
        text, resolution = _with_corrected_answer(old, text, resolution)
        if resolution is None and text.strip() == without_resolution(old).strip():
            return {"id": views.handle(old.id)}
        resolution = resolution and checker.text("resolution", resolution)
        draft = _next_version(store, old, text, resolution)
        if old.project in (
            GLOBAL,
            workspace.project_id(),
        ):  # it is true of the files as they are now
            draft = saving.with_files(workspace, draft, old.details.files)
        saved = _replace(store, old, draft)
    store.request_sync()
    return saved


def _with_corrected_answer(
    old: Record, text: str, resolution: str | None
) -> tuple[str, str | None]:
    """An answer that is typed into the text prevails. It is None if it stays as it is."""
    if old.status != "resolved":
        if resolution:
            raise CavememError(f"#{old.id} has no answer to correct. Resolve it first.")
        return text, None
    question, typed = split_resolution(text)
    if typed is not None and text.strip() != without_resolution(old).strip():
        text, resolution = question, typed
    return text, None if resolution and resolution == old.details.resolution else resolution


def restore(workspace: Workspace, reference: int | str) -> replies.Saved:
    store = workspace.store
    with store.transaction():
        record = _saved(store, reference)
        if record.status in ("pending", "deprecated") and not record.superseded_by:
            reviews.set_status(store, record, "confirmed")
            record = record_named(store, record.id)
        saved: replies.Saved = {"id": views.handle(record.id)}
        if record.superseded_by:
            draft = _next_version(store, record, without_resolution(record))
            details = draft.details._replace(attributes=record.details.attributes)
            saved = _replace(
                store, store.knowledge.successor(record), draft._replace(details=details)
            )
    store.request_sync()
    return saved


def history(store: Store, reference: int | str) -> list[replies.Record]:
    """Every version of a record, the newest first."""
    record = record_named(store, reference)
    return [views.whole(one) for one in reversed(store.knowledge.versions(record.project, record))]


def _saved(store: Store, reference: int | str) -> Record:
    record = record_named(store, reference)
    if record.kind in LOCAL:
        raise CavememError(
            f"#{record.id} follows its source, so it cannot be edited. `cavemem forget {record.id}` "
            "removes it for good, and `cavemem remember` adds a note."
        )
    if record.kind in CAPTURED:
        raise CavememError(
            f"#{record.id} was captured from a session, so it cannot be changed. "
            f"`cavemem forget {record.id}` deletes it, and `cavemem remember` adds a note."
        )
    return record


def _next_version(store: Store, old: Record, text: str, resolution: str | None = None) -> Draft:
    """The fields from which the old text was made are left behind, since they would contradict."""
    details = Details(
        files=old.details.files,
        hashes=old.details.hashes,
        raw=old.details.raw,
        quotes=old.details.quotes,
        seen=old.details.seen,
        version_of=old.details.version_of or old.uuid,
        attributes={key: value for key, value in old.details.attributes.items() if key == "tags"},
    )
    ts = saving.time_after(store.knowledge.versions(old.project, old))
    draft = Draft(old.kind, "user", ts, text, details, topic=old.topic)
    if old.status == "resolved" and resolution != "":
        answer = resolution or old.details.resolution
        draft = with_resolution(draft._replace(status="resolved"), answer)
    return draft


def _replace(store: Store, old: Record, draft: Draft) -> replies.Saved:
    cleared = clear(draft, store.gate)
    store.intake.add(old.project, old.session_key, cleared)
    new = record_named(store, cleared.uuid)
    saved: replies.Saved = {"id": views.handle(new.id), "supersedes": [views.handle(old.id)]}
    link = store.sharing.link_of(old.uuid)
    if link and not link.mine:
        saved["warnings"] = [
            f"Your colleagues keep #{old.id}. `cavemem team share {new.id}` sends them your version."
        ]
    else:
        reviews.set_status(store, old, "deprecated")
        if link:
            store.sharing.link(new.uuid, link.remote, mine=True, changes=1)
    if old.status != "pending" and not old.details.dismissed:
        store.records.supersede(old.id, new.id)
    store.knowledge.settle(new.id)
    return saved
