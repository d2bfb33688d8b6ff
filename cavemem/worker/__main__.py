"""Started by `cavemem.base.worker_lock`, with the home, the database, and whether it has the lock."""

import os
import sys
import time

from cavemem.base import worker_lock
from cavemem.base.home import Home
from cavemem.worker.loop import work

home = Home(sys.argv[1], sys.argv[2])
if not sys.argv[3:]:
    time.sleep(0.2)  # for the starter to let go
if lock := sys.argv[3:] or worker_lock.acquire(home):
    if hasattr(os, "nice"):
        os.nice(10)
    os.environ.update(OPENBLAS_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")
    work(home)
