import json
import secrets
from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import verifier
from support.cli import run
from support.objects import AT, config_map, deployment, ignore, manifest, policy, served
from verifier.domain.question import Question
from verifier.formats.report import report_to_json
from verifier.gates.bundle import write_bundle
from verifier.gates.decision import STRICTEST_FIRST
from verifier.model.coverage import ANY, Coverage, Read
from verifier.model.times import parse_time
from verifier.run.entry import judged
from verifier.run.options import Options, request_for
from verifier.run.request import Request
from verifier.run.run import case_for

NOW = parse_time(AT)
COMMIT = "ab12" * 10


def report(
    desired=None, observed=None, *, unreadable=(), policies=(), age=0, environment=None, scope=None, pinned="yes"
):
    """As from a live read, `age` minutes ago."""
    desired = [config_map()] if desired is None else desired
    observed = list(map(served, desired)) if observed is None else observed
    question = Question(scope=scope or {}, environment=environment)
    case = case_for(Request(question, desired, observed, complete=True, policies=policies))
    time = NOW - timedelta(minutes=age)
    observation = replace(
        case.observation,
        source="live",
        environment=environment,
        target={"uid": "u", "proof": "uid", "pinned": pinned},
        started=time,
        ended=time,
        entries=[each for each in case.observation.entries if each.id.kind not in unreadable],
        coverage=Coverage([Read(ANY, kind, failure="forbidden") for kind in unreadable], "complete"),
    )
    return judged(replace(case, observation=observation), NOW)


def drifted(**options):
    return report(observed=[served(config_map(mode="slow"))], **options)


def gate_policy(*rules, **more):
    named = [{"name": f"r{at}", "reason": "Agreed", **rule} for at, rule in enumerate(rules)]
    return policy("Gate", "shop/gate", rules=named, **more)


def answer(evidence, **options):
    decision = verifier.gate(evidence, **{"at": AT, **options})
    assert all(reason.message and reason.next_step for reason in decision.reasons)
    return decision.decision, *sorted({reason.code for reason in decision.reasons})


def write(file, value):
    file.write_text(json.dumps(value))
    return file


def test_a_bare_gate_allows_and_says_what_it_did_not_check(tmp_path):
    file = write(tmp_path / "report.json", report_to_json(report()))
    result = run("gate", file, "--at", AT, "--format", "json")
    assert (result.code, result.json["decision"]) == (0, "allow")
    assert {"not-authenticated", "no-lock"} <= {e["code"] for e in result.json["notChecked"]}
    assert verifier.gate(file, at=AT)
    assert not verifier.gate(drifted(), at=AT)


@pytest.mark.parametrize("words", [[], ["--nope"], ["absent.json"], ["x", "--max-age", "soon"], ["x", "--trust", ""]])
def test_bad_usage_is_a_decision(words):
    result = run("gate", *words, "--format", "json")
    assert (result.code, result.json["decision"]) == (2, "refuse")


def test_help_has_its_own_exit_codes():
    assert "0 allow, 1 deny" in run("gate", "--help").out


@pytest.mark.parametrize(
    ("made", "asked", "code"),
    [
        ({"pinned": "no"}, {}, "unpinned-target"),
        ({"age": 16}, {}, "stale-evidence"),
        ({"age": 2}, {"max_age": "1m"}, "stale-evidence"),
        ({}, {"at": NOW - timedelta(minutes=5)}, "future-evidence"),
        ({}, {"environment": "prod"}, "wrong-environment"),
        ({"environment": "test"}, {"environment": "prod"}, "wrong-environment"),
        ({"scope": {"namespace": "shop"}}, {"namespace": "bank"}, "wrong-scope"),
        ({}, {"selector": "team=shop"}, "wrong-scope"),
        ({}, {"desired_digest": "sha256:0"}, "wrong-desired-state"),
        ({}, {"revision": COMMIT}, "unknown-revision"),
        ({"unreadable": ["ConfigMap"]}, {}, "unreadable"),
    ],
)
def test_it_refuses(made, asked, code):
    assert answer(report(**made), **asked) == ("refuse", code)


def test_a_dump_and_an_empty_population_refuse():
    dump = verifier.verify(desired=config_map(), observed=served(config_map()), at=AT)
    assert answer(dump) == ("refuse", "unidentified-target", "untimed-evidence")
    assert answer(report([], [served(config_map())])) == ("refuse", "empty-population", "nothing-declared")


@pytest.mark.parametrize(
    ("revision", "expected"),
    [
        (COMMIT, ("allow",)),
        (f"{COMMIT}-dirty", ("refuse", "dirty-revision")),
        ("f" * 40, ("refuse", "wrong-revision")),
    ],
)
def test_revisions(revision, expected):
    made = report()
    made.desired["sources"] = [{"type": "helm", "revision": revision}]
    assert answer(made, revision=COMMIT[:8]) == expected


