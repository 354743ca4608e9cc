import base64
import json
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from hypothesis import given, settings
from hypothesis import strategies as st
from securesystemslib.signer import CryptoSigner

import verifier
from verifier.formats.envelope import content_digest
from verifier.gates.bundle import write_bundle
from verifier.gates.evidence import attest, open_evidence
from verifier.ledger.recorder import verified
from verifier.model.digest import digest
from verifier.model.errors import InputError
from verifier.run.options import Options
from verifier.system.shipped_policies import ShippedPolicies

SHOP = Path(__file__).parents[2] / "examples/shop"
PASSWORD = "correct-horse-battery"
ENCODED = base64.b64encode(PASSWORD.encode()).decode()


def bundled(folder, explain=False, **options):
    cases = []
    report = verified(Options(**options), keep=cases.append, explain=explain)
    write_bundle(folder / "bundle.json", cases[-1] if cases else None, report)
    return json.loads((folder / "bundle.json").read_text())


def secret(data, labels=None, **metadata):
    metadata = {"name": "db", "namespace": "bundled", "labels": labels or {}, **metadata}
    return {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "type": "Opaque", "data": data}


def with_secret(folder, live=ENCODED, labels=None, **options):
    observed = secret({"password": live, "again": ENCODED}, labels, uid="1", resourceVersion="1")
    return bundled(folder, desired=[secret({"password": ENCODED, "again": ENCODED})], observed=[observed], **options)


def replayed(bundle):
    return open_evidence(bundle | {"digest": content_digest(bundle)}).replay()


@pytest.mark.parametrize("options", [{}, {"explain": True}, {"cel": "cel-python"}, {"max_age": "1m"}])
def test_a_bundle_replays(tmp_path, options):
    bundle = bundled(
        tmp_path, desired=SHOP / "desired", observed=SHOP / "observed.json", selector="team=shop", **options
    )
    assert bundle["report"]["resources"]
    assert replayed(bundle).differences == []


@pytest.mark.parametrize(("live", "verdict"), [(ENCODED, "converged"), ("b3RoZXI=", "drift")])
@pytest.mark.parametrize("keyed", [False, True])
def test_secrets_are_repeated_only_with_a_key(tmp_path, live, verdict, keyed):
    (tmp_path / "key").write_text("k" * 32)
    bundle = with_secret(tmp_path, live, secret_key_file=tmp_path / "key" if keyed else None)
    text, replay = json.dumps(bundle), replayed(bundle)
    assert (bundle["report"]["verdict"], replay.differences) == (verdict, [])
    assert replay.not_repeated == ([] if keyed else [f"Secret/bundled/db $.data.{k}" for k in ("again", "password")])
    assert PASSWORD not in text and ENCODED not in text and ('"mac"' in text) == keyed


def test_without_a_key_nothing_stored_depends_on_a_secrets_value(tmp_path):
    assert with_secret(tmp_path, "b25l")["inputs"] == with_secret(tmp_path, "dHdv")["inputs"]


def test_other_drift_cannot_hide_behind_a_secret(tmp_path):
    good, bad = with_secret(tmp_path), with_secret(tmp_path, labels={"edited": "yes"})
    forged = bad | {"report": good["report"] | {"observation": bad["report"]["observation"]}}
    assert "Secret/bundled/db: the report says converged, the replay drift" in replayed(forged).differences


def test_own_policies_and_the_selection_travel(tmp_path):
    rule = {"name": "all", "match": {"kind": "Secret"}, "paths": ["$.metadata.labels"], "reason": "Set by hand"}
    policy = {"apiVersion": "verifier/v1", "kind": "IgnorePolicy", "rules": [rule]}
    policy["metadata"] = {"name": "mine", "version": "1.0.0", "optIn": True}
    bundle = with_secret(tmp_path, labels={"edited": "yes"}, policies=[policy], enable=["mine"])
    assert (bundle["report"]["verdict"], replayed(bundle).differences) == ("converged", [])
    bundle["inputs"]["policies"]["own"].clear()
    assert replayed(bundle).differences


