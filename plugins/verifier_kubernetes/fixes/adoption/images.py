"""The parts of a container image's reference."""

from __future__ import annotations

import re
from typing import NamedTuple

from verifier.plugin import Mismatch

_REFERENCE = re.compile(r"([^@]+?)(?::([^:/@]+))?(?:@(.+))?")


class ImageReference(NamedTuple):
    name: str
    tag: str
    digest: str


def changed_image(mismatch: Mismatch) -> tuple[ImageReference, ImageReference] | None:
    """The declared and the observed image, if that is what differs."""
    sides = [_REFERENCE.fullmatch(each) for each in (mismatch.desired, mismatch.observed) if isinstance(each, str)]
    found = [ImageReference(*each.groups("")) for each in sides if each]
    return (found[0], found[1]) if len(found) == 2 and mismatch.path[-1] == "image" else None
