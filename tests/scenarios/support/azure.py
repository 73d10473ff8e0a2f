"""Azure resources as the stand-in's seeds describe them."""

from dataclasses import dataclass, replace
from ipaddress import ip_network

CONNECTIVITY = "11111111-1111-4111-8111-111111111111"
IDENTITY = "22222222-2222-4222-8222-222222222222"
WORKLOADS = "33333333-3333-4333-8333-333333333333"
LEGACY = "44444444-4444-4444-8444-444444444444"


@dataclass(frozen=True)
class Vnet:
    subscription: str
    group: str
    name: str
    space: tuple[str, ...]
    location: str = "uksouth"
    # Each subnet's name and prefix.
    subnets: tuple[tuple[str, str], ...] = ()

    @property
    def group_id(self):
        return f"/subscriptions/{self.subscription}/resourceGroups/{self.group}"

    @property
    def id(self):
        return f"{self.group_id}/providers/Microsoft.Network/virtualNetworks/{self.name}"

    def grown(self, prefix):
        return replace(self, space=(*self.space, prefix))

    def with_subnets(self, **prefixes: str) -> "Vnet":
        return replace(self, subnets=(*self.subnets, *prefixes.items()))

    def with_gateway(self) -> "Vnet":
        """With a GatewaySubnet, without which the stand-in lets no peer use remote gateways."""
        return self.with_subnets(GatewaySubnet=f"{ip_network(self.space[0])[-32]}/27")

    def seed(self):
        properties = {"addressSpace": {"addressPrefixes": self.space}}
        if self.subnets:
            properties["subnets"] = [{"name": name, "properties": {"addressPrefix": p}} for name, p in self.subnets]
        return {"id": self.id, "location": self.location, "properties": properties}

    def peering(self, name, remote, **properties):
        """One side of a link. Forwarded traffic is on, as the module has it, unless `properties` say otherwise."""
        return {
            "id": f"{self.id}/virtualNetworkPeerings/{name}",
            "properties": {"remoteVirtualNetwork": {"id": remote.id}, "allowForwardedTraffic": True, **properties},
        }


def link(hub, spoke):
    """Both sides of a link, with default names."""
    return [hub.peering(f"{hub.name}-{spoke.name}", spoke), spoke.peering(f"{spoke.name}-{hub.name}", hub)]


# The hubs of peering_config.example.json.
TRANSIT = Vnet(CONNECTIVITY, "net-uks", "transit-uks", ("10.0.0.0/16",)).with_gateway()
DIRECTORY = Vnet(IDENTITY, "id-uks", "directory-uks", ("10.2.0.0/24",))
