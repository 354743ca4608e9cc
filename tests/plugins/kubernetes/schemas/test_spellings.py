import base64
from fractions import Fraction
from urllib.error import HTTPError

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verifier_kubernetes.schemas.spellings import SPELLINGS, quantity_value

quantity, milliquantity = SPELLINGS["quantity"], SPELLINGS["milliquantity"]

FACTORS = {
    **{suffix: Fraction(1000) ** power for power, suffix in enumerate(["n", "u", "m", "", *"kMGTPE"], -3)},
    **{f"{letter}i": Fraction(1024) ** power for power, letter in enumerate("KMGTPE", 1)},
    **{f"e{power}": Fraction(10) ** power for power in range(-12, 13)},
}
numbers = st.from_regex(r"\+?[0-9]{1,5}(\.[0-9]{0,11})?|\.[0-9]{1,4}", fullmatch=True)
# From 1000E on, the server drops the suffix when it writes a quantity.
spelled = st.tuples(numbers, st.sampled_from(sorted(FACTORS))).filter(lambda q: Fraction(q[0]) * FACTORS[q[1]] < 10**20)
quantities = spelled.map("".join) | st.integers(0, 2**62) | st.floats(0, 1e15)


@pytest.mark.parametrize(
    ("canonical", "others"),
    [
        ("500m", [0.5, "0.5", ".5", "+500m", "5e-1", "500000u", " 500m "]),
        ("1Gi", ["1024Mi", 1073741824, "1073741824", 1073741824.0, "1048576Ki"]),
        ("1536Mi", ["1.5Gi"]),
        ("1k", ["1e3", "1E3", 1000, "1000", "0.001M"]),
        ("1024k", ["1000Ki"]),
        ("1E", ["1e18", "1000P"]),
        ("2", [2, 2.0, "2000m", "2.", "002"]),
        ("0", [0, 0.0, "0Gi", "-0", "0e99", "m"]),
        ("1n", ["0.1n", "1e-1999999999"]),
        ("-2n", ["-1.1n"]),
        ("10e1999999998", ["1e1999999999"]),
        ("9223372036854775807", ["8Ei", "100Ei"]),
    ],
)
def test_equal_quantities_share_the_shortest_spelling(canonical, others):
    assert {quantity(value) for value in [canonical, *others]} == {canonical}


@pytest.mark.parametrize("value", ["", "1K", "1gi", "1 Gi", "1e", "1e1.5", "1\n", "\u0661", True, None, [1], 1e999])
def test_what_is_no_quantity_is_unchanged_and_has_no_value(value):
    assert quantity(value) is value
    with pytest.raises(ValueError, match="not a Kubernetes quantity"):
        quantity_value(value)


def test_milliquantities_round_up():
    assert [milliquantity(value) for value in ["1n", "1001u", "1m", "1Gi", 0]] == ["1m", "2m", "1m", "1Gi", "0"]


def test_quantity_value():
    assert [quantity_value(value) for value in ["250m", "1Ki", 3, "-1e3"]] == [0.25, 1024, 3, -1000]
    with pytest.raises(ValueError, match="too large"):
        quantity_value("1e999999999")


@given(st.integers(0, 2**62), st.sampled_from(["n", "m", ""]))
def test_different_quantities_stay_different(number, suffix):
    assert quantity(f"{number}{suffix}") != quantity(f"{number + 1}{suffix}")


@pytest.mark.parametrize(
    ("name", "value", "canonical"),
    [
        ("base64", "aGVs\r\nbG8=\n", "aGVsbG8="),
        ("base64", "aGVsbG9=", "aGVsbG8="),
        ("base64", "aGVsbG8", "aGVsbG8"),
        ("base64", "aGVs bG8=", "aGVs bG8="),
        ("time", "2030-01-01T01:30:00.75+02:00", "2029-12-31T23:30:00Z"),
        ("time", "2030-13-01T00:00:00Z", "2030-13-01T00:00:00Z"),
        ("time", "0001-01-01T00:00:00+02:00", "0001-01-01T00:00:00+02:00"),
        ("instant", "2030-01-01T02:00:00.750000+02:00", "2030-01-01T00:00:00.75Z"),
        ("instant", "2030-01-01T00:00:10.000000Z", "2030-01-01T00:00:10Z"),
    ],
)
def test_bytes_and_times(name, value, canonical):
    assert SPELLINGS[name](value) == canonical


@pytest.mark.parametrize("name", SPELLINGS)
@given(value=quantities | st.text() | st.text("0189.+-eEimKQ=\n") | st.datetimes().map(lambda t: f"{t:%FT%T.%f}-03:00"))
def test_a_spelling_never_raises_and_is_idempotent(name, value):
    once = SPELLINGS[name](value)
    assert SPELLINGS[name](once) == once


def stored(cluster, collection, **fields):
    return cluster.request(f"{collection}?dryRun=All", {"metadata": {"name": "spelling"}, **fields})


def stored_quantities(cluster, value):
    """What the server makes of a value as a plain quantity, and in a list of resources."""
    spec = {
        "containers": [{"name": "main", "image": "app", "resources": {"requests": {"cpu": value}}}],
        "volumes": [{"name": "scratch", "emptyDir": {"sizeLimit": value}}],
    }
    spec = stored(cluster, "/api/v1/namespaces/default/podtemplates", template={"spec": spec})["template"]["spec"]
    return spec["volumes"][0]["emptyDir"]["sizeLimit"], spec["containers"][0]["resources"]["requests"]["cpu"]


@given(value=quantities)
def test_the_server_stores_an_equal_quantity(cluster, value):
    plain, rounded = stored_quantities(cluster, value)
    assert (quantity(plain), milliquantity(rounded)) == (quantity(value), milliquantity(value))
    assert quantity(rounded) == milliquantity(value)


@settings(max_examples=200)
@given(value=st.text("01.+eEPKim ", min_size=1, max_size=4))
def test_the_server_agrees_on_what_is_a_quantity(cluster, value):
    try:
        stored_quantities(cluster, value)
    except HTTPError as error:
        assert error.code == 400
        with pytest.raises(ValueError, match="not a Kubernetes quantity"):
            quantity_value(value)
    else:
        assert quantity_value(value) >= 0


@settings(max_examples=25)
@given(data=st.binary(min_size=1, max_size=200))
def test_the_server_stores_canonical_base64(cluster, data):
    wrapped = base64.encodebytes(data).decode()
    config_map = stored(cluster, "/api/v1/namespaces/default/configmaps", binaryData={"key": wrapped})
    assert config_map["binaryData"]["key"] == SPELLINGS["base64"](wrapped)


def test_the_server_stores_a_canonical_time(cluster):
    time = "2030-01-01T01:30:00.75+02:00"
    node = stored(cluster, "/api/v1/nodes", spec={"taints": [{"key": "a", "effect": "NoExecute", "timeAdded": time}]})
    assert node["spec"]["taints"][0]["timeAdded"] == SPELLINGS["time"](time)
