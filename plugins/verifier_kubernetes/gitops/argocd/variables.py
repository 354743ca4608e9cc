"""The variables of Argo CD's build environment, which some fields of a source may use."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

# As in Go's `os.Expand`, a digit or a shell's special character is a name of its own.
_REFERENCE = re.compile(r"\$(?:\{([^}]{0,255})\}|([*#$@!?0-9-])|(\w+))", re.ASCII)
_REVISION_LENGTHS = {"ARGOCD_APP_REVISION": None, "ARGOCD_APP_REVISION_SHORT": 7, "ARGOCD_APP_REVISION_SHORT_8": 8}


@dataclass(frozen=True)
class BuildVariables:
    known: Mapping[str, str]
    revision: Callable[[], str]
    """Called only if a field uses the revision, since it cannot always be told."""

    def expand(self, written: str) -> str:
        """A variable that Argo CD does not set is empty, and `$$` is a dollar sign."""
        return _REFERENCE.sub(lambda found: self._value(found[1] or found[2] or found[3] or ""), written)

    def _value(self, name: str) -> str:
        if name in _REVISION_LENGTHS:
            return self.revision()[: _REVISION_LENGTHS[name]]
        return "$" if name == "$" else self.known.get(name, "")
