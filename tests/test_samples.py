"""Every release opens the files that earlier ones stored, and refuses those of a later one.

The samples come from scripts/make_samples.py. If one no longer opens, fix the code: a released sample is never changed.
"""

import base64
import json
import re
import shutil
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest
import yaml

from support.cli import run
from verifier.change.plan import read_plan
from verifier.formats.export import INDEX, write_export
from verifier.gates.evidence import open_evidence
from verifier.ledger.schema import STATE
from verifier.ledger.spool import read_batch
from verifier.model.errors import InputError
from verifier.model.times import format_time, parse_time
from verifier.notices.store import parse_account
from verifier.policy.lock import read_lock
from verifier.project.file import Project
from verifier.reading import read_file
from verifier.server.access import load_access
from verifier.signing.trust import load_trust
from verifier.upgrade.records import read_binding, read_decisions

SAMPLES = Path(__file__).parent / "samples"
KINDS = ("ignorepolicy", "predicate", "normalization", "gate", "precedence", "comparison", "policyset")


def command(words, *codes):
    def opens(file):
        result = run(*words.format(file).split())
        if result.code == 2:
            raise ValueError(result.out + result.err)
        assert result.code in codes, result
        return True

    return opens


OPENERS = {
    **{f"policies/{kind}.yaml": command("policy list --policy {}", 0) for kind in KINDS},
    "policies/ignorepolicy.test.yaml": command("policy test policies/ignorepolicy.yaml {}", 0),
    "policies/gate.test.yaml": command("policy test policies/gate.yaml {}", 0),
    "verifier.yaml": Project.load,
    "verifier.lock": lambda file: read_lock(read_file(file), file),
    "trust.yaml": load_trust,
    "snapshot.json": command("verify --desired old --namespace default --observed {}", 1),
    "render.json": command("verify --desired {} --namespace default --observed snapshot.json", 1),
    "report.json": command("report {}", 1),
    "bundle.json": lambda file: open_evidence(file).replay().differences == [],
    "plan.json": read_plan,
    "decisions.json": read_decisions,
    "binding.json": read_binding,
}


@pytest.fixture(autouse=True, params=sorted(each.name for each in SAMPLES.iterdir()))
def release(request, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(SAMPLES / request.param, tmp_path / "samples"))


def newer(text):
    changed, count = re.subn(r"\b(verifier(\.[a-z]+)?/|urn:drift-verifier:\w+:)v1\b", r"\1v999", text, count=1)
    assert count
    return changed


def make_newer(file):
    Path(file).write_text(newer(Path(file).read_text(encoding="utf-8")), encoding="utf-8")


def restore_ledger(then=""):
    with closing(sqlite3.connect("ledger.db")) as ledger:
        ledger.executescript(Path("ledger.sql").read_text(encoding="utf-8") + then)


@pytest.mark.parametrize("file", OPENERS)
def test_a_sample_opens(file):
    assert OPENERS[file](file)


@pytest.mark.parametrize("file", OPENERS)
def test_a_newer_version_is_refused(file):
    make_newer(file)
    with pytest.raises((InputError, ValueError)) as refused:
        OPENERS[file](file)
    assert "Upgrade verifier" in str(getattr(refused.value, "problems", refused.value))


def test_the_envelope():
    assert [each.identity for each in open_evidence("envelope.json", load_trust("trust.yaml")).signers] == ["ci"]
    envelope = json.loads(Path("envelope.json").read_text(encoding="utf-8"))
    statement = base64.b64decode(envelope["payload"]).decode().replace("report:v1", "report:v999")
    with pytest.raises(InputError, match="predicateType"):
        open_evidence(envelope | {"payload": base64.b64encode(statement.encode()).decode()})


def test_the_ledger_opens():
    restore_ledger()
    assert run("audit").out.startswith("intact")
    assert "approved" in run("change", "show", "sample").out
    assert "$.data.banner" in run("drift", "list").out


def test_a_plan_keeps_the_digest_of_its_render():
    plan = read_plan("plan.json")
    assert plan.version.digest == plan.render_digest


