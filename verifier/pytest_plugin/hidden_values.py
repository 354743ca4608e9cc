"""The copy of an object that a test reads."""

from __future__ import annotations

from typing import Any

from verifier.model.opaque import Opaque, Sealed
from verifier.pytest_plugin.failures import VerificationError, failure
from verifier.secrets.masks import may_equal


class HiddenValue:
    """Stands for a secret, or for a value that is not known. A question that it cannot answer fails the test.

    Answering False instead would let `assert password != "changeme"` pass whatever the password is.
    """

    __slots__ = ("_value",)

    def __init__(self, value: Opaque) -> None:
        self._value = value

    def __repr__(self) -> str:
        return str(self._value)

    def __eq__(self, other: object) -> bool:
        mine, theirs = self._value, other._value if isinstance(other, HiddenValue) else other
        if isinstance(mine, Sealed) and isinstance(theirs, Sealed):
            if (same := mine.same_as(theirs)) is not None:
                return same
        elif theirs is None or (
            isinstance(mine, Sealed) and not isinstance(theirs, Opaque) and not may_equal(mine, theirs)
        ):
            return False
        raise self._refusal()

    def __bool__(self) -> bool:
        raise self._refusal()

    def _refusal(self) -> VerificationError:
        if not isinstance(self._value, Sealed):
            return failure("this value is not known, so it can only be tested for presence")
        return failure(
            "a secret can only be tested for presence with `in`, or compared with another under the same key"
        )


def copy_for_test(value: Any) -> Any:
    """A test may change its copy without changing what later tests are told."""
    if isinstance(value, dict):
        return {key: copy_for_test(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [copy_for_test(item) for item in value]
    return HiddenValue(value) if isinstance(value, Opaque) else value
