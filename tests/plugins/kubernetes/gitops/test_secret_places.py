import base64
import hashlib
import json
from pathlib import Path

import pytest

from support.cli import run
from support.estates import Estate, applied, findings, secret, settings, variables_from
from support.gitops import flux_labels, marked, resource
from support.programs import require
from support.repositories import dump, verified, write
from verifier_kubernetes.gitops.stand_ins import stand_in

WORD = "plumtree"
TEMPLATE = """\
apiVersion: v1
kind: ConfigMap
metadata: {name: made, namespace: shop}
data:
  encoded: {{ printf "x:%s" .Values.word | b64enc }}
  hashed: {{ .Values.word | sha256sum }}
  plain: visible
"""


@pytest.fixture
def estate(folder):
    require("kustomize")
    return Estate()


def outputs():
    return "".join(run("verify", "test", "--format", each).out for each in ("text", "json", "sarif")).lower()


def test_a_secret_is_sealed_in_values_names_and_keys_and_still_compared(estate):
    def objects(word, short, upper):
        return [
            settings("web", host=f"www.{upper}", pin=f"a{short}", mode="fast"),
            settings(f"{word}-x", **{word: "1"}),
        ]

    written = objects("${WORD}", "${SHORT}", "${WORD^^}")
    shop = estate.add("shop", *written, **variables_from("values"))
    live = [*estate.frame(), secret("values", WORD=WORD, SHORT="q7z")]
    dump(*live, *applied(shop, *objects(WORD, "q7z", WORD.upper())))
    assert findings(verified()) == {}
    web, named = objects(WORD, "k9y", "ELSEWHERE")
    dump(*live, *applied(shop, web, named | {"data": {WORD: "2"}}))
    assert findings(verified()) == {"web": ["changed", "changed"], "masked-word-x": ["changed"]}
    assert not [each for each in (WORD, "q7z", "k9y", "elsewhere") if each in outputs()]


def test_a_secret_is_sealed_where_a_chart_below_encodes_it(estate):
    require("helm")
    write("chart/Chart.yaml", "{apiVersion: v2, name: made, version: 1.0.0}")
    write("chart/templates/made.yaml", TEMPLATE)
    chart = {"spec": {"chart": "./chart", "sourceRef": {"kind": "GitRepository", "name": "flux-system"}}}

    def release(word):
        return resource("HelmRelease", "made", "flux-system", interval="1m", chart=chart, values={"word": word})

    shop = estate.add("shop", release("${WORD}"), **variables_from("values"))
    data = {
        "encoded": base64.b64encode(f"x:{WORD}".encode()).decode(),
        "hashed": hashlib.sha256(WORD.encode()).hexdigest(),
    }
    live = [*estate.frame(), secret("values", WORD=WORD), *applied(shop, release(WORD))]
    dump(*live, marked(settings("made", **data, plain="visible"), flux_labels(release(""))))
    assert "changed" not in json.dumps(findings(verified()))
    dump(*live)
    shown = outputs() + run("explain", "test", "ConfigMap/made").out.lower()
    assert "missing-live" in shown
    dump(*live, marked(settings("made", encoded="a", hashed="b", plain="c"), flux_labels(release(""))))
    shown += outputs()
    assert "visible" in shown
    assert not [each for each in (WORD, *data.values()) if each.lower() in shown]


def test_a_controllers_child_keeps_no_copy_of_an_encoded_secret(estate):
    shop = estate.add("shop", settings("web", word="${WORD^^}"), **variables_from("values"))
    child = settings("child", word=WORD.upper())
    child["metadata"]["ownerReferences"] = [{"apiVersion": "v1", "kind": "ConfigMap", "name": "web", "uid": "u"}]
    dump(*estate.frame(), secret("values", WORD=WORD), *applied(shop, settings("web", word=WORD.upper())), child)
    assert findings(verified("--bundle", "bundle.json")) == {}
    stored = Path("bundle.json").read_text()
    assert '"child"' in stored
    assert WORD not in stored.lower()


def test_a_message_never_quotes_a_secret(estate):
    text = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web, namespace: shop}\ndata:\n  mode: ${WORD}\n"
    estate.add("shop", text, **variables_from("values"))
    dump(*estate.frame(), secret("values", WORD=f"*{WORD}"))
    assert findings(verified()) == {"shop": ["not-rendered"]}
    assert WORD not in outputs()


