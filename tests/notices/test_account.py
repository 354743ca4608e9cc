"""What is told and when, with real reports and a made-up clock."""

from datetime import UTC, datetime, timedelta

import pytest

from support.objects import config_map, deployment, ignore, predicate, served, verify
from verifier.model.finding import Finding
from verifier.model.report import Report
from verifier.model.times import format_time
from verifier.model.verdict import Verdict
from verifier.monitor.state import silenced
from verifier.notices.account import MOST_UNSENT, Account, Bookkeeper, Delays
from verifier.notices.sighting import sighting_of
from verifier.output.notice import notice_body, notice_title

START = datetime(2026, 1, 1, tzinfo=UTC)
UNREACHABLE = Report("", [Finding("unreadable", Verdict.UNKNOWN, "connection refused", "")])
REFUSED = Report("", [Finding("invalid-input", Verdict.REFUSED, "names another tenant", "")])
OPENED, CLOSED = "prod: 1 finding opened", "prod: 1 finding closed"


def owning(manager, keys, operation="Update", at=-100):
    record = {"manager": manager, "operation": operation, "time": format_time(START + timedelta(seconds=at))}
    return record | {"apiVersion": "v1", "fieldsType": "FieldsV1", "fieldsV1": {"f:data": {f"f:{k}": {} for k in keys}}}


def live(name="web", by="helm", operation="Update", at=-100, **edits):
    """The object as Helm deployed it, after one more write."""
    data = {"a": "1", "b": "1", "c": "1"}
    owners = [owning("helm", (data | edits).keys() - (edits.keys() if by != "helm" else set()))]
    owners += [owning(by, edits, operation, at)] if by != "helm" else []
    data = {key: value for key, value in (data | edits).items() if value}
    return served(config_map(name, **data), managedFields=owners)


def declared(name="web", **edits):
    return config_map(name, **{"a": "1", "b": "1", "c": "1"} | edits)


class Listener:
    """Its account is stored and read again at each step, as if the process restarted all the time."""

    def __init__(self):
        self.now, self.account, self.notices = START.timestamp(), Account(), []

    def hears(self, observed, desired=None, seconds=3, **options):
        report = observed if isinstance(observed, Report) else verify(desired or [declared()], observed, **options)
        keeper = Bookkeeper("prod", Account.model_validate_json(self.account.model_dump_json()), Delays())
        keeper.see(sighting_of(report), self.now)
        self.now += seconds
        keeper.settle(self.now)
        self.account, self.notices, keeper.account.unsent = keeper.account, keeper.account.unsent, []
        return [notice_title(each) for each in self.notices]

    @property
    def text(self):
        return notice_body(self.notices[-1], "http://pages/")


@pytest.fixture
def channel():
    listener = Listener()
    assert listener.hears([live()]) == []
    return listener


def test_an_edit_is_one_message_and_so_is_its_end(channel):
    edited = [live(by="kubectl-edit", at=2, a="wrong-value", d="new")]
    assert channel.hears(edited) == ["prod: 2 findings opened"]
    assert channel.text.startswith(
        "Opened, written by kubectl-edit at 2026-01-01T00:00:02Z:\n"
        "- ConfigMap/shop/web $.data.a: differs from the declaration\n"
        "- ConfigMap/shop/web $.data.d: is not declared\n\n"
        "http://pages/#view=resource&env=prod&id=ConfigMap%2Fshop%2Fweb&finding="
    )
    assert "wrong-value" not in channel.text + channel.account.model_dump_json()
    assert channel.hears(edited, seconds=9999) == []
    assert channel.hears([live()]) == ["prod: 2 findings closed"]
    assert channel.hears([live()]) == []


def test_a_burst_is_one_message_and_an_endless_one_is_told_in_time(channel):
    def burst(size):
        return [live(by="script", **{f"k{n}": "x" for n in range(size)})]

    told = [channel.hears(burst(size * 5), seconds=1) for size in range(1, 11)]
    assert told == [[]] * 9 + [["prod: 50 findings opened"]]
    assert "And 30 more." in channel.text


def test_the_first_start_says_what_was_there():
    channel = Listener()
    assert channel.hears(UNREACHABLE) == []
    assert channel.hears([live(a="2", b="2")], seconds=1) == []
    assert channel.hears([live(a="2", b="2")]) == ["prod: 2 findings already open"]


def test_a_new_value_is_told_for_a_new_manager_or_after_an_hour(channel):
    assert channel.hears([live(by="scaler", a="2")]) == [OPENED]
    assert [channel.hears([live(by="scaler", a=str(n))], seconds=1000) for n in range(3, 6)] == [[], [], []]
    assert channel.hears([live(by="scaler", a="9")], seconds=1000) == ["prod: 1 finding changed again"]
    assert channel.hears([live(by="alice", a="10")]) == ["prod: 1 finding changed again"]


