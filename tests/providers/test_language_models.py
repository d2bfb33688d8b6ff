import json

import pytest

from cavemem.memory.models import model_tasks
from cavemem.plugin.providers import ProviderConfig, ProviderError
from cavemem.providers.chat import cavemem_language_models
from support import fakes, stores
from support.plugins import add_plugin
from support.sandbox import eventually
from support.services import HANG, chat, refusal, service

KEY = fakes.noise(20)
SUMMARY = {
    "request": "R.",
    "investigated": "I.",
    "learned": "L.",
    "completed": "C.",
    "next_steps": ["N."],
}
SERVICES = {  # the path of its base address, and its key's variable
    "zhipu": ("/api/paas/v4", "CC_MEM_ZHIPU_API_KEY"),
    "deepseek": ("", "DEEPSEEK_API_KEY"),
    "openai": ("/v1", "OPENAI_API_KEY"),
    "ollama": ("", None),
}


def competent(request):
    asked = request.body["messages"][0]["content"]
    if "Summarise" in asked:
        return chat(f"Sure!\n```json\n{json.dumps(SUMMARY)}\n```")
    if "Extract" in asked:
        return chat(
            {"type": "refactor", "title": "Split the pool", "facts": ["one", 2], "concepts": "junk"}
        )
    return chat(
        {"lessons": [{"text": "Mind totals.", "quotes": [{"id": 1, "text": "the totals"}]}]}
    )


def use(box, provider, served):
    box.configure(llm={"provider": provider, "endpoint": served.url + SERVICES[provider][0]})
    stores.fill(box, ["Fix the totals."], session="s")
    return stores.memory_of(box)


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr("cavemem.providers.asking.FIRST_PAUSE", 0.01)


@pytest.mark.parametrize("provider", SERVICES)
def test_each_provider_summarises_extracts_and_distils(box, provider, monkeypatch):
    base, variable = SERVICES[provider]
    monkeypatch.setenv(variable or "UNUSED", KEY)
    monkeypatch.setenv("CC_MEM_ZHIPU_MODEL", "glm-chosen")
    box.configure(privacy={"redactSecrets": False})
    with service(competent) as served, use(box, provider, served) as memory:
        assert memory.summarize("s")["next_steps"] == "N."
        raw = f"Moved things with {fakes.github_token()}<private>aardvark</private>"
        (record,) = memory.get([memory.observe_raw(raw)["id"]])
        assert (record["kind"], record["fields"]["title"], record["fields"]["facts"]) == (
            "refactor",
            "Split the pool",
            ["one"],
        )
        assert record["content"].startswith("Moved things")
        assert [memory.distill(), memory.distill()] == [1, 0]
        (pending,) = memory.pending()
        memory.review(pending["id"], "reject")
        assert memory.distill() == 0
    sent = served.requests[0]
    assert sent.path == ("/api/chat" if provider == "ollama" else f"{base}/chat/completions")
    assert sent.key == (variable and f"Bearer {KEY}")
    assert (sent.body["model"] == "glm-chosen") == (provider == "zhipu")
    assert (sent.body.get("thinking") == {"type": "disabled"}) == (provider == "deepseek")
    everything = json.dumps([request.body for request in served.requests])
    assert fakes.github_token() not in everything
    assert "aardvark" not in everything


@pytest.mark.parametrize(
    ("provider", "failure", "retried"),
    [
        ("zhipu", refusal(429, "1302"), True),
        ("zhipu", refusal(429, "1305"), True),
        ("zhipu", refusal(429, "1113"), False),
        ("zhipu", refusal(429, "1309"), False),
        ("zhipu", refusal(429, "1310"), False),
        ("zhipu", refusal(401, "1002"), False),
        ("zhipu", refusal(400, "1301"), False),
        ("zhipu", refusal(400, "1261"), True),
        ("deepseek", refusal(503), True),
        ("deepseek", chat(""), True),
        ("deepseek", refusal(402), False),
        ("deepseek", refusal(422), False),
        (
            "openai",
            (400, {"error": "'response_format.type' must be 'json_schema' or 'text'"}),
            True,
        ),
        ("openai", (400, {"error": {"code": 400, "type": "exceed_context_size_error"}}), True),
        ("openai", refusal(429, "rate_limit_exceeded"), True),
        ("openai", refusal(429, "insufficient_quota"), False),
        ("openai", refusal(429, "credit_balance_exhausted"), False),
        ("openai", (429, {"error": {"type": "insufficient_quota", "code": "new_code"}}), False),
        ("openai", chat("I cannot help with that."), False),
        ("openai", chat({"request": {"nested": 1}}), False),
        ("ollama", (500, {"error": "model is loading"}), True),
        ("ollama", (404, {"error": "model not found"}), False),
    ],
)
def test_a_failure_is_retried_only_if_that_can_help(box, provider, failure, retried):
    replies = [failure]
    with (
        service(lambda r: replies.pop() if replies else competent(r)) as served,
        use(box, provider, served) as memory,
    ):
        summary = memory.summarize("s")
    assert len(served.requests) == 1 + retried
    assert summary["request"] == ("R." if retried else "Fix the totals.")
    assert ("warnings" in summary) != retried
    if "1261" in str(failure):
        first, second = (request.body["messages"][1]["content"] for request in served.requests)
        assert "Fix the totals" in first
        assert "Fix the totals" not in second


