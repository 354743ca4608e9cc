"""The target of one run. Nothing is read from it before its identity has been compared with the declared one."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any

from verifier.plugin import (
    ANY,
    Coverage,
    Declaration,
    InputError,
    Observation,
    Problem,
    Proposal,
    Question,
    Read,
    Tools,
    Verdict,
)
from verifier_kubernetes.live.access import fitted_scope, least_roles
from verifier_kubernetes.live.client import ApiError, Client
from verifier_kubernetes.live.discovery import Discovery, discover
from verifier_kubernetes.live.observer import Observer
from verifier_kubernetes.live.plan import ReadPlan
from verifier_kubernetes.nodes import child, text
from verifier_kubernetes.scope import Scope
from verifier_kubernetes.target import check_target, pins_the_cluster, refusals

IDENTITY_PATH = "/api/v1/namespaces/kube-system"
_REACH_IT = "Check the kubeconfig, the credential and that the API server is reachable."


class Cluster:
    def __init__(self, question: Question, client: Client | None = None) -> None:
        self._target = target = question.target
        self._from_outside = bool(target.get("inCluster") and target.get("context"))
        if self._from_outside:
            # The role is generated from outside, before the Pod first runs. The pinned address, CA and user are the
            # Pod's, so they do not apply to this connection.
            self._target = {key: target[key] for key in ("context", "kubeconfig", "uid") if key in target}
        self._client = client or Client(self._target, question.base)
        self._told_to_renders: dict[str, object] = {}

    def capabilities(self) -> tuple[str, list[str]] | None:
        """The server's version and API versions, or None if they cannot be read. The observation then reports why."""
        try:
            if _objections(self._target, identify(self._client, self._target)):
                return None
            version, apis = text(self._client.get("/version").get("gitVersion")), discover(self._client).api_versions()
        except ApiError:
            return None
        self._told_to_renders = {"capabilities": {"version": version, "apis": apis}}
        return version, apis

    def identified_client(self) -> Client | None:
        """The client, or None unless the server answers and is the declared target."""
        try:
            return None if _objections(self._target, identify(self._client, self._target)) else self._client
        except ApiError:
            return None

    def observe(
        self, question: Question, declaration: Declaration, related: set[tuple[str, str]], tools: Tools
    ) -> Observation:
        self._refuse_outsider()
        scope, started = Scope(question.scope, declaration), datetime.now(UTC)
        observation, identity = Observation([], Coverage(), "live"), {}
        try:
            identity = identify(self._client, self._target)
            if not _objections(self._target, identity):
                plan = ReadPlan(discover(self._client), declaration, scope, related)
                observation = Observer(self._client, plan, tools).observation()
        except ApiError as error:
            observation.coverage = Coverage([Read(ANY, ANY, failure=str(error), next_step=_REACH_IT)])
        observation.details.update(self._told_to_renders)
        observation.target, observation.environment = identity, question.environment
        observation.started, observation.ended = started, datetime.now(UTC)
        return observation

    def propose(self, question: Question, declaration: Declaration, tools: Tools) -> Proposal:
        self._refuse_outsider()
        plan = ReadPlan(self._discovery(self._target), declaration, Scope(question.scope, declaration), set())
        try:
            target = dict(self._target) | pins(self._client)
        except ApiError as error:
            raise _unreachable(error) from None
        scope, notes = fitted_scope(self._client, plan, question.scope, tools)
        if not target.get("uid"):
            notes.insert(0, "The cluster's uid cannot be read, so it is pinned by its URL and CA.")
        return Proposal(target, scope, notes)

    def least_access(
        self, question: Question, declaration: Declaration, related: set[tuple[str, str]], *, watch: bool = False
    ) -> str:
        """The pinned user is not checked, because that user receives the role and someone else may generate it."""
        discovery = self._discovery({key: value for key, value in self._target.items() if key != "user"})
        plan = ReadPlan(discovery, declaration, Scope(question.scope, declaration), related)
        name = re.sub(r"[^a-z0-9.-]+", "-", f"verifier-{question.environment or 'reader'}".lower())
        return least_roles(plan, name, question.target, watch=watch)

    def _refuse_outsider(self) -> None:
        if self._from_outside:
            next_step = "Keep one of the two ways. Only `observe --role` takes a context for such a target."
            raise InputError(Problem("target.inCluster excludes a context and a kubeconfig", next_step))

    def _discovery(self, target: Mapping[str, Any]) -> Discovery:
        try:
            if problems := _objections(target, identify(self._client, target)):
                raise InputError(problems)
            return discover(self._client)
        except ApiError as error:
            raise _unreachable(error) from None


def _objections(target: Mapping[str, Any], identity: dict[str, str]) -> list[Problem]:
    refusals = (each for each in check_target(target, identity) if each.verdict is Verdict.REFUSED)
    return [Problem(each.message, each.next_step, code=each.code) for each in refusals]


def _unreachable(error: ApiError) -> InputError:
    return InputError(Problem(f"the cluster could not be read: {error}", _REACH_IT, code="bad-usage"))


def identify(client: Client, declared: Mapping[str, Any]) -> dict[str, str]:
    """Ask the cluster which one it is, for an observation's `target`.

    Beside the values that could be read, `proof` says what proves them, and `pinned` says whether the declared pins
    name one cluster and match.
    """
    seen = dict(client.address)
    if refusals(declared, seen):
        return seen | {"pinned": "no"}
    client.start_over()
    errors: dict[str, ApiError] = {}
    for key, read in _READERS.items():
        try:
            if value := read(client):
                seen[key] = value
        except ApiError as error:
            errors[key] = error
    answered = any(key not in errors or errors[key].status is not None for key in _READERS)
    if "uid" in seen:
        seen["proof"] = "uid"
    elif "ca" in seen and answered:
        seen["proof"] = "server-ca"
    if missed := [error for key, error in errors.items() if key in declared or "proof" not in seen]:
        seen["problem"] = missed[0].message
    seen["pinned"] = "yes" if pins_the_cluster(declared) and not check_target(declared, seen) else "no"
    return seen


def pins(client: Client) -> dict[str, str]:
    """The pins that `init` writes. The uid is preferred: it outlives a new address or CA, and is the same for all."""
    seen = identify(client, {})
    if "uid" in seen:
        return {"uid": seen["uid"]}
    if "proof" in seen and "ca" in seen:
        return {"server": seen["server"], "ca": seen["ca"]}
    message = f"the cluster's identity cannot be pinned: {seen.get('problem', 'it has no uid')}"
    next_step = "Check the connection. It needs get on the namespace kube-system, or TLS that is verified."
    raise InputError(Problem(message, next_step))


def _uid(client: Client) -> str:
    return text(child(client.get(IDENTITY_PATH), "metadata").get("uid"))


def _user(client: Client) -> str:
    return text(child(child(client.review_self(), "status"), "userInfo").get("username"))


_READERS: dict[str, Callable[[Client], str]] = {"uid": _uid, "user": _user}
