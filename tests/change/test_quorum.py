import json
import shutil
import sqlite3
import uuid
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from support.cli import run
from support.keyring import signer, write_trust
from verifier.change.approval import sign_approval
from verifier.change.bound_probes import probe_digests
from verifier.change.parties import approval_terms, signed_as
from verifier.change.plan import Plan, addressed, read_plan
from verifier.change.quorum import Quorum
from verifier.change.runner import admit
from verifier.ledger.schema import RECORDS
from verifier.ledger.store import Draft, open_ledger
from verifier.model.errors import InputError
from verifier.project.file import Project
from verifier.signing.keys import load_key
from verifier.signing.trust import load_trust

SAMPLES = Path(__file__).parents[1] / "samples/0.1"
ROLES = ("lead", "security", "planner", "executor")
PROBES = [{"name": name, "http": f"http://127.0.0.1/{name}"} for name in ("front", "back")]
STRICT = {"count": 2, "exclude": ["planner", "executor"]}


def team():
    return [*(signer(name, *ROLES) for name in ("a", "b", "c", "d")), signer("spare", *ROLES, identity="C")]


def require_approvals(rule, **environment):
    shop = {"desired": {"paths": ["shop.json"]}, **environment, **({"approvals": rule} if rule else {})}
    heading = {"apiVersion": "verifier/v1", "kind": "Project", "ledger": "ledger.db", "trust": "trust.yaml"}
    Path("verifier.yaml").write_text(json.dumps(heading | {"environments": {"shop": shop}}))


def planned(rule, planner="a", probes=()):
    require_approvals(rule, probes=probes)
    key = planner and load_key(planner)
    content = read_plan(SAMPLES / "plan.json").to_json() | approval_terms(Project.load(), "shop", key)
    plan = addressed(Plan.model_validate(content | {"probes": probe_digests(Project.load(), "shop")}))
    return plan, Draft("planned", "shop", plan.id, {"digest": plan.digest, **signed_as("planner", plan, key)})


def approved(plan, name, role="lead"):
    terms = (role, load_trust("trust.yaml"), datetime.now(UTC), timedelta(hours=1))
    return Draft("approved", "shop", plan.id, {"envelope": sign_approval(plan, load_key(name), *terms)[1]})


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_trust(*team())


@pytest.fixture
def refusal(ledger_location):
    """Why a plan may not start on a ledger with these records, or nothing if it may."""

    def ask(plan, drafts, executor="b", deleted=()):
        with ledger.writing() as tx, closing(tx.connection.begin_nested()):
            for draft in drafts:
                tx.append(draft)
            tx.connection.execute(RECORDS.delete().where(RECORDS.c.seq.in_(deleted)))
            try:
                quorum = Quorum.of(plan, Project.load())
                admit(quorum, tx, quorum.executor_proof(executor and load_key(executor)))
            except InputError as error:
                return str([each.message for each in error.problems])
        return ""

    with open_ledger(str(ledger_location), Path.cwd()) as ledger:
        yield ask


def test_only_other_people_count_and_each_once(refusal):
    plan, start = planned(STRICT)
    assert refusal(plan, [start, approved(plan, "c"), approved(plan, "d")]) == ""
    for names, words in [
        (["c", "c"], "1 more approver"),
        (["c", "spare"], "1 more approver"),
        (["c", "a"], "a is the planner"),
        (["c", "b"], "b is the executor"),
    ]:
        assert words in refusal(plan, [start, *(approved(plan, name) for name in names)])
    both = [approved(plan, "c"), approved(plan, "d")]
    assert "must prove" in refusal(plan, [start, *both], executor=None)
    assert "c is the executor" in refusal(plan, [start, *both], executor="spare")
    swapped = Draft("planned", "shop", plan.id, start.body | signed_as("planner", plan, load_key("b")))
    assert "another key signed it" in refusal(plan, [swapped, *both])


def test_each_role_needs_a_person_of_its_own(refusal):
    plan, start = planned({"roles": ["lead", "security"]}, None)
    twice = [start, approved(plan, "c", "security"), approved(plan, "c", "lead")]
    assert "in the role security" in refusal(plan, twice)
    assert refusal(plan, [*twice, approved(plan, "d", "lead")]) == ""
    assert refusal(plan, [start, approved(plan, "d", "lead"), *twice[1:]]) == ""


def test_no_edit_after_planning_loosens_the_rule(refusal):
    plan, start = planned(STRICT)
    require_approvals(None)
    assert "1 more approver" in refusal(plan, [start, approved(plan, "c")])
    write_trust(*team()[:4], signer("spare", *ROLES), signer("new", *ROLES))
    assert "1 more approver" in refusal(plan, [start, *(approved(plan, name) for name in ("c", "spare", "new"))])
    plan, start = planned(None, None)
    require_approvals(STRICT)
    assert "without --key" in refusal(plan, [start, approved(plan, "c"), approved(plan, "d")])


