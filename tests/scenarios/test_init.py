"""A new user's first minutes: `genpeer init` in an empty folder."""

import json

from support.azure import DIRECTORY, TRANSIT
from support.engines import on_both
from support.plan import both_sides, side


@on_both
def test_the_example_unit_is_valid_without_terragrunt(empty):
    empty.genpeer("init")

    assert json.loads(empty.genpeer("lint", "--format", "json").stdout) == {"units": 1, "findings": []}
    empty.genpeer(cwd="example")
    empty.terraform("example", "init")
    empty.terraform("example", "validate")
    empty.terraform(".", "fmt", "-check", "-diff", "-recursive")


def test_the_example_unit_plans_its_links_through_terragrunt(empty):
    empty.cloud.add(TRANSIT, DIRECTORY)
    empty.genpeer("init")

    plan = empty.plan("example")

    assert plan.peering_changes == both_sides("create", "example-transit-uks", "example-directory-uks")
    assert plan.after(side("example-transit-uks", "hub"))["name"] == "transit-to-example"
