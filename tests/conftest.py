import json

import pytest
from hypothesis import HealthCheck, settings

from support.control_plane import PROGRAMS, ControlPlane
from support.objects import config_map, served
from support.programs import require

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_state(tmp_path_factory):
    """No test uses the keys or the cache of the user who runs it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    """A control plane that all tests share: keep to a namespace of your own, and start another to break one."""
    require(*PROGRAMS)
    with ControlPlane(tmp_path_factory.mktemp("cluster"), audit_log=True) as plane:
        yield plane


@pytest.fixture(scope="session")
def postgres():
    from support import postgres

    require(*postgres.PROGRAMS)
    with postgres.Postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def ledger_location(request, tmp_path):
    """Where a new ledger can be made, on each database in turn."""
    if request.param == "sqlite":
        return str(tmp_path / "ledger.db")
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working directory, with one manifest and a dump that matches it."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "web.json").write_text(json.dumps(config_map()))
    (tmp_path / "dump.json").write_text(json.dumps(served(config_map())))
    return tmp_path


@pytest.fixture
def write_project(folder):
    def write(environments):
        (folder / "verifier.yaml").write_text(f"apiVersion: verifier/v1\nkind: Project\nenvironments:\n{environments}")

    return write
