"""The package as users get it: outside the checkout, with no extras."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from support.mcp_client import serve
from support.sandbox import BIN, REPOSITORY

pytestmark = pytest.mark.packaging
REAL_ENV = dict(os.environ)  # with the user's package cache and index


def uv(*args, **env):
    subprocess.run([BIN / "uv", "--quiet", *map(str, args)], check=True, env=REAL_ENV | env)


@pytest.fixture
def source(box):
    """The working tree, as a repository of its own."""
    copy = box.repository("source")
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=REPOSITORY, text=True, env=REAL_ENV).split(
        "\0"
    ):
        if (REPOSITORY / name).is_file():
            (copy.project / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, copy.project / name)
    copy.git("add", ".")
    copy.git("commit", "-q", "-m", "copy")
    return copy.project


def install_tool(box, *requirement):
    tools = {"UV_TOOL_DIR": str(box.home / "tools"), "UV_TOOL_BIN_DIR": str(box.home / "bin")}
    uv("tool", "install", "--reinstall", "--python", sys.executable, *requirement, **tools)
    return replace(box, bin=box.home / "bin")


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_a_captured_prompt_is_found_through_the_server(box, source, origin):
    requirement = f"git+{source.as_uri()}"
    if origin == "wheel":
        uv("build", "--out-dir", box.home / "dist", source)  # the wheel is built from the sdist
        (requirement,) = (box.home / "dist").glob("*.whl")
    user = install_tool(box, requirement)
    user.cli("install", "--trust")
    line = user.read(".claude/settings.json")["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"]
    assert str(user.bin / "cavemem-hook") in line  # the link, which outlives upgrades
    user.session().prompt("Remember the quokka migration.")
    with serve(user) as server:
        assert server.call("search", query="quokka")["hits"][0]["kind"] == "prompt"
    assert user.problems() == []
