"""Started by `cavemem.base.worker_lock`, with the home, the database, and the lock if it has it."""

import os
import sys
import time

from cavemem.base import worker_lock
from cavemem.base.home import Home
from cavemem.worker.loop import work

_STARTER_SECONDS = 0.2  # for the process that started us to release the lock
_NICENESS = 10

home = Home(sys.argv[1], sys.argv[2])
inherited = bool(sys.argv[3:])
if not inherited:
    time.sleep(_STARTER_SECONDS)
lock = inherited or worker_lock.acquire(home)
if lock:
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    os.environ.update(OPENBLAS_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")
    work(home)
