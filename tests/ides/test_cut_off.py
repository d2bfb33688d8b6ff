"""A real IDE is stopped in the middle of a turn, and another carries on. Nothing is imported."""

import json
import os
import pty
import select
import subprocess
import termios
from functools import partial

import pytest

from rig import DRIVERS, chat, opencode, opencode2, prepare, qwen_code
from rig.cutting_off import REMARK, REQUEST, TOLD, cut_off_work
from rig.model import Kill, Say, Shell, UsageLimit
from support.sandbox import eventually

pytestmark = pytest.mark.ide
NAMES = ["claude-code", "codex", "gemini-cli", "opencode", "copilot-cli", "qwen-code"]
ANSWER = "Quokka"


@pytest.mark.parametrize("writer", NAMES)
@pytest.mark.parametrize(("ending", "distance"), [(UsageLimit, 1), (Kill, 2)])
def test_the_first_request_holds_the_remark_the_edit_and_the_failure(box, writer, ending, distance):
    reader = NAMES[(NAMES.index(writer) + distance) % len(NAMES)]
    box.cli("install", "--ide", writer, "--ide", reader, "--trust")
    cut_off_work(box, writer, ending)
    request = DRIVERS[reader].run(box, "continue", [Say("Finished.")]).first_request
    assert [told for told in TOLD if told not in request] == []
    assert request.count("# Unfinished task: Round") == 1
    assert "Done:" not in request.partition("<cavemem-memory>")[2].partition("</cavemem-memory>")[0]
    if ending is UsageLimit and writer in ("claude-code", "codex", "opencode"):
        assert "cut off by a usage limit" in request  # the others note nothing while they retry
    assert box.log() == ""


# Continue saves a turn only when it ends.
@pytest.mark.parametrize("writer", [name for name in DRIVERS if name not in [*NAMES, "continue"]])
def test_claude_code_carries_on_from_each_other_agent_that_is_killed(box, writer):
    prepare(box, writer)
    box.cli("install", "--ide", writer, "--ide", "claude-code", "--trust")
    cut_off_work(box, writer, Kill)
    request = DRIVERS["claude-code"].run(box, "continue", [Say("Finished.")]).first_request
    assert [told for told in TOLD if told not in request] == []
    assert request.count("# Unfinished task: Round") == 1
    assert box.log() == ""


def continue_on_a_terminal(box, arguments, answer, **env):
    """Returns the process list and the screen, once the IDE shows the answer."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (50, 160))
    argv = [box.bin / "cavemem", "continue", "--in", *arguments]
    env = box.env(**env, TERM="xterm-256color")
    terminal = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    screen = bytearray()

    def has_answered():
        while select.select([ours], [], [], 0)[0]:
            screen.extend(os.read(ours, 1 << 16))
        return answer.encode() in screen

    with subprocess.Popen(
        argv, cwd=box.project, env=env, start_new_session=True, **terminal
    ) as ide:
        box.running.append(ide)
        try:
            eventually(has_answered, 90)
            assert ide.poll() is None  # it stays open for the user
            listed = box.run(["ps", "-ww", "-o", "args=", "-p", str(ide.pid)]).stdout
        finally:
            print(screen[-3000:].decode(errors="replace"))  # shown if the test fails
            box.kill()
            os.close(ours)
            os.close(theirs)
    return subprocess.CompletedProcess(argv, 0, listed, screen.decode(errors="replace"))


@pytest.mark.parametrize("hooked", [True, False])
def test_continue_opens_a_real_ide_in_a_terminal_with_the_task(box, hooked):
    box.cli("install", "--ide", "claude-code", *(["--ide", "qwen-code"] if hooked else []))
    cut_off_work(box, "claude-code", UsageLimit)

    def launch(url):
        arguments = ["qwen-code", "--", "--auth-type", "openai", "--yolo"]
        return continue_on_a_terminal(box, arguments, ANSWER, **qwen_code.ENV, OPENAI_BASE_URL=url)

    fetch = [] if hooked else [Shell("cavemem handoff; sleep 0.5")]
    run = chat.play([*fetch, Say(ANSWER)], partial(qwen_code.call, box), launch)
    assert f"Handing over: {REQUEST}" in run.stderr
    assert ("To read it, first run: " in run.first_request) != hooked
    assert [told for told in TOLD if told not in run.last_request] == []
    assert REMARK not in run.stdout


def test_continue_opens_opencode_2_with_the_task(box):
    box = opencode2.on_path(box)
    box.cli("install", "--ide", "claude-code", "--ide", "opencode")
    cut_off_work(box, "claude-code", UsageLimit)

    def launch(url):
        config = json.dumps(json.loads(opencode.config(url)) | {"model": "rig/scripted"})
        arguments = ["opencode", "--", "--standalone"]
        return continue_on_a_terminal(box, arguments, ANSWER, OPENCODE_CONFIG_CONTENT=config)

    run = opencode2.play(box, [Say(ANSWER)], launch)
    assert [told for told in TOLD if told not in run.first_request] == []
