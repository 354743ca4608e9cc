import base64
import gzip
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.faulty_server import TOKEN, certificate, serving, tunnel_to, write_kubeconfig
from support.programs import require
from verifier.plugin import InputError
from verifier_kubernetes.live import client as transport
from verifier_kubernetes.live import kubeconfig
from verifier_kubernetes.live.client import ApiError, Client
from verifier_kubernetes.live.connection import proxy_from_environment

EXEC_VERSION = "client.authentication.k8s.io/v1"


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setattr(transport, "LONGEST_PAUSE_SECONDS", 0)
    with serving(lambda request: request.reply(), certificate(tmp_path, "ca")) as running:
        yield running


@pytest.fixture
def connect(server, tmp_path):
    def connect(user=None, cluster=()):
        cluster = {"server": server.url, "certificate-authority": "ca.crt", **dict(cluster)}
        return Client(write_kubeconfig(tmp_path / "config", cluster, user or {"token": TOKEN}), tmp_path)

    return connect


def in_turn(*replies):
    remaining = list(replies)
    return lambda request: request.reply(*(remaining.pop(0) if len(remaining) > 1 else remaining[0]))


def page(name, token=""):
    return 200, {"apiVersion": "v1", "kind": "PodList", "metadata": {"continue": token}, "items": [{"name": name}]}


def plugin(code, **settings):
    usual = {"apiVersion": EXEC_VERSION, "interactiveMode": "Never", "command": sys.executable, "args": ["-c", code]}
    return {"exec": usual | settings}


def printing(**status):
    return f"print({json.dumps({'apiVersion': EXEC_VERSION, 'kind': 'ExecCredential', 'status': status})!r})"


def failure(call, *arguments, kind=ApiError):
    with pytest.raises(kind) as caught:
        call(*arguments)
    assert TOKEN not in repr(caught.value)
    return caught.value


def test_pages_of_the_real_server_are_joined_and_typed(cluster, tmp_path):
    client = Client({"kubeconfig": str(cluster.kubeconfig), "context": "lab"}, tmp_path)
    query = {"limit": 7, "labelSelector": "kubernetes.io/bootstrapping=rbac-defaults"}
    path = "/apis/rbac.authorization.k8s.io/v1/clusterroles"
    expected = [
        item["metadata"]["name"] for item in cluster.request(f"{path}?labelSelector={query['labelSelector']}")["items"]
    ]
    with ThreadPoolExecutor(4) as pool:
        for roles in pool.map(lambda _: client.list(path, query), range(4)):
            assert [role["metadata"]["name"] for role in roles] == expected
            assert {(role["apiVersion"], role["kind"]) for role in roles} == {
                ("rbac.authorization.k8s.io/v1", "ClusterRole")
            }
    assert len(expected) > 7
    assert failure(client.get, "/api/v1/namespaces/none-such").status == 404


def test_the_real_server_takes_a_plugins_certificate_and_an_impersonation(cluster, tmp_path):
    config = json.loads(cluster.kubeconfig_for("by-plugin").read_text())
    pem = {key: base64.b64decode(value).decode() for key, value in config["users"][0]["user"].items()}
    by_plugin = plugin(
        printing(clientCertificateData=pem["client-certificate-data"], clientKeyData=pem["client-key-data"])
    )
    admin = json.loads(cluster.kubeconfig.read_text())["users"][0]["user"]
    for name, user in {"by-plugin": by_plugin, "auditor": admin | {"as": "auditor", "as-groups": ["a", "b"]}}.items():
        client = Client(write_kubeconfig(tmp_path / "config", config["clusters"][0]["cluster"], user), tmp_path)
        assert client.review_self()["status"]["userInfo"]["username"] == name
        assert failure(client.list, "/api/v1/secrets").status == 403


