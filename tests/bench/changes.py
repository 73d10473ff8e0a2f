"""The cost of `diff` and `guard`."""

import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import synthetic
from computed import GIT, REPOSITORY
from timing import Row, peak_mib, ratio, run, seconds

STATE_BYTES = 100_000_000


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
    """On the unit and the real state that the guard's own tests use."""
    shutil.copytree(REPOSITORY / "modules", work / "modules")
    shutil.copy(REPOSITORY / "peering_config.example.json", work / "peering_config.json")
    unit = shutil.copytree(REPOSITORY / "tests/guard/unit", work / "unit")
    applied = "vnets: { orders: { transit-uks: { hub: { name: Transit2Orders } } } }"
    (unit / ".peering_overrides.yml").write_text(applied)
    run(genpeer, cwd=unit)
    run("terraform", "init", cwd=unit)
    state = json.loads((REPOSITORY / "tests/guard/state.json").read_text())
    (unit / "terraform.tfstate").write_text(json.dumps(state))
    os.environ["TG_CTX_TF_PATH"] = "terraform"
    command = [genpeer, "guard", "--", "apply"]
    times = seconds([command, ["terraform", "state", "pull"]], 10, unit)
    yield ratio("`guard`, against `terraform state pull`", *times, "at most", 1.3)

    # The engine's own memory would hide the guard's, so a script that prints the state stands in for it.
    attributes = {f"attribute_{number}": "x" * 80 for number in range(10)}
    filler = {"mode": "managed", "type": "azurerm_subnet", "name": "a", "instances": [{"attributes": attributes}]}
    state["resources"] += [filler] * (STATE_BYTES // len(json.dumps(filler)))
    size = (work / "large.json").write_text(json.dumps(state))
    (work / "terraform").write_text(f"#!/bin/sh\nexec cat {work / 'large.json'}\n")
    (work / "terraform").chmod(0o755)
    os.environ["TG_CTX_TF_PATH"] = str(work / "terraform")
    peak = peak_mib(command, unit) * (1 << 20)
    del os.environ["TG_CTX_TF_PATH"]
    yield "`guard`'s peak memory, against the size of a 100 MB state", "", peak / size, "at most", 3
