"""Plant secrets on both sides of every domain, run every command, and search all that is printed or written."""

import base64
import hashlib
import json
import shutil
import subprocess
import sys
import uuid
from argparse import ArgumentParser
from importlib import import_module
from pathlib import Path

import pytest
import yaml

from support import changes
from support.argo_cd import application
from support.channels import TOKEN, webhook
from support.cli import run
from support.estates import commit, findings
from support.gitops import Controllers, resource
from support.probed_servers import web_server
from support.programs import require
from support.repositories import URL, make_checkout
from support.servers import ask, every_path, serve_command
from verifier.cli.commands import COMMANDS
from verifier.gates.evidence import open_evidence
from verifier.run.known_names import resource_names
from verifier.system import plugins

EXAMPLES = Path(__file__).parents[1] / "examples"
OURS, THEIRS = "Zq7marker-Wd41-ours", "Kx9marker-Pe83-theirs"
FORMATS = sorted(plugins.outputs())
HEADING = {"apiVersion": "verifier/v1"}
RULES = [{"name": "word", "match": {"kind": "ConfigMap"}, "paths": ["$.data"], "secret": ["word"]}]
POLICY = HEADING | {"kind": "Normalization", "metadata": {"name": "own/word", "version": "1.0.0"}, "rules": RULES}


def forms(secret):
    plain = secret.encode()
    yield from (plain, plain.hex().encode())
    for shift in range(3):
        yield base64.b64encode(b"x" * shift + plain)[4 if shift else 0 : -4]
    for text in (plain, base64.b64encode(plain), json.dumps(secret).encode()):
        for name in ("sha256", "sha1", "md5"):
            hashed = hashlib.new(name, text)
            yield from (hashed.digest(), hashed.hexdigest()[:12].encode(), base64.b64encode(hashed.digest())[:12])


FORMS = [form for secret in (OURS, THEIRS) for form in forms(secret)]


class Watch:
    """Files that the test plants are the only ones which may hold a marker."""

    def __init__(self):
        self.planted, self.covered = set(), set()

    def plant(self, name, value):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(value if isinstance(value, str) else json.dumps(value))
        self.planted.add(Path(name))

    def __call__(self, line, formats=("text", "json"), codes=(0, 1, 3, 4), tail=()):
        for format in formats:
            assert 2 not in codes, "a command that refuses has had no chance to leak"
            result = run(*line.split(), "--format", format, *tail) if format else run(*line.split())
            assert result.code in codes, f"{line}\n{result.out}{result.err}"
            self.search(line, (result.out + result.err).encode())
        for file in Path().rglob("*"):
            if file.is_file() and file not in self.planted:
                self.search(f"{file} after {line}", file.read_bytes())
        names = [each.name for each in COMMANDS if f"{line} ".startswith(f"{each.name} ")]
        self.covered |= {(name, format) for name in names for format in formats}
        return result

    def search(self, place, content):
        assert not [form for form in FORMS if form in content], place

    def served(self, name):
        with serve_command() as (process, port):
            for path in every_path(name):
                answer = ask(port, path, token=OURS)
                assert answer.status in (200, 409, 422), path
                self.search(path, answer.body + json.dumps(answer.headers).encode())
            assert ask(port, f"/api/v1/environments/{name}").json["verdict"] == "drift"
            process.terminate()
            self.search("the server's log", process.stdout.read().encode())
        self.covered.add(("serve", None))

    def evidence(self, question):
        for key in ("", "--secret-key-file secret.key"):
            report = self(f"verify {question} {key} --bundle bundle.json --output json=report.json", ["json"], [1, 3])
            assert open_evidence("bundle.json").replay().differences == []
        self(f"verify {question}", FORMATS)
        self("report report.json", FORMATS)
        differing = (each for each in report.json["resources"] if any(one["path"] for one in each["findings"]))
        resource = next(differing)
        self(f"explain {resource['kind']}/{resource['name']} {question}")
        for expression in ("[desired,observed]", "[desired,observed].all(side,int(string(side))>0)"):
            self(f"eval {expression} --resource {resource['kind']}/{resource['name']} {question} --trace")
        self(f"eval [desired,observed] --resource {resource['kind']}/{resource['name']} {question}")
        if "--domain" not in question or "--domain kubernetes" in question:
            self(f"fix {question} --revert", [None])
        self(f"fix {question} --adopt", [None])
        for format in ("text", "json"):
            picked = f"--resource {resource['kind']}/{resource['name']}"
            self(f"policy suggest {question} {picked} --reason test -o suggested/{format}.yaml", [format], [0])


