"""Keys and a trust file in the current folder."""

import json
from pathlib import Path

from cryptography.hazmat.primitives import serialization as forms
from cryptography.hazmat.primitives.asymmetric import ed25519


def signer(name, *roles, **more):
    """An item of `signers`. Its private key is the file `name`, which is made if it is not there."""
    if not Path(f"{name}.pub").exists():
        key = ed25519.Ed25519PrivateKey.generate()
        Path(name).write_bytes(key.private_bytes(forms.Encoding.PEM, forms.PrivateFormat.PKCS8, forms.NoEncryption()))
        Path(f"{name}.pub").write_bytes(
            key.public_key().public_bytes(forms.Encoding.OpenSSH, forms.PublicFormat.OpenSSH)
        )
    return {"identity": name, "key": Path(f"{name}.pub").read_text(), "roles": roles, "environments": ["*"], **more}


def write_trust(*signers, **more):
    trust = {"apiVersion": "verifier/v1", "kind": "Trust", "signers": signers, **more}
    Path("trust.yaml").write_text(json.dumps(trust))
