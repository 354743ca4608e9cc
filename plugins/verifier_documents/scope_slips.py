"""Parts of a scope that name nothing, but nearly name something."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator

from verifier.plugin import Finding, Verdict, near_miss


def scope_slips(
    what: str, globs: Iterable[str], known: Collection[str], left_out: Collection[str], fits: Callable[[str, str], bool]
) -> Iterator[Finding]:
    """`known` are the names that objects have, and `left_out` those of the undeclared objects that no glob selects."""
    for glob in dict.fromkeys(globs):
        if not any(fits(name, glob) for name in known) and (meant := near_miss(glob.replace("*", ""), left_out)):
            message = f"the scope names the {what} {glob}, which no object has, and leaves out objects of {meant}"
            next_step = f"Correct the name. If it is right, add {meant} to the scope and exclude its objects."
            yield Finding("scope-not-listed", Verdict.UNKNOWN, message, next_step, f"$['{glob}']")
