"""A report from its JSON data: the reverse of `report_format`."""

from __future__ import annotations

from collections.abc import Callable
from types import NoneType
from typing import Any, TypeVar

from verifier.model.errors import InputError, Problem
from verifier.model.finding import CheckResult, Excuse, Finding
from verifier.model.report import REPORT_FORMAT, Report, ResourceReport
from verifier.model.times import parse_time
from verifier.model.verdict import Verdict
from verifier.model.versions import refuse_newer

Part = TypeVar("Part")

_TYPE_NAMES = {
    str: "a string",
    int: "a whole number",
    bool: "true or false",
    list: "a list",
    dict: "a map",
    NoneType: "null",
}
_TEXT_OR_NULL = (str, NoneType)
# Sections are open to a domain's own keys, and a refused report has none of these.
_SECTIONS: dict[str, dict[str, tuple[type, ...]]] = {
    "scope": {},
    "coverage": {
        "expected": (int,),
        "observed": (int,),
        **dict.fromkeys(("unreadable", "assumed", "unchecked"), (list,)),
    },
    "desired": {"digest": (str,), "sources": (list,)},
    "observation": {
        **dict.fromkeys(("source", "digest"), (str,)),
        **dict.fromkeys(("environment", "started", "ended", "maxAge"), _TEXT_OR_NULL),
        "target": (dict, NoneType),
    },
    "policies": {
        "digest": (str,),
        "selection": (dict,),
        **dict.fromkeys(("unused", "inForce", "unapplied", "suggested"), (list,)),
    },
    "tool": {"version": (str,), "cel": (dict,)},
}


def report_from_json(data: object, file: str | None = None) -> Report:
    """Raises InputError with every fault, which includes a verdict or count that the findings do not bear out."""
    _check_format(data, file)
    faults: list[str] = []
    report = _Fields(data, "$", faults).read(_report)
    if faults:
        next_step = "Use the output of `verifier verify --format json`, unchanged."
        raise InputError(Problem(fault, next_step, file) for fault in faults)
    return report


def _check_format(data: object, file: str | None) -> None:
    stated = data.get("format") if isinstance(data, dict) else None
    if stated == REPORT_FORMAT:
        return
    refuse_newer(stated, REPORT_FORMAT, file)
    message = f"this is not a report: its `format` is not {REPORT_FORMAT}"
    raise InputError(Problem(message, "Write one with `verifier verify --format json`.", file))


class _Fields:
    """One JSON object. A faulty field is noted and reads as None, so that the rest is still checked."""

    def __init__(self, data: object, path: str, faults: list[str]) -> None:
        self._path, self._faults, self._taken = path, faults, set[str]()
        self._faults_before = len(faults)
        self.data: dict[str, Any] = data if isinstance(data, dict) else {}
        if not isinstance(data, dict):
            faults.append(f"{path} must be a map")
            self._faults = []

    @property
    def sound(self) -> bool:
        return len(self._faults) == self._faults_before

    def fault(self, key: str, message: str) -> None:
        self._faults.append(f"{self._path}.{key} {message}")

    def read(self, reader: Callable[[_Fields], Part]) -> Part:
        part = reader(self)
        for key in self.data:
            if key not in self._taken:
                self.fault(key, "is not a key of this format")
        return part

    def get(self, key: str, *types: type) -> Any:
        """Of any type, if none is given."""
        self._taken.add(key)
        if key not in self.data:
            self.fault(key, "is missing")
        elif types and type(self.data[key]) not in types:
            self.fault(key, f"must be {' or '.join(_TYPE_NAMES[each] for each in types)}")
        else:
            return self.data[key]
        return None

    def optional(self, key: str, *types: type) -> Any:
        return self.get(key, *types) if key in self.data else None

    def each(self, key: str, reader: Callable[[_Fields], Part]) -> list[Part]:
        items = enumerate(self.get(key, list) or ())
        return [_Fields(item, f"{self._path}.{key}[{at}]", self._faults).read(reader) for at, item in items]

    def inner(self, key: str) -> _Fields:
        return _Fields(self.get(key, dict) or {}, f"{self._path}.{key}", self._faults)

    def texts(self, key: str) -> list[str]:
        items: list[str] = self.get(key, list) or []
        if any(type(item) is not str for item in items):
            self.fault(key, "must hold only strings")
        return items

    def numbers(self, key: str) -> dict[str, int]:
        inner = self.inner(key)
        return {name: inner.get(name, int) for name in inner.data}

    def as_it_is(self) -> dict[str, Any]:
        self._taken.update(self.data)
        return self.data

    def must_follow(self, key: str, stated: object, derived: object) -> None:
        if stated != derived:
            self.fault(key, "does not follow from the findings")


