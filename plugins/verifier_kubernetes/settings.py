"""The models of `desired`, `target` and `scope` in `verifier.yaml`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, Field, JsonValue, model_validator

from verifier.plugin import Settings

_T = TypeVar("_T")


class Target(Settings):
    context: str | None = None
    kubeconfig: str | None = None
    in_cluster: bool = False
    uid: str | None = None
    server: str | None = None
    ca: str | None = None
    user: str | None = None


class ScopeSettings(Settings):
    namespace: str | None = None
    selector: str | None = None
    releases: list[str] = Field(default_factory=list)
    whole_namespaces: list[str] = Field(default_factory=list)
    all_namespaces: bool = False
    kinds: list[str] | None = Field(default=None, min_length=1)
    exclude: list[str] = Field(default_factory=list)


def _as_list(value: Any) -> Any:
    return list(value) if isinstance(value, list | tuple) else [value]


OneOrMore = Annotated[list[_T], BeforeValidator(_as_list)]
Text = Annotated[str, Field(min_length=1)]


class Helm(Settings):
    release: Text
    chart: Text | None = None
    namespace: Text | None = None
    values: OneOrMore[Text] = Field(default_factory=list)
    set: dict[str, JsonValue] = Field(default_factory=dict)
    version: Text | None = None
    repo: Text | None = None
    installed: bool = False
    skip_crds: bool = Field(default=False, alias="skipCRDs")
    post_renderer: Text | None = None
    post_renderer_args: list[str] = Field(default_factory=list)

    @model_validator(mode="after")
    def _one_origin(self) -> Helm:
        if self.post_renderer_args and not self.post_renderer:
            raise ValueError("`postRendererArgs` needs a `postRenderer`")
        rendering = (self.chart, self.values, self.set, self.version, self.repo, self.skip_crds, self.post_renderer)
        if self.installed and any(rendering):
            raise ValueError("`installed: true` reads the stored manifest, so it takes only `release` and `namespace`")
        if not self.installed and not self.chart:
            raise ValueError("give a `chart`, or `installed: true` for the release's stored manifest")
        return self


class Helmfile(Settings):
    file: Text
    environment: Text | None = None
    selector: OneOrMore[Text] = Field(default_factory=list)
    state_values: OneOrMore[Text] = Field(default_factory=list)
    kube_context: Text | None = None
    skip_crds: bool = Field(default=False, alias="skipCRDs")


def _as_words(value: Any) -> Any:
    return value.split() if isinstance(value, str) else value


def _as_path(value: Any) -> Any:
    return {"path": value} if isinstance(value, str) else value


class Kustomize(Settings):
    path: Text
    namespace: Text | None = None
    build_options: Annotated[list[Text], BeforeValidator(_as_words, json_schema_input_type=str | list[Text])] = Field(
        default_factory=list
    )

    @model_validator(mode="after")
    def _prints(self) -> Kustomize:
        if any(each.startswith(("-o", "--output")) for each in self.build_options):
            raise ValueError("`buildOptions` cannot name an output, since verifier reads what the build prints")
        return self


class GitOps(Settings):
    path: Text
    repositories: dict[Text, Text] = Field(default_factory=dict)


class ArgoCd(GitOps):
    destination: OneOrMore[Text] = Field(default_factory=list)


class Desired(Settings):
    flux: OneOrMore[Annotated[GitOps, BeforeValidator(_as_path, json_schema_input_type=Text | GitOps)]] = Field(
        default_factory=list
    )
    argocd: OneOrMore[Annotated[ArgoCd, BeforeValidator(_as_path, json_schema_input_type=Text | ArgoCd)]] = Field(
        default_factory=list
    )
    helm: OneOrMore[Helm] = Field(default_factory=list)
    helmfile: OneOrMore[Helmfile] = Field(default_factory=list)
    kustomize: OneOrMore[Annotated[Kustomize, BeforeValidator(_as_path, json_schema_input_type=Text | Kustomize)]] = (
        Field(default_factory=list)
    )
    command: Annotated[list[str], Field(min_length=1)] | None = None
    timeout_seconds: Annotated[int, Field(gt=0, le=86_400)] = 300


def sources_in(desired: Mapping[str, Any]) -> Desired:
    """The core reads the files under `paths` itself, so that key is left out."""
    return Desired.model_validate({key: value for key, value in desired.items() if key != "paths"})
