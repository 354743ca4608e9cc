"""The monitor against a real API server."""

import base64
import gc
import itertools
import json
import subprocess
import threading
import time
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from urllib.error import HTTPError

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import verifier
from support.cli import run
from support.control_plane import ControlPlane
from support.faulty_server import serving
from support.monitors import QUICK, eventually, reaches
from support.objects import config_map, deployment, manifest, policy
from support.programs import require
from support.relay import Relay
from support.watched_shop import OURS, Shop
from verifier.formats.report import report_to_json
from verifier.gates.inputs import GateOptions, ask_gate
from verifier.ledger.store import open_ledger
from verifier.monitor.monitor import Monitor
from verifier.plugin import ResourceId
from verifier.secrets.sealer import Sealer
from verifier_kubernetes.gitops.cluster_objects import LiveObjects
from verifier_kubernetes.live import feed, watch


@pytest.fixture
def shop(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Shop(cluster)


@pytest.fixture
def quick_polls(monkeypatch):
    monkeypatch.setattr(feed, "POLL_SECONDS", 0.2)
    monkeypatch.setattr(feed, "RETRY_SECONDS", 0.2)


@pytest.fixture
def short_rounds(monkeypatch, quick_polls):
    monkeypatch.setattr(watch, "ROUND_SECONDS", (1, 1))


def counted(monitor, name):
    return monitor.state("shop").counters[name]


def secret(name, password):
    return manifest("Secret", name, data={"password": base64.b64encode(password.encode()).decode()})


def test_it_lists_and_renders_once_and_passes_over_noise(shop):
    shop.create(config_map("theirs"))
    shop.declare(manifest("Lease", api_version="coordination.k8s.io/v1", spec={"holderIdentity": "a"}))
    shop.patch("leases", "web", spec={"renewTime": "2030-01-01T00:00:00.000000Z"})
    with shop.monitor(kinds=["ConfigMap", "Lease"]) as monitor:
        before = eventually(lambda: (state := monitor.state("shop")).serial and state)
        events = counted(monitor, "events")
        shop.patch("leases", "web", spec={"renewTime": "2030-01-01T00:00:02.000000Z"})
        shop.patch("configmaps", "theirs", data={"mode": "other"})
        eventually(lambda: counted(monitor, "events") > events)
        time.sleep(0.3)
        assert monitor.state("shop").serial == before.serial
        shop.patch("configmaps", "theirs", metadata=OURS)
        eventually(lambda: "orphan-live" in [each.code for each in monitor.state("shop").report.all_findings()])
        assert (counted(monitor, "lists"), counted(monitor, "renders")) == (before.counters["lists"], 1)


def test_a_change_that_arrives_while_the_state_is_asked_for_blocks_neither(shop, monkeypatch):
    silence, asking = feed.WatchingClient.silence, threading.current_thread()

    def during_a_change(client):
        if threading.current_thread() is asking:
            hearing = threading.Thread(target=client._become_obsolete, daemon=True)
            hearing.start()
            hearing.join(2)
            assert not hearing.is_alive()
        return silence(client)

    with shop.monitor(kinds=["ConfigMap"]) as monitor:
        reaches(monitor, "shop", "converged")
        monkeypatch.setattr(feed.WatchingClient, "silence", during_a_change)
        assert monitor.state("shop").report.verdict.value == "converged"


def timeless(value):
    if isinstance(value, dict):
        times = ("evaluatedAt", "started", "ended", "time")
        return {key: timeless(each) for key, each in value.items() if key not in times}
    return [timeless(each) for each in value] if isinstance(value, list) else value


def comparable(report):
    stored = timeless(report_to_json(report))
    del stored["observation"]["digest"]  # It covers the times.
    return stored


NAMES, WORDS = st.sampled_from(["web", "flags", "extra"]), st.sampled_from(["fast", "slow", "w8Jq2mZp4LxT7vRc"])
EDITS = st.one_of(
    st.tuples(st.just("configmaps"), NAMES, st.builds(lambda word: {"data": {"mode": word}}, WORDS)),
    st.tuples(st.just("secrets"), NAMES, st.builds(lambda word: {"data": secret("", word)["data"]}, WORDS)),
    st.tuples(st.sampled_from(["configmaps", "secrets"]), NAMES, st.sampled_from([None, {"metadata": OURS}])),
    st.tuples(st.just("deployments"), st.just("web"), st.sampled_from([{"spec": {"replicas": n}} for n in (0, 1)])),
    st.tuples(st.just("services"), st.just("web"), st.sampled_from([{"spec": {"selector": {"app": n}}} for n in "ab"])),
)


def test_after_any_edits_the_report_equals_a_fresh_verification(shop):
    for value in (config_map("flags", mode="w8Jq2mZp4LxT7vRc"), secret("web", "fast"), deployment(0)):
        shop.declare(value)
    shop.declare(manifest("Service", spec={"selector": {"app": "web"}, "ports": [{"port": 80}]}))
    checks = {
        "Service": "related('ConfigMap', resource.namespace, 'flags').exists(c, c.data.mode == 'fast')",
        "Secret": "size(related('Secret', resource.namespace)) < 2",
    }
    documents = [
        policy("Predicate", f"shop/{kind.lower()}", match={"kind": kind}, checks=[check])
        for kind, expect in checks.items()
        for check in [
            {"name": "c", "expect": expect, "otherwise": "drift", "message": "No", "advisory": kind == "Secret"}
        ]
    ]
    Path("policies.yaml").write_text(yaml.safe_dump_all(documents))

    with shop.monitor(policies=["policies.yaml"]) as monitor:

        @settings(max_examples=12, suppress_health_check=list(HealthCheck), phases=["generate"])
        @given(st.lists(EDITS, min_size=1, max_size=3))
        def holds(edits):
            for plural, name, change in edits:
                if change is None:
                    with suppress(HTTPError):
                        shop.cluster.request(shop.path(plural, name), method="DELETE")
                    continue
                with suppress(HTTPError):
                    shop.cluster.request(shop.path(plural), {"metadata": {"name": name}})
                shop.patch(plural, name, **change)
            deadline = time.monotonic() + 15  # Controllers go on editing for a moment.
            while True:
                fresh, served = comparable(verifier.verify(environment="shop")), monitor.state("shop")
                if served.serial and (fresh == comparable(served.report) or time.monotonic() > deadline):
                    break
            assert comparable(served.report) == fresh
            assert fresh["verdict"] != "refused"

        holds()
        assert counted(monitor, "renders") == 1


def test_no_live_secret_is_held_between_runs(shop):
    password = "only-the-cluster-knows"
    shop.declare(secret("web", "declared"))
    with shop.monitor() as monitor:
        reaches(monitor, "shop", "converged")
        shop.patch("secrets", "web", data=secret("web", password)["data"])
        reaches(monitor, "shop", "drift")
        gc.collect()
        held = [each for each in gc.get_objects() if type(each) in (watch.Watch, Sealer)]
        kept = repr([vars(each) for each in held])
        assert '"mode":"fast"' in kept
        assert password not in kept
        assert secret("web", password)["data"]["password"] not in kept


@contextmanager
def gadgets(shop):
    """Defines a new kind, and gives a function that makes one with the shop's labels."""
    group = f"{shop.namespace}.test"
    versions = [{"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": {"type": "object"}}}]
    names = {"kind": "Gadget", "plural": "gadgets"}
    spec = {"group": group, "scope": "Namespaced", "names": names, "versions": versions}
    definitions = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
    shop.cluster.request(definitions, {"metadata": {"name": f"gadgets.{group}"}, "spec": spec})
    gadget = shop.here(manifest("Gadget", api_version=f"{group}/v1", metadata=OURS))
    try:
        shop.cluster.kubectl("wait", "--for=condition=Established", f"crd/gadgets.{group}")
        yield lambda: shop.cluster.request(f"/apis/{group}/v1/namespaces/{shop.namespace}/gadgets", gadget)
    finally:
        shop.cluster.kubectl("delete", "crd", f"gadgets.{group}")


