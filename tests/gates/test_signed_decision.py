import base64
import hashlib
import json
import os
import socket
import subprocess
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from support.cli import run
from support.programs import require
from support.releases import NEW, OLD, UID, Release, key_pair, trust_file
from verifier.formats.report import report_to_json

SIGN = ("gate", "signed.json", "--environment", "prod", "--key", "desk", "-o", "decision.json")


@pytest.fixture
def release(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    release = Release(tmp_path, ledger="ledger.db", trust="trust.yaml")
    signers = {"ci": (key_pair(Path("ci")), "attester"), "desk": (key_pair(Path("desk")), "gatekeeper")}
    release.write("trust.yaml", trust_file(**signers))
    release.write("report.json", report_to_json(release.verify()))
    assert run("attest", "report.json", "--key", "ci", "-o", "signed.json").code == 0
    return release


def checked(*words):
    result = run("decision", *words, "--format", "json")
    return result.code, *(each["code"] for each in result.json["reasons"])


def test_a_decision_says_who_allowed_what_on_which_evidence(release):
    made = run(*SIGN, "--record", "--image", f"web@{NEW}", "--format", "json").json
    assert (made["decision"], made["decidedBy"], made["signers"], made["record"]) == ("allow", ["desk"], ["ci"], 2)
    assert made["evidence"]["file"] == f"sha256:{hashlib.sha256(Path('signed.json').read_bytes()).hexdigest()}"
    assert run("decision", "--record", 2, "--environment", "prod", "--format", "json").json == made
    assert "decided by  desk at " in run("decision", "decision.json").out
    assert checked("decision.json", "--evidence", "report.json", "--image", f"web@{NEW}") == (0,)
    assert run("audit").code == 0

    release.write("other.json", report_to_json(release.verify(1)))
    assert checked("decision.json", "--evidence", "other.json") == (2, "wrong-evidence")
    assert checked("decision.json", "--environment", "test") == (2, "wrong-environment")
    assert checked("decision.json", "--revision", "ab12ab12") == (2, "wrong-revision")
    assert checked("decision.json", "--image", f"web@{OLD}") == (1, "wrong-image")
    assert checked("decision.json", "--at", "2099-01-01T00:00:00Z") == (2, "stale-evidence")
    assert checked("--record", 1) == checked() == (2, "bad-usage")
    assert checked("signed.json") == (2, "not-authentic")
    assert run("gate", "decision.json").code == 2


def test_a_decision_made_outside_the_project_is_held_to_it(release, tmp_path_factory, monkeypatch):
    home = release.folder

    def decided_outside(evidence, *flags):
        monkeypatch.chdir(tmp_path_factory.mktemp("outside"))
        assert run("gate", home / evidence, *flags, "--key", home / "desk", "-o", home / "decision.json").code == 0
        monkeypatch.chdir(home)
        return checked("decision.json", "--environment", "prod")

    assert decided_outside("report.json") == (2, "not-authentic")
    assert decided_outside("signed.json", "--trust", home / "trust.yaml") == (0,)
    Release(home, {"target": {"context": "lab", "uid": UID[:-2] + "bb"}}, trust="trust.yaml")
    assert checked("decision.json", "--environment", "prod") == (2, "wrong-target")


def test_a_denial_stays_one(release):
    assert run(*SIGN, "--image", f"web@{OLD}").code == 1
    assert checked("decision.json") == (1, "wrong-image")
    envelope = json.loads(Path("decision.json").read_text())
    statement = json.loads(base64.b64decode(envelope["payload"]))
    statement["predicate"] |= {"decision": "allow", "reasons": []}
    release.write("decision.json", envelope | {"payload": base64.b64encode(json.dumps(statement).encode()).decode()})
    assert checked("decision.json") == (2, "not-authentic")


def test_only_a_gatekeeper_decides(release):
    assert run(*SIGN).code == 0
    release.write(
        "trust.yaml",
        trust_file(desk=(Path("desk.pem").read_text(), "lead"), ci=(Path("ci.pem").read_text(), "attester")),
    )
    assert checked("decision.json") == (2, "not-authentic")
    assert run(*SIGN).code == 2
    assert json.loads(Path("decision.json").read_text())["decision"] == "refuse"


def test_a_decision_that_cannot_be_kept_refuses(release):
    for flags in (["--record"], ["--key", "desk"], ["-o", "signed.json"], ["--key", "desk", "-o", "desk"]):
        assert run("gate", "signed.json", *flags).code == 2
    release.sql("CREATE TRIGGER full BEFORE INSERT ON verifier_records BEGIN SELECT RAISE(FAIL, 'full'); END")
    assert run(*SIGN, "--record").code == 2
    assert checked("decision.json") == (2, "not-authentic")
    assert run(*SIGN).code == 0


def test_cosign_verifies_offline(release, tmp_path):
    require("cosign")

    def cosign(key, envelope, noun, file):
        with socket.socket() as refusing:  # It is bound and does not listen, so that nothing leaves this machine.
            refusing.bind(("127.0.0.1", 0))
            proxy = f"http://127.0.0.1:{refusing.getsockname()[1]}"
            variables = dict.fromkeys(("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "TUF_MIRROR"), proxy)
            variables |= {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
            words = ["--key", key, "--signature", envelope, "--type", f"urn:drift-verifier:{noun}:v1", file]
            command = [
                "cosign",
                "verify-blob-attestation",
                "--insecure-ignore-tlog",
                "--new-bundle-format=false",
                *words,
            ]
            return subprocess.run(command, env=variables, timeout=60, check=False).returncode == 0

    assert cosign("ci.pem", "signed.json", "report", "report.json")
    assert not cosign("desk.pem", "signed.json", "report", "report.json")
    assert not cosign("ci.pem", "signed.json", "report", "web.json")
    assert run(*SIGN).code == 0
    assert cosign("desk.pem", "decision.json", "decision", "signed.json")
    key_pair(Path("edwards"), Ed25519PrivateKey.generate())
    assert run("attest", "report.json", "--key", "edwards", "-o", "edwards.json").code == 0
    assert cosign("edwards.pem", "edwards.json", "report", "report.json")


def test_an_unsigned_decision_is_called_that(release):
    assert run("gate", "signed.json", "--environment", "prod", "-o", "decision.json").code == 0
    assert checked("decision.json") == (2, "not-authentic")
    assert "this decision is not signed" in run("decision", "decision.json").out
