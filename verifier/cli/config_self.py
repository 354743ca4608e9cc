"""`verifier config self`."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace

from verifier.cli import console
from verifier.cli.question import add_policy_set_flags, question_arguments
from verifier.output.text import plain


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "environment", metavar="ENVIRONMENT", nargs="?", help="from verifier.yaml; without one, the policies of each"
    )
    add_policy_set_flags(parser)


def run(arguments: Namespace) -> int:
    from verifier.config.installation import examine
    from verifier.output.json_report import dump_json, render_json
    from verifier.run.options import Options

    facts, report = examine(Options(**question_arguments(arguments)))
    if arguments.format == "json":
        heading = {"format": "verifier.self/v1", "verdict": report.verdict.value}
        console.write(dump_json(heading | facts | {"report": json.loads(render_json(report))}))
        return report.verdict.exit_code
    lines = [f"verifier {facts['version']}", "settings:"]
    for row in facts["settings"]:
        source = " ".join(filter(None, (row["source"], row.get("from"))))
        lines.append(f"  {row['name']}: {row['value'] or 'not set'}  ({source})")
    for key in ("cel", "plugins"):
        lines += [f"{key}:", *(f"  {name}: {version or 'not known'}" for name, version in facts[key].items())]
    lines += ["policies:", *(f"  {label}" for label in facts["policies"]), ""]
    console.write("".join(plain(line) + "\n" for line in lines))
    return console.show(report, "text")
