"""The observer against a real API server. The client is wrapped only to count requests and to inject faults."""

import json
import secrets
import time
import uuid
from dataclasses import replace

import pytest
import yaml

from support.cli import run
from support.control_plane import PROGRAMS, ControlPlane
from support.programs import require
from verifier.domain.question import Question
from verifier.model.errors import InputError
from verifier.run.entry import judged
from verifier.run.request import Request
from verifier.run.run import Run, case_for
from verifier.secrets.sealer import Sealer
from verifier_kubernetes.live import discovery
from verifier_kubernetes.live.client import ApiError, Client
from verifier_kubernetes.objects.account_tokens import replaced_keys
from verifier_kubernetes.objects.observed import observed_entry

RBAC = "rbac.authorization.k8s.io"


class Lab:
    """A namespace, its declaration, and a user who starts with no rights."""

    def __init__(self, plane, folder):
        self.plane, self.folder = plane, folder
        self.name = f"observer-{secrets.token_hex(3)}"
        self.declared, self.releases = [], []
        self.kubeconfig = plane.kubeconfig
        self.selector = f"team={self.name}"
        plane.request("/api/v1/namespaces", {"metadata": {"name": self.name}})

    def make(self, kind, name, api="v1", *, declare=True, create=True, labels=None, annotations=None, **fields):
        metadata = {"name": name, "namespace": self.name, "labels": labels, "annotations": annotations}
        metadata["ownerReferences"] = fields.pop("owners", None)
        value = {"apiVersion": api, "kind": kind, "metadata": {k: v for k, v in metadata.items() if v}, **fields}
        self.declared += [value] * declare
        root = "apis" if "/" in api else "api"
        return create and self.plane.request(f"/{root}/{api}/namespaces/{self.name}/{kind.lower()}s", value)

    def stray(self, kind, name, api="v1", **fields):
        return self.make(kind, name, api, declare=False, **{"labels": {"team": self.name}} | fields)

    def grant(self, resources, verbs=("get", "list"), group=""):
        name = secrets.token_hex(4)
        rules = [{"apiGroups": [group], "resources": resources, "verbs": list(verbs)}]
        self.make("Role", name, f"{RBAC}/v1", declare=False, rules=rules)
        role, user = {"apiGroup": RBAC, "kind": "Role", "name": name}, {"kind": "User", "name": self.name}
        self.make("RoleBinding", name, f"{RBAC}/v1", declare=False, roleRef=role, subjects=[user])
        self.act_as_user(verbs[0], resources[0], group)

    def act_as_user(self, verb, resource, group=""):
        asked = {"namespace": self.name, "verb": verb, "resource": resource, "group": group}
        review = {"spec": {"user": self.name, "resourceAttributes": asked}}
        path = "/apis/authorization.k8s.io/v1/subjectaccessreviews"
        eventually(lambda: self.plane.request(path, review)["status"]["allowed"])
        self.kubeconfig = self.plane.kubeconfig_for(self.name)

    def run(self, target=None, **scope):
        file = self.folder / "desired.yaml"
        file.write_text(yaml.safe_dump_all(json.loads(json.dumps(self.declared))))
        target = {"context": "lab", "kubeconfig": str(self.kubeconfig)} | (target or {})
        prepared = Run(Request(Question(target=target, scope=scope), desired=[str(file)]))
        prepared.declaration.details["releases"] = self.releases
        return prepared

    def verify(self, target=None, **scope):
        return judged(self.run(target, **scope).case())


def eventually(condition):
    for _ in range(300):
        if result := condition():
            return result
        time.sleep(0.1)
    raise AssertionError("it never happened")


def faults(report):
    return {each.id.name: [finding.code for finding in each.findings] for each in report.resources if each.findings}


def codes(report):
    return {finding.code for finding in report.findings}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def lab(cluster, tmp_path):
    lab = Lab(cluster, tmp_path)
    lab.make("ConfigMap", "settings", data={"a": "1"})
    return lab


