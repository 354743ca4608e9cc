import json
import shutil
import sys
from pathlib import Path

import pytest

from support import changes
from support.cli import run
from verifier.testing.contract import DomainContract

ALL = {"formatVersion": 1, "managed": [{"realm": "*", "kinds": ["*"]}]}
HIDDEN, OTHER = "content-5b1f07", "content-93aa2c"


def thing(name="web", kind="OAuth2Client", id=None, **spec):
    return {
        "apiVersion": "tosiam/v1",
        "kind": kind,
        "metadata": {"name": name} | ({"id": id} if id else {}),
        "spec": spec,
    }


def write(root, files, manifest=None):
    (root / "realms").mkdir(parents=True, exist_ok=True)
    for name, content in (files | ({"../tosiam.yaml": manifest} if manifest else {})).items():
        file = root / "realms" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content))
    return root


def policy(tmp_path, kind, **body):
    file = tmp_path / "policy.json"
    header = {"apiVersion": "verifier/v1", "kind": kind, "metadata": {"name": "own", "version": "1.0.0"}}
    file.write_text(json.dumps(header | body))
    return "--policy", file


def found(result):
    return [(each["name"], one["code"]) for each in result.json["resources"] for one in each["findings"]]


@pytest.fixture
def verify(tmp_path):
    def verify(desired, observed, *flags, manifest=ALL, exported=None):
        for side in "do":
            shutil.rmtree(tmp_path / side, ignore_errors=True)
        sides = (
            "--desired",
            write(tmp_path / "d", desired, manifest),
            "--observed",
            write(tmp_path / "o", observed, exported),
        )
        return run("verify", "--domain", "realms", *sides, "--format", "json", *flags)

    return verify


@pytest.fixture
def compare(verify):
    def compare(desired, observed, *flags):
        files = {"a/web.json": thing(**desired), "a/value.txt": HIDDEN + "\n"}
        return verify(files, {"a/web.json": thing(**observed)}, *flags)

    return compare


WEB = {"a/web.yaml": thing()}


class TestContract(DomainContract):
    domain = "realms"

    def arguments(self, folder, desired, observed, secret):
        left, right = (
            {f"a/{name}.json": thing(name, text=text, clientSecret=secret) for name, text in side.items()}
            for side in (desired, observed)
        )
        return {"desired": write(folder / "d", left, ALL), "observed": write(folder / "o", right)}


def test_shipped_policies_pass_their_tests():
    result = run("policy", "test", "--domain", "realms", Path(__file__).parents[3] / "policies/realms")
    assert result.code == 0, result.out


@pytest.mark.parametrize("manifest", [None, {"formatVersion": 2}, {"managed": []}, {"formatVersion": 1, "manged": []}])
def test_a_bad_manifest_is_refused(verify, manifest):
    assert verify(WEB, WEB, manifest=manifest).code == 2


def test_a_newer_export_is_refused(verify):
    assert verify(WEB, WEB, exported={"formatVersion": 2}).json["findings"][0]["code"] == "newer-format"


def test_folders_name_realms_unless_a_path_does(verify):
    desired = {
        "_root/x.yaml": thing(),
        "a__b/deep/er/x.json": thing(),
        "c/realm.yaml": {"path": "/z"},
        "c/x.yml": thing(),
    }
    observed = {"_root/y.json": thing(), "q/realm.yaml": {"path": "/a/b"}, "q/x.yaml": thing(), "z/x.yaml": thing()}
    result = verify(desired, observed)
    assert result.code == 0, result.out
    assert [each["namespace"] for each in result.json["resources"]] == ["/z", "/", "/z", "/a/b"]


@pytest.mark.parametrize(
    ("desired", "observed", "code"),
    [
        ({"aliases": ["x", "y"]}, {"aliases": ["y", "x"], "active": False}, 0),
        ({"active": True}, {"active": True, "aliases": ["x"]}, 0),
        ({"aliases": []}, {"active": True}, 0),
        ({"aliases": []}, {"aliases": ["x"]}, 1),
        ({"active": True}, {"active": False}, 1),
    ],
)
def test_a_realm_manages_only_its_keys(verify, desired, observed, code):
    assert verify({"_root/realm.yaml": desired}, {"_root/realm.yaml": observed}).code == code


@pytest.mark.parametrize("content", ["", "[1]", "kind: X", thing(kind="Script"), thing(), "a: 1\n---\nb: 2"])
def test_a_bad_or_repeated_object_is_refused(verify, content):
    assert verify(WEB | {"a/z.yaml": content}, WEB).code == 2


