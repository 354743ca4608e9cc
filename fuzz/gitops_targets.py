"""The targets for what Flux, Argo CD and Helm read. None of them starts a program."""

import json
from contextlib import suppress

from verifier.model.errors import InputError
from verifier_kubernetes.charts.assignments import assign
from verifier_kubernetes.charts.integers import without_marks
from verifier_kubernetes.gitops.argocd import globs, templates
from verifier_kubernetes.gitops.argocd.variables import BuildVariables
from verifier_kubernetes.gitops.flux.envsubst import has_expressions, substituted
from verifier_kubernetes.gitops.flux.sourceignore import is_ignored, patterns_in
from verifier_kubernetes.gitops.flux.wildcards import fits_path
from verifier_kubernetes.sources.chart_pulls import EXACT_VERSION

_PATHS = ("apps/web/values.yaml", "a", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa/b/c/d/e/f")


def substitutions(data):
    text = data.decode(errors="replace")
    with suppress(InputError):
        result = substituted(text, {"a": "web-ä.example/shop", "b": "3", "c": "*[", "empty": ""})
        assert has_expressions(text) or result == text
    BuildVariables({"ARGOCD_APP_NAME": "web"}, lambda: "0123456789").expand(text)


def wildcards(data):
    text = data.decode(errors="replace")
    patterns = patterns_in(text.split("\n"))
    for path in _PATHS:
        is_ignored(patterns, path.split("/"), is_folder=False)
        for fits in (globs.fits_filter, globs.fits_folder, globs.fits_pathspec, globs.fits_glob):
            with suppress(InputError):
                fits(path, text)
        with suppress(InputError):
            fits_path(text, path)


def assignments(data):
    for as_text in (True, False):
        values = {"a": {"b": [1, {"c": None}]}, "d": "text"}
        try:
            assign(values, data.decode(errors="replace"), as_text=as_text)
        except ValueError:
            continue
        json.dumps(without_marks(values))


def versions(data):
    """Helm reads the ranges. Only an exact version is recognised here."""
    EXACT_VERSION.fullmatch(data.decode(errors="replace"))


def set_templates(data):
    text = data.decode(errors="replace")
    templates.Templates({}, None).filled([({text: [text]}, {"path": "web", "path[0]": "apps"})])
    templates._for_helm(text, set())
    assert len(templates.normalized(text)) <= 253


TARGETS = {
    substitutions: lambda: ["${a:=x${b}} $${a} ${#a} ${a:1:${b}}", "${a//./\\/} ${a##*[.-]} ${a%${c}} ${a^^} $A"],
    wildcards: lambda: ["/*\n!/apps/\n# note\n**/[^a-c]?.y\\*ml\n", "{apps,{a,b}}/**/*.{yaml,yml}"],
    assignments: lambda: ["a.b[1].c=1,e={f,null,-3},g\\.h=i\\,j,k[0][1]=true"],
    versions: lambda: ["v1.2.3-rc.1+build.5"],
    set_templates: lambda: [
        "{{ path }}-{{path[0]}}",
        '{{ .a.b.c | slugify 20 false }} {{ normalize "}}" `x` $v.a.b }}',
    ],
}