@pytest.fixture
def requests(monkeypatch):
    paths, fetch = [], Client.fetch
    monkeypatch.setattr(Client, "fetch", lambda self, path, *more: paths.append(path) or fetch(self, path, *more))
    return paths


@pytest.fixture(scope="module")
def gadgets(cluster):
    group = f"g{secrets.token_hex(3)}.example.com"
    spec = {"type": "object", "properties": {"size": {"type": "integer", "default": 3}}}
    schema = {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}}
    versions = [{"name": name, "served": True, "storage": name == "v1", "schema": schema} for name in ("v1", "v1beta1")]
    names = {"kind": "Gadget", "plural": "gadgets"}
    spec = {"group": group, "names": names, "scope": "Namespaced", "versions": versions}
    path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
    cluster.request(path, {"metadata": {"name": f"gadgets.{group}"}, "spec": spec})
    eventually(lambda: f"apis/{group}/v1beta1" in cluster.request("/openapi/v3")["paths"])
    return group


def test_one_request_reads_a_kind_and_only_what_is_needed_is_kept(lab, requests):
    for number in range(5):
        lab.make("ConfigMap", f"more-{number}")
    lab.stray("ConfigMap", "unrelated")
    case = lab.run().case()
    assert judged(case).verdict == "converged"
    assert len([path for path in requests if "configmaps" in path]) == 1
    assert "unrelated" not in {entry.id.name for entry in case.observation.entries}
    assert case.observation.coverage.gap("", "ConfigMap", lab.name, "unrelated").code == "not-observed"


def test_an_absent_object_and_an_unserved_kind_are_missing(lab):
    lab.make("ConfigMap", "absent", create=False)
    lab.make("Nothing", "unserved", "nowhere.example.com/v1", create=False)
    lab.make("PodDisruptionBudget", "old", "policy/v1", declare=False, spec={"minAvailable": 1})
    lab.make("PodDisruptionBudget", "old", "policy/v1beta1", create=False, spec={"minAvailable": 1})
    assert faults(lab.verify()) == {"absent": ["missing-live"], "unserved": ["missing-live"], "old": ["not-comparable"]}


def test_the_wrong_cluster_is_refused_before_anything_is_read(lab, requests):
    report = lab.verify({"uid": str(uuid.uuid4())})
    assert (report.verdict, codes(report)) == ("refused", {"wrong-target"})
    assert requests == ["/api/v1/namespaces/kube-system"]


def test_a_role_without_secrets_leaves_those_alone_unknown(lab):
    lab.make("Secret", "token", stringData={"a": "b"})
    lab.make("Secret", "absent", create=False)
    lab.grant(["configmaps"])
    report = lab.verify()
    assert (report.verdict, faults(report)) == ("unknown", {"token": ["unreadable"], "absent": ["unreadable"]})
    steps = {finding.next_step for each in report.resources for finding in each.findings}
    assert steps == {f'Grant {{apiGroups: [""], resources: [secrets], verbs: [get, list]}} in a Role in {lab.name}.'}


def test_get_stands_in_for_list_but_finds_no_orphans(lab):
    lab.make("ConfigMap", "absent", create=False)
    lab.grant(["configmaps"], ["get"])
    report = lab.verify(selector=lab.selector, kinds=["ConfigMap"])
    assert (faults(report), codes(report)) == ({"absent": ["missing-live"]}, {"scope-not-listed"})


def test_openapi_stands_in_for_a_crd_and_its_cache_cannot_harm(lab, gadgets, requests, cache, monkeypatch):
    lab.make("Gadget", "new", f"{gadgets}/v1", spec={})
    lab.make("Gadget", "old", f"{gadgets}/v1beta1", spec={})

    def documents_fetched():
        requests.clear()
        assert lab.verify().verdict == "converged"
        return len([path for path in requests if path.startswith("/openapi/v3/")])

    assert documents_fetched() == 0
    lab.grant(["configmaps"])
    lab.grant(["gadgets"], group=gadgets)
    assert [documents_fetched(), documents_fetched()] == [2, 0]
    for file in cache.glob("verifier/*/*"):
        file.write_bytes(file.read_bytes().replace(b'"default": 3', b'"default": 4'))
    assert documents_fetched() == 2
    monkeypatch.setenv("XDG_CACHE_HOME", str(lab.kubeconfig))
    assert documents_fetched() == 2


