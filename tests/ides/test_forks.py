"""A real IDE forks a session. The fork adds only its own turn, live and on import."""

import pytest

from rig import DRIVERS, opencode2
from rig.model import Say, Shell

pytestmark = pytest.mark.ide
TURNS = [["First.", "Looking.", "$ echo one one", "One."], ["Second.", "$ echo two two", "Two."]]


def by_session(box):
    found = {}
    for session, text in box.sql("SELECT session, text FROM records ORDER BY ts, id"):
        found.setdefault(session, []).append(" ".join(text.split()))
    return list(found.values())


@pytest.mark.parametrize(
    ("ide", "driver", "flags"),
    [
        ("claude-code", DRIVERS["claude-code"], ["--continue", "--fork-session"]),
        ("codex", DRIVERS["codex"], ["fork", "{session}"]),
        ("opencode", DRIVERS["opencode"], ["--continue", "--fork"]),
        ("opencode", opencode2, ["--continue", "--fork"]),
    ],
    ids=["claude-code", "codex", "opencode", "opencode2"],
)
def test_a_fork_adds_only_its_own_turn(box, ide, driver, flags):
    box.cli("install", "--ide", ide, "--trust")
    driver.run(box, "First.", [Shell("echo one", "Looking."), Say("One.")])
    ((session,),) = box.sql("SELECT id FROM sessions")
    flags = [flag.format(session=session) for flag in flags]
    fork = driver.run(box, "Second.", [Shell("echo two"), Say("Two.")], flags)
    assert "Looking." in fork.first_request, fork.stderr
    assert by_session(box) == TURNS
    assert box.json("import", "--history")["added"] == 0
    (box.data / "memory.db").unlink()
    box.cli("import", "--history")
    assert by_session(box) == TURNS
