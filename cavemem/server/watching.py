"""Capture for an IDE that has no hooks: its transcripts are imported as they change."""

import os
import threading
import time

from cavemem.base.home import Home
from cavemem.base.project import locate
from cavemem.importers import history
from cavemem.install.installer import Installer
from cavemem.plugin.events import Event
from cavemem.plugin.host import Adapter
from cavemem.plugin.installed import installed
from cavemem.plugin.transcripts import Transcript
from cavemem.privacy import marks, switches
from cavemem.privacy.error_log import log_failure
from cavemem.server.tool_sets import safe_tools

_SECONDS_BETWEEN_LOOKS = 1.0
_START_SECONDS = 15


class Watcher:
    """What was there before the server started is left to `import --history`."""

    def __init__(self, adapter: Adapter) -> None:
        self._adapter = adapter
        self._installer = Installer(Home(), installed(), safe_tools)
        self._stamps: dict[str, str] | None = None
        self._last_failure = ""
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def finish(self) -> None:
        """The IDE has gone, and may have saved its answer only just now."""
        self._stopping.set()
        self._thread.join()

    def _watch(self) -> None:
        self._look()
        while not self._stopping.wait(_SECONDS_BETWEEN_LOOKS):
            self._look()
        self._look()

    def _look(self) -> None:
        home = Home()  # the settings may have changed
        try:
            found = list(self._installer.transcripts(self._adapter))
            if self._stamps is not None:
                self._take(home, [one for one in found if self._stamps.get(one.name) != one.stamp])
            else:
                self._take(home, list(filter(_is_fresh, found)))
            self._stamps = {one.name: one.stamp for one in found}
        except Exception as error:  # the next look tries again
            if str(error) != self._last_failure:
                log_failure(home, f"transcripts of {self._adapter.ide.id}", error)
            self._last_failure = str(error)

    def _take(self, home: Home, changed: list[Transcript]) -> None:
        if not changed:
            return
        if switches.disabled_by_environment():
            _keep_out(home, changed)
            return
        home.settings.require_readable()
        history.read(home, [(self._adapter.ide.id, one) for one in changed])


def _is_fresh(transcript: Transcript) -> bool:
    """The IDE may have saved its opening prompt while our server was still starting."""
    name = transcript.name
    return os.path.isfile(name) and time.time() - os.path.getmtime(name) < _START_SECONDS


def _keep_out(home: Home, changed: list[Transcript]) -> None:
    """Mark this project's sessions as a hook would, so that no later import reads them."""
    here = locate(os.getcwd()).worktree
    for transcript in changed:
        first = next((one for one in transcript.read() if isinstance(one, Event)), None)
        if first and locate(first.cwd).worktree == here:
            marks.note_off(home, first.session, "")
