"""Write the generated parts of docs/commands.md and docs/python.md. Run it when a flag or a public name changes."""

import argparse
import inspect
import re
from collections import Counter
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import verifier
from verifier.cli.commands import COMMANDS

DOCS = Path(__file__).resolve().parents[1] / "docs"
MARK = "<!-- scripts/generate_reference.py writes the rest of this page. -->\n"
# A flag that at least this many commands describe in the same words is explained once, under "Common flags".
COMMON_FROM = 4


class Argument(NamedTuple):
    flags: tuple[str, ...]
    value: str
    help: str


def parsers():
    """The parser of each built-in command, by the command's name."""
    found = {}
    for command in COMMANDS:
        found[command.name] = argparse.ArgumentParser(description=command.summary, add_help=False)
        import_module(command.module).configure(found[command.name])
    return found


def arguments_of(parser):
    return [
        Argument(tuple(action.option_strings), _value(action), (action.help or "") % vars(action))
        for action in parser._actions
    ]


def _value(action):
    if action.nargs == 0:
        return ""
    name = "|".join(action.choices) if action.choices else action.metavar or action.dest.upper()
    return {"?": f"[{name}]", "*": f"[{name}...]", "+": f"{name}..."}.get(action.nargs, name)


def _as_markdown(text):
    """Set flags in code type, and escape what Markdown would otherwise take for formatting."""
    parts = re.split(r"(`[^`]*`)", re.sub(r"(?<![`\w-])(--[a-z][a-z-]*)(?=(?:[^`]*`[^`]*`)*[^`]*$)", r"`\1`", text))
    return "".join(part if part.startswith("`") else re.sub(r"([*<])", r"\\\1", part) for part in parts)


def _table(arguments):
    rows = ["| argument | meaning |", "|---|---|"]
    for flags, value, text in arguments:
        spelling = f"{', '.join(flags)} {value}".strip()
        cells = (cell.replace("|", r"\|") for cell in (f"`{spelling}`", _as_markdown(text)))
        rows.append(f"| {' | '.join(cells)} |")
    return "\n".join(rows)


def _usage(name, parser):
    words = [f"verifier {name}"]
    for action in parser._actions:
        if not action.option_strings or action.required:
            words += [*action.option_strings[:1], _value(action)]
    words.append("[FLAGS]")
    if parser.get_default("foreign") is not None:
        words.append("-- COMMAND...")
    return " ".join(words)


def _section(name, parser, common):
    arguments = arguments_of(parser)
    yield f"## verifier {name}"
    yield f"{parser.description[0].upper()}{parser.description[1:]}."
    yield f"```text\n{_usage(name, parser)}\n```"
    if own := [each for each in arguments if each not in common and (each.flags or each.help)]:
        yield _table(own)
    if shared := [f"`{each.flags[0]}`" for each in arguments if each in common]:
        yield f"[Common flags](#common-flags): {', '.join(shared)}."
    if parser.epilog:
        yield f"{parser.epilog[0].upper()}{parser.epilog[1:]}."


def _commands():
    commands = parsers()
    uses = Counter(each for parser in commands.values() for each in arguments_of(parser) if each.flags)
    common = sorted(each for each, count in uses.items() if count >= COMMON_FROM)
    overview = [
        f"| [`{name}`](#verifier-{name.replace(' ', '-')}) | {parser.description} |"
        for name, parser in commands.items()
    ]
    parts = [
        "## All commands",
        "\n".join(["| command | purpose |", "|---|---|", *overview]),
        "## Common flags",
        "Each command's section says which of these it takes.",
        _table(common),
        *(part for name, parser in commands.items() for part in _section(name, parser, common)),
    ]
    return "\n\n".join(parts)


def python_names():
    """The public names of each module, and the arguments of each function."""
    modules = ("verifier", "verifier.plugin", "verifier.pytest_plugin", "verifier.testing")
    names = {name: sorted(import_module(name).__all__) for name in modules}
    names["verifier.testing.contract"] = [import_module("verifier.testing.contract").DomainContract.__name__]
    for function in ("verify", "gate"):
        names[f"verifier.{function}()"] = list(inspect.signature(getattr(verifier, function)).parameters)
    return names


def _python():
    rows = (f"| `{owner}` | {', '.join(f'`{name}`' for name in names)} |" for owner, names in python_names().items())
    return "\n".join(["| module or function | names or arguments |", "|---|---|", *rows])


def pages():
    """The text of each page: its handwritten beginning, and then the generated part."""
    generated = {DOCS / "commands.md": _commands(), DOCS / "python.md": _python()}
    return {page: f"{page.read_text('utf-8').split(MARK)[0]}{MARK}\n{text}\n" for page, text in generated.items()}


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text, encoding="utf-8")
