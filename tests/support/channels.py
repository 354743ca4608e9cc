"""A webhook on loopback that stands for a channel."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.monitors import eventually

TOKEN = "hook-token-7f3a9c"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent, hook = json.loads(self.rfile.read(int(self.headers["Content-Length"]))), self.server
        status = hook.status(sent)
        if status == 200:
            hook.messages.append(sent)
        self.send_response(status)
        self.end_headers()

    def log_message(self, *_):
        pass


class Webhook(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"127.0.0.1:{self.server_port}/{TOKEN}"
        self.url = f"json://{self.address}"
        self.messages, self.status, self._read = [], lambda sent: 200, 0

    def next(self):
        """The next message, as its title and its text."""
        eventually(lambda: len(self.messages) > self._read, 60)
        self._read += 1
        return self.messages[self._read - 1]["title"], self.messages[self._read - 1]["message"]

    @property
    def unread(self):
        return self.messages[self._read :]


@contextmanager
def webhook():
    with Webhook() as hook:
        threading.Thread(target=hook.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield hook
        finally:
            hook.shutdown()
