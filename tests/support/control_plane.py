"""A real Kubernetes control plane on loopback: etcd, the API server and the controllers, with no nodes.

The API server never dials a Service address. Admission webhooks are off, and an APIService resolves to its
Service's endpoints, of which there are none as long as no test gives a pod an IP address.
"""

import base64
import json
import secrets
import socket
import ssl
import subprocess
import time
import urllib.request
from contextlib import ExitStack
from pathlib import Path

PROGRAMS = ("etcd", "kube-apiserver", "kube-controller-manager", "kubectl", "openssl")
START_SECONDS = 180
START_ATTEMPTS = 3
AUDIT_POLICY = {
    "apiVersion": "audit.k8s.io/v1",
    "kind": "Policy",
    "omitStages": ["RequestReceived"],
    "rules": [
        {"level": "None", "users": ["system:apiserver", "system:kube-controller-manager"]},
        {"level": "Metadata"},
    ],
}


class PortTaken(RuntimeError):
    """Another process took a port between our choosing it and our server binding it."""


class ControlPlane:
    """Runs for the length of a `with` block. `extra_flags` go to the API server.

    `kubeconfig` is that of the user `admin`. With `audit_log=True`, the file `audit_log` has one JSON line for each
    request, apart from those of the control plane itself.
    """

    context = "lab"

    def __init__(self, folder, *, controllers=True, audit_log=False, extra_flags=()):
        self.folder = Path(folder).resolve()
        self.kubeconfig = self.folder / "kubeconfig"
        self.audit_log = self.folder / "audit.log" if audit_log else None
        self.server = ""
        self._with_controllers = controllers
        self._extra_flags = tuple(extra_flags)
        self._server_certificate = self.folder / "certs" / "apiserver.crt"
        self._token = secrets.token_hex(16)
        self._controller_token = secrets.token_hex(16)
        self._processes = {}

    def __enter__(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        self._write_credentials()
        for attempts_left in reversed(range(START_ATTEMPTS)):
            try:
                self._start()
                break
            except BaseException as error:
                self._stop()
                if not (attempts_left and isinstance(error, PortTaken)):
                    raise
        return self

    def __exit__(self, *_):
        self._stop()

    def kubectl(self, *args, input=None, check=True):
        """Run kubectl as the administrator, and return its standard output."""
        command = ["kubectl", f"--kubeconfig={self.kubeconfig}", f"--cache-dir={self.folder / 'cache'}"]
        done = subprocess.run([*command, *map(str, args)], input=input or "", capture_output=True, text=True)
        if check and done.returncode:
            raise RuntimeError(f"kubectl {' '.join(map(str, args))} failed: {done.stderr}")
        return done.stdout

    def request(self, path, body=None, method=None):
        """GET a path, or POST a body to it, as the administrator. Far quicker than kubectl. Raises HTTPError."""
        content = "application/merge-patch+json" if method == "PATCH" else "application/json"
        request = urllib.request.Request(
            self.server + path,
            data=None if body is None else json.dumps(body).encode(),
            headers={"Authorization": f"Bearer {self._token}", "Content-Type": content},
            method=method,
        )
        https = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=self._server_certificate))
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), https)
        with opener.open(request, timeout=60) as response:
            text = response.read().decode()
        return json.loads(text) if text.startswith("{") else text

    def kill_api_server(self):
        self._kill("kube-apiserver")

    def restart_api_server(self):
        """Starts it again after `kill_api_server`, on the same port and the same etcd."""
        self._start_api_server(*self._api_server_ports)
        self._wait_for("/readyz")

    def kubeconfig_for(self, user_name):
        """A kubeconfig, with a client certificate, of a user who has no rights until RBAC grants some."""
        stem = f"user-{secrets.token_hex(4)}"
        self._openssl(
            "req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -CA users.crt -CAkey signing.key",
            f"-keyout {stem}.key -out {stem}.crt -addext basicConstraints=CA:FALSE",
            subject=user_name,
        )
        credentials = {
            "client-certificate-data": _encoded(self.folder / f"{stem}.crt"),
            "client-key-data": _encoded(self.folder / f"{stem}.key"),
        }
        return self._write_kubeconfig(self.folder / f"{stem}.kubeconfig", user_name, credentials)

    def _write_credentials(self):
        self._openssl("req -x509 -days 2 -nodes -newkey rsa:2048 -keyout signing.key -out users.crt", subject="users")
        (self.folder / "tokens.csv").write_text(
            f"{self._token},admin,admin,system:masters\n"
            f"{self._controller_token},system:kube-controller-manager,controllers,system:masters\n"
        )

    def _openssl(self, *options, subject):
        command = ["openssl", *" ".join(options).split(), "-subj", f"/CN={subject}"]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)

    def _write_kubeconfig(self, path, user, credentials):
        cluster = {"server": self.server, "certificate-authority-data": _encoded(self._server_certificate)}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": self.context, "cluster": cluster}],
            "users": [{"name": user, "user": credentials}],
            "contexts": [{"name": self.context, "context": {"cluster": self.context, "user": user}}],
            "current-context": self.context,
        }
        path.touch(mode=0o600)
        path.write_text(json.dumps(config, indent=2))
        return path

    def _start(self):
        api_port, client_port, peer_port = _free_ports(3)
        self.server = f"https://127.0.0.1:{api_port}"
        self._start_etcd(f"http://127.0.0.1:{client_port}", f"http://127.0.0.1:{peer_port}")
        self._start_api_server(api_port, f"http://127.0.0.1:{client_port}")
        self._wait_for("/readyz")
        self._wait_for("/api/v1/namespaces/default")
        self._write_kubeconfig(self.kubeconfig, "admin", {"token": self._token})
        if self._with_controllers:
            self._start_controllers()
            self._wait_for("/api/v1/namespaces/default/serviceaccounts/default")

    def _start_etcd(self, client_url, peer_url):
        self._spawn(
            "etcd",
            f"--data-dir=etcd-{secrets.token_hex(4)}",
            f"--listen-client-urls={client_url}",
            f"--advertise-client-urls={client_url}",
            f"--listen-peer-urls={peer_url}",
            f"--initial-advertise-peer-urls={peer_url}",
            f"--initial-cluster=default={peer_url}",
            "--unsafe-no-fsync",
        )

    def _start_api_server(self, port, etcd_url):
        self._api_server_ports = port, etcd_url
        audit_flags = []
        if self.audit_log:
            (self.folder / "audit-policy.json").write_text(json.dumps(AUDIT_POLICY))
            audit_flags = ["--audit-policy-file=audit-policy.json", f"--audit-log-path={self.audit_log}"]
        self._spawn(
            "kube-apiserver",
            f"--etcd-servers={etcd_url}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            f"--secure-port={port}",
            "--cert-dir=certs",
            "--endpoint-reconciler-type=none",
            "--service-cluster-ip-range=10.96.0.0/16",
            "--allow-privileged",
            "--token-auth-file=tokens.csv",
            "--client-ca-file=users.crt",
            "--authorization-mode=RBAC",
            "--service-account-issuer=https://127.0.0.1",
            "--service-account-key-file=signing.key",
            "--service-account-signing-key-file=signing.key",
            "--enable-aggregator-routing",
            "--disable-admission-plugins=MutatingAdmissionWebhook,ValidatingAdmissionWebhook",
            *audit_flags,
            *self._extra_flags,
        )

    def _start_controllers(self):
        kubeconfig = self.folder / "controllers.kubeconfig"
        self._write_kubeconfig(kubeconfig, "controllers", {"token": self._controller_token})
        self._spawn(
            "kube-controller-manager",
            f"--kubeconfig={kubeconfig}",
            "--secure-port=0",
            "--leader-elect=false",
            "--kube-api-qps=200",
            "--kube-api-burst=400",
            "--service-account-private-key-file=signing.key",
            f"--root-ca-file={self._server_certificate}",
        )

    def _spawn(self, program, *flags):
        with (self.folder / f"{program}.log").open("wb") as log:
            self._processes[program] = subprocess.Popen(
                [program, *flags], cwd=self.folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )

    def _wait_for(self, path):
        deadline = time.monotonic() + START_SECONDS
        while time.monotonic() < deadline:
            self._check_running()
            try:
                self.request(path)
                return
            except OSError:
                time.sleep(0.2)
        raise RuntimeError(f"the control plane did not answer {path}: see the logs in {self.folder}")

    def _check_running(self):
        for program, process in self._processes.items():
            if process.poll() is not None:
                log = (self.folder / f"{program}.log").read_text(errors="replace")
                fault = PortTaken if "address already in use" in log else RuntimeError
                raise fault(f"{program} stopped:\n{log[-2000:]}")

    def _kill(self, program):
        if process := self._processes.pop(program, None):
            process.kill()
            process.wait()

    def _stop(self):
        for program in reversed(list(self._processes)):
            self._kill(program)


def _free_ports(count):
    with ExitStack() as held:
        return [held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def _encoded(path):
    return base64.b64encode(path.read_bytes()).decode()
