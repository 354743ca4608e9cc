"""The parts of `show -json PLAN` that matter here. Other keys are skipped, as the format asks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from verifier.plugin import Document, InputError, Problem

HOW_TO_EXPORT = "Run `tofu plan -out PLAN`, and pass the output of `tofu show -json PLAN`."
_INSTANCE_KEY = re.compile(r'\[(?:"(?:[^"\\]|\\.)*"|\d+)\]')


class PlanPart(BaseModel):
    model_config = ConfigDict(strict=True, defer_build=True)


class TofuChange(PlanPart):
    actions: list[str] = Field(min_length=1)
    before: Any = None
    after: Any = None
    after_unknown: Any = None
    before_sensitive: Any = None
    after_sensitive: Any = None
    replace_paths: list[Any] = []
    importing: dict[str, Any] | None = None


class TofuObjectChange(TofuChange):
    before: dict[str, Any] | None = None
    after: dict[str, Any] | None = None


class TofuResource(PlanPart):
    address: str = Field(min_length=1)
    mode: str
    type: str = Field(min_length=1)


class ResourceChange(TofuResource):
    change: TofuObjectChange
    previous_address: str | None = None
    deposed: str | None = None
    action_reason: str = ""


class Stored(TofuResource):
    values: dict[str, Any] | None = None
    sensitive_values: Any = None
    deposed_key: str | None = None


class StoredModule(PlanPart):
    resources: list[Stored] = []
    child_modules: list[StoredModule] = []

    def walk(self) -> Iterator[Stored]:
        yield from self.resources
        for child in self.child_modules:
            yield from child.walk()


class Value(PlanPart):
    value: Any = None
    default: Any = None
    sensitive: bool = False
    expression: Any = None


class TofuValues(PlanPart):
    root_module: StoredModule = Field(default_factory=StoredModule)
    outputs: dict[str, Value] = {}


class TofuState(PlanPart):
    values: TofuValues = Field(default_factory=TofuValues)


class Block(PlanPart):
    expressions: dict[str, Any] = {}
    count_expression: Any = None
    for_each_expression: Any = None

    @property
    def may_be_empty(self) -> bool:
        """Whether it can have no instances."""
        given = [each for each in (self.count_expression, self.for_each_expression) if each is not None]
        return any(not (isinstance(each, dict) and each.get("constant_value")) for each in given)


class ResourceBlock(TofuResource, Block):
    pass


class Module(PlanPart):
    resources: list[ResourceBlock] = []
    variables: dict[str, Value] = {}
    outputs: dict[str, Value] = {}
    module_calls: dict[str, ModuleCall] = {}

    def walk(self, prefix: str = "", optional: bool = False) -> Iterator[tuple[str, Module, bool]]:
        """Each module with the prefix of its addresses, and whether it can have no instances."""
        yield prefix, self, optional
        for name, call in self.module_calls.items():
            yield from call.module.walk(f"{prefix}module.{name}.", optional or call.may_be_empty)


class ModuleCall(Block):
    source: str = ""
    module: Module = Field(default_factory=Module)


class Configuration(PlanPart):
    root_module: Module = Field(default_factory=Module)


class CheckAddress(PlanPart):
    to_display: str


class TofuCheck(PlanPart):
    address: CheckAddress
    status: str
    instances: list[TofuCheck] = []


class TofuPlan(PlanPart):
    errored: bool = False
    complete: bool = True
    variables: dict[str, Value] = {}
    resource_changes: list[ResourceChange] = []
    resource_drift: list[ResourceChange] = []
    deferred_changes: list[Any] = []
    action_invocations: list[Any] = []
    output_changes: dict[str, TofuChange] = {}
    prior_state: TofuState = Field(default_factory=TofuState)
    planned_values: TofuValues = Field(default_factory=TofuValues)
    configuration: Configuration = Field(default_factory=Configuration)
    checks: list[TofuCheck] = []


def block_address(address: str) -> str:
    """The address without instance keys, as the configuration has it."""
    return _INSTANCE_KEY.sub("", address)


def read_plan(document: Document) -> TofuPlan:
    value = document.value if isinstance(document.value, dict) else {}
    version = value.get("format_version")

    def refuse(message: str, next_step: str = HOW_TO_EXPORT, code: str = "not-an-observation") -> InputError:
        return InputError(Problem(message, next_step, document.file, document.line, code))

    if isinstance(version, str) and re.fullmatch(r"([2-9]|[1-9]\d{1,3})\.\d{1,4}", version):
        raise refuse(f"the plan's format {version} is newer than 1.x", "Upgrade verifier.", "invalid-input")
    if "planned_values" not in value and ("values" in value or "lineage" in value):
        raise refuse("this is a state, not a plan: it compares nothing")
    if "planned_values" not in value or not isinstance(version, str):
        raise refuse("this is not a plan as `show -json` prints it")
    if not re.fullmatch(r"1\.\d+", version):
        raise refuse("the plan's format_version is not 1.x", code="invalid-input")
    try:
        plan = TofuPlan.model_validate(value)
    except ValidationError as error:
        faults = [(each["loc"], each["msg"]) for each in error.errors()]
        raise InputError(
            Problem(f"{'.'.join(map(str, place))}: {message}", HOW_TO_EXPORT, document.file, document.line_of(place))
            for place, message in faults
        ) from None
    for changes in (plan.resource_changes, plan.resource_drift):
        if len({(each.address, each.deposed) for each in changes}) < len(changes):
            raise refuse("the plan lists one resource twice", code="invalid-input")
    return plan
