"""The old name of `formats/inputs.py`, until its callers have moved."""

from verifier.formats.inputs import *  # noqa: F403
from verifier.run.run import cite_revisions as cite_revisions
