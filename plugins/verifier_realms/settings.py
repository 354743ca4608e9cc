"""What users configure: `tosiam.yaml`, the parameters of `realms/kinds`, and this domain's keys in `verifier.yaml`."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from verifier.plugin import Document, InputError, Problem, ResourceId, Settings, Tools

KINDS_POLICY = "realms/kinds"
CORRECT_IT = "Correct it; docs/other-domains.md describes the format."

Text = Annotated[str, Field(pattern=r"\S")]
Globs = Annotated[list[Text], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
Version = Annotated[str, Field(pattern=r"^v?\d{1,9}\.\d{1,9}([.+-].*)?$")]
Argv = Annotated[list[str], Field(min_length=1)]


def fits(globs: Iterable[str], text: str) -> bool:
    """Only `*` is special: names may hold brackets."""
    return any(re.fullmatch(".*".join(map(re.escape, glob.split("*"))), text, re.DOTALL) for glob in globs)


def realm_path(written: str) -> str:
    return "/" + "/".join(filter(None, written.split("/")))


class RealmSettings(Settings):
    @classmethod
    def read(cls, value: Any, what: str, document: Document | None = None) -> Self:
        try:
            return cls.model_validate(value)
        except ValidationError as error:
            raise InputError(
                Problem(
                    f"{'.'.join(map(str, each['loc'])) or 'the content'} in {what}: {each['msg'].lower()}",
                    CORRECT_IT,
                    document.file if document else None,
                    document.line_of(each["loc"]) if document else None,
                )
                for each in error.errors()
            ) from None


class RealmExclusion(RealmSettings):
    kind: Text = "*"
    name: Text = "*"

    @model_validator(mode="after")
    def _selects(self) -> Self:
        if not self.model_fields_set:
            raise ValueError("give `kind` or `name`")
        return self


class Managed(RealmSettings):
    realm: Text
    kinds: Annotated[Globs, Field(min_length=1)] = Field(default=["*"])
    exclude: list[RealmExclusion] = Field(default=[])

    @property
    def realm_glob(self) -> str:
        return self.realm if self.realm.startswith("*") else realm_path(self.realm)

    def holds(self, realm: str, kind: str, name: str) -> bool:
        return (
            fits([self.realm_glob], realm)
            and fits(self.kinds, kind)
            and not any(fits([each.kind], kind) and fits([each.name], name) for each in self.exclude)
        )


class RealmScope(RealmSettings):
    managed: list[Managed] = Field(default=[])


class Versions(RealmSettings):
    tool_version: Version | None = None
    server_version: Version | None = None


class Manifest(RealmScope, Versions):
    format_version: Literal[1]


class ExportManifest(Versions):
    """Unknown keys are allowed, since an exporter may add its own."""

    model_config = ConfigDict(extra="ignore")
    format_version: Literal[1]


class ServerTarget(Versions):
    command: Argv | None = None
    id_command: Argv | None = None
    id: Annotated[str, Field(min_length=1)] | None = None
    timeout: Annotated[float, Field(gt=0, le=86400)] = 300


class Kinds(RealmSettings):
    realm: str
    order: list[Globs]
    identified_by_id: Globs
    with_source: Globs

    @classmethod
    def in_force(cls, tools: Tools) -> Kinds:
        if not (params := tools.params(KINDS_POLICY)):
            raise InputError(Problem(f"the policy {KINDS_POLICY} is needed", "Enable it, and set its params instead."))
        return cls.read(
            {field.alias: params.get(str(field.alias)) for field in cls.model_fields.values()}, KINDS_POLICY
        )

    def step(self, kind: str) -> int:
        """A kind's own name wins over a wildcard. An unknown kind comes last."""
        named = [at for at, globs in enumerate(self.order) if kind in globs]
        return (named or [at for at, globs in enumerate(self.order) if fits(globs, kind)] or [len(self.order)])[0]

    def position(self, id: ResourceId) -> tuple[int, int, ResourceId]:
        return self.step(id.kind), id.namespace.rstrip("/").count("/"), id
