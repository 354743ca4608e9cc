"""An expression that stands in no policy file, and what a live read must fetch for it."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from verifier.cel import CelSyntaxError
from verifier.cel.syntax import parse
from verifier.formats.inputs import documents_of
from verifier.model.coverage import ANY
from verifier.model.errors import usage_error
from verifier.model.near_misses import did_you_mean
from verifier.model.report import is_called
from verifier.model.sides import Entry
from verifier.policy.formats import Predicate
from verifier.policy.policy import Policy, read_policy
from verifier.policy.rulebook import Rule, Rulebook
from verifier.run.observed import Kinds
from verifier.run.request import MoreKinds


@dataclass(frozen=True, slots=True)
class Query:
    """Raises InputError if the source cannot be parsed, so that no target is read for nothing."""

    source: str
    within: str | None = None
    """The name of the policy whose `params` and `variables` the expression reads."""

    def __post_init__(self) -> None:
        if not isinstance(self.source, str):
            raise usage_error("the expression is no string", "Write CEL, in quotes.")
        with _syntax_refused():
            parse(self.source)

    def policy(self, rulebook: Rulebook) -> Policy:
        """A Predicate with this one check, so that all which guards a policy guards it too. Raises InputError."""
        host = self._host(rulebook)
        if self.within is not None and host is None:
            hint = did_you_mean(self.within, [each.name for each in rulebook.policies])
            raise usage_error(f"no policy `{self.within}` is in force{hint}", "`verifier policy list` shows them.")
        policy = _predicate(self.source, host)
        _lookups(rulebook, policy)
        return policy

    def kinds_in(self, rulebook: Rulebook, namespaces: Collection[str]) -> Kinds:
        """What the expression looks up for resources in these namespaces, as far as its literals tell."""
        lookups = _lookups(rulebook, self.policy(rulebook))
        return {(kind, (home or ANY) if where is None else where) for kind, where in lookups for home in namespaces}

    def kinds_for(self, resource: str) -> MoreKinds:
        def kinds(rulebook: Rulebook, declared: Sequence[Entry], observed: Sequence[Entry]) -> Kinds:
            if self.within is not None and self._host(rulebook) is None:  # A read may still bring it into force.
                return set()
            called = (each.id for each in (*declared, *observed) if is_called(each.id, resource))
            return self.kinds_in(rulebook, {id.namespace for id in called})

        return kinds

    def _host(self, rulebook: Rulebook) -> Policy | None:
        return next((each for each in rulebook.policies if self.within in (each.name, each.label)), None)


def _predicate(source: str, host: Policy | None) -> Policy:
    written = {
        "apiVersion": "verifier/v1",
        "kind": "Predicate",
        "metadata": {"name": "verifier/query", "version": "1.0.0"},
        "params": host.params if host else {},
        "variables": dict(host.body.variables) if host else {},
        "checks": [{"name": "query", "expect": source, "otherwise": "drift", "message": "It does not hold"}],
    }
    policy = read_policy(documents_of([written], "expression")[0])
    assert isinstance(policy, Policy)
    return policy


def named_kinds(names: Sequence[str]) -> MoreKinds:
    """Each name is `Kind/namespace`, or `Kind` for every namespace in which something is declared."""

    def kinds(rulebook: Rulebook, declared: Sequence[Entry], observed: Sequence[Entry]) -> Kinds:
        homes = {each.id.namespace for each in declared if each.id.namespace} or {ANY}
        parts = (name.partition("/") for name in names)
        return {(kind, namespace) for kind, _, where in parts for namespace in ([where] if where else homes)}

    return kinds


def _lookups(rulebook: Rulebook, policy: Policy) -> list[tuple[str, str | None]]:
    """This compiles the expression too, so that a fault in it is found before anything is judged."""
    assert isinstance(policy.body, Predicate)
    with _syntax_refused():
        rulebook.expression(policy, policy.body.checks[0].expect)
        return list(rulebook.lookups(Rule(policy, policy.body.checks[0])))


@contextmanager
def _syntax_refused() -> Iterator[None]:
    try:
        yield
    except CelSyntaxError as error:
        place = f" at line {error.line}, column {error.column}" if error.line and error.column else ""
        raise usage_error(f"the expression is not valid{place}: {error}", "Correct it.") from None
