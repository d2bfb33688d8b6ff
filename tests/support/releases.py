"""The source of a released version, from this repository's history."""

import io
import subprocess
import sys
import tarfile
from dataclasses import replace

from support.sandbox import REPOSITORY

FORMAT_1, FORMAT_2 = "2aa7d19", "add7c00"
LATEST = FORMAT_2
_PROGRAMS = {"cavemem": "cavemem.cli.main", "cavemem-hook": "cavemem.capture.entry"}


def source_of(commit, folder):
    archive = subprocess.check_output(
        ["git", "-c", "safe.directory=*", "archive", commit], cwd=REPOSITORY
    )
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        # Python has filters since 3.11.4, and warns without one since 3.12.
        tar.extraction_filter = getattr(tarfile, "data_filter", None)
        tar.extractall(folder)
    return folder


def running(box, commit=FORMAT_1):
    """The same sandbox, whose programs are those of a release."""
    source = source_of(commit, box.home.parent / commit)
    (source / "bin").mkdir()
    paths = [str(source), str(source / "plugins")]
    for name, module in _PROGRAMS.items():
        script = source / "bin" / name
        script.write_text(
            f"#!{sys.executable}\nimport sys\nsys.path[:0] = {paths!r}\nfrom {module} import main\nmain()\n"
        )
        script.chmod(0o755)
    return replace(box, bin=source / "bin", has_processes=True).with_env(PYTHONPATH=":".join(paths))
