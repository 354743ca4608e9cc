"""The entry points and versions of installed packages.

Importing `importlib.metadata` and asking it takes a tenth of a small run. So the usual install, a `.dist-info` folder
on the path, is read here, and that library is asked whenever a package might be installed in any other way.
"""

from __future__ import annotations

import os
import re
import sys
from contextlib import suppress
from importlib import import_module
from importlib.machinery import PathFinder
from operator import attrgetter
from typing import Any


def entry_points(group: str) -> list[tuple[str, str]]:
    """The name of each, and the `module:attribute` that it points to."""
    if (folders := _folders()) is None:
        from importlib import metadata

        return [(each.name, each.value) for each in metadata.entry_points(group=group)]
    found = []
    for folder in folders.values():
        with suppress(OSError), open(os.path.join(folder, "entry_points.txt"), encoding="utf-8") as file:
            section = None
            for line in map(str.strip, file):
                if line.startswith("["):
                    section = line.strip("[]")
                elif section == group and line and not line.startswith("#"):
                    name, _, value = line.partition("=")
                    found.append((name.strip(), value.strip()))
    return found


def load(target: str) -> Any:
    """What an entry point points to."""
    module, _, attribute = (part.strip() for part in target.partition("[")[0].partition(":"))
    return attrgetter(attribute)(import_module(module)) if attribute else import_module(module)


def version(package: str) -> str:
    """Raises ImportError if it is not installed."""
    if folder := (_folders() or {}).get(_normalized(package)):
        with suppress(OSError), open(os.path.join(folder, "METADATA"), encoding="utf-8") as file:
            for line in file:
                if line.startswith("Version:"):
                    return line.removeprefix("Version:").strip()
    from importlib import metadata

    return metadata.version(package)


def _folders() -> dict[str, str] | None:
    """Each package's metadata by its name, where the first on the path wins. None if the install is not the usual."""
    if any(hasattr(finder, "find_distributions") for finder in sys.meta_path if finder is not PathFinder):
        return None
    folders: dict[str, str] = {}
    for place in map(str, sys.path):
        if os.path.isfile(place) or place.lower().endswith(".egg"):
            return None
        with suppress(OSError):
            for name in os.listdir(place or "."):
                if name.lower().endswith((".dist-info", ".egg-info")):
                    package = name.rpartition(".")[0].partition("-")[0]
                    folders.setdefault(_normalized(package), os.path.join(place, name))
    return folders


def _normalized(package: str) -> str:
    return re.sub(r"[-_.]+", "_", package).lower()
