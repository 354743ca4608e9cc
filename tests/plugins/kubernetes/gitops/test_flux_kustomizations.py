"""What a Kustomization's settings make of its folder. Each test states the objects that Flux would apply."""

import base64
from pathlib import Path

import pytest

from support.flux_repository import SOURCE, create, failure, findings, kustomization, settings, verified

pytestmark = pytest.mark.usefixtures("folder")

DISABLED = {"kustomize.toolkit.fluxcd.io/substitute": "disabled"}
CIPHER = "ENC[AES256_GCM,data:c2VjcmV0,iv:aXY=,tag:dGFn,type:str]"
SOPS = {"sops": {"mac": CIPHER, "version": "3.9.0"}}
DECRYPTION = {"provider": "sops"}


def declare(files, **spec):
    root = [SOURCE, kustomization(**spec)]
    create({"cluster/flux.yaml": root} | files)
    return root


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def pod(image):
    return {"apiVersion": "v1", "kind": "PodTemplate", "metadata": {"name": "web", "namespace": "shop"}} | {
        "template": {"spec": {"containers": [{"name": "web", "image": image}]}}
    }


def test_a_folder_without_a_kustomization_gives_its_manifests_and_is_not_written_to():
    root = declare(
        {
            "apps/a.yaml": settings("a"),
            "apps/deep/er/b.yml": settings("b"),
            "apps/c.json": settings("c"),
            "apps/built/kustomization.yaml": {"resources": ["d.yaml"]},
            "apps/built/d.yaml": settings("d"),
            "apps/built/unlisted.yaml": settings("unlisted"),
        }
    )
    before = sorted(Path("apps").rglob("*"))
    assert findings(*root, settings("a"), settings("b")) == [("d", "missing-live", None)]
    assert sorted(Path("apps").rglob("*")) == before


@pytest.mark.parametrize("files", [{"apps/README.md": "Nothing yet."}, {"apps/kustomization.yaml": "resources: []"}])
def test_a_folder_may_hold_no_object(files):
    assert findings(*declare(files)) == []


def test_the_namespace_and_the_affixes_replace_those_of_the_folder():
    own = {"resources": ["web.yaml"], "namespace": "own", "namePrefix": "own-"}
    files = {"apps/kustomization.yaml": own, "apps/web.yaml": settings()}
    root = declare(files, targetNamespace="live", namePrefix="a-", nameSuffix="-z")
    assert findings(*root, settings("a-web-z", "live")) == []


def test_common_metadata_wins_and_stays_out_of_templates():
    written = pod("web") | {"metadata": {"name": "web", "namespace": "shop", "labels": {"team": "old"}}}
    common = {"labels": {"team": "shop"}, "annotations": {"example.com/tier": "gold"}}
    root = declare({"apps/web.yaml": written}, commonMetadata=common)
    assert findings(*root, written | {"metadata": written["metadata"] | common}) == []
    assert len(findings(*root, written)) == 2


def test_components_come_before_patches_and_the_folders_patches_before_those_of_the_spec():
    def patch(key, value):
        return {"target": {"kind": "ConfigMap"}, "patch": f"- {{op: add, path: /data/{key}, value: {value}}}"}

    component = {"apiVersion": "kustomize.config.k8s.io/v1alpha1", "kind": "Component"}
    files = {
        "apps/kustomization.yaml": {"resources": ["web.yaml"], "patches": [patch("b", "own"), patch("c", "own")]},
        "apps/web.yaml": settings(a="plain"),
        "parts/tls/kustomization.yaml": component | {"patches": [patch("a", "part"), patch("b", "part")]},
    }
    components = ["../parts/tls", "../parts/absent"]
    root = declare(files, patches=[patch("c", "spec")], components=components, ignoreMissingComponents=True)
    assert findings(*root, settings(a="part", b="own", c="spec")) == []
    assert "parts/absent" in failure(*declare(files, components=components))


