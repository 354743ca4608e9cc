import hashlib
import json
import ssl

import pytest

from support.faulty_server import TOKEN, certificate, serving, write_kubeconfig
from verifier.plugin import InputError, Verdict
from verifier_kubernetes.live.client import ApiError, Client
from verifier_kubernetes.live.cluster import identify, pins
from verifier_kubernetes.target import PINS, check_target

UID = "6f1c2a9e-41d7-4b0a-9c55-0e8f3d7b21aa"
CA = "sha256:" + "ab12" * 16
PINNED = {"uid": UID, "server": "https://api.test", "ca": CA, "user": "reader"}


def ask(kubeconfig, **pinned):
    target = {"kubeconfig": str(kubeconfig), "context": "lab", **pinned}
    seen = identify(Client(target, kubeconfig.parent), target)
    return seen, [(finding.code, finding.verdict) for finding in check_target(target, seen)]


def pins_of(kubeconfig):
    return pins(Client({"kubeconfig": str(kubeconfig), "context": "lab"}, kubeconfig.parent))


@pytest.fixture
def server(tmp_path):
    with serving(lambda request: request.reply(403), certificate(tmp_path, "ca")) as running:
        cluster = {"server": running.url, "certificate-authority": "ca.crt"}
        write_kubeconfig(tmp_path / "config", cluster, {"token": TOKEN})
        yield running


def test_an_unpinned_read_records_what_it_saw_and_a_pinned_one_says_so(cluster):
    uid = cluster.request("/api/v1/namespaces/kube-system")["metadata"]["uid"]
    seen, findings = ask(cluster.kubeconfig)
    expected = {"uid": uid, "server": cluster.server, "ca": seen["ca"], "user": "admin", "proof": "uid", "pinned": "no"}
    assert (seen, findings) == (expected, [])
    assert pins_of(cluster.kubeconfig) == {"uid": uid}
    assert ask(cluster.kubeconfig, **{key: seen[key] for key in PINS}) == (expected | {"pinned": "yes"}, [])
    assert ask(cluster.kubeconfig, user="admin", server=cluster.server)[0]["pinned"] == "no"


@pytest.mark.parametrize("key", PINS)
def test_a_mismatch_is_refused_and_names_both(cluster, key):
    seen, _ = ask(cluster.kubeconfig, **{key: PINNED[key]})
    [finding] = check_target({key: PINNED[key]}, seen)
    assert (finding.code, finding.verdict, seen["pinned"]) == ("wrong-target", Verdict.REFUSED, "no")
    assert PINNED[key] in finding.message
    assert seen[key] in finding.message


def test_without_cluster_rights_the_server_and_its_ca_are_the_proof(cluster):
    kubeconfig = cluster.kubeconfig_for("tenant")
    pinned = pins_of(kubeconfig)
    seen, findings = ask(kubeconfig, **pinned, user="tenant")
    assert (set(pinned), seen["proof"], seen["pinned"], findings) == ({"server", "ca"}, "server-ca", "yes", [])
    seen, findings = ask(kubeconfig, uid=UID)
    assert (seen["pinned"], findings) == ("no", [("unproven-target", Verdict.UNKNOWN)])
    assert "403" in seen["problem"]


def test_identifying_sends_one_get_and_the_review(server, tmp_path):
    seen, _ = ask(tmp_path / "config")
    assert [(method, path.rpartition("/")[2]) for method, path, *_ in server.seen] == [
        ("GET", "kube-system"),
        ("POST", "selfsubjectreviews"),
    ]
    assert (
        seen["ca"]
        == "sha256:" + hashlib.sha256(ssl.PEM_cert_to_DER_cert((tmp_path / "ca.crt").read_text())).hexdigest()
    )


@pytest.mark.parametrize("pin", [{"server": PINNED["server"]}, {"ca": CA}, {"uid": "TODO"}])
def test_the_wrong_server_gets_no_credential(server, tmp_path, pin):
    assert [verdict for _, verdict in ask(tmp_path / "config", **pin)[1]] == [Verdict.REFUSED]
    with pytest.raises(ApiError):
        Client({"kubeconfig": "config", "context": "lab", **pin}, tmp_path).get("/version")
    assert not server.seen


def test_a_ca_proves_nothing_when_it_is_not_checked(server, tmp_path):
    config = tmp_path / "config"
    pinned = pins_of(config)
    server.seen.clear()
    write_kubeconfig(
        config, json.loads(config.read_text())["clusters"][0]["cluster"] | {"insecure-skip-tls-verify": True}, {}
    )
    assert ask(config, **pinned)[1] == [("unproven-target", Verdict.UNKNOWN)] * 2
    assert not server.seen
    assert not {"ca", "proof"} & set(ask(config)[0])
    assert server.seen
    with pytest.raises(InputError, match="cannot be pinned"):
        pins_of(config)


def test_a_kubeconfig_proves_nothing_until_the_server_answers(server, tmp_path):
    pinned = pins_of(tmp_path / "config")
    server.answer = lambda request: request.reply(cut=1)
    assert ask(tmp_path / "config", **pinned)[1] == [("unproven-target", Verdict.UNKNOWN)] * 2


@pytest.mark.parametrize("key", PINS)
def test_a_placeholder_is_refused_even_if_the_evidence_repeats_it(key):
    zeros = "00000000-0000-0000-0000-000000000000"
    malformed = [] if key == "user" else ["6f1c...", "production", "sha256:" + "0" * 64, f"https://me:{TOKEN}@api.test"]
    for value in [
        "TODO",
        "<uid>",
        "changeme",
        zeros,
        "${X}",
        "$X",
        "{{ x }}",
        "https://<host>",
        "",
        " ",
        None,
        *malformed,
    ]:
        [finding] = check_target({key: value}, {key: value, "proof": "uid"})
        assert (finding.code, finding.verdict) == ("placeholder-identity", Verdict.REFUSED)
        assert TOKEN not in repr(finding)


def test_other_spellings_of_a_pin_match():
    spelled = {"uid": UID.upper(), "server": "https://API.test:443/", "ca": ":".join(["AB", "12"] * 16)}
    assert check_target(spelled, PINNED | {"proof": "uid"}) == []


def test_a_dump_cannot_satisfy_a_pin():
    assert [finding.verdict for finding in check_target(PINNED, {})] == [Verdict.UNKNOWN] * 4
    assert check_target({"context": "lab"}, {}) == []
