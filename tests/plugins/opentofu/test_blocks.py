"""Findings point at the lines of `.tf` files."""

import subprocess
from pathlib import Path

import pytest

import verifier
from support.programs import require
from verifier_opentofu.blocks import Blocks
from verifier_opentofu.format import Module

FILES = {
    "main.tf": """\
/*
resource "terraform_data" "counted" {
*/
resource "terraform_data" "counted" {
  count = 1
  input = {
    same = 1
    size = "OLD"
  }
}
module "part" {
  for_each = toset(["a.b"])
  source   = "./part"
}
resource "terraform_data" "overridden" { input = "base" }
""",
    "part/main.tf": 'resource terraform_data inner {\n\n  input = "OLD"\n}\n',
    "a_override.tf": 'resource "terraform_data" "overridden" {\n  input = "OLD"\n}\n',
    "more.tf.json": '{"resource": {"terraform_data": {"json": {\n"input": "OLD"}}}}\n',
}


def test_a_real_plan_cites_attributes_through_modules_and_instances(tmp_path, monkeypatch):
    require("tofu")
    monkeypatch.chdir(tmp_path)
    Path("part").mkdir()
    Path("tofurc").write_text("")
    monkeypatch.setenv("TF_CLI_CONFIG_FILE", str(tmp_path / "tofurc"))
    for value, script in (("OLD", "tofu init && tofu apply -auto-approve"), ("NEW", "tofu plan -out=p")):
        for name, content in FILES.items():
            Path(name).write_text(content.replace("OLD", value))
        subprocess.run(script, shell=True, check=True, capture_output=True)
    Path("plan.json").write_bytes(subprocess.check_output(["tofu", "show", "-json", "p"]))
    for question in ({"desired": "."}, {"plan": "plan.json"}):
        report = verifier.verify(domain="opentofu", **question)
        found = {(each.file, each.line) for each in report.all_findings() if each.desired == "NEW"}
        assert found == {("main.tf", 8), ("part/main.tf", 3), ("a_override.tf", 2), ("more.tf.json", 2)}


NESTED = """\
resource "a" "b" {
  rule { port = 1 }
  rule {
    port = 2
  }
  dynamic "tag" {
    for_each = var.tags
    content {
      key = tag.key
    }
  }
  list = [
    1,
    2,
  ]
  computed = merge(var.x, {
    y = 1
  })
}
module "far" { source = "example/far/any" }
"""


@pytest.mark.parametrize(
    ("path", "line"),
    [(["rule", 1, "port"], 4), (["tag", 3, "key"], 9), (["list", 1], 14), (["computed", "y"], 16), (["absent"], 1)],
)
def test_the_nearest_written_line_is_cited(tmp_path, path, line):
    (tmp_path / "main.tf").write_text(NESTED, newline="\r\n")
    assert Blocks(tmp_path, Module()).declaring("a.b[0]").line_of(path) == line


def test_a_downloaded_module_is_cited_at_its_call_and_a_broken_file_at_the_block(tmp_path):
    (tmp_path / "main.tf").write_text(NESTED + "= {")
    blocks = Blocks(tmp_path, Module())
    assert blocks.declaring("module.far.a.b").line_of(["rule"]) == 20
    assert blocks.declaring("a.b").line_of(["list"]) == 1


def test_a_string_inside_a_string_starts_no_comment(tmp_path):
    lines = ['locals { a = "${format("%s/*", "b")}" }', 'resource "a_b" "c" {}', 'locals { d = "*/" }']
    (tmp_path / "main.tf").write_text("\n".join(lines))
    assert Blocks(tmp_path, Module()).declaring("a_b.c").line == 2
