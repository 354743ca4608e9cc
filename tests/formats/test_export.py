import json

import pytest

from verifier.formats.export import INDEX, write_export
from verifier.model.errors import InputError


@pytest.mark.parametrize(
    ("index", "code"),
    [
        ({"format": "verifier.export/v2", "files": ["old.yaml"]}, "newer-format"),
        ({"format": "verifier.snapshot/v1", "files": ["old.yaml"]}, "unwritable-file"),
        ({"format": "verifier.export/v1"}, "unwritable-file"),
        (["old.yaml"], "unwritable-file"),
    ],
)
def test_nothing_is_removed_on_the_word_of_an_unknown_index(tmp_path, index, code):
    (tmp_path / INDEX).write_text(json.dumps(index))
    (tmp_path / "old.yaml").write_text("kept")
    with pytest.raises(InputError) as raised:
        write_export(tmp_path, {})
    assert [each.code for each in raised.value.problems] == [code]
    assert (tmp_path / "old.yaml").read_text() == "kept"
