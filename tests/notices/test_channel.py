"""What each service is sent. For those that are not self-hosted, the request is caught in this process."""

import email
import email.policy
import json
import logging
import re
import socket

import pytest
import requests
from aiosmtpd.controller import Controller
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from support.channels import TOKEN, webhook
from verifier.model.errors import InputError
from verifier.notices.channel import Channel
from verifier.output.notice import Line, Notice, inert

LOUD = "@everyone <!channel> <@U1> <at>all</at> *b* _i_ ~s~ `c` [a](https://x.test) :fire: &#64;here <b>\n# h ||s||"
FIELD = "$.spec.containers[?(@.name=='web')].env[?(@.name=='LOG_LEVEL')].value"
HOSTED = {
    "slack": "https://hooks.slack.com/services/T00000000/B00000000/aaaaaaaaaaaaaaaaaaaaaaaa",
    "slack blocks": "slack://T00000000/B00000000/aaaaaaaaaaaaaaaaaaaaaaaa?blocks=yes",
    "discord": f"https://discord.com/api/webhooks/{'1' * 18}/{'a' * 64}",
    "discord embeds": f"discord://{'1' * 18}/{'a' * 64}?format=markdown&emojis=yes",
    "teams": "workflows://teams.invalid/0123abcd/signature",
}


def notice(count=1, text=LOUD):
    lines = [Line("opened", "f", f"ConfigMap/{text}{n}", FIELD, text, text) for n in range(count)]
    return Notice("prod", 0, lines[:20], {"opened": count})


@pytest.fixture
def channel(monkeypatch):
    def at(url):
        monkeypatch.setenv("CHANNEL", url)
        return Channel("CHANNEL", "http://127.0.0.1:8080/")

    return at


@pytest.fixture
def caught(monkeypatch):
    payloads = []

    def send(_, request, **options):
        payloads.append(json.loads(request.body))
        answer = requests.Response()
        answer.status_code, answer._content = 200, b"ok"
        return answer

    monkeypatch.setattr(requests.Session, "send", send)
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("nothing may be sent"))
    return payloads


def assert_inert(text):
    assert "LOG_LEVEL" in text.replace("\\", "")
    assert "everyone" in text
    assert not re.search(r"@(?!\\*\.name)|[<*`~|]|\]\\*\(|https://x|:fire|&\\*#|\b_i_\b|# h", text)


@pytest.mark.parametrize("service", HOSTED)
@pytest.mark.parametrize("count", [1, 500])
def test_a_hosted_service_gets_one_message_without_mentions(channel, caught, service, count):
    sender = channel(HOSTED[service])
    assert sender.send(notice(count, LOUD if count == 1 else LOUD[:30]))
    [payload] = caught
    text = json.dumps(payload, ensure_ascii=False)
    assert_inert(text)
    assert "mention" not in text
    assert "http://127.0.0.1:8080/#view=" in text.replace("\\", "")
    assert len(text.replace("\\\\", "\\")) < sender._service.body_maxlen + 700


def test_mattermost(channel):
    with webhook() as hook:
        assert channel(f"mmost://{hook.address}").send(notice())
    assert_inert(hook.messages[0]["text"])


def test_mail(channel):
    mails = []

    class Mailbox:
        async def handle_DATA(self, server, session, envelope):
            mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 OK"

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = Controller(Mailbox(), "127.0.0.1", port, server_hostname="localhost")
    server.start()
    try:
        assert channel(f"mailto://127.0.0.1:{port}?from=a@example.com&to=b@example.com").send(notice())
    finally:
        server.stop()
    assert mails[0]["Subject"] == "prod: 1 finding opened"
    assert_inert(mails[0].get_body().get_content())


@given(st.lists(st.sampled_from([*LOUD.split(" "), *"\\[]()!_&;#a: \n", "__", "&amp;"])).map("".join))
def test_any_text_stays_text_in_markdown(text):
    [inline] = MarkdownIt().enable("strikethrough").parseInline(f"x {inert(text)} x")
    assert [(each.type, each.content) for each in inline.children] == [("text", f"x {inert(text)} x")]


@pytest.mark.parametrize("text", [FIELD, "$.metadata.labels['app.kubernetes.io/name']", "2026-01-01T10:20:30Z"])
def test_ordinary_names_are_not_changed(text):
    assert inert(text) == text


@pytest.mark.parametrize(
    "url", ["", " ", TOKEN, f"nothing://{TOKEN}", f"slack://{TOKEN}", f"json://127.0.0.1/{TOKEN} json://127.0.0.1/b"]
)
def test_a_bad_url_is_refused_and_not_shown(channel, caplog, capfd, url):
    caplog.set_level(1)
    with pytest.raises(InputError, match="CHANNEL") as refused:
        channel(url)
    assert TOKEN not in f"{refused.value.problems}{refused.value.__context__}{caplog.text}{capfd.readouterr()}"


def test_a_failure_is_one_attempt_and_logs_no_url(channel, capfd):
    attempts, handler = [], logging.StreamHandler()
    logging.root.addHandler(handler)
    logging.root.setLevel(1)
    try:
        with webhook() as hook:
            hook.status = lambda sent: attempts.append(sent) or 500
            assert not channel(f"{hook.url}?optional=yes&retry=3").send(notice())
    finally:
        logging.root.removeHandler(handler)
        logging.root.setLevel(logging.WARNING)
    assert len(attempts) == 1
    assert TOKEN not in str(capfd.readouterr())
