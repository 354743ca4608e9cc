"""Plans between two revisions. Nothing here has a cluster, a ledger or a key that it could use."""

import json
from pathlib import Path

import pytest

from support import changes, flux_repository
from support.cli import run
from support.flux_repository import SOURCE, URL, kustomization, settings, write
from support.gitops import resource
from support.programs import require
from verifier.formats.envelope import content_digest

OLD, NEW = "first-Zq81-Kv7w-p0Xm", "second-Hh42-Lm9x-t7Qa"
UNREACHABLE = {"target": {"context": "prod", "kubeconfig": "absent"}, "secretKeyFile": "absent.key"}


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    require("git")
    (tmp_path / "fleet").mkdir()
    monkeypatch.chdir(tmp_path / "fleet")
    changes.git("init", "--quiet")
    changes.git("config", "remote.origin.url", URL)


def project(desired, **more):
    environments = {"prod": {"desired": desired, **(more or UNREACHABLE)}}
    write({"verifier.yaml": {"apiVersion": "verifier/v1", "kind": "Project", "environments": environments}})


def shop(image="web:1", app="web", size="1Gi", password=OLD, extra="old"):
    def named(version, kind, name, **more):
        return {"apiVersion": version, "kind": kind, "metadata": {"name": name, "namespace": "shop"}, **more}

    def deployment(name, image, app):
        pod = {"metadata": {"labels": {"app": app}}, "spec": {"containers": [{"name": "main", "image": image}]}}
        return named("apps/v1", "Deployment", name, spec={"selector": {"matchLabels": {"app": app}}, "template": pod})

    return [
        deployment("web", image, "web"),
        deployment("api", "api:1", app),
        named("v1", "PersistentVolumeClaim", "data", spec={"resources": {"requests": {"storage": size}}}),
        named("v1", "Secret", "login", stringData={"password": password}),
        settings(extra),
    ]


def plan(*flags, code=0):
    result = run("change", "plan", "--from", "HEAD~", "--to", "HEAD", *flags)
    assert result.code == code, result.out + result.err
    assert OLD not in result.out + result.err and NEW not in result.out + result.err
    return result


def two_versions(file, first, second):
    for content in (first, second):
        write({file: content})
        changes.commit()


ARGO = {"repoURL": URL, "path": "apps", "targetRevision": "HEAD"}
HERE = {"server": "https://kubernetes.default.svc", "namespace": "shop"}
APPLICATION = resource("Application", "shop", "argocd", project="default", source=ARGO, destination=HERE)
CHART = {"apiVersion": "v2", "name": "shop", "version": "1.0.0"}
SOURCES = {
    "paths": (["apps"], {}),
    "helm": ({"chart": "apps", "release": "shop"}, {"apps/Chart.yaml": CHART}),
    "kustomize": ("apps", {"apps/kustomization.yaml": {"resources": ["templates/shop.yaml"]}}),
    "flux": ({"path": "cluster"}, {"cluster/apps.yaml": [SOURCE, kustomization()]}),
    "argocd": ({"path": "cluster"}, {"cluster/apps.yaml": APPLICATION}),
}


@pytest.mark.parametrize("source", SOURCES)
def test_what_changes_restarts_is_replaced_and_cannot_be_undone(source):
    require("helm", "kustomize")
    project({source: SOURCES[source][0]})
    write(SOURCES[source][1])
    file = "apps/shop.yaml" if source == "argocd" else "apps/templates/shop.yaml"
    two_versions(file, shop(), shop("web:2", "api", "2Gi", NEW, "new"))
    found = plan("--format", "json").json
    assert {(each["action"], each["resource"].rpartition("/")[2], each["cost"]) for each in found["changes"]} == {
        ("update", "web", "restart"),
        ("update", "api", "replace"),
        ("update", "data", "in-place"),
        ("update", "login", None),
        ("create", "new", None),
        ("remove", "old", None),
    }
    assert sorted(each["code"] for each in found["obstacles"]) == ["grown-volume", "immutable-field"]
    assert (found["risk"], found["after"]["commit"]) == ("high", changes.git("rev-parse", "HEAD"))
    assert changes.git("status", "--porcelain") == ""


def test_the_text_and_the_comment():
    project({"paths": ["apps"]})
    two_versions("apps/shop.yaml", shop(), shop("web:2`@all", size="2Gi", password=NEW))
    assert '"web:1" -> "web:2`@all"' in plan().out
    comment = plan("--format", "markdown").out
    assert comment.startswith("### Plan for `prod`: 3 to update; risk high\n")
    assert "**Restarted**\n\n- `Deployment.apps/shop/web`" in comment and "cannot shrink from 2Gi to 1Gi" in comment
    assert "no changes" in run("change", "plan", "--from", "HEAD").out


def test_a_large_change_fits_a_comment():
    project({"paths": ["apps"]})
    two_versions(
        "apps/all.yaml", *([settings(f"n{n}", **dict.fromkeys("abc", x * 90)) for n in range(120)] for x in "xy")
    )
    comment = plan("--format", "markdown").out
    assert len(comment.encode()) < 65_000 and "Left out to fit a comment" in comment


