"""The estate of an earlier release that is frozen under tests/release."""

import shutil

from support.estate import Estate

FROZEN = "tests/release"
UNITS = ("platform/transit", "apps/shop", "legacy/plant")


def use_modules(estate: Estate, source: str) -> None:
    shutil.rmtree(estate.root / "modules", ignore_errors=True)
    estate.copy(source, "modules")


def use_older_modules(estate: Estate) -> None:
    use_modules(estate, f"{FROZEN}/modules")
