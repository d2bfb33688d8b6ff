"""Plugins that arrive by entry point, good and bad."""

import re

import pytest

from support.plugins import add_plugin
from support.sandbox import REPOSITORY

HEAD = "from cavemem.plugin import *\n"
IDE = HEAD + "@hookimpl\ndef cavemem_ide(): return Ide({!r}, 'Acme', {}, lambda t: t.home)\n"


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("import missing_module", "missing_module"),
        ("raise SystemExit(2)", "SystemExit"),
        ("def (", "SyntaxError"),
        (HEAD + "@hookimpl\ndef cavemem_ide(): return 1 / 0", "ZeroDivisionError"),
        (IDE.format("codex", 1), "taken by cavemem "),
        (IDE.format("acme", 2), "plugin API 2"),
        (IDE.format("../acme", 1), "lower-case"),
        (
            IDE.format("acme", 1) + "@hookimpl\ndef cavemem_regster_mcp(): pass",
            "cavemem_regster_mcp",
        ),
    ],
)
def test_a_bad_plugin_is_named_and_skipped(box, source, reason):
    box = add_plugin(box, "aaa_acme", source)
    done = box.cli("install", "--ide", "codex", "--trust")
    assert "aaa_acme" in done.stderr
    assert reason in done.stderr
    assert (box.home / ".codex/hooks.json").exists()
    assert [skipped["name"] for skipped in box.json("plugins")["skipped"]] == ["aaa_acme"]


def test_a_plugin_that_raises_midway_writes_nothing_and_the_others_go_on(box):
    source = IDE.format("acme", 1) + (
        "@hookimpl\ndef cavemem_register_mcp(target):\n"
        "    yield Entry(Json(target.home / 'acme.json'), ('cavemem',), target.server())\n"
        "    raise RuntimeError('halfway')\n"
    )
    box = add_plugin(box, "acme", source)
    assert "halfway" in box.cli("install", "--ide", "acme", "--ide", "zed", status=1).stderr
    assert not (box.home / "acme.json").exists()
    assert box.problems() == []


def test_the_tutorial_works_as_written(box):
    text = (REPOSITORY / "docs" / "tutorial.md").read_text()
    for name, code in re.findall(r"`([\w/]+\.py)`:\n\n```python\n(.*?)```", text, re.DOTALL):
        box.write(f"site/{name}", code)
    box = add_plugin(box, "cavemem_acme.adapter")
    kit = box.run([box.bin / "pytest", "-q", "-p", "no:cacheprovider", box.home / "site"])
    assert "8 passed" in kit.stdout
    box.cli("install", "--ide", "acme")
    assert box.problems("--ide", "acme") == []
