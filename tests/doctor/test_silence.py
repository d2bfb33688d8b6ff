"""Doctor compares an IDE's own history with what its hooks reported."""

import json
import time

import pytest

from support.plugins import add_plugin
from support.terminal import seen
from support.transcripts import Claude

ASKED = "Round the totals."
ACME = """
import json
from cavemem.plugin import *
from cavemem.plugin.events import ContextRules, Event

CONTEXT = ContextRules()
def decode(name, payload, env): return []
def encode(name, context): return ""

@hookimpl
def cavemem_ide():
    return Ide("acme", "Acme", 1, lambda target: target.home / ".acme", programs=("acme",),
               events="acme_ide", verified="Acme 1.4 and 2.0.1")

@hookimpl
def cavemem_register_mcp(target):
    yield Server(Json(target.home / ".acme/mcp.json"), ("cavemem",), target.server())

@hookimpl
def cavemem_transcripts(target):
    for path in paths_in(target.home / ".acme", "*.chat"):
        yield Transcript.of_file(path, lambda path: [Event("prompt", **json.loads(path.read_text()))])
"""


def failures(box):
    return [check["detail"] for check in box.problems() if check["status"] == "fail"]


def unreported_session(box, name="s1"):
    Claude(box, name, live=True).user(ASKED).says("Rounded.")


@pytest.fixture
def installed(box):
    box.cli("install", "--ide", "claude-code", "--trust")
    return box


def test_a_session_that_no_hook_reported_is_named_everywhere_and_recovered(installed):
    unreported_session(installed)
    (failure,) = failures(installed)
    assert "Claude Code's history has 1 session" in failure
    assert "likely cause" in failure
    assert installed.json("status")["silent"] == ["claude-code"]
    assert "Sessions of Claude Code were not captured" in installed.cli("status").stdout

    installed.cli("doctor", "--fix")
    assert installed.texts() == [ASKED, "Rounded."]
    assert (failures(installed), installed.json("status")["silent"]) == ([], [])


@pytest.mark.real
def test_the_bare_command_says_so_too(installed):
    unreported_session(installed)
    assert "Sessions of Claude Code were not captured" in seen(installed)


def test_sessions_from_before_the_install_are_neither_missed_nor_imported(box):
    Claude(box, "old").user("Old work.")
    box.cli("install", "--ide", "claude-code", "--trust")
    assert failures(box) == []
    unreported_session(box)
    box.cli("doctor", "--fix")
    assert box.texts() == [ASKED, "Rounded."]


def paused(box):
    box.cli("pause")
    unreported_session(box)
    box.cli("resume")


def excluded(box):
    box.configure(capture={"excludeProjects": [str(box.project)]})
    unreported_session(box)


def disabled(box):
    unreported_session(box)
    box.with_env(CAVEMEM_DISABLE="1").session("s1").prompt(ASKED)


def reported(box):
    unreported_session(box)
    box.session("s1").prompt(ASKED)


def forgotten(box):
    reported(box)
    box.cli("forget", "--session", "s1", "--yes")


def without_a_prompt(box):
    Claude(box, live=True).says("Hello.")


@pytest.mark.parametrize(
    "session", [paused, excluded, disabled, reported, forgotten, without_a_prompt]
)
def test_no_alarm_for_a_session_that_was(installed, session):
    session(installed)
    assert failures(installed) == []
    assert installed.json("status")["silent"] == []


def test_another_packages_adapter_gets_the_check_of_its_history(box):
    box = add_plugin(box, "acme_ide", ACME)
    box.cli("install", "--ide", "acme")
    chat = {"session": "a", "cwd": str(box.project), "text": ASKED, "ts": time.time() * 1000 + 1}
    time.sleep(0.02)  # a file's time is coarser than the clock
    box.write(".acme/a.chat", json.dumps(chat))
    assert ["Acme's history has 1 session" in failure for failure in failures(box)] == [True]


@pytest.mark.parametrize(("version", "is_new"), [("2.9.0", False), ("acme v3.0.1 (beta)", True)])
def test_a_newer_major_version_than_was_tested_gets_a_warning(box, version, is_new):
    box.write("bin/acme", f"#!/bin/sh\necho '{version}'\n").chmod(0o755)
    box = add_plugin(box, "acme_ide", ACME).with_env(PATH=f"{box.home}/bin:{box.env()['PATH']}")
    box.cli("install", "--ide", "acme")
    warnings = [check["detail"] for check in box.problems() if check["name"] == "version"]
    assert ["3.0.1" in warning for warning in warnings] == [True] * is_new
