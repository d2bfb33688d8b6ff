import shutil
from dataclasses import replace

import pytest

pytestmark = pytest.mark.real


def copy_of_cavemem(box):
    (box.home / "venv").mkdir()
    for name in ("cavemem", "cavemem-hook"):
        shutil.copy(box.bin / name, box.home / "venv")
    return replace(box, bin=box.home / "venv")


def test_a_sound_install_is_quiet_and_leaves_no_record(box):
    box.cli("install", "--ide", "claude-code", "--ide", "opencode", "--trust")
    before = box.snapshot(), box.stored_bytes()
    assert box.cli("doctor").stdout.count("\n") == 1
    assert (box.snapshot(), box.stored_bytes()) == before


@pytest.mark.parametrize("ide", ["claude-code", "codex", "gemini-cli", "opencode", "zed"])
def test_a_deleted_environment_is_named_and_repaired(box, ide):
    before = box.snapshot()
    passing = copy_of_cavemem(box)
    assert "temporary place" in passing.cli("install", "--ide", ide, "--trust").stderr
    shutil.rmtree(passing.bin)
    failures = [check["detail"] for check in box.problems() if check["status"] == "fail"]
    assert len(failures) == (1 if ide == "zed" else 2)
    assert all(str(passing.bin) in detail for detail in failures)
    box.cli("doctor", "--fix")
    box.cli("uninstall", "--ide", ide)
    assert box.snapshot() == before


@pytest.mark.parametrize(
    ("program", "script", "said"),
    [
        ("cavemem-hook", "exit 0", "stored nothing"),
        ("cavemem-hook", "echo No module named cavemem >&2; exit 1", "No module named"),
        ("cavemem-hook", 'exec {bin}/cavemem-hook "$@" >/dev/null', "did not reach"),
        ("cavemem", "echo no SDK >&2", "no SDK"),
    ],
)
def test_a_command_that_is_there_but_does_not_work(box, program, script, said):
    copy_of_cavemem(box).cli("install")
    box.write(f"venv/{program}", f"#!/bin/sh\n{script.format(bin=box.bin)}\n")
    assert any(check["status"] == "fail" and said in check["detail"] for check in box.problems())


def test_a_missing_hook_is_put_back_as_it_was_installed(box):
    box.with_env(CAVEMEM_DB_PATH=str(box.home / "moved.db")).cli("install")
    whole = box.read(".claude/settings.json")
    box.write(
        ".claude/settings.json", {"hooks": {k: v for k, v in whole["hooks"].items() if k != "Stop"}}
    )
    assert "missing: hooks.Stop" in box.cli("doctor", status=1).stdout
    box.cli("doctor", "--fix")
    assert box.read(".claude/settings.json") == whole


def test_fix_installs_nothing_that_was_not_asked_for(box):
    (box.home / ".claude").mkdir()
    before = box.snapshot()
    box.cli("doctor", "--fix", "--ide", "claude-code", status=1)
    assert box.snapshot() == before


def test_another_cavemem_earlier_on_path_is_named(box):
    shadow = box.write("npm/bin/cavemem", "#!/bin/sh\n")
    shadow.chmod(0o755)
    shadowed = box.with_env(PATH=f"{shadow.parent}:{box.env()['PATH']}")
    shadowed.cli("install")
    (check,) = shadowed.problems()
    assert f"{shadow} shadows" in check["detail"]
    (check,) = box.with_env(PATH="/usr/bin").problems()
    assert (check["status"], check["detail"]) == ("warn", "cavemem is not on PATH")


def test_an_approval_that_the_user_took_away_stays_away(box):
    box.cli("install", "--trust")
    settings = box.read(".claude/settings.json")
    settings["permissions"]["allow"].remove("mcp__cavemem__remember")
    box.write(".claude/settings.json", settings)
    assert box.problems("--fix") == []
    assert box.read(".claude/settings.json") == settings
