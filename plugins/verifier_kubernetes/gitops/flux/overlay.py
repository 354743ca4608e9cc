"""The kustomization.yaml that Flux builds: the folder's own or a generated one, with the Kustomization's settings."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from verifier_kubernetes.gitops.flux.trees import Artifact
from verifier_kubernetes.nodes import Node, child, sequence, text
from verifier_kubernetes.sources.file_tree import joined
from verifier_kubernetes.sources.kustomize_inputs import kustomization_file, read_kustomization

# It may not be committed yet. If it is, and Flux fails on it, the Kustomization's status says so.
_PROJECT_FILE = "verifier.yaml"
_REPLACING = {"targetNamespace": "namespace", "namePrefix": "namePrefix", "nameSuffix": "nameSuffix"}


def overlay(files: Artifact, folder: str, spec: Node) -> Node:
    if kustomization_file(files, folder):
        written = dict(read_kustomization(files, folder))
        if not written.get("resources"):
            # Flux sets this so that Kustomize does not take the file for empty, and it shows on the objects.
            written["buildMetadata"] = ["originAnnotations"]
    else:
        written = {"resources": [f"./{posixpath.relpath(path, folder)}" for path in _manifests(files, folder)]}
    written |= {key: spec[setting] for setting, key in _REPLACING.items() if spec.get(setting)}
    if spec.get("buildMetadata"):
        written["buildMetadata"] = spec["buildMetadata"]
    components = [text(each) for each in sequence(spec.get("components"))]
    if spec.get("ignoreMissingComponents") is True:
        components = [each for each in components if files.find(joined(folder, each))]
    patches = [_only(each, "patch", "target") for each in sequence(spec.get("patches"))]
    for key, added in (("patches", patches), ("components", components)):
        if added:
            written[key] = [*sequence(written.get(key)), *added]
    if images := _images(sequence(written.get("images")), sequence(spec.get("images"))):
        written["images"] = images
    return written


def _manifests(files: Artifact, folder: str) -> Iterator[str]:
    """Every YAML file at any depth. A folder that has a kustomization is taken as a whole."""
    for path in files.paths_in(folder):
        if files.is_file(path):
            if path.endswith((".yaml", ".yml")) and posixpath.basename(path) != _PROJECT_FILE:
                yield path
        elif kustomization_file(files, path):
            yield path
        else:
            yield from _manifests(files, path)


def _images(own: list[Node], added: list[Node]) -> list[Node]:
    """A setting for an image that the folder names too is merged into it, with the tag and the digest as one."""
    # Flux reads a tag such as `2` as text, where Kustomize alone would refuse it.
    images = [{key: _as_text(value) for key, value in child(each).items()} for each in own]
    for image in (_only(each, "name", "newName", "newTag", "digest") for each in added):
        same = next((each for each in images if each.get("name") == image.get("name")), None)
        if same is None:
            images.append(image)
        else:
            same |= {"newTag": "", "digest": ""} | image if image.keys() & {"newTag", "digest"} else image
    return images


def _as_text(value: object) -> object:
    return str(value) if type(value) is int else f"{value:g}" if type(value) is float else value


def _only(node: object, *keys: str) -> Node:
    return {key: value for key in keys if (value := child(node).get(key))}
