"""`fix --adopt` under Flux and Argo CD, against a dump that holds just what is declared."""

import json
from pathlib import Path

import pytest
import yaml

from support import argo_cd, flux_repository
from support.adoption import WEB, adopt, go_live, write
from support.gitops import resource
from support.programs import require
from verifier.run.options import Options, request_for
from verifier.run.run import offline_run

pytestmark = pytest.mark.usefixtures("folder")
OBSERVED = {"observed": {"file": "live.json", "complete": True}}
CHART = {
    "chart/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
    "chart/values.yaml": "replicas: 1\nlevel: info\n",
    "chart/templates/web.yaml": WEB.replace("replicas: 2", "replicas: {{ .Values.replicas }}").replace(
        "=info", "={{ .Values.level }}"
    ),
}


def scale(spec, *_):
    spec["replicas"] = 5


def scale_and_quieten(spec, web, _):
    spec["replicas"], web["args"][1] = 5, "--level=warn"


def adopted(edit, count=1):
    Path("live.json").write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": []}))
    declaration = offline_run(request_for(Options(environment="prod"))).declaration
    go_live([each.value for each in declaration.entries if each.id.kind != "Secret"], edit)
    shown, changed = adopt("prod")
    assert shown.err.count("adopted: ") == count, shown.err
    return shown, changed


def flux(files, **spec):
    flux_repository.create(
        {"cluster/all.yaml": [flux_repository.SOURCE, flux_repository.kustomization(**spec)]}, **OBSERVED
    )
    flux_repository.write(files)


def argo(folder, files, source):
    repository = argo_cd.Repository(folder)
    repository.configure(**OBSERVED)
    repository.write("argocd/web.yaml", argo_cd.application(source=source))
    write(files)


def test_a_plain_manifest_under_flux_is_edited():
    flux({"apps/shop/web.yaml": WEB})
    assert adopted(scale)[1] == {"apps/shop/web.yaml": WEB.replace("2  #", "5  #")}


def test_a_patch_of_the_flux_kustomization_is_edited_where_it_sets_the_field():
    patch = "- op: replace\n  path: /spec/replicas\n  value: 3\n"
    flux({"apps/web.yaml": WEB}, patches=[{"target": {"kind": "Deployment"}, "patch": patch}])
    shown, changed = adopted(scale)
    assert list(changed) == ["cluster/all.yaml"]
    assert "Kustomization/flux-system/apps holds the new value" in shown.err


def test_the_values_of_a_helm_release_are_patched_in_its_overlay():
    require("helm")
    source = {"kind": "GitRepository", "name": "flux-system", "namespace": "flux-system"}
    release = resource("HelmRelease", "web", "shop", chart={"spec": {"chart": "chart", "sourceRef": source}})
    base = {"base/web.yaml": release, "base/kustomization.yaml": "resources: [web.yaml]\n"}
    flux(CHART | base | {"apps/kustomization.yaml": "resources: [../base]\n"})
    _, changed = adopted(scale_and_quieten, 2)
    assert list(changed) == ["apps/kustomization.yaml"]
    (patch,) = yaml.safe_load(changed["apps/kustomization.yaml"])["patches"]
    assert yaml.safe_load(patch["patch"])["spec"] == {"values": {"replicas": 5, "level": "warn"}}


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"values": "# Ours.\nreplicas: 2\n"}, {"values": "# Ours.\nreplicas: 5\n"}),
        ({"parameters": [{"name": "replicas", "value": "2"}]}, {"parameters": [{"name": "replicas", "value": "5"}]}),
        (None, {"valuesObject": {"replicas": 5}}),
    ],
)
def test_the_values_of_an_application_are_edited(folder, given, expected):
    require("helm")
    argo(folder, CHART, {"path": "chart"} | ({"helm": given} if given else {}))
    _, changed = adopted(scale)
    assert list(changed) == ["argocd/web.yaml"]
    assert yaml.safe_load(changed["argocd/web.yaml"])["spec"]["source"]["helm"] == expected


def test_the_values_file_of_an_application_is_edited(folder):
    require("helm")
    argo(folder, CHART | {"chart/prod.yaml": "level: warn\n"}, {"path": "chart", "helm": {"valueFiles": ["prod.yaml"]}})
    assert adopted(scale)[1] == {"chart/prod.yaml": "level: warn\nreplicas: 5\n"}


def test_an_image_that_the_application_overrides_is_edited_there(folder):
    require("kustomize")
    files = {"web/web.yaml": WEB, "web/kustomization.yaml": "resources: [web.yaml]\n"}
    argo(folder, files, {"kustomize": {"images": ["shop/web:2"]}})
    _, changed = adopted(lambda spec, web, _: web.update(image="shop/web:3"))
    assert "- shop/web:3\n" in changed.pop("argocd/web.yaml")
    assert not changed


def test_the_right_one_of_several_sources_is_edited(folder):
    require("helm")
    argo(folder, CHART, None)
    sources = [{"repoURL": argo_cd.URL, "ref": "own"}, {"repoURL": argo_cd.URL, "path": "chart"}]
    write({"argocd/web.yaml": yaml.safe_dump(argo_cd.application(sources=sources))})
    edited = yaml.safe_load(adopted(scale)[1]["argocd/web.yaml"])["spec"]["sources"]
    assert edited == [sources[0], sources[1] | {"helm": {"valuesObject": {"replicas": 5}}}]


def test_values_from_a_secret_stay_where_they_are():
    require("helm")
    source = {"kind": "GitRepository", "name": "flux-system", "namespace": "flux-system"}
    spec = {"chart": {"spec": {"chart": "chart", "sourceRef": source}}, "valuesFrom": [{"kind": "Secret", "name": "s"}]}
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s", "namespace": "shop"}}
    secret["stringData"] = {"values.yaml": "other: Xk93kQ-hunter2\n"}
    flux(CHART | {"apps/web.yaml": [resource("HelmRelease", "web", "shop", **spec), secret]})
    shown, changed = adopted(scale)
    assert "hunter2" not in shown.out + shown.err
    assert next(yaml.safe_load_all(changed["apps/web.yaml"]))["spec"]["values"] == {"replicas": 5}
