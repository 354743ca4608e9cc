"""A key that `ssh-agent` holds."""

from __future__ import annotations

from contextlib import closing

from cryptography.hazmat.primitives.asymmetric.utils import encode_dss_signature
from securesystemslib.signer import Key, SecretsHandler, Signature, Signer, SSlibKey


class AgentSigner(Signer):
    """The agent signs the very bytes that it is given, so the signature is the same kind as a key file's."""

    def __init__(self, key: SSlibKey, blob: bytes) -> None:
        """`blob` is the public key as SSH sends it. Raises LookupError if the agent does not hold the key."""
        from paramiko import Agent

        self._key, self._blob = key, blob
        with closing(Agent()) as agent:
            if blob not in [each.asbytes() for each in agent.get_keys()]:
                raise LookupError

    @classmethod
    def from_priv_key_uri(
        cls, priv_key_uri: str, public_key: Key, secrets_handler: SecretsHandler | None = None
    ) -> Signer:
        raise ValueError("a key in ssh-agent is named by its public half, and has no URI")

    @property
    def public_key(self) -> SSlibKey:
        return self._key

    def sign(self, payload: bytes) -> Signature:
        from paramiko import Agent, AgentKey, Message

        with closing(Agent()) as agent:
            reply = Message(bytes(AgentKey(agent, self._blob).sign_ssh_data(payload)))
        reply.get_text()  # The algorithm's name comes first.
        signature = reply.get_binary()
        if self._key.keytype == "ecdsa":
            numbers = Message(signature)
            signature = encode_dss_signature(numbers.get_mpint(), numbers.get_mpint())
        return Signature(self._key.keyid, signature.hex())
