"""The faults of a policy that its format alone does not show."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator

from verifier.cel import CelSyntaxError, Compiler
from verifier.model.errors import Problem
from verifier.model.near_misses import did_you_mean
from verifier.policy.formats import Gate, IgnorePolicy, Normalization
from verifier.policy.pattern import parse_pattern
from verifier.policy.policy import Policy, Written


def check_policy(policy: Policy, compiler: Compiler, spellings: Collection[str]) -> list[Problem]:
    problems = [*_repeated_names(policy), *_path_problems(policy), *_spelling_problems(policy, spellings)]
    for written in policy.expressions():
        problems += _expression_problems(policy, written, compiler)
    return problems


def _path_problems(policy: Policy) -> Iterator[Problem]:
    for text, steps in policy.paths():
        try:
            pattern = parse_pattern(text)
        except ValueError as error:
            yield policy.problem(steps, str(error), "Correct the path; a finding's path can be pasted as it is.")
            continue
        if pattern.selects_items and isinstance(policy.body, Normalization):
            yield policy.problem(steps, "a Normalization path cannot select single list items", "Use [*].")


def _spelling_problems(policy: Policy, spellings: Collection[str]) -> Iterator[Problem]:
    for index, rule in enumerate(policy.body.rules if isinstance(policy.body, Normalization) else ()):
        for field, name in rule.spellings.items():
            if name not in spellings:
                steps = ("rules", index, "spellings", field)
                yield policy.problem(steps, f"unknown spelling `{name}`", f"Use one of: {', '.join(spellings)}.")


def _expression_problems(policy: Policy, written: Written, compiler: Compiler) -> Iterator[Problem]:
    try:
        expression = compiler.compile(written.text, policy.variable_names)
    except CelSyntaxError as error:
        where = f" (line {error.line}, column {error.column} of the expression)" if error.column else ""
        next_step = "Correct the expression."
        if policy.judges_environment:
            next_step += " With `scope: environment` there is no `observed`, `desired` or `resource`; use related()."
        yield policy.problem(written.steps, f"invalid CEL: {error}{where}", next_step)
        return
    if isinstance(policy.body, IgnorePolicy) and written.steps[0] == "rules":
        is_waiver = policy.body.rules[int(written.steps[1])].checks_waived is not None
        if is_waiver and any(read.variable == "difference" for read in expression.reads):
            yield policy.problem(written.steps, "a waiver sees no `difference`", "Read `observed` or `desired`.")
    if isinstance(policy.body, Gate) and written.steps[0] == "rules":
        is_requirement = policy.body.rules[int(written.steps[1])].require is not None
        if is_requirement and any(read.variable in ("finding", "resource") for read in expression.reads):
            message = "a requirement sees no `finding` or `resource`"
            yield policy.problem(written.steps, message, "Range over `report.resources`.")
    variables = list(policy.body.variables)
    if written.steps[0] == "variables":
        variables = variables[: variables.index(str(written.steps[1]))]
    for read in expression.reads:
        if read.variable == "variables" and not (read.path and read.path[0] in variables):
            name = read.path[0] if read.path else ""
            message = f"`variables.{name}` is not defined before this expression{did_you_mean(name, variables)}"
            yield policy.problem(written.steps, message, "Define it under `variables`, above its first use.")


def _repeated_names(policy: Policy) -> Iterator[Problem]:
    seen: Counter[str] = Counter()
    for index, member in enumerate(policy.members):
        seen[member.name] += 1
        if seen[member.name] > 1:
            steps = (policy.members_key, index, "name")
            yield policy.problem(steps, f"the name `{member.name}` is used twice", "Reports cite it: make it unique.")
