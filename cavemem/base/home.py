"""Where cavemem keeps its files."""

import os

from cavemem.base.ids import slug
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