def test_gzip_is_asked_for_and_one_connection_serves(server, connect):
    server.answer = in_turn((200, gzip.compress(b'{"a": 1}'), {"Content-Encoding": "gzip"}))
    client = connect()
    assert [client.get("/x?hash=1", {"b": "c d"}) for _ in range(3)] == [{"a": 1}] * 3
    assert len({(path, headers["Accept-Encoding"], peer) for _, path, headers, peer in server.seen}) == 1
    assert (server.seen[0][1], server.seen[0][2]["Accept-Encoding"]) == ("/x?hash=1&b=c+d", "gzip")


def test_throttling_is_waited_out_but_not_for_ever(server, connect):
    server.answer = in_turn(
        (429, {}, {"Retry-After": "1"}), (429, {}, {"Retry-After": "soon"}), (200, {"a": 1}), (429,)
    )
    client = connect()
    assert client.get("/x") == {"a": 1}
    assert failure(client.get, "/x").status == 429
    assert len(server.seen) == 3 + transport.THROTTLED_ATTEMPTS


def test_an_expired_list_starts_again_and_at_last_comes_in_one_piece(server, connect):
    server.answer = in_turn(page("old", "1"), (410,), page("old", "1"), (410,), page("new"))
    assert connect().list("/pods") == [{"apiVersion": "v1", "kind": "Pod", "name": "new"}]
    assert server.seen[-1][1] == "/pods"


@pytest.mark.parametrize(
    "second",
    [
        (*page("b"), (), 5),
        (200, b'{"items": ['),
        (200, b"<html>"),
        (200, b'{"items": [{"a": NaN}]}'),
        (200, {"kind": "Status"}),
        (200, {"items": [1]}),
        (200, {"kind": "PodList", "metadata": {"remainingItemCount": 3}, "items": []}),
        (200, b"no gzip", {"Content-Encoding": "gzip"}),
        (503, TOKEN.encode()),
        (400, {"kind": "Status", "message": f"bad {TOKEN}\x1b[2J"}),
        page("b", "1"),
    ],
)
def test_a_part_of_a_list_is_never_returned(server, connect, second):
    server.answer = in_turn(page("a", "1"), second)
    assert str(failure(connect().list, "/pods")).isprintable()


def test_an_empty_list_may_leave_out_its_items(server, connect):
    server.answer = in_turn((200, {"kind": "PodList", "metadata": {}}))
    assert connect().list("/pods") == []


def test_a_connection_that_is_cut_once_is_tried_again(server, connect):
    server.answer = in_turn((*page("cut"), (), 5), page("whole"))
    assert [item["name"] for item in connect().list("/pods")] == ["whole"]


def test_a_redirect_is_not_followed(server, connect):
    server.answer = in_turn((302, {}, {"Location": f"{server.url}/elsewhere"}), (200,))
    assert failure(connect().get, "/x").status == 302
    assert len(server.seen) == 1


def test_one_hanging_api_spares_the_rest_and_a_dead_server_is_asked_no_more(server, connect, monkeypatch):
    monkeypatch.setattr(transport, "SILENCE_SECONDS", 0.7)
    server.answer = lambda request: server.stopped.wait() if request.path == "/hangs" else request.reply()
    client = connect()
    assert "in time" in str(failure(client.get, "/hangs"))
    assert client.get("/x") == {}
    server.answer = lambda request: request.reply(cut=1)
    assert failure(client.get, "/x").status is None
    server.seen.clear()
    server.answer = in_turn((200,))
    assert failure(client.get, "/y").status is None
    assert not server.seen
    client.start_over()
    assert client.get("/y") == {}


def test_an_untrusted_server_gets_no_request(server, connect, tmp_path):
    certificate(tmp_path, "other")
    for cluster in ({"certificate-authority": "other.crt"}, {"tls-server-name": "other.test"}):
        assert "does not trust" in str(failure(connect(cluster=cluster).get, "/x"))
    assert not server.seen
    assert connect(cluster={"tls-server-name": "api.test"}).get("/x") == {}


