"""A real webhook receiver on a loopback port, which can be taken down, made to refuse, or made to hang."""

import json
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.waiting import free_port, wait_for

SECRET = "s3cret-path-0451"


@dataclass(frozen=True)
class Post:
    time_s: float
    headers: dict
    text: str

    @property
    def json(self):
        return json.loads(self.text)


class _Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, *_):
        """A sender may be killed while it is being answered."""


class Receiver:
    def __init__(self):
        self.port, self.posts, self.status = free_port(), [], 200
        self.url = f"json://127.0.0.1:{self.port}/{SECRET}"
        self.answering = threading.Event()
        self.answering.set()
        self._server = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.answering.set()
        self.stop()

    def start(self):
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                length = int(self.headers["Content-Length"])
                body, status = self.rfile.read(length), receiver.status
                if status == 200 and len(body) == length:  # a sender that is killed may break off
                    receiver.posts.append(Post(time.time(), dict(self.headers), body.decode()))
                receiver.answering.wait()
                self.send_response(status)
                self.send_header("Content-Length", "2")
                self.end_headers()
                self.wfile.write(b"{}")

            def log_message(self, *_):
                pass

        if self._server is None:
            self._server = _Server(("127.0.0.1", self.port), Handler)
            threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def stop(self):
        if self._server:
            self._server.shutdown()
            self._server.server_close()
            self._server = None

    def received(self, count=1):
        """Wait for this many, and return the last of them."""
        return wait_for(lambda: self.posts[count - 1 : count], f"post {count}")[0]

    def ids(self):
        return [post.json["id"] for post in self.posts]
