"""Whether the images that a release names are those that run."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from verifier.gates.decision import Reason
from verifier.model.errors import usage_error
from verifier.model.images import repository
from verifier.model.report import Report

_NAME = re.compile(r"([A-Za-z0-9][A-Za-z0-9.-]*(:\d+)?/)?[a-z0-9][a-z0-9._/-]*(:\w[\w.-]*)?")
_DIGEST = re.compile(r"sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128}")
_DEPLOY = (
    "Deploy that image, and verify again. If it is for several platforms, a node may report its platform's digest: "
    "list those after the digest of the index, with commas. For an image from no registry it reports the local id."
)


@dataclass(frozen=True, slots=True)
class Image:
    name: str
    digests: tuple[str, ...]
    """The digests of one image: that of its index, and those of its platforms."""

    def __str__(self) -> str:
        return f"{self.name}@{','.join(self.digests)}"


def image_from(written: str) -> Image:
    """Raises InputError."""
    name, _, listed = written.strip().partition("@")
    digests = tuple(each.strip().lower() for each in listed.split(","))
    if not _NAME.fullmatch(name) or not all(map(_DIGEST.fullmatch, digests)):
        next_step = "Pass NAME@sha256: and all 64 digits of the digest, as the push of the image printed it."
        raise usage_error("--image is not a name with a digest", next_step)
    return Image(repository(name), digests)


def image_objections(report: Report, images: Sequence[Image]) -> Iterator[Reason]:
    if not images:
        return
    if (described := report.observation.get("images")) is None:
        next_step = "Verify a live cluster or Compose project with this version, and pass the new report."
        yield Reason("image-unknown", "the report does not say which images run", next_step)
        return
    containers = described["containers"]
    if sum(each["count"] for each in containers) != described["total"]:
        next_step = "Use the output of `verifier verify --format json`, unchanged."
        yield Reason("invalid-report", "the report's containers do not add up to their total", next_step)
    for each in containers:
        if each["state"] == "unknown":
            message = "its containers could not be read, or the name of an image is sealed"
            next_step = "Grant the right to list them, keep secrets out of the names of images, and verify again."
            yield Reason("image-unknown", message, next_step, resource=each["resource"])
    for image in images:
        yield from _differences(image, [each for each in containers if image.name in each["names"]])


def _differences(image: Image, containers: list[dict[str, Any]]) -> Iterator[Reason]:
    ready = [each for each in containers if each["state"] == "ready"]
    if not ready:
        message = f"no {'ready ' if containers else ''}container runs an image called {image.name}"
        next_step = "Compare the name with the report's observation.images, or deploy the image and verify again."
        yield Reason("image-not-running", message, next_step, "deny")
    for each in ready:
        if set(image.digests).isdisjoint(each["digests"]):
            runs = " or ".join(each["digests"]) or "a digest that no status gives"
            message = f"the container {each['container']} runs {image.name} at {runs}, not {' or '.join(image.digests)}"
            yield Reason("wrong-image", message, _DEPLOY, "deny", each["resource"])
