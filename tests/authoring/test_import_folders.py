import pytest

from support.cli import run
from support.repositories import thing, write

DETECTION = {"driftDetection": {"mode": "enabled", "ignore": [{"paths": ["/spec/replicas"]}]}}
TEMPLATE = "kind: Application\nspec:\n  {{- if .Values.a }}\n  KEY: []\n  {{- end }}\n"


@pytest.fixture(autouse=True)
def repository(folder):
    write("repo/kustomization.yaml", {"resources": ["release.yaml"]})
    write("repo/release.yaml", thing("HelmRelease", "${APP}", spec=DETECTION))
    write("repo/claim.yaml", thing("ConfigMap", "${APP}"), {"kind": "Deployment", "metadata": {"name": "patch"}})
    write("repo/operations.yaml", [{"op": "remove", "path": "/spec/replicas"}])
    write("repo/secret.sops.yaml", {"apiVersion": "ENC[a]", "kind": "ENC[b]", "sops": {}})
    write("repo/chart/templates/a.yaml", TEMPLATE)


def imported(path="repo"):
    return run("policy", "import", path, "--format", "json")


def test_what_holds_no_rule_is_passed_over():
    result = imported()
    assert (result.code, result.json["policies"][0]["rules"][0]["paths"]) == (0, ["$.spec.replicas"])


@pytest.mark.parametrize(
    "content",
    [
        TEMPLATE.replace("KEY", "ignoreDifferences"),
        {"patches": [{"patch": "spec:\n  driftDetection:\n    ignore: [{paths: [/a]}]"}]},
        [{"op": "add", "path": "/spec/driftDetection/ignore/-", "value": {"paths": ["/a"]}}],
        thing("Kustomization", "a", spec={"patches": [{"patch": "spec: {healthCheckExprs: []}"}]}),
        {"configs": {"cm": {"resource.customizations.ignoreDifferences.all": "jsonPointers: [/a]"}}},
        thing("HelmRelease", "a", spec={"driftDetection": {"ignore": [{"paths": ["/${FIELD}"]}]}}),
    ],
)
def test_a_rule_that_needs_a_build_is_listed(content):
    write("repo/more.yaml", content)
    result = imported()
    assert (result.code, [each["file"] for each in result.json["untranslated"]]) == (3, ["repo/more.yaml"])
    assert len(result.json["policies"]) == 1


def test_a_named_template_is_refused():
    assert imported("repo/chart/templates/a.yaml").code == 2


def test_applications_without_rules_are_no_mistake_but_other_files_are():
    write("repo/release.yaml", thing("HelmRelease", "web"))
    assert (imported().code, imported("repo/claim.yaml").code) == (0, 2)
