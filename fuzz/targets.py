"""One target for each parser. A target may refuse its input in the parser's own way; anything else is a fault."""

import io
import json
import tempfile
from contextlib import redirect_stdout, suppress
from pathlib import Path

import gitops_targets
import network_targets
import text_targets

from verifier.cli import main
from verifier.formats.report_reader import report_from_json
from verifier.gates.evidence import open_evidence
from verifier.model.errors import InputError
from verifier.policy.path import Item, format_path
from verifier.policy.pattern import Reach, parse_pattern
from verifier.reading import parse
from verifier.reading.yaml_lines import LineReader, NotPlain
from verifier.reading.yaml_values import ValueBuilder
from verifier.secrets.sealer import Sealer
from verifier_documents.references import resolved
from verifier_kubernetes.imports.files import translate
from verifier_kubernetes.schemas.spellings import SPELLINGS, quantity_value
from verifier_kubernetes.scope.selectors import Selector
from verifier_realms.references import Resolver


def documents(data):
    with suppress(InputError):
        for document in parse(data, "input"):
            json.dumps(document.value, allow_nan=False, ensure_ascii=False).encode()
            assert all(line >= document.line for _, line in document.duplicate_keys)
            assert document.line_of(["a", 0]) >= 1


def yaml_lines(data):
    text = data.decode(errors="replace") + "\n"
    with suppress(NotPlain):
        assert repr((LineReader().read(text), False)) == repr(ValueBuilder("input").build(text, 1))


def paths(data):
    text = data.decode(errors="replace")
    try:
        pattern = parse_pattern(text)
    except ValueError:
        pass
    else:
        for value in ({"name": "web", "port": 80, "on": None, "list": [1]}, "text", 1, None, []):
            pattern.reach(("spec", Item(0, 0, value, value), "image"))
    if len(text) < 500:
        assert parse_pattern(format_path(("spec", text))).reach(("spec", text)) is Reach.COVERS


def selectors(data):
    try:
        selector = Selector.parse(data.decode(errors="replace"))
    except InputError:
        return
    selector.matches({"team": "shop", "size": "3"})
    assert Selector.parse(str(selector)) == selector


def quantities(data):
    text = data.decode(errors="replace")
    for spell in SPELLINGS.values():
        assert spell(spell(text)) == spell(text)
    with suppress(ValueError):
        quantity_value(text)


def references(data):
    text = data.decode(errors="replace")
    resolved({"key": [text]}, Sealer())
    resolver = Resolver(Sealer())
    resolver._file = lambda name, folders: None if len(name) % 2 else name  # No file of this machine is opened.
    resolver.resolve({"key": [text]})


def importers(data):
    with suppress(InputError):
        json.dumps([policy for policy, _ in translate(parse(data, "input")).policies])


def admission_policies(data):
    importers(data)


def bundles(data):
    with suppress(InputError):
        for document in parse(data, "input"):
            if isinstance(document.value, dict):
                evidence = open_evidence(document.value)
                with suppress(InputError):
                    report_from_json(evidence.data, evidence.file)
                evidence.replay()


def _bundle():
    declared = {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": "a", "namespace": "b"},
        "data": {"k": "1"},
    }
    live = declared | {"metadata": declared["metadata"] | {"uid": "u", "resourceVersion": "1"}, "data": {"k": "2"}}
    with tempfile.TemporaryDirectory() as name:
        desired, observed, bundle = (Path(name, each) for each in ("desired.json", "observed.json", "bundle.json"))
        desired.write_text(json.dumps(declared))
        observed.write_text(json.dumps(live))
        with redirect_stdout(io.StringIO()):
            main(["verify", f"--desired={desired}", f"--observed={observed}", f"--bundle={bundle}"])
        return json.dumps(json.loads(bundle.read_text()))


_RULES = """\
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop}
spec:
  destination: {namespace: shop}
  ignoreDifferences:
    - {group: apps, kind: Deployment, jsonPointers: [/spec/replicas, /spec/template/spec/containers/0/image]}
    - {kind: Service, managedFieldsManagers: [a], jqPathExpressions: ['.spec.ports[]? | select(.name == "a") | .port']}
"""
_SETTINGS = """\
apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-cm}
data:
  resource.customizations.ignoreDifferences.apps_Deployment: "jsonPointers: [/spec/replicas]"
  resource.customizations.knownTypeFields.a.io_B: "[{field: spec.size, type: core/Quantity}]"
"""
_RELEASE = """\
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: shop}
spec:
  driftDetection:
    ignore: [{paths: [/spec/replicas], target: {kind: Deployment, name: "web|api.*", labelSelector: "a in (b)"}}]
  healthCheckExprs: [{apiVersion: a.io/v1, kind: B, current: status.ready == true, failed: has(status.error)}]
"""
_ADMISSION = """\
apiVersion: v1
kind: List
items:
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicy
    metadata: {name: a}
    spec:
      failurePolicy: Ignore
      paramKind: {apiVersion: v1, kind: ConfigMap}
      matchConstraints:
        objectSelector: {matchExpressions: [{key: a, operator: In, values: [b]}]}
        resourceRules: [{apiGroups: [apps], apiVersions: ["*"], operations: [CREATE], resources: [deployments]}]
        excludeResourceRules: [{apiGroups: ["*"], operations: ["*"], resources: ["*"], resourceNames: [b]}]
      matchConditions: [{name: a, expression: "request.namespace != 'b'"}]
      variables: [{name: most, expression: int(params.data.most)}]
      validations: [{expression: object.spec.replicas <= variables.most, messageExpression: "'Not ' + object.kind"}]
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicyBinding
    metadata: {name: a}
    spec:
      policyName: a
      validationActions: [Deny]
      paramRef: {name: a, namespace: b, parameterNotFoundAction: Deny}
      matchResources: {namespaceSelector: {matchLabels: {a: b}}}
  - apiVersion: policies.kyverno.io/v1
    kind: ValidatingPolicy
    metadata: {name: b}
    spec:
      matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
      validations: [{expression: has(object.spec), message: a}]
"""

# Each target with a function that gives its seeds.
TARGETS = {
    documents: lambda: ["a: &x [1, {b: 0x1F}]\nc: {<<: {d: *x}}\n---\ne: !!binary aGk=\nf: |\n  g\n", '{"a": [1.5]}{}'],
    yaml_lines: lambda: ["---\na:\n- b: |\n    c\n  'd': [e, 1] # f\n- \"g\\n\"\nh:\n  i: {}\n  j: k l"],
    paths: lambda: ["$.spec[?(@.name=='web' && @.port>1)].image", "$..a['b\\u0041'][*]", "$.spec[?(@.name=~'w.')]"],
    selectors: lambda: ["team=shop,a.io/tier in (web,api),!canary,size>2"],
    quantities: lambda: ["1.5Gi", "-100m", "12e-3", "aGk=", "2031-03-01T10:00:00.50+01:00"],
    references: lambda: ["${env:NAME}", "$${env:A}", "a ${file:ab.txt} ${secret:c}"],
    importers: lambda: [_RULES, _SETTINGS, _RELEASE],
    admission_policies: lambda: [_ADMISSION],
    bundles: lambda: [_bundle()],
    **gitops_targets.TARGETS,
    **network_targets.TARGETS,
    **text_targets.TARGETS,
}
# These get their values changed, and not their bytes.
STRUCTURED = (importers, admission_policies, bundles, *network_targets.STRUCTURED)
