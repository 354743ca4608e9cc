"""Run every check on every policy in some files."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from functools import cache

from verifier.authoring.lint.diagnostics import Diagnostic, Layout, LintFault, Severity, Steps
from verifier.authoring.lint.expressions import FieldWalk, considers_emptiness, never_boolean, required_alls
from verifier.authoring.lint.fields import Spot, follow_path, record, root_of
from verifier.cel import CelEngine, CelSyntaxError
from verifier.cel.syntax import Node, parse
from verifier.domain.base import Domain
from verifier.engine.evaluation import compiler_for, lookups_of
from verifier.formats.report import finding_to_json, report_to_json
from verifier.model.coverage import ANY, Coverage
from verifier.model.errors import InputError
from verifier.model.finding import FIELD_CODES, Finding
from verifier.model.report import Report
from verifier.model.sides import Declaration, Observation, ResourceId
from verifier.model.verdict import Verdict
from verifier.policy.faults import check_policy
from verifier.policy.formats import GateRule, IgnoreRule, NormalizationRule, Predicate
from verifier.policy.kinds import RealKinds, mentions
from verifier.policy.library import Library
from verifier.policy.pattern import parse_pattern
from verifier.policy.policy import Policy, Written, read_policy
from verifier.policy.waivers import waived_checks, waiver_fault
from verifier.reading import Document, find_files, read_file
from verifier.system.shipped_policies import ShippedPolicies

EXPIRY_NOTICE = timedelta(days=30)
_DIFFERENCE = (
    "code",
    "path",
    "key",
    "desired",
    "observed",
    "sealed",
    "items",
    "positions",
    "reordered",
    "managers",
    "ownershipKnown",
)
_GATE_RECORDS = {
    "report": (*report_to_json(Report("")), "advisories", "checks", "predicates", "excusedCount"),
    "finding": tuple(finding_to_json(Finding("", Verdict.DRIFT, "", ""))),
    "resource": ResourceId._fields,
}
_SLASHED_KEY = re.compile(r"[\w-]+(\\?\.[\w-]+)*/")


class Linter:
    def __init__(self, domain: Domain, engine: CelEngine, definitions: Sequence[Document], today: date) -> None:
        self._compiler = compiler_for(domain, engine, Observation([], Coverage()))
        self._spellings = domain.spellings()
        self._schemas = domain.schemas(definitions)
        self._lookups = lookups_of(domain)
        known = domain.known_kinds(Declaration([]), Observation([], Coverage()))
        self._kinds = RealKinds(known | self._schemas.keys() - {(ANY, ANY)})
        self._today = today
        self._shipped = ShippedPolicies(domain.policy_folders())
        self._texts: set[str] = set()
        self.policies = 0
        """The number of policies that have been read."""

    def lint(self, paths: Sequence[str]) -> list[Diagnostic]:
        """Raises InputError for a path that does not exist."""
        layout = cache(Layout)
        found: list[Diagnostic] = []
        policies: list[Policy] = []
        for file in find_files(paths):
            try:
                documents = read_file(file.path)
            except InputError as error:
                found += [layout(each.file or str(file.path)).of_problem(each) for each in error.problems]
                continue
            for document in documents:
                try:
                    if policy := read_policy(document):
                        self.policies += 1
                except InputError as error:
                    found += map(layout(document.file).of_problem, error.problems)
                    continue
                if isinstance(policy, Policy):
                    policies.append(policy)
        rules = (each for policy in policies for each in policy.members if isinstance(each, NormalizationRule))
        self._texts = {field for rule in rules for field in rule.embedded}
        for policy in policies:
            found += self._diagnostics(policy, layout(policy.document.file))
        for waiving, fault in self._waiver_faults(policies):
            document = waiving.document
            if fault.severity == "error" or not layout(document.file).allows(fault, document):
                found.append(layout(document.file).of_fault(fault, document))
        return sorted(set(found))

    def _waiver_faults(self, policies: Sequence[Policy]) -> Iterator[tuple[Policy, LintFault]]:
        waived = [(policy, *each) for policy in policies for each in waived_checks(policy)]
        if not waived:
            return
        library = Library(self._shipped, [each.document for each in policies], None, lambda _: [], strict=False)
        for policy, rule, written in waived:
            if fault := waiver_fault(library, rule, written.text):
                severity: Severity = "error" if fault.is_certain else "warning"
                yield policy, LintFault(severity, "invalid-waiver", fault.message, fault.next_step, written.steps)

    def _diagnostics(self, policy: Policy, layout: Layout) -> Iterator[Diagnostic]:
        document, faults = policy.document, list(self._faults(policy))
        # No comment can allow what `verify` refuses. Each such fault is shown once, with a column if one is known.
        refused = check_policy(policy, self._compiler, self._spellings)
        fatal = [fault for fault in faults if fault.code in ("invalid-cel", "invalid-path", "dotted-key")]
        placed = {document.line_of(fault.steps) for fault in fatal}
        yield from (layout.of_problem(problem) for problem in refused if problem.line not in placed)
        for fault in faults:
            if (refused and fault in fatal) or not layout.allows(fault, document):
                yield layout.of_fault(fault, document)

    def _faults(self, policy: Policy) -> Iterator[LintFault]:
        body = policy.body
        shared = body.match if isinstance(body, Predicate) else None
        for mention in mentions(policy, self._lookups):
            if fault := self._kinds.fault(mention):
                next_step = "Correct it, or give a custom kind its `group`."
                yield LintFault("warning", "no-such-kind", fault, next_step, mention.steps)
        matches = [getattr(member, "match", shared) for member in policy.members]
        roots = [root_of(each, self._schemas) for each in matches]
        if not isinstance(body, Predicate):
            shared = [match for each in matches for match in each or ()] if all(matches) else None
        for index, member in enumerate(policy.members):
            if isinstance(member, IgnoreRule):
                yield from _breadth(member, ("rules", index))
                yield from _expiry(member, ("rules", index, "expires"), self._today)
            elif isinstance(member, GateRule):
                yield from _blanket_toleration(member, ("rules", index))
                yield from _expiry(member, ("rules", index, "expires"), self._today)
        for written in policy.paths():
            is_own = written.steps[0] == policy.members_key
            root = roots[int(written.steps[1])] if is_own else root_of(None, self._schemas)
            yield from _path_faults(written, root, self._texts)
        variables: dict[str, Spot] = {}
        trees: dict[Steps, Node] = {}
        for written in policy.expressions():
            is_own = written.steps[0] == policy.members_key
            root = roots[int(written.steps[1])] if is_own else root_of(shared, self._schemas)
            yield from self._expression_faults(policy, written, root, variables, trees)
        yield from _vacuous_checks(trees)

    def _expression_faults(
        self, policy: Policy, written: Written, root: Spot, variables: dict[str, Spot], trees: dict[Steps, Node]
    ) -> Iterator[LintFault]:
        text, steps = written
        walk = FieldWalk(written, variables)
        scope = {
            "desired": root,
            "observed": root,
            "params": record("params", list(policy.params)),
            "difference": record("difference", _DIFFERENCE),
        }
        if policy.is_gate:
            scope |= {name: record(name, fields) for name, fields in _GATE_RECORDS.items()}
        try:
            tree = trees[steps] = parse(text)
            spot = walk.visit(tree, scope)
            self._compiler.compile(text, policy.variable_names)
        except CelSyntaxError as error:
            if not any(fault.code == "dotted-key" for fault in walk.faults):
                before = text.split("\n")[: (error.line or 1) - 1]
                offset = sum(len(line) + 1 for line in before) + (error.column or 1) - 1
                yield LintFault("error", "invalid-cel", str(error), "Correct the expression.", steps, offset)
        else:
            if steps[0] == "variables":
                variables[str(steps[1])] = spot
            elif steps[-1] in ("when", "expect", "require", "tolerate") and never_boolean(tree, spot):
                message = f"`{steps[-1]}` must be true or false, and this never is"
                yield LintFault("error", "not-boolean", message, "Compare the value with something.", steps)
        yield from walk.faults


def _path_faults(written: Written, root: Spot, texts: set[str]) -> Iterator[LintFault]:
    """`texts` are the fields that are called `embedded`."""
    text, steps = written
    try:
        if isinstance(found := follow_path(text, steps, root), LintFault) and not _leads_into_text(text, found, texts):
            yield found
    except ValueError as error:
        unquoted = re.sub(r"'[^']*'|\"[^\"]*\"", "", text)
        is_key = text.startswith("$") and (_SLASHED_KEY.search(unquoted) or "\\." in unquoted)
        next_step = "Correct the path; a finding's path can be pasted as it is."
        yield LintFault("error", "dotted-key" if is_key else "invalid-path", str(error), next_step, steps)


def _leads_into_text(path: str, fault: LintFault, texts: set[str]) -> bool:
    """Whether the fault is just after a field that holds data. A quoted name with a dot is taken for a file's."""
    before = path[: fault.offset or 0].removesuffix(".").removesuffix("['")
    if fault.code == "dotted-key" and ("*" in texts or re.search(r"\.\w+'\]\Z", before)):
        return True
    return any(before.endswith((f".{name}", f"['{name}']")) for name in texts)


