from urllib.error import HTTPError
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verifier.plugin import InputError
from verifier_kubernetes.scope.selectors import Selector

LABELS = {
    "bare": {},
    "web": {"tier": "web", "rank": "1"},
    "api": {"tier": "api", "rank": "10", "example.com/in": "in"},
    "blank": {"tier": "", "rank": "high"},
}
keys = st.sampled_from(["tier", "rank", "example.com/in", "in"])
values = st.sampled_from(["web", "api", "", "1", "5", "in"])
requirements = st.one_of(
    keys,
    keys.map("!{}".format),
    st.builds("{}{}{}".format, keys, st.sampled_from(["=", "==", " != ", ">", "<"]), values),
    st.builds("{} {} ({},{})".format, keys, st.sampled_from(["in", "notin"]), values, values),
)
selectors = st.lists(requirements, min_size=1, max_size=3).map(", ".join)
token_soup = st.lists(keys | values | st.sampled_from([*"=!(),<> /-", " in ", " notin "]), max_size=6).map("".join)


def selected(text):
    selector = Selector.parse(text)
    return {name for name, labels in LABELS.items() if selector.matches(labels)}


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("tier=web", {"web"}),
        ("tier!=web", {"bare", "api", "blank"}),
        ("tier=", {"blank"}),
        ("tier in (web, api)", {"web", "api"}),
        ("tier in ()", {"blank"}),
        ("tier notin (web,api)", {"bare", "blank"}),
        ("tier", {"web", "api", "blank"}),
        ("!tier", {"bare"}),
        ("rank>2", {"api"}),
        ("rank<10", {"web"}),
        ("tier,example.com/in in (in)", {"api"}),
    ],
)
def test_matching(text, names):
    assert selected(text) == names


def test_equal_selectors_print_alike():
    assert str(Selector.parse(" z == 1 ,b in(y, x,y),!a, z=1")) == "!a,b in (x,y),z=1"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" ", "it is empty"),
        ("a=b,", "expected a label key, found the end"),
        ("a b", "expected one of ="),
        ("a=b c=d", "expected ',' or the end, found 'c'"),
        ("!a=b", "expected ',' or the end"),
        ("a in b", "expected '('"),
        ("a in (b", "expected ',' or ')'"),
        ("a>b", "needs a whole number"),
        ("a=web-*", "'web-*' is not a label value"),
        ("Example.com/a", "is not a label key"),
        ("a" * 64, "is not a label key"),
    ],
)
def test_a_bad_selector_names_its_cause(text, cause):
    with pytest.raises(InputError) as raised:
        Selector.parse(text)
    (problem,) = raised.value.problems
    assert cause in problem.message
    assert problem.next_step


@pytest.fixture(scope="module")
def selected_by_server(cluster):
    cluster.request("/api/v1/namespaces", {"metadata": {"name": "selectors"}})
    collection = "/api/v1/namespaces/selectors/secrets"
    for name, labels in LABELS.items():
        cluster.request(collection, {"metadata": {"name": name, "labels": labels}})

    def select(text):
        found = cluster.request(f"{collection}?labelSelector={quote(text)}")
        return {item["metadata"]["name"] for item in found["items"]}

    return select


@settings(max_examples=300)
@given(text=(selectors | token_soup).filter(str.strip))
def test_the_server_accepts_and_selects_the_same(selected_by_server, text):
    try:
        expected = selected_by_server(text)
    except HTTPError as error:
        assert error.code == 400
        with pytest.raises(InputError):
            Selector.parse(text)
    else:
        canonical = str(Selector.parse(text))
        assert selected(text) == selected_by_server(canonical) == expected
        assert Selector.parse(canonical) == Selector.parse(text)