def formats_of(command):
    parser = ArgumentParser()
    import_module(command.module).configure(parser)
    flag = next((each for each in parser._actions if "--format" in each.option_strings), None)
    return [None] if flag is None else flag.choices or sorted(plugins.outputs())


@pytest.fixture
def watch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for variable in ("XDG_CACHE_HOME", "XDG_STATE_HOME", "VERIFIER_SPOOL"):
        monkeypatch.setenv(variable, str(tmp_path / variable.lower()))
    watch = Watch()
    watch.plant("secret.key", "0123456789abcdef" * 4)
    watch.plant("policy.yaml", POLICY)
    return watch


def made(kind, name, **fields):
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, **fields}


def objects(secret, mode="a"):
    """A Secret, a field that a policy calls secret, and a credential by its name, its form and as a copy."""
    plain = {"password": f"1{secret}", "url": f"amqp://a:2{secret}@queue/", "conf": f"mode {mode}\njoin {secret}\n"}
    data = {"word": secret, "mode": mode, "checksum": hashlib.sha256(secret.encode()).hexdigest(), **plain}
    return [made("Secret", "login", stringData={"word": secret}), made("ConfigMap", "settings", data=data)]


def compose(watch):
    for name, secret in (("config.json", OURS), ("inspect.json", THEIRS)):
        text = (EXAMPLES / "compose" / name).read_text()
        assert "example-password" in text
        watch.plant(name, text.replace("example-password", secret))
    return "--desired config.json --observed inspect.json --complete"


def documents(watch):
    for name, secret in (("ours.json", OURS), ("theirs.json", THEIRS)):
        watch.plant(name, objects(secret)[1])
    return "--desired ours.json --observed theirs.json --complete --policy policy.yaml"


def kubernetes(watch):
    for name, secret in (("ours.json", OURS), ("theirs.json", THEIRS)):
        metadata = {"name": "login", "namespace": "shop", "uid": "1", "resourceVersion": "1"}
        encoded = made("Secret", "login", data={"word": base64.b64encode(secret.encode()).decode()})
        watch.plant(name, [each | {"metadata": metadata} for each in (encoded, objects(secret)[1])])
    return "--desired ours.json --observed theirs.json --complete --policy policy.yaml --namespace shop"


def opentofu(watch):
    text = (EXAMPLES / "opentofu/plan.json").read_text()
    plan = json.loads(text.replace('"1.1"', f'"{OURS}"').replace('"1.0"', f'"{THEIRS}"'))
    plan["prior_state"]["format_version"] = "1.0"
    plan["resource_changes"][0]["change"] |= {f"{side}_sensitive": {"input": True} for side in ("before", "after")}
    watch.plant("plan.json", plan)
    return "--plan plan.json"


def realms(watch):
    for side, secret in (("desired", OURS), ("export", THEIRS)):
        shutil.copytree(EXAMPLES / "realms" / side, side)
        client = {"apiVersion": "tosiam/v1", "kind": "OAuth2Client", "metadata": {"name": "till"}}
        watch.plant(f"{side}/realms/customers/clients/till.yaml", client | {"spec": {"userpassword": secret}})
    return "--desired desired --observed export"


PLANTERS = {each.__name__: each for each in (compose, documents, kubernetes, opentofu, realms)}


