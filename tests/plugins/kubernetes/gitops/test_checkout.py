import pytest

from support.repositories import URL, make_checkout
from verifier.plugin import InputError
from verifier_kubernetes.gitops.checkout import Checkout, Checkouts, repository_key


@pytest.mark.parametrize(
    "url",
    [
        "https://github.com/Acme/shop",
        "https://user:token@github.com/acme/shop.git/",
        "ssh://git@github.com:22/acme/shop.git",
        "ssh://git@ssh.github.com:443/acme/shop",
        "git@github.com:acme/shop.git",
    ],
)
def test_each_spelling_of_a_url_is_one_repository(url):
    assert repository_key(url) == repository_key("https://github.com/acme/shop.git")
    assert repository_key(url) != repository_key("https://github.com/acme/shop2.git")
    assert repository_key(url) != repository_key("https://gitlab.com/acme/shop.git")


def test_a_url_leads_to_the_own_checkout_or_a_listed_one(folder):
    make_checkout()
    (folder / "deep" / "other").mkdir(parents=True)
    checkouts = Checkouts(folder / "deep", folder / "deep", {"git@git.example:other.git": "other"})
    assert checkouts.of(URL).root == checkouts.own.root == folder.resolve()
    assert checkouts.of("https://git.example/other").root == folder.resolve() / "deep" / "other"
    with pytest.raises(InputError, match=r"no checkout of https://git\.example/third$"):
        checkouts.of("https://user:hunter2@git.example/third")


@pytest.mark.parametrize("written", ["../outside", "apps/../../outside", "link/file", "a\0b"])
def test_no_path_leaves_the_checkout(tmp_path, written):
    (root := tmp_path.resolve() / "repository").mkdir()
    (root / "link").symlink_to(tmp_path)
    with pytest.raises(InputError, match="leaves the checkout"):
        Checkout(root).path(written)


def test_an_absolute_path_starts_at_the_root_and_gits_own_folder_is_not_there(tmp_path):
    checkout = Checkout(root := tmp_path.resolve())
    (root / ".git").mkdir()
    assert checkout.path("/chart", root / "apps") == root / "chart"
    with pytest.raises(InputError, match="does not exist"):
        checkout.existing(".git")