def _breadth(rule: IgnoreRule, steps: Steps) -> Iterator[LintFault]:
    if rule.values or rule.checks_waived or (rule.when or "true").strip() != "true":
        return
    if not any(map(_covers_the_object, rule.paths or ["$"])):
        return
    next_step = "Narrow it with `paths`, `match` or `when`."
    if rule.match is None or any(
        not match.labels
        and all(globs is None or "*" in globs for globs in (match.group, match.kind, match.namespace, match.name))
        for match in rule.match
    ):
        message = f"`{rule.name}` excuses everything that is {' or '.join(rule.excuses)}, in every resource"
        yield LintFault("error", "excuses-everything", message, next_step, steps)
    elif set(rule.excuses) & set(FIELD_CODES):
        message = f"`{rule.name}` excuses every field of the resources that it matches"
        yield LintFault("warning", "excuses-everything", message, next_step, steps)


def _covers_the_object(path: str) -> bool:
    try:
        return all(not (step.names or step.indices or step.tests) for step in parse_pattern(path).steps)
    except ValueError:
        return False


def _blanket_toleration(rule: GateRule, steps: Steps) -> Iterator[LintFault]:
    if rule.tolerate and rule.tolerate.strip() == (rule.when or "true").strip() == "true":
        next_step = "Name the drift with `resource` and `finding`."
        yield LintFault("error", "excuses-everything", f"`{rule.name}` tolerates all drift", next_step, steps)


