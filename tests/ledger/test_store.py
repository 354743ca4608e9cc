import sqlite3

import pytest
from sqlalchemy import inspect
from sqlalchemy.exc import OperationalError

from support.cli import run
from verifier.change.audit import audit
from verifier.ledger import migrations, store
from verifier.ledger.schema import DERIVED, RECORDS
from verifier.ledger.store import Draft, LedgerError, open_ledger


@pytest.fixture
def ledger(ledger_location, tmp_path):
    with open_ledger(ledger_location, tmp_path) as opened:
        yield opened


def notes(count):
    return [Draft("note", "test", f"s{number % 2}", {"n": number}) for number in range(count)]


def sql(ledger, *statements):
    with ledger._database.transaction(write=True) as connection:
        for statement in statements:
            connection.exec_driver_sql(statement)


def faults(ledger, head=None):
    return [(fault["code"], fault["seq"]) for fault in audit(ledger, head)["faults"]]


def test_records_come_back_filtered_across_pages(ledger, monkeypatch):
    monkeypatch.setattr(store, "_PAGE", 2)
    written = ledger.append(*notes(7), Draft("other", "'; --", "é", {"text": "\0\ud800", "big": 2**70}))
    assert list(ledger.records()) == written
    assert [each.seq for each in ledger.records("note", subject="s0", newest_first=True, limit=3)] == [7, 5, 3]
    assert [each.seq for each in ledger.records(["note", "other"], "'; --")] == [8]
    assert list(ledger.records(limit=0)) == []
    for record in ledger.records(limit=3):  # An open reader does not block a writer.
        ledger.append(Draft("note", "test", "", {}, record.seq))
    found = audit(ledger)
    assert (found["result"], [each["supersedes"] for each in found["supersessions"]]) == ("intact", [1, 2, 3])


def test_a_failed_block_stores_nothing(ledger):
    ledger.append(*notes(1))
    with pytest.raises(LedgerError, match="no record 9"):
        ledger.append(*notes(2), Draft("note", "test", "", {}, 9))
    assert [each.seq for each in ledger.append(*notes(1))] == [2]


def test_reading_creates_no_ledger(ledger, ledger_location, tmp_path):
    assert list(ledger.records()) == []
    result = run("audit", "--ledger", ledger_location)
    assert result.code == 2 and "there is no ledger" in result.out + result.err
    assert not ledger.exists() and not list(tmp_path.iterdir())


@pytest.mark.parametrize("content", [b"x", b"some notes\n" * 99, None])
def test_a_file_that_is_no_ledger_is_left_untouched(tmp_path, content):
    file = tmp_path / "other"
    if content:
        file.write_bytes(content)
    else:
        sqlite3.connect(file).execute("CREATE TABLE guests (name)").connection.close()
    before = file.read_bytes()
    with open_ledger("other", tmp_path) as ledger, pytest.raises(LedgerError, match=r"not a database|no ledger"):
        ledger.append(*notes(1))
    assert run("audit", "--ledger", file).code == 2
    assert file.read_bytes() == before and list(tmp_path.iterdir()) == [file]


def test_migrations_are_all_or_nothing_and_a_newer_schema_is_refused(ledger, monkeypatch):
    written, steps = ledger.append(*notes(2)), migrations.STEPS

    def add_table(connection):
        connection.exec_driver_sql("CREATE TABLE added (n integer)")

    monkeypatch.setattr(migrations, "STEPS", [*steps, add_table, lambda each: each.exec_driver_sql("nonsense")])
    with pytest.raises(LedgerError):
        ledger.append(*notes(1))
    monkeypatch.setattr(migrations, "STEPS", [*steps, add_table])
    assert list(ledger.records()) == written and faults(ledger) == []
    with ledger.reading() as connection:
        assert inspect(connection).has_table("added")
    monkeypatch.setattr(migrations, "STEPS", steps)
    for use in (ledger.exists, ledger.append):
        with pytest.raises(LedgerError, match="upgrade verifier"):
            use()


def test_an_edit_of_any_column_of_any_record_is_found(ledger):
    ledger.append(*notes(3))
    for row in list(ledger.rows()):
        for column, value in row.items():
            edited = value + " " if isinstance(value, str) else 9
            for old_seq, new in ((row["seq"], edited), (edited if column == "seq" else row["seq"], value)):
                with ledger.writing() as tx:
                    tx.connection.execute(RECORDS.update().where(RECORDS.c.seq == old_seq), {column: new})
                assert bool(faults(ledger)) == (new != value), (row["seq"], column)


def test_an_edited_record_is_not_handed_out(ledger):
    ledger.append(*notes(1))
    sql(ledger, "UPDATE verifier_records SET body = '{}'")
    with pytest.raises(LedgerError, match="verifier audit"):
        list(ledger.records())