def test_a_new_kind_is_searched_for_orphans(shop):
    with shop.monitor(kinds=None) as monitor:
        reaches(monitor, "shop", "converged")
        with gadgets(shop) as create:
            create()
            assert reaches(monitor, "shop", "drift").report.resource("Gadget/web").findings[0].code == "orphan-live"
        reaches(monitor, "shop", "converged")


@pytest.mark.parametrize("flags", [[], ["--watch"]])
def test_the_printed_role_lets_it_poll_or_watch(shop, quick_polls, flags):
    user = shop.target["user"] = f"reader-{shop.namespace}"
    shop.monitor(kinds=["ConfigMap"])
    role = run("observe", "shop", "--role", *flags).out.replace("verifier-shop", user)
    shop.cluster.kubectl("apply", "-f", "-", input=role)
    shop.target["kubeconfig"] = str(shop.cluster.kubeconfig_for(user))
    with shop.monitor(kinds=["ConfigMap"]) as monitor:
        reaches(monitor, "shop", "converged")
        shop.patch("configmaps", "web", data={"mode": "slow"})
        reaches(monitor, "shop", "drift", seconds=10)
        assert bool(counted(monitor, "events")) == bool(flags)


def test_a_quiet_watch_keeps_the_report_fresh_and_a_hung_one_makes_it_unknown(shop, short_rounds):
    with Relay.before(shop.cluster.server) as relay:
        shop.reach_through(relay)
        with shop.monitor(replace(QUICK, silence=3), kinds=["ConfigMap"]) as monitor:
            first = reaches(monitor, "shop", "converged")
            later = eventually(lambda: (state := monitor.state("shop")).observed_at > first.at and state)
            assert later.report.observation["started"] > first.report.evaluated_at
            assert later.counters["lists"] == first.counters["lists"]
            relay.flowing.clear()
            silent = reaches(monitor, "shop", "unknown", seconds=6)
            assert silent.row["ageSeconds"] >= 3
            assert [each.code for each in silent.report.all_findings()] == ["stale-evidence"]
            relay.flowing.set()
            reaches(monitor, "shop", "converged")


