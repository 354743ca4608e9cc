"""The real command, through restarts of the API server, of PostgreSQL and of itself.

Messages come in order, so a repeated one would show in place of the next that is expected.
"""

import base64
import json
import re
from pathlib import Path

import psycopg

from support.channels import TOKEN, webhook
from support.control_plane import PROGRAMS, ControlPlane
from support.monitors import eventually
from support.objects import config_map, manifest
from support.programs import require
from support.servers import ask, serve_command

SECRET = "planted-secret-51c2e8"


def test_nothing_is_lost_or_repeated(tmp_path, monkeypatch, postgres):
    require(*PROGRAMS)
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    with ControlPlane(tmp_path / "cluster", controllers=False) as cluster, webhook() as hook:
        monkeypatch.setenv("DRIFT", hook.url)

        def declare(file, version):
            objects = [config_map(version=version, a="1", b="1"), manifest("Secret", stringData={"key": "declared-1"})]
            Path(file).write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}))

        def patch(plural, **data):
            cluster.request(f"/api/v1/namespaces/shop/{plural}/web?fieldManager=alice", {"data": data}, "PATCH")

        def assert_told(event, key):
            title, text = hook.next()
            assert title.endswith(f"1 finding {event}") and f"/shop/web $.data.{key}:" in text, (title, text)
            assert event == "closed" or "written by alice" in text

        def is_at_rest(port):
            """A message counts as sent once that is stored, and is in flight until then."""
            text = ask(port, "/metrics").text
            figures = dict(re.findall(r"^verifier_notifications?_(\w+)\S* (\d+)", text, re.MULTILINE))
            return (figures["sent_total"], figures["state_failing"]) == (str(len(hook.messages)), "0")

        cluster.request("/api/v1/namespaces", {"metadata": {"name": "shop"}})
        declare("desired.json", "1")
        cluster.kubectl("apply", "--server-side", "-f", "desired.json")
        target = {"kubeconfig": str(cluster.kubeconfig), "context": "lab"}
        project = {"apiVersion": "verifier/v1", "kind": "Project", "notify": [{"urlVariable": "DRIFT"}]}
        project |= {"environments": {"prod": {"desired": {"paths": ["desired.json"]}, "target": target}}}
        Path("verifier.yaml").write_text(json.dumps(project | {"ledger": (ledger := postgres.new_database())}))

        with serve_command() as (process, port):
            # The cluster runs ahead of the files, and only the hand edit in between is told.
            declare(tmp_path / "next.json", "2")
            cluster.kubectl("apply", "--server-side", "-f", tmp_path / "next.json")
            patch("secrets", key=base64.b64encode(SECRET.encode()).decode())
            assert_told("opened", "key")
            (tmp_path / "next.json").replace("desired.json")
            eventually(lambda: "$.data.version" not in ask(port, "/api/v1/environments/prod").text)

            postgres.crash()
            try:
                patch("configmaps", a="2")
                assert_told("opened", "a")
            finally:
                postgres.start()
            cluster.kill_api_server()
            cluster.restart_api_server()
            patch("configmaps", a="1")
            while hook.next()[0] == "prod: unknown":  # A slow machine takes long enough for that.
                pass
            assert hook.messages[-1]["title"].endswith("1 finding closed")
            eventually(lambda: is_at_rest(port))
            process.kill()
            log = process.stdout.read()

        patch("configmaps", b="2")
        monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "another machine"))
        with serve_command() as (process, port):
            assert_told("opened", "b")
            process.terminate()
            assert process.wait(30) == 0
            log += process.stdout.read()
        assert not hook.unread

    with psycopg.connect(ledger) as connection:
        stored = str(connection.execute("SELECT * FROM verifier_told").fetchall())
    assert "$.data.key" in stored
    for text in (log, stored, str(hook.messages)):
        assert not any(each in text for each in (TOKEN, SECRET, base64.b64encode(SECRET.encode()).decode()))
