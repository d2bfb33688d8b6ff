"""The `cavemem-hook` program. It always exits 0, because any other status can block an IDE."""

import os
import sys


def main() -> None:
    try:
        import gc

        gc.disable()  # the process is too short-lived to gain from it
        _ignore_working_directory()
        from cavemem.capture.hook import run

        output = os.dup(1)
        os.dup2(2, 1)  # a stray print in an adapter would make the reply invalid
        reply = run(sys.argv[1:]).encode("utf-8", "replace")
        while reply:
            reply = reply[os.write(output, reply) :]
    except BaseException as error:
        os.write(2, f"cavemem-hook: {type(error).__name__}\n".encode())
    finally:
        os._exit(0)  # all is written; tearing the interpreter down would add a tenth to our time


def _ignore_working_directory() -> None:
    """An empty or relative part of PYTHONPATH would import from the user's repository."""
    python_path = os.environ.get("PYTHONPATH")
    if not python_path:
        return
    for part in python_path.split(os.pathsep):
        if not os.path.isabs(part) and os.path.abspath(part) in sys.path:
            sys.path.remove(os.path.abspath(part))
