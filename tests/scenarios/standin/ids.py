"""Resource IDs and types, and the form of an error."""

import re

GROUP = "Microsoft.Resources/resourceGroups"
VNET = "Microsoft.Network/virtualNetworks"
PEERING = VNET + "/virtualNetworkPeerings"

SUBSCRIPTION_ID = r"/subscriptions/[^/]+"
GROUP_ID = SUBSCRIPTION_ID + r"/resourceGroups/[^/]+"
VNET_ID = GROUP_ID + r"/providers/Microsoft\.Network/virtualNetworks/[^/]+"
PEERING_ID = VNET_ID + r"/virtualNetworkPeerings/[^/]+"
SUBNET_ID = VNET_ID + r"/subnets/[^/]+"
ID_PATTERNS = {GROUP: GROUP_ID, VNET: VNET_ID, PEERING: PEERING_ID}


class ArmError(Exception):
    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.body = {"error": {"code": code, "message": message}}


def type_of(rid: str) -> str:
    for kind, pattern in ID_PATTERNS.items():
        if re.fullmatch(pattern, rid, re.I):
            return kind
    raise ArmError(400, "InvalidResourceId", f"'{rid}' is not an ID this stand-in knows.")


def group_of(rid: str) -> str:
    return "/".join(rid.split("/")[:5])


def vnet_of(rid: str) -> str:
    return "/".join(rid.split("/")[:9])


def remote_of(peering: dict) -> str:
    return peering["properties"]["remoteVirtualNetwork"]["id"]


def same(a: str, b: str) -> bool:
    return a.lower() == b.lower()
