"""One run of `cavemem-hook IDE EVENT [--home DIR] [--db FILE]`."""

import os

from cavemem.base import log
from cavemem.base.errors import CavememError, OldFormat, StoreBusy
from cavemem.base.home import PROBE_VARIABLE, Home
from cavemem.capture import follow_up, stdin, touched_files
from cavemem.ingest import belonging, drafts, own_calls, validation
from cavemem.ingest.admission import Admission
from cavemem.plugin import codecs
from cavemem.plugin.codecs import Codec
from cavemem.plugin.events import ContextRules, Event, OtherIde, Payload, string
from cavemem.privacy.error_log import log_failure
from cavemem.privacy.gate import Gate
from cavemem.store import Store, spool
from cavemem.store.model import Cleared, Filed, Record, Visit

_USAGE = "usage: cavemem-hook IDE EVENT [--home DIR] [--db FILE]"
_DRAIN_SECONDS = 0.15


def run(argv: list[str]) -> str:
    """Return the reply for stdout. Whatever goes wrong is logged, and the reply stays neutral."""
    words, flags = _split(argv)
    probe = os.environ.get(PROBE_VARIABLE)
    if probe:
        flags = {"--home": probe, "--db": f"{probe}/memory.db"}
    home = Home(flags["--home"], flags["--db"])
    if len(words) < 2:
        log_failure(home, "hook", CavememError(_USAGE))
        return ""
    ide, name, *stray = words
    if stray:  # perhaps a flag of a later version; the event itself is good
        log.write(home, "warn", f"hook {ide} {name}", f"ignored {stray[0][:40]!a}; {_USAGE}")
    return _Hook(home, ide, name).reply(None)


def reply_to(ide: str, name: str, payload: Payload) -> str:
    """Do in this process what the hook does with that payload."""
    return _Hook(Home(), ide, name).reply(payload)


def _split(argv: list[str]) -> tuple[list[str], dict[str, str]]:
    words = []
    flags = {"--home": "", "--db": ""}
    rest = iter(argv)
    for word in rest:
        flag, joined, value = word.partition("=")
        if flag not in flags:
            words.append(word)
        elif joined:
            flags[flag] = value
        else:
            flags[flag] = next(rest, "")
    return words, flags


