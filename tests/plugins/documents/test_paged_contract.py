"""The contract for an API with one object on each page. The server answers from files, so that pages can be damaged."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from verifier.testing.contract import DomainContract

HEADER = {"apiVersion": "verifier/v1", "kind": "Normalization", "metadata": {"name": "t/keys", "version": "1.0.0"}}


class Pages(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        file = self.server.folders.get(url.path)
        file = file and file / f"page-{parse_qs(url.query).get('after', ['start'])[0]}.json"
        found = bool(file and file.is_file())
        self.send_response(200 if found else 404)
        self.end_headers()
        self.wfile.write(file.read_bytes() if found else b"")

    def log_message(self, *arguments):
        pass


class TestPagedContract(DomainContract):
    domain = "documents"

    @pytest.fixture(autouse=True)
    def _server(self):
        with ThreadingHTTPServer(("127.0.0.1", 0), Pages) as self.server:
            self.server.folders = {}
            threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
            yield
            self.server.shutdown()

    def arguments(self, folder, desired, observed, secret):
        wanted, served = (
            [
                {"kind": "Thing", "namespace": "shop", "name": key, "text": text, "key": secret}
                for key, text in side.items()
            ]
            for side in (desired, observed)
        )
        for number in range(len(served) or 1):
            page = {"items": served[number : number + 1], "resume": f"at{number + 1}" if served[number + 1 :] else None}
            page["hasMore"] = bool(page["resume"])
            (folder / f"page-{f'at{number}' if number else 'start'}.json").write_text(json.dumps(page))
        path = f"/things{len(self.server.folders)}"
        self.server.folders[path] = folder
        get = {"path": path, "kind": "Thing", "items": "items", "paging": {"next": "resume", "cursor": "after"}}
        environment = {
            "domain": "documents",
            "desired": {"paths": ["desired.json"]},
            "target": {"url": f"http://127.0.0.1:{self.server.server_port}", "get": [get]},
            "scope": {"kinds": ["Thing"], "namespaces": ["shop"], "exclude": [{"name": "scratch"}]},
        }
        project = {"apiVersion": "verifier/v1", "kind": "Project", "environments": {"test": environment}}
        (folder / "desired.json").write_text(json.dumps(wanted))
        (folder / "verifier.yaml").write_text(json.dumps(project))
        policy = HEADER | {"rules": [{"name": "keys", "secret": ["key"]}]}
        return {"domain": None, "environment": "test", "project": folder / "verifier.yaml", "policies": [policy]}

    def unreadable(self, folder):
        arguments = self.arguments(folder, {"alpha": "one", "beta": "two"}, {"alpha": "one", "beta": "two"}, "key")
        (folder / "page-at1.json").unlink()
        return [arguments]
