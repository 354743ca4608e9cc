import pytest

from support.cli import run
from support.estates import Estate, applied, commit, findings, git, settings
from support.gitops import resource
from support.programs import require
from support.repositories import URL, dump, make_checkout, project, verified, write


@pytest.fixture
def estate(folder):
    require("kustomize")
    return Estate()


def test_another_commit_comes_first_and_is_not_converged(estate):
    first = commit()
    dump(*estate.frame(lastAppliedRevision=f"main@sha1:{first}"))
    write("notes.txt", "Not committed")
    assert verified()["verdict"] == "converged"
    second = commit()
    report = verified()
    assert (report["verdict"], findings(report)) == ("pending", {None: ["other-revision"]})
    estate.add("new", settings("web"))
    text = run("verify", "test", "--observed", "dump.json").out
    assert (
        text.index(first) < text.index(f"is at {second}") < text.index("uncommitted") < text.index("scope-not-listed")
    )


def test_an_application_at_its_pin_is_converged_only_if_its_folder_is_the_same(estate):
    source = resource("GitRepository", "pinned", "flux-system", interval="1m", url=URL, ref={"tag": "v1"})
    write("cluster/pinned.yaml", source)
    shop = estate.add("shop", settings("web"), sourceRef={"kind": "GitRepository", "name": "pinned"})
    pin = commit()
    git("tag", "v1")

    def report_with(revision):
        live = applied(estate.root, source, shop, lastAppliedRevision=f"v1@sha1:{revision}")
        dump(*estate.frame()[:2], *live, *applied(shop, settings("web")))
        return verified()

    head = commit()
    report = report_with(pin)
    assert report["verdict"] == "converged"
    assert pin in report["warnings"][0] and head in report["warnings"][0]
    assert report_with(head)["verdict"] == "pending"
    write("apps/shop/objects.yaml", "# Reworded\n", settings("web"))
    assert report_with(pin)["verdict"] == "unknown"


@pytest.mark.parametrize(("sync", "verdict"), [("Synced", []), ("OutOfSync", ["other-revision"])])
def test_argo_cds_last_sync_counts_only_while_it_is_behind(folder, sync, verdict):
    make_checkout()
    project({"argocd": {"path": "argocd"}})
    places = {"source": {"repoURL": URL, "path": "shop"}, "destination": {"name": "in-cluster", "namespace": "shop"}}
    application = resource("Application", "shop", "argocd", project="default", **places)
    write("argocd/shop.yaml", application)
    write("shop/web.yaml", settings("web"))
    first, second = commit(), commit()
    dump(application | {"status": {"sync": {"status": sync, "revision": second}, "history": [{"revision": first}]}})
    assert findings(verified()).get(None, []) == verdict
