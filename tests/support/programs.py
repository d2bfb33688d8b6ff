"""The programs that the third layer of tests needs, and what happens without one."""

import os
import shutil

import pytest

MISSING = "Not installed: "
NAMESPACES = "Linux's `unshare` and `ip`, with user namespaces allowed"


def require(is_there, what):
    """Skip the test if `what` is missing. In CI, which installs everything, fail it."""
    if is_there:
        return
    if os.environ.get("CI"):
        pytest.fail(MISSING + what)
    pytest.skip(MISSING + what)


def find(name, what, *folders):
    """The program's path. `what` says what to install."""
    found = shutil.which(name, path=os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    require(found, what)
    return found
