"""Bounds on what one file may cost. docs/formats.md lists them."""

from verifier.model.errors import Problem

MAX_FILE_BYTES = 512 * 1024 * 1024
# Low enough that whoever receives a value can walk it by recursion.
MAX_DEPTH = 200
# Values that aliases and merge keys may add to one file. Long text counts as several values.
MAX_ALIAS_VALUES = 2_000_000
CHARACTERS_PER_ALIAS_VALUE = 64
# A string whose content is read as data.
MAX_EMBEDDED_CHARACTERS = 4 * 1024 * 1024
# The lines of one value in a properties text. The cost of joining them is quadratic.
MAX_CONTINUED_LINES = 1_000
MAX_PROBLEMS = 200
# All the files of a git revision that is unpacked to disk.
MAX_REVISION_BYTES = 2 * 1024**3

LIMIT_EXCEEDED = "limit-exceeded"


def too_large(file: str) -> Problem:
    message = f"the file is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB"
    return Problem(message, "Split it into several files.", file, code=LIMIT_EXCEEDED)


def revision_too_large(name: str) -> Problem:
    message = f"the revision `{name}` unpacks to more than the limit of {MAX_REVISION_BYTES // 2**30} GiB"
    return Problem(message, "Check it out, and name its files.", code=LIMIT_EXCEEDED)


def too_deep(file: str, line: int) -> Problem:
    message = f"values are nested deeper than the limit of {MAX_DEPTH} levels"
    return Problem(message, "Check that this is the right file, or flatten the value.", file, line, LIMIT_EXCEEDED)


def too_many_alias_values(file: str, line: int) -> Problem:
    message = f"aliases expand to more than the limit of {MAX_ALIAS_VALUES:,} values in one file"
    return Problem(message, "Use fewer nested aliases, or split the file.", file, line, LIMIT_EXCEEDED)


def too_many_problems(file: str) -> Problem:
    message = f"reading stopped after {MAX_PROBLEMS} problems"
    return Problem(message, "Fix these, and run again to see any others.", file, code=LIMIT_EXCEEDED)
