"""Where a credential stands inside a text, going by its form. Each finder takes time in proportion to the text."""

from __future__ import annotations

import binascii
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache

from verifier.secrets.names import (
    STEMS,
    Hint,
    field_name,
    hint_of,
    holds_credentials,
    is_credential,
    is_no_value,
    looks_random,
    takes_password,
)

Span = tuple[int, int]

_SHORTEST = 5
_NAME = r"(?<![\w.-])[\w.-]{1,128}+"
_VALUE = r"""(?:"(?:\\.|[^"\\\n]){1,4096}+"|'[^'\n]{1,4096}+'|[^\s]++)"""
_VALUE_FOLLOWS = r"""(?s)[\\"']*(?:</\w+>|>)?[\s,]{0,128}+(?:<description>[^<]*+</\w+>\s*+)?[<\\"']*[vV]alue\b"""
_STRUCTURE = r"""[{\[](?:[\s"'{}\]]|[\w-]+: |\Z)"""
_ENGLISH = r"(?i:pass(?:words?|phrase)|credentials?|\w{0,9})|authorization|[A-Z][a-z]+Secret"
_STEM = re.compile(f"{STEMS}|checksum")
_BASE64 = re.compile(r"[A-Za-z0-9+/]{6,}+={0,2}")
# Every observed object brings new ones of these, and no form fits them.
_ID_OR_TIME = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{4}-\d\d-\d\dT[\d:.]{8,18}Z")

