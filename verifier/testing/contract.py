"""The tests that every domain must pass. Subclass `DomainContract`; see docs/python.md."""

from __future__ import annotations

import base64
import json
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, ClassVar

import pytest

from verifier.engine.evaluation import Case
from verifier.formats.inputs import as_sources, paths_among
from verifier.formats.snapshot import Snapshot, snapshot_text, snapshot_to_json
from verifier.gates.bundle import write_bundle
from verifier.ledger.recorder import verified
from verifier.model.report import Report, ResourceReport
from verifier.model.verdict import Verdict
from verifier.run.entry import report_for
from verifier.run.options import Options, request_for
from verifier.run.run import Run, case_for
from verifier.system import plugins
from verifier.testing.mistakes import Mistake, Slip, in_arguments, in_file

SECRET = "marker-7c1e9b40d2a6f358"
BOTH = {"alpha": "one", "beta": "two"}
CHANGED = {"alpha": "other", "beta": "two"}
ONE = {"alpha": "one"}
SITUATIONS = {"equal": (BOTH, BOTH), "changed": (BOTH, CHANGED), "missing": (BOTH, ONE), "orphan": (ONE, BOTH)}
_CHECK = """apiVersion: verifier/v1
kind: Predicate
metadata: {{name: contract/check, version: 1.0.0}}
match:
  kind: {kind}
checks:
  - name: always-fails
    expect: "false"
    otherwise: drift
    message: It fails
"""
_EXCUSES = """apiVersion: verifier/v1
kind: IgnorePolicy
metadata: {{name: contract/excuses, version: 1.0.0}}
rules:
  - {{name: object, reason: Another object, match: {{name: {name}}}}}
  - {{name: path, reason: Another field, paths: [$.unrelated]}}
  - {{name: code, reason: Another finding, codes: [missing-live]}}
  - {{name: condition, reason: Another time, when: "false"}}
"""

each_situation = pytest.mark.parametrize("situation", SITUATIONS)


