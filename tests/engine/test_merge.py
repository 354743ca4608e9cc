from verifier.engine.merge import lay_over, merge_patch
from verifier.model.schema import ABSENT


def test_a_patch_merges_maps_and_replaces_the_rest():
    target = {"a": {"b": 1, "c": 2}, "d": [1, 2], "e": 1}
    assert merge_patch(target, {"a": {"b": None}, "d": [3], "e": {"f": None}}) == {"a": {"c": 2}, "d": [3], "e": {}}
    assert target["a"] == {"b": 1, "c": 2}


def test_a_null_is_kept_if_it_is_not_meant_to_delete():
    assert merge_patch({"a": {"b": 1, "c": 2}}, {"a": {"b": None}}, null_deletes=False) == {"a": {"b": None, "c": 2}}


def test_a_keyed_list_keeps_its_order_and_new_items_follow():
    base = [{"name": "a", "n": 1}, {"name": "b", "n": 2}, {"name": "c", "n": 3}]
    patch = [{"name": "d", "n": 4}, {"name": "b"}, {"name": "a", "n": 5}]
    met = []

    def combine(key, below, item):
        met.append((key, below))
        return item if "n" in item else ABSENT

    assert lay_over(base, patch, combine, lambda item: item["name"]) == [patch[2], base[2], patch[0]]
    assert met == [("d", ABSENT), ("b", base[1]), ("a", base[0])]
