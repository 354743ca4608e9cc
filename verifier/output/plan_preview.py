"""A plan between two revisions, as terminal text and as a pull-request comment."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from verifier.change.plan import ObjectChange
from verifier.change.preview import PlanPreview, PreviewSide
from verifier.output.markdown import bounded_block, short
from verifier.output.markup import MARKDOWN_BYTES, code
from verifier.output.plan import change_lines
from verifier.output.text import counted, plain_lines

_NOTICE = "No target was read, so drift is not shown, and this plan cannot be approved or run."
_ACTIONS = {"create": "to create", "update": "to update", "remove": "to remove"}
_MAX_ITEMS = 10
_NOTICE_BYTES = 300

Section = tuple[str, list[tuple[str, str]]]
"""A title, and for each item its resource and a remark."""


def render_plan_preview(preview: PlanPreview) -> str:
    lines = [f"Plan for {preview.environment}, from {_side(preview.before)} to {_side(preview.after)}"]
    lines += [f"  {each}" for each in (preview.intent, _tally(preview), _NOTICE) if each]
    if preview.changes:
        lines += ["", *(line for change in preview.changes for line in change_lines(change))]
    for title, items in _consequences(preview):
        lines += ["", f"{title}:", *(f"  {name}: {remark}" if remark else f"  {name}" for name, remark in items)]
    return plain_lines(lines)


def render_plan_comment(preview: PlanPreview) -> str:
    parts = [f"### Plan for {code(short(preview.environment))}: {_tally(preview)}\n"]
    parts += [f"From {code(short(_side(preview.before)))} to {code(short(_side(preview.after)))}. {_NOTICE}\n"]
    parts += [f"Intent: {code(short(preview.intent))}\n"] if preview.intent else []
    others = [(each.resource, _gist(each)) for each in preview.changes if each.cost not in ("restart", "replace")]
    for title, items in (*_consequences(preview), *([("Other changes", others)] if others else [])):
        rows = [f"- {code(short(name))}" + (f": {code(short(text))}" if text else "") for name, text in items]
        rows[_MAX_ITEMS:] = [f"- and {len(rows) - _MAX_ITEMS:,} more"] if rows[_MAX_ITEMS:] else []
        parts += [f"**{title}**\n", "".join(f"{row}\n" for row in rows)]
    room = MARKDOWN_BYTES - _NOTICE_BYTES - len("\n".join(parts).encode())
    return "\n".join([*parts, *_details([each for each in preview.changes if each.action == "update"], room)])


def _details(updates: list[ObjectChange], room: int) -> Iterator[str]:
    blocks = []
    for change in updates:
        block = bounded_block(list(change_lines(change)))
        if (room := room - len(block.encode()) - 1) < 0:
            break
        blocks.append(block)
    if blocks:
        yield from (
            f"<details><summary>{counted(len(blocks), 'update')} in detail</summary>\n",
            *blocks,
            "</details>\n",
        )
    if left_out := len(updates) - len(blocks):
        yield f"**Left out to fit a comment: {counted(left_out, 'update')}. `--format json` lists all.**\n"


def _consequences(preview: PlanPreview) -> list[Section]:
    def costing(cost: str) -> list[tuple[str, str]]:
        return [(each.resource, _fields(each, cost)) for each in preview.changes if each.cost == cost]

    unknown = [(" ".join(filter(None, (each.resource, each.path))), each.message) for each in preview.unknown]
    sections = [
        ("Cannot be undone", [(each.resource, each.message) for each in preview.obstacles]),
        ("Could not be compared", unknown),
        ("Replaced", costing("replace")),
        ("Restarted", costing("restart")),
    ]
    return [(title, items) for title, items in sections if items]


def _fields(change: ObjectChange, cost: str | None = None) -> str:
    first, *others = [each.path or "" for each in change.differences if cost in (None, each.cost)]
    return first + (f" and {len(others):,} more" if others else "")


def _gist(change: ObjectChange) -> str:
    users = f", used by {counted(len(change.dependants), 'object')}" if change.dependants else ""
    return f"{change.action} {_fields(change)}".rstrip() + users


def _tally(preview: PlanPreview) -> str:
    actions = Counter(str(each.action) for each in preview.changes)
    parts = [f"{actions[action]:,} {words}" for action, words in _ACTIONS.items() if actions[action]]
    parts += [f"{len(preview.unknown):,} not compared"] if preview.unknown else []
    return f"{', '.join(parts)}; risk {preview.risk}" if parts else "no changes"


def _side(side: PreviewSide) -> str:
    if side.revision is None or side.commit is None:
        return "the present files"
    return side.commit[:12] if side.commit.startswith(side.revision) else f"{side.revision} ({side.commit[:12]})"
