"""One run of `cavemem-hook IDE EVENT [--home DIR] [--db FILE]`."""

import os
from contextlib import closing, suppress

from cavemem.base import log
from cavemem.base.errors import CavememError
from cavemem.base.home import Home
from cavemem.capture import adapters, drafts, stdin, switches
from cavemem.capture.follow_up import follow_up
from cavemem.capture.recorder import Recorder, log_failure
from cavemem.capture.replies import Replier
from cavemem.plugin.events import Event, OtherIde
from cavemem.privacy.gate import Gate
from cavemem.store.database import is_busy

# Doctor sets this to a scratch folder, which then stands in for the home.
PROBE_VARIABLE = "CAVEMEM_PROBE"
_USAGE = "usage: cavemem-hook IDE EVENT [--home DIR] [--db FILE]"


def run(argv: list[str]) -> str:
    """The reply for stdout. Whatever goes wrong is logged, and the reply stays neutral."""
    words, flags = _split(argv)
    probe = os.environ.get(PROBE_VARIABLE)
    home = Home(probe, f"{probe}/memory.db") if probe else Home(flags["--home"], flags["--db"])
    hook = _Hook(home, *[*words, "", ""][:2])
    context = ""
    try:
        if len(words) < 2:
            raise CavememError(_USAGE)
        context = hook.handle(stray=words[2:])
    except (Exception, SystemExit) as error:
        log_failure(home, hook.source, error)
    return hook.codec.encode(hook.name, context) if hook.codec else ""


def _split(argv: list[str]) -> tuple[list[str], dict[str, str]]:
    words = []
    flags = {"--home": "", "--db": ""}
    rest = iter(argv)
    for word in rest:
        flag, joined, value = word.partition("=")
        if flag in flags:
            flags[flag] = value if joined else next(rest, "")
        else:
            words.append(word)
    return words, flags


class _Hook:
    def __init__(self, home: Home, ide: str, name: str) -> None:
        self._home = home
        self._ide = ide
        self.name = name
        self.source = f"hook {ide} {name}"
        self.codec: adapters.Codec | None = None

    def handle(self, stray: list[str]) -> str:
        self.codec = adapters.codec(self._home, self._ide)
        if switches.disabled_by_environment():
            with suppress(CavememError):  # read on, so that the IDE's write does not fail
                stdin.read_payload()
            return ""
        if stray:  # perhaps a flag of a later version; the event itself is good
            log.write(self._home, "warn", self.source, f"ignored {stray[0][:40]!a}; {_USAGE}")
        settings = self._home.settings
        if problem := settings.broken or "; ".join(settings.invalid):
            log.write(self._home, "warn", self.source, f"settings: {problem}")
        return "\n".join(filter(None, map(self._take, self._decode(self.codec))))

    def _decode(self, codec: adapters.Codec) -> list[Event]:
        payload = stdin.read_payload()
        try:
            return list(codec.decode(self.name, payload, os.environ))
        except OtherIde as other:
            if adapters.has_own_hooks(self._home, other.ide):
                return []
            self._ide, self.name = other.ide, other.name
            self.codec = adapters.codec(self._home, other.ide)
            return list(self.codec.decode(self.name, payload, os.environ))

    def _take(self, event: Event) -> str:
        if not event.session or not (event.cwd or event.launch_folder):
            raise CavememError("the payload names no session, or no folder")
        settings = self._home.settings
        place = drafts.place_of(event)
        if not switches.serves(settings, place):
            return ""
        home, gate = self._home.serving(place), Gate(settings)
        visit = drafts.visit(event, self._ide, place)
        draft = drafts.draft(event, visit, gate)
        with closing(Recorder(home, self.source)) as recorder:
            filed = recorder.record(visit, draft)
            log.write(home, "debug", self.source, "stored" if filed else "spooled")
            if recorder.db is None or self.codec is None or settings.broken:
                return ""
            if filed:
                try:
                    follow_up(recorder.db, home, gate, event, filed)
                except Exception as error:  # the event is safe, and the reply should still go
                    if not is_busy(error):
                        log_failure(home, self.source, error)
            replier = Replier(recorder.db, settings, visit, filed)
            return replier.context(self.name, event, draft, self.codec.CONTEXT)
