"""A credential is sealed at load: compared as before, and absent from all that is shown or stored."""

import base64
import hashlib
import json
import stat
from pathlib import Path

import pytest

import verifier
from support.cli import run
from support.objects import manifest
from verifier.gates.evidence import open_evidence

WORD, OTHER = "amber-falcon-7713", "cobalt-otter-2209"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def settings(name="web", **data):
    return manifest("ConfigMap", name, data=data)


def secret(**data):
    return manifest("Secret", data={key: base64.b64encode(value.encode()).decode() for key, value in data.items()})


def served(objects):
    return [each | {"metadata": each["metadata"] | {"uid": "1", "resourceVersion": "1"}} for each in objects]


def verify(desired, observed, *policies, **options):
    return verifier.verify(desired=desired, observed=served(observed), complete=True, policies=policies, **options)


def files(desired, observed):
    Path("desired.json").write_text(json.dumps(desired))
    Path("observed.json").write_text(json.dumps(served(observed)))
    return "--desired", "desired.json", "--observed", "observed.json", "--complete"


def sides(report):
    return [(each.desired, each.observed) for each in report.all_findings()]


def policy(kind, **body):
    return {
        "apiVersion": "verifier/v1",
        "kind": kind,
        "metadata": {"name": f"own/{kind.lower()}", "version": "1.0.0"},
    } | body


def check(expect):
    return policy("Predicate", checks=[{"name": "it", "expect": expect, "otherwise": "drift", "message": "No"}])


@pytest.mark.parametrize("form", [lambda word: {"password": word}, lambda word: {"url": f"amqp://a:{word}@queue/"}])
def test_it_is_compared_replayed_and_kept_out_of_digests(form):
    reports = [verify([settings(**form(word))], [settings(**form(word))]) for word in (WORD, OTHER)]
    assert [each.verdict.value for each in reports] == ["converged", "converged"]
    assert (reports[0].desired, reports[0].observation) == (reports[1].desired, reports[1].observation)

    result = run("verify", *files([settings(**form(WORD))], [settings(**form(OTHER))]), "--bundle", "bundle.json")
    written = result.out + result.err + Path("bundle.json").read_text()
    assert result.code == 1 and WORD not in written and OTHER not in written
    assert open_evidence("bundle.json").replay().differences == []


def test_the_readable_part_of_a_text_is_in_the_digest():
    texts = (f"workers {count}\npassword {WORD}\n" for count in (1, 2))
    assert len({verify([settings(conf=text)], [settings()]).desired["digest"] for text in texts}) == 2


@pytest.mark.parametrize("copy", [WORD, f"x{WORD}y", base64.b64encode(WORD.encode()).decode()])
@pytest.mark.parametrize("held", [WORD, WORD + "\n", f"redis://:{WORD}@cache"])
def test_a_copy_of_a_secret_is_sealed(held, copy):
    report = verify([settings(note="a")], [settings(note=f"join {copy}"), secret(any=held)])
    assert report.verdict.value == "drift" and copy[1:-2] not in str(sides(report))


def test_a_copy_of_a_credential_is_sealed():
    word = "Rk2pLm9Qx4"
    report = verify([settings(note="a")], [settings(note=word), settings("other", password=word)])
    assert sides(report) == [("(masked)", "(masked)")]


def test_what_a_secret_shares_with_the_open_parts_stays_readable():
    held = secret(user="postgres", on="true", port="5432", name="web", host="shop-db")
    data = {"image": "postgres:16", "on": "true", "port": "5432", "host": "shop-db"}
    others = [held, settings("shop-db")]
    report = verify([settings(**dict.fromkeys(data, "")), *others], [settings(**data), *others])
    assert [observed for _, observed in sides(report)] == list(data.values())


def test_what_replaced_a_credential_is_not_stored():
    desired, observed = [settings(conf=f"a\njoin {WORD}\n"), secret(any=WORD)], [settings(conf=f"a\njoin {OTHER}\n")]
    assert run("verify", *files(desired, observed), "--bundle", "bundle.json").code == 1
    assert OTHER not in Path("bundle.json").read_text()


def test_the_checksum_of_a_secret_is_not_stored():
    checksum = hashlib.sha256(WORD.encode()).hexdigest()
    objects = [manifest("ConfigMap", metadata={"annotations": {"checksum/login": checksum, "rollme": checksum}})]
    assert run("verify", *files(objects, objects), "--bundle", "bundle.json").code == 0
    assert checksum[:16] not in Path("bundle.json").read_text()


@pytest.mark.parametrize("slip", [{"apiVersion": "core/v1"}, {"kind": "secret"}, {"kind": "Secrte"}])
def test_a_misspelt_secret_is_sealed(slip):
    run("verify", *files([manifest("Secret", stringData={"a": WORD}) | slip], [settings()]), "--bundle", "bundle.json")
    assert WORD not in Path("bundle.json").read_text()


