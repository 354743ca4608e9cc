from verifier.model.finding import Finding
from verifier.model.report import Report, ResourceReport
from verifier.model.verdict import Verdict
from verifier.output.scan import render_scan


def edited(application, name):
    finding = Finding("changed", Verdict.DRIFT, "differs", "Deploy.", "$.data.mode", "a", "b")
    cited = [{"type": "declaration", "application": application}]
    return ResourceReport("", "ConfigMap", "shop", name, [finding], evidence=cited)


def unmanaged(name):
    return ResourceReport("", "Secret", "shop", name, [Finding("orphan-live", Verdict.DRIFT, "is stray", "Look.")])


def text_of(resources, context="lab", *, full=False):
    report = Report("2030-01-01T00:00:00Z", resources=resources, desired={"sources": [{"type": "scan"}]})
    return render_scan(report, context, None, colour=False, full=full)


def test_a_large_cluster_fits_two_screens_and_says_what_is_left_out():
    resources = [edited(f"release {release}", f"map-{each}") for release in range(40) for each in range(20)]
    resources += [unmanaged(f"stray-{each}") for each in range(300)]
    text = text_of(resources)
    assert len(text.splitlines()) <= 80
    assert "Managed by nobody: 300 unmanaged" in text
    assert "more with findings (--verbose shows them)" in text
    assert text_of(resources, full=True).count("ConfigMap/shop/") == 800


def test_what_the_cluster_says_stays_text():
    text = text_of([edited("web\x1b[2J\n::error::", "a")], "arn:aws:eks:eu-1:1:cluster/Shop $(id)")
    assert "\x1b" not in text
    assert "\n::" not in text
    assert text.endswith("init shop-id --context 'arn:aws:eks:eu-1:1:cluster/Shop $(id)' --desired PATH\n")
