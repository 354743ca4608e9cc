"""A web server and a DNS server on loopback. They answer the probes, since no Pod of the test cluster runs."""

import json
import ssl
import threading
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import BaseRequestHandler, UDPServer

import dns.message
import dns.rdatatype
import dns.rrset
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

NAME, LOOPBACK = "shop.nordic.test", "127.0.0.1"


class Shop(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200 if self.path == "/healthz" else 404)
        self.end_headers()
        self.wfile.write(json.dumps({"status": "up"}).encode())

    def log_message(self, *arguments):
        pass


class Zone(BaseRequestHandler):
    def handle(self):
        data, connection = self.request
        answer = dns.message.make_response(dns.message.from_wire(data))
        (question,) = answer.question
        if (question.name.to_text(), question.rdtype) == (f"{NAME}.", dns.rdatatype.A):
            answer.answer.append(dns.rrset.from_text(question.name, 60, "IN", "A", LOOPBACK))
        connection.sendto(answer.to_wire(), self.client_address)


def write_certificate(folder):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, NAME)])
    dates = now - timedelta(days=1), now + timedelta(days=90)
    builder = x509.CertificateBuilder(subject, subject, key.public_key(), x509.random_serial_number(), *dates)
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(NAME)]), critical=False)
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    (folder / "shop.pem").write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem))
    (folder / "shop.key").touch(mode=0o600)
    (folder / "shop.key").write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain))


@contextmanager
def probes_of_stand_ins(folder):
    """Runs both servers, and gives the probes that ask them."""
    write_certificate(folder)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "shop.pem", folder / "shop.key")
    with ThreadingHTTPServer((LOOPBACK, 0), Shop) as web, UDPServer((LOOPBACK, 0), Zone) as zone, ExitStack() as stack:
        web.socket = context.wrap_socket(web.socket, server_side=True)
        for server in (web, zone):
            threading.Thread(target=server.serve_forever, daemon=True).start()
            stack.callback(server.shutdown)
        site, names = f"{NAME}:{web.server_address[1]}", {"dnsServer": f"{LOOPBACK}:{zone.server_address[1]}"}
        trusted = {"caFile": "shop.pem", **names}
        yield [
            {"name": "address", "dns": NAME, "resolvesTo": [LOOPBACK], **names},
            {"name": "certificate", "tls": site, "validFor": "14d", **trusted},
            {"name": "front", "http": f"https://{site}/healthz", "expect": "observed.json.status == 'up'", **trusted},
        ]