def test_a_selector_finds_undeclared_kinds_and_follows_owners(lab):
    lab.stray("Role", "forgotten", f"{RBAC}/v1")
    owner = lab.make("Secret", "outsider", declare=False)
    reference = {"apiVersion": "v1", "kind": "Secret", "name": "outsider", "uid": owner["metadata"]["uid"]}
    lab.stray("ConfigMap", "owned-from-outside", owners=[reference])
    lab.stray("Event", "happening", involvedObject={"namespace": lab.name})
    report = lab.verify(selector=lab.selector)
    assert faults(report) == {"forgotten": ["orphan-live"], "owned-from-outside": ["orphan-live"]}
    assert not any("happening" in excuse.resource for excuse in report.excused)
    assert lab.name in report.coverage["orphans"].partition(", in namespace ")[2]
    assert faults(lab.verify(selector=lab.selector, exclude=[f"*.{RBAC}", "ConfigMap"])) == {}


def test_a_selector_reaches_other_namespaces_only_when_asked(lab, cluster, tmp_path):
    Lab(cluster, tmp_path).stray("ConfigMap", "far", labels={"team": lab.name})
    scope = {"selector": lab.selector, "kinds": ["ConfigMap"]}
    assert lab.verify(**scope).verdict == "converged"
    assert faults(lab.verify(**scope, allNamespaces=True)) == {"far": ["orphan-live"]}
    assert codes(lab.verify(selector=lab.selector, kinds=["ConfigMop"])) == {"scope-not-listed"}


def test_a_whole_namespace(lab):
    lab.stray("Secret", "left", labels=None)
    assert faults(lab.verify(wholeNamespaces=[lab.name])) == {"left": ["orphan-live"]}


def test_a_switched_off_release_is_gone_only_when_seen_to_be(lab):
    lab.releases.append({"name": "old", "namespace": lab.name, "installed": False})
    marks = {"meta.helm.sh/release-name": "old", "meta.helm.sh/release-namespace": lab.name}
    lab.stray("ConfigMap", "left", annotations=marks)

    def record(revision, status):
        labels = {"owner": "helm", "name": "old", "status": status, "version": str(revision)}
        name = f"sh.helm.release.v1.old.v{revision}"
        lab.stray("Secret", name, labels=labels, type="helm.sh/release.v1", stringData={"release": "content"})

    record(9, "deployed")
    case = lab.run(kinds=["ConfigMap"]).case()
    assert faults(judged(case)) == {"left": ["orphan-live"], "sh.helm.release.v1.old.v9": ["orphan-live"]}
    assert ["data" in entry.value for entry in case.observation.entries if entry.id.kind == "Secret"] == [False]
    record(10, "uninstalled")
    lab.plane.kubectl("delete", "configmap", "left", "-n", lab.name)
    assert lab.verify(kinds=["ConfigMap"]).verdict == "converged"
    lab.grant(["configmaps"])
    assert codes(lab.verify(kinds=["ConfigMap"])) == {"scope-not-listed"}


@pytest.mark.parametrize(
    "wider", [{"selector": "other"}, {"kinds": ["Secret"]}, {"allNamespaces": True}, {"releases": ["web"]}]
)
def test_an_observation_cannot_answer_a_wider_scope(lab, wider):
    scope = {"selector": lab.selector, "kinds": ["ConfigMap"]}
    case = lab.run(**scope).case()
    assert judged(case).verdict == "converged"
    question = Question(target=case.question.target, scope=scope | wider)
    report = judged(replace(case, question=question))
    assert (report.verdict, codes(report)) == ("unknown", {"scope-not-listed"})


