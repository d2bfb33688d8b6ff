"""An IDE that was installed twice, with a variable that names another config folder."""

import pytest

from support.transcripts import Claude


@pytest.fixture
def untouched(box):
    box.write(".claude-client/settings.json", '{"theme": "dark"}')
    before = box.snapshot()
    for profile in (box, box.with_env(CLAUDE_CONFIG_DIR=str(box.home / ".claude-client"))):
        profile.cli("install", "--ide", "claude-code")
    return before


@pytest.mark.parametrize("is_set", [False, True])
def test_uninstall_all_undoes_every_profile(box, untouched, is_set):
    variables = {"CLAUDE_CONFIG_DIR": str(box.home / ".claude-client")} if is_set else {}
    box.with_env(**variables).cli("uninstall", "--all")
    assert box.snapshot() == untouched


def test_uninstall_of_one_ide_names_the_profile_that_stays(box, untouched):
    done = box.cli("uninstall", "--ide", "claude-code")
    assert ".claude-client" in done.stdout + done.stderr
    assert "cavemem" in (box.home / ".claude-client/settings.json").read_text()


def test_import_reads_every_profile(box, untouched):
    transcript = Claude(box).user("Round the totals.")
    box.write(".claude-client/projects/app/s1.jsonl", transcript.path.read_bytes())
    transcript.path.unlink()
    box.cli("import", "--history")
    assert box.texts() == ["Round the totals."]
