"""Identifiers and digests, without `uuid` and `hashlib`, which are slow to import."""

import os
from _blake2 import blake2b as blake2b


def uuid7(ms: int, noise: str = "") -> str:
    """`noise` is at least 19 hexadecimal digits, and random by default."""
    noise = noise or os.urandom(10).hex()
    stamp = f"{max(ms, 0):012x}"
    variant = "89ab"[int(noise[3], 16) % 4]
    return f"{stamp[:8]}-{stamp[8:]}-7{noise[:3]}-{variant}{noise[4:7]}-{noise[7:19]}"


def digest(*parts: str) -> int:
    """A stable 63-bit hash, which fits an SQLite integer."""
    data = "\0".join(parts).encode("utf-8", "replace")
    return int.from_bytes(blake2b(data, digest_size=8).digest()) >> 1


def slug(*parts: str) -> str:
    """The digest, as a file name."""
    return f"{digest(*parts):016x}"
