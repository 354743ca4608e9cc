"""The `probes` of an environment, as they are written."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Sequence
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, model_validator
from pydantic.alias_generators import to_camel

from verifier.domain.kit.http_settings import Text, Variable, origin_of
from verifier.model.digest import digest
from verifier.model.errors import InputError, Problem
from verifier.model.probes import probe_id
from verifier.model.sides import Entry
from verifier.model.times import parse_duration
from verifier.policy.validation import Strict, listed, validated
from verifier.reading import Document
from verifier.secrets.masks import masked_text

_LONGEST_TIMEOUT = 300
_HOST = re.compile(r"(?=.{1,254}\Z)[\w-]{1,63}(\.[\w-]{1,63})*\.?", re.ASCII)
_CONNECTION_KEYS = {"ca_file", "client_cert_env", "client_key_env"}
_CREDENTIAL_KEYS = {"token_env", "user_env", "password_env", "send_env", "allow_http"}
_KEYS = {
    "dns": {"resolves_to", "address_of"},
    "tls": {"valid_for", *_CONNECTION_KEYS},
    "http": {"status", "headers", "body_contains", "expect", "send", *_CONNECTION_KEYS, *_CREDENTIAL_KEYS},
}


def is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


def host_and_port(text: str, usual_port: int) -> tuple[str, int]:
    """Splits `host`, `host:port` or `[address]:port`. Raises ValueError."""
    if is_address(text):
        return text, usual_port
    origin = None if re.search(r"[/?#\s]", text) else origin_of(f"https://{text}")
    if origin is None or not origin[2] or not (is_address(origin[1]) or _HOST.fullmatch(origin[1])):
        raise ValueError("expected a host with an optional port, such as shop.example:443")
    return origin[1], urlsplit(f"//{text}").port or usual_port


def _name(text: str) -> str:
    if is_address(text) or not _HOST.fullmatch(text):
        raise ValueError("expected a host name in ASCII, such as shop.example")
    return text


def _endpoint(text: str) -> str:
    host_and_port(text, 443)
    return text


def _server(text: str) -> str:
    if not is_address(host_and_port(text, 53)[0]):
        raise ValueError("expected an IP address with an optional port, such as 192.0.2.53:53")
    return text


def _url(text: str) -> str:
    if not re.fullmatch(r"[!-~]+", text) or origin_of(text) is None:
        raise ValueError("expected an http or https URL in ASCII, with no spaces or credentials")
    host_and_port(urlsplit(text).netloc, 443)
    return text


def _address(text: str) -> str:
    if not is_address(text):
        raise ValueError("expected an IP address; for the addresses of an object, use `addressOf`")
    return str(ipaddress.ip_address(text))


def _duration(text: str) -> str:
    parse_duration(text)
    return text


def _timeout(text: str) -> str:
    if not 0 < parse_duration(text).total_seconds() <= _LONGEST_TIMEOUT:
        raise ValueError("must be more than 0s and at most 5m")
    return text


def _in_lower_case(headers: dict[str, str]) -> dict[str, str]:
    lowered = {name.lower(): value for name, value in headers.items()}
    if len(lowered) < len(headers):
        raise ValueError("a header is given twice")
    return lowered


_Header = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9!#$%&'*+.^_`|~-]+$")]
_Headers = Annotated[
    dict[_Header, Annotated[str, StringConstraints(pattern=r"^[ -~]*$")]], AfterValidator(_in_lower_case)
]
_Address = Annotated[str, AfterValidator(_address)]
_Status = Annotated[int, Field(ge=200, le=599)]


class Probe(Strict):
    name: Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9._/-]*$", max_length=200)]
    dns: Annotated[str, AfterValidator(_name)] | None = None
    tls: Annotated[str, AfterValidator(_endpoint)] | None = None
    http: Annotated[str, AfterValidator(_url)] | None = None
    timeout: Annotated[str, AfterValidator(_timeout)] | None = None
    dns_server: Annotated[str, AfterValidator(_server)] | None = None
    resolves_to: Annotated[list[_Address], BeforeValidator(listed), Field(min_length=1)] | None = None
    address_of: Text | None = None
    valid_for: Annotated[str, AfterValidator(_duration)] | None = None
    ca_file: Text | None = None
    client_cert_env: Variable | None = None
    client_key_env: Variable | None = None
    status: Annotated[list[_Status], BeforeValidator(listed), Field(min_length=1)] | None = None
    headers: _Headers | None = None
    body_contains: Annotated[list[Text], BeforeValidator(listed), Field(min_length=1)] | None = None
    expect: Text | None = None
    send: _Headers | None = None
    send_env: Annotated[dict[_Header, Variable], AfterValidator(_in_lower_case)] | None = None
    token_env: Variable | None = None
    user_env: Variable | None = None
    password_env: Variable | None = None
    allow_http: bool = False

    @model_validator(mode="after")
    def _keys_fit(self) -> Self:
        given = self.model_fields_set
        # A key that a template left empty would otherwise switch its check off.
        if empty := sorted(key for key in given if getattr(self, key) in (None, {})):
            raise ValueError(f"`{to_camel(empty[0])}` has no value")
        if len(sorts := given & _KEYS.keys()) != 1:
            raise ValueError("give exactly one of `dns`, `tls` and `http`")
        [sort] = sorts
        if other := sorted(given - _KEYS[sort] - {sort, "name", "timeout", "dns_server"}):
            raise ValueError(f"`{to_camel(other[0])}` does not go with `{sort}`")
        if self.resolves_to and self.address_of:
            raise ValueError("give `resolvesTo` or `addressOf`, not both")
        if self.http and urlsplit(self.http).scheme == "http" and given & _CONNECTION_KEYS:
            raise ValueError("`caFile` and a client certificate need an https URL")
        return self

    @model_validator(mode="after")
    def _credentials_are_named(self) -> Self:
        if bool(self.user_env) != bool(self.password_env) or (self.user_env and self.token_env):
            raise ValueError("give `tokenEnv`, or both `userEnv` and `passwordEnv`")
        if self.client_key_env and not self.client_cert_env:
            raise ValueError("`clientKeyEnv` needs `clientCertEnv`")
        named = [*(self.send or {}).items(), *(self.headers or {}).items()]
        texts = [self.http or "", self.expect or "", *(self.body_contains or ())]
        if any(masked_text(text, name) != text for name, text in [*named, *(("", text) for text in texts)]):
            raise ValueError("it seems to hold a credential; name a variable with `tokenEnv` or `sendEnv` instead")
        return self


class _Listed(Strict):
    probes: list[Probe]


def declared_probes(environment: Document) -> Sequence[Entry]:
    """Raises InputError."""
    listing = environment.child([])
    listing.value = {"probes": environment.value["probes"]}
    entries: dict[str, Entry] = {}
    for index, probe in enumerate(validated(_Listed, listing, code="invalid-input", reference="docs/probes.md").probes):
        place = environment.child(["probes", index])
        if probe.name in entries:
            raise InputError(Problem(f"two probes are called {probe.name}", "Rename one.", place.file, place.line))
        entries[probe.name] = entry_of(probe, place)
    return list(entries.values())


def entry_of(probe: Probe, place: Document) -> Entry:
    value = probe.model_dump(by_alias=True, exclude_defaults=True)
    return Entry(probe_id(probe.name), value, place, {"digest": digest(value)})