@pytest.mark.parametrize("rule", ["null", "{count: 0}", "{cout: 2}", "{exclude: [author]}"])
def test_a_mistaken_rule_is_refused(rule):
    require_approvals("RULE")
    Path("verifier.yaml").write_text(Path("verifier.yaml").read_text().replace('"RULE"', rule))
    with pytest.raises(InputError):
        Project.load().environment("shop")


@settings(max_examples=15, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(
    rule=st.fixed_dictionaries(
        {
            "count": st.integers(1, 3),
            "roles": st.lists(st.sampled_from(ROLES[:2]), max_size=2),
            "exclude": st.lists(st.sampled_from(ROLES[2:]), unique=True),
        }
    ),
    votes=st.lists(st.tuples(st.sampled_from(["a", "b", "c", "d", "spare"]), st.sampled_from(ROLES[:2])), max_size=4),
    obstacle=st.sampled_from([None, None, "sample", "other"]),
)
@example(rule=STRICT, votes=[("a", "lead"), ("b", "lead"), ("c", "lead")], obstacle=None)
@example(rule=STRICT, votes=[("c", "lead"), ("d", "lead")], obstacle="sample")
def test_no_removal_turns_a_refusal_into_an_allow(refusal, rule, votes, obstacle):
    plan, start = planned(rule, probes=PROBES)
    drafts = [start, *(approved(plan, *vote) for vote in votes)]
    drafts += [Draft("apply-started", "shop", obstacle, {})] if obstacle else []
    for left in (PROBES[:1], [], [PROBES[0], PROBES[1] | {"status": 500}]):
        require_approvals(rule, probes=left)
        assert "removed or changed" in refusal(plan, drafts)
    require_approvals(rule, probes=PROBES)
    if not refusal(plan, drafts):
        assert len({name.replace("spare", "c") for name, _ in votes}) >= rule["count"]
        return
    assert refusal(plan, drafts, executor=None)
    for index, draft in enumerate(drafts):
        before, after = drafts[:index], drafts[index + 1 :]
        assert refusal(plan, drafts, deleted=[index + 1])
        if "envelope" in draft.body:
            body = draft.body | {"envelope": draft.body["envelope"] | {"signatures": []}}
            assert refusal(plan, [*before, Draft(draft.kind, "shop", plan.id, body), *after])
            assert refusal(plan, [*before, *after])


def test_an_approval_of_the_first_release_counts():
    shutil.copytree(SAMPLES, ".", dirs_exist_ok=True)
    with closing(sqlite3.connect("ledger.db")) as database:
        database.executescript(Path("ledger.sql").read_text())
    with open_ledger("ledger.db", Path.cwd()) as ledger:
        records = list(ledger.records(subject="sample"))
    allowed = Quorum.of(read_plan("plan.json"), Project.load()).admit(records, {}, records[-1].time)
    assert allowed["approval"]["approver"] == "ci"


def test_a_change_and_its_rollback_with_two_approvers(cluster):
    namespace = f"quorum-{uuid.uuid4().hex[:8]}"
    cluster.request("/api/v1/namespaces", {"metadata": {"name": namespace}})
    uid = cluster.request("/api/v1/namespaces/kube-system")["metadata"]["uid"]
    target = {"context": cluster.context, "kubeconfig": str(cluster.kubeconfig), "uid": uid}
    require_approvals(STRICT, target=target, scope={"namespace": namespace})

    def approve(id, name):
        return run(*f"change approve {id}.json --key {name} --role lead --expires 1h --yes".split())

    def start(id):
        return run(*f"change run {id} --key b -- kubectl --context {{context}} apply -f {{render}}".split())

    for id, how in (("one", "plan"), ("two", "plan"), ("back", "rollback")):
        settings = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}, "data": {"id": id}}
        Path("shop.json").write_text(json.dumps(settings))
        words = f"change {how} shop --id {id} -o {id}.json".split()
        assert "must be signed" in run(*words).out
        assert "not counting the planner" in run(*words, "--key", "a").out
        assert "is the planner" in approve(id, "a").out
        assert "still needs 1 more approver" in approve(id, "c").out
        assert start(id).code == 2
        assert approve(id, "d").code == 0
        done = start(id)
        assert done.code == 0 and "approved by d in role lead and c in role lead" in done.out
    cluster.kubectl("patch", "-n", namespace, "configmap/settings", "-p", '{"data": {"id": "by hand"}}')
    assert run("verify", "shop").code == 1
    fingerprint = run("drift", "list", "--format", "json").json["findings"][0]["fingerprint"]
    words = f"drift decide {fingerprint} reconcile --reason Undo -o again.json".split()
    assert "must be signed" in run(*words).out
    assert run(*words, "--key", "a").code == 0
    assert "still needs 1 more approver" in approve("again", "c").out
