import pytest

from verifier.probes.excerpts import excerpt_of
from verifier.probes.web import Reply
from verifier.project.probes import Probe
from verifier.secrets.sealer import Sealer


@pytest.mark.parametrize(
    ("content_type", "body", "text"),
    [
        ('text/plain; Charset="ISO-8859-1"', b"caf\xe9", "café"),
        ("text/plain; charset=unheard-of", "café".encode(), "café"),
        ("text/plain; charset*0=a; charset*=b", b"up", "up"),
        ("text/plain; charset=utf-7", b"+2AA-", "?"),
    ],
)
def test_a_body_becomes_text_whatever_its_character_set(content_type, body, text):
    probe = Probe.model_validate({"name": "front", "http": "http://127.0.0.1:9/"})
    reply = Reply(200, {"content-type": content_type}, body, None)
    assert excerpt_of(reply, probe, [("body",)], [], Sealer())["body"] == text
