"""A project whose runs read a made-up cluster at chosen times, for tests of the gate."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat

import verifier
from support.objects import deployment, manifest, served
from verifier.ledger.recorder import on_record
from verifier.run.entry import judged
from verifier.run.options import Options, request_for
from verifier.run.run import case_for

NEW, OLD = (f"sha256:{digit * 64}" for digit in "ab")
UID = "6f1c2a9e-41d7-4b0a-9c55-0e8f3d7b21aa"


def pod(image_id=f"docker.io/library/web@{NEW}", name="a", *, image="web:1", ready=True, init=None, **metadata):
    """A Pod of `deployment()`. `init` is the image and the imageID of an init container."""
    owner = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web-5d4", "uid": "r", "controller": True}
    metadata = {"labels": {"pod-template-hash": "5d4"}, "ownerReferences": [owner]} | metadata
    spec = {"containers": [{"name": "web", "image": image}]}
    status = {"phase": "Running", "conditions": [{"type": "Ready", "status": str(ready)}]}
    status["containerStatuses"] = [{"name": "web", "image": image, "imageID": image_id, "ready": ready}]
    if init:
        spec["initContainers"] = [{"name": "first", "image": init[0]}]
        status["initContainerStatuses"] = [{"name": "first", "image": init[0], "imageID": init[1]}]
    return served(manifest("Pod", f"web-5d4-{name}", metadata=metadata, spec=spec)) | {"status": status}


def key_pair(file, private=None):
    """Writes the private key, and the public one beside it as `.pem`, whose text it returns."""
    private = private or ec.generate_private_key(ec.SECP256R1())
    file.write_bytes(private.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    public = private.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)
    file.with_suffix(".pem").write_bytes(public)
    return public.decode()


def trust_file(**signers):
    """Each signer is given as its public key, and then its roles."""
    listed = [
        {"identity": name, "key": key, "roles": roles, "environments": ["*"]} for name, (key, *roles) in signers.items()
    ]
    return {"apiVersion": "verifier/v1", "kind": "Trust", "signers": listed}


class Release:
    def __init__(self, folder, environment=None, **top):
        self.folder, self.now = folder, datetime.now(UTC).replace(microsecond=0)
        self.write("web.json", deployment())
        prod = {"desired": {"paths": ["web.json"]}, "target": {"context": "lab", "uid": UID}} | (environment or {})
        content = {"apiVersion": "verifier/v1", "kind": "Project", "environments": {"prod": prod}, **top}
        self.project = self.write("verifier.yaml", content)

    def write(self, name, value):
        file = self.folder / name
        file.parent.mkdir(exist_ok=True)
        file.write_text(json.dumps(value))
        return file

    def case(self, minutes_ago=0, observed=None, uid=UID, **options):
        request = request_for(Options(environment="prod", project=self.project, **options))
        observed = [served(deployment()), pod()] if observed is None else observed
        case = case_for(replace(request, observed=observed, complete=True))
        time, target = self.now - timedelta(minutes=minutes_ago), {"uid": uid, "proof": "uid", "pinned": "yes"}
        live = replace(case.observation, source="live", environment="prod", target=target, started=time, ended=time)
        return replace(case, observation=live, question=replace(case.question, target={"context": "lab", "uid": uid}))

    def verify(self, *arguments, record=True, **options):
        request = request_for(Options(environment="prod", project=self.project))
        ad_hoc = bool(options.keys() & {"policies", "disable"})
        return on_record(request, lambda _: judged(self.case(*arguments, **options)), ad_hoc=ad_hoc, record=record)

    def gate(self, evidence, **options):
        return verifier.gate(evidence, environment="prod", project=self.project, at=self.now, **options)

    def answer(self, evidence, **options):
        decision = self.gate(evidence, **options)
        return decision.decision, *sorted({reason.code for reason in decision.reasons})

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.folder / "ledger.db")) as connection, connection:
            return connection.execute(statement, values).fetchall()
