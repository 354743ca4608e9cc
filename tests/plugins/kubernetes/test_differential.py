"""Generated manifests against a real API server: what it stores untouched is never drift, and a change always is.

Each object is judged twice: read live, with the server's schemas, and from a dump, with the built-in ones.
VERIFIER_DIFFERENTIAL_EXAMPLES sets the number of manifests of each kind, for a long run; `-s` shows the figures.
"""

import json
import os
import re
from collections import Counter
from dataclasses import dataclass
from itertools import count
from random import Random

import pytest

import verifier
from support.control_plane import PROGRAMS, ControlPlane
from support.manifests import changed, changes, numbered, some_manifest, templates
from support.programs import require

EXAMPLES = int(os.environ.get("VERIFIER_DIFFERENTIAL_EXAMPLES", "3"))
WAYS = (("apply",), ("apply", "--server-side"), ("create",))
NAMESPACE = "default"
DIFFERENCES = {"changed", "removed", "added", "unknown-field"}
NOT_READ = {"missing-live", "not-observed", "unreadable"}
SOURCES = ("live", "dump")
# A change to these may rightly pass: others write them too, or the server's own choice would look the same.
NOT_CHANGED = {"status", "creationTimestamp", "annotations", "ipFamilies", "nodePort", "stringData"}
WRITTEN_BY_OTHERS = {("Lease", "spec")}
STRING_MAPS = {"labels", "matchLabels", "nodeSelector", "selector", "data", "binaryData", "parameters"}
ALIASES = {"serviceAccount": "serviceAccountName"}
CONDITION_TAINTS = {"node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"}
NUMBERS = count(1000)


@dataclass
class Sample:
    template: dict
    changes: list
    way: tuple = ()
    desired: dict | None = None
    live: dict | None = None
    untouched: dict | None = None


@pytest.fixture(scope="module")
def plane(tmp_path_factory):
    """Not the shared one: these objects include APIServices that never answer, quotas and nodes."""
    require(*PROGRAMS)
    with ControlPlane(tmp_path_factory.mktemp("differential")) as plane, pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(plane.folder / "schemas"))
        plane.request("/api/v1/namespaces", {"metadata": {"name": "limited"}})
        plane.request(f"/api/v1/namespaces/{NAMESPACE}/serviceaccounts", {"metadata": {"name": "runner"}})
        yield plane


@pytest.fixture(scope="module")
def stored(plane):
    samples = [sample for kind in templates() for sample in generate(kind)]
    for index, sample in enumerate(samples):
        sample.way, sample.desired = WAYS[index % len(WAYS)], numbered(sample.template, next(NUMBERS))
    for way in WAYS:
        write(plane, way, [sample.desired for sample in samples if sample.way == way])
    live = read(plane, [sample.desired for sample in samples])
    for sample in samples:
        sample.live = live.get(identity(sample.desired))
    samples = [sample for sample in samples if sample.live]
    # Judged now, before any test edits them.
    found = differences(plane, [sample.desired for sample in samples], [sample.live for sample in samples])
    for sample in samples:
        sample.untouched = found[identity(sample.desired)]
    return samples


def generate(kind):
    """Seeded by hand: the examples of Hypothesis vary with the modules that happen to be imported."""
    random = Random(kind)
    for _ in range(EXAMPLES):
        manifest, *donors = (some_manifest(kind, random) for _ in range(4))
        steps = [step for donor in donors for step in changes(manifest, donor) if must_show(manifest, step[1])]
        random.shuffle(steps)
        yield Sample(manifest, steps)


def must_show(manifest, path):
    """Not where a label or key is declared null: `apply` drops it and `create` stores "", so both are right."""
    names = field_names(path)
    holder, value = values_at(manifest, names[:-1]), values_at(manifest, names)
    is_null = isinstance(holder, dict) and holder.get(names[-1], "") is None
    in_map = names[-2:-1] and names[-2] in STRING_MAPS
    only_nulls = isinstance(value, dict) and "null" in json.dumps(value) and not leaves(value)
    by_others = (manifest["kind"], path[0]) in WRITTEN_BY_OTHERS
    return NOT_CHANGED.isdisjoint(path) and not ((is_null and in_map) or only_nulls or by_others)


def leaves(value):
    return (
        [leaf for inner in value.values() for leaf in leaves(inner)]
        if isinstance(value, dict)
        else [value] * (value is not None)
    )


def identity(document):
    return document["kind"], document["metadata"]["name"]


def as_list(documents):
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": documents})


def write(plane, way, documents):
    """kubectl goes on after an object that the server rejects."""
    plane.kubectl(*way, "--validate=false", "-f", "-", input=as_list(documents), check=False)


def read(plane, documents):
    """The live objects of these kinds, in each kind's preferred version."""
    kinds = sorted({f"{document['kind']}.{document['apiVersion'].rpartition('/')[0]}" for document in documents})
    listing = plane.kubectl("get", ",".join(kinds), "--all-namespaces", "-o", "json", "--show-managed-fields")
    return {identity(item): item for item in json.loads(listing)["items"]}


def differences(plane, desired, dump):
    """For each object, the findings by source."""
    evidence = {"kubeconfig": plane.kubeconfig, "context": plane.context}, {"observed": dump, "complete": True}
    found = {identity(document): {} for document in desired}
    for source, options in zip(SOURCES, evidence, strict=True):
        report = verifier.verify(desired=desired, namespace=NAMESPACE, **options)
        assert len(report.resources) == len(desired), report.findings
        for resource in report.resources:
            # An object that was not read has no differences either.
            assert NOT_READ.isdisjoint(finding.code for finding in resource.findings), resource.findings
            found[resource.kind, resource.name][source] = [f for f in resource.findings if f.code in DIFFERENCES]
    return found


