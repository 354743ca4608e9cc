"""What the name of a field, a variable or a flag says about its value."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import Any


class Hint(IntEnum):
    NONE = 0
    KEY = 1
    """A key of some kind. Most are labels and selectors, so only a value that looks random counts."""
    HASH = 2
    TOKEN = 3
    """A credential, though such names are also given to counts and to references."""
    PASSWORD = 4


STEMS = "pass|pw|secret|token|cred|key|auth|bearer|cookie|salt|pepper|pin|pat|seed|licen"
"""Each word that can make a name a credential's holds one of these."""

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_PASSWORD = re.compile(
    r"[a-z]*(?:passwords?|passwd|passphrase|passcode|pwd)(?:hash|data|value)?"
    r"|(?:require|master|db|pg|root|admin|user|key|store|keystore|bind|smtp|ssh|auth)?(?:pass|pw)|masterauth"
)
_KEY_USES = "api|access|private|priv|secret|signing|licen[cs]e|encryption|master|account|auth|shared|session|hmac"
_TOKEN = re.compile(rf"[a-z]*(?:secrets?|tokens?|credentials?|(?:{_KEY_USES})keys?)|creds?|bearer")
_TOKEN_AT_THE_END = frozenset({"auth", "authorization", "cookie", "salt", "pepper", "pat", "pin", "netrc", "userlist"})
_KEY_USE = re.compile(rf"{_KEY_USES}|app|client|consumer|crypto|gossip|jwt|ssh|ssl|tls|gpg|subscription|unseal")
_KEY_AT_THE_END = frozenset({"key", "keys", "seed", "license", "licence"})
_KEY_FILE = re.compile(r"\.(?:jks|p12|pfx|keytab|keystore)\Z|\Aid_(?:rsa|dsa|ecdsa|ed25519)\Z")
# `secretName` and `TOKEN_TTL` say where a credential is or how it is used, not what it is.
_SETTING = re.compile(
    r"(?:[a-z]*(?:name|file|path|dir)|namespace|directory|location|ref|reference|selector|field|env|var|variable"
    r"|url|uri|endpoint|host|port|server|address|arn|id|user|role|issuer|audience|scope|header|claim|prefix|suffix"
    r"|second|minute|hour|day|ms|ttl|timeout|interval|period|duration|lifetime|lifespan|age|expiry|expiration|at|time"
    r"|enabled?|disabled?|required|type|kind|mode|method|policy|policie|strategy|provider|backend|driver|store|source"
    r"|format|algorithm|encoding|encoder|encryption|version|class|length|size|count|limit|review|command|cmd|script"
    r"|sh|py|lua|js|html|group|label|annotation|mount|volume|manager|engine|pattern|regex|domain|region|level"
    r"|reload)s?"
)
_REFERENCE_WORDS = frozenset({"existing", "from", "pull", "public", "pub"})
_PROXY_DIRECTIVE = re.compile(r"(?:proxy|fastcgi|uwsgi|grpc|scgi|memcached)_pass")
_HASH = re.compile(r"checksum|hash|digest|(?:sha\d*|md5)(?:sum)?(?![a-z])", re.IGNORECASE)
_IDENTIFIER = re.compile(
    r"commit|revision|template-?hash|podhash|^controller\.|(?<![a-z])git|^sha$|(?:version|tag|name|id|image)$",
    re.IGNORECASE,
)
_HEX = re.compile(r"(?:sha\d+[:-])?[0-9a-fA-F]{6,128}")
_ENCODED = re.compile(r"[\w+/-]{16,200}={0,2}")
_SHORTEST_WHOLE_HASH = 32

_NO_VALUE = re.compile(
    r"true|false|yes|no|on|off|none|null|nil|~|enabled?|disabled?|required|optional|auto|[01]|\W{0,3}"
    r"|\$\([\w.-]+\)|\$\{[\w.:/-]+\}|\$__\w+\{[^{}]+\}|(?-i:\$[A-Z][A-Z_]+)|\{\{[^{}]+\}\}|%\(\w+\)s|\((?:masked|secret)\)"
    r"|(?-i:(?:file://|\.)?(?:/[a-z._][a-z0-9._-]*){2,}/?)|\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-][\d:]+)",
    re.IGNORECASE,
)
_AMOUNT = re.compile(r"-?\d{1,5}(?:\.\d+)?(?:[KMGT]i?B?|ms|[smhd%])?|(?:\d+[hms])+")
_RANDOM = re.compile(r"(?=.*\d)(?=.*[A-Za-z])\S+")
_WORDS_AND_NUMBERS = re.compile(r"(?:(?:[a-z]+\d{0,3}|k8s[a-z]*|\d{1,4})(?:[-_./:=]+|\Z))+")

# Programs that take a password after a short flag.
PASSWORD_FLAGS = {
    "-p": re.compile(r"\b(?:mysql\w*|mariadb[\w-]*|sshpass|mongo\w*|rabbitmq\w*|cqlsh|influx|login)\b"),
    "-P": re.compile(r"\b(?:sqlcmd|bcp|mosquitto_\w+|ipmitool)\b"),
    "-a": re.compile(r"\b(?:redis|valkey|keydb)-\w+"),
    "-w": re.compile(r"\bldap\w+"),
}
_USER_FLAGS = ("-u", "-U", "--user", "--proxy-user")
_USER_AND_PASSWORD = re.compile(r"[^\s:]*:(?!\d+\Z)\S+")
_FLAG = re.compile(r"--?[A-Za-z][\w.-]*")
_MOST_ARGUMENTS_BACK = 16


