import os

import pytest

pytest.register_assert_rewrite("support")

from support import units  # noqa: E402
from support.azure import DIRECTORY, TRANSIT  # noqa: E402
from support.estate import scratch_estate  # noqa: E402


def pytest_configure():
    if not all(name in os.environ for name in ("GENPEER_BIN", "GENPEER_OLD_TERRAFORM", "TF_CLI_CONFIG_FILE")):
        raise pytest.UsageError("start the scenarios with tests/scenarios/run, which provides their tools")


@pytest.fixture
def engine():
    """The program that plans. A test that should also run on OpenTofu parametrizes this."""
    return "terraform"


@pytest.fixture
def empty(tmp_path, engine):
    """An empty folder and an empty cloud."""
    with scratch_estate(tmp_path, engine) as estate:
        yield estate


@pytest.fixture
def estate(empty):
    """The shipped hook, config and modules, with that config's two hubs deployed."""
    units.start(empty)
    empty.cloud.add(TRANSIT, DIRECTORY)
    return empty
