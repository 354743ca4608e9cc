import copy
import json
import time
from urllib.error import HTTPError

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from support.control_plane import PROGRAMS, ControlPlane
from support.programs import require
from verifier.plugin import ABSENT
from verifier_kubernetes.schemas.catalog import Catalog, Kind
from verifier_kubernetes.schemas.openapi import trim_openapi
from verifier_kubernetes.schemas.spellings import SPELLINGS

GROUP = "catalog.example.com"
CRD = yaml.safe_load(r"""
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: kilns.catalog.example.com}
spec:
  group: catalog.example.com
  names: {kind: Kiln, plural: kilns}
  scope: Namespaced
  versions:
    - {name: v1beta1, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}}
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              description: A long text
              properties:
                description: {type: string}
                note: {type: string, nullable: true}
                port: {x-kubernetes-int-or-string: true}
                size:
                  x-kubernetes-int-or-string: true
                  pattern: ^[0-9]+(([KMGTPE]i)|[numkMGTPE])?$
                tags: {type: array, items: {type: string}, x-kubernetes-list-type: set}
                shelves:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items: {type: object, required: [name], properties: {name: {type: string}}}
                cooling: {type: object, default: {}, properties: {hours: {type: integer, default: 0}}}
                glazes: {type: object, additionalProperties: {type: string}}
                coats: {type: object, additionalProperties: {type: integer, default: 1}}
                extra: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {known: {type: string}}}
                job:
                  type: object
                  x-kubernetes-embedded-resource: true
                  properties: {apiVersion: {type: string}, kind: {type: string}}
""")


def at(schema, path):
    for step in path.split("."):
        schema = schema.items if step == "[]" else schema.values if step == "*" else schema.fields[step]
    return schema


def builtin(group, kind, path, version="v1"):
    return at(Catalog().schema(group, version, kind), path)


def catalog_with(crd):
    catalog = Catalog()
    catalog.add_crd(crd)
    return catalog


def described(schema):
    """Everything in a schema, as comparable data. Built-in types are shared, so their name is enough."""
    if schema is None or schema.closed:
        return schema and schema.name
    return (
        {name: described(field) for name, field in schema.fields.items()},
        [described(schema.items), described(schema.values), schema.keys, schema.unordered, schema.spelling],
        [schema.null_is_absent, schema.empty_is_absent, schema.zero, schema.default],
    )


def test_built_in_kinds():
    catalog = Catalog()
    assert catalog.kind("apps", "Deployment") == Kind("apps", "Deployment", "deployments", True, True, True)
    assert catalog.kind("", "Namespace") == Kind("", "Namespace", "namespaces", False, True, True)
    assert not catalog.kind("", "ConfigMap").has_status
    assert catalog.kind("", "Deployment") is None


def test_built_in_fields():
    container = builtin("", "Pod", "spec.containers.[]")
    assert (container.name, container.closed) == ("io.k8s.api.core.v1.Container", True)
    assert container.fields is builtin("apps", "Deployment", "spec.template.spec.initContainers.[]").fields
    assert at(container, "ports").keys == ("containerPort", "protocol")
    assert at(container, "ports.[].protocol").default == "TCP"
    assert at(container, "name").default is ABSENT
    assert at(container, "resources.limits.*").spelling == "milliquantity"
    assert at(container, "livenessProbe.httpGet.port").spelling is None
    assert at(container, "env.[].valueFrom.resourceFieldRef.divisor").default == "0"
    assert (at(container, "args").keys, at(container, "args").unordered) == ((), False)
    assert builtin("", "Pod", "metadata.finalizers").unordered
    assert builtin("", "Secret", "data.*").spelling == "base64"
    value = builtin("", "ConfigMap", "data.*")
    assert (value.zero, value.null_is_absent, value.empty_is_absent) == ("", False, False)


def test_a_crd_s_own_schema_is_typed_at_any_depth():
    root = builtin("apiextensions.k8s.io", "CustomResourceDefinition", "spec.versions.[].schema.openAPIV3Schema")
    assert at(root, "properties.*.items.additionalProperties").fields is root.fields
    assert not at(root, "default").empty_is_absent


def test_every_built_in_schema_builds_with_known_spellings():
    catalog = Catalog()
    waiting, seen = [catalog.schema(kind.group, "v1", kind.kind) for kind in catalog.kinds()], set()
    while waiting:
        if (schema := waiting.pop()) and schema not in seen:
            seen.add(schema)
            waiting += [*schema.fields.values(), schema.items, schema.values]
    assert {schema.spelling for schema in seen} == {None, *SPELLINGS} - {"duration"}


@pytest.mark.parametrize(("version", "used"), [("v1", "v1"), ("v2beta2", "v2"), ("v3", "v2"), ("latest", "v1")])
def test_an_unknown_version_falls_back_on_the_closest(version, used):
    schema = Catalog().schema("autoscaling", version, "HorizontalPodAutoscaler")
    assert schema.name == f"io.k8s.api.autoscaling.{used}.HorizontalPodAutoscaler"


