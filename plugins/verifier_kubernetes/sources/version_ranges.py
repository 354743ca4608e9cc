"""Whether a version is in a range. Helm is asked, since Flux and Argo CD use the same library for ranges as it does."""

from __future__ import annotations

import json

from verifier.plugin import InputError, Problem
from verifier_kubernetes.charts.files import Chart
from verifier_kubernetes.charts.templates import AS_WRITTEN
from verifier_kubernetes.objects.helm_releases import Release
from verifier_kubernetes.sources.chart_pulls import EXACT_VERSION
from verifier_kubernetes.sources.helm_template import Template
from verifier_kubernetes.sources.renderer import Renderer
from verifier_kubernetes.sources.shared_work import once

_FILES = {
    "Chart.yaml": b"{apiVersion: v2, name: range, version: 1.0.0}",
    "templates/answer.yaml": b"{apiVersion: v1, kind: ConfigMap, metadata: {name: answer}, "
    b"fits: {{ semverCompare .Values.range .Values.version }} }",
}


def in_range(version: str, wanted: str, renderer: Renderer) -> bool:
    """Raises InputError if `wanted` is no range."""

    def ask() -> bool:
        template = Template(Release("default", "range"), "version range", renderer, cached=True)
        with Chart(_FILES, [{"range": wanted, "version": version}]).copy(AS_WRITTEN, None) as copy:
            try:
                return template.entries(copy, [], install=True)[0].value["fits"] is True
            except InputError:
                renderer.tool("helm")
                message = f"Helm cannot read {json.dumps(wanted)} as a version or a range"
                raise InputError(Problem(message, "Write it like `1.2.3`, `1.x` or `>=1.2.0 <2.0.0`.")) from None

    return version == wanted or (bool(EXACT_VERSION.fullmatch(version)) and once(renderer, (version, wanted), ask))
