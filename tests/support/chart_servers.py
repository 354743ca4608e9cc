"""Charts, and a Helm repository and a registry on loopback that serve them."""

import base64
import json
import socket
import subprocess
import time
from contextlib import closing, contextmanager, suppress
from functools import partial
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import urlsplit

import yaml

from support.programs import require

CONFIG_MAP = """\
apiVersion: v1
kind: ConfigMap
metadata: {name: "{{ .Release.Name }}"}
data: {version: "{{ .Chart.Version }}", values: {{ toJson .Values | quote }} }
"""


def write_files(folder, files):
    """A list stands for several YAML documents."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        documents = content if isinstance(content, list) else [content]
        (folder / name).write_text(content if isinstance(content, str) else yaml.safe_dump_all(documents))


def write_chart(folder, version="1.0.0", files=None, **heading):
    heading = {"apiVersion": "v2", "name": folder.name, "version": version} | heading
    write_files(folder, {"Chart.yaml": heading, "values.yaml": {}, "templates/app.yaml": CONFIG_MAP} | (files or {}))
    return folder


def helm(*words):
    done = subprocess.run(["helm", "--kubeconfig=/dev/null", *map(str, words)], capture_output=True, text=True)
    assert not done.returncode, done.stderr
    return done.stdout + done.stderr


class Repository:
    """A Helm repository. `asked` lists the paths that were requested, and `login` is a `user:password` to demand."""

    def __init__(self, folder):
        self.folder, self.asked, self.login, self.url = folder, [], None, ""

    def publish(self, *charts):
        helm("package", f"--destination={self.folder}", *charts)
        helm("repo", "index", self.folder)


@contextmanager
def repository(folder):
    require("helm")
    served = Repository(folder)

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            served.asked.append(self.path)
            wanted = served.login and f"Basic {base64.b64encode(served.login.encode()).decode()}"
            return self.send_error(401) if wanted and self.headers["Authorization"] != wanted else super().do_GET()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        served.url = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield served
        finally:
            server.shutdown()


class Registry:
    def __init__(self, folder, url):
        self.folder, self.url = folder, url

    def publish(self, chart):
        """Gives the digest of the manifest."""
        archive = helm("package", f"--destination={self.folder}", chart).split()[-1]
        return helm("push", "--plain-http", archive, self.url).partition("Digest: ")[2].split()[0]


@contextmanager
def registry(folder):
    require("helm", "docker-registry")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {"storage": {"inmemory": {}}, "http": {"addr": f"127.0.0.1:{port}"}}
    write_files(folder, {"registry.yaml": {"version": 0.1, **settings}})
    argv = ["docker-registry", "serve", folder / "registry.yaml"]
    with subprocess.Popen(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.02)
            yield Registry(folder, f"oci://127.0.0.1:{port}/charts")
        finally:
            process.kill()


@contextmanager
def behind_a_token(served):
    """The registry as the public ones are: it demands a token that anyone can have, and lists one tag on each page.

    Gives its URL, and the list of the paths that it served.
    """
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path.startswith("/token?"):
                return self.answer(200, [], b'{"token": "for-anyone"}')
            if self.headers["Authorization"] != "Bearer for-anyone":
                challenge = f'Bearer realm="http://{host}/token",service="test",scope="repository:charts/app:pull"'
                return self.answer(401, [("WWW-Authenticate", challenge)], b"")
            asked.append(self.path)
            with closing(HTTPConnection(urlsplit(served.url).netloc)) as behind:
                behind.request("GET", self.path.partition("?")[0], headers={"Accept": self.headers["Accept"] or "*/*"})
                got = behind.getresponse()
                headers, body = [each for each in got.getheaders() if each[0] != "Content-Length"], got.read()
            if "/tags/list" in self.path:
                last = self.path.partition("last=")[2]
                first, *more = sorted(each for each in json.loads(body)["tags"] if each > last)
                headers += [("Link", f'<{self.path.partition("?")[0]}?last={first}>; rel="next"')] if more else []
                body = json.dumps({"tags": [first]}).encode()
            return self.answer(got.status, headers, body)

        def do_HEAD(self):
            self.do_GET()

        def answer(self, status, headers, body):
            self.send_response(status)
            for header in [*headers, ("Content-Length", str(len(body)))]:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        host = f"127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"oci://{host}/charts", asked
        finally:
            server.shutdown()