@pytest.mark.parametrize(
    ("image", "expected"),
    [({"newName": "mirror/web"}, "mirror/web:2"), ({"digest": "sha256:ab"}, "own/web@sha256:ab")],
)
def test_an_image_is_merged_into_that_of_the_folder(image, expected):
    own = {"resources": ["web.yaml"], "images": [{"name": "web", "newName": "own/web", "newTag": 2}]}
    root = declare({"apps/kustomization.yaml": own, "apps/web.yaml": pod("web:1")}, images=[{"name": "web", **image}])
    assert findings(*root, pod(expected)) == []


def test_build_metadata_names_the_file():
    root = declare({"apps/web.yaml": settings()}, buildMetadata=["originAnnotations"])
    origin = {"annotations": {"config.kubernetes.io/origin": "path: web.yaml\n"}}
    assert findings(*root, settings(metadata=origin)) == []
    assert len(findings(*root, settings())) == 1


def test_another_cluster_needs_no_files():
    report = verified(*declare({}, kubeConfig={"secretRef": {"name": "edge"}}))
    assert report and "flux-system/edge" in repr(report)


def test_later_variables_win_and_those_of_the_repository_win_over_the_cluster():
    first, second = settings("first", "flux-system", a="1", b="1", c="1"), settings("second", "flux-system", b="2\n")
    references = [{"kind": "ConfigMap", "name": name} for name in ("first", "second")]
    references.append({"kind": "Secret", "name": "absent", "optional": True})
    files = {"apps/web.yaml": settings(text="x${a}${b}${c}${d:=4}"), "cluster/first.yaml": first}
    root = declare(files, postBuild={"substituteFrom": references, "substitute": {"c": "3"}})
    assert findings(*root, first, second, settings(text="x1234")) == []
    edited = first | {"data": first["data"] | {"a": "9"}}
    assert {name for name, *_ in findings(*root, edited, second, settings(text="x9234"))} == {"first", "web"}
    assert "second, which does not exist" in failure(*root, first)


def test_a_kustomization_may_apply_its_own_variables():
    own = settings("own", "flux-system", app="web")
    post_build = {"substituteFrom": [{"kind": "ConfigMap", "name": "own"}]}
    root = declare({"apps/all.yaml": [own, settings("${app}")]}, postBuild=post_build)
    assert findings(*root, settings()) == [("own", "missing-live", None)]


@pytest.mark.parametrize(
    ("post_build", "metadata", "expected"),
    [
        ({"substitute": {}}, {}, "x${a:=b}"),
        ({"substituteStrategy": "Always"}, {}, "xb"),
        ({"substitute": {"a": "c"}}, {"labels": DISABLED}, "x${a:=b}"),
        ({"substitute": {"a": "c"}}, {"annotations": DISABLED}, "x${a:=b}"),
    ],
)
def test_when_nothing_is_substituted(post_build, metadata, expected):
    root = declare({"apps/web.yaml": settings(metadata=metadata, text="x${a:=b}")}, postBuild=post_build)
    assert findings(*root, settings(metadata=metadata, text=expected)) == []


def test_a_variable_takes_the_type_that_yaml_gives_its_text():
    root = declare({"apps/web.yaml": settings() | {"immutable": "${a}"}}, postBuild={"substitute": {"a": "true"}})
    assert findings(*root, settings() | {"immutable": True}) == []


@pytest.mark.parametrize(
    ("variables", "text", "said"), [({"a": "b"}, "${a.b}", "in ConfigMap web"), ({"a-b": "c"}, "${a}", "`a-b` cannot")]
)
def test_what_fails_in_flux_is_unknown(variables, text, said):
    assert said in failure(*declare({"apps/web.yaml": settings(text=text)}, postBuild={"substitute": variables}))


