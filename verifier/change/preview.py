"""A plan between two revisions, for a pull request. It knows no target, so nobody can approve or run it."""

from __future__ import annotations

import json
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from verifier.change import impact
from verifier.change.differences import declared_at
from verifier.change.plan import PREVIEW_FILE, FieldChange, ObjectChange, Obstacle, Risk
from verifier.change.planner import refuse_without_objects
from verifier.change.versions import sealed_documents
from verifier.config.comparands import Comparand, environment_at
from verifier.config.side_by_side import SideBySide, counterparts, incomparable, share_secrets, why_unknown
from verifier.engine.differ import Difference
from verifier.engine.shown_sides import shown_sides
from verifier.model.errors import usage_error
from verifier.model.finding import FIELD_CODES
from verifier.model.report import full_name
from verifier.model.schema import ABSENT, Schema
from verifier.model.sides import Declaration, Pair
from verifier.policy.path import format_path
from verifier.policy.validation import Strict
from verifier.project.file import Project
from verifier.reading import Document
from verifier.run.options import Options
from verifier.secrets.masks import masked_text
from verifier.secrets.sealer import Sealer
from verifier.system.files import refuse_to_replace_other_files, write_atomically
from verifier.system.revisions import Revision


class PreviewSide(Strict):
    revision: str | None
    """As the user named it, or null for the files as they are now."""
    commit: str | None


class Doubt(Strict):
    """Something that may change, although the sources cannot tell."""

    resource: str
    path: str | None = None
    message: str


class PlanPreview(Strict):
    format: str = PREVIEW_FILE.name
    environment: str
    domain: str
    intent: str
    before: PreviewSide
    after: PreviewSide
    risk: Risk
    changes: list[ObjectChange]
    obstacles: list[Obstacle]
    unknown: list[Doubt]
    warnings: list[str]

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True)


def preview_plan(project: Project, environment: str, start: str, end: str | None, intent: str = "") -> PlanPreview:
    """What going from the revision `start` to `end`, or to the present files, would do. Raises InputError."""
    sealer, options = Sealer(), Options(project=project.file)
    after = environment_at(project, environment, end, options, sealer)
    before = _earlier(project, after, start, options, sealer)
    domain = after.run.domain
    if before.run.domain.name != domain.name:
        raise usage_error(f"{environment} was of another domain at {start}", "Choose a later revision.")
    refuse_without_objects(domain)
    if not after.declaration.entries:
        raise usage_error("nothing is declared, so there is nothing to plan", "Check the desired path or the render.")
    share_secrets(after, before, sealer)
    found = _Findings(after, before)
    for new, old in counterparts(after, before):
        found.add(new, old)
    found.add_documents()
    changes = impact.changes_in(domain, found.differences, found.pairs, ())
    obstacles = list(impact.obstacles(domain, found.pairs, changes, back=False))
    return PlanPreview(
        environment=environment,
        domain=domain.name,
        intent=masked_text(intent),
        before=PreviewSide(revision=start, commit=before.commit),
        after=PreviewSide(revision=end, commit=after.commit),
        risk=impact.risk_of(changes, bool(obstacles or found.doubts)),
        changes=changes,
        obstacles=obstacles,
        unknown=found.doubts,
        warnings=[text.replace(*after.unpacked) for text in after.declaration.warnings],
    )


def _earlier(project: Project, after: Comparand, start: str, options: Options, sealer: Sealer) -> Comparand:
    """An environment that the change itself adds declared nothing before."""
    then, name = Revision(start, project.folder), str(after.environment)
    if (documents := then.documents([project.file])) and name not in Project(documents, project.file).names:
        return replace(after, label=f"{name}@{start}", declaration=Declaration([]), commit=then.commit)
    return environment_at(project, name, start, options, sealer)


def write_preview(file: str, preview: PlanPreview) -> None:
    refuse_to_replace_other_files(file, PREVIEW_FILE.mark, "preview of a plan")
    write_atomically(file, json.dumps(preview.to_json(), indent=1) + "\n")


class _Findings:
    """The differences in the form that a plan has them: the earlier revision stands where the target would."""

    def __init__(self, after: Comparand, before: Comparand) -> None:
        self._differ = SideBySide(after, before)
        self._documents = [
            sealed_documents(each.run.domain, each.declaration, each.run.tools) for each in (after, before)
        ]
        now, then = dict(after.unrendered()), dict(before.unrendered())
        self._may_lack_new, self._may_lack_old = bool(now.keys() - then.keys()), bool(then.keys() - now.keys())
        self.doubts = [Doubt(resource=name, message=why) for name, why in (then | now).items()]
        self.differences: impact.Differences = {}
        self.pairs: list[Pair] = []

    def add(self, new: Pair | None, old: Pair | None) -> None:
        present = [each for each in (new, old) if each]
        id, earlier = present[0].id, (old.desired,) if old and old.desired else ()
        self.pairs.append(replace(present[0], desired=new.desired if new else None, observed=earlier))
        if new and old:
            changes = self._field_changes(new, old)
        elif self._may_lack_old if new else self._may_lack_new:
            message = "is on one side only, but may belong to an application that could not be rendered on the other"
            self.doubts.append(Doubt(resource=full_name(id), message=message))
            return
        else:
            code = "missing-live" if new else "orphan-live"
            changes = [FieldChange(code=code, path=None, before=None, after=None, cost=None)]
        if changes:
            self.differences.setdefault(id, []).extend(changes)

    def add_documents(self) -> None:
        """What changes only in the deployed form, outside of the objects that are listed already."""
        listed = {id.name for id in self.differences}
        now, then = ({each.id: Pair(each.id, each, (), Schema()) for each in side} for side in self._documents)
        for id in sorted(now.keys() & then.keys()):
            if changes := self._field_changes(now[id], then[id], listed):
                self.differences[id] = changes

    def _field_changes(self, new: Pair, old: Pair, listed: Collection[str] = ()) -> list[FieldChange]:
        name, changes = full_name(new.id), []
        if gap := incomparable([new, old]):
            self.doubts.append(Doubt(resource=name, message=gap.message))
            return []
        for each in self._differ.compare(new, old)[1]:
            path = format_path(each.path)
            if any(step in listed for step in each.path if isinstance(step, str)):
                continue
            if each.code in FIELD_CODES:
                after, before = shown_sides(each)
                changes.append(FieldChange(code=each.code, path=path, before=before, after=after, cost=each.shape.cost))
            # A deployed form holds all that is declared, so it shows any change that an object cannot.
            elif not all(self._documents) and not _is_written_alike(each, new, old):
                self.doubts.append(Doubt(resource=name, path=path, message=why_unknown(each)))
        return changes


def _is_written_alike(difference: Difference, new: Pair, old: Pair) -> bool:
    """A value that nobody here can know, such as an encrypted one, does not change if its source's text is the same."""
    origins = (pair.desired and pair.desired.origin for pair in (new, old))
    one, other = (
        declared_at(each.value, difference.path) if isinstance(each, Document) else ABSENT for each in origins
    )
    return bool(difference.desired == difference.observed and one is not ABSENT and one == other)
