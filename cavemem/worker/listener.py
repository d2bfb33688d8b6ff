"""Answering the prompt hook's question on the worker's socket."""

import json
import os
import socket
import threading
import time
from contextlib import suppress

from cavemem.base import files, log, worker_socket
from cavemem.base.errors import CavememError
from cavemem.base.extras import why_no_vectors
from cavemem.base.home import Home
from cavemem.memory.models import embeddings
from cavemem.store import Store
from cavemem.store.model import WRITTEN

_READ_SECONDS = 1.0
_SEARCHED_NOTES = 2000  # the newest
_NEAREST = 8
_UNRELATED_NOTES = 10
_WARM_UP = "a first text, which loads the model"


class Listener:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._socket: socket.socket | None = None
        self.asked_at = 0.0  # on the monotonic clock

    def start(self) -> None:
        """Without a socket the worker still works, and hooks use keywords."""
        if not hasattr(socket, "AF_UNIX") or why_no_vectors(self._home.settings):
            return
        path = worker_socket.path(self._home)
        try:
            os.chmod(os.path.dirname(path), 0o700)
            files.remove(path)  # of a worker that was killed; we hold its lock now
            listening = socket.socket(socket.AF_UNIX)
            with worker_socket.address(self._home) as name:
                listening.bind(name)
            os.chmod(path, 0o600)
            listening.listen()
        except OSError as error:
            log.write(
                self._home, "warn", "worker", f"no socket, so notes match by keyword: {error}"
            )
            return
        self._socket = listening
        threading.Thread(target=self._serve, args=(listening,), daemon=True).start()

    def close(self) -> None:
        if self._socket:
            with suppress(OSError):
                files.remove(worker_socket.path(self._home))

    def _serve(self, listening: socket.socket) -> None:
        with suppress(CavememError, OSError), Store.open(self._home) as store:
            if self._home.settings["embedding.provider"] == "local":
                embeddings.meaning(store, _WARM_UP)
        while True:
            connection, _ = listening.accept()
            self.asked_at = time.monotonic()
            # The hook may have given up, or the request may not be one of ours.
            with connection, suppress(OSError, ValueError, TypeError, KeyError, CavememError):
                connection.settimeout(_READ_SECONDS)
                with connection.makefile("rb") as stream:
                    request = json.loads(stream.read(worker_socket.MAX_BYTES))
                notes = []
                if request["version"] == worker_socket.VERSION:
                    notes = self._nearest(int(request["project"]), str(request["text"]))
                reply = {"version": worker_socket.VERSION, "notes": notes}
                connection.sendall(json.dumps(reply).encode())

    def _nearest(self, project: int, text: str) -> list[tuple[int, float]]:
        # The settings may have changed, and an open store would hold up a repair.
        with Store.open_for_hook(Home(self._home.folder, self._home.database)) as store:
            meaning = embeddings.meaning(store, text)
            if meaning is None:
                return []
            similar = meaning.similarity(
                store.knowledge.current_ids(project, WRITTEN, _SEARCHED_NOTES)
            )
        # With few notes their mean says little, so it starts as that of some unrelated ones.
        usual = sum(similar.values()) / (len(similar) + _UNRELATED_NOTES)
        nearest = sorted(similar, key=similar.__getitem__, reverse=True)[:_NEAREST]
        return [(id_, similar[id_] - usual) for id_ in nearest]
