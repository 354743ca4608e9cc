import pytest

from support.objects import codes, config_map, manifest, served, verify


@pytest.mark.parametrize(
    ("settings", "code"),
    [({"ttlSecondsAfterFinished": 0}, "not-observed"), ({"ttlSecondsAfterFinished": None}, "missing-live")],
)
def test_an_absent_job_is_unknown_only_if_it_asks_to_be_removed(settings, code):
    template = {"spec": {"containers": [{"name": "sum", "image": "sum:1"}]}}
    job = manifest("Job", api_version="batch/v1", spec={"template": template, **settings})
    assert codes(verify([job, config_map()], [served(config_map())])) == [code]
