"""The `cavemem` program."""

import atexit
import gc
import io
import os
import sys
from difflib import get_close_matches
from functools import cache
from typing import TYPE_CHECKING, Any

import click

from cavemem.base.errors import CavememError
from cavemem.base.version import __version__
from cavemem.cli import commands
from cavemem.cli.ui.output import warn
from cavemem.plugin import Command
from cavemem.plugin.installed import installed

if TYPE_CHECKING:
    from cavemem.plugin.host import Plugin

_WHOLE_SENTENCE = 200  # characters; click would cut a description at the terminal's edge


@cache
def _of_plugins() -> "dict[str, tuple[Plugin, Command]]":
    """Every command by name, ours first."""
    found: dict[str, tuple[Plugin, Command]] = {}
    for plugin, command in installed().gather(Command, "cavemem_commands", warn):
        found.setdefault(command.name, (plugin, command))
    return found


def _load_from_plugin(name: str) -> click.Command | None:
    if name not in _of_plugins():
        return None
    plugin, command = _of_plugins()[name]
    try:
        with plugin.blamed(f"to load the command {name}"):
            loaded: object = command.load()
            if not isinstance(loaded, click.Command):
                raise TypeError(f"{loaded!r} is not a click command")
    except CavememError as error:
        warn(str(error))
        return None
    return loaded


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_of_plugins())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in commands.BUILT_IN:  # without the time that it takes to load every plugin
            return commands.load(cmd_name)
        return _load_from_plugin(cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        others = [name for name in self.list_commands(ctx) if name not in commands.BUILT_IN]
        width = max(map(len, commands.BUILT_IN))
        for heading, names in [*commands.GROUPS.items(), ("From plugins", others)]:
            rows = []
            for name in names:
                command = self.get_command(ctx, name)
                if command and not command.hidden:
                    rows.append((name.ljust(width), command.get_short_help_str(_WHOLE_SENTENCE)))
            if rows:
                with formatter.section(heading):
                    formatter.write_dl(rows)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name = args[0]
        if name == "help" and name not in _of_plugins() and not ctx.resilient_parsing:
            if args[1:]:
                return self.resolve_command(ctx, [*args[1:], "--help"])
            click.echo(ctx.get_help())
            ctx.exit()
        if not (name in commands.BUILT_IN or name in _of_plugins() or ctx.resilient_parsing):
            near = get_close_matches(name, self.list_commands(ctx), 1)
            ctx.fail(f"No such command {name!r}." + "".join(f" Did you mean {n}?" for n in near))
        return super().resolve_command(ctx, args)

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
        warn(message, "Error")
        raise click.exceptions.Exit(1)


@click.group(
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="`cavemem COMMAND --help` explains a command.",
)
@click.version_option(__version__, prog_name="cavemem", message="%(prog)s %(version)s")
@click.pass_context
def cavemem(ctx: click.Context) -> None:
    """One local memory for every coding agent on your machine.

    With no command, it shows where the work in this project stands.
    """
    if ctx.invoked_subcommand is None:
        ctx.invoke(commands.load_from("overview:overview"))


def main() -> None:
    # Start-up makes many lasting objects. Collecting them, then or at exit, only delays us.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # On Windows a pipe would get the system's old code page, which lacks most letters.
    encoding = "utf-8" if sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ else None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    piped = not sys.argv[1:] and sys.stdin is not None and not sys.stdin.isatty()
    try:
        # On Windows, click would replace $NAME and wildcards in the user's text.
        arguments = ["mcp", "--tools", "minimal"] if piped else None
        cavemem(arguments, prog_name="cavemem", windows_expand_args=False)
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
