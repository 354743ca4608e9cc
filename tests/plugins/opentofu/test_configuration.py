"""What the digest of a configuration covers, and what it must not."""

import pytest

from verifier_opentofu.configuration import digests, misspelt_variables

FILES = {
    "root/main.tf": """
variable "size" { default = 11 }
variable "seed" {
  default   = "hidden-1"
  sensitive = true
}
variable "pairs" { sensitive = true }
module "net" { source = "../net" }
provider "db" {
  password = "hidden-2"
}
""",
    "root/more.tf.json": '{"variable": {"salt": {"sensitive": true, "default": "hidden-3"}, "zone": {"default": 12}}}',
    "root/terraform.tfvars": 'seed = "hidden-4"\nsize = 13\n',
    "root/a.auto.tfvars.json": '{"salt": "hidden-5", "zone": 14}',
    "root/b.auto.tfvars": 'pairs = {\n  size = "hidden-6"\n}\n',
    "net/main.tf": 'resource "net" "one" { mtu = 15 }\nmodule "again" { source = "./" }',
    "prod.tfvars": 'size = 16\nundeclared = "hidden-7"\n',
}


def digests_with(folder, old, new):
    for name, text in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text.replace(old, new))
    return digests(folder / "root", [folder / "prod.tfvars"])


@pytest.mark.parametrize("value", [str(number) for number in range(11, 17)])
def test_an_edit_changes_it(tmp_path, value):
    assert digests_with(tmp_path, value, value) != digests_with(tmp_path, value, "99")


def test_no_secret_can_be_guessed_from_it(tmp_path):
    assert digests_with(tmp_path, "hidden", "hidden") == digests_with(tmp_path, "hidden", "another")


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ('sise = "xl"', {"sise": "size"}),
        ('sise = "xl"\nsize = "s"', {}),
        ('owner = "desk"\n# sise = 1\ntags = {\nsise = "}"\nsizes = 1\n}\nnote = <<EOT\nsise = 1\nEOT\n', {}),
    ],
)
def test_only_a_near_miss_of_an_unset_variable_is_misspelt(tmp_path, text, found):
    (tmp_path / "main.tf").write_text('variable "size" { default = "s" }')
    (tmp_path / "terraform.tfvars").write_text(text)
    assert misspelt_variables(tmp_path, []) == found
