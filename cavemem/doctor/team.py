"""The check of the team's server."""

import os
import sqlite3
from collections.abc import Iterator

from cavemem.base.errors import CavememError
from cavemem.base.home import Home
from cavemem.base.text import counted
from cavemem.memory import Memory
from cavemem.plugin.ide import Finding
from cavemem.team.member import Member


def findings(home: Home) -> Iterator[Finding]:
    if not os.path.exists(home.team_file):
        return
    try:
        with Memory(cwd=home.folder, home=home.folder, db=home.database) as memory:
            state = Member(memory).state(reach=True)
    except (CavememError, sqlite3.Error) as error:
        yield Finding("team", "fail", str(error), "Mend that, then run `cavemem team status`.")
        return
    waiting = f"{counted(state['waiting'], 'change')} waiting"
    if state["problem"]:
        yield Finding(
            "team", "fail", f"{state['problem']} ({waiting})", "Then run `cavemem team sync`."
        )
    elif state["waiting"]:
        yield Finding(
            "team", "warn", waiting, "Run `cavemem team sync`; sending needs the writer role."
        )
    else:
        yield Finding(
            "team", "ok", f"connected as {state['member']}, schema version {state['schema']}"
        )
