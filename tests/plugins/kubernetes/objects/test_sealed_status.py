"""The readiness conventions do not trip over a sealed value elsewhere in a status."""

import pytest

import verifier

POLICY = """
apiVersion: verifier/v1
kind: Normalization
metadata: {name: shop/widgets, version: 1.0.0}
rules:
  - name: join
    match: {group: shop.example, kind: Widget}
    paths: [$.status, "$.status.conditions[*]"]
    secret: [joinCode]
"""
WIDGET = {"apiVersion": "shop.example/v1", "kind": "Widget", "metadata": {"name": "sample", "namespace": "shop"}}
READY = {"type": "Ready", "status": "True", "reason": "Up", "joinCode": "blue-heron-0815"}


@pytest.mark.parametrize(
    ("status", "verdict"),
    [
        ({"phase": "Ready"}, "converged"),
        ({"conditions": [READY]}, "converged"),
        ({"phase": "Ready", "syncState": "Pending"}, "pending"),
        (
            {"conditions": [READY, {"type": "Joined", "status": "False", "reason": "Waiting", "joinCode": "x"}]},
            "pending",
        ),
    ],
)
def test_the_rest_of_the_status_decides(status, verdict, tmp_path):
    policy = tmp_path / "widgets.yaml"
    policy.write_text(POLICY)
    metadata = WIDGET["metadata"] | {"uid": "1", "resourceVersion": "1"}
    live = WIDGET | {"metadata": metadata, "status": status | {"joinCode": "amber-otter-4711"}}
    report = verifier.verify(desired=[WIDGET], observed=[live], policies=[policy])
    assert report.verdict == verdict
