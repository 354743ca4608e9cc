"""What a plugin may import. Bundled plugins use nothing else."""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from verifier.cel import CelEngine, CelLibrary, CelSyntaxError, Function
    from verifier.cel.free_names import with_names_replaced
    from verifier.cel.roots import rooted_at
    from verifier.domain.base import Domain, shipped_folders
    from verifier.domain.capabilities import DeployTarget, Proposal, Translation
    from verifier.domain.drafts import Drafts, Edit, adopt_into, edits_in_place
    from verifier.domain.feed import Feed
    from verifier.domain.fixes import Call, Left, Mismatch, Reversal, Step
    from verifier.domain.kit.answers import command_output, field_of, items_of
    from verifier.domain.kit.copies import SecretCopies
    from verifier.domain.kit.http import HttpClient
    from verifier.domain.kit.http_settings import HttpTarget
    from verifier.domain.kit.page_signs import sign_of_more_pages
    from verifier.domain.kit.pairs import pair_by_id, scope_slips
    from verifier.domain.kit.settings import Settings
    from verifier.domain.question import Question, Tools
    from verifier.engine.merge import merge_patch
    from verifier.hookspecs import Command, hookimpl
    from verifier.model.coverage import ANY, Coverage, Gap, Read
    from verifier.model.digest import digest
    from verifier.model.errors import EvidenceError, InputError, Problem
    from verifier.model.finding import Finding
    from verifier.model.identity import check_pins
    from verifier.model.images import ImageUse
    from verifier.model.lookup import Lookup
    from verifier.model.near_misses import near_miss
    from verifier.model.opaque import Opaque, Sealed, Unknowable, Withheld, holds_opaque
    from verifier.model.schema import ABSENT, Schema
    from verifier.model.sides import (
        Declaration,
        DeclaredPolicy,
        Entry,
        Manager,
        Observation,
        Pair,
        Pairing,
        Place,
        ResourceId,
        is_in_a_file,
    )
    from verifier.model.values import Values, ValueSource
    from verifier.model.verdict import Verdict
    from verifier.policy.formats import NormalizationRule
    from verifier.policy.matcher import fits_kind
    from verifier.policy.path import Item, Path, format_path
    from verifier.reading import Document, find_files, parse, read_all
    from verifier.reading.embedded import embedded_value
    from verifier.secrets.masks import shown_value
    from verifier.secrets.notes import put_sealed
    from verifier.secrets.sealer import Sealer
    from verifier.system.cache import cached
    from verifier.system.programs import Finished, run_program
    from verifier.system.revisions import git_revision
    from verifier.system.scratch import private_folder

__all__ = [
    "ABSENT",
    "ANY",
    "Call",
    "CelEngine",
    "CelLibrary",
    "CelSyntaxError",
    "Command",
    "Coverage",
    "Declaration",
    "DeclaredPolicy",
    "DeployTarget",
    "Document",
    "Domain",
    "Drafts",
    "Edit",
    "Entry",
    "EvidenceError",
    "Feed",
    "Finding",
    "Finished",
    "Function",
    "Gap",
    "HttpClient",
    "HttpTarget",
    "ImageUse",
    "InputError",
    "Item",
    "Left",
    "Lookup",
    "Manager",
    "Mismatch",
    "NormalizationRule",
    "Observation",
    "Opaque",
    "Pair",
    "Pairing",
    "Path",
    "Place",
    "Problem",
    "Proposal",
    "Question",
    "Read",
    "ResourceId",
    "Reversal",
    "Schema",
    "Sealed",
    "Sealer",
    "SecretCopies",
    "Settings",
    "Step",
    "Tools",
    "Translation",
    "Unknowable",
    "ValueSource",
    "Values",
    "Verdict",
    "Withheld",
    "adopt_into",
    "cached",
    "check_pins",
    "command_output",
    "digest",
    "edits_in_place",
    "embedded_value",
    "field_of",
    "find_files",
    "fits_kind",
    "format_path",
    "git_revision",
    "holds_opaque",
    "hookimpl",
    "is_in_a_file",
    "items_of",
    "merge_patch",
    "near_miss",
    "pair_by_id",
    "parse",
    "private_folder",
    "put_sealed",
    "read_all",
    "rooted_at",
    "run_program",
    "scope_slips",
    "shipped_folders",
    "shown_value",
    "sign_of_more_pages",
    "with_names_replaced",
]

_NAMES_BY_HOME = {
    "verifier.cel": "CelEngine CelSyntaxError Function CelLibrary",
    "verifier.cel.free_names": "with_names_replaced",
    "verifier.cel.roots": "rooted_at",
    "verifier.engine.merge": "merge_patch",
    "verifier.hookspecs": "Command hookimpl",
    "verifier.model.coverage": "ANY Coverage Gap Read",
    "verifier.model.digest": "digest",
    "verifier.domain.base": "Domain shipped_folders",
    "verifier.domain.question": "Question Tools",
    "verifier.domain.capabilities": "DeployTarget Proposal Translation",
    "verifier.domain.drafts": "Drafts Edit adopt_into edits_in_place",
    "verifier.domain.feed": "Feed",
    "verifier.domain.fixes": "Call Left Mismatch Reversal Step",
    "verifier.domain.kit.answers": "command_output field_of items_of",
    "verifier.domain.kit.copies": "SecretCopies",
    "verifier.domain.kit.http": "HttpClient",
    "verifier.domain.kit.http_settings": "HttpTarget",
    "verifier.domain.kit.page_signs": "sign_of_more_pages",
    "verifier.domain.kit.pairs": "pair_by_id scope_slips",
    "verifier.domain.kit.settings": "Settings",
    "verifier.model.errors": "EvidenceError InputError Problem",
    "verifier.model.finding": "Finding",
    "verifier.model.identity": "check_pins",
    "verifier.model.images": "ImageUse",
    "verifier.model.lookup": "Lookup",
    "verifier.secrets.masks": "shown_value",
    "verifier.model.near_misses": "near_miss",
    "verifier.model.opaque": "Opaque Sealed Unknowable Withheld holds_opaque",
    "verifier.reading.embedded": "embedded_value",
    "verifier.secrets.notes": "put_sealed",
    "verifier.secrets.sealer": "Sealer",
    "verifier.policy.path": "Item Path format_path",
    "verifier.model.schema": "ABSENT Schema",
    "verifier.model.sides": (
        "Declaration DeclaredPolicy Entry Manager Observation Pair Pairing Place ResourceId is_in_a_file"
    ),
    "verifier.model.values": "Values ValueSource",
    "verifier.model.verdict": "Verdict",
    "verifier.policy.formats": "NormalizationRule",
    "verifier.policy.matcher": "fits_kind",
    "verifier.system.cache": "cached",
    "verifier.system.programs": "Finished run_program",
    "verifier.system.revisions": "git_revision",
    "verifier.system.scratch": "private_folder",
    "verifier.reading": "Document find_files parse read_all",
}
_HOMES = {name: home for home, names in _NAMES_BY_HOME.items() for name in names.split()}

if not TYPE_CHECKING:
    # Imported on use: `--help` loads every plugin, and must not pay for the engine.
    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'verifier.plugin' has no attribute {name!r}")
        value = globals()[name] = getattr(_import_module(_HOMES[name]), name)
        return value

    def __dir__() -> list[str]:
        return __all__
