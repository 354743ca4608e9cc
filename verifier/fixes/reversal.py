"""Ask the domain how to undo the chosen findings, and account for each of them."""

from __future__ import annotations

from verifier.domain.fixes import Left, Reversal
from verifier.fixes.choice import Choice
from verifier.model.errors import usage_error


def reversal_of(choice: Choice) -> Reversal:
    """Each chosen finding is either undone by a step that has no risk, or left. Raises InputError."""
    case = choice.run.case
    reversal = case.domain.revert(choice.mismatches, case.question, case.observation)
    if reversal is None:
        next_step = "Deploy the declaration again with the tool that made it, and verify."
        raise usage_error(f"the domain {case.domain.name} has no revert", next_step)
    reversal.left += [Left(step.id, each, step.risk) for step in reversal.steps if step.risk for each in step.findings]
    handled = {id(each) for step in reversal.steps for each in step.findings}
    handled |= {id(each.finding) for each in reversal.left}
    forgotten = (each for each in choice.mismatches if id(each.finding) not in handled)
    reversal.left += [Left(each.pair.id, each.finding, "no command is known for it") for each in forgotten]
    reversal.left += choice.left
    return reversal
