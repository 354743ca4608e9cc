"""Each test runs pytest in a process of its own, so the plugin is loaded by its entry point."""

import json
from xml.etree import ElementTree

import pytest

from support.objects import config_map, deployment, ignore, manifest, served

SECRET = "aHVudGVyMi1odW50ZXIy"


def write(pytester, name, *documents):
    (pytester.path / name).write_text("\n---\n".join(json.dumps(each, indent=1) for each in documents))


def run(pytester, *arguments):
    """The result, and the failure text (None if it passed) of each test by its JUnit name."""
    result = pytester.runpytest_subprocess("-p", "no:hypothesispytest", "--junitxml=junit.xml", *arguments)
    outcomes = {}
    for case in ElementTree.parse(pytester.path / "junit.xml").iter("testcase"):
        assert case.find("skipped") is None
        name = f"{case.get('classname').removeprefix('verifier.')}:{case.get('name')}"
        outcomes[name] = next((each.text for each in case if each.tag in ("failure", "error")), None)
    return result, outcomes


def passed(outcomes):
    return {name for name, failure in outcomes.items() if failure is None}


def project(pytester, **environments):
    write(pytester, "verifier.yaml", {"apiVersion": "verifier/v1", "kind": "Project", "environments": environments})


def dumped(desired="desired.yaml", complete=True, **more):
    return {"desired": {"paths": [desired]}, "observed": {"file": "dump.yaml", "complete": complete}, **more}


@pytest.fixture
def shop(pytester):
    write(pytester, "desired.yaml", config_map("good"), config_map("bad"), config_map("unseen"), deployment())
    write(pytester, "good.yaml", config_map("good"))
    write(pytester, "empty.yaml", [])
    rolling = served(deployment())
    rolling["status"]["availableReplicas"] = 0
    write(pytester, "dump.yaml", served(config_map("good")), served(config_map("bad", mode="slow")), rolling)
    project(
        pytester,
        mixed=dumped(complete=False),
        fine=dumped("good.yaml"),
        empty=dumped("empty.yaml"),
        stale=dumped("good.yaml", maxAge="5m"),
        unproven=dumped("good.yaml", target={"uid": "6f1c2a9e-3b7d-4c58-9a10-5e2f8d4b7c63"}),
        unlisted=dumped("good.yaml", complete=False, scope={"namespace": "shop", "selector": "team=shop"}),
    )
    return pytester


def test_an_unrelated_suite_imports_nothing_and_keeps_its_files(pytester):
    (pytester.path / "chart.test.yaml").write_text("suite: x\ntests: [")
    (pytester.path / "other.test.yaml").write_text("apiVersion: a/v1\nkind: Test")
    pytester.makepyfile("""
        import sys
        def test_it():
            ours = {name for name in sys.modules if name.startswith(("verifier", "pydantic", "yaml", "kubernetes"))}
            assert ours == {"verifier", "verifier.pytest_plugin"}
    """)
    run(pytester)[0].assert_outcomes(passed=1)


@pytest.mark.parametrize("workers", ["0", "2"])
def test_only_what_converged_on_accepted_evidence_passes(shop, workers):
    names = ("mixed", "empty", "stale", "unproven", "unlisted", "typo")
    result, outcomes = run(shop, "-n", workers, *(f"--verifier-env={name}" for name in names))
    assert result.ret == 1
    assert passed(outcomes) == {"mixed:report", "mixed:ConfigMap/shop/good", "unlisted:ConfigMap/shop/good"}
    for name, shown in {
        "mixed:ConfigMap/shop/bad": "desired.yaml:",
        "mixed:ConfigMap/shop/unseen": "UNKNOWN",
        "mixed:Deployment/shop/web": "PENDING",
        "empty:report": "nothing-declared",
        "stale:ConfigMap/shop/good": "stale-evidence",
        "unproven:ConfigMap/shop/good": "unproven-target",
        "unlisted:report": "scope-not-listed",
        "typo:report": "REFUSED",
    }.items():
        assert shown in outcomes[name]


def test_the_ini_setting_and_selection(shop, monkeypatch):
    shop.makeini("[pytest]\nverifier_environments = fine stale\nverifier_project = shop.yaml")
    (shop.path / "verifier.yaml").rename(shop.path / "shop.yaml")
    _, outcomes = run(shop, "-k", "ConfigMap/shop/good")
    assert len(outcomes) == 2 and passed(outcomes) == {"fine:ConfigMap/shop/good"}
    assert run(shop, "--verifier-env=fine")[0].ret == 0