def test_an_unknown_kind_is_compared(verify):
    result = verify({"a/x.yaml": thing(kind="Novel", n=1)}, {"a/x.yaml": thing(kind="Novel", n=2)})
    assert found(result) == [("web", "changed")]
    assert "Novel" in result.json["warnings"][0]


@pytest.mark.parametrize("kind", ["Script", "ResourceType"])
def test_identity_by_id(verify, kind):
    one, renamed, rival = ({f"a/{n}{id}.yaml": thing(n, kind, id)} for n, id in ("s1", "t1", "s2"))
    assert found(verify(one, renamed)) == [("s", "changed")]
    assert found(verify(one, rival)) == [("s", "conflict"), ("s", "changed")]
    assert found(verify(one, one | rival)) == [("s", "conflict"), ("s (2)", "orphan-live")]


def script(source, code):
    return {"a/s/s.yaml": thing("s", "Script", "1", source=source), f"a/s/{source}": code}


def test_code_is_compared_as_written_and_its_path_is_not(verify, monkeypatch):
    monkeypatch.setenv("HOST", "h")
    code = "go('${env:HOST}', '${env:UNSET_HERE}', '${secret:x}')"
    assert verify(script("one.js", code), script("../two.json", code)).code == 0
    assert found(verify(script("one.js", "${env:HOST}"), script("one.js", "h"))) == [("s", "changed")]


def test_code_outside_the_folder_is_refused(verify):
    inside, outside = script("s.js", HIDDEN), script("../../../../s.js", HIDDEN)
    for result in (verify(outside, inside), verify(inside, outside)):
        assert result.code == 2
        assert HIDDEN not in result.out


def test_missing_code(verify):
    whole, part = script("s.js", "x"), {"a/s.yaml": thing("s", "Script", "1", source="gone.js")}
    assert (verify(part, whole).code, verify(whole, part).code) == (2, 3)


def test_references(compare, monkeypatch):
    monkeypatch.setenv("HOST", "h")
    assert compare({"u": ["${env:HOST}/${env:HOST}/${other}"]}, {"u": ["h/h/${other}"]}).code == 0
    assert compare({"u": "${env:HOST}:${file:value.txt}"}, {"u": f"h:{HIDDEN}"}).code == 0
    assert compare({"u": "h"}, {"u": "${env:HOST}"}).code == 1
    for text in ("${env:HOST}${env:UNSET_HERE}", "${file:gone}", "${file:value.txt}${env:UNSET_HERE}"):
        result = compare({"u": text}, {"u": text})
        assert (result.code, HIDDEN in result.out) == (3, False)


def test_an_unresolved_name_is_neither_missing_nor_an_orphan(verify):
    assert verify({"a/x.yaml": thing("${env:UNSET_HERE}")}, WEB).code == 3


@pytest.mark.parametrize(
    ("desired", "observed"),
    [
        ({"u": "x${file:value.txt}"}, {"u": OTHER}),
        ({"u": ["${file:value.txt}"]}, {"u": ["n", OTHER, HIDDEN]}),
        ({"u": {"v": "${file:value.txt}"}}, {"moved": HIDDEN}),
        ({"u": "${file:value.txt}"}, {"u": 93, "v": {"w": HIDDEN}}),
    ],
)
def test_file_contents_and_their_opposites_are_never_shown(compare, tmp_path, desired, observed):
    drifted = compare(desired, observed)
    excused = compare(desired, observed, *policy(tmp_path, "IgnorePolicy", rules=[{"name": "r", "reason": "r"}]))
    assert (drifted.code, excused.code) == (1, 0)
    assert "content-" not in drifted.out + excused.out


@pytest.mark.parametrize(
    ("supplied", "exported"),
    [(HIDDEN, "${secret:x}"), ("${file:value.txt}", "${secret:x}"), (f"a={HIDDEN};", "a=${secret:x};")],
)
def test_a_supplied_secret_is_write_only_until_accepted(compare, tmp_path, supplied, exported):
    unknown = compare({"u": supplied}, {"u": exported})
    rules = [{"name": "r", "reason": "r", "codes": ["write-only"]}]
    accepted = compare({"u": supplied}, {"u": exported}, *policy(tmp_path, "IgnorePolicy", rules=rules))
    assert (found(unknown), unknown.code, accepted.code) == ([("web", "write-only")], 3, 0)
    assert HIDDEN not in unknown.out + accepted.out


@pytest.mark.parametrize("observed", [{}, {"password": "${secret:y}"}, {"password": OTHER}])
def test_a_placeholder_is_not_managed(compare, observed):
    assert compare({"password": "${secret:x}"}, observed).code == 0