def test_a_provider_that_never_answers_holds_nobody_up(box, monkeypatch):
    monkeypatch.setattr(model_tasks, "WAIT_SECONDS", 0.5)
    with service(lambda request: HANG) as served, use(box, "openai", served) as memory:
        assert memory.summarize("s")["request"] == "Fix the totals."
        written = memory.observe_raw("Fixed the pool.")
        assert memory.recover(written["id"]) == {"text": "Fixed the pool."}
        box.cli("start")
        eventually(lambda: len(served.requests) == 3)  # the worker has taken over, and hangs
        box.session().end()
        assert box.recall("pool")
        assert "stopped" in box.cli("stop").stdout


def test_at_the_end_of_a_session_the_worker_summarises(box):
    with service(competent) as served:
        box.configure(
            llm={"provider": "ollama", "endpoint": served.url},
            embedding={"autoStart": True, "provider": "none"},
        )
        session = box.session()
        session.prompt("Fix the totals.")
        session.end()
        eventually(lambda: len(box.texts()) == 2)
    assert "Next steps: N." in box.texts()[1]
    box.cli("forget", "1")
    assert box.texts() == []


def test_doctor_warns_of_a_key_that_is_missing_or_only_in_the_shell(box):
    box.configure(llm={"provider": "deepseek"})
    assert any("no API key" in check["detail"] for check in box.problems())
    shown = json.dumps(box.with_env(DEEPSEEK_API_KEY=KEY).problems())
    assert "only in this shell" in shown
    assert KEY not in shown


@pytest.mark.parametrize(
    ("day", "warning"), [("2020-02-03", "was"), ("2999-02-03", "will be"), (None, "")]
)
def test_doctor_asks_the_service_whether_the_model_is_shut_down(box, day, warning):
    models = [{"id": "other", "shutdown_date": "2021-01-01"}, {"id": "ft:a", "shutdown_date": day}]
    with service(lambda request: (200, {"data": models})) as served:
        box.configure(llm={"provider": "openai", "endpoint": served.url, "model": "ft:a"})
        details = [check["detail"] for check in box.problems() if check["name"] == "llm"]
    assert details == ([f"the model {warning} shut down on {day}"] if day else [])
    assert {request.path for request in served.requests} == {"/v1/models"}


def test_a_plugin_can_provide_a_model(box):
    box = add_plugin(box, "parrot", """
from cavemem.plugin import Provider, hookimpl
class Parrot:
    def complete(self, instructions, text, timeout): return '{"lessons": [{"text": "Squawk.", "quotes": [{"id": 1, "text": "squawk more"}]}]}'
@hookimpl
def cavemem_language_models(): yield Provider("parrot", lambda config: Parrot())
""")  # fmt: skip
    box.configure(llm={"provider": "parrot"})
    box.session().prompt("please squawk more often")
    assert box.json("distill")["pending"] == 1


def completing(provider, endpoint, model=""):
    (found,) = [one for one in cavemem_language_models() if one.id == provider]
    return found.create(ProviderConfig(model, endpoint, KEY, {}))


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "/v1/chat/completions", "/api"])
def test_ollama_gets_its_own_route_with_room_for_the_whole_text(path):
    with service(lambda request: chat({})) as served:
        completing("ollama", served.url + path).complete("Summarise", "word " * 4800, 5)
    (sent,) = served.requests
    assert (sent.path, sent.body["stream"], sent.body["format"]) == ("/api/chat", False, "json")
    assert sent.body["options"]["num_ctx"] >= 10_000
    assert sent.body["think"] is False


@pytest.mark.parametrize(
    ("provider", "given", "offered"),
    [("openai", "", "/v1"), ("openai", "/v1", "/v1"), ("openai", "", ""), ("ollama", "", "/v1")],
)
def test_an_endpoint_works_with_or_without_v1(provider, given, offered):
    def respond(request):
        return chat({}) if request.path == f"{offered}/chat/completions" else (404, "not found")

    with service(respond) as served:
        assert completing(provider, served.url + given).complete("Summarise", "text", 5) == "{}"


@pytest.mark.parametrize(
    ("provider", "error", "remedy"),
    [
        ("deepseek", {"message": "Model Not Exist", "code": "invalid_request_error"}, "stop"),
        ("openai", {"code": 400, "type": "exceed_context_size_error"}, "shorten"),
    ],
)
def test_each_refusal_has_its_remedy(provider, error, remedy):
    with (
        service(lambda request: (400, {"error": error})) as served,
        pytest.raises(ProviderError) as raised,
    ):
        completing(provider, served.url).complete("Summarise", "text", 5)
    assert raised.value.remedy == remedy


def test_llama_cpp_gets_a_schema_when_it_ignores_the_json_mode():
    def respond(request):
        has_schema = request.body["response_format"]["type"] == "json_schema"
        status, reply = chat({} if has_schema else "Sure, here it is")
        return status, reply | {"timings": {}}

    with service(respond) as served:
        assert completing("openai", served.url).complete("Summarise", "text", 5) == "{}"
