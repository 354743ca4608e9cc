"""Integers among values that are given in a file.

Helm reads each number in a file as a float, and a template prints a large float with an exponent. Only `--set` gives
an integer, but a value from a Secret may not go on a command line. So the file has a marked text in its place, and a
template that Helm runs before all others turns that into the integer.
"""

from __future__ import annotations

from typing import Any

MARK = "verifier-integer:"

# Helm runs the template with the deepest path first.
TEMPLATE = {
    f"templates/{'z/' * 32}verifier.yaml": b"""
{{- define "verifier.integers" }}{{ range $key, $value := . }}
  {{- if kindIs "map" $value }}{{ include "verifier.integers" $value }}
  {{- else if kindIs "slice" $value }}{{ $items := list }}
    {{- range $value }}{{ $box := dict "item" . }}{{ include "verifier.integers" $box }}
      {{- $items = append $items $box.item }}
    {{- end }}{{ $_ := set $ $key $items }}
  {{- else if kindIs "string" $value }}
    {{- if hasPrefix "MARK" $value }}{{ $_ := set $ $key (trimPrefix "MARK" $value | int64) }}{{ end }}
  {{- end }}
{{- end }}{{ end }}
{{- include "verifier.integers" .Values }}
""".replace(b"MARK", MARK.encode())
}


def marked(number: int) -> str:
    return f"{MARK}{number}"


def without_marks(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: without_marks(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(without_marks, value))
    is_marked = isinstance(value, str) and value.startswith(MARK) and value[len(MARK) :].lstrip("-").isdecimal()
    return int(value[len(MARK) :]) if is_marked else value