def _expiry(rule: IgnoreRule | GateRule, steps: Steps, today: date) -> Iterator[LintFault]:
    next_step = "Remove the rule, or review it and move the date."
    if rule.expires and rule.expires < today:
        yield LintFault("error", "expired", f"`{rule.name}` expired on {rule.expires}", next_step, steps)
    elif rule.expires and rule.expires - today <= EXPIRY_NOTICE:
        yield LintFault("warning", "expires-soon", f"`{rule.name}` expires on {rule.expires}", next_step, steps)


def _vacuous_checks(trees: dict[Steps, Node]) -> Iterator[LintFault]:
    def required(tree: Node, seen: frozenset[Steps]) -> Iterator[tuple[Node, Steps | None]]:
        yield from ((node, None) for node in required_alls(tree))
        steps: Steps = ("variables", str(tree.value))
        if tree.kind == "select" and tree.children[0].value == "variables" and steps in trees.keys() - seen:
            yield from ((node, at or steps) for node, at in required(trees[steps], seen | {steps}))

    for steps, tree in trees.items():
        for node, at in (
            required(tree, frozenset()) if steps[0] != "variables" and steps[-1] in ("expect", "require") else ()
        ):
            if not any(considers_emptiness(other, node.children[0]) for other in trees.values()):
                message = "all() is true on an empty list, so this check passes when there is nothing to check"
                next_step = "Use exists(), or say what an empty list means with size()."
                yield LintFault("warning", "true-when-empty", message, next_step, at or steps, node.children[0].end + 1)
