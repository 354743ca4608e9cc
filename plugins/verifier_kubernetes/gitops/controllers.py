"""Which module renders which kind of application. Each is imported when its kind is first met."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from verifier_kubernetes.gitops.application import (
    APPLICATION,
    APPLICATION_SET,
    HELM_RELEASE,
    KUSTOMIZATION,
    Application,
    Deployed,
    ObjectMarks,
)
from verifier_kubernetes.gitops.context import RenderContext

MODULES = {
    KUSTOMIZATION: "flux.kustomization",
    HELM_RELEASE: "flux.helm_release",
    APPLICATION: "argocd.application",
    APPLICATION_SET: "argocd.application_set",
}


class Controller(Protocol):
    def render(self, application: Application, context: RenderContext) -> Deployed: ...

    def claim(self, application: Application, context: RenderContext) -> ObjectMarks: ...


class RootReader(Protocol):
    def render(self, path: Path, context: RenderContext) -> Deployed: ...


def controller_of(kind: tuple[str, str]) -> Controller:
    return cast(Controller, import_module(f"{__package__}.{MODULES[kind]}"))


def root_reader_of(tool: str) -> RootReader:
    """`tool` is the source's key in `desired`."""
    return cast(RootReader, import_module(f"{__package__}.{tool}.root"))
