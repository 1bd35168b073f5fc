"""A small web server on this machine, which a test can make busy, drop connections, or go down."""

import json
import re
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.support import AUTHOR, EMAIL, USERNAME

USERS = {
    "neutral": {"name": "pebbles", "full": "Anonymous", "email": "pebbles@example.org"},
    "tutorial": {"name": "anonymous", "full": "", "email": "pets@example.org"},
    "author": {"name": USERNAME, "full": "", "email": EMAIL},
    "profile": {"name": "shore", "full": AUTHOR, "email": "shore@example.org"},
}
TOKENS = {role: f"{role}-0a1b2c3d4e5f" for role in USERS}


@dataclass
class Call:
    method: str
    path: str
    query: dict
    headers: object
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Refusal(Exception):
    """Takes a status."""


def route(method, pattern):
    def mark(handler):
        handler.route = (method, re.compile(pattern))
        return handler

    return mark


class Loopback:
    """A handler gives JSON, bytes, or (status, either of them, headers)."""

    tokens = TOKENS
    token_header = "Authorization"

    def __init__(self):
        self.calls = []
        self.trouble = lambda call: None
        """May give a status with headers, `drop` before the work is done, or `drop after`."""
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self))
        self.address = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def user(self, call, *, required=False):
        given = call.headers.get(self.token_header, "").removeprefix("Bearer ")
        user = next((USERS[role] for role, token in TOKENS.items() if token == given), None)
        if not user and (given or required):
            raise Refusal(401)
        return user

    def answer(self, call):
        with self._lock:
            self.calls.append(call)
            trouble = self.trouble(call)
            if trouble and trouble != "drop after":
                return None if trouble == "drop" else (trouble[0], {"message": "Not now."}, trouble[1])
            answer = self._routed(call)
        return None if trouble else answer if isinstance(answer, tuple) else (200, answer, {})

    def _routed(self, call):
        for handler in vars(type(self)).values():
            method, pattern = getattr(handler, "route", (None, None))
            if method == call.method and (found := pattern.fullmatch(call.path)):
                try:
                    return handler(self, call, *found.groups())
                except Refusal as refusal:
                    return refusal.args[0], {"message": "Refused."}, {}
        return 404, {"message": "No such page."}, {}


def _handler(host):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            parts = urlsplit(self.path)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            answer = host.answer(
                Call(self.command, unquote(parts.path), dict(parse_qsl(parts.query)), self.headers, body)
            )
            if answer:
                status, content, headers = answer
                is_json = not isinstance(content, bytes)
                content = json.dumps(content).encode() if is_json else content
                self.send_response(status)
                kind = "application/json" if is_json else "application/octet-stream"
                for name, value in {"Content-Type": kind, "Content-Length": len(content), **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(content)

        do_POST = do_PUT = do_DELETE = do_GET

        def log_message(self, *_):
            pass

    return Handler