def is_at(finding, change):
    """At, above or below the changed field."""
    found, made = ([ALIASES.get(name, name) for name in field_names(path)] for path in (finding.path, change[1]))
    return all(one == other for one, other in zip(found, made, strict=False))


def without_condition_taints(document):
    """Kubernetes adds and swaps these by itself, which would make a rejected edit look stored."""
    if document["kind"] != "Node":
        return document
    taints = [taint for taint in document["spec"].get("taints", []) if taint["key"] not in CONDITION_TAINTS]
    return document | {"spec": document["spec"] | {"taints": taints}}


def field_names(path):
    """Of a change's steps, or of a finding's JSONPath."""
    if isinstance(path, tuple):
        return [step for step in path if isinstance(step, str)]
    unfiltered = re.sub(r"\[\?\(.*?\)\]", "", str(path))
    return [plain or quoted for plain, quoted in re.findall(r"\.([\w-]+)|\['([^']*)'\]", unfiltered)]


def values_at(value, names):
    """What the server holds under these field names, in all list items and whatever their order."""
    if isinstance(value, list):
        return sorted({json.dumps(values_at(item, names), sort_keys=True) for item in value})
    if not isinstance(value, dict):
        return None if names else value
    return values_at(value.get(names[0]), names[1:]) if names else {key: values_at(value[key], []) for key in value}


def edit_in_place(plane, attempts):
    edited = []
    for sample, change in attempts:
        document = changed(sample.live, numbered(change, number_of(sample.desired)))
        del document["metadata"]["resourceVersion"]
        edited.append(document)
    write(plane, ("replace",), edited)
    return [(sample.desired, number_of(sample.desired)) for sample, _ in attempts]


def create_changed(plane, attempts):
    """As if deleted and made again by hand, which also reaches the fields that cannot be edited."""
    numbers = [next(NUMBERS) for _ in attempts]
    pairs = list(zip(attempts, numbers, strict=True))
    write(plane, ("create",), [numbered(changed(sample.template, change), n) for (sample, change), n in pairs])
    return [(numbered(sample.template, n), n) for (sample, _), n in pairs]


def number_of(document):
    return re.search(r"\d{4,}", document["metadata"]["name"])[0]


def test_the_server_accepts_most_manifests_of_every_kind(stored):
    accepted = Counter(f"{sample.desired['apiVersion']}/{sample.desired['kind']}" for sample in stored)
    print(f"\n{len(stored)} of {EXAMPLES * len(templates())} manifests stored, of {len(accepted)} kinds")
    assert set(accepted) == set(templates())
    for way in WAYS:
        assert len({sample.desired["kind"] for sample in stored if sample.way == way}) >= 15, way
    assert len(stored) >= 0.8 * EXAMPLES * len(templates())


@pytest.mark.parametrize("source", SOURCES)
def test_an_untouched_object_has_no_difference(stored, source):
    false_alarms = [
        (*identity(sample.desired), " ".join(sample.way), finding.code, finding.path, finding.desired, finding.observed)
        for sample in stored
        for finding in sample.untouched[source]
    ]
    assert not false_alarms, "\n".join(map(str, false_alarms))


@pytest.mark.parametrize("way", WAYS, ids=" ".join)
def test_a_null_secret_key_may_be_dropped_or_empty_but_not_filled(plane, way):
    name = f"object-{next(NUMBERS)}"
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}}
    secret |= {"data": {"one": None}, "stringData": {"two": None}}

    def paths():
        found = differences(plane, [secret], [read(plane, [secret])[identity(secret)]])[identity(secret)]
        return [[field_names(finding.path) for finding in found[source]] for source in SOURCES]

    write(plane, way, [secret])
    assert paths() == [[], []]
    plane.kubectl("patch", "secret", name, "-p", json.dumps({"stringData": {"one": "filled"}}))
    assert paths() == [[["data", "one"]]] * 2


@pytest.mark.parametrize("make", [create_changed, edit_in_place])
def test_a_change_that_the_server_stores_is_found(plane, stored, make):
    attempts = [(sample, sample.changes.pop()) for sample in stored if sample.changes]
    declared = make(plane, attempts)
    live = read(plane, [desired for desired, _ in declared])
    kept = []
    for (sample, change), (desired, number) in zip(attempts, declared, strict=True):
        after, names = live.get(identity(desired)), field_names(change[1])
        before = json.loads(re.sub(rf"(?<!\d){number_of(sample.desired)}(?!\d)", str(number), json.dumps(sample.live)))
        if after and values_at(without_condition_taints(before), names) != values_at(
            without_condition_taints(after), names
        ):
            kept.append((desired, after, change))

    found = differences(plane, [desired for desired, _, _ in kept], [after for _, after, _ in kept])
    missed = []
    for desired, _, change in kept:
        for source, findings in found[identity(desired)].items():
            if not any(is_at(finding, change) for finding in findings):
                paths = [finding.path for finding in findings]
                missed.append((source, *identity(desired), change, values_at(desired, field_names(change[1])), paths))
    actions = Counter(change[0] for _, _, change in kept)
    print(f"\n{len(kept)} of {len(attempts)} changes stored {dict(actions)}, {len(missed)} missed")
    assert set(actions) == {"add", "edit", "remove"}
    assert len(kept) >= len(attempts) / 4
    assert not missed, "\n".join(map(str, missed))