def test_a_read_that_fails_beside_an_open_watch_is_tried_again_soon(shop, quick_polls, monkeypatch):
    listing = feed.WatchingClient.listing

    def failing(client, path, *more):
        if path.endswith("secrets"):
            raise feed.ApiError(500, "the storage is busy")
        return listing(client, path, *more)

    shop.declare(secret("web", "declared"))
    with shop.monitor(kinds=["ConfigMap", "Secret"]) as monitor:
        reaches(monitor, "shop", "converged")
        with monkeypatch.context() as outage:
            outage.setattr(feed.WatchingClient, "listing", failing)
            shop.patch(
                "configmaps",
                "web",
                metadata={"annotations": {"kubectl.kubernetes.io/last-applied-configuration": "{}"}},
            )
            reaches(monitor, "shop", "unknown")
        reaches(monitor, "shop", "converged", seconds=8)


def test_what_changes_while_the_connection_is_lost_is_found_afterwards(shop, quick_polls):
    with Relay.before(shop.cluster.server) as relay:
        shop.reach_through(relay)
        with shop.monitor(kinds=["ConfigMap"]) as monitor:
            reaches(monitor, "shop", "converged")
            port, relay.to = relay.to, None
            relay.cut()
            lost = reaches(monitor, "shop", "unknown")
            assert lost.last_observed.verdict.value == "converged"
            assert monitor.state("shop").observed_at == lost.observed_at
            shop.patch("configmaps", "web", data={"mode": "slow"})
            relay.to = port
            assert reaches(monitor, "shop", "drift").counters["watches"]


def test_it_lists_again_when_its_version_has_expired(shop, monkeypatch):
    listing, calls = feed.WatchingClient.listing, itertools.count()

    def expired_at_first(client, path, *more):
        found = listing(client, path, *more)
        if path.endswith("gadgets") and next(calls) == 0:
            create()
            return replace(found, version="1")  # It is older than the kind.
        return found

    errors, lose = [], feed.WatchingClient._lose
    monkeypatch.setattr(feed.WatchingClient, "listing", expired_at_first)
    monkeypatch.setattr(feed.WatchingClient, "_lose", lambda *given: (errors.append(given[2].error), lose(*given)))
    with gadgets(shop) as create, shop.monitor(kinds=["Gadget"]) as monitor:
        reaches(monitor, "shop", "drift")
        assert [error.status for error in errors] == [410]


def test_the_identity_is_checked_again_after_a_reconnect(shop, monkeypatch):
    with Relay.before(shop.cluster.server) as relay:
        shop.reach_through(relay)
        with shop.monitor(kinds=["ConfigMap"]) as monitor:
            first = reaches(monitor, "shop", "converged")
            monkeypatch.setattr("verifier_kubernetes.live.cluster.IDENTITY_PATH", "/api/v1/namespaces/default")
            relay.cut()
            refused = reaches(monitor, "shop", "refused")
            assert not refused.report.resources
            assert refused.counters["lists"] == first.counters["lists"]


