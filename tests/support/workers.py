"""Finding the worker from outside."""

import psutil


def workers(box):
    """The process ids of this sandbox's workers."""
    wanted = f"cavemem.worker\0{box.data}\0"
    every = psutil.process_iter(["cmdline"], ad_value=[])
    return [one.pid for one in every if wanted in "\0".join([*(one.info["cmdline"] or ()), ""])]
