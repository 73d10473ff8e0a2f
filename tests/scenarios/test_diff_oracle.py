"""For hand-written code, `diff` says "cut" whenever Terraform's plan cuts a link, or else `unknown`."""

import json
import math
import os
import random

import pytest

from support.random_estate import ENVIRONMENTS, ROOT, RandomEstate

EDITS = int(os.environ.get("GENPEER_TEST_ROUNDS", "2"))
EDITS_OF_ESTATE = 5
GIT = ("git", "-c", "user.name=test", "-c", "user.email=test@example.com")


def write(estate, design):
    for path, text in design.files.items():
        estate.write(path, text)


def cuts(change):
    before, after = change["before"] or {}, change["after"] or {}
    closes = any(name.startswith("allow_") and was and after.get(name) is False for name, was in before.items())
    return "delete" in change["actions"] or closes


@pytest.mark.parametrize("seed", range(math.ceil(EDITS / EDITS_OF_ESTATE)))
def test_diff_agrees_with_the_plan(empty, seed, record_property):
    design, environment = RandomEstate(seed), ENVIRONMENTS[seed % 2]
    write(empty, design)
    empty.write(".gitignore", ".terraform*\n*.tfstate*\n*.tfplan\n")
    for command in (["init"], ["add", "."], ["commit", "-m", "Base"]):
        empty.run(*GIT, *command)
    empty.cloud.add(*design.cloud())
    values = f"-var-file={design.var_file(environment)}"
    empty.terraform(ROOT, "init")
    empty.terraform(ROOT, "apply", "-auto-approve", values)

    count = min(EDITS_OF_ESTATE, EDITS - seed * EDITS_OF_ESTATE)
    for choice in random.Random(seed).sample(sorted(set(design.choices)), count):
        write(empty, design.edited(choice))
        report = empty.genpeer("diff", "--format=json", "--env", environment, status=(0, 3))
        actions = {change["action"] for change in json.loads(report.stdout)["changes"]}
        empty.terraform(ROOT, "get")
        plan = empty.plan(ROOT, values, "-refresh=false", via=empty.terraform)
        changes = [plan.resources[address]["change"] for address in plan.changes if "azurerm_virtual_net" in address]
        is_cut = any(map(cuts, changes))
        record_property(choice, f"plan cuts: {is_cut}, diff exits {report.returncode}: {sorted(actions)}")

        context = f"{choice}\n{report.output}\n{plan.output}"
        assert is_cut or report.returncode == 0, context
        if "unknown" in actions:
            # Nothing else in these estates is beyond genpeer.
            code = design.files[f"{ROOT}/main.tf"] + empty.read(f"{ROOT}/main.tf")
            assert "terraform_data" in code or "the subscription of" in report.stdout, context
        else:
            assert (report.returncode == 3) == is_cut, context
            assert actions or not changes, context
