"""Memory written on purpose."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from cavemem.base import clock
from cavemem.base.errors import CavememError
from cavemem.base.text import well_formed
from cavemem.capture.follow_up import ask_for_sync
from cavemem.context import staleness
from cavemem.context.briefing import ACTIVE_MS
from cavemem.memory import typed, views
from cavemem.memory.place import Located, UnknownProject
from cavemem.memory.reading import checked_kind, checked_status
from cavemem.memory.views import Json
from cavemem.privacy import identity, secrets
from cavemem.privacy.spans import drop_private
from cavemem.store import knowledge, projects, records, sessions
from cavemem.store.database import transaction
from cavemem.store.model import CAPTURED, GLOBAL, WRITTEN, Draft, Session, clear

MAX_TEXT = 1_000_000  # characters
MAX_FIELD_BYTES = 10_240
MAX_ITEMS = 100


class Writing(Located):
    # An agent can be misled by what it reads, so some of its writes wait for a person's review.
    author: Literal["user", "agent"] = "user"
    session_hint = ""  # the calling session's id, where the IDE tells it

    def remember(
        self,
        text: str,
        type: str | None = None,
        topic: str | None = None,
        files: Iterable[str] = (),
        *,
        everywhere: bool = False,
    ) -> Json:
        """Store text as it is. It supersedes what stands on the same topic."""
        if len(text) > MAX_TEXT:
            raise CavememError(
                f"The text is over {MAX_TEXT:,} characters. Split it, or shorten it."
            )
        given, warnings = self.vetted({"topic": topic, "files": list(files)})
        self._refuse_secrets("text", text)
        kind = written_kind(type or "note")
        draft = Draft(kind, self.author, clock.now(), text, topic=given.get("topic"))
        return self.write(draft, given.get("files", ()), everywhere, warnings)

    def remember_typed(self, type: str, *, everywhere: bool = False, **fields: str | None) -> Json:
        """A decision, preference, entity, discovery or question, from its fields."""
        given, warnings = self.vetted(fields)
        kind = written_kind(type)
        text, topic = typed.typed_text(kind, given)
        own = {name: given[name] for name in typed.fields_of(kind) if name in given}
        return self.write(
            Draft(kind, self.author, clock.now(), text, own, topic=topic), (), everywhere, warnings
        )

    def observe(
        self, type: str, *, status: str | None = None, **fields: str | list[str] | None
    ) -> Json:
        """An observation: `title`, `narrative`, and the lists `facts`, `concepts`, `files_read`
        and `files_modified`."""
        given, warnings = self.vetted(fields)
        draft = Draft(
            written_kind(type), self.author, clock.now(), typed.observation_text(given), given
        )
        draft = draft._replace(status=checked_status(status or "confirmed"))
        files = [*given.get("files_modified", ()), *given.get("files_read", ())]
        return self.write(draft, files, warnings=warnings)

    def vetted(self, fields: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
        """The fields that say something, cut to size, and a warning for each cut."""
        warnings = []

        def vet(name: str, text: str) -> str:
            self._refuse_secrets(name, text)
            data = self.gate.text(text).strip().encode()
            if len(data) > MAX_FIELD_BYTES:
                warnings.append(f"{name} was over 10 kB, and was truncated.")
            return data[:MAX_FIELD_BYTES].decode(errors="ignore")

        kept: dict[str, Any] = {}
        for name, value in fields.items():
            if isinstance(value, list):
                warnings += (
                    [f"{name} was truncated to {MAX_ITEMS} items."] if value[MAX_ITEMS:] else []
                )
                kept[name] = [item for text in value[:MAX_ITEMS] if (item := vet(name, text))]
            elif value is not None:
                kept[name] = vet(name, value)
        if kept.get("key") and kept.get("value"):
            self._refuse_secrets("value", f'{kept["key"]}="{kept["value"]}"')
        return {name: value for name, value in kept.items() if value}, warnings

    def write(
        self,
        draft: Draft,
        files: Iterable[str] = (),
        everywhere: bool = False,
        warnings: Iterable[str] = (),
    ) -> Json:
        if everywhere and self.home is not self.main_home:
            raise CavememError(
                "This project has a store of its own. Remember global things from outside it."
            )
        noted = staleness.snapshot(files, self.cwd, self.place.worktree, self.gate.exclusions)
        cleared = clear(draft._replace(fields={**draft.fields, **noted}), self.gate)
        if not cleared.text.strip():
            raise CavememError("There is nothing to remember: the text is empty, or all private.")
        with transaction(db := self.db):
            project = GLOBAL if everywhere else self.ensure_project()
            rivals = knowledge.rivals(db, project, cleared)
            if self.author == "agent" and (
                everywhere or any(r.origin in ("user", "team") for r in rivals)
            ):
                cleared = cleared._replace(status="pending")
            if (record := knowledge.twin(db, project, cleared)) is None:
                session = self.calling_session(project) if self.author == "agent" else None
                record = self.record(
                    records.add(db, project, session.key if session else None, cleared) or 0
                )
            superseded = knowledge.settle(db, record)
        ask_for_sync(db, self.home)
        notes = {
            "supersedes": [views.handle(id_) for id_ in superseded],
            "warnings": list(warnings),
        }
        return {"id": views.handle(record.id), **views.standing(record)} | {
            k: v for k, v in notes.items() if v
        }

    def ensure_project(self) -> int:
        """Inside a transaction. A write to an unknown name creates the project."""
        try:
            known = self.project_id()
        except UnknownProject:
            return projects.create(self.db, self.asked)
        return known if known and not self._asked_by_path else projects.ensure(self.db, self.place)

    def calling_session(self, project: int) -> Session | None:
        """Better none than a wrong one, when several agents share a worktree."""
        if self.session_hint:
            return next(
                (s for s in sessions.named(self.db, self.session_hint) if s.project == project),
                None,
            )
        active = sessions.active(self.db, project, self.place.worktree, clock.now() - ACTIVE_MS)
        return active[0] if len(active) == 1 else None

    def _refuse_secrets(self, name: str, text: str) -> None:
        visible = drop_private(well_formed(text))
        if self.settings["privacy.redactSecrets"] and (
            kind := secrets.kind_in(visible) or identity.kind_in(visible)
        ):
            raise CavememError(
                f"Refused: the {name} holds what looks like a secret ({kind}). Nothing was stored. "
                "Say where it is kept instead."
            )


def written_kind(name: str) -> str:
    if (kind := checked_kind(name)) in CAPTURED:
        raise CavememError(f"A {kind} is captured, not written. Choose: {', '.join(WRITTEN)}.")
    return kind
