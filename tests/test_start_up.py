"""What a plain `verify` loads, and the quick way to the installed packages."""

import json
import os
import subprocess
import sys
import zipfile
from importlib import metadata
from pathlib import Path

import pytest

from verifier import distributions

SHOP = Path(__file__).parent.parent / "examples" / "shop"
NOT_NEEDED = """
    asyncio celpy concurrent cryptography dns email hcl2 http importlib.metadata jsonpath_ng logging paramiko socket
    sqlalchemy sqlite3 ssl subprocess tarfile urllib3 xml zipfile
    pydantic pydantic_core
    verifier.authoring verifier.change verifier.domain.drafts verifier.domain.fixes verifier.domain.kit verifier.fixes
    verifier.gates verifier.ledger.store verifier.monitor verifier.output.html verifier.probes verifier.project
    verifier.signing verifier_kubernetes.gitops verifier_kubernetes.live verifier_kubernetes.settings
    verifier_kubernetes.sources
"""
LISTS_MODULES = "import sys, verifier.cli as cli; cli.main(sys.argv[1:]); print(*sys.modules, file=sys.stderr)"


def test_plain_verify_loads_only_what_it_needs(tmp_path):
    live = json.loads((SHOP / "observed.json").read_text())
    service = next(each for each in live["items"] if each["kind"] == "Service")
    metadata = {key: service["metadata"][key] for key in ("name", "namespace")}
    declared = {"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": service["spec"]}
    (tmp_path / "desired.yaml").write_text("---\n" + json.dumps(declared))
    words = ["verify", "--desired", "desired.yaml", "--observed", SHOP / "observed.json", "--format", "json"]
    done = subprocess.run([sys.executable, "-c", LISTS_MODULES, *words], capture_output=True, text=True, cwd=tmp_path)
    assert [each["kind"] for each in json.loads(done.stdout)["resources"]] == ["Service"]
    assert set(done.stderr.split()) & set(NOT_NEEDED.split()) == set()


def install(place, folder, entry_points):
    files = {"METADATA": f"Name: odd.one\nVersion: {folder.split('-')[1][:3]}\n", "entry_points.txt": entry_points}
    if place.suffix == ".zip":
        with zipfile.ZipFile(place, "w") as archive:
            for name, text in files.items():
                archive.writestr(f"{folder}/{name}", text)
    else:
        (place / folder).mkdir(parents=True)
        for name, text in files.items():
            (place / folder / name).write_text(text)
    return place


@pytest.mark.parametrize("place", ["site", "site.zip"])
@pytest.mark.parametrize("folder", ["odd_one-2.0.dist-info", "Odd.One-2.0-py3.11.egg-info"])
def test_packages_are_found_as_the_standard_library_finds_them(tmp_path, monkeypatch, place, folder):
    written = "[other]\nno = no\n\n[verifier]\n# off = off\n odd=os.path : join [extra]\n"
    monkeypatch.syspath_prepend(install(tmp_path / "hidden", "odd_one-1.0.dist-info", "[verifier]\nold = old\n"))
    monkeypatch.syspath_prepend(install(tmp_path / place, folder, written))
    found = distributions.entry_points("verifier")
    assert found == [(each.name, each.value) for each in metadata.entry_points(group="verifier")]
    assert distributions.load(dict(found)["odd"]) is os.path.join
    assert distributions.version("odd-one") == "2.0"


def test_a_package_that_is_not_installed_has_no_version():
    with pytest.raises(ImportError):
        distributions.version("odd-one")
