from support.estates import secret, variables_from
from support.gitops import resource
from verifier.plugin import Finding, Verdict
from verifier_kubernetes.objects.manifests import identity
from verifier_kubernetes.scan.variables import SecretVariables


def test_a_finding_shows_nothing_that_flux_takes_from_a_secret():
    objects = [
        resource("Kustomization", "apps", "flux-system", **variables_from("values")),
        secret("values", HOST="plum.example", PORT="6123"),
        secret("unused", MODE="slow"),
    ]
    finding = Finding("changed", Verdict.DRIFT, "differs", "Undo it.", path="$.ports[?(@.port==6123)]")
    finding.observed = {"port": 6123, "other": 61234, "image": "plum.example/web:slow"}
    SecretVariables({identity(each): each for each in objects}).mask(finding)
    assert finding.path == "$.ports[?(@.port==(masked))]"
    assert finding.observed == {"port": "(masked)", "other": 61234, "image": "(masked)/web:slow"}
