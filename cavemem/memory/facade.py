"""`cavemem.Memory`: the public methods, each of which hands over to a module of this package."""

import os
from collections.abc import Callable, Iterable
from typing import Self

from cavemem.base.home import Home
from cavemem.memory import (
    embeddings,
    forgetting,
    handoffs,
    listings,
    notes,
    replies,
    retention,
    retrieval,
    reviews,
    summaries,
    versions,
)
from cavemem.memory.workspace import Workspace, record_named

StrPath = str | os.PathLike[str]


class Memory:
    """One project's memory, together with the global records.

    Close it, or use it in a `with` block. Every failure raises `cavemem.CavememError`.
    """

    def __init__(
        self,
        project: StrPath | None = None,
        *,
        cwd: StrPath | None = None,
        home: StrPath | None = None,
        db: StrPath | None = None,
    ) -> None:
        """`project` is a name or a path, by default the project of `cwd` or the working directory.

        `home` and `db` take the place of CAVEMEM_HOME and CAVEMEM_DB_PATH.
        """
        main_home = Home(os.fspath(home or ""), os.fspath(db or ""))
        # Internal: cavemem's own front ends use it for what is not a public method.
        self.workspace = Workspace(
            main_home, os.fspath(cwd or os.getcwd()), os.fspath(project or "")
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the store. A later call opens it again."""
        self.workspace.close()

    def remember(
        self,
        text: str,
        type: str | None = None,
        topic: str | None = None,
        files: Iterable[str] = (),
        *,
        everywhere: bool = False,
    ) -> replies.Saved:
        """Save text as it is. It supersedes the current record on the same topic."""
        return notes.remember(self.workspace, text, type or "note", topic, files, everywhere)

    def remember_typed(
        self, type: str, *, everywhere: bool = False, **fields: str | None
    ) -> replies.Saved:
        """Save a decision, preference, entity, discovery or question from its fields."""
        return notes.remember_typed(self.workspace, type, fields, everywhere)

    def observe(
        self, type: str, *, status: str | None = None, **fields: str | list[str] | None
    ) -> replies.Saved:
        """Save an observation. Its fields are `title` and `narrative`, and the lists `facts`,
        `concepts`, `files_read` and `files_modified`."""
        return notes.observe(self.workspace, type, fields, status)

    def observe_raw(self, raw_context: str, status: str = "confirmed") -> replies.Saved:
        """Save text with its secrets masked, and extract an observation's fields from it."""
        return notes.observe_raw(self.workspace, raw_context, status)

    def edit(self, id: int | str, text: str) -> replies.Saved:
        """Replace a saved record with a new version. The old one is kept as history."""
        return versions.edit(self.workspace, id, text)

    def restore(self, id: int | str) -> replies.Saved:
        """Make a deprecated or replaced record apply again, in place of any newer version."""
        return versions.restore(self.workspace, id)

    def search(
        self,
        query: str = "",
        limit: int | None = None,
        *,
        file: str | None = None,
        type: str | None = None,
        status: str | None = None,
        since: str | None = None,
        before: str | None = None,
        all_projects: bool = False,
        semantic: bool = True,
    ) -> list[replies.Hit]:
        """Find the records that match any of the query's words, or its meaning, best first.

        With `file` or a time, the query may be empty.
        """
        scope = retrieval.scope_of(self.workspace, type, status, since, before, all_projects, file)
        return retrieval.search(self.workspace, query, scope, limit, semantic)

    def recall(self, query: str, limit: int | None = None) -> replies.Recall:
        """Return only what really matches, compressed. There may be no hits."""
        return retrieval.recall(self.workspace, query, limit)

    def recover(self, handle: int | str) -> replies.Recovered:
        """Return a record's text exactly as it is stored."""
        return {"text": record_named(self.workspace.store, handle).text}

    def get(self, ids: Iterable[int | str], expand: bool = True) -> list[replies.Record]:
        """Return records in the order asked, whole or compressed. Unknown ids are left out."""
        return retrieval.get(self.workspace.store, ids, expand)

    def briefing(
        self, limit: int | None = None, *, tokens: int | None = None, session_id: str | None = None
    ) -> str:
        """Return the briefing about at most `limit` sessions, within `tokens`.

        It leads with the hand-off of the unfinished task, or of that session's task.
        """
        return handoffs.briefing(self.workspace, limit, tokens, session_id).text

    def handoff(self, session_id: str | None = None, tokens: int | None = None) -> replies.Handoff:
        """Return the hand-off of the task that the next session would continue, or of a session's."""
        return handoffs.describe(self.workspace, handoffs.find(self.workspace, session_id), tokens)

    def timeline(
        self, session_id: str, around_id: int | str | None = None, limit: int | None = None
    ) -> list[replies.Preview]:
        """List a session's records in order: those around one record, or else the last."""
        return listings.timeline(self.workspace.store, session_id, around_id, limit)

    def sessions(
        self,
        limit: int | None = None,
        *,
        all_projects: bool = False,
        since: str | None = None,
        before: str | None = None,
    ) -> list[replies.Session]:
        """List sessions, the latest first. With times, those that were going on between them."""
        scope = retrieval.scope_of(self.workspace, None, None, since, before, all_projects)
        return listings.sessions(self.workspace.store, scope, limit)

    def records(
        self, *kinds: str, status: str | None = None, limit: int | None = None, offset: int = 0
    ) -> list[replies.Record]:
        """List records, the newest first, superseded ones too. By default, those saved explicitly."""
        return listings.records(self.workspace, kinds, status, limit, offset)

    def knowledge(self, *kinds: str, limit: int = 20) -> list[replies.Record]:
        """List the saved records that are confirmed and not superseded, the newest first."""
        return listings.knowledge(self.workspace, kinds, limit)

    def projects(self) -> list[replies.StoredProject]:
        """List the projects in this store."""
        return listings.projects(self.workspace.store)

    def overview(self) -> replies.Overview:
        """Describe the store at a glance. This creates no store, and does not drain the spool."""
        return listings.overview(self.workspace.home)

    def summarize(
        self,
        session_id: str | None = None,
        summary: str | None = None,
        next_steps: str | None = None,
        *,
        work_in_progress: str | None = None,
        key_files: list[str] | None = None,
        tags: list[str] | None = None,
        use_model: bool = True,
    ) -> replies.Summary:
        """Store and return a session's summary, by default the current session's.

        What the caller says is kept as it is, and the rest is worked out from the records.
        """
        said = {"summary": summary, "next_steps": next_steps, "work_in_progress": work_in_progress}
        return summaries.summarize(self.workspace, session_id, said, key_files, tags, use_model)

    def distill(self, limit: int = 10) -> int:
        """Have the language model propose knowledge from the latest sessions. Returns how much."""
        return summaries.distill(self.workspace, limit)

    def pending(self, *, all_projects: bool = False) -> list[replies.Record]:
        """List the records that await review."""
        return reviews.pending(self.workspace, all_projects)

    def review(self, id: int | str, action: str, resolution: str | None = None) -> replies.Reviewed:
        """Change a record's status: `confirm`, `deprecate`, `resolve`, or `reject`, which forgets it."""
        return reviews.review(self.workspace.store, id, action, resolution)

    def forget(self, *ids: int | str) -> replies.Forgotten:
        """Delete records, with their traces in summaries, the index, the spool and the file."""
        return forgetting.forget(self.workspace.store, ids)

    def merge(self, source: str) -> replies.Merged:
        """Move another project's memory into this one, for example after moving its folder."""
        return retention.merge(self.workspace, source)

    def prune(self, dry_run: bool = False) -> dict[str, int]:
        """Apply the retention settings to every project. Returns what goes, counted by kind."""
        return retention.prune(self.workspace.store, dry_run)

    def reindex(self, progress: Callable[[int], object] = lambda done: None) -> replies.Reindexed:
        """Rebuild the keyword index and the vectors. `progress` is told the size of each batch."""
        return embeddings.reindex(self.workspace.store, progress)