@pytest.mark.parametrize("domain", sorted(plugins.domains()))
def test_no_domain_lets_a_secret_out(watch, domain):
    watch.evidence(f"--domain {domain} {PLANTERS[domain](watch)}")


def test_no_command_lets_a_secret_out(watch, cluster):
    require("ssh-keygen", "kubectl")
    namespace = f"marker-{uuid.uuid4().hex[:8]}"
    cluster.kubectl("create", "namespace", namespace)

    def tamper():
        items = made("List", "", items=objects(THEIRS, "b"))
        cluster.kubectl("apply", "-n", namespace, "-f", "-", input=json.dumps(items))

    tamper()
    watch.plant("app.json", objects(OURS))
    watch.plant("other.json", objects(THEIRS))
    target = f"--context {cluster.context} --kubeconfig {cluster.kubeconfig} --namespace {namespace}"
    for format in ("text", "json"):
        watch(f"init {format} --project first.yaml --desired app.json {target}", [format])
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "key"], check=True)
    signer = {
        "identity": "desk",
        "roles": ["lead", "deviator", "attester", "gatekeeper"],
        "environments": ["*"],
        "key": Path("key.pub").read_text().strip(),
    }
    watch.plant("trust.yaml", HEADING | {"kind": "Trust", "signers": [signer]})
    uid = cluster.request("/api/v1/namespaces/kube-system")["metadata"]["uid"]
    shop = {"desired": {"paths": ["app.json"]}, "scope": {"namespace": namespace}, "secretKeyFile": "secret.key"}
    shop["target"] = {"context": cluster.context, "kubeconfig": str(cluster.kubeconfig), "uid": uid}
    project = HEADING | {"kind": "Project", "ledger": "ledger.db", "trust": "trust.yaml", "policies": ["policy.yaml"]}
    watch.plant("verifier.yaml", project | {"environments": {"shop": shop}})

    watch(f"scan {target}", FORMATS)
    watch.evidence("shop")
    watch("gate bundle.json --replay --project first.yaml", codes=[1])
    watch("observe shop -o snapshot.json")
    watch("attest report.json --key key --output signed.json", [None])
    watch("gate signed.json --key key --output decision.json --record")
    watch("decision decision.json")
    watch("fleet", ["text", "json", "html"])
    watch("fleet --from-ledger", ["text", "json", "html"])
    for each in watch("drift list").json["findings"]:
        watch(f"drift decide {each['fingerprint']} accept --reason test", codes=[0])
    watch.served("shop")
    watch("token", [None], [0])

    apply = ["kubectl", "--context", "{context}", "apply", "-f", "{render}"]
    for format, secret in (("text", OURS), ("json", THEIRS)):
        for id in (f"{format}-first", f"{format}-second"):
            watch.plant("app.json", [*objects(secret), made("ConfigMap", "plain", data={"id": id})])
            watch(f"change plan shop --id {id} -o {id}.json", [format])
            watch(f"change approve {id}.json --key key --role lead --expires 1h --yes", [format])
            if id.endswith("first"):
                command = ["--", "sh", "-c", f'shift 2; "$@" # {OURS}', "sh", OURS, f"-p{THEIRS}", *apply]
                watch(f"change run {id}.json", [format], [0], command)
        killer = ["sh", "-c", '"$@"; kill -9 $PPID', "sh", *apply]
        killed = subprocess.run([sys.executable, "-m", "verifier", "change", "run", f"{id}.json", "--", *killer])
        assert killed.returncode == -9
        watch(f"change close {id} --reason test", [format], [0])
        cluster.kubectl("label", "-n", namespace, "configmap/plain", f"{format}=by-hand")
        watch(f"change verify {id} --wait 1s", [format], [1])
        for each in watch("drift list --state open").json["findings"]:
            watch(f"drift decide {each['fingerprint']} deviate --expires 1d --key key --reason test", [format], [0])
        watch(f"change accept {id} --reason test", [format], [0])
        watch(f"change rollback shop -o {format}-back.json", [format], [0])
        cluster.kubectl("label", "-n", namespace, "configmap/plain", f"{format}-")
        watch(f"change show {id}")
    watch("audit")
    watch("audit --key key -o head.json")

    for folder, secret in (("v1", OURS), ("v2", THEIRS), ("overlay", OURS + THEIRS)):
        watch.plant(f"{folder}/all.json", objects(secret))
    upgrade = "config upgrade --old v1 --new v2 --overlay overlay"
    watch(upgrade)
    upgrade += " --secret-key-file secret.key --decisions decisions.yaml"
    choices = " ".join(f"--decide {each['id']}=overlay" for each in watch(upgrade).json["conflicts"])
    watch(f"{upgrade} {choices} --reason test --binding binding.json --bind", codes=[0])
    watch("config compare v1 v2")
    changes.commit()
    watch.plant("app.json", objects(OURS + THEIRS))
    watch("change plan shop --from HEAD -o preview.json", ["text", "json", "markdown"], [0])
    watch("config show shop")
    watch("config show --layer v1 --layer overlay")
    assert "(secret)" not in watch("config self", ["json", "text"]).out
    watch.plant("stored.json", {"password": OURS, "token": THEIRS})
    watch.plant("update.json", {"password": THEIRS})
    watch("config preview --stored stored.json --update update.json")

    watch("policy preview shop --before policy.yaml --observed snapshot.json", ["text", "json", "markdown"])
    ignored = {"ignoreDifferences": [{"kind": "Secret", "jsonPointers": ["/data"]}], "source": {"password": OURS}}
    watch.plant("argo.json", made("Application", "shop", spec=ignored) | {"apiVersion": "argoproj.io/v1alpha1"})
    watch("policy import argo.json", codes=[0])
    failing = {
        "name": "it",
        "desired": objects(OURS)[1],
        "live": objects(THEIRS)[1],
        "expect": {"verdict": "converged"},
    }
    watch.plant("policy.test.yaml", HEADING | {"kind": "PolicyTest", "tests": [failing]})
    watch("policy test policy.yaml policy.test.yaml", codes=[1])
    for line in ("list", "show own/word", "lint", "lock"):
        watch(f"policy {line}")
    watch("completion bash", [None])

    watch.plant("verifier.yaml", project | {"ledger": "app.json/ledger.db", "environments": {"shop": shop}})
    watch.plant("app.json", objects(OURS))
    watch("verify shop", ["text"], [5])
    assert any(each.is_file() for each in Path("verifier_spool").rglob("*"))
    assert watch.covered == {(each.name, format) for each in COMMANDS for format in formats_of(each)}