def test_an_encrypted_value_is_the_clusters_or_else_unknown_where_it_lands(estate):
    encrypted = secret("values") | {"data": {"WORD": "ENC[AES256_GCM,data:YQ==,iv:YQ==,tag:YQ==,type:str]"}}
    keys = estate.add(
        "keys", encrypted | {"sops": {"mac": "ENC[AES256_GCM,data:YQ==]"}}, decryption={"provider": "sops"}
    )
    shop = estate.add("shop", settings("web", word="${WORD}", mode="fast"), **variables_from("values"))
    dump(
        *estate.frame(),
        *applied(shop, settings("web", word=WORD, mode="fast")),
        *applied(keys, secret("values", WORD=WORD)),
    )
    assert findings(verified()) == {"values": ["not-comparable"]}
    dump(*estate.frame(), *applied(shop, settings("web", word=WORD, mode="odd")))
    assert sorted(findings(verified())["web"]) == ["changed", "not-comparable"]
    assert WORD not in outputs()


def test_a_secret_is_sealed_where_a_chart_refuses_its_stand_in(estate):
    require("helm")
    write("chart/Chart.yaml", "{apiVersion: v2, name: made, version: 1.0.0}")
    write(
        "chart/templates/made.yaml",
        """\
{{ if ne (len .Values.word) 8 }}{{ fail "The word has 8 letters" }}{{ end }}
apiVersion: v1
kind: ConfigMap
metadata:
  {name: made, namespace: shop, annotations: {login: {{ printf "x:%s!" .Values.word | b64enc }} } }
data: {coded: {{ .Values.word | b32enc }}, mode: fast}
""",
    )
    chart = {"spec": {"chart": "./chart", "sourceRef": {"kind": "GitRepository", "name": "flux-system"}}}
    given = [{"kind": "Secret", "name": "values", "valuesKey": "WORD", "targetPath": "word"}]
    release = resource("HelmRelease", "made", "flux-system", interval="1m", chart=chart, valuesFrom=given)
    shop = estate.add("shop", release)
    coded, login = base64.b32encode(WORD.encode()).decode(), base64.b64encode(f"x:{WORD}!".encode()).decode()
    for mode, codes in (("fast", None), ("slow", ["changed"])):
        made = marked(settings("made", coded=coded, mode=mode), flux_labels(release), {"login": login})
        dump(*estate.frame(), secret("values", WORD=WORD), *applied(shop, release), made)
        assert findings(verified("--bundle", "bundle.json")).get("made") == codes
        assert not [each for each in (coded, login) if each in Path("bundle.json").read_text()]


@pytest.mark.parametrize("port", ["6123", "7345"], ids=["present", "old"])
def test_an_edited_text_shows_the_edit_and_neither_shows_nor_stores_the_secret(estate, port):
    shop = estate.add(
        "shop", settings("web", file="port = ${PORT}\nmode = fast\n", url="db:${PORT}"), **variables_from("values")
    )
    live = settings("web", file=f"port = {port}\nmode = slow\nnew = 1\n", url=f"other:{port}")
    dump(*estate.frame(), secret("values", PORT="6123"), *applied(shop, live))
    assert findings(verified("--bundle", "bundle.json")) == {"web": ["changed", "changed"]}
    shown = outputs() + Path("bundle.json").read_text()
    assert all(each in shown for each in ("mode = slow", "new = 1"))
    assert not [each for each in (f"= {port}", f"other:{port}") if each in shown]


def test_a_stand_in_keeps_only_the_keys_that_a_chart_could_know():
    values = json.dumps({"s3": {"tls.crt": "a", "8080": "a"}, "users": {"ann@shop.example": "b", "k7f93hq2x8": "c"}})
    kept = json.loads(stand_in(values, "values.yaml"))
    assert list(kept["s3"]) == ["tls.crt", "8080"]
    assert kept["users"] == {
        "masked-key-0-users": "masked-masked-key-0-users",
        "masked-key-1-users": "masked-masked-key-1-users",
    }


def test_a_key_that_is_data_is_compared_and_not_shown(estate):
    require("helm")
    write("chart/Chart.yaml", "{apiVersion: v2, name: made, version: 1.0.0}")
    write("chart/templates/a.yaml", TEMPLATE.partition("\ndata:")[0] + "\ndata: {{ toJson .Values }}")
    chart = {"spec": {"chart": "./chart", "sourceRef": {"kind": "GitRepository", "name": "flux-system"}}}
    source = {"kind": "Secret", "name": "values", "valuesKey": "all"}
    release = resource("HelmRelease", "made", "flux-system", interval="1m", chart=chart, valuesFrom=[source])
    shop = estate.add("shop", release)
    live = [*estate.frame(), secret("values", all="k7f93hq2x8: reader"), *applied(shop, release)]
    for role, is_changed in (("reader", False), ("writer", True)):
        dump(*live, marked(settings("made", k7f93hq2x8=role), flux_labels(release)))
        assert findings(verified()).get("made", []).count("changed") == is_changed
        assert "k7f93hq2x8" not in outputs()
