"""Where cavemem keeps its files."""

import json
import os

from cavemem.base import files
from cavemem.base.ids import slug
from cavemem.base.project import Place
from cavemem.base.setting_specs import SPECS
from cavemem.base.settings import Settings

HOME_VARIABLE = "CAVEMEM_HOME"
DB_VARIABLE = "CAVEMEM_DB_PATH"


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
        data = self.folder if data == SPECS["dataDir"][0] else self.path(os.path.expanduser(data))
        self.database = self.moved_database or os.path.normpath(os.path.join(data, "memory.db"))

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
            with open(self.path("stores.json"), "rb") as file:
                return dict(json.load(file))
        except (OSError, ValueError, TypeError):
            return {}

    def register_store(self, place: Place) -> None:
        with files.locked(self.path("stores.lock")):
            known = self.stores() | {place.root: place.born}
            files.write_private(self.path("stores.json"), json.dumps(known, indent=2).encode())

    def serving(self, place: Place) -> "Home":
        """This home with the project's own store, if it has one. A later clone at the same path
        has another stamp, so a store that came with it is never opened."""
        if self.stores().get(place.root) != place.born:
            return self
        return self.using(project_store(place.root))

    def using(self, database: str) -> "Home":
        twin = object.__new__(Home)
        twin.__dict__ = self.__dict__ | {"database": database}
        return twin


def project_store(root: str) -> str:
    return os.path.join(root, ".cavemem", "memory.db")
