"""The public facts of a certificate are readable, and the rest of its Secret is not."""

import base64
import json
from datetime import datetime
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from support.cli import run
from support.objects import codes, flags, manifest, predicate, served, verify
from verifier.gates.evidence import open_evidence

SIGNER = Ed25519PrivateKey.generate()
KEY = SIGNER.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode()
FACTS = {
    "subject": "CN=web",
    "issuer": "CN=Shop CA",
    "dnsNames": ["shop.example"],
    "ipAddresses": ["192.0.2.1"],
    "notBefore": "2030-01-01T00:00:00Z",
    "notAfter": "2031-01-01T00:00:00Z",
}
CALL = "certificate('Secret', resource.namespace, resource.name)"


def issued(subject):
    names = map(x509.Name.from_rfc4514_string, ["CN=Shop CA", subject])
    draft = x509.CertificateBuilder(*names, SIGNER.public_key(), 1, datetime(2030, 1, 1), datetime(2031, 1, 1))
    hosts = x509.SubjectAlternativeName([x509.DNSName("shop.example"), x509.IPAddress(ip_address("192.0.2.1"))])
    return draft.add_extension(hosts, False).sign(SIGNER, None).public_bytes(Encoding.PEM).decode()


LEAF, CA = issued("CN=web"), issued("CN=Shop CA")


def secret(chain):
    data = {name: base64.b64encode(text.encode()).decode() for name, text in (("tls.crt", chain), ("tls.key", KEY))}
    return manifest("Secret", type="kubernetes.io/tls", data=data)


def judged(chain, expect):
    return verify([secret(chain)], [served(secret(chain))], policies=[predicate(expect)])


@pytest.mark.parametrize(
    "chain", [LEAF, LEAF + CA, KEY + LEAF, f"Bag Attributes\n{LEAF}{KEY}".replace("\n", "\r\n")], ids=range(4)
)
def test_the_facts_are_those_of_the_leaf(chain):
    assert judged(chain, f"{CALL} == {json.dumps(FACTS)}").verdict == "converged"


@pytest.mark.parametrize(
    "chain", ["", KEY, KEY.replace("PRIVATE KEY", "CERTIFICATE"), LEAF[:200] + KEY + CA], ids=range(4)
)
def test_what_is_no_certificate_gives_null(chain):
    assert judged(chain, f"{CALL} == null").verdict == "converged"


@pytest.mark.parametrize(
    "expect", ["certificate('Secret', 'shop', 'absent') == null", "observed.data['tls.crt'] != ''"]
)
def test_a_missing_secret_and_the_bytes_of_a_certificate_give_no_answer(expect):
    assert codes(judged(LEAF, expect)) == ["expression-failed"]


@pytest.mark.parametrize("asks", [True, False])
def test_files_hold_the_facts_only_when_asked_and_never_the_key(tmp_path, asks):
    (tmp_path / "policy.json").write_text(json.dumps(predicate(f"{CALL}.issuer == 'CN=Shop CA'")))
    given, asking = (
        flags(tmp_path, secret(KEY + LEAF), served(secret(KEY + LEAF))),
        ["--policy", tmp_path / "policy.json"],
    )
    assert run("verify", *given, *asking * asks, "--bundle", tmp_path / "bundle.json").code == 0
    text = (tmp_path / "bundle.json").read_text()
    assert ("shop.example" in text) is asks
    assert KEY.split("\n")[1][-30:] not in text
    assert secret(KEY + LEAF)["data"]["tls.crt"][60:100] not in text
    assert open_evidence(json.loads(text)).replay().differences == []
    (tmp_path / "observed.json").write_text(json.dumps(json.loads(text)["inputs"]["snapshot"]))
    findings = run("verify", *given, *asking, "--format", "json").json["resources"][0]["findings"]
    assert {each["code"] for each in findings} - {"not-comparable"} == (set() if asks else {"expression-failed"})
