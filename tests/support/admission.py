"""Admission policies for tests, and the findings of their translations."""

import re
from pathlib import Path

import yaml

from support.cli import run

API = "admissionregistration.k8s.io/v1"


def rule(resources="configmaps", group="", **more):
    named = {"apiGroups": [group], "apiVersions": ["v1"], "resources": resources.split()}
    return named | {"operations": ["CREATE", "UPDATE"]} | more


def policy(*validations, name="p", rules=None, constraints=None, **spec):
    spec["validations"] = [each if isinstance(each, dict) else {"expression": each} for each in validations]
    spec["matchConstraints"] = {"resourceRules": rules or [rule()]} | (constraints or {})
    return {"apiVersion": API, "kind": "ValidatingAdmissionPolicy", "metadata": {"name": name}, "spec": spec}


def binding(of="p", name=None, **spec):
    spec = {"policyName": of, "validationActions": ["Deny"]} | spec
    return {
        "apiVersion": API,
        "kind": "ValidatingAdmissionPolicyBinding",
        "metadata": {"name": name or of},
        "spec": spec,
    }


def named(**expressions):
    return [{"name": name, "expression": expression} for name, expression in expressions.items()]


def thing(name, kind="ConfigMap", namespace="shop", labels=None, api="v1", **body):
    metadata = {"name": name} | ({"namespace": namespace} if namespace else {}) | ({"labels": labels} if labels else {})
    return {"apiVersion": api, "kind": kind, "metadata": metadata} | body


def written(name, documents):
    Path(name).write_text("---\n".join(yaml.safe_dump(each, sort_keys=False) for each in documents))
    return name


def imported(*documents):
    """Writes `imported.yaml` into the current folder."""
    Path("imported.yaml").unlink(missing_ok=True)
    return run("policy", "import", written("admission.yaml", documents), "-o", "imported.yaml")


def verified(declared, *flags):
    desired = written("desired.yaml", declared)
    report = run("verify", "--desired", desired, "--policy", "imported.yaml", "--format", "json", *flags).json
    assert report["resources"], report["findings"]
    return report


def failures(report):
    """The name of the object, the imported check without its prefix, version and digest, and the finding."""
    for resource in report["resources"]:
        for finding in resource["findings"]:
            for cited in finding["evidence"]:
                if cited["type"] == "check" and cited["policy"].startswith("imported/"):
                    check = re.sub(r"-[0-9a-f]{6}\b", "", cited["name"])
                    yield resource["name"], f"{cited['policy'].split('/', 2)[2].split('@')[0]}#{check}", finding
