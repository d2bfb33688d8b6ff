"""The `cavemem` program."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from cavemem import __version__
from cavemem.base.errors import CavememError
from cavemem.base.text import printable

# Each is `module:function` in this package, in the order of the help text.
COMMANDS = {
    "install": "install:install",
    "uninstall": "install:uninstall",
    "doctor": "doctor:doctor",
    "status": "status:status",
    "demo": "demo:demo",
    "handoff": "handoff:handoff",
    "continue": "handoff:continue_",
    "viewer": "viewer:viewer",
    "search": "search:search",
    "remember": "verbs:remember",
    "recall": "verbs:recall",
    "recover": "verbs:recover",
    "forget": "forget:forget",
    "redact": "redact:redact",
    "pause": "pause:pause",
    "resume": "pause:resume",
    "review": "review:review",
    "auto-save": "summaries:auto_save",
    "load-context": "summaries:load_context",
    "distill": "summaries:distill",
    "init": "projects:init",
    "project": "projects:project",
    "prune": "projects:prune",
    "compress": "compress:compress",
    "reindex": "reindex:reindex",
    "start": "worker:start",
    "stop": "worker:stop",
    "restart": "worker:restart",
    "export": "export:export",
    "import": "imports:import_",
    "team": "team:team",
    "config": "config:config",
    "plugins": "plugins:plugins",
    "mcp": "mcp:mcp",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, _, name = COMMANDS[cmd_name].partition(":")
        command: click.Command = getattr(import_module(f"cavemem.cli.{module}"), name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly
        except CavememError as error:
            message = str(error)
        except OSError as error:
            name = error.filename or "A file"
            message = f"{name}: {error.strerror or error}. Check the path and its permissions."
        raise click.ClickException(printable(message))


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="cavemem", message="%(prog)s %(version)s")
def cavemem() -> None:
    """One local memory for every coding agent on your machine."""


def main() -> None:
    # Start-up makes many lasting objects. Collecting them, then or at exit, only delays us.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    piped = not sys.argv[1:] and sys.stdin is not None and not sys.stdin.isatty()
    try:
        cavemem(["mcp", "--tools", "minimal"] if piped else None, prog_name="cavemem")
    except SystemExit as ending:
        _leave_abandoned_calls(ending.code)
        raise


def _leave_abandoned_calls(status: object) -> None:
    """A model that is still loading in another thread would hold up the exit, or crash in it."""
    asking = sys.modules.get("cavemem.providers.asking")
    if asking and asking.has_abandoned_calls():
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status if isinstance(status, int) else 1)
