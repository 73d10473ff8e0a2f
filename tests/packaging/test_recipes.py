import os
import re

import pytest
import yaml

from conftest import CHECK_SCHEMA, REPOSITORY, TYPO, run

RECIPES = REPOSITORY / "docs/recipes"


def test_actionlint_accepts_the_workflow():
    run("actionlint", RECIPES / "github-actions.yml", cwd=REPOSITORY)


@pytest.mark.parametrize(
    ("name", "schema", "finding"),
    [
        ("github-actions.yml", "github-workflows", "::error file=example/.peering_overrides.yml,line=3,col=5,"),
        ("azure-pipelines.yml", "azure-pipelines", "example/.peering_overrides.yml:3:5"),
    ],
)
def test_a_recipe_is_valid_and_its_lint_step_fails_on_a_typo(genpeer, estate, name, schema, finding):
    run(*CHECK_SCHEMA, "--builtin-schema", f"vendor.{schema}", RECIPES / name, cwd=estate)
    recipe = yaml.safe_load((RECIPES / name).read_text())
    step = recipe.get("jobs", {}).get("lint", recipe)["steps"][-1]
    script = step.get("run") or step["bash"]
    path = f"{genpeer.parent}{os.pathsep}{os.environ['PATH']}"
    run("bash", "-c", script, cwd=estate, PATH=path)
    (estate / "example/.peering_overrides.yml").write_text(TYPO)
    assert finding in run("bash", "-c", script, cwd=estate, code=2, PATH=path)


def test_bash_loads_the_completions(genpeer, estate):
    script = """source <("$0" completions bash)
        COMP_WORDS=(genpeer che) COMP_CWORD=1; _genpeer genpeer che genpeer; echo "${COMPREPLY[*]}" """
    assert re.fullmatch(r"check-plan\s*", run("bash", "-c", script, genpeer, cwd=estate))