@pytest.mark.parametrize("seq", [1, 2, 3])
def test_a_deleted_record_is_found_also_after_more_are_appended(ledger, seq):
    ledger.append(*notes(3))
    sql(ledger, f"DELETE FROM verifier_records WHERE seq = {seq}")
    assert faults(ledger) == [("record-deleted", seq)]
    ledger.append(*notes(1))
    assert faults(ledger) == [("record-deleted", seq)]


def test_only_a_kept_head_shows_a_tail_that_was_cut_with_care(ledger, ledger_location):
    first, second = ledger.append(*notes(2))
    sql(
        ledger,
        "DELETE FROM verifier_records WHERE seq = 2",
        f"UPDATE verifier_ledger SET seq = 1, hash = '{first.hash}'",
    )
    ledger.append(Draft("note", "test", "", "instead"))
    codes = [run("audit", "--ledger", ledger_location, "--head", head).code for head in (first.hash, second.hash, "")]
    assert codes == [0, 1, 2]


def test_a_row_added_to_a_derived_table_is_found(ledger):
    ledger.append(*notes(1))
    for table in DERIVED:
        with ledger.writing() as tx:
            tx.connection.execute(table.insert(), {each.name: each.type.python_type() for each in table.columns})
    assert faults(ledger) == [("table-edited", None)] * len(DERIVED) != []


def test_audit_lists_unfinished_runs_and_missing_evidence(ledger, ledger_location):
    started = ["planned", "approved", "apply-started"]
    plans = {
        "open": started,
        "unapproved": ["planned", "apply-started"],
        "unread": [*started, "applied", "verification-started", "verified"],
        "dropped": [*started, "abandoned"],
    }
    ledger.append(*(Draft(kind, "test", plan, {}) for plan, kinds in plans.items() for kind in kinds))
    result = run("audit", "--ledger", ledger_location, "--format", "json")
    assert result.code == 3
    assert [each["subject"] for each in result.json["unfinishedRuns"]] == ["open"]
    assert [each["subject"] for each in result.json["missingEvidence"]] == ["unapproved", "unread", "dropped"]
    assert "open on test is apply-started" in run("audit", "--ledger", ledger_location).out


@pytest.mark.parametrize("committed", [False, True])
def test_a_failed_commit_is_spooled_and_arrives_once(ledger, monkeypatch, committed):
    ledger.append(*notes(1))
    dialect = ledger._database.engine.dialect

    def fail(connection):
        connection.commit() if committed else connection.rollback()
        raise OperationalError("COMMIT", None, OSError("disk I/O error"))

    with monkeypatch.context() as patch:
        patch.setattr(dialect, "do_commit", fail)
        patch.setenv("VERIFIER_ACTOR", "deployer")
        assert not ledger.append_or_spool(Draft("outcome", "test", "p", {"ok": True}))
    assert audit(ledger)["result"] == "incomplete"
    [file] = ledger.spool.files()
    content = file.read_bytes()
    ledger.append()
    file.write_bytes(content)  # As if the process had died before it removed the file.
    ledger.append()
    assert [(each.actor, each.body) for each in ledger.records("outcome")] == [("deployer", {"ok": True})]
    found = audit(ledger)
    assert (found["result"], found["spooled"], len(found["recordedLate"])) == ("intact", [], 1)


def test_a_spool_file_that_does_not_fit_stays_and_stops_nothing(ledger):
    assert not ledger.append_or_spool(*notes(1), Draft("note", "test", "", {}, 99))
    (ledger.spool.folder / "torn.json").write_text("{")
    assert [each.seq for each in ledger.append(*notes(1))] == [1]
    assert len(audit(ledger)["spooled"]) == 2


def test_spooled_records_outlast_the_checkout_unless_the_ledger_is_in_it(ledger_location, tmp_path, monkeypatch):
    monkeypatch.setenv("VERIFIER_SPOOL", str(tmp_path / "spool"))
    for location, found in ((ledger_location, 1), ("ledger.db", 0)):
        with open_ledger(location, tmp_path / "old") as old, open_ledger(location, tmp_path / "new") as new:
            assert not old.append_or_spool(Draft("note", "test", "", {}, 99))
            assert len(new.spool.files()) == found
            old.spool.folder.rename(old.spool._of_project)  # This is where version 0.1.0 kept it.
            assert len(old.spool.files()) == 1


def test_a_spool_that_fails_too_is_an_error(tmp_path):
    (tmp_path / ".verifier-spool").write_text("")
    with pytest.raises(LedgerError, match="nor could the records be kept"):
        open_ledger("no/folder.db", tmp_path).append_or_spool(*notes(1))


@pytest.mark.parametrize("rest", [":hunter2@{}", ":a@hunter2@{}", "@{}?password=hunter2", ":hunter2/{}"])
def test_no_password_is_shown(postgres, rest):
    result = run("audit", "--ledger", "postgresql://verifier" + rest.format(f"127.0.0.1:{postgres.port}/postgres"))
    assert result.code == 2 and "hunter2" not in result.out + result.err