def _report(fields: _Fields) -> Report:
    fields.get("format")
    report = Report(
        evaluated_at=_time(fields, "evaluatedAt"),
        findings=fields.each("findings", _finding),
        resources=fields.each("resources", _resource),
        excused=fields.each("excused", _excuse),
        environment=fields.get("environment", *_TEXT_OR_NULL),
        domain=fields.get("domain", *_TEXT_OR_NULL),
        equivalences=fields.numbers("equivalences"),
        secrets_bound=fields.get("secretsBound", bool),
        warnings=fields.texts("warnings"),
        record_failure=None,
        **{name: _section(fields.inner(name), types) for name, types in _SECTIONS.items()},
    )
    verdict, counts = fields.get("verdict", str), fields.numbers("counts")
    if fields.sound:
        fields.must_follow("verdict", verdict, report.verdict)
        fields.must_follow("counts", counts, report.counts)
    return report


def _time(fields: _Fields, key: str) -> str:
    text: str = fields.get(key, str)
    try:
        if text is not None:
            parse_time(text)
    except ValueError:
        fields.fault(key, "must be a time")
    return text


def _section(fields: _Fields, known: dict[str, tuple[type, ...]]) -> dict[str, Any]:
    for key, types in known.items():
        fields.optional(key, *types)
    return fields.data


def _resource(fields: _Fields) -> ResourceReport:
    resource = ResourceReport(
        group=fields.get("group", str),
        kind=fields.get("kind", str),
        namespace=fields.get("namespace", str),
        name=fields.get("name", str),
        findings=fields.each("findings", _finding),
        excused=fields.each("excused", _excuse),
        predicates=fields.texts("predicates"),
        evidence=fields.each("evidence", _evidence),
        checks=fields.each("checks", _check) if "checks" in fields.data else None,
        equivalences=fields.each("equivalences", _excuse) if "equivalences" in fields.data else None,
    )
    verdict = fields.get("verdict", str)
    if fields.sound:
        fields.must_follow("verdict", verdict, resource.verdict)
    return resource


def _finding(fields: _Fields) -> Finding:
    verdicts = {each.value: each for each in Verdict if each is not Verdict.CONVERGED}
    stated = fields.get("verdict", str)
    if stated is not None and stated not in verdicts:
        fields.fault("verdict", f"must be one of {', '.join(verdicts)}")
    return Finding(
        code=fields.get("code", str),
        verdict=verdicts.get(stated, Verdict.REFUSED),
        message=fields.get("message", str),
        next_step=fields.get("nextStep", str),
        path=fields.get("path", *_TEXT_OR_NULL),
        desired=fields.get("desired"),
        observed=fields.get("observed"),
        evidence=fields.each("evidence", _evidence),
        cost=fields.get("cost", *_TEXT_OR_NULL),
        fingerprint=fields.get("fingerprint", str),
    )


def _evidence(fields: _Fields) -> dict[str, Any]:
    fields.get("type", str)
    fields.optional("file", *_TEXT_OR_NULL)
    fields.optional("line", int, NoneType)
    fields.optional("values", dict, NoneType)
    return fields.as_it_is()


def _excuse(fields: _Fields) -> Excuse:
    return Excuse(
        code=fields.get("code", str),
        rule=fields.get("rule", str),
        reason=fields.get("reason", str),
        path=fields.get("path", *_TEXT_OR_NULL),
        desired=fields.get("desired"),
        observed=fields.get("observed"),
        owner=fields.optional("owner", str),
        expires=fields.optional("expires", str),
        resource=fields.optional("resource", str),
    )


def _check(fields: _Fields) -> CheckResult:
    return CheckResult(
        fields.get("check", str), fields.get("outcome", str), fields.get("expression", str), fields.get("values", dict)
    )
