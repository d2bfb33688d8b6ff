"""Hybrid search, with the real local model and with services on loopback."""

import json
import os
import time
import zlib
from pathlib import Path

import pytest

from support import fakes, stores
from support.mcp_client import serve
from support.sandbox import eventually
from support.services import HANG, refusal, service
from support.workers import workers

pytestmark = pytest.mark.real

NOTES = [
    "Production releases go out on Tuesdays only.",
    "Passwords are hashed with argon2id.",
    "The thumbnail service resizes uploaded images.",
]
PARAPHRASE = "what shrinks a photo after somebody sends it in?"


@pytest.fixture
def noted(box):
    for note in NOTES:
        box.remember(note)
    return box.with_models()


def test_the_local_model_finds_other_words_and_still_abstains(noted):
    assert noted.search(PARAPHRASE) == []
    assert "vectors are missing" in noted.cli("status").stdout
    assert "3 of 3 embedded" in noted.cli("reindex").stdout
    assert noted.search(PARAPHRASE)[0]["snippet"] == NOTES[2]
    assert noted.search(PARAPHRASE, "--no-semantic") == []
    assert noted.recall("which password hash function?")[0]["id"] == "mem_2"
    assert noted.recall("is there a dark theme for the dashboard?") == noted.search("xqzvk") == []
    noted.configure(search={"alpha": 0})
    assert noted.search(PARAPHRASE) == []


def test_forgetting_takes_the_vector_also_from_a_running_server(noted):
    noted.cli("reindex")
    (vector,) = noted.sql("SELECT vector FROM vectors WHERE id = 3")[0]
    with serve(noted) as server:
        assert server.call("search", query=PARAPHRASE)["hits"]
        noted.cli("forget", "mem_3")
        assert server.call("search", query=PARAPHRASE)["hits"] == []
    assert vector not in noted.stored_bytes()
    assert not any(noted.sql("SELECT signs FROM vector_blocks")[0][0][3 * 48 : 4 * 48])


def test_only_reindex_and_the_worker_fetch_the_model_and_offline_keywords_serve(box):
    offline = box.with_env(HF_HUB_OFFLINE="1")
    assert "downloaded from Hugging Face" in offline.cli("install").stdout
    offline.remember(NOTES[0])
    assert offline.search("releases")
    assert not (box.home / ".cache").exists()
    assert "Cannot download" in offline.cli("reindex").stdout
    assert "Cannot download" in offline.cli("status").stdout
    assert offline.recall("production releases")


def test_the_worker_starts_by_itself_and_keeps_to_two_cores_at_low_priority(box):
    box = box.with_models()
    stores.fill(box, [f"record number {n}" for n in range(20_000)])
    box.configure(embedding={"autoStart": True})
    box.session().prompt("the newest")
    eventually(lambda: box.json("status")["embedding"]["embedded"], 300)
    assert box.sql("SELECT max(id) FROM vectors") == [(20_001,)]
    assert os.getpriority(os.PRIO_PROCESS, *workers(box)) >= 10


def test_the_onnx_session_takes_two_threads_whatever_the_machine(noted, monkeypatch):
    from cavemem.providers.onnx import Onnx

    noted.cli("reindex")
    (folder,) = Path(noted.env()["HF_HOME"]).glob(
        "hub/models--Xenova--all-MiniLM-L6-v2/snapshots/*"
    )
    monkeypatch.setattr(os, "cpu_count", lambda: 12)
    options = Onnx(str(folder))._load()[1].get_session_options()
    assert (options.intra_op_num_threads, options.inter_op_num_threads) == (2, 1)


def vector(text, model):
    """Texts that share words are alike, in a space that depends on the model's name."""
    values = [0.0] * (100 if model == "wide" else 64)
    for word in text.lower().replace("automobile", "car").split():
        values[zlib.crc32(f"{word}{model}".encode()) % len(values)] += 1
    return values


def embeddings(request):
    found = [vector(text, request.body["model"]) for text in request.body["input"]]
    if request.path == "/api/embed":
        return 200, {"embeddings": found}
    assert request.path == "/v1/embeddings"
    return 200, {
        "data": [{"index": n, "embedding": values} for n, values in enumerate(found)][::-1]
    }


