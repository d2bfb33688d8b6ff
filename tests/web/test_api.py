"""The REST API, against its own OpenAPI document."""

import socket
from urllib.parse import urlsplit

import jsonschema
import psutil
import pytest
from openapi_spec_validator import validate
from starlette.testclient import TestClient

from cavemem.web import app
from support import fakes
from support.viewer import invent_work, viewer


@pytest.fixture
def client(box):
    class Client(TestClient):
        def request(self, *args, **options):
            with box.entered():
                return super().request(*args, **options)

    viewer = app.build(37777, "lasting", "once")
    return Client(viewer, "http://127.0.0.1:37777", headers={"Authorization": "Bearer lasting"})


def test_every_route_answers_as_documented(box, client):
    invent_work(box)
    document = client.get("/api/openapi.json").json()
    validate(document)
    untried = {(method, path) for path, methods in document["paths"].items() for method in methods}

    def call(method, path, /, id="", status=200, json=None, **params):
        reply = client.request(method, path.format(id=id), params=params, json=json)
        assert reply.status_code == status, reply.text
        operation = document["paths"][path][method]
        assert params.keys() <= {parameter["name"] for parameter in operation["parameters"]}
        schema = operation["responses"][str(status)]["content"]["application/json"]["schema"]
        jsonschema.validate(reply.json(), schema | {"components": document["components"]})
        untried.discard((method, path))
        return reply.json()

    (project,) = call("get", "/api/projects")["projects"]
    assert project["current"]
    id_ = call(
        "post", "/api/remember", json={"text": "The quokka cache", "project": project["ref"]}
    )["id"]
    assert call("get", "/api/recall", query="quokka")["hits"][0]["id"] == id_
    assert call("get", "/api/records", limit=1)["records"] == [
        call("get", "/api/records/{id}", id_)["record"]
    ]
    assert (
        call("post", "/api/records/{id}/review", id_, json={"action": "deprecate"})["status"]
        == "deprecated"
    )
    assert call("post", "/api/records/{id}/restore", id_) == {"id": id_}
    edited = call("post", "/api/records/{id}/edit", id_, json={"text": "The wombat cache"})["id"]
    assert call("get", "/api/notes", limit=1)["records"][0]["content"] == "The wombat cache"
    assert call("delete", "/api/records/{id}", id_) == {"forgotten": [id_]}
    assert len(call("get", "/api/records/{id}", edited)["versions"]) == 1
    assert call("get", "/api/proposals")["proposals"][0]["record"]["everywhere"]
    task = call("get", "/api/tasks")["tasks"][0]
    assert task["handoff"] == call("get", "/api/handoff")["text"]
    (card,) = call("get", "/api/board", group="unfinished")["tasks"][:1]
    assert call("get", "/api/tasks/{id}", card["id"]) == {"card": card, "standing": task}
    renamed = call("post", "/api/tasks/{id}", card["id"], json={"title": "Rounding"})
    assert renamed["tasks"][0]["title"] == "Rounding"
    first = call("get", "/api/sessions", limit=40)
    box.quick_session("meanwhile").prompt("A session that comes in between two pages")
    last = call("get", "/api/sessions", cursor=first["next"])
    assert (len(last["sessions"]), last["next"]) == (6, None)
    call("delete", "/api/sessions/{id}", "meanwhile")
    call("get", "/api/sessions", status=400, cursor="yesterday")
    assert call("get", "/api/blame", path="invoice.py")["sessions"][0]["id"] == "rounding"
    assert call("get", "/api/conversations/{id}", "round")["total"] == 11
    assert call("get", "/api/stats")["total"]["sessions"] == 46
    pages = [
        call("get", "/api/search", query="tidy", type="prompt", limit=20, offset=n)["hits"]
        for n in (0, 20, 40)
    ]
    assert len({hit["id"] for page in pages for hit in page}) == 45
    assert [len(call("get", "/api/sessions", limit=40, offset=n)["sessions"]) for n in (0, 40)] == [
        40,
        6,
    ]
    assert (
        call("get", "/api/sessions/{id}", "rounding", offset=1, limit=1)["records"][0]["kind"]
        == "tool_call"
    )
    assert "Money is Decimal" in call("get", "/api/briefing")["text"]
    assert {day["ide"] for day in call("get", "/api/activity")["days"]} == {
        "claude-code",
        "codex",
        "gemini-cli",
    }
    injected = call("get", "/api/injections")
    assert injected["tokens"] == sum(one["tokens"] for one in injected["injections"]) > 0
    told = injected["injections"][0]
    assert sorted(one["id"] for one in told["previews"]) == sorted(told["records"]) != []
    assert any(check["name"] == "database" for check in call("get", "/api/health")["checks"])
    call("delete", "/api/sessions/{id}", "round", status=404)
    assert len(call("delete", "/api/sessions/{id}", "rounding")["forgotten"]) == 11
    assert untried == set()

    call("get", "/api/records/{id}", id_, status=404)
    call("get", "/api/sessions", status=404, project="nowhere")
    call("get", "/api/search", status=400)
    for offset in ("-1", "x", "9" * 30):
        call("get", "/api/sessions", status=400, offset=offset)
    call("post", "/api/remember", status=400, json=["text"])
    call("post", "/api/remember", status=400, json={"text": fakes.github_token()})
    call("post", "/api/remember", status=413, json={"text": "x" * 3_000_000})


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Authorization": ""}, 401),
        ({"Authorization": "Bearer guess"}, 401),
        ({"Host": "other.example"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_strangers_are_refused(box, client, headers, status):
    for reply in (
        client.get("/", headers=headers),
        client.post("/api/remember", headers=headers, json={"text": "x"}),
    ):
        assert reply.status_code == status
        assert "default-src 'none'" in reply.headers["Content-Security-Policy"]
    assert box.texts() == []


@pytest.mark.real
def test_it_listens_on_loopback_and_a_busy_port_is_explained(box):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        box.configure(workerPort=port)
        assert f"port {port}" in box.cli("viewer", "--no-open", status=1).stderr
    with viewer(box) as url:
        sockets = [one for child in psutil.Process().children() for one in child.net_connections()]
    assert [one.laddr.ip for one in sockets if one.laddr.port == urlsplit(url).port] == [
        "127.0.0.1"
    ]