def test_a_snapshot_verifies_as_the_live_read_did(lab, gadgets):
    lab.make("Gadget", "new", f"{gadgets}/v1", spec={})
    lab.stray("ConfigMap", "left")
    lab.grant(["configmaps"])
    lab.grant(["gadgets"], group=gadgets)
    lab.run()
    question = ["--desired", lab.folder / "desired.yaml", "--selector", lab.selector]
    target, snapshot = ["--kubeconfig", lab.kubeconfig, "--context", "lab"], lab.folder / "snapshot.json"
    written = run("observe", *question, *target, "--output", snapshot)
    assert snapshot.exists(), written.err
    live, offline = (
        run("verify", *question, *side, "--format", "json").json for side in (target, ["--observed", snapshot])
    )
    assert (live["counts"]["converged"], live["counts"]["drift"]) == (2, 1)
    assert (offline["counts"], offline["findings"]) == (live["counts"], live["findings"])


def test_the_proposed_scope_fits_the_rights(lab):
    lab.grant(["configmaps"])
    assert lab.verify(selector=lab.selector).verdict == "unknown"
    prepared = lab.run(selector=lab.selector)
    proposal = prepared.domain.propose(prepared.request.question, prepared.declaration, prepared.tools)
    assert {"server", "ca"} <= proposal.target.keys()
    assert "ConfigMap" in proposal.scope["kinds"]
    assert lab.verify(proposal.target, **proposal.scope).verdict == "converged"


def test_the_least_role_suffices(lab, gadgets):
    lab.make("Gadget", "new", f"{gadgets}/v1", spec={})
    lab.make("Secret", "token", stringData={"a": "b"})
    target = {"uid": lab.plane.request("/api/v1/namespaces/kube-system")["metadata"]["uid"], "user": "admin"}
    lab.make("ServiceAccount", "worker")
    prepared = lab.run(target, selector=lab.selector)
    roles = prepared.domain.least_access(prepared.request.question, prepared.declaration, prepared.related_kinds())
    assert "*" not in roles
    lab.plane.kubectl(
        "create", "-f", "-", input=roles.replace("name: admin", f"name: {lab.name}").replace("reader", lab.name)
    )
    lab.act_as_user("list", "secrets")
    report = lab.verify(target | {"user": lab.name}, selector=lab.selector)
    assert (report.verdict, report.coverage["unreadable"]) == ("converged", [])


def test_legacy_discovery_gives_the_same_kinds(lab, monkeypatch):
    client = Client({"context": "lab", "kubeconfig": str(lab.kubeconfig)}, lab.folder)
    aggregated = discovery.discover(client)
    monkeypatch.setattr(discovery, "_ACCEPT", "application/json")
    assert discovery.discover(client).listable() == aggregated.listable() != []


def test_a_group_that_does_not_answer_is_unknown_and_never_missing(lab, gadgets, monkeypatch):
    get = Client.get

    def failing(self, path, *rest, **named):
        if path.startswith(f"/apis/{gadgets}"):
            raise ApiError(503, "HTTP 503")
        return get(self, path, *rest, **named)

    monkeypatch.setattr(discovery, "_ACCEPT", "application/json")
    monkeypatch.setattr(Client, "get", failing)
    assert lab.verify().verdict == "converged"
    assert codes(lab.verify(selector=lab.selector)) == {"scope-not-listed"}
    assert lab.verify(selector=lab.selector, exclude=[f"*.{gadgets}"]).verdict == "converged"
    lab.make("Gadget", "new", f"{gadgets}/v1", create=False)
    assert faults(lab.verify()) == {"new": ["unreadable"]}


def test_the_audit_log_shows_no_write(lab):
    lab.grant(["configmaps"])
    prepared = lab.run(selector=lab.selector)
    prepared.case()
    prepared.domain.propose(prepared.request.question, prepared.declaration, prepared.tools)
    lines = lab.plane.audit_log.read_text().split("\n")[:-1]
    events = [event for event in map(json.loads, lines) if event["user"].get("username") == lab.name]
    assert "list" in {event["verb"] for event in events}
    others = {event["objectRef"]["resource"] for event in events if event["verb"] not in ("get", "list")}
    assert others == {"selfsubjectreviews"}


