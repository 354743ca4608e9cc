import pytest

from verifier.pytest_plugin import Result


def test_the_chart_is_deployed_as_declared(deployed: Result) -> None:
    for kind in ("ConfigMap", "Secret", "Service"):
        deployed.select(kind).assert_converged()
    # The Deployment stays pending where no node runs its Pods, but nothing about it may differ.
    assert deployed.resource("Deployment/web").verdict in ("converged", "pending")


def test_it_is_redundant(deployed: Result) -> None:
    assert deployed.resource("Deployment/web").observed["spec"]["replicas"] >= 2


def test_helm_manages_the_front(deployed: Result) -> None:
    front = deployed.select(labels={"tier": "front"})
    front.assert_that("observed.metadata.labels['app.kubernetes.io/managed-by'] == 'Helm'")


def test_what_the_containers_read_exists(deployed: Result) -> None:
    deployed.select("Deployment").assert_that("""
        observed.spec.template.spec.containers.all(container, container.envFrom.all(source,
          has(source.secretRef)
            ? related('Secret', resource.namespace, source.secretRef.name) != []
            : related('ConfigMap', resource.namespace, source.configMapRef.name) != []))
    """)


def test_the_images_are_pinned(deployed: Result) -> None:
    deployed.assert_passed("web/images#no-latest")


def test_a_swapped_image_is_drift_and_names_its_writer(tampered: Result) -> None:
    web = tampered.resource("Deployment/web")
    finding = web.assert_finding("changed", path="$.spec.template.spec.containers[?(@.name=='web')].image")
    assert finding.observed == "registry.example/web:latest"
    assert [manager["name"] for manager in finding.cited("manager")] == ["kubectl-set"]
    with pytest.raises(AssertionError, match="its outcome is: failed"):
        web.assert_passed("web/images#no-latest")


def test_a_changed_secret_is_drift_and_stays_sealed(tampered: Result) -> None:
    login = tampered.resource("Secret/login")
    assert login.assert_finding("changed", path="$.data.PASSWORD").observed == "(secret)"
    assert login.observed["data"]["PASSWORD"] != login.desired["data"]["PASSWORD"]


def test_a_deleted_service_is_missing(tampered: Result) -> None:
    tampered.resource("Service/web").assert_finding("missing-live")


def test_the_rest_is_untouched(tampered: Result) -> None:
    tampered.resource("ConfigMap/settings").assert_converged()
