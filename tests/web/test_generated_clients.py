"""Clients that standard generators make from the OpenAPI document, as docs/reference.md describes."""

import sys

import pytest

from support.programs import require
from support.sandbox import IDE_BIN, REPOSITORY, node
from support.viewer import viewer

pytestmark = pytest.mark.real

PYTHON = """
import sys
from cavemem_client import AuthenticatedClient
from cavemem_client.api.default import edit, record, remember, search, stats, tasks
from cavemem_client.models import EditBody, RememberBody

client = AuthenticatedClient(*sys.argv[1:])
saved = remember.sync(client=client, body=RememberBody(text="The quokka cache", type_="decision"))
edit.sync(saved.id, client=client, body=EditBody(text="The quokka cache is warm"))
hit = search.sync(client=client, query="quokka").hits[0]
print(hit.snippet, len(record.sync(str(hit.id), client=client).versions))
print(stats.sync(client=client).total.prompts, tasks.sync(client=client).tasks[0].task.title)
print(record.sync("999", client=client).error)
"""
TYPESCRIPT = """
import { remember, search } from "./cavemem"
import { client } from "./cavemem/client.gen"

declare const process: { argv: string[] }
client.setConfig({ auth: process.argv[2] })
remember({ body: { text: "The quokka cache", type: "decision" }, throwOnError: true })
  .then(() => search({ query: { query: "quokka" }, throwOnError: true }))
  .then(({ data }) => console.log(data.hits[0].kind, data.hits[0].snippet))
"""


def succeed(box, *argv):
    done = box.run([str(word) for word in argv])
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def test_in_python(box):
    session = box.quick_session()
    session.prompt("Warm the cache")
    session.edit("cache.py")
    with viewer(box) as url:
        base, _, token = url.partition("/?token=")
        document = f"{base}/api/openapi.json?token={token}"
        succeed(box, "openapi-python-client", "generate", "--fail-on-warning", "--url", document)
        user = box.with_env(PYTHONPATH="cavemem-client")
        printed = succeed(user, sys.executable, "-c", PYTHON, base, token).splitlines()
    assert printed[:2] == ["The quokka cache is warm 2", "1 Warm the cache"]
    assert "no record '999'" in printed[2]


def test_in_typescript(box):
    require((IDE_BIN / "openapi-ts").exists(), "npm, and then run `tests/run --all`")
    box = box.with_ides().with_env(NODE_PATH=str(REPOSITORY / ".tools/node_modules"))
    box.write("app/use.ts", TYPESCRIPT)
    with viewer(box) as url:
        base, _, token = url.partition("/?token=")
        succeed(box, "openapi-ts", "-i", f"{base}/api/openapi.json?token={token}", "-o", "cavemem")
        succeed(box, "tsc", "--strict", "--target", "es2022", "--module", "commonjs", "use.ts")
        assert succeed(box, node(), "use.js", token) == "decision The quokka cache\n"
