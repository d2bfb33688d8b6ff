"""The package as users get it: outside the checkout, with no extras."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import json5
import pytest

from benchmarks import platforms
from support import releases
from support.mcp_client import serve
from support.sandbox import BIN, REPOSITORY, eventually
from support.work import fix_rounding

pytestmark = pytest.mark.real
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


def install_tool(box, *requirement, tools="tools"):
    places = {"UV_TOOL_DIR": str(box.home / tools), "UV_TOOL_BIN_DIR": str(box.home / "bin")}
    uv("tool", "install", "--reinstall", "--python", sys.executable, *requirement, **places)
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
    user.cli("install", "--ide", "pi")  # the wheel holds the files that are not Python, too
    user.cli("plugins", "new", "acme")
    assert "semantic extra is not installed" in user.cli("status").stdout


def test_the_dockerfiles_steps_give_a_working_server(box, source):
    """No container engine is used: each instruction is carried out under a scratch root."""
    root = box.home / "root"

    def rooted(text):
        return re.sub(r"(?<![\w.])/(src|opt|data|project)\b", rf"{shlex.quote(str(root))}/\1", text)

    env, entry_point = {}, []
    for line in (source / "Dockerfile").read_text().replace("\\\n", "").splitlines():
        instruction, _, rest = line.partition(" ")
        if instruction == "COPY" and not rest.startswith("--from"):
            *names, folder = shlex.split(rooted(rest))
            os.makedirs(folder, exist_ok=True)
            for name in names:
                subprocess.run(
                    ["cp", "-r", f"{name}/." if name[-1] == "/" else name, folder],
                    cwd=source,
                    check=True,
                )
        elif instruction == "RUN":
            on_path = REAL_ENV | {"PATH": f"{BIN}:{REAL_ENV['PATH']}", "EXTRAS": ""}
            subprocess.run(
                ["sh", "-ec", rooted(rest)], env=on_path, check=True, capture_output=True
            )
        elif instruction == "ENV":
            env |= dict(pair.split("=", 1) for pair in shlex.split(rooted(rest)))
        elif instruction == "ENTRYPOINT":
            entry_point = json.loads(rest)
    shutil.rmtree(root / "src")  # it is left behind with the first stage
    program, *args = shlex.split(rooted(shlex.join(entry_point)))
    inside = replace(box, bin=Path(program).parent).with_env(**env)
    with serve(inside, args) as server:
        server.call("remember", text="The quokka migration is done.")
        assert server.call("search", query="quokka")["hits"]
    assert (root / "data" / "memory.db").exists()


def test_a_third_party_adapter_installs_beside_the_wheel(box, source):
    user = install_tool(box, source, "--with", source / "plugins" / "cavemem-goose")
    user.write(
        ".config/goose/config.yaml",
        "# mine\nGOOSE_PROVIDER: openai\nextensions:\n  todo: {enabled: true}\n",
    )
    user.cli("plugins")  # the first run writes bytecode
    before = user.snapshot()
    user.cli("install", "--ide", "goose")
    assert (
        "cmd: " + str(user.bin / "cavemem") in (user.home / ".config/goose/config.yaml").read_text()
    )
    assert user.problems("--ide", "goose") == []
    user.cli("uninstall", "--ide", "goose")
    assert {
        name for name, _ in user.snapshot().items() ^ before.items() if "__pycache__" not in name
    } == set()
    core = [path for path in (source / "cavemem").rglob("*") if path.is_file()]
    assert not any(b"goose" in path.read_bytes().lower() for path in core)


def test_a_rebuilt_environment_keeps_the_hook_lines_and_so_codexs_trust(box, source):
    user = install_tool(box, source)
    user.cli("install", "--ide", "codex", "--trust")
    shutil.rmtree(box.home / "tools")
    install_tool(box, "--force", source, tools="other tools")
    assert "already installed" in user.cli("install", "--ide", "codex").stdout
    assert user.problems() == []


def test_the_released_version_is_upgraded_in_place(box, source):
    released = releases.source_of(releases.FORMAT_1, box.home.parent / "released")
    goose = ("--with", released / "plugins" / "cavemem-goose")
    configs = {
        ".claude/settings.json": '{\n\t"model": "opus" }',
        ".codex/config.toml": "# mine\nmodel = 'x'",
        ".gemini/settings.json": '// mine\n{"theme": "dark"}',
        ".config/goose/config.yaml": "# mine\nGOOSE_PROVIDER: openai\n",
    }
    for name, text in configs.items():
        box.write(name, text)
    user = install_tool(box, released, *goose)

    def dotfiles():
        return {name: data for name, data in user.snapshot().items() if name.startswith(".")}

    def prompt_through_installed_hooks(text):
        (plugin,) = user.home.glob(".agents/plugins/cavemem/**/hooks.json")
        for config, event in {
            ".claude/settings.json": "UserPromptSubmit",
            ".codex/hooks.json": "UserPromptSubmit",
            ".gemini/settings.json": "BeforeAgent",
            plugin: "UserPromptSubmit",
        }.items():
            hooks = json5.loads((user.home / config).read_text())["hooks"]
            payload = {
                "session_id": str(config),
                "cwd": str(user.project),
                "prompt": text,
                "message": text,
            }
            user.run(
                ["sh", "-c", hooks[event][0]["hooks"][0]["command"]], stdin=json.dumps(payload)
            )

    def records():
        rows = map(json.loads, user.cli("export", "-").stdout.splitlines())
        found = {row["uuid"]: row for row in rows if row["type"] == "observation"}
        for row in found.values():
            row.get("fields", {}).pop("open", None)  # it only repeated a plan's items
        return found

    untouched = dotfiles()
    user.cli("install", "--all", "--trust")
    fix_rounding(user.session("rounding"))
    user.remember("The queue is Postgres", "--type", "decision")
    user.cli("auto-save", "--summary", "Totals are fixed.")
    prompt_through_installed_hooks("before the upgrade")
    before, wired, version = records(), dotfiles(), user.cli("--version").stdout

    install_tool(box, source, *goose)
    prompt_through_installed_hooks("after the upgrade")
    eventually(lambda: user.texts().count("after the upgrade") == 4)  # with no command run

    assert user.cli("--version").stdout != version
    assert dotfiles() == wired
    after = records()
    assert len(after) == len(before) + 4
    assert all(after[uuid].items() >= row.items() for uuid, row in before.items())
    assert "The queue is Postgres" in user.session().start()
    assert "goose" in [adapter["id"] for adapter in user.json("plugins")["adapters"]]
    assert [check for check in user.problems() if check["status"] == "fail"] == []
    assert user.log() == ""
    user.cli("uninstall", "--all")
    assert dotfiles() == untouched


def test_the_readmes_install_resolves_where_onnxruntime_has_no_build():
    """`python -m benchmarks.platforms` tries every system and Python, which takes minutes."""
    chosen = platforms.resolved(
        "x86_64-apple-darwin", "3.14", "--only-binary", ":all:", env=REAL_ENV
    )
    assert "numpy==" in chosen and "onnxruntime==" not in chosen
