"""Where cavemem keeps its files."""

import json
import os

from cavemem.base import files
from cavemem.base.ids import slug
from cavemem.base.project import Place, locate
from cavemem.base.setting_specs import SPECS
from cavemem.base.settings import Settings

HOME_VARIABLE = "CAVEMEM_HOME"
DB_VARIABLE = "CAVEMEM_DB_PATH"
PROBE_VARIABLE = "CAVEMEM_PROBE"  # doctor sets it to a scratch folder, which hooks then use as home


def absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path)) if path else ""


class Home:
    """An argument outranks its variable, which outranks the settings. Empty means unset."""

    def __init__(self, folder: str = "", database: str = "") -> None:
        self.moved_folder = absolute(folder or os.environ.get(HOME_VARIABLE, ""))
        self.moved_database = absolute(database or os.environ.get(DB_VARIABLE, ""))
        self.folder = self.moved_folder or absolute("~/.cavemem")
        self.settings = Settings(self.path("settings.json"))
        data = self.settings["dataDir"]
        # A relative dataDir starts here, never in the repository where an agent happens to run.
        if data == SPECS["dataDir"][0]:
            data = self.folder
        data = self.path(os.path.expanduser(data))
        self.database = self.moved_database or os.path.normpath(os.path.join(data, "memory.db"))
        self._main_database = self.database

    def path(self, *parts: str) -> str:
        return os.path.join(self.folder, *parts)

    @property
    def spool(self) -> str:
        """Each database has its own, so that a one-off CAVEMEM_DB_PATH takes nobody's events."""
        usual = self.database == self.path("memory.db")
        return self.path("spool", "main" if usual else slug(self.database))

    @property
    def team_file(self) -> str:
        """Holds the connection URL. Like the spool, it belongs to one database."""
        return self.path("team", f"{os.path.basename(self.spool)}.json")

    def stores(self) -> dict[str, int]:
        """The repositories that `cavemem init` gave a store, each with its birth stamp."""
        try:
            return dict(json.loads(files.read(self.path("stores.json"))))
        except (OSError, ValueError, TypeError):
            return {}

    def register_store(self, place: Place) -> None:
        with files.wait_for_lock(self.path("stores.lock")):
            known = self.stores() | {place.root: place.born}
            files.write_private(self.path("stores.json"), json.dumps(known, indent=2).encode())

    def serving(self, place: Place) -> "Home":
        """This home with the project's own store, if it has one. A later clone at the same path
        has another stamp, so a store that came with it is never opened."""
        known = self.stores()
        if known.get(place.root) == place.born:
            return self.using(project_store(place.root))
        for root in (root for root, born in known.items() if born and born == place.born):
            has_moved = not os.path.exists(project_store(root))
            if has_moved and os.path.exists(project_store(place.root)):
                self.register_store(place)
                return self.using(project_store(place.root))
            if os.path.dirname(root) == place.root:  # format 2 took a bare `.bare` for the root
                return self.using(project_store(root))
        return self

    def project_stores(self) -> list["Home"]:
        """This home with each store that `cavemem init` has made, whether or not it still exists."""
        return [self.using(project_store(root)) for root in self.stores()]

    def every_store(self) -> list["Home"]:
        """The main store, then those of the projects that are still where they were."""
        main = self if self.database == self._main_database else self.using(self._main_database)
        own = (main.serving(locate(root)) for root in self.stores())
        return [main, *(home for home in own if home.database != main.database)]

    def is_project_store(self) -> bool:
        return any(self.database == project_store(root) for root in self.stores())

    def prepare_store_folder(self) -> None:
        """A store inside a repository must never be committed, even if it is made anew."""
        if self.is_project_store():
            files.write_private(os.path.join(os.path.dirname(self.database), ".gitignore"), b"*\n")

    def using(self, database: str) -> "Home":
        twin = object.__new__(Home)
        twin.__dict__ = self.__dict__ | {"database": database}
        return twin


def project_store(root: str) -> str:
    return os.path.join(root, ".cavemem", "memory.db")
