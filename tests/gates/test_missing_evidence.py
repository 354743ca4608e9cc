"""Taking evidence away never turns a refusal into an allow."""

import json
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from support.objects import deployment, served
from support.probed_servers import web_server
from support.releases import NEW, OLD, Release, key_pair, pod, trust_file
from verifier.formats.report import report_to_json
from verifier.gates.evidence import attest, open_evidence
from verifier.ledger.heartbeats import append_heartbeat
from verifier.ledger.store import open_ledger
from verifier.run.entry import judged
from verifier.signing.keys import load_key

KEYS = ("one", "two", "lead", "stranger")


def without(items, gone):
    return [each for at, each in enumerate(items) if at not in gone]


def places(count):
    return st.sets(st.integers(0, count - 1), min_size=1)


@pytest.fixture(scope="module")
def signed(tmp_path_factory):
    release = Release(folder := tmp_path_factory.mktemp("signed"), trust="trust.yaml")
    public = {name: key_pair(folder / name) for name in KEYS}
    trust = trust_file(one=(public["one"], "attester"), two=(public["two"], "attester"), lead=(public["lead"], "lead"))
    release.write("trust.yaml", trust | {"thresholds": [{"environments": ["*"], "attesters": 2}]})
    envelope = release.verify()
    for name in KEYS:
        envelope = attest(open_evidence(envelope), load_key(folder / name))
    assert release.gate(envelope)
    return release, envelope


@settings(max_examples=25, deadline=None)
@given(st.lists(st.integers(0, len(KEYS) - 1), max_size=4), places(4))
def test_signatures(signed, chosen, gone):
    release, envelope = signed
    for kept in (chosen, without(chosen, gone)):
        decision = release.gate(envelope | {"signatures": [envelope["signatures"][at] for at in kept]})
        assert bool(decision) == ({0, 1} <= set(kept))
    assert not release.gate(open_evidence(envelope).data)


@settings(max_examples=25, deadline=None)
@given(st.lists(st.tuples(st.sampled_from([NEW, OLD, ""]), st.booleans()), min_size=1, max_size=3), places(3))
@example([(NEW, True), (OLD, True)], {1})
def test_images(tmp_path_factory, states, gone):
    release = Release(tmp_path_factory.mktemp("images"))
    pods = [pod(digest, str(at), ready=ready) for at, (digest, ready) in enumerate(states)]
    silent = [pod("" if at in gone else digest, str(at), ready=ready) for at, (digest, ready) in enumerate(states)]
    whole, less = (release.verify(0, [served(deployment()), *each]) for each in (pods, silent))
    cut, bare = (json.loads(json.dumps(report_to_json(whole))) for _ in range(2))
    cut["observation"]["images"]["containers"] = without(cut["observation"]["images"]["containers"], gone)
    del bare["observation"]["images"]
    allowed = bool(release.gate(whole, images=f"web@{NEW}"))
    assert allowed == ({digest for digest, ready in states if ready} == {NEW})
    assert allowed or not any(release.gate(each, images=f"web@{NEW}") for each in (less, cut, bare))


@settings(max_examples=12, deadline=None)
@given(st.lists(st.booleans(), min_size=1, max_size=3), places(3))
@example([True, False], {1})
def test_probe_answers(tmp_path_factory, healthy, gone):
    with web_server({"/True": (200, {}, ""), "/False": (503, {}, "")}) as web:
        probes = [{"name": f"p{at}", "http": f"{web.url}/{each}"} for at, each in enumerate(healthy)]
        release = Release(tmp_path_factory.mktemp("probes"), {"probes": probes})
        case = release.case()
    assert bool(release.gate(judged(case))) == all(healthy)
    gone = {at % len(probes) for at in gone}
    unanswered = replace(case.observation, answers=without(case.observation.answers, gone))
    assert not release.gate(judged(replace(case, observation=unanswered)))
    cut = judged(case)
    cut.resources = [each for each in cut.resources if each.name not in {f"p{at}" for at in gone}]
    cut.coverage |= dict.fromkeys(("expected", "observed"), len(cut.resources))
    assert not release.gate(cut)


@settings(max_examples=12, deadline=None)
@given(st.lists(st.booleans(), min_size=2, max_size=4), places(4), st.sampled_from([None, "10m"]), st.integers(0, 3))
@example([True, False, True], {1}, "10m", 2)
@example([True, True, True, False], {3}, None, 2)
def test_ledger_records(converged, gone, stable_for, gated):
    with tempfile.TemporaryDirectory() as folder:
        release, reports = Release(Path(folder), ledger="ledger.db"), []
        for at, is_converged in enumerate(converged):
            run = 5 * (len(converged) - 1 - at), [served(deployment(2 if is_converged else 3))]
            reports.append(release.verify(*run, record=False))
            with open_ledger("ledger.db", release.folder) as ledger:
                if not append_heartbeat(ledger, reports[-1]):
                    release.verify(*run)
        report = reports[gated % len(reports)]
        allowed = bool(release.gate(report, stable_for=stable_for))
        for at in gone:
            release.sql("DELETE FROM verifier_records WHERE seq = ?", at + 1)
        assert allowed or not release.gate(report, stable_for=stable_for)