@lru_cache(maxsize=16384)
def hint_of(name: str) -> Hint:
    words = [word.lower() for word in _WORD.findall(name)]
    if not words:
        return Hint.NONE
    if "checksum" in words:
        return Hint.HASH
    if _KEY_FILE.search(name):
        return Hint.PASSWORD
    last = words[-1]
    if not (_SETTING.fullmatch(last) or _REFERENCE_WORDS.intersection(words) or _PROXY_DIRECTIVE.fullmatch(name)):
        if any(_PASSWORD.fullmatch(word) for word in words):
            return Hint.PASSWORD
        keyed = last in ("key", "keys", "data", "pem") and any(map(_KEY_USE.fullmatch, words[-3:-1]))
        if any(map(_TOKEN.fullmatch, words)) or last in _TOKEN_AT_THE_END or (keyed and "key" in "".join(words[-2:])):
            return Hint.TOKEN
        if last in _KEY_AT_THE_END:
            return Hint.KEY
    return Hint.HASH if _HASH.search(name) and not _IDENTIFIER.search(name) else Hint.NONE


def is_credential(name: str, value: str) -> bool:
    """Whether the whole value is one, going by its name."""
    hint, value = hint_of(name), value.strip()
    if hint is Hint.NONE or hint is Hint.HASH:
        return _is_checksum(name, value, hint)
    if is_no_value(value):
        return False
    if hint is Hint.KEY:
        return len(value) >= 12 and looks_random(value)
    return hint is Hint.PASSWORD or not _AMOUNT.fullmatch(value) or name.lower().endswith("pin")


def is_no_value(value: str) -> bool:
    """A switch, a path or a reference, which is never sealed, whatever its name."""
    return bool(_NO_VALUE.fullmatch(value))


def is_ordinary(value: str) -> bool:
    """That, or an amount."""
    return is_no_value(value) or bool(_AMOUNT.fullmatch(value))


def looks_random(value: str) -> bool:
    return len(value) >= 6 and bool(_RANDOM.match(value)) and not _WORDS_AND_NUMBERS.fullmatch(value[:256])


def _is_checksum(name: str, value: str, hint: Hint) -> bool:
    """Charts hash their Secrets into annotations of any name, and even a part of a hash can test a guess."""
    if hint is Hint.HASH:
        is_image = value.startswith("sha256:") and name.lower().endswith("digest")
        return not is_image and bool(_HEX.fullmatch(value) or (_ENCODED.fullmatch(value) and looks_random(value)))
    is_long_hex = len(value) >= _SHORTEST_WHOLE_HASH and ":" not in value and _HEX.fullmatch(value)
    return bool(is_long_hex) and not _IDENTIFIER.search(name)


def field_name(holder: Mapping[str, Any], key: str, outer: str) -> str:
    """What people call the value of a field. `outer` is the name of the map that holds it."""
    if key in ("value", "values", "Value"):
        named = (holder.get(each) for each in ("name", "key", "Name", "Key"))
        return next((each for each in named if isinstance(each, str)), outer)
    return outer if holds_credentials(outer) and not _SETTING.fullmatch(key.lower()) else key


@lru_cache(maxsize=16384)
def holds_credentials(name: str) -> bool:
    """As `passwords` does, whose keys are users."""
    return name.lower().endswith(("passwords", "tokens", "apikeys", "api_keys"))


def item_name(items: Sequence[Any], index: int, outer: str) -> str:
    """The same for an item of a list. In `[--password, x]` the flag names the next item."""
    item, flag = items[index], items[index - 1] if index else None
    if not isinstance(item, str | int):
        return outer
    text = str(item)
    if text.startswith("-p") and len(text) > 2 and takes_password("-p", text[2:], _before(items, index), joined=True):
        return "password"
    if isinstance(flag, str) and flag.startswith("-") and not text.startswith("--") and _FLAG.fullmatch(flag):
        if takes_password(flag, text, _before(items, index)):
            return "password"
        if len(flag) > 2 and not text.startswith("-"):
            return flag
    return "password" if flag == "AUTH" else outer


def takes_password(flag: str, value: str, before: str, *, joined: bool = False) -> bool:
    """For a flag whose name does not say so. `before` is the command up to it; `joined` is as in `-pVALUE`."""
    if flag in _USER_FLAGS:
        return bool(_USER_AND_PASSWORD.fullmatch(value)) and not is_ordinary(value.partition(":")[2])
    if flag not in PASSWORD_FLAGS or is_ordinary(value) or value.startswith("-"):
        return False
    if PASSWORD_FLAGS[flag].search(before):
        return True
    is_long_flag = joined and ("=" in value or (value[0].islower() and "." in value))
    return looks_random(value) and not is_long_flag and not re.search(r"^[/.$]|:\d", value)


def _before(items: Sequence[Any], index: int) -> str:
    return " ".join(each[:256] for each in items[max(index - _MOST_ARGUMENTS_BACK, 0) : index] if isinstance(each, str))
