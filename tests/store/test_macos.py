"""What differs on a Mac, with its system calls simulated."""

import os
import sys
from types import SimpleNamespace

import psutil
import pytest

from cavemem.base import mounts, project


@pytest.fixture(autouse=True)
def on_a_mac(monkeypatch):
    for module in (mounts, project):
        monkeypatch.setattr(module, "sys", SimpleNamespace(platform="darwin"))


@pytest.mark.skipif(sys.platform == "darwin", reason="the two names would be one folder")
def test_a_folder_has_one_spelling(tmp_path, monkeypatch):
    for name in ("Shop", "shop"):
        (tmp_path / name).mkdir()

    def spelling(descriptor, command, buffer):
        is_shop = os.path.samestat(os.fstat(descriptor), os.stat(tmp_path / "shop"))
        return os.fsencode(tmp_path / ("Shop" if is_shop else "other")).ljust(len(buffer), b"\0")

    fcntl = SimpleNamespace(F_GETPATH=50, fcntl=spelling)
    monkeypatch.setattr(project, "fcntl", fcntl, raising=False)
    assert project.locate(str(tmp_path / "shop")).root == str(tmp_path / "Shop")


@pytest.mark.parametrize(
    ("path", "mount"), [("/Volumes/home/dev", "/Volumes/home (smbfs)"), ("/Users/dev", "")]
)
def test_a_network_home_is_noticed(monkeypatch, path, mount):
    kinds = {"/": "apfs", "/Volumes/home": "smbfs"}
    table = [SimpleNamespace(mountpoint=point, fstype=kind) for point, kind in kinds.items()]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: table)
    assert mounts.network_mount(path) == mount