_TOKENS = (
    r"gh[pousr]_\w{20,}|github_pat_\w{20,}|gl(?:pat|rt|dt|ptt|cbt)-[\w.-]{16,}|xox[a-z]-[\w-]{10,}|xapp-\d-[\w-]{10,}"
    r"|[sr]k_(?:live|test)_\w{10,}|whsec_\w{16,}|sk-(?:proj-|ant-)?[\w-]{20,}|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}"
    r"|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{16,}|hv[sbr]\.[\w-]{20,}|npm_[A-Za-z0-9]{30,}|pypi-Ag[\w-]{30,}|hf_[A-Za-z0-9]{30,}"
    r"|SG\.[\w-]{16,}\.[\w-]{16,}|do[por]_v1_\w{32,}|dckr_pat_[\w-]{20,}|gl(?:sa|c)_[\w+/=]{24,}|shp(?:at|ss|ca)_\w{32}"
    r"|tskey-[\w-]{16,}|NRAK-\w{20,}|dapi[0-9a-f]{32}|AGE-SECRET-KEY-1\w{20,}|\d{8,10}:AA[\w-]{33}"
    r"|eyJ[\w-]{8,}+\.[\w-]{2,}+\.[\w-]*|\$(?:2[abxy]|apr1|argon2id?|[156y])\$[\w./$=,+]{16,}|\{S?SHA\}[\w+/=]{20,}"
)
# Each form has a pattern whose first group is the credential. It is tried only if the lower-case text holds the sign.
_FORMS = (
    ("private key", r"(?s)-----BEGIN [A-Z0-9 ]{0,32}PRIVATE KEY[A-Z ]{0,8}-----(.*?)(?:-----END|\Z)"),
    ("://", r"""://[^\s/:@"']{0,256}+:(?!\d{1,5}(?:[/,?\s"']|\Z))([^\s]{1,1024})@(?=[\w\[$/{(%])"""),
    ("://", r"""(?<!ssh)(?<!git)://([^\s/:@"']{12,1024}+|(?=[A-Za-z]{0,11}\d)\w{6,11})@"""),
    ("nats://", r"nats://([^\s/:@]{1,256}+)@"),
    ("hook", r"(?:hooks\.slack\.com/\w+|discord(?:app)?\.com/api/webhooks|webhook\.office\.com/\w+)/([\w/@.-]{12,})"),
    ("sig", r"(?i)[?&;](?:sig|(?:x-\w{1,8}-)?signature)=([\w%+/=-]{12,})"),
    ("@", r"(?<![\w.:/-])[\w.-]{1,128}+:(?!//)(\S{1,256})@(?:(?:tcp|unix)?\(|/|(?!sha\d+:)[\w.-]{1,256}+(?::\d|/\w))"),
    ("@", r"(?:thin:|oci:|sqlplus |^)[\w$#]{1,128}+/(\S{1,256})@(?://|\(|(?!sha\d)[\w.-]{1,256}+:\d)"),
    ("bearer", r"""\b(?:Bearer|bearer(?= \S*\d))[ \t]+(?!tokens?\b|auth)([^\s"'\\]{4,})"""),
    ("basic", r"\bBasic[ \t]+((?=[A-Za-z]*[0-9+/=]|[A-Z]?[a-z]+[A-Z])[A-Za-z0-9+/]{8,}+={0,2})"),
    ("identified", rf"(?i)\bIDENTIFIED(?: WITH \w+)? BY\s+(?:PASSWORD\s+)?({_VALUE})"),
    ("password", r"(?i)\bPASSWORD[\s(]{1,8}('[^'\n]{1,1024}')"),
    ("login", r"\blogin[ \t]+\S+[ \t]+password[ \t]+(\S+)"),
    ("auth", rf"\b(?:AUTH|auth-pass \S+)[ \t]+({_VALUE})[ \t]*(?:\n|\Z)"),
    ("user ", r"(?mi)(?:^user|SETUSER) \S+ [^\n>]{0,256}>(\S+)"),
    ("auth ", r"\bauth [\w.-]{1,64}+:(\S+)"),
    ("chpasswd", r"""\b[\w.-]{1,64}+:([^\n]{1,256}?)["']? *\| *(?:sudo )?chpasswd"""),
    ("-stdin", rf"\b(?:echo|printf)(?: -n)? ({_VALUE}) *\|[^\n]{{0,256}}--password-stdin"),
    ("mc ", rf"\bmc (?:alias set|config host add)(?: \S+){{3}} ({_VALUE})"),
    ("loginmodule", r'\buser_[\w-]{1,64}+="([^"\n]+)"'),
    ("value", rf"(?i)- value: *({_VALUE})\s{{1,128}}+name: *\S{{0,128}}(?:passw|secret|token|api_?key)"),
    ('" "', r'(?m)\A"[\w.@-]{1,64}+" +"(?s:(.+))"\s*\Z'),
    ("honeycomb-team", r"(?i)honeycomb-team[=:] *(\S+)"),
    (":", r"\A[a-z_][\w.-]{0,64}+:((?=[^:]*[A-Z\d])[^\s:/.]{6,256}+):(?:e:)?\d{3,5}(?::\S*)?\Z"),
    (":", r"\A[\w.-]{1,64}+:[\w.-]{1,256}+:\d{2,5}:\d{1,2}:(\S+)\Z"),
    ("htpasswd ", rf"\bhtpasswd -\w*b\w*(?: \S+){{1,2}} ({_VALUE})"),
    ("rabbitmqctl ", rf"\b(?:add_user|change_password) \S+ ({_VALUE})"),
    (":", r"(?m)^[\w.*-]{1,256}+:(?:\d{2,5}|\*):[\w*-]{1,64}+:[A-Za-z_*][\w.*-]{0,64}+:(\S+)$"),
)


def spans_in(text: str) -> list[Span]:
    """The start and end of each credential in the text. The spans may overlap."""
    if len(text) < _SHORTEST or _ID_OR_TIME.fullmatch(text):
        return []
    # Unlike `lower`, this keeps every position.
    lower = text.encode("ascii", "replace").lower().decode()
    spans = [found.span(1) for sign, form in _FORMS if sign in lower for found in _compiled(form).finditer(text)]
    spans = [span for span in spans if not is_no_value(*parts_of(text, [span]))]
    if len(text) >= 16:
        spans += (found.span() for found in _compiled(rf"(?<![\w-])(?:{_TOKENS})").finditer(text))
    if " -" in text or text[0] == "-":
        spans += _short_flags(text)
    if _STEM.search(lower):
        spans += _named_values(text, lower)
    return spans or ([(0, len(text))] if spans_in(decoded(text)) else [])


def parts_of(text: str, spans: Iterable[Span]) -> Iterator[str]:
    """The credentials themselves, without their quotes."""
    return (text[start:end].strip(" \t\r\n,;\"'\\") for start, end in spans)


