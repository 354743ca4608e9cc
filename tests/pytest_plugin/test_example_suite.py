import shutil
from pathlib import Path

from support.programs import require

SUITE = Path(__file__).parents[2] / "examples" / "pytest-suite"


def test_the_example_suite_passes_on_a_real_server(pytester, cluster):
    require("helm")
    shutil.copytree(SUITE, pytester.path, dirs_exist_ok=True)
    target = f"--kubeconfig={cluster.kubeconfig}", f"--context={cluster.context}"
    pytester.runpytest_subprocess("-p", "no:hypothesispytest", *target).assert_outcomes(passed=9)
