"""A stand-in for a kubelet. It lays out a Pod's volumes under a folder, and runs the server as a local process."""

import base64
import os
import secrets
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

# The place of the token is fixed, so it is moved before the command starts.
_MAIN = """import pathlib, sys, verifier.cli, verifier_kubernetes.live.kubeconfig as kubeconfig
kubeconfig.SERVICE_ACCOUNT = pathlib.Path(sys.argv.pop(1) + str(kubeconfig.SERVICE_ACCOUNT))
verifier.cli.program()"""


def project_files(folder, files):
    """Writes files as a kubelet does: into a new hidden folder, to which the link `..data` is then moved."""
    fresh, data = folder / f"..{secrets.token_hex(4)}", folder / "..data"
    for path, text in files.items():
        (fresh / path).parent.mkdir(parents=True, exist_ok=True)
        (fresh / path).write_text(text)
    old = data.resolve() if data.exists() else None
    move_link(data, fresh.name)
    for name in {Path(path).parts[0] for path in files}:
        move_link(folder / name, f"..data/{name}")
    if old:
        shutil.rmtree(old)


def move_link(link, target):
    link.with_name("..link").symlink_to(target)
    link.with_name("..link").replace(link)


class Pod:
    def __init__(self, cluster, namespace, spec, root):
        self.cluster, self.namespace, self.spec, self.root = cluster, namespace, spec, root
        (self.server,) = spec["containers"]

    def mount(self):
        volumes = {volume["name"]: volume for volume in self.spec["volumes"]}
        for mount in self.server["volumeMounts"]:
            folder = Path(self.moved(mount["mountPath"]))
            folder.mkdir(parents=True, exist_ok=True)
            volume = volumes[mount["name"]]
            sources = volume["projected"]["sources"] if "projected" in volume else [volume]
            if files := {path: text for source in sources for path, text in self._files(source).items()}:
                project_files(folder, files)

    def moved(self, word):
        """An argument or a value, with its path put under the root."""
        flag, sign, value = word.rpartition("=")
        return f"{flag}{sign}{self.root}{value}" if value.startswith("/") else word

    @contextmanager
    def running(self):
        """Gives the server's port. It listens on loopback, and otherwise has only what the chart gives it."""
        arguments = [self.moved(word) for word in self.server["args"]]
        arguments[arguments.index("--listen=0.0.0.0:8080")] = "--listen=127.0.0.1:0"
        api = urlsplit(self.cluster.server)
        variables = {"KUBERNETES_SERVICE_HOST": api.hostname, "KUBERNETES_SERVICE_PORT": str(api.port)}
        variables |= {each["name"]: self.moved(each["value"]) for each in self.server["env"]}
        for source in self.server.get("envFrom", ()):
            variables |= self._secret(source["secretRef"]["name"])
        with subprocess.Popen(
            [sys.executable, "-c", _MAIN, str(self.root), *arguments],
            cwd=self.moved("/project"),
            env=variables | {"PATH": os.environ["PATH"]},
            stderr=subprocess.PIPE,
            text=True,
        ) as process:
            try:
                line = process.stderr.readline()
                assert line.startswith("Listening on http://127.0.0.1:"), line
                yield int(line.strip("/\n").rpartition(":")[2])
            finally:
                process.kill()

    def _files(self, source):
        if token := source.get("serviceAccountToken"):
            request = {"spec": {"expirationSeconds": token["expirationSeconds"]}}
            issued = self._request(f"serviceaccounts/{self.spec['serviceAccountName']}/token", request)
            return {token["path"]: issued["status"]["token"]}
        if named := source.get("secret"):
            data = self._secret(named["secretName"])
        elif named := source.get("configMap"):
            data = self._request(f"configmaps/{named['name']}")["data"]
        else:
            return {}
        return {item["path"]: data[item["key"]] for item in named["items"]} if "items" in named else data

    def _secret(self, name):
        return {key: base64.b64decode(text).decode() for key, text in self._request(f"secrets/{name}")["data"].items()}

    def _request(self, path, body=None):
        return self.cluster.request(f"/api/v1/namespaces/{self.namespace}/{path}", body)
