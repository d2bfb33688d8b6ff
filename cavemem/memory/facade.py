"""`cavemem.Memory`: all that front ends and programs call. Each method hands over to a module."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from typing import Self

from cavemem.base import clock
from cavemem.base.errors import CavememError
from cavemem.base.home import Home
from cavemem.base.project import Place
from cavemem.context.budget import Context
from cavemem.memory import board, forgetting, grouping, paging, replies, retention, tasks, views
from cavemem.memory.arguments import Agent, Filter, Group, Selection, checked_kinds, checked_limit
from cavemem.memory.models import distilling, embeddings
from cavemem.memory.notes import reviews, saving, summaries, versions
from cavemem.memory.paging import Listed
from cavemem.memory.reading import (
    all_stores,
    conversations,
    file_history,
    handoffs,
    listings,
    retrieval,
    statistics,
)
from cavemem.memory.workspace import (
    Workspace,
    record_named,
    session_named,
    short_session_id,
    whole_session_id,
)
from cavemem.store import Store
from cavemem.store.knowledge import without_resolution
from cavemem.store.listings import SessionFilter
from cavemem.store.model import Record
from cavemem.store.paging import Page
from cavemem.store.tasks import Task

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
        agent: Agent | None = None,
    ) -> None:
        """`project` is a name or a path, by default the project of `cwd` or the working directory.

        `home` and `db` take the place of CAVEMEM_HOME and CAVEMEM_DB_PATH. `agent` is internal.
        """
        main_home = Home(os.fspath(home or ""), os.fspath(db or ""))
        folder, asked = os.fspath(cwd or os.getcwd()), os.fspath(project or "")
        self._workspace = Workspace(main_home, folder, asked, agent)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the store. A later call opens it again."""
        self._workspace.close()

    def remember(
        self,
        text: str,
        type: str | None = None,
        topic: str | None = None,
        files: Iterable[str] = (),
        *,
        everywhere: bool = False,
        quote: str | None = None,
    ) -> replies.Saved:
        """Save text as it is. It supersedes the current record on the same topic.

        With `quote`, which is what the user has typed, it is proposed as a lesson.
        """
        if quote:
            return saving.propose_lesson(self._workspace, text, quote)
        return saving.remember(self._workspace, text, type or "note", topic, files, everywhere)

    def remember_typed(
        self, type: str, *, everywhere: bool = False, **fields: str | None
    ) -> replies.Saved:
        """Save a decision, preference, entity, discovery or question from its fields."""
        return saving.remember_typed(self._workspace, type, fields, everywhere)

    def observe(
        self, type: str, *, status: str | None = None, **fields: str | list[str] | None
    ) -> replies.Saved:
        """Save an observation. Its fields are `title` and `narrative`, and the lists `facts`,
        `concepts`, `files_read` and `files_modified`."""
        return saving.observe(self._workspace, type, fields, status)

    def observe_raw(self, raw_context: str, status: str = "confirmed") -> replies.Saved:
        """Save text with its secrets masked, and extract an observation's fields from it."""
        return saving.observe_raw(self._workspace, raw_context, status)

    def edit(self, id: int | str, text: str, resolution: str | None = None) -> replies.Saved:
        """Replace a saved record with a new version. The old one is kept as history.

        `resolution` corrects a question's answer. An empty one reopens the question.
        """
        return versions.edit(self._workspace, id, text, resolution)

    def restore(self, id: int | str) -> replies.Saved:
        """Make a deprecated or replaced record apply again, in place of any newer version."""
        return versions.restore(self._workspace, id)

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
        ide: str | None = None,
        session_id: str | None = None,
    ) -> list[replies.Hit]:
        """Find the records that match any of the query's words, or its meaning, best first.

        With `file` or a time, the query may be empty.
        """
        wanted = Filter(type, status, since, before, file, all_projects, ide, session_id)
        scope = retrieval.scope_of(self._workspace, wanted)
        return retrieval.search(self._workspace, query, scope, limit, semantic).hits

    def recall(self, query: str, limit: int | None = None) -> replies.Recall:
        """Return only what really matches, compressed. There may be no hits."""
        return retrieval.recall(self._workspace, query, limit)

    def recover(self, handle: int | str) -> replies.Recovered:
        """Return a record's text exactly as it is stored."""
        return {"text": record_named(self.store, handle).text}

    def get(self, ids: Iterable[int | str], expand: bool = True) -> list[replies.Record]:
        """Return records in the order asked, whole or compressed. Unknown ids are left out."""
        return retrieval.get(self.store, ids, expand)

    def briefing(
        self, limit: int | None = None, *, tokens: int | None = None, session_id: str | None = None
    ) -> str:
        """Return the briefing about at most `limit` sessions, within `tokens`.

        It leads with the hand-off of the unfinished task, or of that session's task.
        """
        return handoffs.briefing(self._workspace, limit, tokens, session_id).text

    def tasks(
        self, *, with_done: bool = False, all_projects: bool = False
    ) -> list[replies.ListedTask]:
        """Return the open tasks, the latest first. `with_done` adds the finished and the closed."""
        return tasks.listed(self._workspace, with_done, all_projects)

    def change_tasks(
        self, *ids: str, title: str | None = None, status: str | None = None
    ) -> list[replies.ListedTask]:
        """Give tasks a title or a status. What the user decides outranks what an agent does."""
        return tasks.change(self._workspace, list(ids), title, status)

    def handoff(self, session_id: str | None = None, tokens: int | None = None) -> replies.Handoff:
        """Return the hand-off of the task that the next session would continue, or of a session's."""
        return handoffs.describe(
            self._workspace, handoffs.find(self._workspace, session_id), tokens
        )

    def timeline(
        self, session_id: str, around_id: int | str | None = None, limit: int | None = None
    ) -> list[replies.Preview]:
        """List a session's records in order: those around one record, or else the last."""
        return listings.timeline(self.store, session_id, around_id, limit)

    def sessions(
        self,
        limit: int | None = None,
        *,
        all_projects: bool = False,
        since: str | None = None,
        before: str | None = None,
    ) -> list[replies.Session]:
        """List sessions, the latest first. With times, those that were going on between them."""
        wanted = Filter(since=since, before=before, all_projects=all_projects)
        scope = retrieval.scope_of(self._workspace, wanted)
        return listings.sessions(
            self.store, scope, paging.page(checked_limit(limit, listings.SESSIONS))
        ).items

    def records(
        self, *kinds: str, status: str | None = None, limit: int | None = None, offset: int = 0
    ) -> list[replies.Record]:
        """List records, the newest first, superseded ones too. By default, those saved explicitly."""
        return self.page_of_records(
            kinds, status, paging.page(checked_limit(limit, listings.PAGE), offset)
        ).items

    def knowledge(self, *kinds: str, limit: int = 20) -> list[replies.Record]:
        """List the saved records that are confirmed and not superseded, the newest first."""
        found = self.store.knowledge.current(
            self._workspace.project_id(), checked_kinds(kinds), limit
        )
        return list(map(views.whole, found))

    def projects(self) -> list[replies.StoredProject]:
        """List the projects in this store."""
        return listings.projects(self.store)

    def overview(self) -> replies.Overview:
        """Describe the store at a glance. This creates no store, and does not drain the spool."""
        return listings.overview(self._workspace.home)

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
        title: str | None = None,
        status: str | None = None,
    ) -> replies.Summary:
        """Store and return a session's summary, by default the current session's.

        What the caller says is kept as it is, and the rest is worked out from the records.
        `title` and `status` correct the session's latest task.
        """
        said = {"summary": summary, "next_steps": next_steps, "work_in_progress": work_in_progress}
        if title is not None or status is not None:
            tasks.correct_own(self._workspace, session_id, title, status)
        return summaries.summarize(self._workspace, session_id, said, key_files, tags, use_model)

    def distill(self, limit: int | None = None) -> int:
        """Have the language model propose lessons, and return how many it did.

        It reads what the user has typed since the last run, or in the latest `limit` sessions.
        """
        return len(self.distill_with_model(None, limit, lambda step: None)["proposed"])

    def pending(self, *, all_projects: bool = False) -> list[replies.Record]:
        """List the records that await review."""
        found = self.store.knowledge.pending(self._workspace.project_or_all(all_projects))
        return list(map(views.whole, found))

    def review(self, id: int | str, action: str, resolution: str | None = None) -> replies.Reviewed:
        """Change a record's status: `confirm`, `deprecate`, `resolve`, or `reject`, which forgets it."""
        return reviews.review(self.store, id, action, resolution, self._workspace.author)

    def forget(self, *ids: int | str) -> replies.Forgotten:
        """Delete records, with their traces in summaries, the index, the spool and the file."""
        return forgetting.forget(self.store, ids)

    def merge(self, source: str) -> replies.Merged:
        """Move another project's memory into this one."""
        return grouping.merge(self._workspace, source)

    def split(self, checkout: str) -> replies.Split:
        """Make a folder, with its sessions and notes, a project of its own."""
        return grouping.split(self._workspace, checkout)

    def rename(self, name: str) -> replies.Renamed:
        """Name this project."""
        return grouping.rename(self._workspace, name)

    def prune(self, dry_run: bool = False) -> dict[str, int]:
        """Apply the retention settings to every project. Returns what goes, counted by kind."""
        return retention.prune(self.store, dry_run)

    def reindex(self, progress: Callable[[int], object] = lambda done: None) -> replies.Reindexed:
        """Rebuild the keyword index and the vectors. `progress` is told the size of each batch."""
        return embeddings.reindex(self.store, progress)

    # The rest is internal: it serves cavemem's own command line, server and viewer.

    @property
    def store(self) -> Store:
        """For the packages above this one, such as `team`."""
        return self._workspace.store

    @property
    def home(self) -> Home:
        """That of the store which serves the project."""
        return self._workspace.home

    @property
    def main_home(self) -> Home:
        return self._workspace.main_home

    @property
    def place(self) -> Place:
        return self._workspace.place

    @property
    def has_store(self) -> bool:
        """Most other members create the store if there is none."""
        return os.path.exists(self.home.database)

    def in_every_store(self) -> Iterator[Self]:
        """This memory, then one for each other store. Each is closed when the next is asked for."""
        return map(self._on, self._workspace.in_every_store())

    def of_main_store(self) -> Self:
        return self._on(Workspace(self.main_home, self._workspace.cwd, home=self.main_home))

    def _on(self, workspace: Workspace) -> Self:
        other = copy(self)
        other._workspace = workspace
        return other

    def find(
        self, query: str, wanted: Filter, limit: int | None, semantic: bool = True, offset: int = 0
    ) -> retrieval.Found:
        if offset < 0:
            raise CavememError("The offset must be at least 0.")
        scope = retrieval.scope_of(self._workspace, wanted)
        end = offset + checked_limit(limit, self._workspace.settings["search.defaultLimit"])
        found = all_stores.search(self._workspace, query, scope, end, semantic)
        return found._replace(hits=found.hits[offset:])

    def find_sessions(
        self, wanted: Filter, which: SessionFilter, page: Page
    ) -> Listed[replies.Session]:
        scope = retrieval.scope_of(self._workspace, wanted)
        return all_stores.sessions(self._workspace, scope, page, which)

    def every_project(self) -> list[replies.Project]:
        return all_stores.projects(self._workspace)

    def proposals(self, all_projects: bool) -> replies.Proposals:
        return all_stores.proposals(self._workspace, all_projects)

    def page_of_records(
        self, kinds: Iterable[str], status: str | None, page: Page
    ) -> Listed[replies.Record]:
        return listings.records(self._workspace, kinds, status, page)

    def notes(self, kinds: Iterable[str], page: Page) -> Listed[replies.Record]:
        return listings.notes(self._workspace, kinds, page)

    def quoted_record(self, id: int | str) -> replies.Record:
        return listings.with_quotes(self.store, self.record(id))

    def record(self, id: int | str) -> Record:
        return record_named(self.store, id)

    def entry(self, id: int | str) -> replies.Entry:
        return conversations.entry(self.record(id))

    def versions(self, id: int | str) -> list[replies.Record]:
        return versions.history(self.store, id)

    def editable_text(self, id: int | str) -> str:
        return without_resolution(versions.editable(self.store, id))

    def conversation(
        self, session_id: str, limit: int, offset: int | None = None, around: str | None = None
    ) -> replies.Conversation:
        return conversations.page(self._workspace, session_id, limit, offset, around)

    def last_summary(self, session_id: str | None = None) -> replies.Summary | None:
        return summaries.last_summary(self._workspace, session_id)

    def whole_id(self, start: str) -> str | None:
        """The id of the one session in this store that starts so."""
        whole = whole_session_id(self.store, start)
        return whole if self.store.sessions.named(whole) else None

    def short_id(self, session_id: str) -> str:
        return short_session_id(self.store, session_id)

    def ides(self) -> list[str]:
        return self.store.sessions.ides()

    def blame(self, path: str, page: Page) -> Listed[replies.FileChange]:
        return file_history.changes(self._workspace, path, page)

    def task_cards(self, group: Group, page: Page) -> tuple[Listed[replies.TaskCard], int]:
        return board.cards(self._workspace, group, page)

    def task_of_record(self, id: int | str) -> replies.NamedTask | None:
        return retrieval.task_of(self.store, self.record(id))

    def task_in_full(self, name: str) -> tuple[replies.TaskCard, replies.OpenTask]:
        return board.one(self._workspace, name)

    def task(self, session_id: str | None) -> Task | None:
        return handoffs.find(self._workspace, session_id)

    def checkout_for(self, task: Task) -> handoffs.Checkout:
        return handoffs.checkout_for(self._workspace, task)

    def task_conversation(self, name: str) -> tuple[replies.ListedTask, list[replies.Entry]]:
        task = tasks.named(self._workspace, name)
        ids = self.store.tasks.records_of(task.id)
        return tasks.described(self.store, task), [self.entry(str(id_)) for id_ in ids]

    def note_asking(self, task: str) -> None:
        tasks.note_asking(self._workspace, task)

    def open_tasks(self) -> list[replies.OpenTask]:
        return handoffs.open_tasks(self._workspace)

    def next_briefing(self) -> Context:
        return handoffs.briefing_at_start(self._workspace)

    def joining_advice(self, name: str = "") -> list[str]:
        return grouping.advice(self._workspace, name)

    def digest(self, since: str | None, part: int | None) -> replies.Digest:
        return distilling.digest_of(self._workspace, since, part)

    def digest_as_text(self, digest: replies.Digest) -> str:
        return distilling.as_text(digest)

    def apply_lessons(self, reply: str) -> replies.Distilled:
        return distilling.apply(self._workspace, reply)

    def distill_with_model(
        self, since: str | None, sessions: int | None, tell: Callable[[str], object]
    ) -> replies.Distilled:
        return distilling.run(self._workspace, since, sessions, tell)

    def undistilled(self) -> int:
        return distilling.unread(self._workspace)

    def counts(self) -> dict[str, int]:
        """The project's records, by kind."""
        return self.store.reports.counts(self._workspace.project_id())

    def stats(self, since: str | None) -> replies.Stats:
        return statistics.stats(self._workspace, clock.parse(since) if since else 0)

    def activity(self, days: int, utc_offset_ms: int) -> list[replies.Day]:
        return statistics.activity(self._workspace, days, utc_offset_ms)

    def injections(self, page: Page) -> replies.Injections:
        return listings.injections(self._workspace, page)

    def previews(self, ids: Sequence[str]) -> list[str]:
        return forgetting.previews(self.store, ids)

    def preview_selected(self, selection: Selection) -> tuple[int, list[str]]:
        return forgetting.preview_selected(self._workspace, selection)

    def forget_selected(self, selection: Selection) -> replies.Forgotten:
        return forgetting.forget_selected(self._workspace, selection)

    def forget_session_here(self, session_id: str) -> replies.Forgotten:
        """Only its work in this project. It needs the whole id."""
        found = self._workspace.session(session_named(self.store, session_id).id)
        return self.forget_selected(Selection(found.id, session_project=found.project))
