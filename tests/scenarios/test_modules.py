"""The mocked-provider tests under tests/modules, and the formatting of all shipped HCL."""

import pytest

from support.engines import on_usual
from support.estate import REPOSITORY

MODULES = sorted(path.name for path in (REPOSITORY / "modules").iterdir())


@on_usual
@pytest.mark.parametrize("module", MODULES)
def test_module_with_a_mocked_provider(empty, module):
    # Terraform only looks for tests inside the module, where they would be shipped with it.
    empty.copy(f"modules/{module}", module)
    empty.copy(f"tests/modules/{module}", f"{module}/tests")
    runs = sum(path.read_text().count('\nrun "') for path in (empty.root / module / "tests").glob("*.tftest.hcl"))

    empty.terraform(module, "init")

    assert runs > 0
    assert f"{runs} passed, 0 failed" in empty.terraform(module, "test").stdout


def test_shipped_terraform_is_formatted(empty):
    for folder in ("modules", "tests/modules", "fixtures/estate", "fixtures/starter", "fixtures/terraform"):
        empty.copy(folder)
    empty.terraform(".", "fmt", "-check", "-diff", "-recursive")


def test_shipped_terragrunt_is_formatted(empty):
    for folder in ("docs/recipes", "fixtures/estate", "fixtures/starter"):
        empty.copy(folder)
    empty.copy("hooks.hcl.example", "hooks.hcl")
    empty.terragrunt(".", "hcl", "fmt", "--check", "--diff")
