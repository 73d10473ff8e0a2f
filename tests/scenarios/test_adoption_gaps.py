"""What a dump leaves in doubt is reported, and neither adopted nor excluded."""

import pytest
import yaml

from support import messy
from support.azure import CONNECTIVITY, IDENTITY, LEGACY, WORKLOADS
from support.dumps import rest_pages

HUB_SIDE, SPOKE_SIDE = messy.LINKS["shop"]["web-firewall"]


@pytest.fixture
def legacy(empty):
    messy.build(empty)
    return empty


def entries(estate, unit, network):
    path = estate.root / unit / ".peering_overrides.yml"
    overrides = yaml.safe_load(path.read_text()) if path.exists() else None
    return ((overrides or {}).get("vnets") or {}).get(network) or {}


def assert_only_the_firewall_link_is_left(estate):
    assert "firewall" in estate.genpeer("adopt", "-", stdin=messy.dump(estate), status=3).output
    assert set(entries(estate, "shop", "web")) == {"Transit-uks", "directory-uks", "tools.uks"}
    imports = estate.read("shop/peering-imports.tf")
    assert "module.web-directory-uks." in imports and "module.web-firewall." not in imports


@pytest.mark.parametrize("absent", [HUB_SIDE, SPOKE_SIDE], ids=["hub", "spoke"])
def test_half_a_link(legacy, absent):
    legacy.cloud.remove(absent["id"])

    assert_only_the_firewall_link_is_left(legacy)


def test_a_disconnected_link(legacy):
    legacy.cloud.add({"id": SPOKE_SIDE["id"], "properties": {"peeringState": "Disconnected"}})

    assert_only_the_firewall_link_is_left(legacy)


def test_a_dump_without_a_hubs_subscription(legacy):
    result = legacy.genpeer("adopt", "-", stdin=messy.dump(legacy, (CONNECTIVITY, WORKLOADS, LEGACY)), status=3)

    assert "az network vnet" in result.output and IDENTITY in result.output
    assert set(entries(legacy, "shop", "web")) == {"Transit-uks", "firewall"}
    # The spoke is in the dump and has no such peering, so this one is no guess.
    assert entries(legacy, "shop", "pay")["tools.uks"] == {"exclude": True}


def test_a_dump_with_neither_end_of_a_link(legacy):
    legacy.genpeer("adopt", "-", stdin=messy.dump(legacy, (CONNECTIVITY, WORKLOADS)), status=3)

    assert entries(legacy, "plant", "line1") == {}
    assert not {"directory-uks", "tools.uks"} & set(entries(legacy, "plant", "scada"))


def test_a_dump_without_its_last_page(legacy):
    others = messy.dump(legacy, (IDENTITY, WORKLOADS, LEGACY))
    pages = rest_pages(legacy.cloud, CONNECTIVITY)
    before = legacy.snapshot()

    legacy.genpeer("adopt", "-", stdin="".join(pages[:-1]) + others, status=1)
    assert legacy.snapshot() == before

    legacy.genpeer("adopt", "-", stdin="".join(pages) + others)
    assert len(entries(legacy, "shop", "web")) == 4
