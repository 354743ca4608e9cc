"""Fill in an ApplicationSet's templates: plain `{{name}}` tags, or Go templates, which Helm evaluates.

Helm has the same template language and the same Sprig functions as the ApplicationSet controller. Like the controller,
it gives a template no file, no variable of the environment and no network.
"""

from __future__ import annotations

import base64
import json
import pathlib
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from verifier.plugin import InputError, Problem, parse, private_folder
from verifier_kubernetes.nodes import Node, sequence

Run = Callable[[Sequence[str]], bytes]
"""Runs a program that can reach no cluster, and returns its output."""

_TAG = re.compile(r"\{\{([^{}]*)\}\}")
# A string that is never closed runs to the end, so that no text is scanned twice.
_STRING = r""" "(?:\\.|[^"\\])*+"? | `[^`]*+`? | '\\?["`]' """
_ACTION = re.compile(rf"\{{\{{ (?: {_STRING} | [^}}] )*+ (?: \}}\}} )?", re.VERBOSE | re.DOTALL)
_OWN_FUNCTION = re.compile(
    rf"{_STRING} | (?<![\w.$]) (?: (normalize) | (slugify) (?: \s+(\d+) (?: \s+(true|false) )? )? ) \b", re.VERBOSE
)
_FIELDS = re.compile(rf"{_STRING} | (?<![\w.)$]) ( (?:\$\w*)? \.[^\W\d]\w* ) ( (?:\.\w+)+ )", re.VERBOSE)
_NO_VALUE = "<no value>"
_LONGEST_NAME, _LONGEST_SLUG = 253, 50

_CHART = "{apiVersion: v2, name: set, version: 1.0.0}"
# The results are encoded, since Helm would remove each `<no value>` from them.
_EACH_JOB = """
results:
{{- range .Files.Get "jobs.json" | mustFromJson }}
- "{{ include (printf "set/templates/_%s" .text) .parameters | b64enc }}"
{{- end }}
"""
# These are the functions that Argo CD adds to Sprig and that Helm lacks.
_FUNCTIONS = """
{{- define "normalize" }}{{ regexReplaceAll "[^-a-z0-9.]" (lower .) "-" | trunc 253 | trimAll "-." }}{{ end }}
{{- define "slug" }}
  {{- $slug := regexReplaceAll "[-.]+" (include "normalize" .name) "-" }}
  {{- if and .size (gt (len $slug) .size) }}
    {{- $words := regexFind "^.*-" (trunc (int (add1 .size)) $slug) | trimSuffix "-" }}
    {{- $slug = and .whole $words | default (trunc .size $slug) }}
  {{- end }}
  {{- $slug }}
{{- end }}
"""
_SLUGIFY = '{{ define "slugify-%s-%s" }}{{ include "slug" (dict "name" . "size" %s "whole" %s) }}{{ end }}'


def normalized(name: str) -> str:
    return re.sub(r"[^-a-z0-9.]", "-", name.lower())[:_LONGEST_NAME].strip("-.")


class Templates:
    """The template language of one ApplicationSet."""

    def __init__(self, spec: Node, run: Run) -> None:
        self.is_go = bool(spec.get("goTemplate"))
        self._is_strict = "missingkey=error" in sequence(spec.get("goTemplateOptions"))
        self._run = run

    def filled(self, jobs: Sequence[tuple[Any, Node]]) -> list[Any]:
        """Each value, with its parameters put into every text and key. All the jobs share one run of Helm."""
        if not self.is_go:
            return [_with_texts(value, partial(_with_tags, parameters)) for value, parameters in jobs]
        asked: list[tuple[str, Node]] = []

        def ask(parameters: Node, template: str) -> str:
            asked.append((template, parameters))
            return template

        for value, parameters in jobs:
            _with_texts(value, partial(ask, parameters))
        answers = iter(self._evaluated(asked) if asked else ())
        return [_with_texts(value, lambda _: next(answers)) for value, _ in jobs]

    def _evaluated(self, asked: list[tuple[str, Node]]) -> list[str]:
        names = {template: str(index) for index, template in enumerate(dict.fromkeys(each for each, _ in asked))}
        definitions: set[str] = set()
        files = {f"templates/_{name}": _for_helm(template, definitions) for template, name in names.items()}
        files |= {
            "Chart.yaml": _CHART,
            "jobs.json": json.dumps([{"text": names[template], "parameters": given} for template, given in asked]),
            "templates/_functions": _FUNCTIONS + "".join(sorted(definitions)),
            "templates/results.yaml": _EACH_JOB,
        }
        with private_folder() as folder:
            pathlib.Path(folder, "templates").mkdir()
            for name, content in files.items():
                pathlib.Path(folder, name).write_bytes(content.encode())
            output = self._run(["helm", "template", folder])
        encoded = parse(output, "<ApplicationSet>")[0].value["results"]
        results = [base64.b64decode(each).decode(errors="replace") for each in encoded]
        if self._is_strict and any(_NO_VALUE in each for each in results):
            next_step = "Give every element that parameter, or read it with `dig` or `index`."
            raise InputError(Problem("a template uses a parameter that its generator does not give", next_step))
        return results


def is_template(value: Any) -> bool:
    return isinstance(value, str) and "{{" in value


def _with_texts(value: Any, fill: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {_with_texts(key, fill): _with_texts(part, fill) for key, part in value.items()}
    if isinstance(value, list):
        return [_with_texts(part, fill) for part in value]
    return fill(value) if is_template(value) else value


def _with_tags(parameters: Node, template: str) -> str:
    """A tag that names no parameter stays as it is."""

    def replacement(tag: re.Match[str]) -> str:
        value = parameters.get(tag[1].strip())
        return value if isinstance(value, str) else tag[0]

    return _TAG.sub(replacement, template)


def _for_helm(template: str, definitions: set[str]) -> str:
    """Turn each call of Argo CD's own functions into an `include`, and note the definitions that those need."""

    def call(found: re.Match[str]) -> str:
        if found[2]:
            options = (found[3] or _LONGEST_SLUG, found[4] or "true")
            definitions.add(_SLUGIFY % (*options, *options))
            return 'include "slugify-{}-{}"'.format(*options)
        return 'include "normalize"' if found[1] else found[0]

    return _ACTION.sub(lambda action: _FIELDS.sub(_step_by_step, _OWN_FUNCTION.sub(call, action[0])), template)


def _step_by_step(found: re.Match[str]) -> str:
    """Where `a` is missing, `.a.b` is empty for the controller and an error for Helm, which takes `(.a).b` instead."""
    if not found[1]:
        return found[0]
    return "(" * found[2].count(".") + found[1] + found[2].replace(".", ").")
