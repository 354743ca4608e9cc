import pytest

from support.objects import manifest, served, verify
from verifier_kubernetes.schemas.spellings import canonical_duration, is_duration

GO = r"^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$"


@pytest.mark.parametrize(
    ("canonical", "others"),
    [
        ("1h30m", ["1.5h", "90m", "1h30m0s", "5400000ms"]),
        ("168h", ["1w", "7d"]),
        ("0.25s", ["250ms", "250000us"]),
        ("0s", ["0h", "0m0s"]),
    ],
)
def test_equal_durations_share_one_spelling(canonical, others):
    assert set(map(canonical_duration, [canonical, *others])) == {canonical}


@pytest.mark.parametrize("value", ["", "60", "1H", "1h ", "h", "1y", "Never", 60, None, "1s" * 60])
def test_what_is_no_duration_is_unchanged(value):
    assert canonical_duration(value) == value


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        ({"format": "duration"}, True),
        ({"pattern": GO}, True),
        ({"pattern": "^(0|([0-9]+d)?([0-9]+h)?([0-9]+m)?([0-9]+s)?([0-9]+ms)?)$"}, True),
        ({"x-kubernetes-validations": [{"rule": "duration(self) >= duration('1s')"}]}, True),
        ({}, False),
        ({"pattern": "^[0-9ms]+$"}, False),
        ({"pattern": "^[0-9]+(m|k|s|Mi)$"}, False),
        ({"pattern": "(ms"}, False),
    ],
)
def test_a_schema_says_whether_a_field_is_a_duration(schema, expected):
    assert is_duration({"type": "string", **schema}) is expected


def test_only_a_field_that_its_definition_calls_a_duration_is_respelled():
    fields = {"every": {"type": "string", "pattern": GO}, "label": {"type": "string"}}
    schema = {"type": "object", "properties": {"spec": {"type": "object", "properties": fields}}}
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    names = {"kind": "Till", "plural": "tills"}
    spec = {"group": "shop.example", "scope": "Namespaced", "names": names, "versions": [version]}
    crd = manifest("CustomResourceDefinition", "tills.shop.example", "apiextensions.k8s.io/v1", spec=spec)
    del crd["metadata"]["namespace"]

    def differing(**live):
        till = manifest("Till", api_version="shop.example/v1", spec={"every": "1h", "label": "1h"})
        report = verify([till], [served(crd), served(till | {"spec": till["spec"] | live})])
        return [finding.path for finding in report.all_findings()]

    assert differing(every="60m") == []
    assert differing(every="61m", label="60m") == ["$.spec.every", "$.spec.label"]
