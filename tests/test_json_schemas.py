import json
import runpy
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from verifier.reading import read_file
from verifier.system.shipped_policies import SIGNS

ROOT = Path(__file__).resolve().parents[1]
SHIPPED = [file for folder in ("policies", "predicates") for file in (ROOT / folder).rglob("*.yaml")]
FILES = {
    "policy": [file for file in SHIPPED if not file.name.endswith(".test.yaml") and file.name != SIGNS],
    "policy-test": [file for file in SHIPPED if file.name.endswith(".test.yaml")],
    "project": list((ROOT / "examples").rglob("verifier.yaml")),
}


def test_they_are_current():
    generated = runpy.run_path(ROOT / "scripts/generate_json_schemas.py")["schemas"]()
    written = {file.name: file.read_text() for file in (ROOT / "schemas").iterdir()}
    assert written == generated, "run scripts/generate_json_schemas.py"


@pytest.mark.parametrize("name", FILES)
def test_they_accept_every_shipped_file_but_no_unknown_key(name):
    schema = json.loads((ROOT / f"schemas/{name}.schema.json").read_text())
    Draft202012Validator.check_schema(schema)
    validator = Draft202012Validator(schema)
    documents = [document for file in FILES[name] for document in read_file(file)]
    assert [(each.file, error.message) for each in documents for error in validator.iter_errors(each.value)] == []
    assert not validator.is_valid(documents[0].value | {"surprise": 1})
