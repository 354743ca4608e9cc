"""Fuzz one parser: `python fuzz/run.py TARGET [libFuzzer's flags]`. It needs the `fuzz` extra."""

import json
import random
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(
    include=["verifier", "verifier_documents", "verifier_kubernetes", "verifier_opentofu", "verifier_realms"]
):
    import targets
    from text_targets import places

from verifier.model.errors import InputError
from verifier.reading import parse

_ODD_VALUES = (None, True, 0, -1, 1.5, "", "x", [], [None], [[]], [{}], {}, {"x": None})


def mutate_value(data, max_size, seed):
    """Changes one value, since most changes to a document's bytes only break its syntax."""
    choose = random.Random(seed).choice
    try:
        value = parse(data, "input")[0].value
        holder, key = choose(list(places(value)))
    except (InputError, IndexError):
        return atheris.Mutate(data, max_size)
    if isinstance(holder[key], str) and choose((True, False)):
        holder[key] = atheris.Mutate(holder[key].encode(), len(holder[key].encode()) + 20).decode(errors="replace")
    elif choose(range(5)):
        holder[key] = choose(_ODD_VALUES)
    else:
        del holder[key]
    return json.dumps(value).encode()[:max_size]


def main():
    by_name = {target.__name__: target for target in targets.TARGETS}
    if len(sys.argv) < 2 or sys.argv[1] not in by_name:
        sys.exit(f"Name a target: {', '.join(by_name)}")
    target = by_name[sys.argv[1]]
    with tempfile.TemporaryDirectory() as corpus:
        for index, seed in enumerate(targets.TARGETS[target]()):
            Path(corpus, str(index)).write_text(seed)
        flags = ["-max_total_time=15", "-timeout=10", "-max_len=65536", "-rss_limit_mb=1024", *sys.argv[2:]]
        structured = {"custom_mutator": mutate_value} if target in targets.STRUCTURED else {}
        atheris.Setup([sys.argv[0], *flags, corpus], target, **structured)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