def test_orphans_are_in_the_managed_scope_and_others_are_noted(verify):
    managed = [{"realm": "/a*", "kinds": ["OAuth2*"], "exclude": [{"kind": "*", "name": "tmp-*"}]}]
    others = {"a/1.yaml": thing("tmp-1"), "a/2.yaml": thing("g", "AuthGraph"), "_root/3.yaml": thing("far")}
    result = verify(WEB, WEB | others | {"a__b/4.yaml": thing("stray")}, manifest=ALL | {"managed": managed})
    assert found(result) == [("stray", "orphan-live")]
    assert all(name in json.dumps(result.json["excused"]) for name in ("tmp-1", "AuthGraph", "far"))


def test_exemptions_are_policy(verify, tmp_path):
    exempt = [
        thing("s", "RealmService"),
        thing("g", "Script", "1", **{"global": True}),
        thing("URL", "ResourceType", "2"),
        thing("iPlanetAMWebAgentService", "PolicySet"),
    ]
    observed = WEB | {"b/realm.yaml": {"active": True}} | {f"a/{n}.yaml": each for n, each in enumerate(exempt)}
    assert verify(WEB, observed).code == 0
    corrected = policy(tmp_path, "PolicySet", params={"realms/exemptions": {"serviceKinds": []}})
    assert found(verify(WEB, observed, *corrected)) == [("s", "orphan-live")]


KINDS = ["DataStore", "Script", "Subgraph", "AuthGraph", "Service", "OAuth2Client", "WebAgent", "ResourceType"]
KINDS += ["PolicySet", "Policy"]
NEW = {f"a/{kind}.yaml": thing(kind, kind, "1") for kind in KINDS}
NEW |= {f"{name}/realm.yaml": {"active": True} for name in ("a__b", "z", "_root")}
OLD = {f"a/{kind}.yaml": thing(f"old-{kind}", kind, "2") for kind in ("Script", "AuthGraph", "Policy")}
ORDER = ["/", "/z", "/a/b", *KINDS, "old-Policy", "old-AuthGraph", "old-Script"]


def test_findings_follow_dependency_order(verify, tmp_path):
    assert [name for name, _ in found(verify(NEW, OLD))] == ORDER
    corrected = policy(tmp_path, "PolicySet", params={"realms/kinds": {"order": ["Policy"]}})
    assert found(verify(NEW, OLD, *corrected))[0][0] == "Policy"


@pytest.mark.parametrize(
    ("server", "code"), [("2.10.3", 0), ("2.9", 0), ("2.8", 2), ("2.11", 2), ("1.10", 2), (None, 0)]
)
def test_the_version_rule(verify, server, code):
    exported = {"formatVersion": 1, "serverVersion": server}
    assert verify(WEB, WEB, manifest=ALL | {"toolVersion": "2.10"}, exported=exported).code == code


def project(tmp_path, desired, observed, **target):
    write(tmp_path / "d", desired, ALL)
    write(tmp_path / "o", observed)
    copy = "import shutil, sys; shutil.copytree('o', sys.argv[1], dirs_exist_ok=True)"
    usual = {"command": [sys.executable, "-c", copy, "{dir}"], "idCommand": ["echo", "idp-1"], "id": "idp-1"}
    environment = {"domain": "realms", "tenant": "t", "desired": {"paths": ["d"]}, "target": usual | target}
    content = {"apiVersion": "verifier/v1", "kind": "Project", "ledger": "l.db", "environments": {"e": environment}}
    (tmp_path / "verifier.yaml").write_text(json.dumps(content))
    return "--project", tmp_path / "verifier.yaml"


@pytest.mark.parametrize(
    ("target", "code"),
    [({}, 0), ({"id": "idp-2"}, 2), ({"command": ["false", "{dir}"]}, 3), ({"command": ["true", "{dir}"]}, 3)],
)
def test_an_export_command(tmp_path, target, code):
    result = run("verify", "e", *project(tmp_path, WEB, WEB, **target))
    assert result.code == code, result.out + result.err


def test_a_plan_follows_dependency_order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run(
        "change",
        "plan",
        "e",
        *project(tmp_path, NEW, OLD),
        "--intent",
        "test",
        "--output",
        "p.json",
        "--format",
        "json",
    )
    names = [each["resource"] for each in result.json["changes"]]
    assert all(name.endswith(end) for name, end in zip(names, ORDER, strict=True)), names


def test_the_gate_admits_a_live_report(tmp_path):
    desired = {"a/x.yaml": thing(u=["${file:v.txt}", "n"]), "a/v.txt": HIDDEN}
    flags = project(tmp_path, desired, {"a/x.yaml": thing(u=[HIDDEN, "n"])})
    (tmp_path / "report.json").write_text(run("verify", "e", *flags, "--format", "json").out)
    result = run("gate", "--environment", "e", *flags, tmp_path / "report.json")
    assert result.code == 0, result.out + result.err