def test_of_an_unknown_kind_only_the_metadata_is_known():
    schema = Catalog().schema(GROUP, "v1", "Kiln")
    assert (list(schema.fields), schema.closed) == (["metadata"], False)
    assert at(schema, "metadata.labels").empty_is_absent


def test_a_crd_gives_scope_and_schema():
    catalog = catalog_with(CRD)
    assert catalog.kind(GROUP, "Kiln") == Kind(GROUP, "Kiln", "kilns", True, True, False)
    assert catalog.kind(GROUP, "Kiln") in catalog.kinds()
    assert not catalog.kind(GROUP, "Kiln", "v1beta1").has_status
    assert Catalog().kind(GROUP, "Kiln") is None
    spec = at(catalog.schema(GROUP, "v1", "Kiln"), "spec")
    assert (at(spec, "shelves").keys, at(spec, "tags").unordered) == (("name",), True)
    assert (at(spec, "size").spelling, at(spec, "port").spelling) == ("quantity", None)
    assert at(spec, "job.metadata").name.endswith(".ObjectMeta")
    assert not spec.closed
    assert not any(field.empty_is_absent for field in spec.fields.values())


def test_a_later_crd_replaces_an_earlier_one():
    catalog = catalog_with(CRD)
    assert catalog.schema(GROUP, "v1", "Kiln") is catalog.schema(GROUP, "v1", "Kiln")
    catalog.add_crd({"spec": CRD["spec"] | {"scope": "Cluster", "versions": [{"name": "v1"}]}})
    assert not catalog.kind(GROUP, "Kiln").namespaced
    assert "spec" not in catalog.schema(GROUP, "v1", "Kiln").fields


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@given(data=st.data(), junk=st.sampled_from([None, True, 7, "x", [], {}, [None], [[]], {"$ref": 1}, {"allOf": [2]}]))
def test_a_malformed_crd_never_raises(data, junk):
    crd = copy.deepcopy(CRD)
    parent, key = data.draw(st.sampled_from(list(places(crd))))
    parent[key] = junk
    catalog = catalog_with(crd)
    assert at(catalog.schema(GROUP, "v1", "Kiln"), "metadata").closed
    assert all(kind.plural for kind in catalog.kinds())


def test_an_aggregated_kind_may_refer_to_itself_and_to_built_in_types():
    def reference(name):
        return {"allOf": [{"$ref": f"#/components/schemas/{name}"}]}

    identity = {"group": GROUP, "version": "v1", "kind": "Tree"}
    step = {"next": reference("Step"), "run": reference("io.k8s.api.core.v1.Container")}
    step["size"] = reference("io.k8s.apimachinery.pkg.api.resource.Quantity")
    tree = {"x-kubernetes-group-version-kind": [identity], "properties": {"spec": reference("Step")}}
    document = {
        "paths": {f"/apis/{GROUP}/v1/trees": {"get": {"x-kubernetes-group-version-kind": identity}}},
        "components": {"schemas": {"Tree": tree, "Step": {"properties": step}}},
    }
    catalog = Catalog()
    catalog.add_openapi(trim_openapi(document, ["Tree"]))
    assert catalog.kind(GROUP, "Tree") == Kind(GROUP, "Tree", "trees", False, False, False)
    deep = at(catalog.schema(GROUP, "v1", "Tree"), "spec.next.next")
    assert (at(deep, "run.env").keys, at(deep, "size").spelling) == (("name",), "quantity")


def test_the_table_agrees_with_the_server_s_discovery(cluster):
    catalog = Catalog()
    groups = [group for group in cluster.request("/apis")["groups"] if catalog_has_group(catalog, group["name"])]
    paths = {"": "/api/v1"} | {group["name"]: f"/apis/{group['preferredVersion']['groupVersion']}" for group in groups}
    assert len(paths) > 15
    for group, path in paths.items():
        served = {resource["name"]: resource for resource in cluster.request(path)["resources"]}
        for plural, resource in served.items():
            if "/" not in plural:
                expected = Kind(
                    group, resource["kind"], plural, resource["namespaced"], f"{plural}/status" in served, True
                )
                assert catalog.kind(group, resource["kind"]) == expected


def catalog_has_group(catalog, group):
    return any(kind.group == group for kind in catalog.kinds())


@pytest.fixture(scope="module")
def ungated(tmp_path_factory):
    """A server with every feature on: it drops a field whose feature is off, whatever the value."""
    require(*PROGRAMS)
    flags = ["--runtime-config=api/all=true", "--feature-gates=AllAlpha=true,AllBeta=true"]
    with ControlPlane(tmp_path_factory.mktemp("ungated"), controllers=False, extra_flags=flags) as plane:
        yield plane


def zero_of(node):
    return {"boolean": False, "integer": 0, "string": "", "array": [], "object": {}}[node.get("type", "object")]


