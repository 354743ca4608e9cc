import os

import pytest

from verifier.system import cache
from verifier.system.cache import cached


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache/verifier/renders"


def test_a_result_is_made_again_only_for_other_inputs(folder, monkeypatch):
    assert cached(["a", b"b"], lambda: b"first") == cached(["a", b"b"], lambda: b"second") == b"first"
    assert cached(["a", b"c"], lambda: b"third") == b"third"
    assert cached(["a", "b"], lambda: b"fourth") == b"fourth"
    monkeypatch.setattr(cache, "__version__", "99")
    assert cached(["a", b"b"], lambda: b"fifth") == b"fifth"


def test_a_result_whose_inputs_changed_meanwhile_is_not_kept(folder):
    cached("a", lambda: b"torn", holds=lambda: False)
    assert cached("a", lambda: b"whole") == b"whole"


def test_the_folder_shows_nothing_and_tests_no_guess(folder, tmp_path, monkeypatch):
    cached("otter", lambda: b"password: otter")
    (first,) = folder.iterdir()
    assert first.stat().st_mode & 0o077 == folder.stat().st_mode & 0o077 == 0
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "another account"))
    assert cached("otter", lambda: b"not found with the right guess") == b"not found with the right guess"
    (second,) = set(folder.iterdir()) - {first}
    assert b"otter" not in first.read_bytes()
    assert first.stat().st_size == second.stat().st_size


@pytest.mark.parametrize("damage", ["empty", "cut", "swapped", "folder", "pipe", "link"])
def test_damage_costs_only_time(folder, tmp_path, damage):
    cached("other", lambda: b"other")
    (other,) = folder.iterdir()
    cached("a", lambda: b"old")
    (file,) = set(folder.iterdir()) - {other}
    content = file.read_bytes()
    file.unlink()
    (tmp_path / "precious").write_text("kept")
    {
        "empty": file.touch,
        "cut": lambda: file.write_bytes(content[:-1]),
        "swapped": lambda: file.write_bytes(other.read_bytes()),
        "folder": file.mkdir,
        "pipe": lambda: os.mkfifo(file),
        "link": lambda: file.symlink_to(tmp_path / "precious"),
    }[damage]()
    assert cached("a", lambda: b"new") == b"new"
    assert (tmp_path / "precious").read_text() == "kept"


@pytest.mark.parametrize("variable", ["XDG_CACHE_HOME", "XDG_STATE_HOME"])
def test_a_folder_that_cannot_be_written_costs_only_time(folder, tmp_path, monkeypatch, variable):
    (tmp_path / "file").touch()
    monkeypatch.setenv(variable, str(tmp_path / "file"))
    assert [cached("a", lambda: b"first"), cached("a", lambda: b"second")] == [b"first", b"second"]


def test_it_keeps_to_its_size_and_drops_the_oldest(folder, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 80_000)
    for number in range(40):
        cached(number, lambda: b"old")
        assert sum(file.stat().st_size for file in folder.iterdir()) <= 80_000
    assert (cached(39, lambda: b"new"), cached(0, lambda: b"new")) == (b"old", b"new")
