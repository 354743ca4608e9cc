import base64
import json
import subprocess
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from securesystemslib.dsse import Envelope
from securesystemslib.signer import SSlibKey

import verifier
from support.cli import run
from support.programs import require
from verifier.formats.report import report_to_json
from verifier.gates.evidence import open_evidence
from verifier.model.errors import InputError
from verifier.signing.envelope import sign, verified_payload, verify
from verifier.signing.keys import PASSPHRASE_VARIABLE, load_key
from verifier.signing.trust import Signer, Trust, load_trust

SHOP = Path(__file__).parents[2] / "examples/shop"
SSH = "ssh-keygen -q -f key"
PUBLIC = " && openssl pkey -in key -passin pass:sesame -pubout -out key.pub"


@pytest.fixture(autouse=True)
def report(tmp_path, monkeypatch):
    require("ssh-keygen", "openssl")
    monkeypatch.chdir(tmp_path)
    data = report_to_json(verifier.verify(desired=SHOP / "desired", observed=SHOP / "observed.json"))
    Path("report.json").write_text(json.dumps(data | {"environment": "prod"}))


def trusted(command=f"{SSH} -t ed25519 -N ''", **changes):
    subprocess.run(command, shell=True, check=True, capture_output=True)
    signer = {"identity": "ci", "key": Path("key.pub").read_text(), "roles": ["attester"], "environments": ["pr*"]}
    file = {"apiVersion": "verifier/v1", "kind": "Trust", "signers": [signer | changes]}
    Path("trust.yaml").write_text(json.dumps(file))
    return load_trust("trust.yaml")


def signed():
    return run("attest", "report.json", "--key", "key").json


@pytest.mark.parametrize(
    "command",
    [
        f"{SSH} -t ed25519 -N ''",
        f"{SSH} -t ed25519 -a 1 -N sesame",
        f"{SSH} -t ecdsa -N ''",
        f"{SSH} -t ecdsa -b 521 -m PEM -N sesame",
        "openssl genpkey -algorithm ed25519 -aes256 -pass pass:sesame -out key" + PUBLIC,
        "openssl ecparam -genkey -name secp384r1 -out key" + PUBLIC,
    ],
)
def test_ordinary_keys_sign(command, monkeypatch):
    monkeypatch.setenv(PASSPHRASE_VARIABLE, "sesame")
    trust = trusted(command)
    assert run("attest", "report.json", "--key", "key", "-o", "signed.json").code == 0
    evidence = open_evidence("signed.json", trust)
    assert [each.identity for each in evidence.signers] == ["ci"]
    assert evidence.data == json.loads(Path("report.json").read_text())
    assert Envelope.from_dict(signed()).verify([trust.signers[0].key], 1)
    assert not open_evidence("signed.json", None).signers


def test_the_vector_of_the_dsse_protocol():
    x = 46950820868899156662930047687818585632848591499744589407958293238635476079160
    y = 5640078356564379163099075877009565129882514886557779369047442380624545832820
    key = SSlibKey.from_crypto(ec.EllipticCurvePublicNumbers(x, y, ec.SECP256R1()).public_key())
    trust = Trust((Signer("vector", (), (), key),), "trust")
    sig = "A3JqsQGtVsJ2O2xqrI5IcnXip5GToJ3F+FnZ+O88SjtR6rDAajabZKciJTfUiHqJPcIAriEGAHTVeCUjW2JIZA=="
    for spelling in (sig, sig.replace("+", "-").rstrip("=")):
        envelope = {"payload": "aGVsbG8gd29ybGQ=", "payloadType": "http://example.com/HelloWorld"}
        envelope["signatures"] = [{"sig": spelling}]
        assert verified_payload(envelope, trust) == (b"hello world", list(trust.signers))
    with pytest.raises(InputError, match="payloadType is not"):
        verify(envelope, trust)
    with pytest.raises(InputError, match="no key"):
        verified_payload(envelope | {"payloadType": "http://example.com/Other"}, trust)


def test_what_is_not_authentic_is_refused():
    trust, envelope = trusted(), signed()
    statement, _ = verify(envelope, trust)
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "other"], check=True)
    altered = base64.b64encode(base64.b64decode(envelope["payload"]) + b" ").decode()
    for source in [
        statement["predicate"],
        envelope | {"payload": altered},
        *(envelope | {key: value} for key in envelope for value in (None, [], "", 1, [{}], {"sig": 1}, "é")),
        sign(statement, load_key("other")),
        sign(statement | {"predicateType": "https://slsa.dev/provenance/v1"}, load_key("key")),
        sign(statement | {"subject": []}, load_key("key")),
    ]:
        with pytest.raises(InputError) as raised:
            open_evidence(source, trust)
        assert raised.value.problems[0].code == "not-authentic"


@pytest.mark.parametrize("changes", [{"roles": ["approver"]}, {"environments": ["test"]}])
def test_a_key_counts_only_in_its_role_and_environments(changes):
    trust = trusted(**changes)
    with pytest.raises(InputError, match="may not attest prod"):
        open_evidence(signed(), trust)


def test_passphrases(monkeypatch):
    monkeypatch.delenv(PASSPHRASE_VARIABLE, raising=False)
    trust = trusted(f"{SSH} -t ed25519 -a 1 -N sesame")
    assert load_key("key", lambda: "sesame").public_key == trust.signers[0].key
    for prompt, message in [(None, "needs a passphrase"), (lambda: "wrong", "does not open")]:
        with pytest.raises(InputError, match=message):
            load_key("key", prompt)


def test_attest_refuses_bad_input():
    trusted()
    for words in ["report.json --key key.pub", "report.json --key none", "report.json --key key -o key"]:
        assert run("attest", *words.split()).code == 2
    for file in ["trust.yaml", "key"]:
        assert run("attest", file, "--key", "key").code == 2


def test_a_trust_files_faults_have_lines_and_quote_no_key():
    trusted()
    policies = ["trust.yaml", SHOP.parents[1] / "policies/kubernetes/optional/istio.yaml"]
    assert verifier.verify(desired=SHOP / "desired", observed=SHOP / "observed.json", policies=policies).resources
    private = Path("key").read_text()
    lines = ["apiVersion: verifier/v1", "kind: Trust", "signers:", "- identity: ci", f"  key: {json.dumps(private)}"]
    Path("trust.yaml").write_text("\n".join([*lines, "  roles: []", "  environments: [prod]"]))
    with pytest.raises(InputError, match="is a private key") as raised:
        load_trust("trust.yaml")
    assert [each.line for each in raised.value.problems] == [5, 6]
    assert private.splitlines()[1] not in str(raised.value)
