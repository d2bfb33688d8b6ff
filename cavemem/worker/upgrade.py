"""The process that a hook starts when it meets a store of an older format."""

import os
import sys

from cavemem.base import files
from cavemem.base.home import Home
from cavemem.privacy.error_log import log_failure
from cavemem.store import Store, upgrade
from cavemem.work import tasks


def main(folder: str, database: str, descriptor: str = "") -> None:
    home = Home(folder, database)
    inherited_lock = os.fdopen(int(descriptor), "rb") if descriptor else None
    try:
        Store.upgrade(home, inherited_lock)
        with Store.open(home) as store:
            tasks.update_slowly(store)
    except Exception as error:
        log_failure(home, "upgrade", error)
        files.write_private(upgrade.failure_mark(home), b"")


if __name__ == "__main__":
    main(*sys.argv[1:])