def test_a_default_that_is_named_like_a_credential_is_no_drift():
    fields = {"secretKey": {"type": "string", "default": "login"}, "size": {"type": "integer"}}
    schema = {"type": "object", "properties": {"spec": {"type": "object", "properties": fields}}}
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    spec = {
        "group": "a.example",
        "scope": "Namespaced",
        "names": {"kind": "Box", "plural": "boxes"},
        "versions": [version],
    }
    crd = manifest("CustomResourceDefinition", "boxes.a.example", "apiextensions.k8s.io/v1", spec=spec)

    def verdict(declared, live):
        boxes = [manifest("Box", api_version="a.example/v1", spec={"size": 1} | each) for each in (declared, live)]
        return verify(boxes[:1], [boxes[1], crd]).verdict.value

    assert verdict({}, {"secretKey": "login"}) == verdict({"secretKey": "login"}, {"secretKey": "login"}) == "converged"
    assert verdict({}, {"secretKey": WORD}) == verdict({"secretKey": WORD}, {"secretKey": "login"}) == "drift"


def test_a_wrapped_file_that_holds_a_credential_is_no_drift():
    content = f"{'a' * 80}\npassword={WORD}".encode()
    wrapped, whole = (
        manifest("ConfigMap", binaryData={"a": f(content).decode()}) for f in (base64.encodebytes, base64.b64encode)
    )
    assert verify([wrapped], [whole]).verdict.value == "converged"


@pytest.mark.parametrize(
    ("desired", "observed", "shown"),
    [
        ("a\nb\nc\nd\n", "a\nb\nX\nd\n", ("(lines 1 to 2 are as declared)\n{}\n(line 4 is as declared)\n", "c", "X")),
        ("a\nb\nc\n", "X\na\nb\nc\n", ("{}(lines 1 to 3 are as declared)\n", "", "X\n")),
        ("a\n}\nb\n}\n", "a\n}\n", ("(lines 1 to 2 are as declared)\n{}", "b\n}\n", "")),
        ("a\nb\n", "a\nb", ("(lines 1 to 2 are as declared){}", "\n", "")),
        (f"a\ntoken={WORD}\n", f"a\ntoken={OTHER}\n", ("(line 1 is as declared)\ntoken=(masked)\n", "", "")),
    ],
)
def test_a_finding_on_a_text_has_only_the_changed_lines(desired, observed, shown):
    form, *parts = shown
    assert sides(verify([settings(conf=desired)], [settings(conf=observed)])) == [tuple(map(form.format, parts))]


@pytest.mark.parametrize("cel", ["cel-expr-python", "cel-python"])
@pytest.mark.parametrize(
    ("expect", "verdict"),
    [
        ("observed.data.url.contains('sslmode=require') && observed.data.url.startsWith('postgres:')", "converged"),
        ("observed.data.url != '' && observed.data.url != 'none'", "converged"),
        ("observed.data.url.startsWith('mysql:')", "drift"),
        (f"observed.data.url.contains('{WORD}')", "unknown"),
        ("!observed.data.url.contains('admin')", "unknown"),
        (f"observed.data.url.startsWith('postgres://a:{WORD[0]}')", "unknown"),
        (f"observed.data.url == 'postgres://a:{WORD}@db?sslmode=require'", "unknown"),
    ],
)
def test_an_expression_learns_only_what_is_readable(expect, verdict, cel):
    objects = [settings(url=f"postgres://a:{WORD}@db?sslmode=require")]
    assert verify(objects, objects, check(expect), cel=cel).verdict.value == verdict


def test_a_field_can_be_called_readable():
    objects = [settings(cookie="session", password=WORD)]
    readable = policy("Normalization", rules=[{"name": "it", "paths": ["$.data"], "readable": ["cookie"]}])
    expects = check("observed.data.cookie == 'session'")
    assert verify(objects, objects, expects).verdict.value == "unknown"
    assert verify(objects, objects, expects, readable).verdict.value == "converged"
    assert verify(objects, objects, check("size(observed.data.password) > 1"), readable).verdict.value == "unknown"


def test_a_snapshot_is_verified_where_it_was_taken(monkeypatch, tmp_path):
    def write(file, word, host="a"):
        Path(file).write_text(json.dumps({"kind": "Queue", "name": "a", "url": f"amqp://{host}:{word}@queue/"}))

    def verdict(*declared):
        write("desired.json", *declared)
        return run("verify", *question, "--observed", "snapshot.json", "--output", "json=report.json").code

    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "here"))
    question = ("--domain", "documents", "--desired", "desired.json")
    write("desired.json", WORD)
    write("live.json", WORD)
    assert run("observe", *question, "--target", "command=[cat, live.json]", "-o", "snapshot.json").code == 0
    assert WORD not in Path("snapshot.json").read_text()
    assert (verdict(WORD), verdict(OTHER)) == (0, 1)
    for file in ("snapshot.json", "report.json", "here/verifier/secret-key"):
        assert stat.S_IMODE(Path(file).stat().st_mode) == 0o600

    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "elsewhere"))
    assert (verdict(WORD), verdict(OTHER), verdict(WORD, "b")) == (3, 3, 1)


