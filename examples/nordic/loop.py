"""Take the copy that deploy.py made through the change loop: two changes by Helmfile, and a rollback.

    python examples/nordic/loop.py FOLDER

Each plan needs two approvers who neither made nor run it, and each run is verified only if the probes hold.
"""

import json
import subprocess
import sys
from pathlib import Path

from stand_ins import probes_of_stand_ins

ENVIRONMENT = "nordic-test"
APPROVERS = {"release-desk": "release-manager", "security-desk": "security"}
SIGNERS = {"platform-team": "planner", "pipeline": "executor", **APPROVERS}
APPROVALS = {"count": 2, "roles": list(APPROVERS.values()), "exclude": ["planner", "executor"]}
HELMFILE = ["helmfile", "--kube-context", "{context}", "-e", "test", "--selector", "name=backoffice", "--quiet", "sync"]
HELM = ["helm", "--kube-context", "{context}"]
CHANGE = [sys.executable, "-m", "verifier", "change"]


def write_trust_file(folder):
    signers = []
    for identity, role in SIGNERS.items():
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / identity], check=True)
        key = (folder / f"{identity}.pub").read_text().strip()
        signers.append({"identity": identity, "roles": [role], "environments": [ENVIRONMENT], "key": key})
    trust = {"apiVersion": "verifier/v1", "kind": "Trust", "signers": signers}
    (folder / "trust.yaml").write_text(json.dumps(trust, indent=2))


def run_changes(folder):
    def change(*words, expect=0):
        print("$ verifier change", *words, flush=True)
        code = subprocess.run([*CHANGE, *words], cwd=folder, check=False).returncode
        if code != expect:
            sys.exit(f"It exited with {code}, not {expect}.")

    def plan(verb, name, *more):
        change(verb, ENVIRONMENT, "--id", name, "-o", f"{name}.json", "--key", "platform-team", *more)

    def approve(name, *approvers):
        for each in approvers:
            change("approve", f"{name}.json", "--key", each, "--role", APPROVERS[each], "--expires", "1h", "--yes")

    def run(name, command, expect=0):
        change("run", f"{name}.json", "--key", "pipeline", "--", *command, expect=expect)

    values = folder / "values" / "backoffice.yaml"
    original = values.read_text()

    values.write_text(f"{original}logLevel: warn\n")
    plan("plan", "change-42", "--intent", "Log at warn")
    # One approval is not enough, so nothing is started.
    approve("change-42", "release-desk")
    run("change-42", HELMFILE, expect=2)
    # Helmfile succeeds, but leaves the switched-off release where it is.
    approve("change-42", "security-desk")
    run("change-42", HELMFILE, expect=1)

    values.write_text(f"{original}logLevel: debug\n")
    plan("plan", "change-43", "--intent", "Log at debug")
    approve("change-43", *APPROVERS)
    uninstall = 'helm --kube-context "$VERIFIER_CONTEXT" uninstall secrets --namespace nordic-data && exec "$@"'
    run("change-43", ["sh", "-c", uninstall, "sh", *HELMFILE])

    # The sources still say `debug`. What to return to comes from the ledger.
    plan("rollback", "change-44", "--to", "change-42")
    approve("change-44", *APPROVERS)
    run("change-44", [*HELM, "rollback", "backoffice", "--namespace", "nordic-office"])


def print_summaries(folder):
    shown = subprocess.run([*CHANGE, "show", "--format", "json"], cwd=folder, check=True, stdout=subprocess.PIPE)
    print("\nSummary")
    for change in reversed(json.loads(shown.stdout)["changes"]):
        print(f"\n{change['summary']}")


def loop(folder):
    write_trust_file(folder)
    project = folder / "verifier.yaml"
    # The environment is the last thing in the file, so indented keys are added to it.
    environment = f"{project.read_text()}    approvals: {json.dumps(APPROVALS)}\n"
    records = "ledger: ledger.db\ntrust: trust.yaml\n"
    with probes_of_stand_ins(folder) as probes:
        project.write_text(f"{environment}    probes: {json.dumps(probes)}\n{records}")
        try:
            run_changes(folder)
        finally:
            project.write_text(environment + records)  # The probes go when their servers do.
    print_summaries(folder)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    loop(Path(sys.argv[1]).resolve())
