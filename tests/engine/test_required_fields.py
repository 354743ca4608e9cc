"""A check with `requiresFields` is unmet where a field is absent, and unknown where the evidence is."""

import pytest

from support.admission import thing, written
from support.cli import run


@pytest.mark.parametrize("engine", ["cel-expr-python", "cel-python"])
@pytest.mark.parametrize(
    ("expect", "flags", "code"),
    [
        ("observed.data.mode == 'safe'", [], "check-failed"),
        ("variables.mode == 'safe'", [], "check-failed"),
        ("observed.metadata.name > 1", [], "expression-failed"),
        ("related('ConfigMap', 'shop').exists(each, each.data.mode == 'safe')", ["--complete"], "check-failed"),
        ("related('ConfigMap', 'shop').exists(each, each.data.mode == 'safe')", [], "expression-failed"),
    ],
)
def test_only_an_absent_field_counts_as_unmet(tmp_path, engine, expect, flags, code):
    check = {"name": "safe", "expect": expect, "otherwise": "drift", "message": "Unsafe", "requiresFields": True}
    predicate = {"apiVersion": "verifier/v1", "kind": "Predicate", "metadata": {"name": "p", "version": "1.0.0"}}
    predicate |= {"variables": {"mode": "observed.data.mode"}, "checks": [check]}
    live = thing("a")
    live["metadata"] |= {"uid": "1", "resourceVersion": "1"}
    for flag, document in (("desired", thing("a")), ("observed", live), ("policy", predicate)):
        flags = [*flags, f"--{flag}", written(tmp_path / f"{flag}.yaml", [document])]
    [finding] = run("verify", "--cel", engine, "--format", "json", *flags).json["resources"][0]["findings"]
    assert finding["code"] == code
    assert (finding["message"] == "Unsafe (no such key: data)") == (code == "check-failed")
