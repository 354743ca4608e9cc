import pytest

from support.argo_cd import Repository


@pytest.fixture
def repository(tmp_path, monkeypatch):
    folder = tmp_path / "deploy"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return Repository(folder)
