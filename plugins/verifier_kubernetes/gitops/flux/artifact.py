"""The files that a Flux source hands to the other controllers."""

from __future__ import annotations

from functools import partial

from verifier.plugin import InputError, Problem, ResourceId
from verifier_kubernetes.gitops.checkout import Checkout
from verifier_kubernetes.gitops.context import RenderContext
from verifier_kubernetes.gitops.flux.artifact_generator import GENERATOR, copies_for, generates
from verifier_kubernetes.gitops.flux.trees import Artifact, Assembled, CheckedOut, CopiedPath, Filtered
from verifier_kubernetes.nodes import Node, child, sequence, text
from verifier_kubernetes.sources.file_tree import joined
from verifier_kubernetes.sources.shared_work import once

SOURCES = "source.toolkit.fluxcd.io"
BOOTSTRAP = ResourceId(SOURCES, "GitRepository", "flux-system", "flux-system")
"""The source of the root, unless Flux was installed under other names."""

_DEEPEST = 20


def source_id(reference: Node, namespace: str) -> ResourceId:
    """The source that an object of this namespace refers to."""
    namespace = text(reference.get("namespace")) or namespace
    return ResourceId(SOURCES, text(reference.get("kind")), namespace, text(reference.get("name")))


def artifact(id: ResourceId, context: RenderContext, users: tuple[ResourceId, ...] = ()) -> Artifact:
    """Raises InputError if its files are not at hand. `users` are the sources that are being made from this one."""
    if id in users or len(users) > _DEEPEST:
        raise InputError(Problem(f"the source {_named(id)} includes itself", "Remove one of the includes."))
    if id.kind == "ExternalArtifact":
        return _generated(id, context, (*users, id))
    if id.kind not in ("GitRepository", "OCIRepository", "Bucket"):
        next_step = "Refer to a GitRepository, an OCIRepository, a Bucket or an ExternalArtifact."
        raise InputError(Problem(f"the source's kind `{id.kind}` is not one that has files", next_step))
    spec = _spec(id, context)
    if spec is None:
        context.used[""] = context.own  # It has no URL, and its commit is still compared.
        return files_of(context.own, context)
    checkout, ignore = context.checkout(_url(id, spec)), text(spec.get("ignore"))
    if not (spec.get("include") or spec.get("sparseCheckout") or id.kind == "Bucket"):
        return files_of(checkout, context, ignore)
    whole = CheckedOut(checkout)
    copies = [CopiedPath(whole, inside(each), inside(each)) for each in sequence(spec.get("sparseCheckout")) or ["."]]
    for include in map(child, sequence(spec.get("include"))):
        name = text(child(include, "repository").get("name"))
        included = artifact(id._replace(name=name), context, (*users, id))
        start = inside(include.get("fromPath"))
        if not included.find(start):
            raise InputError(Problem(f"{_named(id)} includes `{start}`, which {name} lacks", "Correct `fromPath`."))
        copies.append(CopiedPath(included, start, inside(include.get("toPath") or name)))
    return Filtered(Assembled(whole.root, copies), ignore, is_bucket=id.kind == "Bucket")


def files_of(checkout: Checkout, context: RenderContext, ignore: str = "") -> Artifact:
    """All renders of a run share it, so that the checkout is searched for ignore files only once."""
    return once(context.renderer, (files_of, checkout, ignore), lambda: Filtered(CheckedOut(checkout), ignore))


def inside(written: object) -> str:
    """A path in an artifact. Flux starts it at the root, with or without a leading slash."""
    return joined(".", text(written).lstrip("/"))


def _spec(id: ResourceId, context: RenderContext) -> Node | None:
    """None for the root's source where nothing describes it, since the user has said where the root is."""
    try:
        source = context.find(id)
    except InputError:
        if id != BOOTSTRAP:
            raise
        source = None
    if source is None and id != BOOTSTRAP:
        message = f"its source {_named(id)} is neither in the repository nor in the cluster"
        raise InputError(Problem(message, "Declare it, or correct the reference."))
    return None if source is None else child(source, "spec")


def _url(id: ResourceId, spec: Node) -> str:
    if id.kind == "Bucket":
        return f"s3://{text(spec.get('endpoint')).rpartition('://')[2]}/{text(spec.get('bucketName'))}"
    return text(spec.get("url"))


def _generated(id: ResourceId, context: RenderContext, users: tuple[ResourceId, ...]) -> Artifact:
    generator = context.declared_where(GENERATOR, id.namespace, partial(generates, name=id.name))
    if generator is None:
        message = f"no ArtifactGenerator in the repository lists its source {_named(id)}"
        raise InputError(Problem(message, "Declare one, or verify these files with a `kustomize` source."))
    references = {
        text(each.get("alias")): each for each in map(child, sequence(child(generator, "spec").get("sources")))
    }

    def source(alias: str) -> Artifact:
        return artifact(source_id(references.get(alias, {}), id.namespace), context, users)

    return Assembled(context.own.root, copies_for(generator, id.name, source))


def _named(id: ResourceId) -> str:
    return f"{id.kind} {id.namespace}/{id.name}"
