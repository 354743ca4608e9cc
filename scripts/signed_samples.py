"""The samples of a project with probes, several signers and a server, written into the current folder."""

import json
import os
import shutil
import sqlite3
from contextlib import chdir, closing
from pathlib import Path
from unittest.mock import patch

from sample_files import flags, verifier, write, write_kind, write_ledger

from support.channels import webhook
from support.keyring import signer
from support.monitors import eventually
from support.servers import serve_command, write_access

ROLES = {"ci": ["attester", "planner", "executor", "gatekeeper", "deviator"], "first": ["release"], "second": ["audit"]}
CHECK = {
    "name": "owner",
    "expect": "has(observed.metadata.labels)",
    "otherwise": "drift",
    "message": "It has no labels",
}
WAIVER = {"name": "old", "match": {"name": "flags"}, "checks": ["shop/labels#owner"], "reason": "It is old"}
POLICIES = {
    "shop/labels": ("Predicate", {"match": {"kind": "ConfigMap"}, "checks": [CHECK]}),
    "shop/advice": ("Predicate", {"scope": "environment", "checks": [CHECK | {"expect": "false", "advisory": True}]}),
    "shop/waivers": ("IgnorePolicy", {"rules": [WAIVER]}),
    "shop/data": ("Normalization", {"rules": [{"name": "app", "paths": ["$.data"], "embedded": {"app.yaml": "yaml"}}]}),
}
COMPARED = {"a": flags("one"), "b": flags("two"), "expect": {"differences": [{"class": "intended"}]}}
LAYERED = {
    "layers": [{"level": "base", "value": {"size": 1}}],
    "expect": {"fields": [{"path": "$.size", "level": "base"}]},
}


def write_signed_samples(uid, keys, policies):
    """The private keys go into the folder `keys`. The folder `policies` holds those that get tests here."""
    with chdir(keys):
        signers = [signer(name, *roles) for name, roles in ROLES.items()]
    write_kind("trust.yaml", "Trust", signers=signers)
    _write_project(uid, policies)
    _serve()
    with patch("socket.gethostname", return_value="ci"):
        _sign({name: Path(keys, name) for name in ROLES})
    write_ledger()


def _write_project(uid, policies):
    write("desired/flags.yaml", flags("edited"))
    write("other/flags.yaml", flags("other"))
    for name, (kind, body) in POLICIES.items():
        write_kind(f"policies/{name[5:]}.yaml", kind, metadata={"name": name, "version": "1.0.0"}, **body)
    for name in ("comparison.yaml", "precedence.yaml"):
        shutil.copy(policies / name, name)
    write_kind("comparison.test.yaml", "ComparisonTest", tests=[{"name": "banner", **COMPARED}])
    write_kind("precedence.test.yaml", "PrecedenceTest", tests=[{"name": "base", **LAYERED}])
    write_access({"a-sample-token-that-is-long-enough": ["*"]})
    place = {"target": {"context": "lab", "uid": uid}, "scope": {"namespace": "default"}}
    approvals = {"count": 2, "exclude": ["planner", "executor"]}
    shop = {"desired": {"paths": ["desired"]}, "probes": [{"name": "self", "dns": "localhost"}], "approvals": approvals}
    write_kind(
        "verifier.yaml",
        "Project",
        ledger="ledger.db",
        trust="trust.yaml",
        policies=["policies"],
        notify=[{"urlVariable": "CHANNEL", "environments": ["other"]}],
        environments={"shop": shop | place, "other": {"desired": {"paths": ["other"]}} | place},
    )


def _serve():
    def has_heartbeat():
        with closing(sqlite3.connect("ledger.db")) as ledger:
            return any("'heartbeat'" in line for line in ledger.iterdump())

    with webhook() as channel, patch.dict(os.environ, CHANNEL=channel.url), serve_command("other"):
        channel.next()
        eventually(has_heartbeat)
    shutil.copy(next(Path(os.environ["XDG_STATE_HOME"]).glob("verifier/told/*/*.json")), "told.json")


def _sign(key):
    verifier(f"change plan shop -o plan.json --id signed --key {key['ci']}")
    for name in ("first", "second"):
        verifier(f"change approve plan.json --key {key[name]} --role {ROLES[name][0]} --expires 1h --yes")
    verifier(f"change run plan.json --key {key['ci']} -- true")
    verifier("observe shop -o snapshot.json")
    verifier("verify shop --output json=report.json --bundle bundle.json")
    verifier(f"attest bundle.json --key {key['ci']} -o envelope.json")
    verifier(f"gate envelope.json --environment shop --key {key['ci']} --output decision.json --record")
    verifier("policy suggest other --all --reason Seasonal --expires 2999-01-01 -o baseline.yaml")
    [drifted] = json.loads(verifier("verify other --format json", 1).out)["resources"]
    fingerprint = drifted["findings"][0]["fingerprint"]
    verifier(f"drift decide {fingerprint} deviate --reason Seasonal --expires 2999-01-01 --key {key['ci']}")
    verifier(f"audit --key {key['ci']} -o head.json")
