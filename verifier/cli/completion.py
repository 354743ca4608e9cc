"""`verifier completion`, and the answers that a shell asks for when Tab is pressed."""

from __future__ import annotations

from argparse import Action, ArgumentParser, Namespace
from collections.abc import Callable
from importlib import import_module

from verifier.cli import console
from verifier.hookspecs import Command

refuse = console.refuse_aside


def configure(parser: ArgumentParser) -> None:
    parser.epilog = 'To switch it on in bash or zsh: eval "$(verifier completion SHELL)"'
    parser.add_argument("shell", choices=("bash", "zsh", "fish"))


def run(arguments: Namespace) -> int:
    from argcomplete.shell_integration import shellcode

    console.write(shellcode(["verifier"], shell=arguments.shell))
    return 0


def complete(line: str, commands: list[Command]) -> None:
    """Answers the shell, and ends the process."""
    from argcomplete.completers import ChoicesCompleter
    from argcomplete.finders import CompletionFinder

    # Where nothing is offered, the shell offers files itself.
    CompletionFinder()(
        _parser(line.split()[1:], commands), always_complete_options=False, default_completer=ChoicesCompleter([])
    )


def _parser(typed: list[str], commands: list[Command]) -> ArgumentParser:
    """Only the command that is being typed is loaded."""
    root = ArgumentParser(prog="verifier")
    root.add_argument("--version", action="store_true")
    groups = {"": root.add_subparsers()}
    for command in commands:
        group, _, name = command.name.rpartition(" ")
        if group not in groups:
            groups[group] = groups[""].add_parser(group).add_subparsers()
        parser = groups[group].add_parser(name, help=command.summary.replace("%", "%%"))
        if command.name.split() in (typed[:1], typed[:2]):
            import_module(command.module).configure(parser)
            for action in parser._actions:
                # `init` takes the name of an environment that does not exist yet.
                if command.name != "init" and (names := _names_for(action)):
                    action.completer = _completer(names)  # type: ignore[attr-defined]
    return root


def _names_for(action: Action) -> Callable[[Namespace], list[str]] | None:
    from verifier.run.known_names import environment_names, resource_names

    if action.metavar == "RESOURCE":
        return lambda given: resource_names(getattr(given, "project", None), getattr(given, "environment", None))
    if action.metavar in ("ENVIRONMENT", "A", "B") or action.dest == "environment":
        return lambda given: environment_names(getattr(given, "project", None))
    return None


def _completer(names: Callable[[Namespace], list[str]]) -> Callable[..., list[str]]:
    # A control character could act on the terminal, or split one name into two.
    return lambda parsed_args, **_: [name for name in names(parsed_args) if name.isprintable()]
