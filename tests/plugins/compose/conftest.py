import pytest


@pytest.fixture(autouse=True)
def docker_config(tmp_path_factory, monkeypatch):
    """The settings of whoever runs the tests have no say."""
    folder = tmp_path_factory.mktemp("docker")
    monkeypatch.setenv("DOCKER_CONFIG", str(folder))
    return folder
