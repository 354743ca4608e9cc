"""What the name of a field, a variable or a flag says about its value."""

from __future__ import annotations

import re
from collections.abc import Container, Mapping, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise
from typing import Any


class Hint(IntEnum):
    NONE = 0
    KEY = 1
    """A key of some kind. Most are labels and selectors, so only a value that looks random counts."""
    HASH = 2
    TOKEN = 3
    """A credential, though such names are also given to counts and to references."""
    PASSWORD = 4


STEMS = (
    "pass|pw|psw|psk|secret|token|cred|key|auth|bearer|cookie|salt|pepper|pin|pat|seed|licen|community|mnemonic|encrypt"
    "|stringdata"
)
"""Each word that can make a name a credential's holds one of these."""

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_PASSWORD = re.compile(
    r"[a-z]*(?:passwo?r[dt]s?|passwd|passphrase|passcode|pwd|pswd?)(?:hash|data|value)?|masterauth|psk|mnemonic"
    r"|(?!(?:by|com|tres|over|under|sur|multi|low|high)pass)[a-z]*pass|(?:db|root|admin|user|bind|smtp)?pw"
)
_KEY_USES = (
    "api|app|access|private|priv|secret|signing|licen[cs]e|encryption|master|account|auth|shared|preshared|session|hmac"
    "|write|client|consumer|crypto|gossip|jwt|ssh|ssl|tls|gpg|subscription|unseal"
)
_KEY_USE = re.compile(_KEY_USES)
_TOKEN = re.compile(rf"[a-z]*(?:secrets?|tokens?|credentials?)|[a-z]*(?:{_KEY_USES})keys?|creds?|bearer")
_TOKEN_AT_THE_END = re.compile(r"auth|authorization|cookie|salt|pepper|pat|pin|netrc|userlist|(?:r[ow])?community")
_KEY_WORDS = frozenset({"key", "keys", "seed", "license", "licence", "encrypt"})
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
_NAMES_A_SECRET = frozenset({"existing", "from", "pull", "tls", "ca"})
# Such a key ends in the kind that it configures, which may be `Secret`. Its text is still searched.
_ABOUT_A_KIND = "resource.customizations."
_COUNTS = frozenset({"max", "min", "num"})
_VALUE_KEYS = frozenset({"value", "values", "Value", "ParameterValue", "default", "defaultValue"})
_NAME_KEYS = ("name", "key", "header", "Name", "Key", "ParameterKey")
_NEVER_THE_CREDENTIAL = frozenset({"key", "description", "title"})
_PROXY_DIRECTIVE = re.compile(r"(?:proxy|fastcgi|uwsgi|grpc|scgi|memcached)_pass")
_HASH = re.compile(r"checksum|hash|digest|(?:sha\d*|md5)(?:sum)?(?![a-z])", re.IGNORECASE)
_IDENTIFIER = re.compile(
    r"commit|revision|template-?hash|podhash|^controller\.|(?<![a-z])git|(?:^sha|(?-i:Sha))$|(?:version|tag|name|id|image)$",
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

# For each short flag, the programs that take a password after it. Few runs need these, so they are compiled on use.
PASSWORD_FLAGS = {
    "-p": r"\b(?:mysql\w*|mariadb[\w-]*|sshpass|mongo\w*|rabbitmq\w*|cqlsh|influx|login)\b",
    "-P": r"\b(?:sqlcmd|bcp|mosquitto_\w+|ipmitool)\b",
    "-a": r"\b(?:redis|valkey|keydb)-\w+",
    "-w": r"\bldap\w+",
}
_USER_FLAGS = re.compile(r"-[a-zA-Z]{0,4}[uU]|--(?:proxy-)?user")
_USER_AND_PASSWORD = re.compile(r"[^\s:%]*[:%](?!\d+\Z|//)\S+")
_FLAG = re.compile(r"--?[A-Za-z][\w.-]*")
_MOST_ARGUMENTS_BACK = 16


@lru_cache(maxsize=16384)
def hint_of(name: str) -> Hint:
    words = [word.lower() for word in _WORD.findall(name)]
    if not words or name.startswith(_ABOUT_A_KIND):
        return Hint.NONE
    if "checksum" in words:
        return Hint.HASH
    if _KEY_FILE.search(name) or name in ("stringData", "secureJsonData"):
        return Hint.PASSWORD
    if not _PROXY_DIRECTIVE.fullmatch(name) and (hint := _hint_in(words, is_variable=name.isupper())):
        return hint
    return Hint.HASH if _HASH.search(name) and not _IDENTIFIER.search(name) else Hint.NONE


def _hint_in(words: list[str], *, is_variable: bool) -> Hint:
    last, joined = words[-1], " ".join(words)
    is_password = any(map(_PASSWORD.fullmatch, words))
    if joined.endswith("auth users"):
        return Hint.TOKEN
    # An id can be a credential, and a password may be named after its user.
    if _SETTING.fullmatch(last) and not joined.endswith(("secret id", "token id")):
        return Hint.PASSWORD if last == "user" and _PASSWORD.fullmatch(words[0]) else Hint.NONE
    if _COUNTS.intersection(words) or (last.startswith("secret") and _NAMES_A_SECRET.intersection(words)):
        return Hint.NONE
    if is_password:
        return Hint.KEY if last == "key" and not is_variable else Hint.PASSWORD  # `passwordKey` is a key of a Secret.
    if any(map(_TOKEN.fullmatch, words)) or _TOKEN_AT_THE_END.fullmatch(last):
        return Hint.TOKEN
    if _KEY_WORDS.isdisjoint(words) or "public" in words or "pub" in words:
        return Hint.NONE
    has_use = any(_KEY_USE.fullmatch(one) and other in ("key", "keys") for one, other in pairwise(words))
    return Hint.TOKEN if has_use or (is_variable and last == "key" and len(words) > 1) else Hint.KEY


def is_credential(name: str, value: str) -> bool:
    """Whether the whole value is a credential, going by its name."""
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
    """A switch, a path, a reference or an amount."""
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
    if key in _VALUE_KEYS:
        named = (holder.get(each) for each in _NAME_KEYS)
        return next((each for each in named if isinstance(each, str)), key if key == "default" else outer)
    if not holds_credentials(outer) or isinstance(holder[key], dict | list) or key in _NEVER_THE_CREDENTIAL:
        return key
    return key if any(_SETTING.fullmatch(word.lower()) for word in _WORD.findall(key)[-1:]) else outer


@lru_cache(maxsize=16384)
def may_rename(outer: str) -> Container[str] | None:
    """The keys of a map for which `field_name` can give another name, or None for all."""
    return None if holds_credentials(outer) else _VALUE_KEYS


@lru_cache(maxsize=16384)
def holds_credentials(name: str) -> bool:
    """Whether each value of a map of this name is a credential, as in `passwords: {ann: x}`."""
    lower = name.lower().replace("_", "")
    return lower in ("secrets", "credentials", "stringdata", "securejsondata") or lower.endswith(
        ("password", "passwords", "tokens", "apikeys", "authusers")
    )


def item_name(items: Sequence[Any], index: int, outer: str) -> str:
    """What people call an item of a list. In `[--password, x]` the flag names the next item."""
    item, flag = items[index], items[index - 1] if index else None
    if not isinstance(item, (str, int)):
        return outer
    text = str(item)
    if text.startswith("-p") and len(text) > 2 and takes_password("-p", text[2:], _before(items, index), joined=True):
        return "password"
    if isinstance(flag, str) and flag.startswith("-") and not text.startswith("--") and _FLAG.fullmatch(flag):
        if takes_password(flag, text, _before(items, index)):
            return "password"
        if len(flag) > 2 and (not text.startswith("-") or looks_random(text)):
            return flag
    if outer == "secrets":  # Such a list usually holds their names, so only an item that looks random counts.
        return "key"
    return "password" if flag == "AUTH" else outer


def takes_password(flag: str, value: str, before: str, *, joined: bool = False) -> bool:
    """Whether a flag such as `-p` gives a password. `before` is the command so far; `joined` means `-pVALUE`."""
    if _USER_FLAGS.fullmatch(flag):
        return bool(_USER_AND_PASSWORD.fullmatch(value)) and not is_no_value(value.rpartition(":")[2] or value)
    if flag not in PASSWORD_FLAGS or is_no_value(value) or value.startswith("-"):
        return False
    if re.search(PASSWORD_FLAGS[flag], before) and (joined or not is_ordinary(value)):
        return True
    is_long_flag = joined and ("=" in value or (value[0].islower() and "." in value))
    return looks_random(value) and not is_long_flag and not re.search(r"^[/.$]|:\d", value)


def _before(items: Sequence[Any], index: int) -> str:
    return " ".join(each[:256] for each in items[max(index - _MOST_ARGUMENTS_BACK, 0) : index] if isinstance(each, str))
