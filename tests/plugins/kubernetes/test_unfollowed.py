import pytest

from support.cli import run
from support.programs import require
from support.repositories import dump, project, thing, verified, write

POLICY = "kubernetes/unfollowed-applications"
READY = {"observedGeneration": 1, "conditions": [{"type": "Ready", "status": "True", "observedGeneration": 1}]}
pytestmark = pytest.mark.usefixtures("folder")


def declare(*objects):
    write("apps.yaml", *objects)
    dump(*(each | {"status": READY} for each in objects))


@pytest.mark.parametrize(
    ("kind", "source"),
    [("HelmRelease", "flux"), ("Kustomization", "flux"), ("Application", "argocd"), ("ApplicationSet", "argocd")],
)
def test_the_report_names_the_source_to_use(kind, source):
    declare(thing(kind, "web", "shop"))
    report = run("verify", "--desired", "apps.yaml", "--observed", "dump.json", "--complete", "--format", "json").json
    [finding] = report["findings"]
    assert (finding["code"], finding["verdict"], finding["evidence"][0]["file"]) == (
        "not-followed",
        "unknown",
        "apps.yaml",
    )
    assert f"desired.{source}" in finding["nextStep"]


def test_the_object_keeps_its_verdict_and_the_gap_can_be_accepted():
    declare(thing("HelmRelease", "web", "shop"), thing("HelmRelease", "db", "shop"))
    project({"paths": ["apps.yaml"]})
    report = verified()
    assert (report["verdict"], {each["verdict"] for each in report["resources"]}) == ("unknown", {"converged"})
    report = verified("--enable", POLICY, "--bundle", "bundle.json")
    assert (report["verdict"], len(report["coverage"]["unchecked"][0]["resources"])) == ("converged", 2)
    assert "replay-differs" not in run("gate", "bundle.json", "--replay").out
    project({"paths": ["apps.yaml"]}, enable=[POLICY], params={POLICY: {"applications": ["HelmRelease/*/db"]}})
    assert [each["resource"] for each in verified()["findings"][0]["evidence"]] == ["HelmRelease/shop/web"]


@pytest.mark.parametrize(("release", "codes"), [("web", []), ("other", ["not-followed"])])
def test_a_release_that_a_helm_source_renders_is_followed(release, codes):
    require("helm")
    declare(thing("HelmRelease", "web", "shop"))
    write("chart/Chart.yaml", {"apiVersion": "v2", "name": "web", "version": "1.0.0"})
    write("chart/templates/a.yaml", thing("ConfigMap", "a"))
    project({"paths": ["apps.yaml"], "helm": {"chart": "chart", "release": release, "namespace": "shop"}})
    assert [each["code"] for each in verified()["findings"]] == codes