def test_a_newer_ledger_is_refused():
    restore_ledger(f"UPDATE {STATE.name} SET version = 999;")
    result = run("audit")
    assert result.code != 0 and "is newer" in result.out + result.err


def test_the_spool():
    assert read_batch(Path("spool.json")).drafts
    make_newer("spool.json")
    assert read_batch(Path("spool.json")) is None


def test_the_index_of_an_export():
    write_export(Path("export"), {})
    assert [file.name for file in Path("export").iterdir()] == [INDEX]
    make_newer(Path("export", INDEX))
    with pytest.raises(InputError):
        write_export(Path("export"), {})


def test_no_sample_holds_a_private_key_or_a_local_path():
    texts = {file.name: file.read_text(encoding="utf-8") for file in Path().rglob("*") if file.is_file()}
    assert [name for name, text in texts.items() if re.search(r"PRIVATE KEY|[\"' ]/(tmp|home|root|Users)/", text)] == []


def test_the_policies_keep_their_digests_and_the_lock_its_sets():
    lock = yaml.safe_load(Path("verifier.lock").read_text(encoding="utf-8"))
    Path("verifier.yaml").unlink()
    flags = ("--policy", "policies", "--lock", "verifier.lock")
    assert run("policy", "lock", *flags).code == 0
    again = yaml.safe_load(Path("verifier.lock").read_text(encoding="utf-8"))
    # Only the shipped policies change between releases.
    assert again | {"shipped": None} == lock | {"shipped": None}
    listed = run("policy", "list", "--all", *flags, "--format", "json").json["policies"]
    assert {f"{each['name']}@{each['version']}": each["digest"] for each in listed}.items() >= lock["policies"].items()


def test_a_report_is_written_again_with_the_same_content():
    assert run("report", "report.json", "--format", "json").json == json.loads(Path("report.json").read_bytes())


def later(time):
    return format_time(parse_time(time) + timedelta(minutes=2))


def opens_snapshot(file):
    at = later(json.loads(Path("report.json").read_bytes())["evaluatedAt"])
    return command(f"verify shop --observed {{}} --at {at}", 0)(file)


SIGNED_OPENERS = {
    **{f"policies/{name}.yaml": command("policy list --policy {}", 0) for name in ("advice", "data", "labels")},
    "policies/waivers.yaml": command("policy list", 0),
    "baseline.yaml": command("policy list --policy {}", 0),
    "comparison.test.yaml": command("policy test {}", 0),
    "precedence.test.yaml": command("policy test {}", 0),
    "verifier.yaml": Project.load,
    "access.yaml": load_access,
    "snapshot.json": opens_snapshot,
    "report.json": command("report {}", 0),
    "bundle.json": lambda file: open_evidence(file).replay().differences == [],
    "plan.json": read_plan,
    "told.json": lambda file: parse_account(Path(file).read_bytes()).revision,
}


@pytest.mark.parametrize("release", sorted(each.parent.name for each in SAMPLES.glob("*/signed")), indirect=True)
class TestWithSignersAndAServer:
    @pytest.fixture(autouse=True)
    def _signed(self, release, monkeypatch):
        monkeypatch.chdir("signed")
        restore_ledger()

    @pytest.mark.parametrize("file", SIGNED_OPENERS)
    def test_it_opens_and_a_newer_one_is_refused(self, file):
        assert SIGNED_OPENERS[file](file)
        make_newer(file)
        with pytest.raises((InputError, ValueError)) as refused:
            SIGNED_OPENERS[file](file)
        assert "Upgrade verifier" in str(getattr(refused.value, "problems", refused.value))

    def test_the_signatures_still_count(self):
        at = json.loads(Path("report.json").read_bytes())["evaluatedAt"]
        assert run("audit", "--head", "head.json").code == 0
        assert run("decision", "decision.json", "--evidence", "envelope.json", "--at", later(at)).code == 0
        assert {"first", "second", "verified"} <= set(re.findall(r"\w+", run("change", "show", "signed").out))
        assert " deviating " in run("drift", "list", "other").out