def decoded(text: str) -> str:
    """The text that it encodes, if it is base64. Otherwise empty."""
    if len(text) % 4 == 0 and _BASE64.fullmatch(text):
        with suppress(ValueError):
            return binascii.a2b_base64(text).decode()
    return ""


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """Most runs meet few of the forms, and compiling them all would slow the start."""
    return re.compile(pattern)


def _short_flags(text: str) -> Iterator[Span]:
    for found in _compiled(
        rf"(?<!\S)(?=(-[pPaw]|-[a-zA-Z]{{0,4}}?[uU]|--(?:proxy-)?user)([ \t]+|=|(?<=-[pu]))({_VALUE}))"
    ).finditer(text):
        before = text[max(found.start() - 256, 0) : found.start()].replace("\\\n", " ").rpartition("\n")[2]
        if takes_password(found[1], found[3].strip("\"'"), before, joined=not found[2]):
            yield found.span(3)


def _named_values(text: str, lower: str) -> Iterator[Span]:
    done = 0
    for found in _compiled(_NAME).finditer(text):
        start, end = found.span()
        if start < done or not _STEM.search(lower, start, end) or not hint_of(found[0]):
            continue
        name = found[0]
        for syntax in _SYNTAXES if hint_of(name) >= Hint.TOKEN else (_one_word,):
            if (span := syntax(text, start, end)) and is_credential(name, *parts_of(text, [span])):
                done = span[1]
                yield span
                break


def _one_word(text: str, start: int, end: int) -> Span | None:
    """The single word after a name such as `key` or `checksum`. It counts only if it looks random."""
    named = r"""["']?[\s,]{1,128}+["']?value"""
    found = _compiled(rf"""(?:{named})?[\\"']{{0,2}}[ \t]*+[:=>][ \t]*+[\\"']{{0,2}}([^\s"',;<]{{1,1024}}+)""").match(
        text, end
    )
    return found.span(1) if found else None


def _element(text: str, start: int, end: int) -> Span | None:
    """`<password>x</password>`"""
    if not _compiled(r"<(?:\w+:)?\Z").search(text, max(start - 32, 0), start):
        return None
    found = _compiled(r"(?s)[^<>]{0,256}+(?<!/)>\s*+(<!\[CDATA\[.{0,8192}?\]\]>|[^<]++)").match(text, end)
    return found.span(1) if found else None


def _name_and_value(text: str, start: int, end: int) -> Span | None:
    """`name: DB_PASSWORD` with `value: x`, in YAML, JSON or XML."""
    if not _compiled(r"""(?i)(?:name|key)[\\"']*\s*[:=>]\s*(?:[\\"']+[\w ]*)?\Z""").search(
        text, max(start - 64, 0), start
    ):
        return None
    if found := _compiled(_VALUE_FOLLOWS).match(text, end):
        if text[found.end() : found.end() + 1] == ">":
            return _element(text, found.end() - len("value"), found.end())
        return _assignment(text, found.end() - len("value"), found.end())
    content = _compiled(r"""["']>([^<]++)""").match(text, end)
    return content.span(1) if content else None


def _assignment(text: str, start: int, end: int) -> Span | None:
    """An unquoted value may hold any character, so it runs to the end of its line, or of the lines that continue it."""
    separator = _compiled(
        r"""[\\"'\]]{0,4}+[ \t]*+(=>|:=|=(?!=)|::(?= )|:(?![/:])|(?<=["']),(?=[^\n]{1,256}\)))[ \t]*+"""
    )
    if not (found := separator.match(text, end)):
        return None
    at, before = found.end(), text[max(start - 256, 0) : start].rpartition("\n")[2]
    if found[1] == "," and not before.rstrip("\"' ").endswith("("):
        return None
    is_first = not before.strip(" \t-#\"'")
    quoted = _compiled(r"""(?s)(\\?)(["'])(?:\\(?(1)[^"']|.)|(?!\2)[^\\]){0,8192}+\1\2(?=[\s,;)}\]/>]|\Z)""")
    enclosed = _compiled(r"""(?s)("{3}|'{3}).{0,8192}?\1|\[(?=\s*["'])[^\]{]{1,8192}+\]|\s++"[^"\n]++"(?!:)""")
    if whole := enclosed.match(text, at) or quoted.match(text, at):
        return whole.span()
    stop = _end_of_line(text, at)
    while text.endswith(("\\", "\\\r"), at, stop) and is_first and stop < len(text):
        stop = _end_of_line(text, stop + 1)
    if found[1] == ":" and is_first:
        return _yaml_value(text, at, stop, len(before.rstrip("\"'")), holds_credentials(text[start:end]))
    if found[1] == ":" and _is_prose(text, before, at, stop, text[start:end]):
        return None
    first = _compiled(r"[^\s,;&}]{0,256}").match(text, at)
    if _compiled(_STRUCTURE).match(text, at) or (first and first[0] and is_no_value(first[0]) and not is_first):
        return None
    return at, stop


