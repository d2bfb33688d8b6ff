"""Talk to an IDE by JSON-RPC, for a session of several turns."""

import json
import subprocess
import threading

_SECONDS = 40


class Dialogue:
    def __init__(self, sandbox, argv, envelope=(), **env):
        """`envelope` has the fields that the IDE wants beyond JSON-RPC's own."""
        self._envelope = {"jsonrpc": "2.0", **dict(envelope)}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        self._process = subprocess.Popen(
            argv, cwd=sandbox.project, env=sandbox.env(**env), text=True, **pipes
        )
        self._deadline = threading.Timer(_SECONDS, self._process.kill)
        self._said = ""

    def __enter__(self):
        self._deadline.start()
        return self

    def __exit__(self, *failure):
        rest, _ = self._process.communicate()
        self._deadline.cancel()
        code = self._process.returncode
        self.done = subprocess.CompletedProcess(self._process.args, code, self._said + rest, "")

    def wait_for(self, is_reply):
        for line in self._process.stdout:
            self._said += line
            if line.startswith("{") and is_reply(json.loads(line)):
                return json.loads(line)
        raise AssertionError(f"The IDE ended without a reply: {self._said[-2000:]}")

    def call(self, method, **params):
        request = {**self._envelope, "id": method, "method": method, "params": params}
        print(json.dumps(request), file=self._process.stdin, flush=True)
        reply = self.wait_for(lambda line: line.get("id") == method)
        assert "result" in reply, reply
        return reply["result"]
