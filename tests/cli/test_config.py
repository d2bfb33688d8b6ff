import pytest

from support import fakes

NPM_SETTINGS = {
    "dataDir": "~/.cavemem", "workerPort": 37777, "logLevel": "info",
    "compression": {"intensity": "ultra", "expandForModel": False},
    "embedding": {"provider": "local", "model": "Xenova/all-MiniLM-L6-v2", "batchSize": 16,
                  "autoStart": False, "idleShutdownMs": 600000},
    "search": {"alpha": 0.5, "defaultLimit": 10},
    "privacy": {"excludePatterns": [], "redactSecrets": True},
    "ides": {"claude-code": True},
}  # fmt: skip


def test_set_get_and_show(box):
    for key, typed, value in [
        ("search.alpha", "0.7", 0.7),
        ("llm.model", "3.5", "3.5"),
        ("privacy.excludePatterns", '["a/**"]', ["a/**"]),
    ]:
        box.cli("config", "set", key, typed)
        assert box.json("config", "get", key) == value
    assert box.json("config", "show")["search"] == {"alpha": 0.7, "defaultLimit": 10}
    assert "0 keyword only" in box.cli("config", "show").stdout


@pytest.mark.parametrize(
    ("key", "value", "said"),
    [
        ("search.alpha", "-1", "from 0 to 1"),
        ("workerPort", "true", "whole number"),
        ("search.alhpa", "1", "Did you mean search.alpha?"),
    ],
)
def test_a_bad_value_changes_nothing(box, key, value, said):
    before = (box.data / "settings.json").read_bytes()
    assert said in box.cli("config", "set", key, value, status=1).stderr
    assert (box.data / "settings.json").read_bytes() == before


def test_a_broken_file_is_named_and_never_overwritten(box):
    path = box.write(".cavemem/settings.json", '{\n"logLevel": "debug",,\n}')
    for args in (["config", "set", "logLevel", "warn"], ["search", "x"]):
        assert "line 2" in box.cli(*args, status=1).stderr
    assert ",," in path.read_text()


def test_the_npm_packages_settings_load_and_keep_env_files_out(box):
    box.write(".cavemem/settings.json", NPM_SETTINGS)
    assert box.cli("config", "show").stderr == ""
    assert box.json("config", "get", "compression.intensity") == "ultra"
    box.session().shell("cat .env", "SUPPLIER=aardvark")
    assert box.texts() == ["Bash on .env [excluded: not stored]"]


def test_an_unknown_key_is_a_warning_and_is_kept(box):
    box.configure(colour="red")
    assert "colour" in box.cli("search", "x").stderr
    box.cli("config", "set", "logLevel", "warn")
    assert box.read(".cavemem/settings.json")["colour"] == "red"


def test_keys_are_never_shown(box):
    key = fakes.noise(30)
    commands = [["set", "llm.apiKey", key], ["get", "llm.apiKey"], ["show"], ["show", "--json"]]
    assert not any(key in box.cli("config", *args).stdout for args in commands)


@pytest.mark.parametrize(
    ("env", "settings", "database"),
    [
        ({"CAVEMEM_HOME": "~/moved"}, {}, "moved/memory.db"),
        ({"CAVEMEM_HOME": ""}, {}, ".cavemem/memory.db"),
        ({"CAVEMEM_DB_PATH": "~/x/y.db"}, {"dataDir": "~/data"}, "x/y.db"),
        ({}, {"dataDir": "~/data"}, "data/memory.db"),
        ({}, {"dataDir": "near"}, ".cavemem/near/memory.db"),
    ],
)
def test_the_database_can_be_moved(box, env, settings, database):
    box.configure(**settings)
    box.write("moved/settings.json", {"dataDir": "~/.cavemem", "embedding": {"autoStart": False}})
    box.with_env(**env).session().prompt("marker")
    assert box.with_env(**env).search("marker")
    assert list(box.home.rglob("*.db")) == [box.home / database]


def test_unset_brings_the_default_back_and_removes_an_unknown_key(box):
    box.configure(search={"defaultLimit": 3}, typo=1)
    assert "(the default)" in box.cli("config", "unset", "search.defaultLimit").stdout
    box.cli("config", "unset", "typo")
    assert box.read(".cavemem/settings.json") == {"embedding": {"autoStart": False}}
    assert "Did you mean" in box.cli("config", "unset", "search.defaultLimits", status=1).stderr
