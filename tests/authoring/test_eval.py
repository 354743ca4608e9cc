import base64
import json
import re

import pytest

from support.cli import run
from support.objects import config_map, deployment, flags, manifest, policy, served

WORD = "Zq7-hunter2-Wd41"
ENCODED = base64.b64encode(WORD.encode()).decode()
CONTAINERS = "observed.spec.template.spec.containers"


@pytest.fixture
def ask(tmp_path):
    login = manifest("Secret", "login", data={"word": ENCODED})
    web = deployment(env=[{"name": "DB_PASSWORD", "value": WORD}, {"name": "MODE", "value": "fast"}])
    settings = config_map("settings", url=f"amqp://app:{WORD}@queue/", mode="fast")
    applied = {"kubectl.kubernetes.io/last-applied-configuration": json.dumps(login)}
    live = [
        served(web),
        served(login, annotations=applied),
        served(settings),
        served(config_map("other", password=WORD)),
    ]
    live[0]["status"]["readyReplicas"] = 1
    sides = flags(tmp_path, [web, login, settings, config_map("gone")], live)

    def ask(expression, *more, resource="Deployment/web", complete=True):
        return run("eval", expression, "--resource", resource, *sides, *["--complete"][:complete], *more)

    return ask


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("observed.status.readyReplicas >= desired.spec.replicas", False),
        ("desired.spec.revisionHistoryLimit", 10),
        ("[resource.kind, resource.namespace, target]", ["Deployment", "shop", {}]),
        ("now", "2030-01-31T12:00:00+00:00"),
        ("duration('90s')", "90s"),
        ("related('ConfigMap', resource.namespace).map(c, c.metadata.name)", ["other", "settings"]),
        ("size(declaration('ConfigMap', 'shop'))", 2),
        ("quantity('1500m') + 1", 2.5),
        ("null", None),
    ],
)
def test_the_value_is_printed_as_json(ask, expression, value):
    result = ask(expression)
    assert (result.code, result.json) == (0, value)


@pytest.mark.parametrize(
    ("expression", "more", "code", "cause"),
    [
        ("1 +", [], 2, "line 1, column 4"),
        ("observd.spec", [], 2, "observd"),
        (" ", [], 2, "not valid"),
        ("related('ConfigMpa', 'shop').all(c, false)", [], 2, "ConfigMap"),
        ("true", ["--in-policy", "kubernetes/deploymen"], 2, "did you mean"),
        ("true", ["--max-age", "1m"], 3, "stale-evidence"),
        ("true", ["--policy", "absent.yaml"], 2, "absent.yaml"),
        ("observed.spec.replica", [], 3, "no such key: replica"),
    ],
)
def test_no_value_is_printed_for_a_fault(ask, expression, more, code, cause):
    result = ask(expression, *more)
    assert (result.code, result.out) == (code, "") and cause in result.err


def test_a_mistyped_resource_is_refused(ask):
    result = ask("true", resource="Deployment/shop/wbe")
    assert (result.code, result.out) == (2, "") and "did you mean Deployment/shop/web" in result.err


@pytest.mark.parametrize(
    "expression",
    [
        "observed",
        "observed == null",
        "!has(observed.data)",
        "observed.?data.orValue(1)",
        "'data' in observed",
        "[observed]",
    ],
)
def test_an_object_that_was_not_seen_is_no_value(ask, expression):
    result = ask(expression, resource="ConfigMap/gone", complete=False)
    assert (result.code, result.out) == (3, "") and "--complete" in result.err


def test_what_the_evidence_settles_has_a_value(ask):
    assert ask("observed", resource="ConfigMap/gone").json is None
    assert ask("desired.data.mode", resource="ConfigMap/gone", complete=False).json == "fast"
    assert ask("related('ConfigMap', 'shop').exists(c, c.metadata.name == 'other')", complete=False).json is True
    for expression in ("size(related('ConfigMap', 'shop'))", "related('Service', 'shop')"):
        assert ask(expression, complete=False).code == 3


def test_a_policy_lends_its_params_and_variables(ask, tmp_path):
    check = {"name": "ready", "expect": "true", "otherwise": "drift", "message": "No"}
    variables = {"short": "params.least - observed.status.readyReplicas"}
    file = tmp_path / "policy.yaml"
    file.write_text(
        json.dumps(policy("Predicate", "shop/ready", params={"least": 3}, variables=variables, checks=[check]))
    )
    assert ask("variables.short > 0", "--policy", file, "--in-policy", "shop/ready", "--trace").out.splitlines() == [
        "variables.short > 0 => true",
        "  variables.short => 2",
        "    params.least - observed.status.readyReplicas => 2",
        "      params.least => 3",
        "      observed.status.readyReplicas => 1",
    ]


