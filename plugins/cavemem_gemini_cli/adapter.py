"""Wiring cavemem into the Gemini CLI."""

from collections.abc import Iterator
from functools import partial

from cavemem.plugin import (
    Approval,
    Change,
    Configs,
    Default,
    Finding,
    Hook,
    Ide,
    OwnNote,
    Server,
    Target,
    Transcript,
    hookimpl,
    items_in,
    markdown_in,
    paths_in,
    shared_skills,
    usual_sample,
)
from cavemem_gemini_cli import checks, places, transcripts

EVENTS = ("SessionStart", "BeforeAgent", "AfterTool", "AfterAgent", "PreCompress", "SessionEnd")


@hookimpl
def cavemem_ide() -> Ide:
    return Ide(
        "gemini-cli",
        "Gemini CLI",
        api=1,
        folder=places.folder,
        programs=("gemini",),
        events="cavemem_gemini_cli.events",
        sample=usual_sample,
        approval="Gemini CLI will ask before it uses cavemem's tools, and hide them when headless",
        verified="real program, 0.72.0",
        launch=lambda prompt: ("gemini", "-i", prompt),
        skills=shared_skills,
    )


@hookimpl
def cavemem_register_mcp(target: Target) -> Iterator[Change]:
    yield Server(places.settings(target), ("mcpServers", "cavemem"), target.server())
    yield Approval(Default(places.settings(target), ("mcpServers", "cavemem", "trust"), True))


@hookimpl
def cavemem_register_hooks(target: Target) -> Iterator[Change]:
    for event in EVENTS:
        # Guarded, because a missing program would block the prompt. Gemini expands $NAME even
        # inside quotes, so the quotes are closed and reopened after a dollar sign.
        seam = "$''" if (target.shell, target.scope) == ("posix", "user") else "$"
        command = target.hook(event, guard=True).replace("$", seam)
        handler = {"name": "cavemem", "type": "command", "command": command, "timeout": 10_000}
        only = {"matcher": "manual"} if event == "PreCompress" else {}
        yield Hook(places.settings(target), ("hooks", event), event, handler, group=only)


@hookimpl
def cavemem_doctor_checks(target: Target, configs: Configs) -> Iterator[Finding]:
    return checks.findings(target, configs)


@hookimpl
def cavemem_transcripts(target: Target) -> Iterator[Transcript]:
    for chats in paths_in(places.folder(target), "tmp/*/chats"):
        cwd = places.project_of(chats.parent)
        for path in paths_in(chats, "**/*.json*"):
            parent = "" if path.parent == chats else path.parent.name  # of a subagent
            yield Transcript.of_growing_file(
                path, partial(transcripts.read, cwd=cwd, parent=parent)
            )


@hookimpl
def cavemem_own_notes(target: Target) -> Iterator[OwnNote]:
    base = places.folder(target)
    for path in [*base.glob("GEMINI.md"), *sorted(base.glob("tmp/*/memory/*.md"))]:
        folder = "" if path.parent == base else places.project_of(path.parent.parent)
        yield from (OwnNote(item, path, folder) for item in items_in(markdown_in(path)))
