"""Aids for the tests of policy authors. Each is imported on use, so that Hypothesis stays optional."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from verifier.testing.hidden_changes import assert_not_hidden
    from verifier.testing.strategies import Change, changes

__all__ = ["Change", "assert_not_hidden", "changes"]

_HOMES = {"Change": "strategies", "assert_not_hidden": "hidden_changes", "changes": "strategies"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        try:
            return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
        except ModuleNotFoundError as error:
            if error.name != "hypothesis":
                raise
            raise ImportError(f"{__name__}.{name} needs Hypothesis: pip install hypothesis") from None