def _is_prose(text: str, before: str, at: int, stop: int, name: str) -> bool:
    """As in `cannot get token: connection refused`, or in an ARN or a role's name."""
    if text[at - 1] == ":":
        return before.endswith((":", "/")) or (hint_of(name) is not Hint.PASSWORD and not before.endswith(("'", '"')))
    words = text[at : min(stop, at + 256)].split()
    return before[-2:-1].isalpha() and before.endswith(" ") and len(words) > 1 and not looks_random(words[0])


def _yaml_value(text: str, at: int, stop: int, indent: int, holds_all: bool) -> Span | None:
    """The value and the indented lines that continue it. A nested map is left out, as its own keys are judged."""
    value = text[at:stop].strip()
    is_block = bool(_compiled(r"[|>][\d+-]{0,2}").fullmatch(value))
    if value.startswith("{") and not value.startswith("{{") and _compiled(_STRUCTURE).match(value) and not holds_all:
        return None
    end = stop
    for line in _compiled(r"\n([ \t]*)([^\n]*)").finditer(text, stop):
        if not line[2].strip():
            continue
        key = None if is_block else _compiled(r"""(?:- )?["']?([\w./-]+)["']?:(?:\s|\Z)|#""").match(line[2])
        is_inside = len(line[1]) > indent or (not value and len(line[1]) == indent and line[2].startswith("- "))
        is_entry = holds_all and key and key[1] and field_name({key[1]: ""}, key[1], "passwords") == "passwords"
        if not is_inside or (key and key[1] != "value" and not (is_entry and line[2][key.end() :].strip())):
            break
        end = line.end()
    return (stop if is_block else at), end


def _directive(text: str, start: int, end: int) -> Span | None:
    """`--password x`, `requirepass x` or `password("x")`."""
    name = text[start:end]
    if name.startswith("-"):
        gap = r"""(?:["']?,\s*+|[ \t]++(?:\\\n\s*+)?|["']?\r?\n[ \t]*+- )"""
        found = _compiled(rf"""{gap}(?!["']?-)({_VALUE})""").match(text, end)
        return found.span(1) if found else None
    if found := _compiled(r"""(?:\(|,? +<<)(["'][^\n)>]++)""").match(text, end):
        return found.span(1)
    if not (found := _compiled(rf"[ \t]++(?![{{=#])({_VALUE})([ \t]*+(?:[;#}}\r\n]|\Z))?").match(text, end)):
        return None
    before = text[max(start - 64, 0) : start].rpartition("\n")[2]
    is_password, is_last = hint_of(name) is Hint.PASSWORD, found[2] is not None
    stands_out = found[1][0] in "\"'" or looks_random(found[1])
    if not before.strip() and is_last:
        is_value = is_password or stands_out or "\n" in text
    elif _compiled(_ENGLISH).fullmatch(name):  # It may stand in a sentence.
        is_value = is_password and stands_out
    else:
        is_value = stands_out or ((is_last or is_password) and "#" not in before)
    return (found.start(1), _end_of_line(text, end)) if is_value else None


def _end_of_line(text: str, at: int) -> int:
    ends = _line_ends(text)
    return ends[bisect_left(ends, at)]


@lru_cache(maxsize=1)
def _line_ends(text: str) -> list[int]:
    """A search from each name would take quadratic time on one long line."""
    return [*(found.start() for found in re.finditer("\n", text)), len(text)]


_SYNTAXES: tuple[Callable[[str, int, int], Span | None], ...] = (_element, _name_and_value, _assignment, _directive)
