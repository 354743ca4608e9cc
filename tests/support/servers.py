"""A server in this process, on loopback, and requests to it."""

import http.client
import json
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from support.monitors import QUICK, eventually
from verifier.monitor.monitor import Monitor
from verifier.server.access import hash_of
from verifier.server.routes import Routes
from verifier.server.service import Service


@dataclass
class Answer:
    status: int
    headers: dict
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    @property
    def json(self):
        return json.loads(self.body)


def ask(port, path, *, token=None, headers=(), body=None, method=None):
    headers = dict(headers) | ({"Authorization": f"Bearer {token}"} if token else {})
    body = json.dumps(body) if isinstance(body, dict) else body
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        connection.request(method or ("GET" if body is None else "POST"), path, body, headers)
        answer = connection.getresponse()
        return Answer(answer.status, {name.lower(): value for name, value in answer.getheaders()}, answer.read())


def write_access(tenants_by_token, **more):
    tokens = [{"name": "it", "hash": hash_of(token), "tenants": each} for token, each in tenants_by_token.items()]
    Path("access.yaml").write_text(json.dumps({"apiVersion": "verifier/v1", "kind": "Access", "tokens": tokens} | more))
    return "access.yaml"


def every_path(name):
    return [route.path_format.format(name=name) for route in Routes(None, []).table]


@contextmanager
def serve_command(*arguments):
    """The command as a process, with its port. It has judged every environment that needs no token."""
    words = [sys.executable, "-m", "verifier", "serve", "--listen", "127.0.0.1:0", *arguments]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            line = process.stdout.readline()
            assert line.startswith("Listening on http://127.0.0.1:"), line
            port = int(line.strip("/\n").rpartition(":")[2])
            eventually(lambda: "never-observed" not in ask(port, "/api/v1/environments").text)
            yield process, port
        finally:
            process.kill()


class Served(Service):
    def __init__(self, monitor=None, **options):
        self.lines = []
        super().__init__(monitor or Monitor(pace=QUICK), "127.0.0.1:0", log=self.lines.append, **options)

    def ask(self, path, **request):
        return ask(self.address.port, path, **request)

    @contextmanager
    def running(self, judged=True):
        thread = threading.Thread(target=self.run, daemon=True)
        thread.start()
        try:
            eventually(lambda: not judged or all(state.serial for state in self.monitor.states()))
            yield self
        finally:
            self.stop()
            thread.join(30)
