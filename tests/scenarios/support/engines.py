"""Running a test on both Terraform and OpenTofu."""

import pytest

ENGINES = ("terraform", "tofu")

on_both = pytest.mark.parametrize("engine", ENGINES)


def shared(name, engines=ENGINES):
    """Parameters for a fixture that is built once an engine, keeping its tests on one worker."""
    return [pytest.param(engine, marks=pytest.mark.xdist_group(f"{name}-{engine}")) for engine in engines]
