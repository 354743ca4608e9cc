"""Which files a Kustomization gets from its source, and what applies to the root."""

from pathlib import Path

import pytest

from support.flux_repository import SOURCE, URL, create, failure, findings, kustomization, settings, verified, write
from support.gitops import flux_labels, marked, resource

pytestmark = pytest.mark.usefixtures("folder")

OTHER = "https://git.example/shop/other"
PATCHES = [{"target": {"kind": "ConfigMap"}, "patch": "- {op: add, path: /data/a, value: patched}"}]


def source(**spec):
    return SOURCE | {"spec": SOURCE["spec"] | spec}


def declared(files, *root, repositories=None):
    """The names of the objects that are missing from a cluster with just the root's."""
    create({"cluster/flux.yaml": list(root)} | files, repositories)
    found = findings(*root)
    assert {code for _, code, _ in found} <= {"missing-live"}, found
    return {name for name, *_ in found}


def named(*paths):
    return {path: settings(Path(path).stem.strip(".")) for path in paths}


@pytest.mark.parametrize(
    ("ignore_files", "ignore", "expected"),
    [
        ({}, "", "a b c"),
        ({".sourceignore": "# Only a comment\n"}, "", "a b c"),
        ({"far/away/.sourceignore": "x\n"}, "", "a b c sops"),
        ({".sourceignore": "/*\r\n!/cluster/\r\n!/apps/one/\r\n"}, "", "b c"),
        ({".sourceignore": "one/\n", "apps/one/.sourceignore": "!/b.yaml\n"}, "", "a b sops"),
        ({".sourceignore": "*.yaml\n!flux.yaml"}, "!apps/**/c.yaml", "c"),
        ({".gitignore": "two/\n"}, "", "a b"),
    ],
)
def test_what_is_ignored(ignore_files, ignore, expected):
    files = named("apps/a.yaml", "apps/one/b.yaml", "apps/one/two/c.yaml", "apps/.sops.yaml") | ignore_files
    assert declared(files, source(ignore=ignore), kustomization()) == set(expected.split())


def test_an_ignored_file_is_missing_for_a_kustomization_that_names_it():
    files = named("apps/a.yaml") | {"apps/kustomization.yaml": {"resources": ["a.yaml"]}, ".sourceignore": "a.yaml"}
    create(files | {"cluster/flux.yaml": [SOURCE, kustomization()]})
    assert "apps/a.yaml, which is not in the source" in failure(SOURCE, kustomization())


def test_links_are_no_part_of_a_source():
    write(named("apps/a.yaml", "elsewhere/b.yaml"))
    Path("apps/b.yaml").symlink_to("../elsewhere/b.yaml")
    Path("apps/loop").symlink_to("..")
    assert declared({}, SOURCE, kustomization()) == {"a"}


def test_includes_are_laid_over_a_sparse_checkout():
    include = [{"repository": {"name": "other"}, "fromPath": "deploy", "toPath": "apps/more/other"}]
    root = source(include=include, sparseCheckout=["cluster", "./apps/kept"]), kustomization()
    other = resource("GitRepository", "other", "flux-system", url=OTHER, ignore="e.yaml")
    files = named("apps/kept/a.yaml", "apps/b.yaml", "other/c.yaml", "other/deploy/d.yaml", "other/deploy/e.yaml")
    assert declared(files, *root, other, repositories={OTHER: "other"}) == {"a", "d"}


@pytest.mark.parametrize(
    ("kind", "spec", "url"),
    [
        ("GitRepository", {"url": OTHER}, OTHER),
        ("OCIRepository", {"url": "oci://registry.example/shop"}, "oci://registry.example/shop"),
        ("Bucket", {"endpoint": "store.example", "bucketName": "shop"}, "s3://store.example/shop"),
    ],
)
def test_another_source_needs_its_folder(kind, spec, url):
    other = SOURCE | {"kind": kind, "metadata": {"name": "other", "namespace": "sources"}, "spec": spec}
    root = other, kustomization(path="/", sourceRef={"kind": kind, "name": "other", "namespace": "sources"})
    assert declared(named("other/a.yaml"), *root, repositories={url: "other"}) == {"a"}
    create({})
    assert f"no checkout of {url}" in failure(*root)


def test_a_remote_base_comes_from_its_folder():
    files = named("other/base/a.yaml") | {"other/base/kustomization.yaml": {"resources": ["a.yaml"]}}
    files["apps/kustomization.yaml"] = {"resources": [f"{OTHER}.git//base?ref=v1"]}
    assert declared(files, SOURCE, kustomization(), repositories={OTHER: "other"}) == {"a"}


@pytest.mark.parametrize(
    ("root", "said"),
    [
        ([SOURCE, kustomization(path="../apps")], "leaves the checkout"),
        ([SOURCE, kustomization(path="typo")], "`typo` is not in the source"),
        ([SOURCE, kustomization(components=["../../part"])], "leaves the checkout"),
        ([kustomization(sourceRef={"kind": "GitRepository", "name": "typo"})], "neither in the repository nor"),
        ([kustomization(sourceRef={"kind": "ExternalArtifact", "name": "apps"})], "no ArtifactGenerator"),
        ([source(include=[{"repository": {"name": "flux-system"}}]), kustomization()], "includes itself"),
    ],
)
def test_a_mistake_makes_the_kustomization_unknown(root, said):
    create(named("apps/a.yaml") | {"cluster/flux.yaml": root})
    assert said in failure(*root)


