"""Every output lists advisories, and none takes them for a failure."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from support.cli import run
from support.objects import config_map, ignore, policy, predicate, served
from verifier.formats.envelope import content_digest
from verifier.gates.evidence import open_evidence

FAILED, BROKEN = "shop/predicate@1.0.0#check", "shop/predicate@1.0.0#broken"


@pytest.fixture(autouse=True)
def project(folder, write_project):
    advising = predicate("false", advisory=True)
    advising["checks"] += [advising["checks"][0] | {"name": "broken", "expect": "observed.nothing"}]
    whole = policy("Predicate", "shop/whole", scope="environment", checks=predicate("false")["checks"])
    Path("policies.yaml").write_text(yaml.safe_dump_all([advising, whole, ignore(checks=["shop/whole#check"])]))
    environment = "{desired: {paths: [web.json]}, observed: {file: dump.json}, policies: [policies.yaml]}"
    write_project(f"  prod: {environment}\nledger: ledger.db\n")


def output(*arguments):
    result = run(*arguments)
    assert result.code == 0, result
    return result.out


@pytest.mark.parametrize("form", ["text", "json", "junit", "sarif", "markdown", "html"])
def test_each_format_names_both_checks(form):
    text = output("verify", "prod", "--format", form)
    assert FAILED in text and BROKEN in text


def test_the_text_tells_a_failure_from_an_error_and_names_the_waiver():
    text = output("verify", "prod")
    assert text.startswith("CONVERGED in prod: 1 converged, 2 advisories (1 not evaluated)")
    assert f"{FAILED} (would be drift)" in text and f"{BROKEN} (could not be evaluated)" in text
    assert "1 failed check by shop/ignore@1.0.0#rule" in text


def test_junit_and_sarif_do_not_fail():
    suites = ElementTree.fromstring(output("verify", "prod", "--format", "junit"))
    assert (suites.get("failures"), suites.get("errors")) == ("0", "0")
    [result] = json.loads(output("verify", "prod", "--format", "sarif"))["runs"]
    assert [each["level"] for each in result["results"]] == ["warning", "warning"]


def test_the_metrics_count_them():
    text = output("verify", "prod", "--format", "prometheus")
    assert 'verifier_advisories{environment="prod"} 2' in text
    assert 'verifier_advisories_unevaluated{environment="prod"} 1' in text


def test_an_explanation_has_them():
    text = output("explain", "ConfigMap/web", "prod")
    assert "Advisories (2)" in text and "Waived for the whole run (1)" in text


def test_the_fleet_has_them_and_so_has_its_record():
    for flags in ([], ["--from-ledger"]):
        assert f"1 advisory (1 not evaluated) of {BROKEN}" in output("fleet", *flags)


def test_a_bundle_replays_them_and_shows_their_removal():
    Path("set.yaml").write_text(yaml.safe_dump(policy("PolicySet", "shop/set", advisory=["shop/whole"])))
    output("verify", "prod", "--policy", "set.yaml", "--bundle", "bundle.json")
    assert open_evidence("bundle.json").replay().differences == []
    bundle = json.loads(Path("bundle.json").read_text())
    del bundle["report"]["advisories"]
    replay = open_evidence(bundle | {"digest": content_digest(bundle)}).replay()
    assert replay.differences == ["the replay gives other `advisories`"]


def test_a_secret_stays_out_of_an_advisory():
    secret = config_map(password="correct-horse-battery-9")
    Path("web.json").write_text(json.dumps(secret))
    Path("dump.json").write_text(json.dumps(served(secret)))
    Path("more.yaml").write_text(
        yaml.safe_dump(
            policy("Predicate", "shop/more", checks=predicate("size(observed.data) == 0", advisory=True)["checks"])
        )
    )
    text = output("verify", "prod", "--policy", "more.yaml", "--format", "json")
    assert "shop/more@1.0.0#check" in text and "correct-horse" not in text


def test_pytest_lists_them_and_passes(pytester, folder):
    result = pytester.runpytest_subprocess(
        "-p", "no:hypothesispytest", "-W", "error", "--verifier-env=prod", f"--verifier-project={folder}/verifier.yaml"
    )
    assert (result.ret, FAILED in result.stdout.str()) == (0, True)
