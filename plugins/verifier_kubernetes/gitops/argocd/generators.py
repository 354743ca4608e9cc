"""The parameters that an ApplicationSet's list, Git and matrix generators give."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import cache
from pathlib import PurePosixPath
from typing import Any

from verifier.plugin import InputError, Problem, merge_patch, parse
from verifier_kubernetes.gitops.argocd.files import content_of, files_in_git
from verifier_kubernetes.gitops.argocd.globs import fits_folder, fits_pathspec
from verifier_kubernetes.gitops.argocd.templates import Templates, normalized
from verifier_kubernetes.gitops.checkout import Checkout
from verifier_kubernetes.nodes import Node, child, sequence, text

_MOST_APPLICATIONS = 10_000
_FIRST_WITH_EXPONENT = 1e6


def kinds_of(generator: Node) -> list[str]:
    return [key for key, value in generator.items() if key != "selector" and value is not None]


def needing_the_cluster(generator: Node) -> list[str]:
    """The kinds of generator in this one whose parameters no repository holds."""
    inner = map(child, sequence(child(generator, "matrix").get("generators")))
    own = [kind for kind in kinds_of(generator) if kind not in ("list", "git", "matrix")]
    return own + [kind for each in inner for kind in needing_the_cluster(each)]


class Generators:
    def __init__(self, templates: Templates, checkout: Callable[[str], Checkout]) -> None:
        self.templates, self.checkout = templates, checkout
        # A matrix asks again for each element of its first generator.
        self._files = cache(files_in_git)
        self._folders = cache(lambda checkout: _folders(self._files(checkout)))

    def parameters(self, generator: Node, outer: Node) -> list[Node]:
        """One map for each Application. `outer` is what the first generator of a matrix gives to the second."""
        if len(kinds := kinds_of(generator)) != 1:
            raise InputError(Problem("an item of `generators` must hold exactly one generator", "Correct it."))
        spec = child(generator, kinds[0])
        if kinds == ["matrix"]:
            found = self._matrix(spec, outer)
        else:
            found = self._git(spec, outer) if kinds == ["git"] else self._list(spec)
        return [each for each in found if _is_selected(flattened(each), child(generator, "selector"))]

    def _list(self, spec: Node) -> list[Node]:
        elements = list(map(child, sequence(spec.get("elements"))))
        if not self.templates.is_go:
            elements = list(map(_plain_element, elements))
        return elements + _maps_in(text(spec.get("elementsYaml")).encode(), "<elementsYaml>")

    def _git(self, spec: Node, outer: Node) -> list[Node]:
        checkout, prefix = self.checkout(text(spec.get("repoURL"))), text(spec.get("pathParamPrefix"))
        if folders := sequence(spec.get("directories")):
            chosen = _chosen(self._folders(checkout), folders, fits_folder)
            found = [self._with_path({}, folder, None, prefix) for folder in chosen]
        elif files := sequence(spec.get("files")):
            found = [
                self._with_path(content, posixpath.dirname(path) or ".", posixpath.basename(path), prefix)
                for path in _chosen(self._files(checkout), files, fits_pathspec)
                for content in _maps_of(checkout, path)
            ]
        else:
            raise InputError(Problem("a Git generator has neither `directories` nor `files`", "Give one of them."))
        if not (values := child(spec, "values")):
            return found
        filled = self.templates.filled([(values, overlaid(each, outer)) for each in found])
        return [each | self._shaped({"values": own}) for each, own in zip(found, filled, strict=True)]

    def _with_path(self, content: Node, folder: str, file: str | None, prefix: str) -> Node:
        names = {"basename": posixpath.basename(folder)} | ({"filename": file} if file else {})
        names |= {f"{key}Normalized": normalized(name) for key, name in names.items()}
        if self.templates.is_go:
            path = {"path": names | {"path": folder, "segments": folder.split("/")}}
            return content | ({prefix: path} if prefix else path)
        key = f"{prefix}.path" if prefix else "path"
        segments = {f"{key}[{index}]": name for index, name in enumerate(folder.split("/"))}
        return flattened(content) | {key: folder} | flattened({key: names}) | segments

    def _shaped(self, parameters: Node) -> Node:
        return parameters if self.templates.is_go else flattened(parameters)

    def _matrix(self, spec: Node, outer: Node) -> list[Node]:
        if len(pair := list(map(child, sequence(spec.get("generators"))))) != 2:
            raise InputError(Problem("a matrix generator must have two generators", "Nest a matrix for a third."))
        firsts = self.parameters(pair[0], outer)
        # A Git generator's `values` may also use its own parameters, so they are filled in later.
        values = child(pair[1], "git", "values")
        second = pair[1] | {"git": child(pair[1], "git") | {"values": {}}} if values else pair[1]
        found = []
        for first, filled in zip(firsts, self.templates.filled([(second, each) for each in firsts]), strict=True):
            generator = overlaid(filled, {"git": {"values": values}}) if values else filled
            found += [self._combined(first, each) for each in self.parameters(generator, overlaid(first, outer))]
            if len(found) > _MOST_APPLICATIONS:
                raise InputError(Problem(f"a matrix gives more than {_MOST_APPLICATIONS:,} Applications", "Split it."))
        return found

    def _combined(self, first: Node, second: Node) -> Node:
        if self.templates.is_go:
            return overlaid(second, first)
        first, second = flattened(first), flattened(second)
        for key in first:
            if second.get(key, first[key]) != first[key]:
                next_step = "Rename one of them, or give a Git generator a `pathParamPrefix`."
                raise InputError(Problem(f"both generators of a matrix give the parameter `{key}`", next_step))
        return first | second


def overlaid(base: Node, upper: Node) -> Node:
    return child(merge_patch(base, upper, null_deletes=False))


def flattened(parameters: Node) -> dict[str, str]:
    """Each leaf as Go prints it, under its dotted path."""
    return {key: leaf for name, value in parameters.items() for key, leaf in _leaves(name, value)}


def _leaves(key: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | list):
        for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(f"{key}.{name}", inner)
    elif isinstance(value, bool):
        yield key, str(value).lower()
    elif isinstance(value, int | float):
        yield key, _as_float(value)
    else:
        yield key, "<nil>" if value is None else str(value)


def _as_float(number: float) -> str:
    """The controller reads every number as a float, and Go prints those from a million on with an exponent."""
    if abs(number) < _FIRST_WITH_EXPONENT:
        return repr(float(number)).removesuffix(".0")
    digits, _, exponent = f"{Decimal(repr(float(number))).normalize():e}".partition("e")
    return f"{digits}e{int(exponent):+03}"


def _plain_element(element: Node) -> Node:
    given = {key: value for key, value in element.items() if key != "values"}
    given |= {f"values.{key}": value for key, value in child(element, "values").items()}
    for key, value in given.items():
        if not isinstance(value, str):
            next_step = "Quote it, or set `goTemplate: true`."
            raise InputError(Problem(f"`{key}` in an element of a list generator is not a string", next_step))
    return given


def _folders(files: list[str]) -> list[str]:
    """Git has no empty folders, and Argo CD passes over hidden ones."""
    folders = {parent for file in files for parent in PurePosixPath(file).parents if parent.parts}
    return [str(each) for each in sorted(folders) if not any(name.startswith(".") for name in each.parts)]


def _chosen(paths: list[str], items: list[Any], fits: Callable[[str, str], bool]) -> list[str]:
    """An exclusion wins, wherever it stands."""
    rules = [(text(child(each).get("path")), bool(child(each).get("exclude"))) for each in items]
    return [path for path in paths if {excludes for pattern, excludes in rules if fits(path, pattern)} == {False}]


def _maps_of(checkout: Checkout, path: str) -> list[Node]:
    """A file with nothing in it still gives one Application."""
    file = checkout.root / path
    return _maps_in(content_of(file, checkout) or b"", os.path.relpath(file), empty=[{}])


def _maps_in(content: bytes, shown: str, empty: list[Node] | None = None) -> list[Node]:
    if not (documents := parse(content, shown)):
        return empty or []
    maps = documents[0].value if isinstance(documents[0].value, list) else [documents[0].value]
    if not all(isinstance(each, dict) for each in maps):
        raise InputError(Problem("holds no parameters", "Write a map, or a list of maps.", shown))
    return maps


def _is_selected(labels: dict[str, str], selector: Node) -> bool:
    terms = [{"key": key, "operator": "In", "values": [value]} for key, value in child(selector, "matchLabels").items()]
    for term in map(child, [*terms, *sequence(selector.get("matchExpressions"))]):
        value, values = labels.get(text(term.get("key"))), sequence(term.get("values"))
        holds = {"In": value in values, "NotIn": value not in values}
        holds |= {"Exists": value is not None, "DoesNotExist": value is None}
        if (operator := text(term.get("operator"))) not in holds:
            raise InputError(Problem(f"`{operator}` is no operator of a selector", f"Use one of {', '.join(holds)}."))
        if not holds[operator]:
            return False
    return True
