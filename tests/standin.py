"""A loopback server that speaks OpenAI's chat protocol. It is no model: labels are hashes."""

import json
import threading
import time
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

LABELS = ("full", "partial", "none")


@dataclass
class Say:
    content: object
    finish: str = "stop"
    delay: float = 0


@dataclass
class Error:
    status: int
    message: str = "error"
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    body: dict
    headers: dict
    number: int
    time: float

    @property
    def material(self):
        return json.JSONDecoder().raw_decode(self.body["messages"][-1]["content"])[0]

    @property
    def text(self):
        return list(self.material.values())[-2]

    @property
    def items(self):
        items = list(self.material.values())[-1]
        return {key: v["text"] if isinstance(v, dict) else v for key, v in items.items()}

    @property
    def mode(self):
        if "tools" in self.body:
            return "tools"
        return self.body.get("response_format", {}).get("type", "text")

    def verdicts(self, label=None):
        return {
            key: {
                "reason": "because",
                "evidence": self.text[:20],
                "label": label or LABELS[zlib.crc32((item + self.text).encode()) % 3],
            }
            for key, item in self.items.items()
        }


class StandIn(ThreadingHTTPServer):
    """`behave(request)` returns a Say, an Error, or None for a valid reply."""

    request_queue_size = 256

    def __init__(self, behave=None, latency=0.0):
        super().__init__(("127.0.0.1", 0), Handler)
        self.behave = behave or (lambda request: None)
        self.latency = latency
        self.requests = []
        self.in_flight = self.most_in_flight = 0
        self.last_reply = None
        self.lock = threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        pass  # Clients that time out or are killed hang up.


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            request = Request(body, dict(self.headers), len(server.requests), time.monotonic())
            server.requests.append(request)
            server.in_flight += 1
            server.most_in_flight = max(server.most_in_flight, server.in_flight)
        reply = server.behave(request) or Say(request.verdicts())
        time.sleep(server.latency + getattr(reply, "delay", 0))
        with server.lock:
            server.in_flight -= 1
            server.last_reply = time.monotonic()
        if isinstance(reply, Error):
            self.respond(reply.status, {"error": {"message": reply.message}}, reply.headers)
        else:
            self.respond(200, completion(request, reply), {})

    def respond(self, status, body, headers):
        content = json.dumps(body).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            sent = {"Content-Type": "application/json", "Content-Length": len(content), **headers}
            for name, value in sent.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *arguments):
        pass


def completion(request, say):
    text = say.content if isinstance(say.content, str) else json.dumps(say.content)
    message = {"role": "assistant", "content": text}
    if request.mode == "tools":
        call = {"id": "1", "type": "function", "function": {"name": "Verdicts", "arguments": text}}
        message = {"role": "assistant", "content": None, "tool_calls": [call]}
    return {
        "id": "standin",
        "object": "chat.completion",
        "created": 0,
        "model": request.body["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": say.finish}],
        "usage": {"prompt_tokens": 500, "completion_tokens": 100, "total_tokens": 600},
    }