def test_a_plugin_runs_once_and_the_kubeconfig_stays(server, connect, tmp_path):
    runs = tmp_path / "runs"
    client = connect(plugin(f"open({str(runs)!r}, 'a').write('x'); {printing(token=TOKEN)}"))
    before = (tmp_path / "config").read_bytes()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(client.get, ["/x"] * 4))
    assert {headers["Authorization"] for _, _, headers, _ in server.seen} == {f"Bearer {TOKEN}"}
    assert (runs.read_text(), (tmp_path / "config").read_bytes()) == ("x", before)


def test_a_plugin_runs_again_only_after_an_expiry_or_a_rejection(server, connect, tmp_path):
    runs = tmp_path / "runs"

    def counting(expiry):
        return plugin(f"open({str(runs)!r}, 'a').write('x'); {printing(token=TOKEN, expirationTimestamp=expiry)}")

    lasting = counting("2999-01-01T00:00:00Z")
    assert [connect(lasting).get("/x") for _ in range(2)] == [{}, {}]
    assert runs.read_text() == "x"
    server.answer = in_turn((401,), (200,))
    assert failure(connect(lasting).get, "/x").status == 401
    assert runs.read_text() == "xx"
    client = connect(counting("2001-01-01T00:00:00Z"))
    assert [client.get("/x"), client.get("/x"), runs.read_text()] == [{}, {}, "xxxx"]


def test_a_plugin_is_told_what_kubectl_tells_it(server, connect, tmp_path):
    require("kubectl")
    script = tmp_path / "bin" / "login"
    script.parent.mkdir()
    answer = {"apiVersion": f"{EXEC_VERSION}beta1", "kind": "ExecCredential", "status": {"token": TOKEN}}
    script.write_text(f'#!/bin/sh\necho "$KUBERNETES_EXEC_INFO" > "$TOLD"\necho \'{json.dumps(answer)}\'\n')
    script.chmod(0o700)
    told = tmp_path / "told"
    settings = {"apiVersion": answer["apiVersion"], "command": "bin/login", "provideClusterInfo": True}
    extensions = [{"name": "client.authentication.k8s.io/exec", "extension": {"audience": "lab"}}]
    user = {"exec": settings | {"env": [{"name": "TOLD", "value": str(told)}]}}
    connect(user, {"extensions": extensions, "tls-server-name": "api.test"}).get("/x")
    ours = json.loads(told.read_text())
    told.unlink()
    kubectl = ["kubectl", f"--kubeconfig={tmp_path / 'config'}", f"--cache-dir={tmp_path}", "get", "--raw=/x"]
    subprocess.run(kubectl, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    assert ours == json.loads(told.read_text())


@pytest.mark.parametrize(("mode", "heard"), [("Never", ""), ("IfAvailable", "1234"), ("Always", "1234")])
def test_a_plugin_has_the_terminal_as_its_mode_says(server, connect, tmp_path, mode, heard):
    asking = "import sys; print('Code?', file=sys.stderr); open('heard', 'w').write(sys.stdin.readline().strip())"
    connect(plugin(f"{asking}; {printing(token=TOKEN)}", interactiveMode=mode))
    code = (
        "import pathlib; from verifier_kubernetes.live.client import Client\n"
        "Client({'kubeconfig': 'config', 'context': 'lab'}, pathlib.Path()).get('/x')"
    )
    keyboard, terminal = os.openpty()
    with open(keyboard, "r+b", buffering=0) as screen, open(terminal) as given:
        screen.write(b"1234\n")
        streams = {"stdin": given, "stderr": given, "stdout": subprocess.PIPE}
        subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True, **streams)
        assert b"Code?" in screen.read(4096)
    assert (tmp_path / "heard").read_text() == heard