def test_a_trace_shows_the_items_that_decide_a_loop(ask):
    lines = ask("[1, 2, 3, 4, 9].all(n, n < desired.spec.replicas + 3)", "--trace").out.splitlines()
    assert lines[1:3] == ["  n (item 4) => 9", "    n < desired.spec.replicas + 3 => false"]
    assert lines[-1] == "  ... 2 more"


def test_a_trace_follows_two_variables_optionals_and_libraries(ask):
    expression = "{'a': 1}.all(k, v, observed.?spec.?paused.orValue(true) && sets.contains([k], ['a']) && v == 1)"
    text = ask(expression, "--trace").out
    for line in ('v (item "a") => 1', 'observed.?spec.?paused => "(absent)"', '[k] => ["a"]', "v == 1 => true"):
        assert f" {line}\n" in text
    assert "error" not in text


def test_a_trace_shows_where_an_expression_fails(ask):
    result = ask("cel.bind(s, observed.status, true ? s.redy : 1 / 0)", "--trace", "--format", "json")
    broken = result.json["parts"][1]["parts"][0]
    assert (result.code, broken["error"], broken["parts"][0]["value"]["readyReplicas"]) == (3, "no such key: redy", 1)
    assert "1 / 0" not in [each["expression"] for each in result.json["parts"][1]["parts"]]


SECRETS = [
    "related('Secret', 'shop')[0].data.word",
    "related('ConfigMap', 'shop', 'other')[0].data.password",
    "related('ConfigMap', 'shop', 'settings')[0].data.url",
    "declaration('Secret', 'shop')[0].data.word",
    f"{CONTAINERS}[0].env[0].value",
    "desired.spec.template.spec.containers[0].env[0].value",
]
PROBES = [
    "size(S)",
    "S.endsWith('1')",
    "S.contains('hunter')",
    "S.matches('7')",
    "S < 'b'",
    "int(S)",
    "{S: 1}",
    "S + ''",
]
PROBES += ["S.find('7')", "isURL(S)", "json(S)", "sets.contains([S], ['a'])", "[S].indexOf('a')", "[S, 'a'].isSorted()"]
PROBES += ["'%s'.format([S])", "[S].join()", "[S].all(i, v, v > 'a')", "[S, 'a'].distinct()", "bytes(S)"]


@pytest.mark.parametrize("secret", SECRETS)
def test_no_expression_probes_a_secret(ask, secret):
    probes = ", ".join(re.sub(r"\bS\b", secret, probe) for probe in PROBES)
    result = ask(f"[{probes}]", "--trace", "--format", "json")
    assert len(result.json["parts"]) == len(PROBES)
    assert [each["expression"] for each in result.json["parts"] if "error" not in each] == []
    assert result.code == 3 and WORD not in result.out + result.err and ENCODED not in result.out + result.err


def test_whole_objects_show_no_secret(ask):
    everything = "[observed, desired, related('Secret', '*'), related('ConfigMap', '*')].all(each, size(each) > 0)"
    result = ask(everything.rpartition(".all")[0])
    text = result.out + ask(everything, "--trace", "--format", "json").out
    assert result.json[2][0]["data"] == {"word": "(secret)"} and WORD not in text and ENCODED not in text


def test_a_live_read_fetches_what_the_expression_looks_up(cluster, tmp_path):
    namespace = "eval-lookups"
    cluster.request("/api/v1/namespaces", {"metadata": {"name": namespace}})
    declared = config_map("web", {"namespace": namespace})
    cluster.request(f"/api/v1/namespaces/{namespace}/configmaps", declared)
    cluster.request(f"/api/v1/namespaces/{namespace}/secrets", {"metadata": {"name": "login"}, "data": {"a": ENCODED}})
    (tmp_path / "web.json").write_text(json.dumps(declared))
    target = ["--desired", tmp_path / "web.json", "--kubeconfig", cluster.kubeconfig, "--context", cluster.context]

    def ask(expression):
        return run("eval", expression, "--resource", "ConfigMap/web", *target)

    assert ask("related('Secret', resource.namespace).map(s, s.data)").json == [{"a": "(secret)"}]
    assert ask("size(related('Namespace', '', 'kube-system'))").json == 1
    assert ask("related('Sec' + 'ret', resource.namespace)").code == 3
    assert ask("related('Secert', resource.namespace)").code == 2