@pytest.mark.parametrize(
    "spec",
    [
        {"password": {"plain": WORD}},
        {"credentials": {"alice": WORD}},
        {"manifest": {"kind": "Secret", "stringData": {"db": WORD}}},
        {"params": [{"name": "DB_PASSWORD", "type": "string", "default": WORD}]},
        {"headers": [{"header": "X-Api-Key", "value": WORD}]},
        {"command": ["redis-cli"], "args": ["-a", WORD]},
        {"command": ["app", "--password"], "args": [WORD]},
    ],
)
def test_what_stands_around_a_value_tells(spec):
    objects = [manifest("Box", api_version="a.example/v1", spec=spec)]
    run("verify", *files(objects, objects), "--bundle", "bundle.json")
    assert '"Box"' in Path("bundle.json").read_text() and WORD not in Path("bundle.json").read_text()


@pytest.mark.parametrize("cel", ["cel-expr-python", "cel-python"])
@pytest.mark.parametrize(("value", "codes"), [(WORD, []), (WORD + "$(B)", ["changed"])])
def test_the_order_of_variables_counts_only_with_a_reference(value, codes, cel):
    env = [{"name": "DB_PASSWORD", "value": value}, {"name": "B", "value": "2"}]
    specs = ({"containers": [{"name": "web", "image": "web:1", "env": each}]} for each in (env, env[::-1]))
    desired, observed = ([manifest("PodTemplate", template={"spec": spec})] for spec in specs)
    assert [each.code for each in verify(desired, observed, cel=cel).all_findings()] == codes


def test_a_masked_line_hides_no_other_change():
    token = "ghp_" + "a1" * 18
    report = verify([settings(conf="listen 80\nworkers=1\n")], [settings(conf=f"listen 80\nworkers=2\n{token}\n")])
    assert sides(report) == [("(line 1 is as declared)\nworkers=1\n", "(line 1 is as declared)\nworkers=2\n(masked)\n")]


def test_a_preview_names_no_item_by_its_credential():
    Path("stored.json").write_text(json.dumps({"args": ["--password", WORD], "tokens": [WORD]}))
    Path("update.json").write_text(json.dumps({"args": ["a"], "tokens": ["b"]}))
    result = run("config", "preview", "--stored", "stored.json", "--update", "update.json")
    assert result.code == 1 and WORD not in result.out


TOKENS = ["ghp_" + "A1b2C3d4E5f6G7h8I9j0" + end for end in ("Kk1", "Ll2", "Mm3")]


@pytest.mark.parametrize(
    ("declared", "live", "code"),
    [
        ({TOKENS[0]: "admin", TOKENS[1]: "guest"}, {TOKENS[1]: "guest", TOKENS[0]: "admin"}, 0),
        ({TOKENS[0]: "admin", TOKENS[1]: "guest"}, {TOKENS[0]: "guest", TOKENS[1]: "admin"}, 1),
        ({TOKENS[0]: "admin"}, {TOKENS[2]: "admin"}, 1),
        ({"mode": "a"}, {"mode": "a", TOKENS[0]: "admin"}, 1),
        ({f"amqp://relay:{WORD}@queue": "a"}, {f"amqp://relay:{OTHER}@queue": "a"}, 1),
        ({TOKENS[0]: "admin", "mode": "a"}, {"mode": "a"}, 1),
    ],
)
def test_a_credential_that_is_a_key_is_compared_and_never_shown(declared, live, code):
    observed = settings(**live)
    owners = {"manager": "kubectl-edit", "fieldsV1": {"f:data": {f"f:{key}": {} for key in live}}}
    observed["metadata"]["managedFields"] = [owners]
    flags = files([settings(**declared)], [observed])
    result = run("verify", *flags, "--format", "json", "--bundle", "bundle.json")
    assert result.code == code
    script = run("fix", *flags, "--revert").out
    assert "kubectl" not in script
    shown = result.out + script + Path("bundle.json").read_text()
    assert open_evidence("bundle.json").replay().differences == []
    assert not [each for each in (*TOKENS, WORD, OTHER) if each in shown]


def test_a_long_key_that_only_begins_as_a_token_does_stays_readable():
    key = "sk-translations-of-the-front-page"
    assert key in run("verify", *files([settings(**{key: "a"})], [settings(**{key: "b"})])).out


def test_keys_that_are_credentials_are_merged_apart_and_not_shown_in_layers():
    def users(*tokens):
        return json.dumps({"kind": "Service", "metadata": {"name": "shop"}, "users": dict.fromkeys(tokens, "admin")})

    Path("base.json").write_text(users(TOKENS[1]))
    Path("own.json").write_text(users(TOKENS[0]))
    environment = {"domain": "documents", "desired": {"layers": ["base.json", "own.json"]}}
    project = {"apiVersion": "verifier/v1", "kind": "Project", "environments": {"test": environment}}
    Path("verifier.yaml").write_text(json.dumps(project))
    shown = run("config", "show", "test", "--format", "json")
    assert (shown.code, "ghp_" in shown.out) == (0, False)
    for live, code in ((TOKENS[:2], 0), (TOKENS[:1], 1)):
        Path("live.json").write_text(users(*live))
        assert run("verify", "test", "--observed", "live.json", "--complete").code == code
