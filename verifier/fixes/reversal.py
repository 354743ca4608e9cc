"""Ask the domain how to undo the chosen findings, and account for each of them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from verifier.domain.fixes import Left, Reversal
from verifier.engine.embedded import is_inside_text
from verifier.fixes.choice import Choice
from verifier.model.errors import usage_error

_INSIDE_TEXT = "it is inside a text, and a patch would replace all of that; deploy it again"
_NO_IDENTITY = "nothing that was observed tells this target from another"


def reversal_of(choice: Choice, target: Mapping[str, Any] | None = None) -> Reversal:
    """Each chosen finding is either undone by a step that has no risk, or left. Raises InputError.

    `target` says how to reach the target, for evidence that was read from a file.
    """
    case = choice.run.case
    question = replace(case.question, target={**(target or {}), **case.question.target})
    inside = {id(each): each for each in choice.mismatches if is_inside_text(each.path, each.pair)}
    reversal = case.domain.revert(
        [each for each in choice.mismatches if id(each) not in inside], question, case.observation
    )
    if reversal is None:
        raise usage_error(f"the domain {case.domain.name} has no revert", case.domain.how_to_restore)
    reversal.left += [Left(each.pair.id, each.finding, _INSIDE_TEXT) for each in inside.values()]
    if reversal.identity is None:
        reversal.steps = [replace(step, risk=step.risk or _NO_IDENTITY) for step in reversal.steps]
    handled = {id(each) for step in reversal.steps for each in step.findings}
    handled |= {id(each.finding) for each in reversal.left}
    forgotten = (each for each in choice.mismatches if id(each.finding) not in handled)
    reversal.left += [Left(each.pair.id, each.finding, "no command is known for it") for each in forgotten]
    reversal.left += choice.left
    return reversal
