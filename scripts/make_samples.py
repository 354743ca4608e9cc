"""Write a sample of each stored format into a new folder: `make_samples.py tests/samples/NAME`.

It starts a control plane on loopback. Samples that were released are never made again: add a folder instead.
"""

import json
import os
import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from cryptography.hazmat.primitives import serialization as pem
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from sample_files import flags, verifier, write, write_kind, write_ledger
from signed_samples import write_signed_samples

from support.cli import run
from support.control_plane import ControlPlane
from verifier.formats.export import write_export

MATCH = {"kind": "ConfigMap"}
REASON = "Support edits the banner"
POLICIES = {
    "Predicate": {
        "match": MATCH,
        "checks": [{"name": "data", "expect": "has(observed.data)", "otherwise": "drift", "message": "It is empty"}],
    },
    "Normalization": {"rules": [{"name": "token", "match": MATCH, "secret": ["data.token"]}]},
    "Gate": {"rules": [{"name": "banner", "tolerate": "finding.path == '$.data.banner'", "reason": REASON}]},
    "Precedence": {"rules": [{"name": "base"}, {"name": "tenant", "paths": ["$.data"]}]},
    "Comparison": {"rules": [{"name": "banner", "declares": "intended", "paths": ["$.data.banner"], "reason": REASON}]},
    "PolicySet": {"disable": ["kubernetes/annotations"]},
}
GATE_TEST = {
    "name": "the banner may differ",
    "resources": [{"kind": "ConfigMap", "name": "flags", "findings": [{"code": "changed", "path": "$.data.banner"}]}],
    "expect": {"decision": "allow", "tolerated": ["banner"]},
}


def write_inputs(uid):
    key = Ed25519PrivateKey.generate()
    Path("../key").write_bytes(key.private_bytes(pem.Encoding.PEM, pem.PrivateFormat.PKCS8, pem.NoEncryption()))
    public = key.public_key().public_bytes(pem.Encoding.OpenSSH, pem.PublicFormat.OpenSSH).decode()
    signer = {"identity": "ci", "key": public, "roles": ["attester", "release"], "environments": ["shop"]}
    write_kind("trust.yaml", "Trust", signers=[signer])
    shop = {"desired": {"paths": ["old"]}, "target": {"context": "lab", "uid": uid}, "scope": {"namespace": "default"}}
    write_kind("verifier.yaml", "Project", ledger="ledger.db", trust="trust.yaml", environments={"shop": shop})
    for folder in ("old", "new", "overlay"):
        write(f"{folder}/flags.yaml", flags(folder))
    for kind, body in POLICIES.items():
        metadata = {"name": f"shop/{kind.lower()}", "version": "1.0.0"}
        write_kind(f"policies/{kind.lower()}.yaml", kind, metadata=metadata, **body)
    write_kind("policies/gate.test.yaml", "GateTest", tests=[GATE_TEST])


def write_outputs():
    verifier("observe shop -o snapshot.json")
    verifier("verify shop --output json=report.json --bundle bundle.json", 1)
    verifier("attest report.json --key ../key -o envelope.json")
    verifier("change plan shop -o plan.json --id sample")
    verifier("change approve plan.json --key ../key --role release --expires 1h --yes")
    verifier("config show --layer old -o render.json")
    write_export(Path("export"), {"flags.json": json.dumps(flags("edited")) + "\n"})
    upgrade = "config upgrade --old old --new new --overlay overlay --decisions decisions.json"
    conflict = verifier(upgrade, 1).out.split("\nconflict ")[1].split(":")[0]
    verifier(f"{upgrade} --decide {conflict}=overlay --reason Ours --binding binding.json --bind")
    write_ledger()
    Path("ledger.db").mkdir()  # A ledger that cannot be opened sends the record to the spool.
    run("verify", "shop")
    next(Path(".verifier-spool").glob("*/*.json")).rename("spool.json")
    shutil.rmtree(".verifier-spool")
    Path("ledger.db").rmdir()
    Path("verifier.yaml").rename("../verifier.kept")
    question = "--desired old --observed snapshot.json --namespace default"
    verifier(f"policy suggest {question} --resource ConfigMap/flags --reason Seasonal -o policies/ignorepolicy.yaml")
    verifier("policy lock policies --lock verifier.lock")
    Path("../verifier.kept").rename("verifier.yaml")


def main(destination):
    with tempfile.TemporaryDirectory() as temporary:
        samples, server = Path(temporary, "samples"), Path(temporary, "server")
        samples.mkdir()
        server.mkdir()
        with ControlPlane(server, controllers=False) as plane, chdir(samples):
            os.environ.update(KUBECONFIG=str(plane.kubeconfig), VERIFIER_ACTOR="ci", XDG_CACHE_HOME=temporary)
            os.environ.pop("VERIFIER_SPOOL", None)
            plane.kubectl("apply", "-f", "-", input=json.dumps(flags("edited")))
            os.environ["XDG_STATE_HOME"] = temporary
            uid = plane.request("/api/v1/namespaces/kube-system")["metadata"]["uid"]
            write_inputs(uid)
            write_outputs()
            with chdir(tempfile.mkdtemp(dir=temporary)):
                write_signed_samples(uid, temporary, samples / "policies")
                shutil.copytree(".", samples / "signed")
        shutil.copytree(samples, destination)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
