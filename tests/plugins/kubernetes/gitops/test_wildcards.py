import pytest

from verifier.plugin import InputError
from verifier_kubernetes.gitops.flux.wildcards import fits, fits_path


def test_a_pattern_has_a_limit_on_its_choices():
    assert fits_path("{a,{b,c}}/**/*.{yml,yaml}", "c/d/e.yaml")
    with pytest.raises(InputError, match="alternatives"):
        fits_path("{a,b}" * 2000, "c")


@pytest.mark.parametrize("pattern", ["[a", "[]", "a\\", "[[[["])
def test_a_malformed_pattern_fits_nothing(pattern):
    assert not fits(pattern, pattern)