@pytest.mark.parametrize("field", ["word", "password"])
def test_an_upgrade_without_a_key_tests_no_guess(watch, field):
    def outputs(secret, *key):
        for folder in ("v1", "v2", "overlay"):
            watch.plant(f"{folder}/a.json", made("ConfigMap", "settings", data={field: secret + folder}))
        watch.plant("plain/a.json", made("ConfigMap", "other"))
        Path("binding.json").unlink(missing_ok=True)
        words = ["config", "upgrade", "--old", "v1", "--new", "v2", "--policy", "policy.yaml", *key, "--overlay"]
        return run(*words, "overlay").out, run(*words, "plain", "--binding", "binding.json", "--bind").out

    assert outputs(OURS) == outputs(THEIRS)
    keyed = (outputs(secret, "--secret-key-file", "secret.key") for secret in (OURS, THEIRS))
    assert all(ours != theirs for ours, theirs in zip(*keyed, strict=True))


def test_no_probe_lets_a_secret_out(watch, monkeypatch):
    """The server echoes the probe's credential, and gives away one of its own."""
    monkeypatch.setenv("TOKEN", OURS)

    def echo(request):
        sent = request.headers["Authorization"]
        return 200, {"X-Echo": sent, "Set-Cookie": f"session={THEIRS}"}, json.dumps({"sent": sent, "password": THEIRS})

    watch.plant("desired.json", {"kind": "Setting", "name": "shop"})
    pages = {"/": echo, "/all": (200, {}, '[{"kind": "Setting", "name": "shop"}]'), "/id": (200, {}, '{"id": "one"}')}
    with web_server(pages | {"/away": (302, {"Location": f"/login?token={THEIRS}"}, "")}) as web:
        checks = [
            {"headers": {"X-Echo": "no"}},
            {"expect": "size(observed) == 0"},
            {"expect": "int(observed.body) > 0"},
        ]
        checks.append({"http": f"{web.url}/away", "headers": {"Location": "/"}})
        probes = [{"name": f"p{at}", "http": web.url, "tokenEnv": "TOKEN"} | each for at, each in enumerate(checks)]
        shop = {"domain": "documents", "desired": {"paths": ["desired.json"]}, "probes": probes}
        shop["target"] = {"url": web.url, "get": "/all", "identity": {"path": "/id", "field": "id"}, "id": "one"}
        watch.plant(
            "verifier.yaml", HEADING | {"kind": "Project", "ledger": "ledger.db", "environments": {"shop": shop}}
        )
        watch("verify shop --bundle bundle.json", FORMATS, [1])
        watch("observe shop -o snapshot.json")
        watch("drift list")
        for probe in probes:
            watch(f"explain Probe/{probe['name']} shop")


