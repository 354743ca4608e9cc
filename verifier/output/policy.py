"""The results of the `policy` commands, as JSON documents and as terminal text."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from verifier.output.summary import first_few
from verifier.output.text import counted, paint, plain_lines, table_lines
from verifier.reading.value_text import as_yaml

if TYPE_CHECKING:  # Each command loads only its own part of `authoring`.
    from verifier.authoring.lint.paths import LintResult
    from verifier.authoring.lock_update import LockUpdate
    from verifier.authoring.new_policy import NewPolicy
    from verifier.authoring.suite import Suite
    from verifier.domain.capabilities import Translation
    from verifier.model.errors import Problem

Json = dict[str, Any]

POLICIES_FORMAT = "verifier.policies/v1"


def render_inventory(entries: Sequence[Json], hidden: int, packs: Sequence[str]) -> str:
    lines = table_lines([("POLICY", "KIND", "STATE", "FROM"), *map(_inventory_row, entries)])
    if hidden:
        lines += ["", f"Not in force: {hidden:,}. --all lists them."]
    if packs:
        lines += ["", f"Installed packs, used only where they are named: {', '.join(packs)}"]
    return plain_lines(lines)


def _inventory_row(entry: Json) -> tuple[str, str, str, str]:
    notes = [entry["state"], entry["lock"], entry["paramsSet"] and "params set"]
    notes += [f"#{rule} off" for rule in entry["disabledRules"]]
    notes += ["advisory"] if entry["advisory"] else [f"#{check} advisory" for check in entry["advisoryChecks"]]
    origin = f"{entry['file']}:{entry['line']}" if entry["origin"] == "own" else entry["origin"]
    return f"{entry['name']}@{entry['version']}", entry["kind"], ", ".join(filter(None, notes)), origin


def render_definitions(listing: Json) -> str:
    return "---\n".join(map(_definition, listing["policies"]))


def _definition(entry: Json) -> str:
    notes = [
        f"{entry['name']}@{entry['version']}: {', '.join(filter(None, (entry['state'], entry['lock'])))}",
        f"from {entry['file']}:{entry['line']} ({entry['origin']})",
        f"digest {entry['digest']}",
        *(f"params.{name} is set to {json.dumps(entry['params'][name])}" for name in entry["paramsSet"]),
        *(f"#{rule} is disabled" for rule in entry["disabledRules"]),
        *(f"#{check} is advisory" for check in entry["advisoryChecks"]),
    ]
    lines = [f"# {note}" for note in notes] + as_yaml(entry["definition"]).splitlines()
    return plain_lines(lines)


def lint_to_json(result: LintResult) -> Json:
    counts = {"policies": result.policies, "errors": result.errors, "warnings": len(result.diagnostics) - result.errors}
    rows = [asdict(each) for each in result.diagnostics]
    for row in rows:
        row["nextStep"] = row.pop("next_step")
    return {"format": "verifier.lint/v1", "counts": counts, "diagnostics": rows}


def render_lint(document: Json) -> str:
    forms = ("{file}:{line}:{column}: {severity}: {message} [{code}]", "  {nextStep}")
    lines = [form.format_map(each) for each in document["diagnostics"] for form in forms]
    return plain_lines([*lines, ", ".join(f"{name}: {count}" for name, count in document["counts"].items())])


def lock_update_to_json(update: LockUpdate) -> Json:
    return {"format": "verifier.locking/v1", "file": update.file, "state": update.state, "changes": update.changes}


def render_lock_update(update: LockUpdate) -> str:
    headings = {
        "current": f"{update.file} is up to date",
        "written": f"Wrote {update.file}",
        "outdated": f"{update.file} is {'outdated' if update.existed else 'missing'}; run `verifier policy lock`",
    }
    return plain_lines([headings[update.state], *(f"  {each}" for each in update.changes)])


def new_policy_to_json(written: NewPolicy) -> Json:
    return {"format": "verifier.suggestion/v1", "files": written.files, "policy": written.policy, "left": written.left}


def render_new_policy(written: NewPolicy) -> str:
    expires = written.policy["rules"][0].get("expires")
    until = f", to expire after {expires}" if expires else ""
    lines = [f"Wrote {written.files[0]}, with {counted(len(written.findings), 'rule')}{until}:"]
    lines += [f"  {each}" for each in first_few(written.findings)]
    lines += [f"Wrote {file}, with their tests." for file in written.files[1:]]
    lines += [
        f"The rule {each} has no test, as its finding needs the rest of the evidence." for each in written.untested
    ]
    if written.left:
        lines.append(f"It does not accept {counted(len(written.left), 'finding')}, having no values to tie a rule to:")
        lines += [f"  {each}" for each in first_few(written.left)]
    if any("checks" in rule for rule in written.policy["rules"]):
        lines.append("A waiver accepts any failure of its check on its object, whatever the values.")
    lines += [f"The rule for {each} accepts any value, since the value is not known." for each in written.unpinned]
    if written.local_pins:
        lines.append(
            f"Secrets in {counted(written.local_pins, 'rule')} are pinned under this machine's key. "
            "For rules that hold elsewhere too, suggest and verify with one --secret-key-file."
        )
    if not written.has_reason:
        lines.append("Fill in each `reason`: the policy is refused until you do.")
    if not written.in_force:
        lines.append("To put it in force, pass it with --policy, or list it under `policies` in verifier.yaml.")
    return plain_lines(lines)


def translation_to_json(result: Translation) -> Json:
    return {
        "format": "verifier.import/v1",
        "policies": [policy for policy, _ in result.policies],
        "untranslated": [*map(_problem_to_json, result.untranslated)],
        "notes": [*map(_problem_to_json, result.notes)],
    }


def translation_notes(result: Translation) -> Iterator[str]:
    for label, problems in (("note", result.notes), ("not translated", result.untranslated)):
        for problem in problems:
            yield from (f"{label}: {problem}", f"  {problem.next_step}")
    yield f"policies: {len(result.policies)}, not translated: {len(result.untranslated)}"


def _problem_to_json(problem: Problem) -> Json:
    return {"file": problem.file, "line": problem.line, "message": problem.message, "nextStep": problem.next_step}


def suite_to_json(suite: Suite, passed: bool, least: float) -> Json:
    tests = [
        {"name": each.name, "file": each.file, "line": each.line, "passed": not each.mismatches}
        | {"mismatches": each.mismatches, "expressions": list(map(asdict, each.expressions))}
        for each in suite.results
    ]
    rules = [
        {"rule": each.rule, "file": each.file, "line": each.line, "fired": each.fired, "heldBack": each.held_back}
        for each in suite.rules
    ]
    coverage = {"percent": suite.percent, "failUnder": least, "rules": rules}
    return {"format": "verifier.policy-test/v1", "passed": passed, "tests": tests, "coverage": coverage}


def render_suite(suite: Suite, passed: bool, least: float, colour: bool) -> str:
    return "".join(f"{paint(text, style, colour)}\n" for text, style in _suite_lines(suite, passed, least))


def _suite_lines(suite: Suite, passed: bool, least: float) -> Iterator[tuple[str, str | None]]:
    failed = [result for result in suite.results if result.mismatches]
    for result in failed:
        yield f"FAILED {result.file}:{result.line}: {result.name}", "drift"
        yield from ((f"  {mismatch}", None) for mismatch in result.mismatches)
        for each in result.expressions:
            yield f"  {each.check} gave {each.outcome}: {' '.join(each.expression.split())}", None
            yield from ((f"    {path} = {json.dumps(value)}", None) for path, value in each.values.items())
        yield "", None
    for rule in suite.rules:
        halves = {"fires": rule.fired, "must not fire": rule.held_back}
        if lacking := [half for half, covered in halves.items() if not covered]:
            yield f"{rule.file}:{rule.line}: {rule.rule} has no test where it {', or where it '.join(lacking)}", None
    whole = sum(rule.fired and rule.held_back for rule in suite.rules)
    tally = f"{len(suite.results) - len(failed):,} of {counted(len(suite.results), 'test')} passed"
    yield f"{'PASSED' if passed else 'FAILED'}: {tally}", "converged" if passed else "drift"
    # The figure is rounded down, so that 100% is shown only when everything is covered.
    coverage = f"{int(suite.percent * 10) / 10:g}%" + (f", under {least:g}%" if suite.percent < least else "")
    yield f"  coverage {coverage}: {whole:,} of {len(suite.rules):,} rules and checks have both kinds of test", None
