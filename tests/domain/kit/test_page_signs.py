"""A reply that shows signs of more pages is not the whole list, and a last page is."""

import json
import sys

import pytest

import verifier
from verifier.domain.kit.page_signs import page_of, sign_among, sign_of_more

MORE = [
    {"next": "/q?page=2"},
    {"@odata.nextLink": "https://api.example/q?$skiptoken=x"},
    {"nextPageToken": "x"},
    {"NextMarker": "x", "IsTruncated": True},
    {"next_page": 2},
    {"links": {"next": {"href": "/q/2"}}},
    {"link": [{"relation": "self", "url": "/q"}, {"relation": "next", "url": "/q/2"}]},
    {"paging": {"cursors": {"after": "x"}}},
    {"response_metadata": {"next_cursor": "x"}},
    {"metadata": {"continue": "x"}},
    {"metadata": {"remainingItemCount": 1}},
    {"LastEvaluatedKey": {"id": {"S": "x"}}},
    {"cursor": "x"},
    {"offset": "itr/rec"},
    {"pagedResultsCookie": "x"},
    {"weiter": "/q?page=2"},
    {"hasMore": True},
    {"more": "true"},
    {"pageInfo": {"hasNextPage": True}},
    {"truncated": True},
    {"incomplete_results": True},
    {"isLast": False},
    {"done": False},
    {"total": 3},
    {"total_count": "3", "has_more": False},
    {"totalQueues": 3},
    {"count": 3},
    {"@odata.count": 3},
    {"numFound": 3},
    {"totalResults": 3},
    {"total": {"value": 3, "relation": "eq"}},
    {"meta": {"pagination": {"total": 3}}},
    {"page": {"totalElements": 3}},
    {"page": 1, "pages": 2},
    {"result_info": {"total_pages": 2}},
    {"meta": {"last_page": 2}},
    {"limit": 2},
    {"page": 2},
    {"errors": [{"message": "a shard is down"}]},
    {"error": {"code": 503, "message": "a shard is down"}},
    {"meta": {"errors": ["a shard is down"]}},
    {"timed_out": True, "total": 2},
    {"_shards": {"total": 5, "failed": 1}},
    {"unreachable": ["eu"]},
    {"status": "error"},
    {"success": False},
    {"resultsIncomplete": True},
    {"size": 4},
    {"fullListSize": 4},
    {"totalMatchingRecords": 4},
    {"grand_total": 4},
    {"summary": {"total_count": 5}},
    {"searchInformation": {"totalResults": "5"}},
    {"anything": {"totalItems": 5}},
    {"scroll_param": "x"},
    {"next_page": 2, "total_count": 2},
    {"offset": 2},
    {"previous": "/q?page=1", "next": None},
]
WHOLE = [
    {},
    {"next": None, "previous": None, "count": 2},
    {"next": "", "hasMore": False},
    {"next_cursor": 0, "previous_cursor": 0},
    {"links": {"self": "/q?page=1", "first": "/q?page=1", "last": {"href": "/q?page=1"}, "next": {"href": None}}},
    {"link": [{"relation": "self", "url": "/q?page=1"}]},
    {"pageInfo": {"hasNextPage": False, "hasPreviousPage": False, "endCursor": "x"}},
    {"meta": {"has_more": False}, "links": {"next": "/q?after=x"}},
    {"cursor": "x", "total": 2},
    {"next_offset": 2, "total": 2},
    {"nextSyncToken": "x", "next_run_at": "2031-01-01"},
    {"metadata": {"continue": "", "resourceVersion": "9"}},
    {"IsTruncated": False, "Marker": "", "MaxKeys": 2},
    {"isLast": True, "startAt": 0, "maxResults": 2},
    {"limit": 2, "offset": 0, "total": 2},
    {"limit": 50},
    {"errors": [], "error": None, "timed_out": False, "unreachable": [], "status": "success", "ok": True},
    {"error": {"code": 0, "message": ""}, "errorCode": "0", "_shards": {"total": 5, "failed": 0}},
    {"failed": 1, "stats": {"errors": ["x"]}, "lastRun": {"status": "failed"}, "timeout": 30},
    {"size": 2},
    {"size": 20, "totalElements": 2},
    {"size": 20, "page": 1},
    {"page": 1, "pages": 1, "per_page": 2},
    {"total_count": 9, "filtered_count": 2, "item_count": 2},
    {"totalPagedResults": -1, "remainingPagedResults": -1, "pagedResultsCookie": None, "resultCount": 2},
    {"total_bytes": 900, "stats": {"total": 40}, "quota_remaining": 290, "took": 7, "version": 3},
]


def page(says, count=2, headers=None):
    return page_of({"queues": [{"next": "its own"}] * count, **says}, {"queues": count}, headers)


@pytest.mark.parametrize("says", MORE, ids=json.dumps)
def test_a_sign_of_more(says):
    assert sign_of_more([page(says)])


@pytest.mark.parametrize("says", WHOLE, ids=json.dumps)
def test_a_whole_list(says):
    assert sign_of_more([page(says)]) is None


def test_ordinary_headers_are_no_sign():
    headers = {"Content-Length": "90", "X-RateLimit-Remaining": "9", "X-RateLimit-Limit": "2", "X-Nextjs-Cache": "HIT"}
    assert sign_of_more([page({}, headers=headers | {"X-Next-Page": "", "X-Total": "2", "X-Page": "1"})]) is None


def test_a_list_that_shrank_between_its_pages_may_have_skipped_an_object():
    assert sign_of_more([page({"total": 4}), page({"total": 3}, count=1)], followed=True)


def test_saved_pages_are_whole_only_if_their_counts_add_up():
    first, last = page({"total": 6, "next": "x"}), page({"total": 6, "next": None})
    assert sign_among([last, first, first]) is None
    assert sign_among([first, last])
    assert sign_among([page({"next": "x"}), page({"next": None})])


@pytest.mark.parametrize("source", ["dump", "command"])
@pytest.mark.parametrize(
    ("says", "codes"),
    [({"next": None}, ["missing-live"]), ({"next": "key-77ab"}, ["unreadable", "unreadable"])],
)
def test_a_saved_or_printed_page_shows_no_absence(tmp_path, source, says, codes):
    reply = {"queues": [{"name": "a"}], **says}
    identity = {"kind": "Queue", "listedIn": "queues", "name": "name", "beside": ["next"]}
    policy = {"apiVersion": "verifier/v1", "kind": "Normalization", "metadata": {"name": "t/q", "version": "1.0.0"}}
    environment = {"domain": "documents", "desired": {"paths": ["desired.json"]}, "scope": {"kinds": ["Queue"]}}
    environment |= {
        "dump": {"observed": {"file": "reply.json", "complete": True}},
        "command": {"target": {"command": [sys.executable, "-Sc", "print(open('reply.json').read())"]}},
    }[source]
    for name, value in {
        "reply.json": reply,
        "desired.json": {"queues": [{"name": "a"}, {"name": "b"}]},
        "verifier.yaml": {"apiVersion": "verifier/v1", "kind": "Project", "environments": {"test": environment}},
    }.items():
        (tmp_path / name).write_text(json.dumps(value))
    policies = [policy | {"rules": [{"name": "queues", "identity": identity}]}]
    report = verifier.verify("test", project=tmp_path / "verifier.yaml", policies=policies)
    found = report.findings + [one for each in report.resources for one in each.findings]
    assert [each.code for each in found] == codes
    assert not any("key-77ab" in each.message for each in found)
