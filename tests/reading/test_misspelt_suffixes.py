import pytest

from verifier.model.errors import InputError
from verifier.reading.files import find_files


@pytest.mark.parametrize("name", ["b.yam", "b.yaml.txt", "b.YML.TXT", "b.yamll", "b.jsn", "b.yaml ", "b.ymal"])
def test_a_manifest_that_would_be_skipped_is_refused(tmp_path, name):
    (tmp_path / name).touch()
    with pytest.raises(InputError, match="misspelt suffix"):
        find_files([tmp_path])


def test_backups_templates_and_other_formats_are_ordinary(tmp_path):
    added = [f"yaml{each}" for each in (".bak", ".orig", "~", ".j2", ".tpl", ".gotmpl", ".example", ".disabled")]
    for suffix in (*added, "txt", "xml", "toml", "ml", "js", "jsonl", "json5", "jsonnet", "xaml"):
        (tmp_path / f"b.{suffix}").touch()
    assert find_files([tmp_path]) == []
