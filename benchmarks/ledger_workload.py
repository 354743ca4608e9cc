"""Projects whose SQLite ledger holds many verifications of examples/shop."""

from __future__ import annotations

import json
from dataclasses import replace
from pathlib import Path

from measuring import Setup

import verifier
from verifier.ledger.chain import body_text, link_hash
from verifier.ledger.schema import RECORDS, STATE
from verifier.ledger.store import Draft, Transaction, open_ledger
from verifier.ledger.verification import verification_drafts

SMALL, LARGE, BAR = 10_000, 100_000, 2.0
_SHOP = Path(__file__).resolve().parents[1] / "examples" / "shop"
_RUN = 50


def project_with(setup: Setup, records: int) -> Path:
    """Every 50th record opens a finding and closes the one before, so the history grows with the ledger."""
    folder = setup.folder / f"ledger-{records}"
    if folder.exists():
        return folder
    folder.mkdir()
    environments = {"shop": {"desired": {"paths": [str(_SHOP / "desired")]}}}
    project = {"apiVersion": "verifier/v1", "kind": "Project", "ledger": "ledger.db", "environments": environments}
    (folder / "verifier.yaml").write_text(json.dumps(project))
    report = verifier.verify(desired=_SHOP / "desired", observed=_SHOP / "observed.json", complete=True)
    draft = replace(verification_drafts(report)[0], environment="shop")
    finding = next(each for each in draft.body["findings"] if each["verdict"] == "drift")
    with open_ledger("ledger.db", folder) as ledger, ledger.writing() as transaction:
        for number in range(records // _RUN):
            body = draft.body | {"findings": [finding | {"fingerprint": f"{number:016x}"}]}
            _append_ad_hoc(transaction, replace(draft, body=body), _RUN - 1)
            transaction.append(replace(draft, body=body))
    return folder


def _append_ad_hoc(transaction: Transaction, draft: Draft, count: int) -> None:
    """In bulk, which is sound because an ad hoc verification changes no derived table."""
    _, last, previous = transaction.connection.execute(STATE.select()).one()
    same = {"time": draft.body["seenAt"], "actor": "benchmark", "kind": draft.kind, "environment": draft.environment}
    same |= {"subject": "", "body": body_text(draft.body | {"standing": "ad-hoc"}), "supersedes": None}
    rows = []
    for seq in range(last + 1, last + count + 1):
        row = same | {"seq": seq, "previous": previous}
        row["hash"] = previous = link_hash(row)
        rows.append(row)
    transaction.connection.execute(RECORDS.insert(), rows)
    transaction.connection.execute(STATE.update(), {"seq": last + count, "hash": previous})
