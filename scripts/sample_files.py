"""What the scripts that make samples share."""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import yaml

from support.cli import run


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(yaml.safe_dump(content, sort_keys=False), encoding="utf-8")


def write_kind(name, kind, **content):
    write(name, {"apiVersion": "verifier/v1", "kind": kind, **content})


def flags(banner):
    metadata = {"name": "flags", "namespace": "default"}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"banner": banner}}


def verifier(words, code=0):
    result = run(*words.split())
    if result.code != code:
        sys.exit(f"`verifier {words}` exited with {result.code}\n{result.out}{result.err}")
    return result


def write_ledger():
    """The ledger is kept as SQL, which can be read and compared."""
    with closing(sqlite3.connect("ledger.db")) as ledger:
        Path("ledger.sql").write_text("\n".join(ledger.iterdump()) + "\n", encoding="utf-8")
    for file in Path().glob("ledger.db*"):
        file.unlink()