def test_no_notice_completion_or_adoption_lets_a_secret_out(watch, monkeypatch):
    """Every secret drifts, and so does a plain value, which gives both something to carry."""
    metadata = {"name": "settings", "namespace": "shop", "uid": "1", "resourceVersion": "1"}
    login = made("Secret", "login", data={"word": base64.b64encode(THEIRS.encode()).decode()})
    live = [login | {"metadata": metadata | {"name": "login"}}, objects(THEIRS, "b")[1] | {"metadata": metadata}]
    watch.plant("app.json", json.dumps(objects(OURS), indent=2))
    watch.plant("dump.json", live)
    shop = {"desired": {"paths": ["app.json"]}, "observed": {"file": "dump.json"}, "scope": {"namespace": "shop"}}
    project = {"kind": "Project", "policies": ["policy.yaml"], "notify": [{"urlVariable": "CHANNEL"}]}
    watch.plant("verifier.yaml", HEADING | project | {"environments": {"shop": shop}})
    with webhook() as hook:
        monkeypatch.setenv("CHANNEL", hook.url)
        with serve_command() as (process, _):
            assert "mode" in hook.next()[1]
            process.terminate()
            log = process.stdout.read()
    watch.search("the notices", (json.dumps(hook.messages) + log).encode())
    assert TOKEN not in log

    offered = resource_names(None, "shop")
    assert "Secret/shop/login" in offered
    watch.search("the completions", " ".join(offered).encode())

    watch("fix shop --adopt --write", [None])
    adopted = json.loads(Path("app.json").read_text())
    assert adopted[1]["data"]["mode"] == "b"
    assert not [form for form in forms(THEIRS) if form in json.dumps(adopted).encode()]


def test_comparing_other_documents_names_their_domain(watch):
    watch.plant("a/a.json", {"kind": "Queue", "metadata": {"name": "orders"}})
    assert "--domain documents" in run("config", "compare", "a", "a").out


CHART = """\
apiVersion: v1
kind: ConfigMap
metadata: {name: made, namespace: {{ .Release.Namespace }}}
data: {line: "join {{ .Values.password }}", coded: {{ .Values.password | b64enc }}, mode: a}
"""


