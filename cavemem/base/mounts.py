"""Noticing a network file system, where SQLite's WAL corrupts: it needs shared memory."""

import os

TABLE = "/proc/self/mounts"  # Linux only
_NETWORK = (
    "nfs",
    "nfs4",
    "cifs",
    "smb3",
    "smbfs",
    "9p",
    "afs",
    "ceph",
    "lustre",
    "fuse.sshfs",
    "fuse.glusterfs",
)


def network_mount(path: str) -> str:
    """Such as `/home (nfs4)`; empty if the path is local, or that cannot be told."""
    real = os.path.realpath(path)
    if real.startswith("\\\\"):
        return f"{os.path.splitdrive(real)[0]} (a network share)"
    try:
        with open(TABLE, errors="replace") as file:
            lines = file.readlines()
    except OSError:
        return ""
    point, kind = "", ""
    for fields in (line.split(" ", 3) for line in lines):
        mounted = fields[1].replace("\\040", " ")
        if len(mounted) >= len(point) and f"{real}/".startswith(mounted.rstrip("/") + "/"):
            point, kind = mounted, fields[2]
    return f"{point} ({kind})" if kind in _NETWORK else ""
