"""What Flux's Helm controller deploys for a HelmRelease."""

from __future__ import annotations

import hashlib

from verifier_kubernetes.gitops.application import Application, Deployed, Ingredient, ObjectMarks
from verifier_kubernetes.gitops.context import RenderContext
from verifier_kubernetes.gitops.flux.helm_chart import ReleaseChart
from verifier_kubernetes.gitops.flux.helm_post_render import PostRenderers, origin_labels
from verifier_kubernetes.gitops.flux.helm_values import values_of
from verifier_kubernetes.nodes import child, sequence, text
from verifier_kubernetes.objects.helm_releases import Release
from verifier_kubernetes.sources.chart_releases import ChartRelease, render_release

_LONGEST_NAME, _HASH_LENGTH = 53, 12


def render(application: Application, context: RenderContext) -> Deployed:
    spec = application.spec
    if remote := child(spec, "kubeConfig"):
        kind, key = ("Secret", "secretRef") if "secretRef" in remote else ("ConfigMap", "configMapRef")
        name = text(child(remote, key).get("name"))
        return Deployed(elsewhere=f"the cluster of the {kind} {application.id.namespace}/{name}")
    release, chart = _release(application), ReleaseChart(application, context)
    loaded, values = chart.loaded(), values_of(application, context)
    settings = ChartRelease(
        release,
        [values],
        crds=_has_crds(application, context),
        post_render=PostRenderers(application, release.namespace, context),
        storage=text(spec.get("storageNamespace")) or application.id.namespace,
        cached=not context.has_secrets,
    )
    result = render_release(loaded, settings, context.renderer)
    if chart.cited:
        result.source["chart"] += f", {chart.cited}"
    made_from = Ingredient(result.entries, chart=loaded.chart, release=release, values=[values])
    return Deployed(result.entries, result.source, result.releases, result.completions, ingredients=[made_from])


def claim(application: Application, context: RenderContext) -> ObjectMarks:
    if child(application.spec, "kubeConfig"):
        return ObjectMarks()
    return ObjectMarks(labels=origin_labels(application), release=_release(application))


def _release(application: Application) -> Release:
    target, own = text(application.spec.get("targetNamespace")), application.id.name
    name = text(application.spec.get("releaseName")) or (f"{target}-{own}" if target else own)
    if len(name) > _LONGEST_NAME:
        name = f"{name[: _LONGEST_NAME - _HASH_LENGTH - 1]}-{hashlib.sha256(name.encode()).hexdigest()[:_HASH_LENGTH]}"
    return Release(target or application.id.namespace, name)


def _has_crds(application: Application, context: RenderContext) -> bool:
    """If the install skips the CRDs of `crds/`, they come with the first upgrade that does not.

    Whatever its manual says, the controller takes `Create` as the default for both, and does not read `skipCRDs`.
    """
    if child(application.spec, "install").get("crds") != "Skip":
        return True
    if child(application.spec, "upgrade").get("crds") == "Skip":
        return False
    status = context.status(application.id)
    revisions = [
        status.get("lastReleaseRevision"),
        *(child(each).get("version") for each in sequence(status.get("history"))),
    ]
    return any(isinstance(each, int) and each > 1 for each in revisions)
