"""The change loop of the project in the working directory."""

import subprocess
from pathlib import Path

from support.cli import run
from support.programs import require


def git(*arguments):
    names = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", *names, *arguments], check=True, capture_output=True, text=True).stdout.strip()


def commit():
    require("git")
    git("init", "--quiet")
    git("add", "--all")
    git("commit", "--quiet", "--allow-empty", "--message", "A version")


def prepare(environment):
    """Gives the project a ledger and an approver."""
    require("ssh-keygen")
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "approver"], check=True)
    key = Path("approver.pub").read_text().strip()
    signer = f"{{identity: desk, roles: [release-manager], environments: [{environment}], key: '{key}'}}"
    Path("trust.yaml").write_text(f"apiVersion: verifier/v1\nkind: Trust\nsigners: [{signer}]\n")
    with Path("verifier.yaml").open("a") as project:
        project.write("ledger: ledger.db\ntrust: trust.yaml\n")


def approved(name, verb="plan"):
    """Makes and approves a plan, and gives it as JSON."""
    made = run("change", verb, "--id", name, "-o", f"{name}.json", "--format", "json")
    assert made.code == 0, made.out + made.err
    signed = run(
        "change", "approve", f"{name}.json", "--key", "approver", "--role", "release-manager", "--expires=1h", "--yes"
    )
    assert signed.code == 0, signed.out + signed.err
    return made.json


def changed(plan):
    return {(one["action"], one["resource"]) for one in plan["changes"]}


def stored():
    """All that the loop has written."""
    files = [
        *Path().glob("ledger.db*"),
        *(each for each in Path().glob("*.json") if b"verifier.plan" in each.read_bytes()),
    ]
    return b"".join(each.read_bytes() for each in files).decode(errors="replace")
