"""A loopback server that behaves as the model services do."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

HANG = object()


def chat(content):
    text = content if isinstance(content, str) else json.dumps(content)
    message = {"role": "assistant", "content": text}
    return 200, {"choices": [{"message": message}], "message": message}  # the second is Ollama's


def refusal(status, code=None):
    return status, {"error": {"code": code, "message": "refused"}}


@contextmanager
def service(respond):
    """`respond(request)` gives a status, a body and headers, or HANG. Yields the URL and requests."""
    seen = SimpleNamespace(requests=[])
    closing = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.answer(None)

        def do_POST(self):
            self.answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

        def answer(self, body):
            request = SimpleNamespace(path=self.path, body=body, key=self.headers["Authorization"])
            seen.requests.append(request)
            if (reply := respond(request)) is HANG:
                closing.wait()
                return
            data = json.dumps(reply[1]).encode()
            self.send_response(reply[0])
            self.send_header("Content-Length", str(len(data)))
            for name, value in reply[2:]:
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        seen.url = f"http://127.0.0.1:{server.server_port}"
        try:
            yield seen
        finally:
            closing.set()
            server.shutdown()