def test_shipped_policies_come_from_the_bundle(tmp_path, monkeypatch):
    bundle = with_secret(tmp_path)
    with monkeypatch.context() as upgraded:
        upgraded.setattr(ShippedPolicies, "_files", lambda self, inner: [])
        replay = replayed(bundle)
    assert replay.differences == [] and "another release" in replay.notes[0]
    policies = bundle["inputs"]["policies"]["shipped"]
    policies.pop(0)
    assert any("lacks the shipped policy" in each for each in replayed(bundle).differences)


def test_a_refusal_an_edit_and_a_newer_format(tmp_path):
    bundle = bundled(tmp_path, desired=tmp_path / "absent", observed=SHOP / "observed.json")
    assert replayed(bundle).differences == ["the bundle holds no inputs to replay"]
    for change, message in [({"inputs": {}}, "does not match its digest"), ({"format": "verifier.bundle/v2"}, "newer")]:
        with pytest.raises(InputError, match=message):
            open_evidence(bundle | change)


def places(value):
    for step in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, step
        yield from places(value[step])


def mutate(value, data):
    """Delete or change one part of it, in place."""
    found = list(places(value))
    holder, step = found[data.draw(st.integers(0, len(found) - 1))]
    new = data.draw(st.sampled_from([..., None, True, 0, "", "converged", [], {}]))
    if new is ... or digest(new) == digest(holder[step]):
        del holder[step]
    else:
        holder[step] = new


def test_damaged_inputs_are_refused_without_a_traceback(tmp_path):
    text = json.dumps(with_secret(tmp_path, labels={"edited": "yes"}))

    @settings(max_examples=20, derandomize=True, deadline=None, database=None)
    @given(st.data())
    def check(data):
        bundle = json.loads(text)
        inputs = bundle["inputs"]
        mutate(inputs[data.draw(st.sampled_from(["question", "declaration", "snapshot", "secretMarks"]))], data)
        try:
            replay = replayed(bundle)
        except InputError as error:
            assert error.problems
        else:
            assert replay.differences or "policies match" in replay.notes[1]

    check()


def test_changing_signed_content_never_allows(cluster, tmp_path):
    desired = secret({"password": ENCODED})
    cluster.request("/api/v1/namespaces", {"metadata": {"name": "bundled"}})
    cluster.request("/api/v1/namespaces/bundled/secrets", desired)
    context = cluster.kubectl("config", "current-context").strip()
    pin = {"uid": cluster.request("/api/v1/namespaces/kube-system")["metadata"]["uid"]}
    bundle = bundled(tmp_path, desired=[desired], kubeconfig=cluster.kubeconfig, context=context, target=pin)
    key, trust = Ed25519PrivateKey.generate(), tmp_path / "trust.yaml"
    public = key.public_key().public_bytes(serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH)
    signer = {"identity": "ci", "key": public.decode(), "roles": ["attester"], "environments": ["*"]}
    trust.write_text(json.dumps({"apiVersion": "verifier/v1", "kind": "Trust", "signers": [signer]}))
    envelope = attest(open_evidence(bundle), CryptoSigner(key))

    def carrying(statement):
        return envelope | {"payload": base64.b64encode(json.dumps(statement, separators=(",", ":")).encode()).decode()}

    payload = base64.b64decode(envelope["payload"])
    assert verifier.gate(carrying(json.loads(payload)), trust=trust, replay=True).exit_code == 0

    @settings(max_examples=100, derandomize=True, deadline=None, database=None)
    @given(st.data())
    def check(data):
        statement = json.loads(payload)
        inner = statement["predicate"]
        mutate(data.draw(st.sampled_from([statement, inner["report"], inner["inputs"]["snapshot"]])), data)
        if inner.get("digest") == bundle["digest"] != content_digest(inner):  # A forger can renew digests.
            inner["digest"] = content_digest(inner)
            statement["subject"][0]["digest"]["sha256"] = digest(inner).removeprefix("sha256:")
        decision = verifier.gate(carrying(statement), trust=trust, replay=data.draw(st.booleans()))
        assert [each.code for each in decision.reasons] == ["not-authentic"] and not decision

    check()
