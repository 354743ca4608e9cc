"""What an archive expands to is bounded."""

import io
import subprocess
import tarfile

import pytest

from support.programs import require
from verifier.plugin import InputError
from verifier.reading import limits
from verifier.system.revisions import Revision
from verifier_kubernetes.charts import archives
from verifier_kubernetes.charts.files import Chart
from verifier_kubernetes.charts.probe import skeleton_of

READERS = pytest.mark.parametrize(
    "read", [Chart.read, lambda path: skeleton_of(path, "chart")], ids=["render", "values"]
)


def packed(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(f"chart/{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


@READERS
@pytest.mark.parametrize(("limit", "value"), [("MAX_BYTES", 2**20), ("MAX_ENTRIES", 3), ("MAX_ARCHIVES", 2)])
def test_a_chart_shares_its_limits_with_those_inside_it(tmp_path, monkeypatch, read, limit, value):
    inner, chart = packed({"large": bytes(600_000)}), tmp_path / "chart.tgz"
    chart.write_bytes(packed({"charts/a.tgz": inner, "charts/b.tgz": inner}))
    read(chart)
    monkeypatch.setattr(archives, limit, value)
    with pytest.raises(InputError, match="unpacks to more than the limit"):
        read(chart)


@READERS
@pytest.mark.parametrize("damage", [lambda data: data[:40], lambda data: data[:30] + b"\xff" * 99, lambda data: b""])
def test_a_damaged_chart_is_refused(tmp_path, read, damage):
    chart = tmp_path / "chart.tgz"
    chart.write_bytes(damage(packed({"values.yaml": b"a: 1\n"})))
    with pytest.raises(InputError, match="cannot be read"):
        read(chart)


def test_a_revision_is_measured_before_it_is_read(tmp_path, monkeypatch):
    require("git")
    file = tmp_path / "a.yaml"
    file.write_text("a: 1\n")
    for words in ("init", "add a.yaml", "-c user.name=test -c user.email=test@example.com commit -m first"):
        subprocess.run(["git", *words.split()], cwd=tmp_path, check=True, capture_output=True)
    revision = Revision("HEAD", tmp_path)
    assert revision.copy_to(tmp_path / "copy", str(file)).read_text() == "a: 1\n"
    monkeypatch.setattr(limits, "MAX_REVISION_BYTES", 4)
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 4)
    with pytest.raises(InputError, match="unpacks to more than the limit"):
        revision.copy_to(tmp_path / "other", str(file))
    with pytest.raises(InputError, match="larger than the limit"):
        revision.documents([str(file)])
