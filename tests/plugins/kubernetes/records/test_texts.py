import base64

import pytest

from verifier_kubernetes.records.merge import fits

RENDERED = [f"password={each}\ntls=false\nguests=true\ndebug=true" for each in ("aaaaaaaa", "ZZZZZZZZ", "k3J9x0Pq")]
STORED = RENDERED[0].replace("aaaaaaaa", "m8Yw2bQe")


@pytest.mark.parametrize("form", [str, lambda text: base64.b64encode(text.encode()).decode()], ids=["plain", "base64"])
@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        (STORED, True),
        (STORED.replace("tls=false", "tls=true"), False),
        (STORED + "\nmore=true", False),
        (STORED.replace("m8Yw2bQe", "m8Yw"), False),
        (STORED.replace("password=", "secret="), False),
    ],
)
def test_only_the_generated_part_may_differ(form, stored, expected):
    assert fits(form(stored), [*map(form, RENDERED)], loose=False) is expected


def test_a_part_of_unknown_length_or_many_lines():
    assert fits(STORED.replace("m8Yw2bQe", "kept"), RENDERED, loose=True)
    rendered = ["tls=true\nstand-in\nend", "tls=true\nfirst\nsecond\nend"]
    assert fits("tls=true\na\nb\nc\nend", rendered, loose=False)
    assert not fits("tls=false\na\ntrue\nend", rendered, loose=False)
