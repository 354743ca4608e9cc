"""Is what runs what we declared, in the right environment, and can we prove it?"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from verifier.api import gate, verify
    from verifier.gates.decision import Decision
    from verifier.model.finding import Excuse, Finding
    from verifier.model.report import Report, ResourceReport
    from verifier.model.verdict import Verdict

__version__ = "0.2.0"
__all__ = ["Decision", "Excuse", "Finding", "Report", "ResourceReport", "Verdict", "gate", "verify"]

_HOMES = {
    "Decision": "verifier.gates.decision",
    "Excuse": "verifier.model.finding",
    "Finding": "verifier.model.finding",
    "Report": "verifier.model.report",
    "ResourceReport": "verifier.model.report",
    "Verdict": "verifier.model.verdict",
    "gate": "verifier.api",
    "verify": "verifier.api",
}

if not TYPE_CHECKING:
    # Imported on use, so that `--help` and unrelated pytest suites do not pay for the engine.
    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'verifier' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)
