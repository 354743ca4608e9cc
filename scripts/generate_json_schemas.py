"""Write the JSON Schemas for editors into schemas/. Run it after a change to a file format."""

import json
from pathlib import Path

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from verifier.authoring.comparison_tests import ComparisonTestFile
from verifier.authoring.gate_tests import GateTestFile
from verifier.authoring.policy_tests import PolicyTestFile
from verifier.authoring.precedence_tests import PrecedenceTestFile
from verifier.change import plan
from verifier.formats import snapshot
from verifier.formats.bundle import BundleFile
from verifier.formats.envelope import BUNDLE, SNAPSHOT
from verifier.formats.report_reader import ReportJson
from verifier.model.report import REPORT_FORMAT
from verifier.policy.lock import Lock
from verifier.policy.models import KIND_MODELS
from verifier.project.file import Environment, _Heading, _Paths
from verifier.project.probes import Probe
from verifier.server.access import AccessFile
from verifier.signing.trust import TrustFile
from verifier.system.plugins import DEFAULT_DOMAIN, new_domain

FOLDER = Path(__file__).resolve().parents[1] / "schemas"


class ForEditors(GenerateJsonSchema):
    def function_before_schema(self, schema):
        """Each list with a validator before it also takes one item alone."""
        inner = super().function_before_schema(schema)
        return {"anyOf": [inner, inner["items"]]} if inner.get("type") == "array" else inner

    def field_title_should_be_set(self, schema):
        return False


def described(*models):
    """A reference to each model, and the definitions that they need."""
    inputs = [(index, "validation", TypeAdapter(model).core_schema) for index, model in enumerate(models)]
    references, definitions = ForEditors().generate_definitions(inputs)
    return list(references.values()), definitions


def one_of_kinds(kinds):
    """Chosen by `kind`, so that an editor shows the faults of that kind alone."""
    references, definitions = described(*kinds.values())
    return {
        "type": "object",
        "required": ["kind"],
        "properties": {"kind": {"enum": list(kinds)}},
        "allOf": [
            {"if": {"required": ["kind"], "properties": {"kind": {"const": kind}}}, "then": reference}
            for kind, reference in zip(kinds, references, strict=True)
        ],
        "$defs": definitions,
    }


def project():
    settings = new_domain(DEFAULT_DOMAIN).settings()
    models = (_Heading, Environment, _Paths, Probe, *settings.values())
    (heading, environment, paths, probe, *parts), definitions = described(*models)
    by_key = dict(zip(settings, parts, strict=True))

    def properties(reference):
        return definitions[reference["$ref"].rpartition("/")[2]]["properties"]

    properties(by_key["desired"]).update(properties(paths))
    properties(environment)["probes"]["items"] = probe
    in_default_domain = {"if": {"properties": {"domain": {"const": DEFAULT_DOMAIN}}}, "then": {"properties": by_key}}
    each = {"allOf": [environment, in_default_domain]}
    properties(heading)["environments"] = {"type": ["object", "null"], "additionalProperties": each}
    return heading | {"$defs": definitions}


def stored(model, format):
    (file,), definitions = described(model)
    definitions[model.__name__]["properties"]["format"] = {"const": format}
    return file | {"$defs": definitions}


def schemas():
    """The text of each file. A new format adds its line here."""
    formats = {
        "policy": one_of_kinds(KIND_MODELS),
        "policy-test": one_of_kinds(
            {
                "PolicyTest": PolicyTestFile,
                "GateTest": GateTestFile,
                "ComparisonTest": ComparisonTestFile,
                "PrecedenceTest": PrecedenceTestFile,
            }
        ),
        "project": project(),
        "lock": one_of_kinds({"Lock": Lock}),
        "report": stored(ReportJson, REPORT_FORMAT),
        "snapshot": stored(snapshot._File, SNAPSHOT.name),
        "bundle": stored(BundleFile, BUNDLE.name),
        "plan": stored(plan.Plan, plan.FORMAT),
        "access": one_of_kinds({"Access": AccessFile}),
        "trust": one_of_kinds({"Trust": TrustFile}),
    }
    dialect = {"$schema": ForEditors.schema_dialect}
    return {f"{name}.schema.json": json.dumps(dialect | each, indent=2) + "\n" for name, each in formats.items()}


if __name__ == "__main__":
    for name, text in schemas().items():
        (FOLDER / name).write_text(text, encoding="utf-8")