def test_the_fixture(shop):
    shop.makepyfile(
        test_it="""
        import pytest
        def test_ok_converged(verify):
            verify("fine").assert_converged()
            assert verify("fine") and verify("fine").report.counts["converged"] == 1
        def test_ok_parts(verify):
            rule = RULE
            result = verify(desired="desired.yaml", observed="dump.yaml")
            result.resource("ConfigMap/good").assert_converged()
            result.resource("Deployment/web").assert_verdict("pending")
            assert result.resource("ConfigMap/bad").assert_finding("changed", path="$.data.mode").observed == "slow"
            verify("mixed", policies=rule).assert_excused("$.data.mode", rule="rule")
            with pytest.raises(AssertionError):
                result.assert_converged()
        def test_drift(verify): verify("mixed").assert_converged()
        def test_bare(verify): assert verify("mixed")
        def test_stale(verify): verify("stale").resource("ConfigMap/good").assert_converged()
        def test_absent(verify): verify("fine").resource("ConfigMap/god")
        def test_verdict(verify): verify("fine").assert_verdict("drift")
        def test_finding(verify): verify("mixed").assert_finding("changed", path="$.data.other")
        def test_excuse(verify): verify("mixed").assert_excused("$.data.mode")
        """.replace("RULE", repr(ignore(paths=["$.data.mode"])))
    )
    _, outcomes = run(shop)
    assert passed(outcomes) == {"test_it:test_ok_converged", "test_it:test_ok_parts"}
    assert "desired.yaml:" in outcomes["test_it:test_drift"] and "test_it.py:14" in outcomes["test_it:test_drift"]
    assert "did you mean" in outcomes["test_it:test_absent"]


def test_no_secret_in_failures_even_with_locals(pytester):
    declared = manifest("Secret", data={"key": SECRET})
    pytester.makepyfile(f"""
        import pytest
        @pytest.fixture
        def secret(): return {declared!r}
        def test_drift(verify, secret):
            live = {served(declared | {"data": {"key": SECRET + "YWJj"}})!r}
            verify(desired=secret, observed=live, complete=True).assert_converged()
        def test_misuse(verify, secret): verify(desired=secret, observd=secret)
        def test_internal_error(verify, secret, monkeypatch):
            monkeypatch.setattr("verifier.api.verified", lambda *_, **__: int(secret["data"]["key"]))
            verify(desired=secret, observed=secret)
    """)
    result, _ = run(pytester, "--showlocals", "--tb=long", "-vv")
    result.assert_outcomes(failed=3)
    result.stdout.fnmatch_lines(["*changed: $.data.key*", "*'observd'*", "*internal error*ValueError*"])
    assert SECRET[:8] not in result.stdout.str() + (pytester.path / "junit.xml").read_text()


def test_policy_test_files(pytester):
    def file(**expected):
        case = {"desired": config_map(), "live": {"data": {"mode": "slow"}}}
        tests = [{"name": name, **case, "expect": {"verdict": verdict}} for name, verdict in expected.items()]
        return {"apiVersion": "verifier/v1", "kind": "PolicyTest", "tests": tests}

    write(pytester, "rule.yaml", ignore(paths=["$.data.mode"]))
    write(pytester, "rule.test.yaml", file(right="converged", wrong="drift"))
    write(pytester, "alone.test.yaml", file(by_the_projects_policies="converged"))
    settings = {"apiVersion": "verifier/v1", "kind": "Project", "policies": ["rule.yaml"]}
    write(pytester, "verifier.yaml", settings | {"environments": {"shop": dumped()}})
    write(pytester, "typo.test.yaml", file(right="drift") | {"kind": "PolicyTets"})
    write(pytester, "theirs.test.yaml", {"apiVersion": "other/v1", "kind": "PolicyTest", "input": file()})
    (pytester.path / "broken.test.yaml").write_text("apiVersion: verifier/v1\ntests: [")
    result, outcomes = run(pytester, "--continue-on-collection-errors")
    result.assert_outcomes(passed=2, failed=1, errors=2)
    assert "rule.test.yaml:" in outcomes["rule.test.yaml:wrong"]
    assert "Traceback" not in result.stdout.str() and "theirs" not in result.stdout.str()


def test_a_real_server_is_observed_once_under_xdist(pytester, cluster):
    namespace = "pytest-plugin"
    maps = [config_map(name, {"namespace": namespace}) for name in ("one", "two", "three")]
    cluster.request("/api/v1/namespaces", {"metadata": {"name": namespace}})
    for each in maps:
        cluster.request(f"/api/v1/namespaces/{namespace}/configmaps", each)
    maps[2]["data"] = {"mode": "slow"}
    write(pytester, "desired.yaml", *maps)
    context = cluster.kubectl("config", "current-context").strip()
    uid = cluster.kubectl("get", "namespace", "kube-system", "-o", "jsonpath={.metadata.uid}")
    target = {"kubeconfig": str(cluster.kubeconfig), "context": context, "uid": uid}
    project(pytester, live={"desired": {"paths": ["desired.yaml"]}, "target": target})

    def reads():
        events = map(json.loads, cluster.audit_log.read_text().splitlines())
        return sum(f"{namespace}/configmaps" in each["requestURI"] and each["verb"] != "create" for each in events)

    _, alone = run(pytester, "--verifier-env=live")
    once = reads()
    _, shared = run(pytester, "--verifier-env=live", "-n", "2")
    assert reads() == 2 * once > 0
    assert passed(alone) == passed(shared) == shared.keys() - {f"live:ConfigMap/{namespace}/three"}
    assert "resourceVersion" in shared[f"live:ConfigMap/{namespace}/three"] and len(shared) == 4

    write(pytester, "desired.yaml", *maps[:2])
    pytester.makepyfile("def test_it(verify): verify('live', wait='1m').assert_converged()")
    run(pytester, "--verifier-env=live", "--verifier-wait=1m")[0].assert_outcomes(passed=4)