@pytest.mark.parametrize(
    ("copies", "path", "expected"),
    [
        ([{"from": "@git/apps/**", "to": "@artifact/x/"}], "x/one", "b c"),
        ([{"from": "@git/apps/one/", "to": "@artifact/", "exclude": ["two"]}], "one", "b"),
        ([{"from": "@git/apps/**", "to": "@artifact/", "exclude": ["**/{a,c}.yaml"]}], ".", "b"),
        ([{"from": "@git/apps/*.yaml", "to": "@artifact/"}], "apps", "a"),
        ([{"from": f"@git/apps/{file}", "to": "@artifact/x.yaml"} for file in ("a.yaml", "one/b.yaml")], ".", "b"),
    ],
)
def test_a_generated_artifact_holds_what_is_copied_into_it(copies, path, expected):
    files = named("apps/a.yaml", "apps/one/b.yaml", "apps/one/two/c.yaml")
    assert declared(files, *generating(copies, path)) == set(expected.split())


def test_a_generated_artifact_may_merge_two_files():
    copies = [{"from": f"@git/{name}.yaml", "to": "@artifact/web.yaml", "strategy": "Merge"} for name in "ab"]
    root = generating(copies, ".")
    create({"cluster/flux.yaml": root, "a.yaml": settings(a="1", b="1"), "b.yaml": {"data": {"b": "2"}}})
    assert findings(*root, settings(a="1", b="2")) == []


def generating(copies, path):
    spec = {"sources": [{"alias": "git", "kind": "GitRepository", "name": "flux-system"}]}
    generator = SOURCE | {"apiVersion": "source.extensions.fluxcd.io/v1beta1", "kind": "ArtifactGenerator"}
    generator["spec"] = spec | {"artifacts": [{"name": "apps", "copy": copies}]}
    apps = kustomization(path=path, sourceRef={"kind": "ExternalArtifact", "name": "apps"})
    return [SOURCE, generator, apps]


def test_the_spec_of_a_declared_root_applies_to_its_folder():
    post_build = {"substituteFrom": [{"kind": "ConfigMap", "name": "names"}]}
    own = kustomization("flux-system", path="./cluster", patches=PATCHES, postBuild=post_build)
    names = settings("names", "flux-system", app="apps")
    files = {"cluster/flux-system/sync.yaml": [SOURCE, own, names], "apps/web.yaml": settings()}
    create(files | {"cluster/apps.yaml": kustomization("${app}", path="./${app}")})
    patched = settings("names", "flux-system", app="apps", a="patched")
    assert findings(SOURCE, own, patched, kustomization()) == [("web", "missing-live", None)]


def test_a_root_that_is_only_in_the_cluster_gives_variables_and_claims_objects_but_patches_nothing():
    create({"cluster/web.yaml": settings(a="${a}")})
    live = kustomization("flux-system", path="cluster", patches=PATCHES, postBuild={"substitute": {"a": "b"}})
    assert findings(SOURCE, live, settings(a="b")) == []
    assert findings(SOURCE, live, settings(a="patched")) == [("web", "changed", "$.data.a")]
    left = marked(settings("left"), flux_labels(live))
    assert findings(SOURCE, live, marked(settings(a="b"), flux_labels(live)), left) == [("left", "orphan-live", None)]


def test_the_patches_of_a_declared_flux_instance_shape_the_root():
    patch = {
        "target": {"kind": "Kustomization"},
        "patch": "- {op: add, path: /spec/postBuild, value: {substitute: {a: b}}}",
    }
    spec = {"sync": {"kind": "GitRepository", "url": URL, "path": "cluster"}, "kustomize": {"patches": [patch]}}
    instance = {"apiVersion": "fluxcd.controlplane.io/v1", "kind": "FluxInstance", "spec": spec}
    instance["metadata"] = {"name": "flux", "namespace": "flux-system"}
    create({"cluster/all.yaml": [instance, settings(a="${a}")]})
    assert findings(instance, settings(a="b")) == []


def test_the_roots_source_is_the_checkout_where_nothing_describes_it():
    assert declared(named("apps/a.yaml"), kustomization()) == {"a"}


@pytest.mark.parametrize("content", ["# Nothing yet\n", "replicas: 2\n"])
def test_a_root_without_objects_is_never_converged(content):
    create({"cluster/a.yaml": content})
    assert verified(settings()).verdict.value in ("refused", "unknown")


def test_the_project_file_is_no_manifest():
    create({"cluster/flux.yaml": [SOURCE, kustomization("flux-system", path="./")], ".sourceignore": "*.json"})
    assert findings(SOURCE, kustomization("flux-system", path="./")) == []