def test_a_waiver_that_expired_since_refuses():
    made = drifted(policies=[ignore(expires="2030-01-31")])
    assert answer(made) == ("allow",)
    assert answer(made, at="2030-02-01T00:00:00Z", max_age="1d") == ("refuse", "expired-waiver")


def test_a_summary_must_follow_from_the_resources():
    assert answer(report_to_json(drifted()) | {"verdict": "converged"}) == ("refuse", "invalid-report")
    cut = report([config_map(), config_map("other")], [served(config_map())])
    cut.resources = [each for each in cut.resources if not each.findings]
    assert answer(cut) == ("refuse", "invalid-report")


@pytest.mark.parametrize("cel", ["cel-expr-python", "cel-python"])
def test_gate_rules(cel):
    def decided(evidence, *rules):
        return answer(evidence, policies=gate_policy(*rules), cel=cel)

    named = {"tolerate": "resource.kind == 'ConfigMap' && finding.path == '$.data.mode'"}
    [listed] = verifier.gate(drifted(), policies=gate_policy(named), cel=cel, at=AT).tolerated
    assert (listed.resource, listed.rule) == ("ConfigMap/shop/web", "shop/gate@1.0.0#r0")
    assert decided(drifted(), named) == ("allow",)
    assert decided(drifted(), named | {"expires": "2030-01-30"}) == ("deny", "changed", "expired-toleration")
    assert decided(drifted(), named, {"tolerate": "finding.nope"}) == ("refuse", "expression-failed")
    assert decided(report(), {"require": "1"}) == ("refuse", "expression-failed")
    assert decided(report(), {"require": "now.getHours() < 9", "otherwise": "wait"}) == ("wait", "requirement-unmet")
    assert decided(drifted(policies=[ignore()]), {"require": "report.excusedCount == 0"})[0] == "deny"
    assert decided(report(), {"require": "finding.code == 'x'"}) == ("refuse", "invalid-policy")
    assert decided(report(unreadable=["ConfigMap"]), {"tolerate": "true"}) == ("refuse", "unreadable")
    slow = served(deployment(image="web:2"))
    slow["status"] |= {"readyReplicas": 0, "availableReplicas": 0}
    assert decided(report([deployment()], [slow]), {"tolerate": "true"}) == ("wait", "not-ready")


def test_verify_ignores_gates():
    assert report_to_json(drifted(policies=[gate_policy({"tolerate": "true"})])) == report_to_json(drifted())


def test_the_lock_binds_gates_too(tmp_path):
    file, lock = write(tmp_path / "gate.json", gate_policy({"require": "true"})), tmp_path / "verifier.lock"
    assert run("policy", "lock", "--policy", file, "--lock", lock).code == 0
    assert answer(report(), policies=file, lock=lock) == ("allow",)
    assert answer(report(), lock=lock) == ("refuse", "unlocked-policies")
    assert answer(drifted(policies=[ignore()]), policies=file, lock=lock) == ("refuse", "unlocked-policies")
    assert answer(drifted(), policies=gate_policy({"tolerate": "true"}), lock=lock) == ("refuse", "unlocked-policies")


def test_gate_tests_run_in_policy_test_and_pytest_and_gates_are_linted(tmp_path):
    import subprocess
    import sys

    write(tmp_path / "g.yaml", gate_policy({"tolerate": "resource.name == 'flags'"}))
    tests = [
        {"name": name, "resources": [{"name": name, "findings": [{}]}], "expect": {"decision": decision}}
        for name, decision in (("flags", "allow"), ("web", "deny"), ("wrong", "allow"))
    ]
    write(tmp_path / "g.test.yaml", {"apiVersion": "verifier/v1", "kind": "GateTest", "tests": tests})
    result = run("policy", "test", tmp_path)
    assert result.code == 1
    assert "expected allow, got deny" in result.out
    assert "100" in result.out
    done = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True, text=True)
    assert "1 failed, 2 passed" in done.stdout
    assert run("policy", "lint", tmp_path).code == 0
    assert "Gate" in run("policy", "list", "--policy", tmp_path).out
    write(tmp_path / "g.yaml", gate_policy({"tolerate": "resource.nmae == 'x'"}, {"tolerate": "true"}))
    linted = run("policy", "lint", tmp_path).out
    assert "no-such-field" in linted
    assert "excuses-everything" in linted


def test_names_stay_text(tmp_path):
    made = drifted()
    made.resources[0].name = "a\n::error::\x1b[2J"
    out = run("gate", write(tmp_path / "r.json", report_to_json(made)), "--at", AT).out
    assert "\x1b" not in out
    assert "\n::" not in out


def claim(**spec):
    wanted = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    return manifest("PersistentVolumeClaim", spec=wanted | spec)


