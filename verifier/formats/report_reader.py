"""Reads a report from its JSON data, the reverse of `report.py`. The types here also give the published JSON Schema."""

from collections.abc import Iterator
from functools import cache
from typing import Annotated, Any, Literal, NotRequired

from pydantic import AfterValidator, ConfigDict, Field, GetPydanticSchema, TypeAdapter, ValidationError, with_config
from pydantic_core import core_schema
from typing_extensions import TypedDict  # Before Python 3.12, pydantic cannot read the one in `typing`.

from verifier.model.errors import InputError, Problem
from verifier.model.finding import CheckResult, Excuse, Finding
from verifier.model.report import REPORT_FORMAT, Advisory, Report, ResourceReport
from verifier.model.sides import ResourceId
from verifier.model.times import parse_time
from verifier.model.verdict import Verdict
from verifier.model.versions import refuse_newer

_FAULTS = {
    "missing": "is missing",
    "extra_forbidden": "is not a key of this format",
    "string_type": "must be a string",
    "int_type": "must be a whole number",
    "bool_type": "must be true or false",
    "list_type": "must be a list",
    "dict_type": "must be a map",
}


def _must_be(what: str) -> GetPydanticSchema:
    """Replaces pydantic's message for any fault in the annotated type."""
    return GetPydanticSchema(
        lambda source, schema_of: core_schema.custom_error_schema(
            schema_of(source), "unexpected", custom_error_message=f"must be {what}"
        )
    )


_closed = with_config(ConfigDict(strict=True, extra="forbid"))
_open = with_config(ConfigDict(strict=True, extra="allow"))
_TextOrNull = Annotated[str | None, _must_be("a string or null")]
_MapOrNull = Annotated[dict[str, Any] | None, _must_be("a map or null")]
_Count = Annotated[int, Field(json_schema_extra={"minimum": 0})]
_Time = Annotated[str, AfterValidator(parse_time), _must_be("a time"), Field(json_schema_extra={"format": "date-time"})]
_Verdict = Annotated[Literal["converged", "pending", "unknown", "drift", "refused"], _must_be("a verdict")]


@_open
class EvidenceJson(TypedDict):
    type: str
    file: NotRequired[_TextOrNull]
    line: NotRequired[Annotated[int | None, _must_be("a whole number or null")]]
    values: NotRequired[_MapOrNull]


@_closed
class FindingJson(TypedDict):
    verdict: Annotated[
        Literal["pending", "unknown", "drift", "refused"], _must_be("one of pending, unknown, drift, refused")
    ]
    code: str
    message: str
    nextStep: str
    path: _TextOrNull
    desired: Any
    observed: Any
    evidence: list[EvidenceJson]
    cost: _TextOrNull
    fingerprint: str


@_closed
class ExcuseJson(TypedDict):
    code: str
    rule: str
    reason: str
    path: _TextOrNull
    desired: Any
    observed: Any
    owner: NotRequired[str]
    expires: NotRequired[str]
    resource: NotRequired[str]
    file: NotRequired[str]
    line: NotRequired[int]
    check: NotRequired[str]


@_closed
class CheckJson(TypedDict):
    check: str
    outcome: str
    expression: str
    values: dict[str, Any]


@_closed
class ResourceIdJson(TypedDict):
    group: str
    kind: str
    namespace: str
    name: str


@_closed
class AdvisoryJson(TypedDict):
    check: str
    resource: ResourceIdJson | None
    evaluated: bool
    finding: FindingJson


@_closed
class ResourceJson(ResourceIdJson):
    findings: list[FindingJson]
    excused: list[ExcuseJson]
    predicates: list[str]
    evidence: list[EvidenceJson]
    checks: NotRequired[list[CheckJson]]
    equivalences: NotRequired[list[ExcuseJson]]
    verdict: _Verdict


@_closed
class CountsJson(TypedDict):
    converged: _Count
    pending: _Count
    unknown: _Count
    drift: _Count
    refused: _Count


@_closed
class ContainerJson(TypedDict):
    resource: str
    container: str
    state: Annotated[Literal["ready", "not-ready", "unknown"], _must_be("one of ready, not-ready, unknown")]
    count: Annotated[int, Field(gt=0)]
    names: list[str]
    digests: list[str]


@_closed
class ImagesJson(TypedDict):
    total: _Count
    containers: list[ContainerJson]


@_closed
class MarkJson(TypedDict):
    key: str
    files: str


# A domain may add its own keys to the next five sections, and in a refused report they are empty.
@_open
class CoverageJson(TypedDict, total=False):
    expected: int
    observed: int
    unreadable: list[Any]
    assumed: list[Any]
    unchecked: list[Any]


@_open
class OfflineJson(TypedDict):
    digest: str
    without: list[list[str | int]]


