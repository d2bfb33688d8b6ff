"""Our own commands. Each one's module is loaded only when it is needed."""

from importlib import import_module

import click

# Each is `module:function` in this package, under its heading in the help text.
GROUPS = {
    "Get started": {
        "install": "install:install",
        "demo": "demo:demo",
        "status": "status:status",
        "doctor": "doctor:doctor",
    },
    "Carry work on": {
        "tasks": "tasks:tasks",
        "handoff": "handoff:handoff",
        "continue": "handoff:continue_",
    },
    "Look back": {
        "sessions": "sessions:sessions",
        "show": "show:show",
        "search": "search:search",
        "blame": "sessions:blame",
        "stats": "stats:stats",
        "viewer": "viewer:viewer",
    },
    "Keep notes": {
        "remember": "remember:remember",
        "notes": "notes:notes",
        "edit": "notes:edit",
        "review": "review:review",
        "distill": "distill:distill",
    },
    "Keep things out": {
        "forget": "forget:forget",
        "redact": "redact:redact",
        "pause": "pause:pause",
        "resume": "pause:resume",
    },
    "Move and share": {
        "import": "imports:import_",
        "export": "export:export",
        "team": "team:team",
    },
    "Set up and maintain": {
        "config": "config:config",
        "completion": "completion:completion",
        "project": "projects:project",
        "init": "projects:init",
        "prune": "projects:prune",
        "reindex": "reindex:reindex",
        "start": "worker:start",
        "stop": "worker:stop",
        "restart": "worker:restart",
        "plugins": "plugins:plugins",
        "uninstall": "uninstall:uninstall",
    },
    "For agents and scripts": {
        "mcp": "mcp:mcp",
        "recall": "remember:recall",
        "recover": "remember:recover",
        "load-context": "summaries:load_context",
        "auto-save": "summaries:auto_save",
        "compress": "compress:compress",
    },
}
BUILT_IN = {name: place for group in GROUPS.values() for name, place in group.items()}


def load(name: str) -> click.Command:
    return load_from(BUILT_IN[name])


def load_from(place: str) -> click.Command:
    module, _, function = place.partition(":")
    command: click.Command = getattr(import_module(f"{__name__}.{module}"), function)
    return command