def test_a_plugins_message_reaches_a_log_without_credentials(connect, capfd):
    prompt = "Open https://login.test/device?request=0123456789-0123456789 and enter AB12-CD34"
    said = f"{prompt}\nsent {TOKEN}\n-----BEGIN PRIVATE KEY-----\nab/cd\n-----END PRIVATE KEY-----\nLog in again."
    assert "exited with 1" in str(failure(connect(plugin(f"exit({said!r})")).get, "/x", kind=InputError))
    shown = capfd.readouterr().err
    assert prompt in shown and "Log in again." in shown
    assert TOKEN not in shown and "ab/cd" not in shown


@pytest.mark.parametrize(("content", "sent"), [(None, "written"), ("", "written"), ("rotated\n", "rotated")])
def test_the_token_serves_while_its_file_gives_none(server, connect, tmp_path, content, sent):
    if content is not None:
        (tmp_path / "token").write_text(content)
    connect({"token": "written", "tokenFile": "token"}).get("/x")
    assert server.seen[0][2]["Authorization"] == f"Bearer {sent}"


@pytest.mark.parametrize(
    "user",
    [
        plugin(f"import sys; sys.exit({TOKEN!r})"),
        plugin(f"print({TOKEN!r})"),
        plugin(printing()),
        plugin(printing(token="")),
        plugin(printing(clientCertificateData=TOKEN)),
        plugin(printing(token=TOKEN, expirationTimestamp=TOKEN)),
        plugin(printing(token=TOKEN), apiVersion=f"{EXEC_VERSION}beta1"),
        plugin(printing(token=TOKEN), interactiveMode=None),
        plugin(printing(token=TOKEN), interactiveMode="Always"),
        plugin(printing(token=TOKEN), env=[{"value": TOKEN}]),
        plugin(TOKEN, command="./not-installed"),
        {"exec": {}},
        {"token": f"{TOKEN}\nmore"},
        {"token": [TOKEN]},
        {"tokenFile": "absent"},
        {"auth-provider": {"name": "gcp", "config": {"access-token": TOKEN}}},
    ],
)
def test_without_its_credential_nothing_is_sent(server, connect, user, capfd, caplog):
    failure(connect(user).get, "/x", kind=InputError)
    assert not server.seen
    assert TOKEN not in "".join(capfd.readouterr()) + caplog.text


def test_a_pod_uses_its_own_account_and_follows_a_rotated_token(server, tmp_path, monkeypatch):
    monkeypatch.setattr(kubeconfig, "SERVICE_ACCOUNT", tmp_path)
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
    monkeypatch.setenv("KUBERNETES_SERVICE_PORT", str(server.server_port))
    assert "no Pod" in str(failure(Client, {"inCluster": True}, tmp_path, kind=InputError))
    token = tmp_path / "token"
    server.answer = lambda request: request.reply(
        200 if request.headers["Authorization"][7:] == token.read_text() else 401
    )
    token.write_text("first")
    client = Client({"inCluster": True}, tmp_path)
    assert client.get("/x") == {}
    token.write_text("second")
    assert client.get("/x") == {}
    server.answer = in_turn((401,))
    assert failure(client.get, "/x").status == 401


def test_a_proxy_is_used_and_never_sees_the_token(server, connect):
    with serving(tunnel_to(server)) as proxy:
        assert connect(cluster={"proxy-url": proxy.url.replace("//", "//me:p%40ss@")}).get("/x") == {}
    [(method, _, headers, _)] = proxy.seen
    assert (method, headers["Proxy-Authorization"], headers["Authorization"]) == ("CONNECT", "Basic bWU6cEBzcw==", None)


@pytest.mark.parametrize("settings", [{}, {"tls-server-name": "api.test"}])
def test_a_proxy_with_tls_is_trusted_by_the_clusters_authority(server, connect, tmp_path, settings):
    with serving(tunnel_to(server), tmp_path / "ca.crt") as proxy:
        assert connect(cluster=settings | {"proxy-url": proxy.url}).get("/x") == {}
    with serving(tunnel_to(server), certificate(tmp_path, "other")) as stranger:
        assert "proxy" in str(failure(connect(cluster=settings | {"proxy-url": stranger.url}).get, "/x"))
    assert (len(proxy.seen), stranger.seen) == (1, [])


