"""Real servers on loopback for probes to ask: HTTP, HTTPS with its own authority, and dnsmasq."""

import os
import shutil
import socket
import ssl
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from support.programs import require


def certificate(file, name, issuer=None, days=90, authority=False):
    """Writes the certificate and its key to one file, and returns both."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    signer, signing_key = (issuer[0].subject, issuer[1]) if issuer else (subject, key)
    dates = now - timedelta(days=30), now + timedelta(days=days)
    made = (
        x509.CertificateBuilder(signer, subject, key.public_key(), x509.random_serial_number(), *dates)
        .add_extension(x509.BasicConstraints(authority, None), True)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), False)
        .sign(signing_key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    file.write_bytes(made.public_bytes(pem) + private)
    return made, key


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self)
        page = self.server.pages.get(self.path, (404, {}, ""))
        with suppress(OSError):
            if reply := page(self) if callable(page) else page:
                status, headers, body = reply
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body if isinstance(body, bytes) else body.encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def web_server(pages, certificate_file=None, clients_of=None):
    """A page is (status, headers, body), or a function of the request that returns that or writes its own reply."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.socket.listen(64)
        if certificate_file:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate_file)
            if clients_of:
                context.verify_mode = ssl.CERT_REQUIRED
                context.load_verify_locations(clients_of)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        server.pages, server.requests, server.port = pages, [], server.server_address[1]
        server.url = f"{'https' if certificate_file else 'http'}://localhost:{server.port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def held_port(kind=socket.SOCK_STREAM):
    """A port of our own. Over TCP it refuses, and over UDP it stays silent."""
    with socket.socket(type=kind) as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@contextmanager
def dns_server(*records):
    """It knows only the zone `test`, has no server above it, and refuses every other name."""
    program = shutil.which("dnsmasq", path=f"{os.environ['PATH']}:/usr/sbin") or "dnsmasq"
    require(program)
    with held_port() as port:
        pass
    alone = ["--no-daemon", "--conf-file=/dev/null", "--no-resolv", "--no-hosts", "--local=/test/"]
    where = [f"--port={port}", "--listen-address=127.0.0.1", "--bind-interfaces"]
    with subprocess.Popen([program, *alone, *where, *records], stderr=subprocess.PIPE, text=True) as process:
        try:
            said = process.stderr.readline()
            assert "started" in said, said + process.stderr.readline()
            yield f"127.0.0.1:{port}"
        finally:
            process.terminate()


def drip(start):
    def page(request):
        request.wfile.write(start)
        for _ in range(600):
            request.wfile.write(b"x")
            time.sleep(0.05)

    return page