def flux(watch, controllers, namespace):
    """The cluster's Secret reaches a ConfigMap by substitution, and a chart by `valuesFrom`."""
    source = {"kind": "GitRepository", "name": "flux-system"}
    variables = {"substituteFrom": [{"kind": "Secret", "name": "values"}]}
    root = resource("Kustomization", "apps", namespace, path="./root", sourceRef=source, targetNamespace=namespace)
    root["spec"]["postBuild"] = variables
    values = [{"kind": "Secret", "name": "values", "valuesKey": "WORD", "targetPath": "password"}]
    chart = {"spec": {"chart": "./chart", "sourceRef": source}}
    release = resource("HelmRelease", "made", namespace, chart=chart, valuesFrom=values)
    frame = [resource("GitRepository", "flux-system", namespace, url=URL), root, release]
    watch.plant("root/all.yaml", yaml.safe_dump_all([*frame, made("ConfigMap", "web", data={"line": "join ${WORD}"})]))
    controllers.apply([placed(made("Secret", "values", stringData={"WORD": OURS}), namespace)], "kubectl")
    web = placed(made("ConfigMap", "web", data={"line": f"join {THEIRS}"}), namespace)
    controllers.reconcile(root, [*frame, web], commit())
    return {"flux": {"path": "root"}}


def argocd(watch, controllers, namespace):
    """An Application holds a credential among its inline values, and another deploys a Secret."""
    destination = {"name": "in-cluster", "namespace": namespace}
    inline = {"path": "chart", "repoURL": URL, "helm": {"valuesObject": {"password": OURS}}}
    chart = application(f"{namespace}-made", inline, namespace, destination=destination)
    plain = application(f"{namespace}-plain", {"path": "plain", "repoURL": URL}, namespace, destination=destination)
    watch.plant("root/all.yaml", yaml.safe_dump_all([chart, plain]))
    watch.plant("plain/all.yaml", yaml.safe_dump_all(objects(OURS)))
    controllers.apply([chart, plain], "kubectl")
    revision = commit()
    controllers.set_status(chart, sync={"status": "Synced", "revision": revision}, health={"status": "Healthy"})
    controllers.sync(plain, [placed(each, namespace) for each in objects(THEIRS, "b")], revision)
    return {"argocd": {"path": "root"}}


def placed(value, namespace):
    return value | {"metadata": value["metadata"] | {"namespace": namespace}}


@pytest.mark.parametrize("tool", [flux, argocd])
def test_no_application_lets_a_secret_out(watch, cluster, tool):
    require("git", "helm", "kustomize")
    namespace = f"marker-{uuid.uuid4().hex[:8]}"
    cluster.kubectl("create", "namespace", namespace)
    make_checkout()
    watch.plant("chart/Chart.yaml", {"apiVersion": "v2", "name": "made", "version": "1.0.0"})
    watch.plant("chart/templates/made.yaml", CHART)
    shop = {"desired": tool(watch, Controllers(cluster), namespace), "secretKeyFile": "secret.key"}
    uid = cluster.request("/api/v1/namespaces/kube-system")["metadata"]["uid"]
    shop["target"] = {"context": cluster.context, "kubeconfig": str(cluster.kubeconfig), "uid": uid}
    shop["scope"] = {"kinds": ["ConfigMap", "Secret"], "allNamespaces": False}
    project = HEADING | {"kind": "Project", "ledger": "ledger.db", "policies": ["policy.yaml"]}
    watch.plant("verifier.yaml", project | {"environments": {"shop": shop}})

    live = watch("verify shop --bundle bundle.json", ["json"], [1]).json
    assert open_evidence("bundle.json").replay().differences == []
    watch("observe shop -o snapshot.json", ["text"], [0])
    stored = watch("verify shop --observed snapshot.json", ["json"], [1]).json
    assert findings(stored) == findings(live)
    assert findings(live)["made"] == ["missing-live"]
    assert "configmaps" in watch("observe shop --role", [None], [0]).out
    watch("change plan shop --id first -o plan.json", ["text"], [0])
    for line in ("explain ConfigMap/made shop", "fix shop --revert", "fix shop --adopt"):
        watch(line, [None])
    watch(f"scan --context {cluster.context} --kubeconfig {cluster.kubeconfig} --namespace {namespace}", ["json"])
