"""Bad input, described well enough to fix it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from verifier.model.records import record


@record(frozen=True, slots=True)
class Problem:
    """One fault in what the user gave us. It never quotes a value from a manifest, which may be a secret."""

    message: str
    next_step: str
    file: str | None = None
    line: int | None = None
    code: str = "invalid-input"
    domain_hint: str = ""
    """Set if the input may belong to another domain. A command that guessed the domain adds it to the next step."""

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.file and self.line else self.file or ""

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.file else self.message


class InputError(Exception):
    """The question is not valid. Carries every problem that was found, not only the first."""

    def __init__(self, problems: Problem | Iterable[Problem]) -> None:
        self.problems = [problems] if isinstance(problems, Problem) else list(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class EvidenceError(Exception):
    """Something that an answer needs could not be read, so the answer is unknown. The text is safe to show."""


def usage_error(message: str, next_step: str) -> InputError:
    return InputError(Problem(message, next_step, code="bad-usage"))


@contextmanager
def gathered(problems: list[Problem]) -> Iterator[None]:
    """Add the problems of an InputError to `problems` and go on, so that all of them can be reported at once."""
    try:
        yield
    except InputError as error:
        problems += error.problems


def one_value_each(pairs: Iterable[tuple[str, Any]], flag: str) -> dict[str, Any]:
    """The settings of a repeated KEY=VALUE flag. A key with two different values is refused."""
    settings: dict[str, Any] = {}
    for key, value in pairs:
        if settings.setdefault(key, value) != value:
            raise usage_error(f"{flag}: `{key}` is given twice, and takes one value", "Keep one of them.")
    return settings
