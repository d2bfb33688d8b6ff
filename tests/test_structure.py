"""Rules about the source that import-linter cannot express."""

import json
import re
from typing import get_args, get_type_hints

from cavemem.base.setting_specs import SPECS
from cavemem.plugin.events import ToolCall
from support.sandbox import REPOSITORY

_SQL = re.compile(r"\b(?:SELECT .*FROM|INSERT INTO|DELETE FROM|UPDATE \w+ SET|WHERE r\.|PRAGMA )")
# These speak to PostgreSQL, or read another tool's database.
_OTHER_DATABASES = ("team/", "importers/peer", "plugin/reading")


def sources():
    root = REPOSITORY / "cavemem"
    return {path.relative_to(root).as_posix(): path.read_text() for path in root.rglob("*.py")}


def test_only_the_store_holds_sql_for_the_store():
    holders = [
        name for name, text in sources().items() if _SQL.search(text) or "import sqlite3" in text
    ]
    assert "store/records.py" in holders
    assert [name for name in holders if not name.startswith(("store/", *_OTHER_DATABASES))] == []


def test_the_settings_table_lists_every_setting_as_the_code_does():
    page = (REPOSITORY / "docs/settings.md").read_text()
    listed = re.findall(r"(?m)^\| `([\w.]+)` \| (.*?) \| (.*?) \| (.*?) \|$", page)
    expected = [
        (key, f"`{json.dumps(default)}`", accepts, meaning)
        for key, (default, (accepts, _), meaning) in SPECS.items()
    ]
    assert listed == expected


def test_adapters_get_real_type_hints():
    assert "shell" in get_args(get_type_hints(ToolCall)["action"])


def test_a_possessive_group_ends_in_a_branch_that_always_fails():
    """Before Python 3.11.5, as in Debian 12, it otherwise keeps what its last, failed round had read."""
    unguarded = r"(?<!\\)(?<!\|\(\?!\))\)(?:[*+?]|\{+[\d,]+\}+)\+"
    paths = [*(REPOSITORY / "cavemem").rglob("*.py"), *(REPOSITORY / "plugins").rglob("*.py")]
    assert [path.name for path in paths if re.search(unguarded, path.read_text("utf-8"))] == []
