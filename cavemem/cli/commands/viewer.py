"""`cavemem viewer`."""

import contextlib
import secrets
import threading
import webbrowser

import click

from cavemem.cli.opening import checked_home
from cavemem.cli.ui.output import is_terminal, say, say_exactly


@click.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), help="By default workerPort; 0 picks a free one."
)
@click.option("--no-open", is_flag=True, help="Do not open a browser.")
def viewer(port: int | None, no_open: bool) -> None:
    """Look into memory in a browser, and correct it. Serves until interrupted."""
    from cavemem.web import app

    listener = app.listen(checked_home().settings["workerPort"] if port is None else port)
    token, ticket = secrets.token_urlsafe(24), secrets.token_urlsafe(24)
    page = f"http://127.0.0.1:{listener.getsockname()[1]}/"
    say_exactly(f"{page}?token={token}")
    if is_terminal():
        say("The viewer is at this address, for this machine only. Ctrl+C ends it.")
    if not no_open:
        threading.Thread(
            target=webbrowser.open, args=(f"{page}?ticket={ticket}",), daemon=True
        ).start()
    with contextlib.suppress(KeyboardInterrupt):
        app.serve(listener, token, ticket)
