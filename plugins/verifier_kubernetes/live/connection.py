"""How a cluster is reached: its URL, its certificate authority, and any proxy on the way."""

from __future__ import annotations

import base64
import hashlib
import ipaddress
import os
import re
import ssl
import tempfile
import warnings
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import urllib3

from verifier_kubernetes.live.kubeconfig import Section
from verifier_kubernetes.target import SYSTEM_CA, canonical

CONNECTIONS = 32
_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----(.*?)-----END CERTIFICATE-----", re.DOTALL)


class Route:
    def __init__(self, cluster: Section) -> None:
        self._cluster = cluster
        written = cluster.text("server")
        server = canonical("server", written if "://" in written else f"https://{written}")
        if server is None:
            raise cluster.fault("the cluster's server is not an http or https URL without a user name or query")
        self.server = server
        self.encrypted = server.startswith("https:")
        self._verified = self.encrypted and not cluster.typed("insecure-skip-tls-verify", bool)
        self._authorities = self._read_authorities() if self._verified else b""

    @property
    def ca(self) -> str | None:
        """The fingerprint of the CA certificates that are trusted for this server, or None if TLS is not verified."""
        if not self._verified:
            return None
        return f"sha256:{hashlib.sha256(self._authorities).hexdigest()}" if self._authorities else SYSTEM_CA

    def pool(self, certificate_and_key: bytes) -> urllib3.PoolManager:
        options: dict[str, Any] = {"maxsize": CONNECTIONS}
        if self.encrypted:
            options["ssl_context"] = self._tls(certificate_and_key)
            options["cert_reqs"] = options["ssl_context"].verify_mode
            options["server_hostname"] = self._cluster.text("tls-server-name") or None
        proxy = self._cluster.text("proxy-url") or proxy_from_environment(self.server)
        if not proxy:
            return urllib3.PoolManager(**options)
        if self.encrypted and proxy.lower().startswith("https://"):
            # kubectl uses the cluster's CA, server name and client certificate for the connection to the proxy too.
            options["proxy_ssl_context"] = self._tls(certificate_and_key)
            options["proxy_assert_hostname"] = options["server_hostname"] if self._verified else None
        try:
            return _through(proxy if "://" in proxy else f"http://{proxy}", options)
        except ValueError:  # Its message holds the URL, and so perhaps a password.
            raise self._cluster.fault("the proxy's URL is not valid", "Correct proxy-url or HTTPS_PROXY.") from None

    def _read_authorities(self) -> bytes:
        pem = self._cluster.pem("certificate-authority")
        try:
            certificates = sorted({base64.b64decode(body) for body in _CERTIFICATE.findall(pem)})
        except ValueError:
            certificates = []
        if not any(certificates) and (pem or self._cluster.text("certificate-authority")):
            raise self._cluster.fault("the certificate authority holds no PEM certificate")
        return b"".join(certificates)

    def _tls(self, certificate_and_key: bytes) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # As in kubectl, an intermediate may be the anchor.
        try:
            if not self._verified:
                context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
                # The report says so once, where urllib3 would for each request.
                warnings.filterwarnings("ignore", category=urllib3.exceptions.InsecureRequestWarning)
            elif self._authorities:
                context.load_verify_locations(cadata=self._authorities)
            else:
                context.load_default_certs()
            if certificate_and_key:
                with tempfile.TemporaryDirectory() as private:  # The ssl module reads a key only from a file.
                    file = Path(private, "client.pem")
                    file.write_bytes(certificate_and_key)
                    context.load_cert_chain(file, password="")
        except ssl.SSLError:
            raise self._cluster.fault("the certificate authority, client certificate or key is not valid") from None
        except OSError as error:
            raise self._cluster.fault(f"the client key cannot be loaded: {error.strerror}", "Set TMPDIR.") from None
        return context


def proxy_from_environment(server: str) -> str:
    """The proxy that kubectl would use. Loopback gets none, and NO_PROXY may list domains, addresses and networks."""
    url = urlsplit(server)
    host, port = url.hostname or "", url.port or (443 if url.scheme == "https" else 80)
    exempt = ["localhost", "127.0.0.0/8", "::1", *_variable("no_proxy").lower().replace(",", " ").split()]
    if any(_covers(entry.removesuffix(f":{port}"), host) for entry in exempt):
        return ""
    return _variable(f"{url.scheme}_proxy")


def _variable(name: str) -> str:
    return os.environ.get(name.upper()) or os.environ.get(name, "")


def _covers(entry: str, host: str) -> bool:
    try:
        return ipaddress.ip_address(host) in ipaddress.ip_network(entry.strip("[]"), strict=False)
    except ValueError:
        return entry in ("*", host) or host.endswith("." + entry.lstrip("*."))


def _through(proxy: str, options: dict[str, Any]) -> urllib3.PoolManager:
    if proxy.startswith("socks5"):
        from urllib3.contrib.socks import SOCKSProxyManager

        # kubectl leaves it to the proxy to resolve the name.
        return SOCKSProxyManager(proxy.replace("socks5://", "socks5h://", 1), **options)
    url = urllib3.util.parse_url(proxy)
    headers = urllib3.make_headers(proxy_basic_auth=unquote(url.auth)) if url.auth else None
    return urllib3.ProxyManager(url._replace(auth=None).url, proxy_headers=headers, **options)
