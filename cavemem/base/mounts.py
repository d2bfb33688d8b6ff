"""Noticing a network file system, where SQLite's WAL corrupts: it needs shared memory."""

import os
import sys

TABLE = "/proc/self/mounts"  # Linux only
_NETWORK = (
    "nfs",
    "nfs4",
    "cifs",
    "smb3",
    "smbfs",
    "afpfs",
    "webdav",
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
    point, kind = "", ""
    for mounted, its_kind in _mounts():
        if len(mounted) >= len(point) and f"{real}/".startswith(mounted.rstrip("/") + "/"):
            point, kind = mounted, its_kind
    return f"{point} ({kind})" if kind in _NETWORK else ""


def _mounts() -> list[tuple[str, str]]:
    """Each mount point, with the kind of its file system."""
    if sys.platform == "darwin":
        import psutil  # it takes longer to load than a whole hook may

        return [(one.mountpoint, one.fstype) for one in psutil.disk_partitions(all=True)]
    try:
        with open(TABLE, errors="replace") as file:
            rows = [line.split(" ", 3) for line in file]
    except OSError:
        return []
    return [(row[1].replace("\\040", " "), row[2]) for row in rows]
