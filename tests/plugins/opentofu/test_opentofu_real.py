"""Real `tofu`, with the `local` provider from conda-forge's filesystem mirror."""

import base64
import hashlib
import json
import shutil
import subprocess
from pathlib import Path

import pytest

from support.cli import run
from support.programs import require

SECRET = "zq81-Kv7w-p0Xm-44ty"
MAIN = """
terraform {
  required_providers { local = { source = "registry.terraform.io/hashicorp/local" } }
}
variable "key" { sensitive = true }
variable "release" { default = "one" }
resource "local_file" "motd" {
  filename = "motd"
  content  = "key is ${var.key}"
}
resource "terraform_data" "release" { input = var.release }
resource "terraform_data" "copies" {
  for_each = toset([nonsensitive(var.key)])
  input    = [base64encode("x${each.key}"), substr(each.key, 2, 9), sha256(each.key)]
}
output "id" { value = local_file.motd.id }
"""


def tofu(folder, *arguments):
    return subprocess.run(["tofu", *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout


@pytest.fixture
def folder(tmp_path, monkeypatch):
    require("tofu")
    (tmp_path / "tofurc").write_text("")
    monkeypatch.setenv("TF_CLI_CONFIG_FILE", str(tmp_path / "tofurc"))
    monkeypatch.setenv("TF_VAR_key", SECRET)
    folder = tmp_path / "root"
    folder.mkdir()
    (folder / "main.tf").write_text(MAIN)
    tofu(folder, "init", f"-plugin-dir={Path(shutil.which('tofu')).parents[1] / 'plugins'}")
    tofu(folder, "apply", "-auto-approve")
    return folder


def verify(folder, *more):
    return run("verify", "--domain", "opentofu", "--desired", folder, "--format", "json", *more)


def drift(result):
    findings = ((each["name"], f) for each in result.json["resources"] for f in each["findings"])
    return {(n, f["code"], f["path"], f["cost"], f["evidence"][-1]["cause"]) for n, f in findings if f["cost"]}


def test_outside_and_configuration_changes_and_nothing_is_written(folder, monkeypatch):
    assert verify(folder).code == 0
    (folder / "motd").write_text("edited by hand")
    monkeypatch.setenv("TF_VAR_release", "two")
    monkeypatch.setenv("TF_CLI_ARGS_plan", "-target=terraform_data.release")
    files = {each: each.read_bytes() for each in folder.iterdir() if each.is_file()}
    assert drift(verify(folder)) == {
        ("local_file.motd", "missing-live", None, "create", "outside"),
        ("terraform_data.release", "changed", "$.input", "in-place", "configuration"),
    }
    assert files == {each: each.read_bytes() for each in folder.iterdir() if each.is_file()}


def test_tainted_and_moved(folder):
    tofu(folder, "taint", "local_file.motd")
    moved = "moved {\n from = terraform_data.release\n to = terraform_data.next\n}\n"
    (folder / "main.tf").write_text(MAIN.replace('data" "release"', 'data" "next"') + moved)
    assert drift(verify(folder)) == {
        ("local_file.motd", "changed", "$.lifecycle.action", "replace", "state"),
        ("terraform_data.next", "changed", "$.lifecycle.address", "in-place", "configuration"),
    }


def test_partial_and_failed_plans_are_unknown(folder):
    for flag in ("-target=terraform_data.release", "-refresh-only"):
        tofu(folder, "plan", flag, "-out=plan")
        (folder / "plan.json").write_text(tofu(folder, "show", "-json", "plan"))
        result = run("verify", "--domain", "opentofu", "--plan", folder / "plan.json", "--format", "json")
        assert (result.code, result.json["findings"][0]["code"]) == (3, "plan-incomplete")
    (folder / "broken.tf").write_text("resource {")
    result = verify(folder)
    assert (result.code, result.json["findings"][0]["code"]) == (3, "plan-errored")


def test_no_copy_of_an_old_or_new_secret_is_shown_or_stored(folder, monkeypatch, tmp_path):
    new = "m3Rr-b6Yh-Lc29-e5ud"
    monkeypatch.setenv("TF_VAR_key", new)
    result = verify(folder)
    assert result.code == 1
    saved = run("observe", "--domain", "opentofu", "--desired", folder, "-o", tmp_path / "snapshot.json")
    text = result.out + result.err + saved.out + saved.err + (tmp_path / "snapshot.json").read_text()
    for secret in (SECRET, new):
        hashes = [hashlib.sha256(secret.encode()), hashlib.sha1(f"key is {secret}".encode())]
        for copy in (secret[2:11], base64.b64encode(f"x{secret}".encode()).decode(), *(h.hexdigest() for h in hashes)):
            assert copy not in text


def test_a_pinned_state_passes_the_gate_and_another_is_refused(folder, tmp_path):
    lineage = json.loads((folder / "terraform.tfstate").read_text())["lineage"]
    environment = {"domain": "opentofu", "desired": {"paths": ["root"]}, "target": {"lineage": lineage}}
    project = tmp_path / "verifier.yaml"
    settings = {"apiVersion": "verifier/v1", "kind": "Project", "ledger": "ledger.db"}
    project.write_text(json.dumps(settings | {"environments": {"prod": environment}}))
    result = run("verify", "prod", "--project", project, "--format", "json")
    assert result.code == 0, result.out
    (tmp_path / "report.json").write_text(result.out)
    gate = run("gate", tmp_path / "report.json", "--project", project, "--environment", "prod")
    assert gate.code == 0, gate.out + gate.err
    assert (tmp_path / "ledger.db").exists()
    assert verify(folder, "--target", "lineage=another").code == 2


def test_a_block_without_instances_converges_only_if_the_plan_is_known_to_be_whole(folder):
    (folder / "new.tf").write_text('resource "terraform_data" "new" { count = var.release == "one" ? 0 : 1 }')
    tofu(folder, "plan", "-out=plan")
    (folder / "plan.json").write_text(tofu(folder, "show", "-json", "plan"))
    asked = ("verify", "--domain", "opentofu")
    result = run(*asked, "--plan", folder / "plan.json")
    assert result.code == 3
    assert "whether it was targeted" in result.out
    vouched = run(*asked, "--plan", folder / "plan.json", "--complete")
    assert vouched.code == 0, vouched.out + vouched.err
    (folder / "none.tf").write_text('resource "terraform_data" "none" { for_each = toset([]) }')
    result = verify(folder)
    assert result.code == 0, result.out


@pytest.mark.parametrize(("wanted", "code"), [("fine", 0), ("other", 1)])
def test_the_data_source_of_a_check_block_is_no_pending_read(folder, wanted, code):
    (folder / "probe").write_text("fine")
    (folder / "check.tf").write_text(f"""
check "probe" {{
  data "local_file" "probe" {{ filename = "probe" }}
  assert {{
    condition     = data.local_file.probe.content == "{wanted}"
    error_message = "no"
  }}
}}
""")
    assert verify(folder).code == code


def test_variable_files_reach_the_commands_that_decrypt(folder, tmp_path):
    sealed, variables = tmp_path / "sealed", tmp_path / "prod.tfvars"
    sealed.mkdir()
    variables.write_text(f'phrase = "{SECRET}"\n')
    (sealed / "main.tf").write_text("""
variable "phrase" { sensitive = true }
terraform {
  encryption {
    key_provider "pbkdf2" "own" {
      passphrase = var.phrase
      iterations = 200000
    }
    method "aes_gcm" "own" { keys = key_provider.pbkdf2.own }
    state { method = method.aes_gcm.own }
    plan { method = method.aes_gcm.own }
  }
}
resource "terraform_data" "one" {}
""")
    tofu(sealed, "apply", "-auto-approve", f"-var-file={variables}")
    result = verify(sealed, "--target", f"varFiles={variables}")
    assert (result.code, "lineage" in result.json["observation"]["target"]) == (0, True)


def test_a_snapshot_does_not_vouch_for_an_edited_configuration(folder, tmp_path):
    snapshot = tmp_path / "snapshot.json"
    assert run("observe", "--domain", "opentofu", "--desired", folder, "-o", snapshot).code == 0
    before = verify(folder, "--observed", snapshot).json
    (folder / "more.tf").write_text('resource "terraform_data" "more" {}')
    after = verify(folder, "--observed", snapshot).json
    assert [[each["code"] for each in report["findings"]] for report in (before, after)] == [[], ["plan-outdated"]]
    assert before["desired"]["digest"] != after["desired"]["digest"]


def test_a_snapshot_does_not_vouch_for_a_file_that_was_read_or_a_secret_default(folder, tmp_path):
    def codes(text, default):
        (folder / "conf.txt").write_text(text)
        more = f'variable "pw" {{\n sensitive = true\n default = "{default}"\n}}\nlocals {{ a = file("conf.txt") }}\n'
        (folder / "more.tf").write_text(more)
        if not snapshot.exists():
            assert run("observe", "--domain", "opentofu", "--desired", folder, "-o", snapshot).code == 0
        return [each["code"] for each in verify(folder, "--observed", snapshot).json["findings"]]

    snapshot = tmp_path / "snapshot.json"
    assert codes("one", "first") == []
    assert codes("two", "first") == codes("one", "second") == ["plan-outdated"]
    (folder / "terraform.tfvars").write_text('wp = "x"')
    assert "undeclared-variable" in codes("one", "first")


def test_init_pins_the_state_and_a_plan_says_why_there_is_none(folder, monkeypatch):
    monkeypatch.chdir(folder)
    made = run("init", "infra", "--domain", "opentofu", "--format", "json")
    assert made.json["environment"]["target"] == {"lineage": json.loads(tofu(folder, "state", "pull"))["lineage"]}
    assert run("verify").code == 0
    with Path("verifier.yaml").open("a") as project:
        project.write("ledger: ledger.db\n")
    for verb in ("plan", "rollback"):
        refused = run("change", verb, "-o", "plan.json")
        assert refused.code == 2 and "only once its own tool has read the state" in refused.out
