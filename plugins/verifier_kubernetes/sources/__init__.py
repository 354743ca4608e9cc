"""Desired state that a program renders: Helm, Helmfile, Kustomize, or any command."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from verifier.plugin import Declaration, Question, Tools
from verifier_kubernetes.manifests import Remarks
from verifier_kubernetes.sources.settings import Desired

if TYPE_CHECKING:
    from verifier_kubernetes.records.completion import Completion
    from verifier_kubernetes.releases import Release
    from verifier_kubernetes.sources.renderer import Capabilities, Connect

__all__ = ["Desired", "Rendered", "render"]


@dataclass(slots=True)
class Rendered(Declaration):
    completions: dict[Release, Completion] = field(default_factory=dict, repr=False, compare=False)
    """For a live read in the same run. They are never stored."""


def render(
    question: Question, tools: Tools, remarks: Remarks, capabilities: Capabilities, connect: Connect = lambda: None
) -> Rendered:
    """What cannot be rendered becomes a problem in `remarks`."""
    settings = {key: value for key, value in question.desired.items() if key != "paths"}
    if not settings:
        return Rendered([])

    from verifier_kubernetes.sources.declaration import gather
    from verifier_kubernetes.sources.renderer import Renderer

    desired = Desired.model_validate(settings)
    return gather(desired, Renderer(question, tools, capabilities, desired.timeout_seconds, connect), remarks)