OWNED = [
    {
        "manager": "kubectl",
        "operation": "Update",
        "fieldsType": "FieldsV1",
        "fieldsV1": {"f:spec": {"f:accessModes": {}}},
    }
]
CLASS = served({"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": "slow"}})
STATES = [
    (config_map(), [served(config_map()), served(config_map(mode="slow")), None]),
    (deployment(), [served(deployment()), served(deployment(3)), served(deployment()) | {"status": {}}]),
    (claim(), [served(claim(storageClassName="fast"), managedFields=OWNED) | {"status": {"phase": "Bound"}}]),
]
KINDS = ["ConfigMap", "Deployment", "PersistentVolumeClaim", "StorageClass", "HorizontalPodAutoscaler", "Pod"]


def test_an_excuse_that_rests_on_a_failed_read_refuses():
    sides = [claim()], [STATES[2][1][0], CLASS]
    assert answer(report(*sides)) == ("deny", "added")
    assert answer(report(*sides, unreadable=["StorageClass"])) == ("refuse", "assumed-evidence")
    assert answer(report(unreadable=["StorageClass"])) == ("allow",)


@settings(max_examples=40)
@given(
    st.lists(st.sampled_from(range(len(STATES))), min_size=1, unique=True),
    st.sets(st.sampled_from(KINDS), max_size=1),
    st.sets(st.sampled_from(KINDS), min_size=1, max_size=2),
    st.sampled_from([None, gate_policy({"tolerate": "true"}), gate_policy({"require": "report.excusedCount == 0"})]),
    st.data(),
)
def test_marking_evidence_unreadable_never_improves_a_decision(chosen, before, more, policies, data):
    desired = [STATES[at][0] for at in chosen]
    observed = [CLASS, *filter(None, (data.draw(st.sampled_from(STATES[at][1])) for at in chosen))]
    first, second = (
        answer(report(desired, observed, unreadable=sorted(kinds)), policies=policies)[0]
        for kinds in (before, before | more)
    )
    assert STRICTEST_FIRST.index(second) <= STRICTEST_FIRST.index(first)
    assert second == "refuse" or not more & {each["kind"] for each in desired}


def test_on_a_real_server(cluster, tmp_path):
    space = f"gate-{secrets.token_hex(3)}"
    cluster.request("/api/v1/namespaces", {"metadata": {"name": space}})
    cluster.kubectl("apply", "-f", write(tmp_path / "web.json", config_map(metadata={"namespace": space})))
    uid = cluster.request("/api/v1/namespaces/kube-system")["metadata"]["uid"]

    def environment(kubeconfig, **pins):
        target = {"kubeconfig": str(kubeconfig), "context": "lab", **pins}
        return {"desired": {"paths": ["web.json"]}, "target": target, "scope": {"namespace": space}}

    def project(**more):
        same = environment(cluster.kubeconfig, uid=uid)
        environments = {"test": same, "prod": same, "locked-out": environment(nobody), **more}
        content = {"apiVersion": "verifier/v1", "kind": "Project", "environments": environments}
        return ["--project", write(tmp_path / "verifier.yaml", content)]

    def gated(verified, asked, *flags, **more):
        case = case_for(request_for(Options(environment=verified, project=project()[1])))
        write_bundle(tmp_path / "bundle.json", case, judged(case))
        words = ["--environment", asked, *project(**more), "--format", "json", *flags]
        result = run("gate", tmp_path / "bundle.json", *words)
        return result.code, result.json["decision"], *(each["code"] for each in result.json["reasons"])

    nobody = cluster.kubeconfig_for(space)
    assert gated("test", "test", "--replay") == (0, "allow")
    assert gated("test", "prod") == (2, "refuse", "wrong-environment")
    moved = environment(cluster.kubeconfig, uid="6f1c2a9e-41d7-4b0a-9c55-0e8f3d7b21aa")
    assert gated("test", "test", test=moved) == (2, "refuse", "wrong-target")
    assert gated("locked-out", "locked-out") == (2, "refuse", "unpinned-target", "unreadable")
    cluster.kubectl("-n", space, "patch", "configmap", "web", "-p", '{"data": {"mode": "slow"}}')
    assert gated("test", "test", "--replay") == (1, "deny", "changed")


def test_a_projects_trust_holds_without_flags_and_for_one_environment(tmp_path, monkeypatch):
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
    from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat

    monkeypatch.chdir(tmp_path)
    key = Ed25519PrivateKey.generate()
    (tmp_path / "key").write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    (tmp_path / "key").chmod(0o600)
    public = key.public_key().public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH).decode()
    signer = {"identity": "ci", "key": public, "roles": ["attester"], "environments": ["test"]}
    write(tmp_path / "trust.yaml", {"apiVersion": "verifier/v1", "kind": "Trust", "signers": [signer]})
    write(tmp_path / "verifier.yaml", {"apiVersion": "verifier/v1", "kind": "Project", "trust": "trust.yaml"})
    for environment, expected in (("test", ("allow",)), ("prod", ("refuse", "not-authentic"))):
        file = write(tmp_path / "report.json", report_to_json(report(environment=environment)))
        assert answer(file) == ("refuse", "not-authentic")
        assert answer(run("attest", file, "--key", "key").json) == expected
