"""The Kubernetes domain. Each of these parts imports only from the lines below its own.

domain.py             the class that the core calls
fixes/                commands that put a cluster back, and edits that adopt what runs
scan/                 what the cluster remembers of its deployments, as a declaration
gitops/               Flux and Argo CD applications, followed to all that they deploy
pairs.py, plans.py    pairs of declared and observed objects, and what plans need to know of them
functions.py          the CEL functions
cel/                  the CEL libraries of the API server: lists, regex, URLs, IP, quantity, semver and formats
imports/              Argo CD's and Flux's rules, and admission policies, as policies
sources/              renders by Helm, Helmfile, Kustomize or a command
records/              Helm's records of a release, as evidence
charts/, live/        a chart's files and its trial renders; reading a cluster
scope/                where an undeclared object is an orphan; label selectors and joins; faulty lookups
objects/              single objects: manifests, dumps, Secrets, certificates, owners, Pods and Helm's marks
schemas/              kinds, fields, defaults and spellings
settings.py           the keys of `verifier.yaml`
target.py, nodes.py   a cluster's identity; reading unchecked JSON
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from verifier.plugin import hookimpl

if TYPE_CHECKING:
    from verifier.plugin import Domain


@hookimpl
def verifier_domains() -> dict[str, Callable[[], Domain]]:
    return {"kubernetes": _domain}


def _domain() -> Domain:
    from verifier_kubernetes.domain import Kubernetes

    return Kubernetes()
