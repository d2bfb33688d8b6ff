"""The `cavemem-hook` program. It always exits 0, because any other status can block an IDE."""

import gc
import os
import sys


def main() -> None:
    try:
        gc.disable()  # the process is too short-lived to gain from it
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
