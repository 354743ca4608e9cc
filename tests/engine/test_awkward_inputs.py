import pytest

from support.cli import run
from support.objects import codes, config_map, deployment, flags, manifest, policy, served, verify
from verifier.secrets.masks import masked_text


def test_a_map_that_lacks_part_of_its_default_is_added():
    defaults = policy(
        "Normalization", "shop/defaults", rules=[{"name": "data", "defaults": {"data": {"a": "1", "b": "2"}}}]
    )
    report = verify(manifest("ConfigMap"), served(config_map(a="1")), policies=[defaults])
    assert [(finding.code, finding.path) for finding in report.all_findings()] == [("added", "$.data")]


def test_two_observations_of_one_revision_must_agree():
    live = served(config_map())
    assert codes(verify(config_map(), [live, served(config_map(), managedFields=[])])) == []
    assert codes(verify(config_map(), [live, served(config_map(mode="slow"))])) == ["duplicate-object"]


@pytest.mark.parametrize(
    ("declared", "live"),
    [
        (manifest("Secret", stringdata={"k": "hunter2"}), manifest("Secret")),
        (manifest("Secret", spec={"data": {"k": "hunter2"}}), manifest("Secret")),
        (deployment(args=["--password", "hunter2"]), deployment(args=["--password", "hunter22"])),
        (deployment(), deployment(args=["--token", "hunter2"])),
        (deployment(), deployment(command=["sh", "-c", "run --password hunter2"])),
        (deployment(), deployment(env=[{"name": name, "value": "hunter2"} for name in ("ENCRYPTION_KEY", "dbPass")])),
        (config_map(), config_map(mode="DB_PASS=hunter2\nServer=db;Pwd=hunter2;")),
    ],
)
def test_a_credential_in_an_odd_place_is_drift_and_not_shown(tmp_path, declared, live):
    shown = repr(run("verify", *flags(tmp_path, declared, served(live)), "--format", "json"))
    assert '"verdict": "drift"' in shown
    assert "hunter2" not in shown


@pytest.mark.parametrize("text", ["bypass=true", "run --token-file /etc/token", "run --token --verbose"])
def test_what_is_no_credential_stays_readable(text):
    assert masked_text(text) == text