class _Hook:
    def __init__(self, home: Home, ide: str, name: str) -> None:
        self._home = home
        self._ide = ide
        self._name = name
        self._source = f"hook {ide} {name}"
        self._codec: Codec | None = None

    def reply(self, payload: Payload | None) -> str:
        """Without a payload, it is read from stdin."""
        contexts = []
        try:
            for event in self._events(payload):
                contexts.append(self._take_or_log(event))
        except (Exception, SystemExit) as error:
            log_failure(self._home, self._source, error)
        if self._codec is None:
            return ""
        return self._codec.encode(self._name, "\n".join(filter(None, contexts)))

    def _events(self, payload: Payload | None) -> list[Event]:
        self._codec = codecs.codec(self._home.folder, self._ide)
        problem = self._home.settings.broken or "; ".join(self._home.settings.invalid)
        if problem:
            log.write(self._home, "warn", self._source, f"settings: {problem}")
        if payload is None:
            payload = stdin.read_payload()
        try:
            return list(self._codec.decode(self._name, payload, os.environ))
        except OtherIde as other:
            return self._events_of_another(other, payload)

    def _events_of_another(self, other: OtherIde, payload: Payload) -> list[Event]:
        from cavemem.capture import callers

        ide = other.ide or callers.identify(self._home, payload)
        name = other.name
        if not other.ide:  # the caller may have another name for the event than the config has
            name = string(payload, "hook_event_name", "hookEventName") or name
        if callers.has_own_hook(self._home, ide, name):
            return []
        self._ide, self._name = ide, name
        self._codec = callers.codec(self._home, ide)
        return list(self._codec.decode(self._name, payload, os.environ))

    def _take_or_log(self, event: Event) -> str:
        """One bad event does not cost the others of its payload."""
        assert self._codec
        try:
            return self._take(validation.live_event(event), self._codec.CONTEXT)
        except Exception as error:
            log_failure(self._home, self._source, error)
            return ""

    def _take(self, event: Event, rules: ContextRules) -> str:
        """Store the event, and return what the model should be told."""
        settings = self._home.settings
        if event.may_be_subagent:
            event = belonging.under_its_parent(event, self._ide, self._home, drafts.place_of(event))
        event = belonging.in_its_root(event)
        place = drafts.place_of(event)
        visit = drafts.visit(event, self._ide, place)
        if not Admission(self._home).admits_live(event, visit):
            if event.author == "program" and event.kind == "prompt":
                follow_up.drop_empty_session(self._home.serving(place), visit)
            return ""
        home = self._home.serving(place)
        gate = Gate(settings).at(place, event.cwd, is_live=True)
        if gate.files and event.kind in ("start", "prompt"):
            gate.files.search_if_due()
        draft = drafts.draft(event, visit, gate)
        try:
            store = Store.open_for_hook(home)
        except Exception as error:
            missed = self._name in rules.briefing and event.kind in ("start", "compact")
            self._spool(home, visit._replace(missed_briefing=missed), draft, error)
            return ""
        with store:
            if event.kind == "summary":
                follow_up.before_summary(store, visit)
            if store.is_importing() and self._can_wait(event, draft, rules):
                spool.put(home, visit, draft)  # which is quicker than asking for the lock
                return ""
            filed = self._file(store, visit, draft)
            if settings.broken:
                return ""
            if filed:
                self._follow_up(store, event, filed)
            noted: list[str] = []
            rivals: dict[str, list[Record]] = {}
            if filed and draft and self._name in rules.hints:
                noted, rivals = touched_files.worth_a_word(store, visit, filed, draft)
            is_owed = filed and not rules.with_prompts and store.records.opens_a_turn(filed)
            if not (noted or rivals or is_owed or self._may_reply(event, draft, rules)):
                return ""
            from cavemem.capture.replies import Replier

            return Replier(store, visit, filed, rules).context(
                self._name, event, draft, noted, rivals
            )

    def _file(self, store: Store, visit: Visit, draft: Cleared | None) -> Filed | None:
        """Return None if the event had to go to the spool."""
        try:
            store.drain(_DRAIN_SECONDS)
            with store.transaction():
                filed = store.file(visit, draft)
        except Exception as error:
            self._spool(store.home, visit, draft, error)
            return None
        log.write(store.home, "debug", self._source, "stored")
        return filed

    def _spool(self, home: Home, visit: Visit, draft: Cleared | None, cause: Exception) -> None:
        if not isinstance(cause, StoreBusy | OldFormat):
            log_failure(home, self._source, CavememError(f"{cause} The event goes to the spool."))
        spool.put(home, visit, draft)
        log.write(home, "debug", self._source, "spooled")
        if isinstance(cause, OldFormat):
            from cavemem.store import upgrade

            upgrade.start_in_background(home)

    def _follow_up(self, store: Store, event: Event, filed: Filed) -> None:
        """The event is safe by now, and a failure here must not cost the reply."""
        try:
            follow_up.after(store, event, filed)
        except StoreBusy:
            pass
        except Exception as error:
            log_failure(store.home, self._source, error)

    def _can_wait(self, event: Event, draft: Cleared | None, rules: ContextRules) -> bool:
        """An ordinary tool call. One of cavemem's own may have saved a rule that needs a review."""
        is_ordinary = event.tool is not None and own_calls.without_ours(event.tool) == event.tool
        return is_ordinary and rules.with_prompts and not self._may_reply(event, draft, rules)

    def _may_reply(self, event: Event, draft: Cleared | None, rules: ContextRules) -> bool:
        """False for most tool calls, which then do not load the code that writes replies."""
        if self._name in rules.briefing or event.kind == "prompt":
            return True
        return draft is not None and (draft.is_request or bool(draft.details.error))
