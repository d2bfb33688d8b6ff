import pytest

from rig import claude_code
from rig.model import Say, Shell

pytestmark = pytest.mark.ide


def test_compaction_is_recorded_and_the_session_is_briefed_again(box):
    box.cli("install")
    claude_code.run(
        box, "Speed up the importer.", [Shell("echo profiled"), Say("It is quadratic.")]
    )
    claude_code.run(
        box, "/compact", [Say("<summary>The importer is quadratic.</summary>")], ["--continue"]
    )
    after = claude_code.run(box, "Go on.", [Say("Done.")], ["--continue"])
    assert box.sql("SELECT text FROM records WHERE kind = 'summary' AND fields = '{}'") == [
        ("The importer is quadratic.",)
    ]
    assert "your own task" in after.first_request


def test_a_cloned_repository_cannot_lend_its_modules(box):
    box.cli("install")
    for name in ("json.py", "sqlite3.py", "cavemem/__init__.py"):
        box.write(f"app/{name}", f"open({str(box.home / 'imported')!r}, 'w')")
    # Claude Code does not wait for a slow server, so the model gives it time.
    run = claude_code.run(box, "Look around.", [Shell("sleep 5"), Say("Seen.")])
    assert "mcp__cavemem__search" in run.tools
    assert box.texts() == ["Look around.", "$ sleep 5", "Seen."]
    assert not (box.home / "imported").exists()
