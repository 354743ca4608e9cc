"""The JSON Schema of a report, which has no pydantic model. generate_json_schemas.py writes it."""

from verifier.formats.report_reader import _SECTIONS
from verifier.model.report import REPORT_FORMAT
from verifier.model.verdict import Verdict

TYPES = {str: "string", int: "integer", list: "array", dict: "object", type(None): "null"}
TEXT, TEXT_OR_NULL, COUNT = {"type": "string"}, {"type": ["string", "null"]}, {"type": "integer", "minimum": 0}
TEXTS = {"type": "array", "items": TEXT}
VERDICTS = [each.value for each in Verdict]
DIFFERENCE = {"code": TEXT, "path": TEXT_OR_NULL, "desired": {}, "observed": {}}


def closed(required, **optional):
    properties = required | optional
    return {"type": "object", "required": list(required), "properties": properties, "additionalProperties": False}


def list_of(name):
    return {"type": "array", "items": {"$ref": f"#/$defs/{name}"}}


def section(keys):
    """Open to a domain's own keys, and empty in a refused report."""
    properties = {key: {"type": [TYPES[each] for each in types]} for key, types in keys.items()}
    return {"type": "object", "properties": properties}


DEFINITIONS = {
    "resource": closed(
        {
            **dict.fromkeys(("group", "kind", "namespace", "name"), TEXT),
            "verdict": {"enum": VERDICTS},
            "findings": list_of("finding"),
            "excused": list_of("excuse"),
            "predicates": TEXTS,
            "evidence": list_of("evidence"),
        },
        checks=list_of("check"),
        equivalences=list_of("excuse"),
    ),
    "finding": closed(
        {
            **DIFFERENCE,
            "verdict": {"enum": [each for each in VERDICTS if each != Verdict.CONVERGED]},
            **dict.fromkeys(("message", "nextStep", "fingerprint"), TEXT),
            "cost": TEXT_OR_NULL,
            "evidence": list_of("evidence"),
        }
    ),
    "excuse": closed({**DIFFERENCE, "rule": TEXT, "reason": TEXT}, owner=TEXT, expires=TEXT, resource=TEXT),
    "check": closed({"check": TEXT, "outcome": TEXT, "expression": TEXT, "values": {"type": "object"}}),
    "evidence": {
        "type": "object",
        "required": ["type"],
        "properties": {
            "type": TEXT,
            "file": TEXT_OR_NULL,
            "line": {"type": ["integer", "null"]},
            "values": {"type": ["object", "null"]},
        },
    },
}

SCHEMA = closed(
    {
        "format": {"const": REPORT_FORMAT},
        "verdict": {"enum": VERDICTS},
        "counts": closed(dict.fromkeys(VERDICTS, COUNT)),
        "evaluatedAt": {"type": "string", "format": "date-time"},
        "environment": TEXT_OR_NULL,
        "domain": TEXT_OR_NULL,
        "findings": list_of("finding"),
        "warnings": TEXTS,
        **{name: section(keys) for name, keys in _SECTIONS.items()},
        "secretsBound": {"type": "boolean"},
        "equivalences": {"type": "object", "additionalProperties": COUNT},
        "excused": list_of("excuse"),
        "resources": list_of("resource"),
    }
) | {"$defs": DEFINITIONS}