def test_a_snapshot_holds_no_file_contents(tmp_path):
    desired = {"a/x.yaml": thing(u="${file:v.txt}"), "a/v.txt": HIDDEN}
    result = run("observe", "e", *project(tmp_path, desired, {"a/x.yaml": thing(u=OTHER)}), "-o", tmp_path / "s.json")
    assert result.code == 0, result.err
    assert "content-" not in (tmp_path / "s.json").read_text()


def test_an_unresolved_scope_is_unknown(verify):
    assert verify(WEB, WEB, manifest=ALL | {"managed": [{"realm": "${env:UNSET_HERE}"}]}).code == 3


@pytest.mark.parametrize(
    ("desired", "observed"),
    [
        ({"a": "${file:value.txt}"}, {"b": f"Bearer {HIDDEN}"}),
        ({"a": "Bearer ${file:value.txt}"}, {"b": HIDDEN}),
        ({"a": "${file:value.txt}", "b": f"x {HIDDEN}"}, {"a": HIDDEN, "b": OTHER}),
        ({"a": {"b": "${file:value.txt}"}}, {"a": [OTHER]}),
    ],
)
def test_file_content_is_hidden_in_other_text_and_other_shapes(compare, desired, observed):
    report = compare(desired, observed).json
    assert "drift" in [each["verdict"] for each in report["resources"]]
    assert HIDDEN not in json.dumps(report)
    assert OTHER not in json.dumps(report)


def test_equal_text_that_quotes_a_file_converges(compare):
    assert found(compare({"a": "${file:value.txt}", "b": f"x {HIDDEN}"}, {"a": HIDDEN, "b": f"x {HIDDEN}"})) == []


@pytest.mark.parametrize("exported", ["${secret:x}", OTHER])
def test_a_secret_that_is_only_on_the_server_was_added(compare, exported):
    assert found(compare({}, {"clientSecret": exported})) == [("web", "added")]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_is_no_part_of_a_file(tmp_path, encoding):
    desired = write(tmp_path / "d", {"a/web.json": thing(u="${file:u.txt}"), **script("s.js", "")}, ALL)
    observed = write(tmp_path / "o", {"a/web.json": thing(u=HIDDEN), **script("s.js", "go()")})
    (desired / "u.txt").write_text(HIDDEN + "\n", encoding=encoding)
    (desired / "realms/a/s/s.js").write_text("go()", encoding=encoding)
    assert run("verify", "--domain", "realms", "--desired", desired, "--observed", observed).code == 0


@pytest.mark.parametrize(
    ("says", "code"),
    [({"truncated": True}, 3), ({"pagedResultsCookie": "AA"}, 3), ({"total": 2}, 3), ({"total": 1, "next": None}, 0)],
)
def test_an_export_that_says_it_is_partial_rules_out_no_orphan(verify, says, code):
    assert verify(WEB, WEB, exported={"formatVersion": 1, **says}).code == code


@pytest.mark.parametrize(
    ("managed", "code"),
    [
        ({"realm": "/custmoers"}, 3),
        ({"realm": "*", "kinds": ["OAuthClient"]}, 3),
        ({"realm": "*", "kinds": []}, 2),
        ({"realm": "*", "exclude": [{}]}, 2),
        ({"realm": "*", "kinds": ["AuthGraph"]}, 0),
    ],
)
def test_a_slip_in_the_managed_scope_hides_no_orphan(verify, managed, code):
    desired = {"customers/web.yaml": thing()}
    observed = desired | {"customers/stray.yaml": thing("stray")}
    assert verify(desired, observed, manifest=ALL | {"managed": [managed]}).code == code


def test_init_and_a_run_whose_command_reads_the_sources(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    project(tmp_path, WEB, {})
    target = json.loads((tmp_path / "verifier.yaml").read_text())["environments"]["e"]["target"]
    (tmp_path / "verifier.yaml").unlink()
    flags = [f"--target={key}={json.dumps(target[key])}" for key in ("command", "idCommand")]
    made = run("init", "e", "--domain", "realms", "--desired", "d", *flags)
    assert made.code == 0 and "id: idp-1" in made.out, made.err
    changes.prepare("e")
    assert "create" in dict(changes.changed(changes.approved("first")))
    assert "has no single file" in run("change", "run", "first", "--", "cat", "{render}").out
    result = run("change", "run", "first", "--", "cp", "-R", "d/realms", "o")
    assert result.code == 0 and "verified server idp-1" in result.out, result.out + result.err
    assert "has no rollback" in run("change", "rollback", "-o", "back.json").out