class DomainContract:
    """Set `domain`, and write `arguments`."""

    domain: ClassVar[str]

    def arguments(self, folder: Path, desired: dict[str, str], observed: dict[str, str], secret: str) -> dict[str, Any]:
        """Write both sides under `folder`, and return the keyword arguments for `verifier.verify`.

        A side maps each object's name to a text, which goes in any compared field. `secret` goes in a secret field of
        every object. Equal sides must converge, and undeclared objects must be in scope. A side may be empty.
        """
        raise NotImplementedError

    def unreadable(self, folder: Path) -> list[dict[str, Any]]:
        """Questions whose evidence cannot be read. By default its files are cut short, emptied and removed."""
        questions = []
        for damage in ("cut", "emptied", "removed"):
            arguments = self._written(folder / damage, BOTH, BOTH)
            files = list(_files(arguments.get("observed") or arguments.get("plan")))
            assert files, "the evidence is not in files, so override `unreadable`"
            for file in files:
                if damage == "removed":
                    file.unlink()
                else:
                    file.write_bytes(file.read_bytes()[:20] + b'\n{"[' if damage == "cut" else b"")
            questions.append(arguments)
        return questions

    def test_equal_sides_converge(self, tmp_path: Path) -> None:
        report = self._report(self._written(tmp_path, BOTH, BOTH))
        assert report.verdict is Verdict.CONVERGED, _told(report)
        assert report.counts["converged"] >= len(BOTH), _told(report)

    @pytest.mark.parametrize(
        ("situation", "code", "name"),
        [("changed", "changed", "alpha"), ("missing", "missing-live", "beta"), ("orphan", "orphan-live", "beta")],
    )
    def test_a_difference_is_drift_of_that_object(self, tmp_path: Path, situation: str, code: str, name: str) -> None:
        report = self._report(self._written(tmp_path, *SITUATIONS[situation]))
        drifted = [each for each in report.resources if each.verdict is Verdict.DRIFT]
        assert report.verdict is Verdict.DRIFT, _told(report)
        assert [name in each.name for each in drifted] == [True], _told(report)
        assert code in {finding.code for finding in drifted[0].findings}, _told(report)

    @pytest.mark.parametrize("observed", [{}, BOTH], ids=["empty", "populated"])
    def test_nothing_declared_never_converges(self, tmp_path: Path, observed: dict[str, str]) -> None:
        report = self._report(self._written(tmp_path, {}, observed))
        assert report.verdict not in (Verdict.CONVERGED, Verdict.PENDING), _told(report)

    def test_unreadable_evidence_never_converges(self, tmp_path: Path) -> None:
        questions = self.unreadable(tmp_path)
        assert questions, "`unreadable` gave no question"
        for arguments in questions:
            report = self._report(arguments)
            assert report.verdict not in (Verdict.CONVERGED, Verdict.PENDING), f"{arguments}: {_told(report)}"

    @pytest.mark.parametrize(("situation", "name"), [("changed", "alpha"), ("missing", "beta"), ("orphan", "beta")])
    def test_a_mistake_never_helps(self, tmp_path: Path, situation: str, name: str) -> None:
        arguments = self._written(tmp_path, *SITUATIONS[situation])
        if self._report(arguments).verdict is not Verdict.DRIFT:
            pytest.skip("the example does not drift, as test_a_difference_is_drift_of_that_object reports")
        files = list(_files(tmp_path))

        def questions() -> Iterator[tuple[Mistake, dict[str, Any]]]:
            yield from in_arguments(arguments)
            for file in files:
                # A mistake inside the evidence may rightly move an undeclared object out of scope.
                inside = situation != "orphan" or not _mentions([file], *BOTH)
                yield from ((mistake, arguments) for mistake in in_file(file, inside=inside))

        def removes_the_drift(mistake: Mistake, report: Report) -> bool:
            is_unasked = situation == "orphan" and not report.coverage.get("orphans")
            is_gone = _mentions(files, name) is not was_in_files
            return mistake.slip is not Slip.MISSPELT and (is_unasked or is_gone)

        was_in_files = _mentions(files, name)
        self._assert_none_helps(questions(), removes_the_drift)

    def test_a_mistake_never_switches_a_check_off(self, tmp_path: Path) -> None:
        arguments, file = self._written(tmp_path / "in", BOTH, BOTH), tmp_path / "check.yaml"
        file.write_text(_CHECK.format(kind=json.dumps(self._resource(arguments, "alpha").kind)))
        arguments = _with_policy(arguments, file)
        assert self._report(arguments).verdict is Verdict.DRIFT, "the check does not fail"

        def removes_the_drift(mistake: Mistake, report: Report) -> bool:
            return mistake.slip is Slip.DELETED and not mistake.whole_file and not _mentions([file], "always-fails")

        self._assert_none_helps(((mistake, arguments) for mistake in in_file(file, inside=True)), removes_the_drift)

    def test_a_mistake_never_widens_an_excuse(self, tmp_path: Path) -> None:
        arguments, file = self._written(tmp_path / "in", BOTH, CHANGED), tmp_path / "excuses.yaml"
        file.write_text(_EXCUSES.format(name=json.dumps(self._resource(arguments, "beta").name)))
        arguments = _with_policy(arguments, file)
        assert self._report(arguments).verdict is Verdict.DRIFT, "the example does not drift"

        def removes_the_drift(mistake: Mistake, report: Report) -> bool:
            """A rule without its condition is a valid, wider rule, and the report names it."""
            return mistake.slip in (Slip.DELETED, Slip.CUT) and any(each.excused for each in report.resources)

        self._assert_none_helps(((mistake, arguments) for mistake in in_file(file, inside=True)), removes_the_drift)

    @each_situation
    def test_pairing_is_pure(self, tmp_path: Path, situation: str) -> None:
        """A replay pairs with a new instance, and without the files or `question.desired`."""
        case = case_for(request_for(self._options(self._written(tmp_path / "in", *SITUATIONS[situation]))))
        (tmp_path / "in").rename(tmp_path / "away")
        before = deepcopy(_inputs(case))
        pairings = [
            case.domain.pair(case.declaration, case.observation, case.question),
            case.domain.pair(case.declaration, case.observation, case.question),
            plugins.new_domain(self.domain).pair(
                case.declaration, case.observation, replace(case.question, desired={})
            ),
        ]
        assert _inputs(case) == before, "`pair` changed its arguments"
        first, *others = (
            [(pair.id, _values([pair.desired, *pair.observed]), pair.gap, pair.findings) for pair in pairing.pairs]
            for pairing in pairings
        )
        assert all(other == first for other in others), "`pair` depends on more than its arguments"

    @each_situation
    def test_a_secret_reaches_no_output(self, tmp_path: Path, situation: str) -> None:
        arguments = self._written(tmp_path, *SITUATIONS[situation])
        assert any(_tells(file.read_bytes().decode(errors="replace")) for file in _files(tmp_path)), (
            "`secret` is unused"
        )
        kept = deque[Case](maxlen=1)
        report = verified(self._options(arguments), explain=True, keep=kept.append)
        assert kept, _told(report)
        run = Run(request_for(self._options(arguments)))
        exported = run.domain.export_files(run.observe(), run.request.question, run.tools) or {}
        texts = {f"--format {name}": render(report) for name, render in plugins.outputs().items()}
        write_bundle(tmp_path / "bundle.json", kept[0], report)
        texts |= {"snapshot": _snapshot(kept[0]), "bundle": (tmp_path / "bundle.json").read_text()}
        texts["export"] = json.dumps(dict(exported))
        leaks = [name for name, text in texts.items() if _tells(text)]
        assert not leaks, f"the secret is in: {', '.join(leaks)}"

    def test_a_printed_path_pastes_into_a_rule(self, tmp_path: Path) -> None:
        arguments = self._written(tmp_path, BOTH, CHANGED)
        printed = json.loads(plugins.output("json")(self._report(arguments)))
        paths = [each["path"] for resource in printed["resources"] for each in resource["findings"] if each.get("path")]
        assert paths, "no finding has a path"
        policy = {
            "apiVersion": "verifier/v1",
            "kind": "IgnorePolicy",
            "metadata": {"name": "contract/pasted", "version": "1.0.0"},
            "rules": [{"name": "pasted", "paths": paths, "reason": "Pasted from the report"}],
        }
        report = self._report(_with_policy(arguments, policy))
        assert report.verdict is Verdict.CONVERGED, _told(report)

    @each_situation
    def test_json_is_stable_and_the_same_on_both_engines(self, tmp_path: Path, situation: str) -> None:
        arguments, at = self._written(tmp_path, *SITUATIONS[situation]), datetime.now(UTC)
        first, again, other = (
            json.loads(plugins.output("json")(verified(self._options(arguments | {"cel": cel}), at=at)))
            for cel in ("cel-expr-python", "cel-expr-python", "cel-python")
        )
        if first["observation"].get("source") != "live":  # A live read has its own time.
            assert first == again, "two runs gave different reports"
        assert _judgement(first) == _judgement(again), "two runs gave different findings"
        assert _judgement(first) == _judgement(other), "the CEL engines disagree"

    @each_situation
    def test_a_snapshot_gives_the_same_findings(self, tmp_path: Path, situation: str) -> None:
        key, file = tmp_path / "key", tmp_path / "snapshot.json"
        key.write_text("0123456789abcdef" * 4)
        arguments = self._written(tmp_path / "in", *SITUATIONS[situation]) | {"secret_key_file": key}
        options = self._options(arguments)
        file.write_text(_snapshot(case_for(request_for(options))))
        saved = report_for(replace(request_for(options), observed=[file], complete=False))
        direct, replayed = (json.loads(plugins.output("json")(each)) for each in (verified(options), saved))
        assert _judgement(direct) == _judgement(replayed), _told(saved)

    def _assert_none_helps(
        self, questions: Iterable[tuple[Mistake, dict[str, Any]]], removes_the_drift: Callable[[Mistake, Report], bool]
    ) -> None:
        helped = []
        for mistake, arguments in questions:
            try:
                report = self._report(arguments)
            except Exception as error:  # A crash is not a false green, so it only warns.
                warnings.warn(f"{mistake}: {type(error).__name__} in place of a refusal", stacklevel=2)
                continue
            if report.verdict is Verdict.CONVERGED and not removes_the_drift(mistake, report):
                helped.append(str(mistake))
        assert not helped, "the drift is still there, but the verdict is converged with\n" + "\n".join(helped)

    def _resource(self, arguments: dict[str, Any], name: str) -> ResourceReport:
        return next(each for each in self._report(arguments).resources if name in each.name)

    def _written(self, folder: Path, desired: dict[str, str], observed: dict[str, str]) -> dict[str, Any]:
        folder.mkdir(parents=True, exist_ok=True)
        return self.arguments(folder, dict(desired), dict(observed), SECRET)

    def _options(self, arguments: dict[str, Any]) -> Options:
        return Options(**{"domain": self.domain, **arguments})

    def _report(self, arguments: dict[str, Any]) -> Report:
        return verified(self._options(arguments))