def test_a_broken_aggregated_api_and_then_a_server_killed_in_mid_read(tmp_path, monkeypatch):
    require(*PROGRAMS)
    with ControlPlane(tmp_path / "cluster", controllers=False) as plane:
        lab = Lab(plane, tmp_path)
        lab.make("ConfigMap", "settings")
        lab.make("Secret", "token")
        spec = {"group": "broken.example.com", "version": "v1", "groupPriorityMinimum": 1, "versionPriority": 1}
        spec["service"] = {"namespace": lab.name, "name": "absent"}
        plane.request(
            "/apis/apiregistration.k8s.io/v1/apiservices", {"metadata": {"name": "v1.broken.example.com"}, "spec": spec}
        )
        assert eventually(lambda: codes(lab.verify(selector=lab.selector))) == {"scope-not-listed"}
        assert lab.verify().verdict == "converged"
        listing = Client.list

        def dying(self, path, *rest):
            if path.endswith("/secrets"):
                plane.kill_api_server()
            return listing(self, path, *rest)

        monkeypatch.setattr(Client, "list", dying)
        for _ in ("in mid-read", "before the read"):
            report = lab.verify()
            assert (report.verdict, faults(report)["token"]) == ("unknown", ["unreadable"])


def test_an_orphan_follows_only_from_an_owner_that_exists(lab):
    uid = lab.make("ServiceAccount", "boss")["metadata"]["uid"]
    owner = {"apiVersion": "v1", "kind": "ServiceAccount", "name": "boss", "uid": uid}
    owners = {
        "owned": owner,
        "of-an-earlier-one": owner | {"uid": str(uuid.uuid4())},
        "of-an-absent-one": owner | {"name": "gone"},
        "of-an-unserved-kind": owner | {"apiVersion": "gone.example/v1"},
    }
    for name, reference in owners.items():
        # The garbage collector leaves an object alone while it cannot ask for one of its owners.
        never_served = {"apiVersion": "never.example/v1", "kind": "Never", "name": name, "uid": str(uuid.uuid4())}
        lab.stray("ConfigMap", name, owners=[never_served, reference])
    report = lab.verify(selector=lab.selector, kinds=["ConfigMap"])
    assert faults(report) == {name: ["orphan-live"] for name in owners if name != "owned"}


def test_an_orphan_whose_owner_cannot_be_read_is_unknown(lab):
    uid = lab.make("ServiceAccount", "boss", declare=False)["metadata"]["uid"]
    lab.stray("ConfigMap", "stray", owners=[{"apiVersion": "v1", "kind": "ServiceAccount", "name": "boss", "uid": uid}])
    lab.grant(["configmaps"])
    report = lab.verify(selector=lab.selector, kinds=["ConfigMap"])
    assert (report.verdict, faults(report)) == ("unknown", {"stray": ["unreadable"]})


def test_a_switched_off_release_is_looked_for_where_helm_keeps_records(lab, monkeypatch):
    monkeypatch.setenv("HELM_DRIVER", "configmap")
    lab.releases.append({"name": "old", "namespace": lab.name, "installed": False})
    labels = {"owner": "helm", "name": "old", "status": "deployed", "version": "1"}
    lab.stray("ConfigMap", "sh.helm.release.v1.old.v1", labels=labels, data={"release": "content"})
    report = lab.verify(kinds=["Service"])
    assert (faults(report), codes(report)) == ({"sh.helm.release.v1.old.v1": ["orphan-live"]}, set())


@pytest.mark.parametrize("way", [{}, {"inCluster": True, "server": "https://10.96.0.1"}])
def test_somebody_else_can_make_the_role_of_a_pinned_user(lab, way):
    uid = lab.plane.request("/api/v1/namespaces/kube-system")["metadata"]["uid"]

    def role(uid):
        prepared = lab.run(way | {"uid": uid, "user": "robot"})
        return prepared.domain.least_access(prepared.request.question, prepared.declaration, set())

    assert "configmaps" in role(uid) and "name: robot" in role(uid)
    with pytest.raises(InputError, match="not the declared target"):
        role(str(uuid.uuid4()))


