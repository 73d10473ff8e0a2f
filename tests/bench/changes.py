"""The cost of `diff` and `guard`."""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import synthetic
from computed import GIT, REPOSITORY
from timing import Row, peak_mib, ratio, run, seconds

sys.path.append(str(REPOSITORY / "tests/scenarios"))
from support import units
from support.guarded import ORDERS, UNIT, applied_estate

PLAN_BYTES = 100_000_000
GROUP = f'name = "{ORDERS.group}"\nlocation = "{ORDERS.location}"\n'


def diff(genpeer: Path, work: Path) -> Iterator[Row]:
    root = synthetic.estate(work / "diff", 10_000)
    for command in (["init"], ["add", "."], ["commit", "-m", "Estate"], ["gc"]):
        run(*GIT, "-c", "gc.autoDetach=false", *command, cwd=root)
    # One line of the hub table, which replaces a link of every unit.
    config = root / "peering_config.json"
    config.write_text(config.read_text().replace('"resource_group": "hubs"', '"resource_group": "hub"', 1))
    times = seconds([[genpeer, "diff", "--format", "markdown"], [genpeer, "lint"]], 3, root, "--ignore-failure")
    yield ratio("`diff` of 10,000 units that all change, against `lint`", *times, "at most", 3)


def guard(genpeer: Path, work: Path) -> Iterator[Row]:
    """An apply that changes nothing, with the real tools on the scenarios' stand-in for Azure."""
    os.environ["GENPEER_BIN"] = str(genpeer)
    os.environ["TF_CLI_CONFIG_FILE"] = os.environ["GENPEER_PACKAGED_PROVIDER"]
    with applied_estate(work, "terraform") as estate:
        units.add_unit(estate, "plain", 'resource "azurerm_resource_group" "main" {\n' + GROUP + "}\n")
        estate.write("plain/imports.tf", units.import_block("azurerm_resource_group.main", ORDERS.group_id))
        estate.apply("plain")
        estate.write("plain/imports.tf", "")
        hooks = estate.read("hooks.hcl")
        switch = 'commands = ["apply", "destroy"]'
        estate.write("hooks.hcl", hooks.replace(switch, f'{switch}\nif = get_env("GUARD") == "on"'))
        variables = [f"{name}={value}" for name, value in estate.environment.items()]
        apply = ["terragrunt", "apply", "-auto-approve"]
        commands = [["env", "-i", *variables, f"GUARD={guard}", *apply] for guard in ("on", "off")]
        for unit, title, target in ((UNIT, "with six links", 2), ("plain", "with no VNet or link", 1.3)):
            times = seconds(commands, 1, estate.root / unit)
            yield ratio(f"A guarded apply of a unit {title}, against an unguarded one", *times, "at most", target)


def large_plan(genpeer: Path, work: Path) -> Iterator[Row]:
    plan = json.loads((REPOSITORY / "tests/adoption/plans/create.json").read_text())
    values = {f"attribute_{number}": "x" * 80 for number in range(10)}
    change = {"actions": ["update"], "before": values, "after": values}
    filler = {"address": "azurerm_subnet.a", "mode": "managed", "type": "azurerm_subnet", "change": change}
    plan["resource_changes"] += [filler] * (PLAN_BYTES // len(json.dumps(filler)))
    size = (work / "large.json").write_text(json.dumps(plan))
    # The engine's own memory would hide the guard's, so a script that prints the plan stands in for it.
    (work / "terraform").write_text('#!/bin/sh\nexec cat "$3"\n')
    (work / "terraform").chmod(0o755)
    command = ["env", f"TG_TF_PATH={work / 'terraform'}", genpeer, "guard", "--", "apply", "large.json"]
    peak = peak_mib(command, work) * (1 << 20)
    yield "`guard`'s peak memory, against the size of a 100 MB plan", "", peak / size, "at most", 3
