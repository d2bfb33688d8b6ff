"""Running the registered hooks as their IDE would, against a scratch store."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from cavemem.base import log
from cavemem.base.home import PROBE_VARIABLE, Home
from cavemem.plugin import codecs
from cavemem.plugin.ide import Ide
from cavemem.privacy.switches import DISABLE_VARIABLE

NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)
_ROOM = 2 << 20  # bytes
_MARK = "doctor probe marmot"


class Hook(NamedTuple):
    event: str
    argv: list[str]


def argv_of(handler: Mapping[str, Any]) -> list[str]:
    if isinstance(handler.get("args"), list):
        return [handler["command"], *map(str, handler["args"])]
    if os.name != "nt":
        return ["/bin/sh", "-c", handler.get("bash") or handler["command"]]
    line = handler.get("powershell") or handler.get("commandWindows") or handler["command"]
    return (
        ["bash", "-c", line]
        if line.endswith("|| true")
        else ["powershell", "-NoProfile", "-Command", line]
    )


def scratch_parent(home: Home) -> str | None:
    """Our own folder. If that is at fault, the system's temporary one lets the checks go on."""
    if os.access(home.folder, os.W_OK) and shutil.disk_usage(home.folder).free > _ROOM:
        return home.folder
    return None


def problem(home: Home, ide: Ide, hooks: list[Hook]) -> str:
    """What keeps a prompt in one session from reaching the next one's briefing, if anything."""
    with tempfile.TemporaryDirectory(prefix="doctor-", dir=scratch_parent(home)) as scratch:
        probe = Home(scratch, f"{scratch}/memory.db")
        probe.settings.set("embedding.autoStart", "false")
        if os.path.exists(home.path("adapters.json")):
            shutil.copy(home.path("adapters.json"), scratch)
        briefing = codecs.codec(probe, ide.id).CONTEXT.briefing
        try:
            for hook in hooks:
                _run(ide, hook, scratch, "first", _MARK)
            replies = [
                _run(ide, h, scratch, "second", "go on") for h in hooks if h.event in briefing
            ]
        except (OSError, subprocess.SubprocessError) as error:
            said = (getattr(error, "stderr", None) or b"").decode(errors="replace").strip()
            return f"{error} {said[-300:]}".strip()
        if ide.sample is None:
            return ""
        if errors := [entry for entry in log.read(probe) if entry["level"] == "error"]:
            return f"{errors[0]['source']}: {errors[0]['message']}"
        if not os.path.exists(probe.database):
            return "the hooks ran, but stored nothing"
        if briefing and not any(_MARK in reply for reply in replies):
            return "the hooks ran, but a prompt did not reach the next session's briefing"
    return ""


def _run(ide: Ide, hook: Hook, scratch: str, session: str, text: str) -> str:
    folder = Path(scratch, "project")
    folder.mkdir(exist_ok=True)
    payload = ide.sample(hook.event, session, str(folder), text) if ide.sample else {}
    done = subprocess.run(
        hook.argv,
        input=json.dumps(payload).encode(),
        cwd=folder,
        env={**os.environ, PROBE_VARIABLE: scratch, DISABLE_VARIABLE: ""},
        capture_output=True,
        timeout=20,
        check=True,
        creationflags=NO_WINDOW,
    )
    return done.stdout.decode(errors="replace")