def test_it_survives_a_restart_of_the_api_server(cluster, tmp_path, monkeypatch, quick_polls):
    monkeypatch.chdir(tmp_path)
    with ControlPlane(tmp_path / ".cluster", controllers=False) as plane:
        eventually(lambda: plane.kubectl("get", "namespace", "kube-system", check=False))
        shop = Shop(plane)
        with shop.monitor(kinds=["ConfigMap"], ledger="ledger.db") as monitor:
            reaches(monitor, "shop", "converged")
            plane.kill_api_server()
            reaches(monitor, "shop", "unknown")
            with Monitor(pace=QUICK) as later:
                assert reaches(later, "shop", "unknown").last_observed is None
                eventually(lambda: later.state("shop").observed_at)  # It has this from the ledger.
            plane.restart_api_server()
            shop.patch("configmaps", "web", data={"mode": "slow"})
            reaches(monitor, "shop", "drift")


def test_time_alone_changes_a_verdict(shop):
    check = {"name": "c", "otherwise": "drift", "message": "It is late"}
    check["expect"] = "now - timestamp(observed.metadata.creationTimestamp) < duration('4s')"
    Path("late.json").write_text(json.dumps(policy("Predicate", "shop/late", checks=[check])))
    with shop.monitor(replace(QUICK, longest_rest=0.3), kinds=["ConfigMap"], policies=["late.json"]) as monitor:
        assert reaches(monitor, "shop", "drift").counters["events"] == 0


def test_a_gate_accepts_a_quiet_environment_as_stable(shop, short_rounds):
    with shop.monitor(replace(QUICK, first_heartbeat=0.2), kinds=["ConfigMap"], ledger="ledger.db") as monitor:
        reaches(monitor, "shop", "converged")
        options = GateOptions(environment="shop", project="verifier.yaml", stable_for="2s")
        eventually(lambda: ask_gate(monitor.state("shop").report, options, None), seconds=15)
        assert counted(monitor, "judgements") == 1
    with open_ledger("ledger.db", Path()) as ledger:
        first, *others = (record.kind for record in ledger.records())
        assert (first, set(others)) == ("verification", {"heartbeat"})


def test_a_new_record_of_a_helm_release_is_a_change(shop):
    require("helm")
    Path("chart/templates").mkdir(parents=True)
    Path("chart/Chart.yaml").write_text("{apiVersion: v2, name: shop, version: 1.0.0}")
    Path("chart/templates/flags.yaml").write_text(yaml.safe_dump(shop.here(config_map("flags"))))
    helm = ["helm", "--kubeconfig", shop.cluster.kubeconfig, "--namespace", shop.namespace]
    subprocess.run([*helm, "install", "shop", "chart"], check=True, capture_output=True)
    desired = {"helm": [{"chart": "./chart", "release": "shop", "namespace": shop.namespace}]}
    with shop.monitor(kinds=["ConfigMap"], desired=desired, scope={"kinds": ["ConfigMap"]}) as monitor:
        reaches(monitor, "shop", "converged")
        shop.patch("secrets", "sh.helm.release.v1.shop.v1", metadata={"labels": {"status": "pending-upgrade"}})
        state = eventually(lambda: not (state := monitor.state("shop")).report and state, seconds=8)
        assert comparable(state.report) == comparable(verifier.verify(environment="shop"))
        Path("chart/templates/flags.yaml").write_text("{{ broken")
        reaches(monitor, "shop", "refused")


def test_what_a_render_takes_from_the_cluster_is_watched_by_name(shop):
    changed = threading.Event()
    client = feed.WatchingClient(shop.target, Path(), changed.set)
    with closing(client):
        with client.reading("render"):
            assert LiveObjects(lambda: client).get(ResourceId("", "ConfigMap", shop.namespace, "values")) is None
        shop.create(config_map("other"))
        assert not changed.wait(0.3)
        shop.create(config_map("values"))
        assert changed.wait(5)
        assert client.is_outdated("render")


def test_a_probe_that_answers_is_no_observation_of_an_unreachable_cluster(shop):
    with Relay.before(shop.cluster.server) as relay, serving(lambda request: request.reply(200, {})) as server:
        shop.reach_through(relay)
        relay.to = None
        with shop.monitor(kinds=["ConfigMap"], probes=[{"name": "up", "http": server.url, "status": 200}]) as monitor:
            state = reaches(monitor, "shop", "unknown")
            assert state.report.resource("Probe/up")
            assert (state.observed_at, state.last_observed) == (None, None)
