"""Keys in a KMS or a hardware token, by the URIs of securesystemslib."""

from __future__ import annotations

import ssl
from contextlib import suppress
from urllib.parse import parse_qs, urlparse

from securesystemslib import signer as signers
from securesystemslib.exceptions import UnsupportedLibraryError

from verifier.model.errors import InputError, Problem, usage_error

_EXTRAS = {"awskms": "awskms", "azurekms": "azurekms", "gcpkms": "gcpkms", "hsm": "hsm", "hv": "vault"}


def is_key_uri(reference: str) -> bool:
    scheme, colon, _ = reference.partition(":")
    return bool(colon) and scheme in _EXTRAS


def signer_at(uri: str, secret: signers.SecretsHandler) -> signers.Signer:
    """Raises InputError."""
    scheme = uri.partition(":")[0]
    try:
        newest, public = _imported(uri, secret)
        if scheme in ("hv", "azurekms") and not f"{newest}/".startswith(f"{uri.rstrip('/')}/"):
            raise usage_error("only the newest version of this key can sign", "Leave the version out of the URI.")
        return signers.Signer.from_priv_key_uri(newest, public, secret)
    except InputError:
        raise
    except UnsupportedLibraryError:
        next_step = f"Install it with `pip install 'securesystemslib[{_EXTRAS[scheme]}]'`."
        raise usage_error(f"the library for `{scheme}:` keys is not installed", next_step) from None
    except Exception as error:  # Each vendor's library has errors of its own.
        raise signer_failure(f"the `{scheme}:` key cannot be opened", error) from None
    finally:
        _clear_openssl_errors()


def _clear_openssl_errors() -> None:
    """A PKCS#11 module may leave an error in OpenSSL's queue as it loads, which would fail the next TLS connection.

    Python has no call that empties the queue, but it does so whenever it reports an error of its own.
    """
    with suppress(ssl.SSLError):
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).set_ciphers("no-such-cipher")


def signer_failure(what: str, error: Exception) -> InputError:
    """A vendor's error is named and not quoted, since its text may hold a token."""
    next_step = "Check --key, and the PIN or credentials that it needs; see docs/keys-and-trust.md."
    return InputError(Problem(f"{what} ({type(error).__name__})", next_step))


def _imported(uri: str, secret: signers.SecretsHandler) -> tuple[str, signers.SSlibKey]:
    """The full URI and the public key, as the key's holder gives them."""
    parts = urlparse(uri)
    match parts.scheme:
        case "hsm":
            label = parse_qs(parts.query).get("label", [""])[0]
            return signers.HSMSigner.import_(int(parts.path) if parts.path else None, label or None, secret)
        case "awskms":
            return signers.AWSSigner.import_(parts.path)
        case "gcpkms":
            return signers.GCPSigner.import_(parts.path)
        case "azurekms":
            return signers.AzureSigner.import_(parts.netloc.partition(".")[0], parts.path.split("/")[2])
        case _:
            return signers.VaultSigner.import_(parts.path.partition("/")[0])