@pytest.mark.parametrize("field", ["data", "stringData"])
def test_only_the_encrypted_values_of_a_secret_are_unknown(field):
    secret = settings(kind="Secret", plain=encoded("known"))
    written = secret | SOPS | {field: secret.get(field, {}) | {"token": CIPHER}}
    root = declare({"apps/web.yaml": written}, decryption=DECRYPTION)
    live = settings(kind="Secret", plain=encoded("known"), token=encoded("anything"))
    assert findings(*root, live) == [("web", "not-comparable", "$.data.token")]
    edited = settings(kind="Secret", plain=encoded("edited"), extra=encoded("more"))
    assert sorted(code for _, code, _ in findings(*root, edited)) == ["added", "changed", "removed"]


def test_another_kind_is_decrypted_only_if_the_kustomization_says_so():
    written = {"apiVersion": "example.com/v1", "kind": "Vault", "metadata": {"name": "web", "namespace": "shop"}}
    files = {"apps/web.yaml": written | {"spec": {"a": CIPHER}} | SOPS}
    root = declare(files, decryption=DECRYPTION)
    assert findings(*root, written | {"spec": {"a": "clear"}}) == [("web", "not-comparable", "$.spec.a")]
    assert findings(*declare(files), files["apps/web.yaml"]) == []


def test_variables_of_an_encrypted_secret_come_from_the_cluster_and_stay_sealed():
    secret = settings("hidden", "flux-system", "Secret", host=CIPHER)
    files = {"cluster/hidden.yaml": secret | SOPS, "apps/web.yaml": settings(link="to ${host}")}
    root = declare(files, postBuild={"substituteFrom": [{"kind": "Secret", "name": "hidden"}]})
    root.append(secret | {"data": {"host": encoded("quiet-harbour")}})
    assert findings(*root, settings(link="to quiet-harbour")) == [("hidden", "not-comparable", "$.data.host")]
    report = verified(*root, settings(link="by quiet-harbour"))
    assert report.verdict.value == "drift" and "quiet-harbour" not in repr(report)


def test_a_secret_that_is_generated_from_encrypted_files_has_the_name_in_the_inventory():
    def user(name):
        template = pod("web")
        template["template"]["spec"]["imagePullSecrets"] = [{"name": name}]
        return template

    generator = {"name": "keys", "namespace": "shop", "envs": ["keys.env"], "files": ["keys.yaml"]}
    files = {
        "apps/kustomization.yaml": {"resources": ["web.yaml"], "secretGenerator": [generator]},
        "apps/web.yaml": user("keys"),
        "apps/keys.env": f"TOKEN={CIPHER}\nsops_version=3.9.0\nsops_mac={CIPHER}\n",
        "apps/keys.yaml": {"token": CIPHER} | SOPS,
    }
    source, apps = declare(files, decryption=DECRYPTION)
    secret = settings("keys-bcdfghkmt2", kind="Secret", **{"TOKEN": encoded("a"), "keys.yaml": encoded("b")})
    live = [source, secret | {"type": "Opaque"}, user("keys-bcdfghkmt2")]
    listed = apps | {"status": {"inventory": {"entries": [{"id": "shop_keys-bcdfghkmt2__Secret", "v": "v1"}]}}}
    assert [each[:2] for each in findings(*live, listed)] == [("keys-bcdfghkmt2", "not-comparable")] * 2
    assert verified(*live, apps).verdict.value == "unknown"


def test_a_variable_that_is_not_set_leaves_an_empty_text():
    def with_all(text):
        return settings(metadata={"labels": {"a": text}, "annotations": {"example.com/a": text}}, a=text)

    root = declare({"apps/web.yaml": with_all("${unset}")}, postBuild={"substitute": {"a": "b"}})
    assert findings(*root, with_all("")) == []


def test_an_object_whose_name_is_a_variable_cites_its_own_lines():
    root = declare({"apps/all.yaml": [settings("web"), settings("${a}")]}, postBuild={"substitute": {"a": "web-2"}})
    (finding,) = verified(*root, settings()).all_findings()
    assert (finding.file, finding.line) == ("apps/all.yaml", 8)
