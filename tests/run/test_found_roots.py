import pytest

from support.repositories import make_checkout, thing, write
from verifier.model.errors import InputError
from verifier.run.found_sources import NamedSources, desired_settings


@pytest.fixture(autouse=True)
def checkout(folder):
    make_checkout()


def found(name="prod", **named):
    return desired_settings(NamedSources(**named), name, "verifier.yaml")[0]


def kustomization(path):
    return thing("Kustomization", "a", spec={"path": path})


def application(path):
    return thing("Application", "a", spec={"source": {"path": path}})


def test_the_cluster_that_is_named_after_the_environment_is_taken():
    for name in ("production", "staging"):
        write(f"clusters/{name}/apps.yaml", kustomization(f"./apps/{name}"))
    write("apps/base/web.yaml", kustomization("./web"), thing("HelmRelease", "web"))
    write("charts/web/Chart.yaml", {"name": "web"})
    assert found() == {"flux": {"path": "clusters/production"}}
    with pytest.raises(InputError, match="clusters/production, clusters/staging"):
        found("test")
    assert found("test", flux="clusters/staging") == {"flux": {"path": "clusters/staging"}}


def test_a_bootstrapped_root_is_the_folder_that_it_names():
    write("home/flux-system/gotk-sync.yaml", kustomization("./home"))
    write("unused/ks.yaml", kustomization("./other"))
    assert found() == {"flux": {"path": "home"}}


@pytest.mark.parametrize(("file", "root"), [("argocd/root.yaml", "argocd"), ("root.yaml", "root.yaml")])
def test_an_app_of_apps_starts_at_its_top(file, root):
    write(file, application("apps"))
    write("apps/web.yaml", application("web"))
    write("chart/templates/app.yaml", "apiVersion: argoproj.io/v1alpha1\n{{ if }}\n")
    assert found() == {"argocd": {"path": root}}


def test_a_kustomization_here_comes_before_an_application_below():
    write("kustomization.yaml", {"resources": []})
    write("examples/app.yaml", application("elsewhere"))
    assert found() == {"kustomize": "."}


def test_both_layouts_need_a_flag():
    write("a/a.yaml", application("web"))
    write("b/b.yaml", kustomization("db"))
    with pytest.raises(InputError, match="flux and argocd"):
        found()
    assert found(argocd="a") == {"argocd": {"path": "a"}}
