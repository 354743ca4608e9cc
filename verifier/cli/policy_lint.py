"""`verifier policy lint`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from datetime import UTC, datetime

from verifier.cli import console
from verifier.cli.flags import add_format_flag, add_project_flag, add_time_flag
from verifier.output.text import plain


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "exit codes: 0 no errors, 1 errors, 2 refused, 70 internal error"
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files or folders; the default is the project's")
    add_project_flag(parser)
    parser.add_argument(
        "--domain", metavar="NAME", help="for policies whose tests name none; the default is kubernetes"
    )
    parser.add_argument("--crds", action="append", default=[], metavar="PATH", help="define custom kinds; repeats")
    parser.add_argument("--cel", metavar="ENGINE", help="cel-expr-python (the default) or cel-python")
    add_time_flag(parser)
    parser.add_argument("--strict", action="store_true", help="fail on warnings too")
    add_format_flag(parser)


def run(arguments: Namespace) -> int:
    from pathlib import Path

    from verifier.authoring.domains import domain_of
    from verifier.authoring.lint import Linter
    from verifier.authoring.sources import policy_paths
    from verifier.model.times import parse_time
    from verifier.reading import find_files, read_all
    from verifier.run.options import usage_error
    from verifier.system import plugins

    try:
        at = parse_time(arguments.at) if arguments.at else datetime.now(UTC)
    except ValueError:
        raise usage_error("--at is not a time", "Write it as 2030-01-31T12:00:00Z.") from None
    engine = plugins.cel_engine(arguments.cel or plugins.DEFAULT_ENGINE)
    definitions, default = read_all(arguments.crds), arguments.domain or plugins.DEFAULT_DOMAIN
    files: dict[str, list[str]] = {default: []}
    for file in find_files(policy_paths(arguments.paths, arguments.project)):
        files.setdefault(domain_of(Path(file.path), default), []).append(str(file.path))
    linters = {name: Linter(plugins.new_domain(name), engine, definitions, at.astimezone(UTC).date()) for name in files}
    found = sorted(each for name, linter in linters.items() for each in linter.lint(files[name]))
    policies = sum(linter.policies for linter in linters.values())
    if not found and not policies:
        raise usage_error("there are no policies in these paths", "Name the files or folders that hold them.")
    errors = sum(each.severity == "error" for each in found)
    counts = {"policies": policies, "errors": errors, "warnings": len(found) - errors}
    if arguments.format == "json":
        rows = [asdict(each) for each in found]
        for row in rows:
            row["nextStep"] = row.pop("next_step")
        console.write_json({"format": "verifier.lint/v1", "counts": counts, "diagnostics": rows})
    else:
        lines = []
        for each in found:
            lines.append(plain(f"{each.file}:{each.line}:{each.column}: {each.severity}: {each.message} [{each.code}]"))
            lines.append(plain(f"  {each.next_step}"))
        lines.append(", ".join(f"{name}: {count}" for name, count in counts.items()))
        console.write("\n".join(lines) + "\n")
    return int(bool(found if arguments.strict else errors))
