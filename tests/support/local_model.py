"""The default embedding model, in a sandbox's own cache."""

import shutil
import subprocess
import sys
from pathlib import Path

from cavemem.providers.embedders import LOCAL_MODEL
from support.sandbox import DOWNLOAD_ENV

_FETCH = "import sys; from cavemem.providers.onnx import Onnx; Onnx(sys.argv[1]).fetch()"


def cache_in(box):
    subprocess.run(
        [sys.executable, "-c", _FETCH, LOCAL_MODEL], env=box.env(**DOWNLOAD_ENV), check=True
    )
    folder = Path("hub", f"models--{LOCAL_MODEL.replace('/', '--')}")
    shutil.copytree(DOWNLOAD_ENV["HF_HOME"] / folder, box.home / ".cache" / "huggingface" / folder)