@pytest.mark.parametrize("provider", ["openai", "ollama"])
def test_vectors_of_different_models_never_mix(box, provider):
    stores.fill(box, ["car", "boat", f"key {fakes.github_token()}"])
    with service(embeddings) as served, serve(box) as server:

        def found(query):
            return [hit["snippet"] for hit in server.call("search", query=query)["hits"]]

        for model in ("first", "second", "wide"):
            box.configure(embedding={"provider": provider, "endpoint": served.url, "model": model})
            assert (found("automobile"), found("boat")) == ([], ["boat"])
            assert box.json("status")["embedding"]["waiting"] == 3
            box.cli("reindex")
            assert found("automobile") == ["car"]
        found(f"{fakes.github_token()} <private>aardvark</private>")
    sent = json.dumps([request.body for request in served.requests])
    assert fakes.github_token() not in sent
    assert "aardvark" not in sent


@pytest.mark.parametrize("status", [400, 500])
def test_a_record_that_the_provider_refuses_is_set_aside(box, status):
    stores.fill(box, [f"record {n} " + "poison" * (n == 6) for n in range(100)])
    with service(lambda r: refusal(status) if "poison" in str(r.body) else embeddings(r)) as served:
        box.configure(
            embedding={
                "provider": "ollama",
                "endpoint": served.url,
                "idleShutdownMs": 300,
                "batchSize": 10,
            }
        )
        box.cli("start")
        eventually(lambda: not workers(box))
        assert max(len(request.body["input"]) for request in served.requests) == 10
        state = box.json("status")["embedding"]
        assert (state["embedded"], state["waiting"], state["set_aside"]) == (99, 0, 1)
        assert box.search("poison")[0]["id"] == 7


def test_a_limit_on_tokens_is_waited_out_and_sets_no_record_aside(box):
    stores.fill(box, [f"long record {n}" for n in range(16)])
    refused = []

    def limited(request):
        if "long record" in str(request.body) and len(refused) < 2:
            refused.append(time.monotonic())
            return *refusal(429), ("Retry-After", "1")
        return embeddings(request)

    with service(limited) as served:
        box.configure(embedding={"provider": "ollama", "endpoint": served.url})
        box.cli("start")
        eventually(lambda: box.json("status")["embedding"]["embedded"] == 16)
    assert refused[1] - refused[0] >= 1
    assert len(served.requests) < 8


def test_a_provider_that_hangs_leaves_keyword_search(box, monkeypatch):
    stores.fill(box, ["car"])
    monkeypatch.setattr("cavemem.memory.models.embeddings._QUERY_SECONDS", 0.2)
    with service(lambda r: HANG if "red car" in r.body["input"][0] else embeddings(r)) as served:
        box.configure(embedding={"provider": "ollama", "endpoint": served.url})
        box.cli("reindex")
        with stores.memory_of(box) as memory:
            assert memory.search("red car")
    assert "did not answer" in box.log()


@pytest.mark.parametrize("path", ["", "/v1"])
def test_nomic_gets_its_prefixes_on_ollamas_own_route(box, path):
    stores.fill(box, ["car"])
    with service(embeddings) as served:
        box.configure(embedding={"provider": "ollama", "endpoint": served.url + path})
        box.cli("reindex")
        box.search("automobile")
    assert {request.path for request in served.requests} == {"/api/embed"}
    sent = [request.body["input"] for request in served.requests[-2:]]
    assert sent == [["search_document: car"], ["search_query: automobile"]]


def test_search_says_that_it_used_keywords_when_the_model_is_slow_and_exits_cleanly(box):
    stores.fill(box, ["car"])
    with service(lambda r: HANG if "slow" in str(r.body) else embeddings(r)) as served:
        box.configure(embedding={"provider": "openai", "endpoint": served.url})
        box.cli("reindex")
        done = box.cli("search", "slow car", "--json")
    assert "Only keywords were used" in done.stderr
    assert [hit["snippet"] for hit in json.loads(done.stdout)["hits"]] == ["car"]


# The real library loads the real weights again and again, so the program ends in the middle of a load.
SLOW_DISK = """
import time, onnxruntime
load = onnxruntime.InferenceSession
def slowly(*arguments):
    until = time.monotonic() + 600
    while time.monotonic() < until:
        load(*arguments)
onnxruntime.InferenceSession = slowly
"""


def test_search_exits_cleanly_while_the_local_model_is_still_loading(noted):
    noted.cli("reindex")
    site = noted.write("site/sitecustomize.py", SLOW_DISK).parent
    slow = noted.with_env(PYTHONPATH=str(site), ORT_DISABLE_TELEMETRY="1")
    done = slow.cli("search", "thumbnail", "--json")
    assert "Only keywords were used" in done.stderr
    assert [hit["snippet"] for hit in json.loads(done.stdout)["hits"]] == [NOTES[2]]