def test_a_target_in_the_cluster_is_never_read_from_outside(lab):
    with pytest.raises(InputError, match="inCluster excludes"):
        lab.verify({"inCluster": True})


def test_what_the_server_drops_or_adds_is_no_drift_but_an_edit_is(lab):
    term = {"topologyKey": "zone", "labelSelector": {}, "matchLabelKeys": ["revision"]}
    spec = {
        "containers": [{"name": "web", "image": "web:1"}],
        "affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}},
        "topologySpreadConstraints": [term | {"maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}],
        "hostnameOverride": "bench",
    }
    eventually(lambda: lab.plane.request(f"/api/v1/namespaces/{lab.name}/serviceaccounts")["items"])
    confined = {"container.apparmor.security.beta.kubernetes.io/web": "runtime/default"}
    lab.make("Pod", "bare", labels={"revision": "1"}, annotations=confined, spec=spec)
    lab.make("PodTemplate", "pattern", template={"spec": spec | {"hostUsers": False}})
    assert faults(lab.verify()) == {"bare": ["not-ready"]}
    edit = json.dumps({"template": {"spec": {"hostUsers": None}}})
    lab.plane.kubectl("patch", "podtemplate", "pattern", "-n", lab.name, "-p", edit)
    assert faults(lab.verify())["pattern"] == ["removed"]


def test_an_accounts_token_is_told_from_another_with_or_without_its_writers(lab):
    def filled(name):
        return eventually(lambda: (found := lab.plane.request(f"{path}/{name}")).get("data") and found)

    def replaced(secret):
        unrecorded = secret | {"metadata": secret["metadata"] | {"managedFields": None}}
        return [replaced_keys(observed_entry(each, Sealer())) for each in (secret, unrecorded)]

    path = f"/api/v1/namespaces/{lab.name}/secrets"
    lab.make("ServiceAccount", "robot")
    for name in ("own", "other"):
        account = {"kubernetes.io/service-account.name": "robot"}
        lab.make("Secret", name, annotations=account, type="kubernetes.io/service-account-token")
    assert replaced(filled("own")) == [[], []]
    edit = json.dumps({"data": {"token": filled("other")["data"]["token"]}})
    lab.plane.kubectl("patch", "secret", "own", "-n", lab.name, "-p", edit)
    assert replaced(filled("own")) == [["token"], ["token"]]


def test_what_a_rule_for_orphans_looks_up_is_read(lab):
    lab.make("ConfigMap", "kept")
    lab.make("ServiceAccount", "paired", declare=False)
    lab.stray("LimitRange", "paired")
    lab.stray("LimitRange", "alone")
    rule = {"name": "paired", "match": {"kind": "LimitRange"}, "codes": ["orphan-live"], "reason": "It has an account"}
    rule["when"] = "size(related('ServiceAccount', resource.namespace, resource.name)) > 0"
    header = {"apiVersion": "verifier/v1", "kind": "IgnorePolicy", "metadata": {"name": "own", "version": "1.0.0"}}
    file = lab.folder / "policy.yaml"
    file.write_text(yaml.safe_dump(header | {"rules": [rule]}))
    request = replace(lab.run(selector=lab.selector, kinds=["LimitRange"]).request, policies=[str(file)])
    assert faults(judged(case_for(request))) == {"alone": ["orphan-live"]}


def test_autoscalers_are_missed_only_where_something_can_be_scaled(lab):
    def unread():
        return {each["kind"] for each in lab.verify().coverage["unreadable"]}

    lab.grant(["configmaps"])
    assert unread() == set()
    assert lab.run().case().observation.coverage.gap("autoscaling", "HorizontalPodAutoscaler", lab.name)
    lab.make("Deployment", "web", "apps/v1", create=False)
    assert "HorizontalPodAutoscaler" in unread()
