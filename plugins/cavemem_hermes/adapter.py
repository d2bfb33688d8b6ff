"""Wiring cavemem into Hermes Agent."""

import sqlite3
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from cavemem.plugin import (
    Approval,
    Change,
    Configs,
    Finding,
    Hook,
    Ide,
    Json,
    ListItem,
    Server,
    Switches,
    Target,
    Transcript,
    Yaml,
    hookimpl,
    off_by_variable,
)
from cavemem_hermes import transcripts

EVENTS = (
    "on_session_start pre_llm_call post_tool_call post_llm_call on_session_end on_session_finalize"
).split()


def folder(target: Target) -> Path:
    usual = target.home / ".hermes"
    if target.platform == "windows":
        usual = target.folder("LOCALAPPDATA", target.home / "AppData" / "Local") / "hermes"
    return target.folder("HERMES_HOME", usual)


def config(target: Target) -> Yaml:
    return Yaml(folder(target) / "config.yaml")


def allowlist(target: Target) -> Json:
    return Json(folder(target) / "shell-hooks-allowlist.json", bom=False)


def consents(target: Target, configs: Configs) -> Iterator[dict[str, str]]:
    """Hermes wants one for each pair of an event and a command, exactly as the config has it."""
    for event in EVENTS:
        way = configs.our_hook(config(target), "hooks", event)
        if way:
            command = configs.get(config(target), "hooks", event, *way, "command")
            yield {"event": event, "command": command}


def approved_events(target: Target, configs: Configs) -> set[str]:
    """The events for which Hermes has a consent to our hook, as its line is now."""
    given = configs.get(allowlist(target), "approvals", default=[])
    return {
        wanted["event"]
        for wanted in consents(target, configs)
        if any(isinstance(one, dict) and wanted.items() <= one.items() for one in given)
    }


def sample(event: str, session: str, folder: str, text: str) -> dict[str, Any]:
    return {"session_id": session, "cwd": folder, "extra": {"user_message": text}}


@hookimpl
def cavemem_ide() -> Ide:
    return Ide(
        "hermes",
        "Hermes Agent",
        api=1,
        folder=folder,  # no program is named: `hermes` is also a JavaScript engine
        scopes=("user",),
        events="cavemem_hermes.events",
        sample=sample,
        approval="Hermes runs no hook until you approve it, at its next start in a terminal",
        verified="real program, 0.19.0",
        launch=lambda prompt: ("hermes", "chat"),
        skills=lambda target: folder(target) / "skills",
    )


@hookimpl
def cavemem_register_mcp(target: Target) -> Iterator[Change]:
    yield Server(config(target), ("mcp_servers", "cavemem"), target.server())


@hookimpl
def cavemem_register_hooks(target: Target, configs: Configs) -> Iterator[Change]:
    approved = approved_events(target, configs)  # before their lines change
    for event in EVENTS:
        handler = {"command": target.hook(event, "posix"), "timeout": 10}
        yield Hook(config(target), ("hooks", event), event, handler, in_shell=False)
    for consent in consents(target, configs):
        item = ListItem(allowlist(target), ("approvals",), consent)
        yield Approval(item, is_carried_over=consent["event"] in approved)


@hookimpl
def cavemem_doctor_checks(target: Target, configs: Configs) -> Iterator[Finding]:
    switches = Switches(configs, config(target))
    yield from switches.off_if("server", ["mcp_servers", "cavemem", "enabled"], False)
    yield from off_by_variable(target, "HERMES_SAFE_MODE")
    approved = approved_events(target, configs)
    lacking = [one["event"] for one in consents(target, configs) if one["event"] not in approved]
    if lacking and configs.get(config(target), "hooks_auto_accept") is not True:
        detail = f"Hermes has no consent for our hooks, and skips them: {', '.join(lacking)}"
        remedy = "Approve them when Hermes starts, or run `cavemem install --ide hermes --trust`."
        yield Finding("hook-trust", "fail", detail, remedy)


@hookimpl
def cavemem_transcripts(target: Target) -> Iterator[Transcript]:
    database = str(folder(target) / "state.db")
    try:
        found = list(transcripts.sessions(database))
    except sqlite3.Error as error:
        yield Transcript.unreadable(database, error)
        return
    for session in found:
        read = partial(transcripts.read, database, session["id"])
        yield Transcript.of_rows(f"{database}, {session['id']}", session["size"], read)
