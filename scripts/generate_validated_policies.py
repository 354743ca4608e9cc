"""Write policies/validated.tsv, which spares each run the parsing and validation of the shipped policies."""

import hashlib
from pathlib import Path

from verifier.policy.validated_form import validated_form
from verifier.system.shipped_policies import TEST_SUFFIX, VALIDATED, policies_written_in

ROOT = Path(__file__).resolve().parent.parent


def policy_files():
    files = (file for folder in ("policies", "predicates") for file in (ROOT / folder).rglob("*.yaml"))
    return sorted(file for file in files if not file.name.endswith(TEST_SUFFIX))


def row(file):
    columns = hashlib.sha256(file.read_bytes()).hexdigest(), file.relative_to(ROOT).as_posix()
    return "\t".join([*columns, validated_form(policies_written_in(file))]) + "\n"


def table():
    return "".join(map(row, policy_files()))


if __name__ == "__main__":
    (ROOT / "policies" / VALIDATED).write_text(table(), encoding="utf-8")
