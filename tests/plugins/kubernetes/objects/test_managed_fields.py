import json

import pytest

from verifier.plugin import Entry, Item, ResourceId
from verifier_kubernetes.objects.managed_fields import managers


def key(sort, value):
    return f"{sort}:{json.dumps(value, separators=(',', ':'))}"


@pytest.mark.parametrize("length", [3, 300])
@pytest.mark.parametrize(
    ("named", "item"),
    [
        (lambda n: key("k", {"port": n, "protocol": "TCP"}), lambda n: {"port": n, "protocol": "TCP", "name": "x"}),
        (lambda n: key("k", {"port": n, "protocol": "TCP"}), lambda n: {"port": n}),
        (lambda n: key("v", f"text-{n}"), lambda n: f"text-{n}"),
        (lambda n: f"i:{n}", lambda n: {"any": "thing"}),
    ],
)
def test_an_item_has_its_own_manager_in_a_list_of_any_length(length, named, item):
    records = [
        {"manager": name, "fieldsV1": {"f:items": {named(n): {} for n in range(start, length, 2)}}}
        for start, name in enumerate(["even", "odd"])
    ]
    entry = Entry(ResourceId("", "Thing", "", "a"), {}, notes={"managedFields": records})
    found = [managers(entry, ("items", Item(None, n, observed=item(n)))) for n in (0, 1, length - 1, length)]
    assert [[each.name for each in names] for names in found] == [["even"], ["odd"], [["even", "odd"][~length % 2]], []]
