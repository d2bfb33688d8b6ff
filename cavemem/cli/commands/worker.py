"""`cavemem start`, `stop` and `restart`."""

import os
import time

import click

from cavemem.base import worker_lock
from cavemem.base.errors import CavememError
from cavemem.base.home import Home
from cavemem.base.project import locate
from cavemem.cli.ui.reporting import json_option, report

_STOP_SECONDS = 15


@click.command()
@json_option
def start() -> None:
    """Start the background worker.

    It also starts by itself when there is work.
    """
    report({"worker": "running"}, f"The worker {'started' if _start() else 'is running already'}.")


@click.command()
@json_option
def stop() -> None:
    """Stop the worker."""
    said = "The worker stopped." if stop_all() else "The worker was not running."
    report({"worker": "not running"}, said)


@click.command()
@json_option
def restart() -> None:
    """Stop the worker, and start it again."""
    stop_all()
    _start()
    report({"worker": "running"}, "The worker started.")


def _start() -> bool:
    return worker_lock.start(Home().serving(locate(os.getcwd())))


def stop_all() -> bool:
    main = Home()
    homes = [main, *main.project_stores()]
    running = list(filter(worker_lock.ask_to_stop, homes))
    deadline = time.monotonic() + _STOP_SECONDS
    for home in running:
        while os.path.exists(worker_lock.file(home, ".stop")) and worker_lock.is_running(home):
            if time.monotonic() > deadline:
                raise CavememError(
                    "The worker does not stop. End `python -m cavemem.worker` yourself."
                )
            time.sleep(0.05)
    return bool(running)
