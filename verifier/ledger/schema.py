"""The ledger's tables. A change here needs a step in `migrations.py`."""

from sqlalchemy import BigInteger, Column, Index, Integer, MetaData, Table, Text

metadata = MetaData()
_Seq = BigInteger().with_variant(Integer, "sqlite")

STATE = Table(
    "verifier_ledger",
    metadata,
    Column("version", Integer, nullable=False),
    Column("seq", _Seq, nullable=False),
    Column("hash", Text, nullable=False),
)
"""One row: the schema's version and the last record. Appending continues from it, so deleted records leave a gap."""

RECORDS = Table(
    "verifier_records",
    metadata,
    Column("seq", _Seq, primary_key=True, autoincrement=False),
    *(Column(name, Text, nullable=False) for name in ("time", "actor", "kind", "environment", "subject", "body")),
    Column("supersedes", _Seq),
    Column("previous", Text, nullable=False),
    Column("hash", Text, nullable=False),
    Index("verifier_records_by_kind", "kind", "seq"),
    Index("verifier_records_by_environment", "environment", "kind", "seq"),
    Index("verifier_records_by_subject", "subject", "seq"),
)

FINDINGS = Table(
    "verifier_findings",
    metadata,
    *(Column(name, Text, primary_key=True) for name in ("environment", "fingerprint")),
    *(Column(name, Text, nullable=False) for name in ("state", "resource", "data")),
    Index("verifier_findings_by_state", "state", "environment"),
    Index("verifier_findings_by_fingerprint", "fingerprint"),
)

STATES = Table(
    "verifier_environment_states",
    metadata,
    Column("environment", Text, primary_key=True),
    Column("data", Text, nullable=False),
)

DAYS = Table(
    "verifier_drift_days",
    metadata,
    *(Column(name, Text, primary_key=True) for name in ("environment", "day")),
    Column("runs", BigInteger),
    Column("data", Text, nullable=False),
)

DERIVED = [table for table in metadata.sorted_tables if table not in (STATE, RECORDS)]
"""The tables that `findings.py` computes from the records."""