def stored_template(cluster, template):
    body = {"metadata": {"name": "zeros"}, "template": template}
    return cluster.request("/api/v1/namespaces/default/podtemplates?dryRun=All", body)["template"]


@pytest.mark.parametrize(
    "path",
    [
        "spec",
        "spec.securityContext",
        "spec.containers.[]",
        "spec.containers.[].securityContext",
        "spec.containers.[].readinessProbe",
        "spec.containers.[].volumeMounts.[]",
        "spec.volumes.[].configMap",
    ],
)
def test_an_empty_is_absent_exactly_where_the_server_cannot_tell(ungated, path):
    container = {
        "name": "main",
        "image": "app",
        "securityContext": {},
        "readinessProbe": {"tcpSocket": {"port": 80}},
        "volumeMounts": [{"name": "settings", "mountPath": "/etc/app"}],
    }
    volume = {"name": "settings", "configMap": {"name": "settings"}}
    template = {"spec": {"containers": [container], "securityContext": {}, "volumes": [volume]}}
    place = template
    for step in path.split("."):
        place = place[0 if step == "[]" else step]
    schema = builtin("", "PodTemplate", f"template.{path}")
    properties = ungated.request("/openapi/v3/api/v1")["components"]["schemas"][schema.name]["properties"]
    without = stored_template(ungated, template)
    for name in sorted(schema.fields.keys() & properties.keys() - place.keys()):
        place[name] = zero_of(properties[name])
        try:
            is_same = stored_template(ungated, template) == without
        except HTTPError as error:
            assert error.code == 422
            is_same = False
        del place[name]
        assert schema.fields[name].empty_is_absent == is_same, name


def test_the_server_does_not_round_a_runtime_class_s_overhead(cluster):
    body = {"metadata": {"name": "fine"}, "handler": "fine", "overhead": {"podFixed": {"cpu": "100u"}}}
    stored = cluster.request("/apis/node.k8s.io/v1/runtimeclasses?dryRun=All", body)
    spelling = builtin("node.k8s.io", "RuntimeClass", "overhead.podFixed.*").spelling
    assert stored["overhead"]["podFixed"]["cpu"] == SPELLINGS[spelling]("100u")


@pytest.fixture(scope="module")
def kiln_openapi(cluster):
    cluster.kubectl("create", "-f", "-", input=json.dumps(CRD))
    cluster.kubectl("wait", "--for=condition=Established", "--timeout=120s", "crd", CRD["metadata"]["name"])
    for _ in range(600):
        if f"apis/{GROUP}/v1" in cluster.request("/openapi/v3")["paths"]:
            break
        time.sleep(0.2)
    yield cluster.request(f"/openapi/v3/apis/{GROUP}/v1")
    cluster.kubectl("delete", "crd", CRD["metadata"]["name"])


def test_openapi_tells_what_the_crd_does_whole_or_trimmed(kiln_openapi):
    trimmed = trim_openapi(kiln_openapi, ["Kiln"])
    assert "A long text" not in json.dumps(trimmed)
    assert trim_openapi(trimmed, ["Kiln"]) == trimmed
    assert trim_openapi(kiln_openapi, ["Other"]) == {"paths": {}, "components": {"schemas": {}}}
    from_crd = catalog_with(CRD)
    for document in (kiln_openapi, trimmed):
        catalog = Catalog()
        catalog.add_openapi(document)
        assert catalog.kind(GROUP, "Kiln") == from_crd.kind(GROUP, "Kiln")
        schema, expected = catalog.schema(GROUP, "v1", "Kiln"), from_crd.schema(GROUP, "v1", "Kiln")
        assert schema.name == expected.name
        for name, field in at(expected, "spec").fields.items():
            assert described(at(schema, f"spec.{name}")) == described(field), name


def test_nulls_and_defaults_in_a_custom_resource_are_as_the_server_stores_them(cluster, kiln_openapi):
    spec = {
        "description": None,
        "note": None,
        "glazes": {"a": None},
        "coats": {"a": None},
        "extra": {"known": None, "other": None},
    }
    body = {"apiVersion": f"{GROUP}/v1", "kind": "Kiln", "metadata": {"name": "nulls"}, "spec": spec}
    stored = cluster.request(f"/apis/{GROUP}/v1/namespaces/default/kilns?dryRun=All", body)["spec"]
    schema = at(catalog_with(CRD).schema(GROUP, "v1", "Kiln"), "spec")
    assert stored == {
        "note": None,
        "glazes": {},
        "coats": {"a": at(schema, "coats.*").zero},
        "extra": {"other": None},
        "cooling": at(schema, "cooling").default,
    }
    assert all(at(schema, path).null_is_absent for path in ["description", "glazes.*", "extra.known"])
    assert not any(at(schema, path).null_is_absent for path in ["note", "coats.*"])
    assert at(schema, "extra").values is None
