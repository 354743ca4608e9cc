"""A decision that its maker has signed: making one, keeping it in the ledger, and checking it later."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

from verifier.formats.json_file import one_object
from verifier.gates.admission import DEFAULT_MAX_AGE, target_objections
from verifier.gates.decision import DECISION_FORMAT, Decision, Reason, Unchecked, decision_from_json
from verifier.gates.evidence import open_evidence
from verifier.gates.images import image_from
from verifier.gates.inputs import GateOptions, checked_options, expected_of, moment, project_of, refusal, trust_of
from verifier.model.digest import digest
from verifier.model.errors import InputError, Problem, usage_error
from verifier.model.freshness import untimely
from verifier.model.times import parse_time
from verifier.model.versions import refuse_newer
from verifier.project.file import Project
from verifier.reading import read_file
from verifier.run.options import duration_from, time_from
from verifier.signing.envelope import sign, statement_of, verify
from verifier.signing.trust import ATTESTER, GATEKEEPER

if TYPE_CHECKING:
    from securesystemslib.signer import Signer as PrivateKey

DECISION_PREDICATE = "urn:drift-verifier:decision:v1"
RECORD_KIND = "gate-decision"
_ASK_AGAIN = "Ask the gate about it, and pass that decision."


def sign_decision(decision: Decision, key: PrivateKey, options: GateOptions) -> dict[str, Any]:
    """The envelope. Any answer can be signed, but only by a key that would count. Raises InputError."""
    if trust := trust_of(options.trust, project_of(options)):
        decision.decided_by = [trust.holder(key, GATEKEEPER, decision.environment).identity]
    content = decision.to_json()
    subjects = {"decision": digest(content), "evidence": decision.evidence.get("file")}
    return sign(statement_of({name: each for name, each in subjects.items() if each}, DECISION_PREDICATE, content), key)


def record_decision(decision: Decision, envelope: Mapping[str, Any], options: GateOptions) -> None:
    """It is never spooled, so that nothing goes ahead on a decision that the ledger lacks. Raises InputError."""
    from verifier.ledger.store import Draft, project_ledger

    draft = Draft(RECORD_KIND, decision.environment or "", decision.evidence.get("report", ""), {"envelope": envelope})
    with project_ledger(Project.load(options.project), unusable=_unusable) as ledger:
        decision.record = ledger.append(draft)[0].seq


@dataclass(frozen=True, slots=True)
class DecisionInquiry:
    """Which decision is to be checked: the one in a `file` or in a `record`, which may have to be about `evidence`."""

    file: str | None
    record: int | None
    evidence: str | None


def check_decision(inquiry: DecisionInquiry, options: GateOptions, at: datetime | str | None) -> Decision:
    """The signed decision, with a reason to refuse for each way in which it is not what is asked about."""
    try:
        time, options = moment(time_from(at)), checked_options(options)
        decision = _authentic(inquiry, options)
        max_age = duration_from(options.max_age, "--max-age")
        late = untimely([parse_time(decision.decided_at)], time, DEFAULT_MAX_AGE if max_age is None else max_age)
        next_step = "Ask the gate again. To check a past release, pass its time as --at."
        reasons = [Reason(each.code, f"the decision is out of date: {each.message}", next_step) for each in late]
        decision.reasons[:0] = [*_about_another(decision, inquiry, options), *_laxer(decision, options), *reasons]
    except InputError as error:
        return refusal(error, environment=options.environment)
    if options.environment is None:
        decision.not_checked.append(Unchecked("any-decision", "it may be of any environment; pass --environment"))
    return decision


def _authentic(inquiry: DecisionInquiry, options: GateOptions) -> Decision:
    if (inquiry.file is None) == (inquiry.record is None):
        raise usage_error("name one decision", "Pass its file, or --record with its number in the ledger.")
    if (trust := trust_of(options.trust, project_of(options))) is None:
        raise usage_error("no trust file says who may decide", "Pass --trust, or name one in verifier.yaml.")
    if inquiry.file is None:
        name, envelope = f"record {inquiry.record}", _recorded(inquiry.record, Project.load(options.project))
    else:
        name, envelope = inquiry.file, one_object(read_file(inquiry.file), inquiry.file).value
    if envelope.get("format") == DECISION_FORMAT:
        next_step = "The gate signs only with --key, and only if it does not refuse that key. Ask it again."
        raise InputError(Problem("this decision is not signed", next_step, name, code="not-authentic"))
    statement, signers = verify(envelope, trust, name)
    refuse_newer(statement["predicate"].get("format"), DECISION_FORMAT, name)
    decision = decision_from_json(statement["predicate"])
    if statement.get("predicateType") != DECISION_PREDICATE or decision is None:
        next_step = "Pass what `verifier gate --key KEY --output FILE` wrote."
        raise InputError(Problem("the signed statement is no decision", next_step, name, code="not-authentic"))
    decision.decided_by = [each.identity for each in trust.entitled(signers, GATEKEEPER, decision.environment)]
    decision.record = inquiry.record
    return decision


def _recorded(seq: int | None, project: Project) -> dict[str, Any]:
    from verifier.ledger.store import project_ledger

    with project_ledger(project, unusable=_unusable) as ledger:
        for record in ledger.records(RECORD_KIND, newest_first=True):
            if record.seq == seq and isinstance(envelope := record.body.get("envelope"), dict):
                return envelope
    raise usage_error(f"record {seq} is no decision of the gate", "Pass the number that the gate printed.")


def _about_another(decision: Decision, inquiry: DecisionInquiry, options: GateOptions) -> Iterator[Reason]:
    if options.environment not in (None, decision.environment):
        message = f"the decision is about {decision.environment or 'no environment'}, not {options.environment}"
        yield Reason("wrong-environment", message, _ASK_AGAIN)
    if options.revision is not None and not str(decision.asked.get("revision")).startswith(options.revision):
        yield Reason("wrong-revision", f"the gate was not asked about the revision {options.revision}", _ASK_AGAIN)
    decided = [image_from(each) for each in decision.asked.get("images", ())]
    for image in map(image_from, options.images or ()):
        if not any(each.name == image.name and set(image.digests) <= set(each.digests) for each in decided):
            yield Reason("wrong-image", f"the gate was not asked about {image}", _ASK_AGAIN, "deny")
    if inquiry.evidence is not None and digest(open_evidence(inquiry.evidence).data) != decision.evidence.get("report"):
        yield Reason("wrong-evidence", f"the decision was not made on the report in {inquiry.evidence}", _ASK_AGAIN)


def _laxer(decision: Decision, options: GateOptions) -> Iterator[Reason]:
    """A gate that ran outside the project knew neither its trust file nor its pins, and signed all the same."""
    if not decision:
        return
    project, name = project_of(options), decision.environment
    trust = trust_of(options.trust, project)
    if not decision.signers and trust and any(each.may(ATTESTER, name) for each in trust.signers):
        message = f"the gate did not check who signed the evidence, as {trust.file} requires"
        yield Reason("not-authentic", message, "Ask the gate again, in the project or with --trust.")
    if project and name is not None and name in project.names:
        yield from target_objections(decision.evidence.get("target"), expected_of(project, name))


def _unusable(error: Exception) -> Problem:
    return Problem(str(error), "Restore access to the ledger, or run `verifier audit`.", code="unreadable")
