"""What the readers of a string's content give, apart from plain values."""


class NotData(ValueError):
    """Its text completes "the text ...", and never quotes the text."""


class PastLimit(NotData):
    """The text may be valid, but reading it would cost too much."""


class Spelt:
    """A scalar that JSON has no form for, or whose meaning depends on who reads it."""

    def __init__(self, tag: str, text: str) -> None:
        self.written = f"!!{tag} {text}"
