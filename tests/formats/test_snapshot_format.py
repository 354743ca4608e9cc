import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest

import verifier
from support.objects import codes, config_map, manifest, policy, served
from verifier.formats.entries import StoredEntry, entry_from, entry_to_json
from verifier.formats.snapshot import Snapshot, snapshot_to_json
from verifier.model.coverage import Coverage
from verifier.model.opaque import Sealed, Unknowable
from verifier.model.sides import Entry, Place, ResourceId
from verifier.run.request import Request
from verifier.run.run import Run
from verifier.secrets.sealer import Sealer

THEN = datetime(2020, 1, 1, tzinfo=UTC)
SECRET = manifest("Secret", data={"password": "aHVudGVyMi1odW50ZXIy"})


def snapshot_of(*objects, environment=None, **request):
    run = Run(Request(observed=[served(each) for each in objects], **request))
    live = {"source": "live", "coverage": Coverage(), "started": THEN, "ended": THEN, "environment": environment}
    return snapshot_to_json(Snapshot("kubernetes", replace(run.observe(), **live), run.key_id))


def test_an_entry_comes_back_whole_and_no_content_poses_as_a_secret():
    sealer = Sealer(b"k" * 32)
    value = {"a": [sealer.seal(b"x"), None, Unknowable("random", "Pin it.")], "opaque": [{"path": ["value", "a", 1]}]}
    entry = Entry(ResourceId("", "K", "", "n"), value, Place("f", 3), {"template": "t"}, {"n": "(secret)"})

    def stored(key_id):
        return entry_from(StoredEntry.model_validate_json(json.dumps(entry_to_json(entry, key_id))), key_id)

    assert stored(sealer.key_id) == entry
    assert stored(None).value["a"][0] == stored("another").value["a"][0] == Sealed()


def test_secrets_compare_only_under_the_key_of_the_snapshot(folder):
    for name, key in (("key", "ab" * 16 + "\n"), ("other", "cd" * 16), ("short", "ab" * 15)):
        (folder / name).write_text(key)
    keyed, keyless = snapshot_of(SECRET, secret_key_file="key"), snapshot_of(SECRET)
    assert "mac" not in json.dumps(keyless)
    assert SECRET["data"]["password"] not in json.dumps(keyed)

    def answer(snapshot, key, desired=SECRET):
        report = verifier.verify(desired=desired, observed=snapshot, secret_key_file=key)
        return report.verdict, report.secrets_bound

    assert answer(keyed, "key") == ("converged", True)
    assert answer(keyed, "key", SECRET | {"data": {"password": "eA=="}}) == ("drift", True)
    assert {answer(keyed, "other"), answer(keyed, None), answer(keyless, "key")} == {("unknown", False)}
    assert answer(keyed, "short")[0] == "refused"


def test_the_record_of_owners_does_not_give_a_sealed_value_away():
    owned = {"f:tokens": {'v:"hunter\\u003c2"': {}}, "f:users": {'k:{"pin":90817263}': {}}, "f:open": {'v:"shown"': {}}}
    spec = {"tokens": ["hunter<2"], "users": [{"pin": 90817263}], "open": ["shown"]}
    metadata = {"managedFields": [{"manager": "m", "fieldsV1": {"f:spec": owned}}]}
    rule = {"name": "secret", "paths": "$.spec", "secret": ["tokens", "users"], "reason": "Credentials"}
    vault = manifest("Vault", api_version="example.com/v1", metadata=metadata, spec=spec)
    text = json.dumps(snapshot_of(vault, policies=[policy("Normalization", "shop/vault", rules=[rule])]))
    assert ("hunter" in text, "90817263" in text, text.count("shown")) == (False, False, 2)


@pytest.mark.parametrize(
    ("change", "options", "expected"),
    [
        ({}, {}, []),
        ({}, {"max_age": "1h"}, ["stale-evidence"]),
        ({}, {"at": "2019-01-01"}, ["future-evidence"]),
        ({}, {"desired": config_map("other"), "complete": True}, ["not-observed"]),
        ({"entries": []}, {}, ["damaged-snapshot"]),
        ({"format": "verifier.snapshot/v2"}, {}, ["newer-format"]),
    ],
)
def test_a_snapshot_vouches_only_for_what_it_read(change, options, expected):
    snapshot = snapshot_of(config_map()) | change
    assert codes(verifier.verify(**{"desired": config_map(), "observed": snapshot} | options)) == expected


@pytest.mark.parametrize(
    ("taken_for", "expected"), [("a", []), ("b", ["wrong-environment"]), (None, ["wrong-environment"])]
)
def test_a_snapshot_verifies_only_its_own_environment(write_project, taken_for, expected):
    write_project("  a: {desired: {paths: [web.json]}}\n")
    assert codes(verifier.verify("a", observed=snapshot_of(config_map(), environment=taken_for))) == expected
