import glob
import ssl
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import pytest

from support.keyring import signer, write_trust
from support.programs import require
from verifier.model.errors import InputError
from verifier.signing.envelope import countersign, sign, statement_of, verify
from verifier.signing.keys import PASSPHRASE_VARIABLE, load_key
from verifier.signing.trust import load_trust

STATEMENT = statement_of({"thing": "sha256:" + "0" * 64}, "urn:test", {})


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SSH_AUTH_SOCK", "agent")
    monkeypatch.delenv(PASSPHRASE_VARIABLE, raising=False)


def shell(command):
    subprocess.run(command, shell=True, check=True, capture_output=True)


def identities(envelope):
    return [each.identity for each in verify(envelope, load_trust("trust.yaml"))[1]]


@pytest.mark.parametrize("kind", ["ed25519", "ecdsa -b 256", "ecdsa -b 384", "ecdsa -b 521"])
def test_a_key_in_ssh_agent_signs(kind):
    require("ssh-agent")
    shell(f"ssh-keygen -q -N '' -f key -t {kind}")
    write_trust(signer("key", "attester"))
    with pytest.raises(InputError, match="no ssh-agent holds"):
        load_key("key.pub")
    with subprocess.Popen(["ssh-agent", "-D", "-a", "agent"], stdout=subprocess.PIPE) as agent:
        try:
            agent.stdout.readline()
            shell("ssh-add key && rm key")
            key = load_key("key.pub")
            assert identities(sign(STATEMENT, key)) == ["key"]
            shell("ssh-add -D")
            with pytest.raises(InputError, match="did not sign"):
                sign(STATEMENT, key)
        finally:
            agent.terminate()


def test_a_key_in_a_token_signs(monkeypatch):
    require("softhsm2-util", "openssl")
    Path("softhsm.conf").write_text(f"directories.tokendir = {Path.cwd()}\n")
    monkeypatch.setenv("SOFTHSM2_CONF", str(Path("softhsm.conf").absolute()))
    monkeypatch.setenv("PYKCS11LIB", glob.glob("/usr/**/softhsm/libsofthsm2.so")[0])
    shell("openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out key")
    shell("openssl pkey -in key -pubout -out key.pub")
    shell("softhsm2-util --init-token --free --label desk --pin 1234 --so-pin 5678")
    shell("softhsm2-util --import key --token desk --label key --id 02 --pin 1234")
    write_trust(signer("key", "attester"))
    assert identities(sign(STATEMENT, load_key("hsm:2?label=desk", lambda: "1234"))) == ["key"]
    shell("openssl req -x509 -key key -subj /CN=test -outform DER -out authority")
    assert ssl.create_default_context(cadata=Path("authority").read_bytes()).cert_store_stats()["x509"] == 1
    for uri, pin, words in [("hsm:", "", "needs a PIN"), ("hsm:", "0000", "PinIncorrect"), ("hsm:9", "1234", "opened")]:
        monkeypatch.setenv(PASSPHRASE_VARIABLE, pin)
        with pytest.raises(InputError, match=words):
            sign(STATEMENT, load_key(uri))


def test_a_key_counts_between_its_dates_whatever_the_statement_claims():
    write_trust(signer("key", "attester", notBefore="2001-01-01", notAfter=datetime.now(UTC).date().isoformat()))
    envelope = sign(STATEMENT | {"predicate": {"signedAt": "2001-06-01T00:00:00Z"}}, load_key("key"))
    assert identities(envelope) == ["key"]
    for dates, words in [
        ({"notAfter": "2002-01-01"}, "expired at 2002-01-01T23:59:59Z"),
        ({"notBefore": "2999-01-01"}, "not valid before"),
        ({"notAfter": "soon"}, "expected a time"),
        ({"notAfter": None}, "notAfter"),
    ]:
        write_trust(signer("key", "attester", **dates))
        with pytest.raises(InputError, match=words):
            identities(envelope)


def test_a_threshold_counts_people():
    thresholds = [{"environments": ["prod"], "attesters": 2}, {"environments": ["p*"], "attesters": 1}]
    second = signer("spare", "attester", identity="CI ")
    write_trust(signer("ci", "attester"), second, signer("desk", "attester"), thresholds=thresholds)
    trust, envelope = load_trust("trust.yaml"), sign(STATEMENT, load_key("ci"))
    for name in ("ci", "spare"):
        envelope = countersign(envelope, load_key(name))
        with pytest.raises(InputError, match="2 attesters, and this has 1"):
            trust.require_threshold(verify(envelope, trust)[1], "prod")
    envelope = countersign(envelope, load_key("desk"))
    assert len(envelope["signatures"]) == 3
    trust.require_threshold(verify(envelope, trust)[1], "prod")
    with pytest.raises(InputError, match="no threshold covers test"):
        trust.require_threshold(verify(envelope, trust)[1], "test")