@pytest.mark.parametrize(
    ("host", "proxied"),
    [("a.test", True), ("a.inner.test", False), ("winner.test", True), ("192.0.2.7", False), ("127.0.0.1:1", False)],
)
def test_which_hosts_the_environment_sends_through_a_proxy(monkeypatch, host, proxied):
    monkeypatch.setenv("HTTPS_PROXY", "http://proxy.test")
    monkeypatch.setenv("NO_PROXY", "inner.test, 192.0.2.0/24")
    assert bool(proxy_from_environment(f"https://{host}")) == proxied


def test_no_credential_travels_without_tls(connect):
    with serving(in_turn((200,))) as plain:
        connect(cluster={"server": plain.url}).get("/x")
    assert plain.seen[0][2]["Authorization"] is None


def test_the_named_kubeconfig_comes_before_the_variable_and_that_before_the_default(tmp_path, monkeypatch):
    (tmp_path / ".kube").mkdir()
    for name, file in {"default": ".kube/config", "first": "a", "second": "b"}.items():
        write_kubeconfig(tmp_path / file, {"server": f"https://{name}.test"}, {})
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("KUBECONFIG", os.pathsep.join(str(tmp_path / name) for name in ("absent", "a", "b")))
    assert Client({"context": "lab", "kubeconfig": "b"}, tmp_path).address["server"] == "https://second.test"
    assert Client({"context": "lab"}, tmp_path).address["server"] == "https://first.test"
    assert "no kubeconfig" in str(failure(Client, {"context": "lab", "kubeconfig": "c"}, tmp_path, kind=InputError))
    monkeypatch.delenv("KUBECONFIG")
    assert Client({"context": "lab"}, tmp_path).address["server"] == "https://default.test"


@pytest.mark.parametrize("context", [None, "", "other"])
def test_the_active_context_is_never_used(tmp_path, context):
    target = write_kubeconfig(tmp_path / "config", {"server": "https://a.test"}, {}) | {"context": context}
    assert "one of: lab" in failure(Client, target, tmp_path, kind=InputError).problems[0].next_step


@pytest.mark.parametrize(
    "text", [f"users: [{{token: {TOKEN}", TOKEN, f"contexts: {TOKEN}", "contexts: [{name: lab}]", ""]
)
def test_a_broken_kubeconfig_is_refused_unquoted(tmp_path, text):
    (tmp_path / "config").write_text(text)
    error = failure(Client, {"kubeconfig": "config", "context": "lab"}, tmp_path, kind=InputError)
    assert error.problems[0].file.endswith("config")


def test_an_answer_is_bounded_after_decompression(server, connect, monkeypatch):
    monkeypatch.setattr(transport, "MAX_ANSWER_BYTES", 2**20)
    server.answer = in_turn((200, gzip.compress(b" " * 2**21 + b"{}"), {"Content-Encoding": "gzip"}))
    assert "limit of 1 MiB" in failure(connect().get, "/version").message


@pytest.mark.parametrize(("status", "attempts"), [(500, 3), (503, 3), (501, 1), (403, 1)])
def test_a_passing_fault_is_tried_again(server, connect, status, attempts):
    server.answer = in_turn((status,))
    assert (failure(connect().get, "/x").status, len(server.seen)) == (status, attempts)
    server.answer = in_turn(*[(status,)] * (attempts - 1), (200, {"a": 1}))
    assert connect().get("/x") == {"a": 1}


def test_a_server_that_stays_too_busy_is_waited_for_once(server, connect):
    client, server.answer = connect(), in_turn((429,))
    assert {failure(client.get, f"/{number}").status for number in range(10)} == {429}
    assert len(server.seen) == transport.THROTTLED_ATTEMPTS + 9
    server.answer = in_turn((200, {}), (429,), (200, {"a": 1}))
    assert (client.get("/x"), client.get("/x")) == ({}, {"a": 1})
