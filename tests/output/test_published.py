"""The schemas of what verifier writes, and the recipes that run it."""

import json
import shlex
from argparse import ArgumentParser
from importlib import import_module
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator
from markdown_it import MarkdownIt

from support.cli import run
from verifier.cli import delivery
from verifier.cli.commands import DELIVERING

ROOT = Path(__file__).resolve().parents[2]
SHOP = ["--desired", ROOT / "examples/shop/desired", "--observed", ROOT / "examples/shop/observed.json"]


def assert_described(name, data):
    schema = json.loads((ROOT / f"schemas/{name}.schema.json").read_text())
    Draft202012Validator.check_schema(schema)
    validator = Draft202012Validator(schema)
    validator.validate(data)
    assert not validator.is_valid(data | {"surprise": 1})
    assert not validator.is_valid(data | {"format": f"verifier.{name}/v2"})


@pytest.mark.parametrize("words", [["verify", *SHOP], ["explain", "Deployment/web", *SHOP], ["verify", "--typo"]])
def test_the_report_schema_describes_real_reports(words):
    assert_described("report", run(*words, "--format", "json").json)


def test_the_schemas_describe_a_live_snapshot_and_its_report(cluster, tmp_path):
    desired, snapshot = ["--desired", ROOT / "examples/shop/desired"], tmp_path / "snapshot.json"
    context = yaml.safe_load(Path(cluster.kubeconfig).read_text())["contexts"][0]["name"]
    (tmp_path / "more.yaml").write_text("{apiVersion: v1, kind: Namespace, metadata: {name: default}}")
    desired += ["--desired", tmp_path / "more.yaml"]
    assert run("observe", *desired, "--kubeconfig", cluster.kubeconfig, "--context", context, "-o", snapshot).code == 0
    assert json.loads(snapshot.read_text())["entries"]
    assert_described("snapshot", json.loads(snapshot.read_text()))
    assert_described("report", run("verify", *desired, "--observed", snapshot, "--format", "json").json)


def commands_in(value):
    if isinstance(value, str):
        return [shlex.split(line) for line in value.splitlines() if line.startswith("verifier ")]
    if isinstance(value, list) and value[:1] == ["verifier"]:
        return [value]
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [command for each in inner for command in commands_in(each)]


def test_the_commands_of_the_recipes_parse():
    page = (ROOT / "docs/ci.md").read_text()
    blocks = [each.content for each in MarkdownIt().parse(page) if each.info == "yaml"]
    recipes = [commands for block in blocks if (commands := commands_in(list(yaml.safe_load_all(block))))]
    assert len(recipes) == 3
    for _, name, *words in (command for commands in recipes for command in commands):
        parser = ArgumentParser(allow_abbrev=False)
        import_module(f"verifier.cli.{name}").configure(parser)
        arguments = parser.parse_args(words)
        if name in DELIVERING:
            assert delivery.destinations(arguments, [])


def test_a_bundle_is_described_and_rendered_and_a_refusal_replaces_it(tmp_path):
    bundle = tmp_path / "bundle.json"
    fresh = run("verify", *SHOP, "--bundle", bundle)
    assert_described("bundle", json.loads(bundle.read_text()))
    assert (fresh.code, run("report", bundle).out) == (1, fresh.out)
    for mistake in (["--typo"], ["--policy", tmp_path / "absent"]):
        run("verify", *SHOP, "--bundle", bundle)
        assert run("verify", *SHOP, "--bundle", bundle, *mistake).code == run("report", bundle).code == 2
    assert run("verify", *SHOP, "--bundle", tmp_path / "no" / "bundle.json").code == 5
