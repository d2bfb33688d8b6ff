"""The machine on which cavemem runs."""

import platform
from contextlib import suppress

from cavemem.base import files, ids
from cavemem.base.home import Home
from cavemem.base.machine import Machine


def this_machine(home: Home) -> Machine:
    """The id is worked out and not saved, so a copy of the home on another machine gets its own."""
    system_id = b""
    with suppress(OSError):
        system_id = files.read("/etc/machine-id")  # many servers have the same host name
    host = platform.node()
    name = home.settings["machineName"] or host.partition(".")[0] or "another machine"
    return Machine(ids.slug(host, system_id.hex(), home.folder), name)
