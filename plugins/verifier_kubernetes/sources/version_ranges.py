"""Whether a version is in a range. Helm is asked, since Flux and Argo CD use the same library for ranges as it does."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence

from verifier.plugin import InputError, Problem
from verifier_kubernetes.charts.files import Chart
from verifier_kubernetes.charts.templates import AS_WRITTEN
from verifier_kubernetes.objects.helm_releases import Release
from verifier_kubernetes.sources.chart_pulls import EXACT_VERSION
from verifier_kubernetes.sources.helm_template import Template
from verifier_kubernetes.sources.renderer import Renderer
from verifier_kubernetes.sources.shared_work import once

_NEWEST = b"""
{{- $newest := "" }}
{{- range .Values.versions }}
  {{- if and (semverCompare $.Values.range .) (or (not $newest) (gt ((semver .).Compare (semver $newest)) 0)) }}
    {{- $newest = . }}
  {{- end }}
{{- end }}
{apiVersion: v1, kind: ConfigMap, metadata: {name: answer}, newest: {{ quote $newest }} }
"""
_FILES = {"Chart.yaml": b"{apiVersion: v2, name: range, version: 1.0.0}", "templates/answer.yaml": _NEWEST}
_NUMBER, _PART = r"(?:0|[1-9]\d{0,17})", r"(?:0|[1-9]\d*|\d*[A-Za-z-][\dA-Za-z-]*)"
_VERSION = re.compile(
    rf"v?{_NUMBER}(\.{_NUMBER}){{2}}(-{_PART}(\.{_PART})*)?(\+[\dA-Za-z-]+(\.[\dA-Za-z-]+)*)?", re.ASCII
)


def in_range(version: str, wanted: str, renderer: Renderer) -> bool:
    """Raises InputError if `wanted` is no range."""

    def ask() -> bool:
        return newest_in_range([version], wanted, renderer) == version

    return version == wanted or (bool(EXACT_VERSION.fullmatch(version)) and once(renderer, (version, wanted), ask))


def newest_in_range(texts: Sequence[str], wanted: str, renderer: Renderer) -> str:
    """It is empty if none of the texts is a version in the range. Raises InputError if `wanted` is no range."""
    template = Template(Release("default", "range"), "version range", renderer, cached=True)
    values = {"range": wanted, "versions": list(filter(_VERSION.fullmatch, texts))}
    with Chart(_FILES, [values]).copy(AS_WRITTEN, None) as copy:
        try:
            return str(template.entries(copy, [], install=True)[0].value["newest"])
        except InputError:
            renderer.tool("helm")
            message = f"Helm cannot read {json.dumps(wanted)} as a version or a range"
            raise InputError(Problem(message, "Write it like `1.2.3`, `1.x` or `>=1.2.0 <2.0.0`.")) from None
