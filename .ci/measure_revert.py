"""Load each tampered application of ../shared/cases into a real API server, revert it, and count what is left.

It fails if a finding remains that the script did not list as left. Name cases to run only those.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from support.cli import run  # noqa: E402
from support.control_plane import ControlPlane  # noqa: E402

DIFFERENCES = ("changed", "removed", "added", "missing-live", "orphan-live")
FROM_THE_SERVER = ("uid", "resourceVersion", "creationTimestamp", "generation", "managedFields")


def load(cluster, objects):
    """Create the objects as they were observed, with their field managers and their status."""
    objects = [each for each in objects if not each["metadata"].get("ownerReferences")]
    for namespace in {each["metadata"].get("namespace") for each in objects} - {None}:
        cluster.kubectl("create", "namespace", namespace, check=False)
    definitions = [each for each in objects if each["kind"] == "CustomResourceDefinition"]
    for batch in (definitions, [each for each in objects if each not in definitions]):
        items = [
            each | {"metadata": {key: value for key, value in each["metadata"].items() if key not in FROM_THE_SERVER}}
            for each in batch
        ]
        if not items:
            continue
        listed = json.dumps({"apiVersion": "v1", "kind": "List", "items": items})
        cluster.kubectl("create", "--validate=false", "-f", "-", input=listed, check=False)
        if batch is definitions:
            cluster.kubectl("wait", "--for=condition=Established", "crd", "--all")
        for each in batch:
            if managers := each["metadata"].get("managedFields"):
                patch = json.dumps([{"op": "add", "path": "/metadata/managedFields", "value": managers}])
                cluster.kubectl("patch", "-f", "-", "--type=json", "-p", patch, input=json.dumps(each), check=False)


def differences(flags):
    report = run("verify", *flags, "--format", "json").json
    return {
        finding["fingerprint"]: f"{resource['kind']}/{resource['name']} {finding['code']} {finding['path'] or ''}"
        for resource in report["resources"]
        for finding in resource["findings"]
        if finding["code"] in DIFFERENCES and not any(each["type"] == "check" for each in finding["evidence"])
    }


def measure(folder, scratch):
    case = json.loads((folder / "case.json").read_text())
    flags = ["--desired", folder / "desired.yaml", "-n", case["namespace"], "-l", case["scope"]["selector"]]
    recorded = differences([*flags, "--observed", folder / "observed.json", "--complete"])
    with ControlPlane(scratch / folder.name, controllers=False) as cluster:
        load(cluster, json.loads((folder / "observed.json").read_text())["items"])
        flags += ["--context", cluster.context, "--kubeconfig", cluster.kubeconfig]
        before, script = differences(flags), run("fix", *flags, "--revert").out
        variables = os.environ | {"KUBECACHEDIR": str(cluster.folder / "cache")}
        done = subprocess.run(["sh"], input=script, capture_output=True, text=True, env=variables)
        after = differences(flags)
    left = set(re.findall(r"^# Left: (\w+)", script, re.MULTILINE))
    wrong = [f"remains: {after[each]}" for each in after.keys() - left]
    wrong += [f"the script ended with {done.returncode}: {done.stderr}"] if done.returncode else []
    print(f"{folder.name}: {len(before.keys() - after.keys())} of {len(before)} reverted", *wrong, sep="\n  ")
    print(*(f"  left: {after[each]}\n" for each in after.keys() & left), sep="", end="")
    print(*(f"  not loaded as recorded: {(recorded | before)[each]}\n" for each in recorded.keys() ^ before), end="")
    return Counter(found=len(before), reverted=len(before.keys() - after.keys()), wrong=len(wrong))


def main():
    folders = [Path(each) for each in sys.argv[1:]] or sorted((ROOT.parent / "shared/cases/apps").glob("*-tampered"))
    with tempfile.TemporaryDirectory() as scratch:
        total = sum((measure(folder, Path(scratch)) for folder in folders), Counter())
    print(f"{total['reverted']} of {total['found']} differences reverted, {total['wrong']} faults")
    return 1 if total["wrong"] or not total["found"] else 0


if __name__ == "__main__":
    sys.exit(main())