@_open
class DesiredJson(TypedDict, total=False):
    digest: str
    sources: list[Any]
    mark: MarkJson
    offline: OfflineJson


@_open
class ObservationJson(TypedDict, total=False):
    source: str
    digest: str
    environment: _TextOrNull
    started: _TextOrNull
    ended: _TextOrNull
    maxAge: _TextOrNull
    target: _MapOrNull
    images: ImagesJson


@_open
class PoliciesJson(TypedDict, total=False):
    digest: str
    selection: dict[str, Any]
    unused: list[Any]
    inForce: list[Any]
    declared: list[dict[str, Any]]
    unapplied: list[Any]
    suggested: list[Any]


@_open
class ToolJson(TypedDict, total=False):
    version: str
    cel: dict[str, Any]


@_closed
class ReportJson(TypedDict):
    format: str
    evaluatedAt: _Time
    findings: list[FindingJson]
    advisories: NotRequired[list[AdvisoryJson]]
    checks: NotRequired[list[CheckJson]]
    resources: list[ResourceJson]
    excused: list[ExcuseJson]
    environment: _TextOrNull
    domain: _TextOrNull
    equivalences: dict[str, _Count]
    secretsBound: bool
    warnings: list[str]
    scope: dict[str, Any]
    coverage: CoverageJson
    desired: DesiredJson
    observation: ObservationJson
    policies: PoliciesJson
    tool: ToolJson
    verdict: _Verdict
    counts: CountsJson


def report_from_json(data: Any, file: str | None = None) -> Report:
    """Raises InputError with every fault, which includes a verdict or count that the findings do not bear out."""
    _check_format(data, file)
    if not (faults := _faults_of_form(data)):
        # The report is built from the data as given, because pydantic's copy has its keys in another order.
        report = _report(data)
        if not (faults := [f"{path} does not follow from the findings" for path in _contradictions(data, report)]):
            return report
    next_step = "Use the output of `verifier verify --format json`, unchanged."
    raise InputError(Problem(fault, next_step, file) for fault in faults)


def _check_format(data: object, file: str | None) -> None:
    stated = data.get("format") if isinstance(data, dict) else None
    if stated == REPORT_FORMAT:
        return
    refuse_newer(stated, REPORT_FORMAT, file)
    message = f"this is not a report: its `format` is not {REPORT_FORMAT}"
    raise InputError(Problem(message, "Write one with `verifier verify --format json`.", file))


@cache
def _validator() -> TypeAdapter[ReportJson]:
    return TypeAdapter(ReportJson)


def _faults_of_form(data: object) -> list[str]:
    try:
        _validator().validate_python(data)
    except ValidationError as invalid:
        errors = invalid.errors(include_input=False, include_url=False)
        return [f"{_path(each['loc'])} {_FAULTS.get(each['type'], each['msg'])}" for each in errors]
    return []


def _path(steps: tuple[str | int, ...]) -> str:
    return "$" + "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps)


def _contradictions(data: Any, report: Report) -> Iterator[str]:
    """The paths of the stated verdicts and counts that differ from those that the findings give."""
    pairs = enumerate(zip(data["resources"], report.resources, strict=True))
    if wrong := [f"$.resources[{at}].verdict" for at, (stated, read) in pairs if stated["verdict"] != read.verdict]:
        yield from wrong
    else:
        yield from (f"$.{key}" for key in ("verdict", "counts") if data[key] != getattr(report, key))


def _report(data: Any) -> Report:
    named_alike = "environment domain scope coverage desired observation policies equivalences tool warnings"
    return Report(
        evaluated_at=data["evaluatedAt"],
        findings=[_finding(each) for each in data["findings"]],
        resources=[_resource(each) for each in data["resources"]],
        excused=[Excuse(**each) for each in data["excused"]],
        advisories=[_advisory(each) for each in data.get("advisories", ())],
        checks=[CheckResult(**each) for each in data.get("checks", ())],
        secrets_bound=data["secretsBound"],
        **{key: data[key] for key in named_alike.split()},
    )


def _resource(data: Any) -> ResourceReport:
    return ResourceReport(
        findings=[_finding(each) for each in data["findings"]],
        excused=[Excuse(**each) for each in data["excused"]],
        checks=[CheckResult(**each) for each in data["checks"]] if "checks" in data else None,
        equivalences=[Excuse(**each) for each in data["equivalences"]] if "equivalences" in data else None,
        **{key: data[key] for key in ("group", "kind", "namespace", "name", "predicates", "evidence")},
    )


def _advisory(data: Any) -> Advisory:
    return Advisory(data["check"], _finding(data["finding"]), data["resource"] and ResourceId(**data["resource"]))


def _finding(data: Any) -> Finding:
    named_alike = {key: value for key, value in data.items() if key not in ("verdict", "nextStep")}
    return Finding(verdict=Verdict(data["verdict"]), next_step=data["nextStep"], **named_alike)