@pytest.mark.parametrize("order", [1, -1])
def test_a_value_that_moves_into_or_out_of_a_secret_is_not_shown(order):
    project({"paths": ["apps"]})
    two_versions("apps/shop.yaml", *[[settings(motd=OLD)], [settings(motd="hello"), shop()[3]]][::order])
    assert "$.data.motd" in plan().out


def test_all_of_a_new_environment_is_created():
    project({"paths": ["apps"]})
    text = Path("verifier.yaml").read_text()
    write({"apps/shop.yaml": shop()})
    two_versions("verifier.yaml", text.replace("prod:", "staging:"), text)
    assert "5 to create; risk low" in plan().out


def test_an_application_that_does_not_render_is_not_taken_for_removed():
    flux_repository.create({"apps/shop.yaml": shop()})
    two_versions("cluster/apps.yaml", [SOURCE, kustomization()], [SOURCE, kustomization(path="./aps")])
    found = plan("--format", "json", code=3).json
    assert [each["action"] for each in found["changes"]] == ["update"]
    assert "cannot be rendered" in found["unknown"][0]["message"] and len(found["unknown"]) == 6


def test_another_checkout_beside_the_repository_is_found():
    other = resource("GitRepository", "flux-system", "flux-system", url="https://git.example/apps", interval="1m")
    write({"../other/apps/web.yaml": settings()})
    flux_repository.create({}, {"https://git.example/apps": "../other"})
    two_versions("cluster/apps.yaml", [other, kustomization()], [other, kustomization(targetNamespace="new")])
    assert ("create", "ConfigMap/new/web") in changes.changed(plan("--format", "json").json)


def test_a_compose_project_keeps_its_name_and_its_mounts():
    require("docker-compose")
    project({"paths": ["compose.yaml"]}, domain="compose")
    web = {"image": "web:1", "volumes": ["./:/src"]}
    two_versions("compose.yaml", *({"services": {"web": web | {"environment": {"KEY": each}}}} for each in (OLD, NEW)))
    found = plan("--format", "json").json
    (change,) = found["changes"]
    assert (change["resource"], change["cost"], found["obstacles"]) == ("Service/fleet/web", "replace", [])
    assert [each["path"] for each in change["differences"]] == ["$.environment.KEY"]
    two_versions("compose.yaml", *({"services": {"web": web | {"pull_policy": each}}} for each in ("never", "always")))
    assert '$.services.web.pull_policy: "never" -> "always"' in plan().out


def test_a_secret_that_is_not_here_is_in_doubt_only_if_its_reference_changes():
    project({"paths": ["user.yaml"]}, domain="documents")
    user = {"kind": "User", "name": "orders", "hash": "${env:NOT_SET_HERE}"}
    two_versions("user.yaml", user, user | {"tags": ["reader"]})
    assert changes.changed(plan("--format", "json").json) == {("update", "User/orders")}
    two_versions("user.yaml", user, user | {"hash": "${env:NOR_THIS}"})
    assert "User/orders $.hash" in plan(code=3).out


def test_it_cannot_be_approved_or_run_even_as_a_whole_plan():
    project({"paths": ["apps"]})
    two_versions("apps/shop.yaml", shop(), shop("web:2"))
    plan("-o", "preview.json")
    changes.prepare("prod")
    preview = json.loads(Path("preview.json").read_text())
    version = {"objects": [], "details": {}, "binding": None}
    whole = {key: preview[key] for key in ("environment", "domain", "intent", "risk", "changes", "warnings")}
    whole |= dict.fromkeys(("tenant", "window", "executor", "policiesDigest", "rollback"))
    whole |= {"format": "verifier.plan/v1", "id": "edited", "createdAt": "2030-01-01T00:00:00Z", "version": version}
    whole |= {"target": {}, "identity": {}, "renderDigest": "", "secretsBound": False, "verdictBefore": "drift"}
    whole |= {"revisions": {"before": None, "after": {"renderDigest": "", "sources": []}}, "prerequisites": []}
    whole |= {"rollbackNeeds": {"plan": None, "secrets": [], "obstacles": []}}
    Path("edited.json").write_text(json.dumps(whole | {"digest": content_digest(whole)}))
    for file, why in (("preview.json", "cannot be approved or run"), ("edited.json", "no plan edited")):
        approval = run("change", "approve", file, "--key=approver", "--role=release-manager", "--expires=1h", "--yes")
        for result in (approval, run("change", "run", file, "--", "touch", "ran")):
            assert result.code == 2 and why in result.out, result.out
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--from", "nowhere"], "git cannot read the revision `nowhere`"),
        (["--from", ""], "git cannot read the revision"),
        (["--from", "HEAD", "--id", "x"], "--id does not go with --from"),
        (["--to", "HEAD", "-o", "plan.json"], "go with --from"),
        (["--from", "HEAD", "-o", "verifier.yaml"], "verifier.yaml"),
        ([], "a plan needs a file"),
    ],
)
def test_mistakes_are_refused(flags, words):
    project({"paths": ["apps"]})
    two_versions("apps/shop.yaml", shop(), shop())
    result = run("change", "plan", *flags)
    assert result.code == 2 and words in result.out
