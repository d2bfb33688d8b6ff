"""Running the registered hooks as their IDE would, against a scratch store."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from cavemem.base import executables, log
from cavemem.base.home import PROBE_VARIABLE, Home
from cavemem.install import recognise, rewording
from cavemem.install.plan import Item
from cavemem.plugin import codecs
from cavemem.plugin.changes import OwnFile, Script
from cavemem.plugin.ide import Ide
from cavemem.plugin.target import ENV_PROGRAM, Target
from cavemem.privacy.switches import DISABLE_VARIABLE

NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)
_ROOM = 2 << 20  # bytes
_MARK = "doctor probe marmot"


class Hook(NamedTuple):
    event: str
    program: str
    argv: list[str]


def registered_hooks(item: Item, target: Target) -> list[Hook]:
    """What the IDE runs for this declared hook, going by what is in its file."""
    events = item.declared.events
    if isinstance(item.change, OwnFile):
        if isinstance(item.change, Script) and item.holds and os.name != "nt":
            return [Hook(event, target.hook_program, [str(item.path)]) for event in events]
        return [Hook(event, target.hook_program, target.hook_argv(event)) for event in events]
    calls = recognise.calls(item.found, None)
    if not calls:
        return []
    # A handler may have a line for each system.
    for_this_system = target.hook(events[0], guard=False)
    call = next((call for call in calls if for_this_system in call.line), calls[0])
    program = rewording.expanded(call.program, target)
    if call.line in (call.program, ENV_PROGRAM) or not item.declared.in_shell:
        return [Hook(events[0], program, [program, *call.args])]
    return [Hook(events[0], program, _in_a_shell(call.line))]


def _in_a_shell(line: str) -> list[str]:
    if os.name != "nt":
        return ["/bin/sh", "-c", line]
    # By its full path, since Windows would look for a bare name in the current folder first.
    if line.startswith("'") or line.endswith("|| true") or re.match(r"\w:/", line):
        git = Path(executables.find("git") or "git").parent.parent
        return [
            executables.find("bash", [str(git / "bin"), *os.get_exec_path()]) or "bash",
            "-c",
            line,
        ]
    shell = executables.find("powershell") or executables.find("pwsh")
    return [shell or "powershell", "-NoProfile", "-Command", line]


def scratch_parent(home: Home) -> str | None:
    """Our own folder. If that is at fault, the system's temporary one lets the checks go on."""
    if os.access(home.folder, os.W_OK) and shutil.disk_usage(home.folder).free > _ROOM:
        return home.folder
    return None


def problem(home: Home, ide: Ide, hooks: list[Hook], env: Mapping[str, str] = os.environ) -> str:
    """What keeps a prompt in one session from reaching the next one's briefing, if anything."""
    with tempfile.TemporaryDirectory(prefix="doctor-", dir=scratch_parent(home)) as scratch:
        probe = Home(scratch, f"{scratch}/memory.db")
        probe.settings.set("embedding.autoStart", "false")
        if os.path.exists(home.path(codecs.FILE)):
            shutil.copy(home.path(codecs.FILE), scratch)
        briefing = codecs.load(ide.events).CONTEXT.briefing if ide.events else ()
        try:
            for hook in hooks:
                _run(ide, hook, scratch, "first", _MARK, env)
            briefers = [hook for hook in hooks if hook.event in briefing]
            replies = [_run(ide, hook, scratch, "second", "go on", env) for hook in briefers]
        except (OSError, subprocess.SubprocessError) as error:
            said = (getattr(error, "stderr", None) or b"").decode(errors="replace").strip()
            return f"{error} {said[-300:]}".strip()
        if ide.sample is None:
            return ""
        errors = [entry for entry in log.read(probe) if entry["level"] == "error"]
        if errors:
            return f"{errors[0]['source']}: {errors[0]['message']}"
        if not os.path.exists(probe.database):
            return "the hooks ran, but stored nothing"
        if replies and not any(_MARK in reply for reply in replies):
            return "the hooks ran, but a prompt did not reach the next session's briefing"
    return ""


def _run(
    ide: Ide, hook: Hook, scratch: str, session: str, text: str, env: Mapping[str, str]
) -> str:
    folder = Path(scratch, "project")
    folder.mkdir(exist_ok=True)
    payload = ide.sample(hook.event, session, str(folder), text) if ide.sample else {}
    done = subprocess.run(
        hook.argv,
        input=json.dumps(payload).encode(),
        cwd=folder,
        env={**env, PROBE_VARIABLE: scratch, DISABLE_VARIABLE: ""},
        capture_output=True,
        timeout=20,
        check=True,
        creationflags=NO_WINDOW,
    )
    return done.stdout.decode(errors="replace")
