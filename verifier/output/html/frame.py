"""The page's frame: its scripts, styles and data inlined, under a policy that allows nothing else."""

from __future__ import annotations

import base64
import hashlib
from collections import Counter
from collections.abc import Sequence
from functools import cache
from html import escape
from importlib.resources import files

from verifier.model.verdict import Verdict, worst
from verifier.output.html.entry import EnvironmentEntry, data_text, tag_of
from verifier.output.text import counted, plain

_SCRIPTS = (
    *("elements", "wording", "patch", "lists", "model", "observation", "steps", "chart"),
    *("portfolio", "environment", "finding", "resource", "change", "package", "audit"),
    *("routing", "keys", "theme", "live", "start"),
)


def framed(entries: Sequence[EnvironmentEntry], source: str | None = None) -> str:
    """`source` is the relative URL from which a served page fetches its data again."""
    counts = Counter(Verdict(each.verdict) for each in entries)
    verdict = (worst(counts) if counts else Verdict.UNKNOWN).value
    tally = ", ".join(f"{counts[each]:,} {each.value}" for each in Verdict if counts[each])
    summary = counted(len(entries), "environment") + (f": {tally}" if tally else "")
    rows = "".join(f"<li>{_text(each.name)}: {each.verdict}</li>" for each in entries)
    # Without scripts a served page cannot notice that it is out of date, so the browser loads it again.
    refresh = '<noscript><meta http-equiv="refresh" content="30"></noscript>' if source else ""
    return f"""<!doctype html>
<html lang="en" data-source="{source or ""}"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy(served=bool(source))}">
<meta name="viewport" content="width=device-width, initial-scale=1">{refresh}
<title>{verdict}: verifier report</title><link rel="icon" href="data:,"><style>{_style()}</style></head>
<body><header><div id="summary"><b class="brand">verifier</b><span id="verdict" class="badge {verdict}">{verdict}</span>
<span class="muted">{summary}</span></div><nav aria-label="Views"></nav></header><div id="alert" role="alert"></div>
<main tabindex="-1"><h1>Verdicts</h1><ul>{rows}</ul><p>The details need JavaScript.</p></main>
<script type="application/json" id="data">{data_text(entries, build())}</script>
<script>{_script()}</script></body></html>
"""


@cache
def policy(*, served: bool) -> str:
    allowed = f"script-src {_hash(_script())}; style-src {_hash(_style())}; img-src data:"
    requests = "; connect-src 'self'" if served else ""
    return f"default-src 'none'; {allowed}{requests}; base-uri 'none'; form-action 'none'"


@cache
def build() -> str:
    """It tells an open page that the server now has other scripts."""
    return tag_of(_script() + _style())


@cache
def _script() -> str:
    return '"use strict";\n' + "".join(_asset(f"{name}.js") for name in _SCRIPTS)


@cache
def _style() -> str:
    return _asset("page.css")


def _text(text: str) -> str:
    return escape(plain(text)).encode("ascii", "xmlcharrefreplace").decode()


def _asset(name: str) -> str:
    return files("verifier.output.html").joinpath(name).read_text("utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
