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
    assert "halfway" in box.cli("install", "--ide", "acme", "--ide", "pi", status=1).stderr
    assert not (box.home / "acme.json").exists()
    assert [(check["ide"], check["status"]) for check in box.problems()] == [("acme", "warn")]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ("Entry(Json(str(target.home / 'a.json')), ('cavemem',), target.server())", "pathlib.Path"),
        ("OwnFile('~/a.js', 'text')", "pathlib.Path"),
        ("Entry(Json(target.home / 'a.json'), ('a',), {'at': target.home})", "cannot hold"),
        ("ListItem(Json(target.home / 'a.json'), ('a',), {1, 2})", "cannot hold"),
        ("Default(Json(target.home / 'a.json'), ('a',), float('nan'))", "not JSON compliant"),
        ("Default(Toml(target.home / 'a.toml'), ('a',), None)", "cannot hold"),
        ("Entry(Json(target.home / 'a.json'), 'cavemem', {})", "not a tuple"),
        ("Hook(target.home / 'a.json', ('a',), 'stop', {})", "not a Json"),
    ],
)
def test_an_adapter_with_an_invalid_change_is_named_and_skipped(box, change, reason):
    source = IDE.format("acme", 1) + f"@hookimpl\ndef cavemem_register_mcp(target): yield {change}"
    box = add_plugin(box, "acme", source)
    box.write(".pi/agent/settings.json", {})
    for command in (["install", "--all"], ["status"], ["uninstall", "--all"]):
        done = box.cli(*command)
        assert "The plugin acme" in done.stderr
        assert reason in done.stderr
        assert re.search("(?im)^pi[: ]", done.stdout)
    assert not list(box.home.glob("a.*"))


EXTENSIONS = """
import click
from cavemem.plugin import *

@click.command()
def hello():
    "Greets."
    click.echo("hello from acme")

@hookimpl
def cavemem_commands():
    yield Command("hello", lambda: hello)
    yield Command("status", lambda: hello)
    yield Command("broken", lambda: 1 / 0)

def read(path, destination):
    destination.take({"type": "session", "id": "diary", "ide": "acme", "cwd": str(path.parent), "started_at": 1_767_000_000_000})
    for number, line in enumerate(path.read_text().splitlines()):
        destination.take({"type": "observation", "id": number, "session_id": "diary", "kind": "prompt", "content": line, "ts": 1_767_000_000_000})
    destination.take({"type": "nonsense"})

@hookimpl
def cavemem_importers():
    yield Importer("diary", lambda path: path.suffix == ".diary", read, lambda project: [project / "my.diary"])

@hookimpl
def cavemem_secret_patterns():
    yield SecretPattern("Acme ticket", "ticket ", r"ticket (?P<secret>[a-z]{4}-[a-z]{4})")
"""


def test_a_plugin_adds_a_command_but_replaces_none(box):
    box = add_plugin(box, "acme", EXTENSIONS)
    assert box.cli("hello").stdout == "hello from acme\n"
    assert "acme" not in box.cli("status").stdout
    helped = box.cli("--help")
    assert re.search(r"hello +Greets", helped.stdout)
    assert "to load the command broken" in helped.stderr


def test_a_plugins_importer_and_secret_pattern(box):
    box = add_plugin(box, "acme", EXTENSIONS)
    diary = box.write("app/my.diary", "Open ticket lamp-frog now.")
    assert str(diary) in box.cli("import").stderr
    report = box.json("import", diary)
    assert (report["added"], report["skipped"]) == (1, 1)
    assert box.json("import", diary)["added"] == 0
    box.session().prompt("Close ticket moth-kiln now.")
    masked = "ticket [redacted Acme ticket] now."
    assert box.texts() == [f"Open {masked}", f"Close {masked}"]
    assert b"moth" not in box.stored_bytes()


def test_the_hook_learns_of_new_plugins_when_the_installed_packages_change(box):
    (box.home / "site").mkdir()
    (box.home / "site-packages").symlink_to("site")
    box = box.with_env(PYTHONPATH=str(box.home / "site-packages"))
    box.session().prompt("Before: ticket lamp-frog")
    add_plugin(box, "acme", EXTENSIONS)
    box.session().prompt("After: ticket moth-kiln")
    assert box.texts() == ["Before: ticket lamp-frog", "After: ticket [redacted Acme ticket]"]


def test_a_built_in_adapter_adds_the_pattern_of_its_makers_keys(box):
    box.session().prompt("try " + "fk-" + "release-Candidate-number-42-final")
    assert box.texts() == ["try [redacted API key]"]


@pytest.mark.real
def test_the_tutorial_works_as_written(box):
    text = (REPOSITORY / "docs" / "writing-an-adapter.md").read_text()
    box.cli("plugins", "new", "acme")
    package = box.at("app/cavemem-acme")

    def run_its_tests():
        done = package.run([box.bin / "pytest", "-q", "-p", "no:cacheprovider"])
        assert "11 passed" in done.stdout, done.stdout

    run_its_tests()
    replaced = re.findall(r"`([\w/]+\.py)`:\n\n```python\n(.*?)```", text, re.DOTALL)
    for name, code in replaced:
        assert (package.project / name).is_file()
        (package.project / name).write_text(code)
    assert len(replaced) == 3
    run_its_tests()

    (package.project / "cavemem_acme").rename(box.write("site/a", "").with_name("cavemem_acme"))
    box = add_plugin(box, "cavemem_acme.adapter")
    box.cli("install", "--ide", "acme")
    assert box.problems("--ide", "acme") == []
    (firing,) = re.findall(r"```sh\n(export CAVEMEM_HOME.*?)```", text, re.DOTALL)
    done = box.run(["sh", "-c", firing], TMPDIR=str(box.home))
    assert "Rename the billing module" in done.stdout.partition("<cavemem-memory>")[2]
    assert "unknown event" in done.stdout


@pytest.mark.parametrize("name", ["Acme Code", "../acme", "codex", "a" * 99, "acme-"])
def test_plugins_new_refuses_a_name_that_cannot_be_an_id(box, name):
    before = box.snapshot()
    assert "Error" in box.cli("plugins", "new", name, status=1).stderr
    assert box.snapshot() == before