@pytest.mark.parametrize(
    ("observed", "desired", "patience"),
    [
        ([live()], [declared(a="2"), declared("new")], 295),
        ([live(a="2", b=None), live("new")], [declared()], 85),
    ],
    ids=["files first", "cluster first"],
)
@pytest.mark.parametrize("arrives", [True, False])
def test_a_rollout_is_told_only_if_it_does_not_arrive(channel, observed, desired, patience, arrives):
    assert channel.hears(observed, desired, seconds=patience) == []
    if arrives:
        assert channel.hears([live(a="2"), live("new")], [declared(a="2"), declared("new")], seconds=999) == []
    else:
        assert "findings opened" in channel.hears(observed, desired, seconds=20)[0]


@pytest.mark.parametrize("key", ["a", "b"])
@pytest.mark.parametrize("operation", ["Update", "Apply"])
@pytest.mark.parametrize("seen_apart", [True, False])
def test_a_hand_edit_during_a_rollout_is_told_at_once(channel, key, operation, seen_apart):
    if seen_apart:
        assert channel.hears([live()], [declared(a="2")]) == []
    assert channel.hears([live(by="alice", operation=operation, at=5, **{key: "x"})], [declared(a="2")]) == [OPENED]
    assert f"$.data.{key}:" in channel.text


def test_a_removal_by_hand_is_told_at_once_and_pending_never(channel):
    assert channel.hears([live(a=None)]) == [OPENED]
    rolling = served(deployment()) | {"status": {"observedGeneration": 1, "replicas": 2}}
    assert verify([deployment()], [rolling]).verdict is Verdict.PENDING
    assert Listener().hears([rolling], [deployment()], seconds=9999) == []


def test_missing_evidence_closes_nothing(channel):
    edited = [live(by="alice", a="2")]
    assert channel.hears(edited) == [OPENED]
    assert channel.hears(UNREACHABLE, seconds=25) == channel.hears(edited) == []
    assert channel.hears(UNREACHABLE, seconds=33) == ["prod: unknown"]
    assert "unreadable: connection refused" in channel.text
    assert channel.hears(UNREACHABLE, seconds=999) == []
    assert channel.hears(REFUSED, seconds=13) == ["prod: refused"]
    assert "tenant" not in channel.text
    assert channel.hears(edited) == ["prod: verified again"]
    assert channel.hears([live("other")], complete=False, seconds=40) == ["prod: partly unknown"]
    assert channel.hears(silenced(UNREACHABLE, timedelta(seconds=55), START)) == ["prod: unknown"]
    assert channel.hears([live()]) == ["prod: verified again, 1 finding closed"]


def test_deleting_the_object_does_not_resolve_its_fields(channel):
    channel.hears([live(by="alice", a="2")])
    assert channel.hears([live("other")]) == [OPENED]
    assert channel.hears([live()]) == ["prod: 2 findings closed"]


def test_a_check_that_gives_no_answer_stays_open(channel):
    assert channel.hears([live()], policies=[predicate("false")]) == [OPENED]
    assert channel.hears([live()], policies=[predicate("observed.nothing == 1")]) == []
    assert channel.hears([live()], policies=[predicate("true")]) == [CLOSED]


def test_a_close_says_if_nothing_was_repaired(channel):
    edited = [live(by="alice", a="2"), live("other")]
    channel.hears(edited)
    assert channel.hears(edited, policies=[ignore(match={"kind": "ConfigMap"}, paths=["$.data.a"])]) == [CLOSED]
    assert "is now excused by a rule" in channel.text
    assert channel.hears(edited) == [OPENED]
    assert channel.hears([live("other")], [declared("other")]) == [CLOSED]
    assert "is no longer declared" in channel.text


def test_the_oldest_unsent_notices_are_dropped_and_counted():
    keeper = Bookkeeper("prod", Account(), Delays())
    sightings = [sighting_of(verify([declared()], [each])) for each in (live(by="alice", a="2"), live())]
    for step in range(MOST_UNSENT + 3):
        keeper.see(sightings[step % 2], step * 5)
        keeper.settle(step * 5 + 3)
    assert len(keeper.account.unsent) == MOST_UNSENT
    assert "3 earlier messages could not be delivered." in notice_body(keeper.account.unsent[0], "")


@pytest.mark.parametrize(("maker", "told"), [("kubectl-create", [OPENED]), ("alice", [OPENED]), ("helm", [])])
def test_an_undeclared_object_waits_only_if_a_deploy_tool_made_it(channel, maker, told):
    stray = served(config_map("stray", {"labels": {"team": "shop"}}), managedFields=[owning(maker, ["mode"])])
    assert channel.hears([live(), stray], selector="team=shop") == told
