"""Settings, variables and flags whose effect no other test shows."""

import json

import pytest

from cavemem.context.tokens import estimate
from support import fakes, stores
from support.sandbox import eventually
from support.services import chat, service
from support.viewer import viewer


@pytest.mark.parametrize(
    ("level", "logged"), [("debug", ["debug", "warn"]), ("info", ["warn"]), ("error", [])]
)
def test_log_level(box, level, logged):
    box.configure(logLevel=level)
    box.hook("claude-code", "Stop", box.session().payload("Stop"), "--odd")
    assert sorted(json.loads(line)["level"] for line in box.log().splitlines()) == logged


def test_limits(box):
    box.configure(search={"defaultLimit": 3}, context={"recallTokens": 100})
    for n in range(7):
        box.remember(f"The cache warms slowly, case {n}: " + f"detail{n} " * 30)
    assert len(box.search("cache")) == 3
    assert [len(box.json("recall", "cache", *limit)["hits"]) for limit in ([], ["2"])] == [5, 2]
    assert 0 < estimate(box.session().prompt("why does the cache warm slowly?")) <= 100


def test_alpha_sets_the_blend(box):
    def embed(request):
        return 200, {
            "embeddings": [
                [1, 0] if text.endswith(("fast car", "automobile")) else [0, 1]
                for text in request.body["input"]
            ]
        }

    box.remember("automobile")
    box.remember("a fast car wash")
    with service(embed) as served:
        box.configure(embedding={"provider": "ollama", "endpoint": served.url})
        box.cli("reindex")
        box.sql("UPDATE notes SET value = '0' WHERE name = 'background'")
        for alpha, first in ((0.1, 2), (1, 1)):
            box.configure(search={"alpha": alpha})
            assert box.search("fast car")[0]["id"] == first


@pytest.mark.parametrize(
    ("section", "provider", "variable"),
    [
        ("llm", "zhipu", "ZHIPU_API_KEY"),
        ("llm", "openai", None),
        ("embedding", "openai", "OPENAI_API_KEY"),
        ("embedding", "openai", None),
    ],
)
def test_a_key_comes_from_its_variable_or_its_setting(box, section, provider, variable):
    key = fakes.noise(24)
    stores.fill(box, ["hello to all of you"])
    with service(lambda request: chat({"lessons": []})) as served:
        box.configure(
            **{
                section: {
                    "provider": provider,
                    "endpoint": served.url,
                    "model": "chosen",
                    "apiKey": "" if variable else key,
                }
            }
        )
        keyed = box.with_env(**{variable or "UNUSED": key})
        keyed.cli("distill" if section == "llm" else "reindex")
        keyed.cli("install")
    assert (served.requests[0].key, served.requests[0].body["model"]) == (f"Bearer {key}", "chosen")
    assert key.encode() not in b"".join(filter(None, box.snapshot().values())) + box.log().encode()


def test_the_hooks_flags_outrank_the_environment(box):
    box.write("flagged/settings.json", {"embedding": {"autoStart": False}, "logLevel": "debug"})
    flags = ["--home", str(box.home / "flagged"), f"--db={box.home / 'flagged.db'}"]
    box.hook(
        "claude-code",
        "Stop",
        box.session().payload("Stop"),
        *flags,
        CAVEMEM_DB_PATH=str(box.home / "no.db"),
    )
    assert list(box.home.rglob("*.db")) == [box.home / "flagged.db"]
    assert (box.home / "flagged/logs/cavemem.log").exists()


def test_pensieves_variable_only_says_where_to_import_from(box):
    path = box.write("p/memory.sqlite", "")
    moved = box.with_env(PENSIEVE_DB_PATH=str(path))
    assert str(path) in moved.cli("import").stderr
    moved.remember("ours")
    assert (box.texts(), path.read_bytes()) == (["ours"], b"")


def test_the_viewer_opens_a_browser_unless_told_not_to(box):
    browser = box.write("browser", '#!/bin/sh\necho "$1" > "$HOME/opened"\n')
    browser.chmod(0o755)
    with viewer(box.with_env(BROWSER=str(browser)), flags=()) as url:
        page, opened = url.partition("?")[0], box.home / "opened"
        eventually(lambda: opened.exists() and page in opened.read_text())
