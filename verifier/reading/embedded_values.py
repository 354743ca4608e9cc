"""What the readers of a string's content give, apart from plain values."""

from decimal import Decimal


class NotData(ValueError):
    """Its text completes "the text ...", and never quotes the text."""


class PastLimit(NotData):
    """The text may be valid, but reading it would cost too much."""


class Spelt:
    """A scalar that JSON has no form for, or whose meaning depends on who reads it."""

    def __init__(self, tag: str, text: str) -> None:
        self.written = f"!!{tag} {text}"


def exact_float(text: str) -> float | Spelt:
    """A typed program tells `1.0` from `1`, and one that reads decimals sees digits that a float would lose."""
    number = float(text)
    if Decimal(repr(number)) != Decimal(text):
        return Spelt("float", text)
    return Spelt("float", repr(number)) if number.is_integer() else number