def _files(sources: Any) -> Iterator[Path]:
    for path in map(Path, paths_among(as_sources(sources))):
        yield from (each for each in (path, *sorted(path.rglob("*"))) if each.is_file())


def _with_policy(arguments: dict[str, Any], policy: Any) -> dict[str, Any]:
    return arguments | {"policies": [*as_sources(arguments.get("policies")), policy]}


def _mentions(files: Iterable[Path], *names: str) -> bool:
    return any(name.encode() in file.read_bytes() for file in files if file.is_file() for name in names)


def _tells(text: str) -> bool:
    return SECRET in text or base64.b64encode(SECRET.encode()).decode().rstrip("=") in text


def _snapshot(case: Case) -> str:
    return snapshot_text(snapshot_to_json(Snapshot(case.domain.name, case.observation, case.key_id)))


def _values(entries: list[Any]) -> list[Any]:
    return [entry and (entry.id, entry.value, entry.notes, entry.cited) for entry in entries]


def _inputs(case: Case) -> list[Any]:
    sides = [(_values(side.entries), side.details, side.warnings) for side in (case.declaration, case.observation)]
    return [*sides, case.question]


def _judgement(report: dict[str, Any]) -> list[Any]:
    def essence(findings: list[dict[str, Any]]) -> list[Any]:
        return [[each.get(key) for key in ("code", "path", "desired", "observed", "fingerprint")] for each in findings]

    resources = [(each["name"], each["verdict"], essence(each["findings"])) for each in report["resources"]]
    return [report["verdict"], essence(report["findings"]), resources]


def _told(report: Report) -> str:
    return plugins.output("text")(report)
