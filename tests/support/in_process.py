"""Running cavemem's commands and hooks in the test's own process, a hundred times faster."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, contextmanager
from unittest import mock

from click.testing import CliRunner

from cavemem.capture import hook, stdin
from cavemem.cli import main
from cavemem.doctor import hook_probe, server_probe
from cavemem.install import programs
from cavemem.plugin import codecs
from cavemem.plugin.installed import installed
from cavemem.providers import lookup


@contextmanager
def entered(env, folder):
    """This process as a new one with that environment would find itself."""
    try:
        with (
            mock.patch.dict(os.environ, env, clear=True),
            mock.patch.object(os, "execve", side_effect=AssertionError("this needs a process")),
            chdir(folder),
            _plugins_in(env.get("PYTHONPATH")),
        ):
            time.tzset()
            _drop_caches()
            yield
    finally:
        time.tzset()


def command(args, given, env, folder):
    """Doctor's two probes only start processes, so they are left to the tests that have those."""
    with (
        entered(env, folder),
        tempfile.TemporaryFile() as piped,
        mock.patch.object(hook_probe, "problem", return_value=""),
        mock.patch.object(server_probe, "shake_hands", return_value=server_probe.Handshake("")),
    ):
        piped.write(given if isinstance(given, bytes) else given.encode())
        piped.seek(0)
        done = CliRunner().invoke(
            main.cavemem, args, piped, catch_exceptions=False, prog_name="cavemem"
        )
    return subprocess.CompletedProcess(args, done.exit_code, done.stdout, done.stderr)


def run_hook(args, payload, env, folder):
    with entered(env, folder), mock.patch.object(stdin, "_next_chunk", side_effect=[payload, b""]):
        return hook.run(args)


def _drop_caches():
    codecs._indexes.clear()
    programs.find.cache_clear()
    if nearest := sys.modules.get("cavemem.search.nearest"):
        nearest._loaded.clear()


@contextmanager
def _plugins_in(python_path):
    """Finding the installed plugins is slow, so it is done again only if a test adds one."""
    if not python_path:
        yield
        return
    folders = list(filter(os.path.isabs, python_path.split(os.pathsep)))
    _drop_plugins(folders)
    try:
        with mock.patch.object(sys, "path", [*folders, *sys.path]):
            yield
    finally:
        _drop_plugins(folders)


def _drop_plugins(folders):
    for cached in (installed, main._of_plugins, lookup._providers):
        cached.cache_clear()
    for folder in folders:
        sys.path_importer_cache.pop(folder, None)
    for name, module in list(sys.modules.items()):
        if (vars(module).get("__file__") or "").startswith(tuple(folders)):
            del sys.modules[name]
