"""Azure resources as the stand-in's seeds describe them."""

from dataclasses import dataclass, replace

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

    @property
    def group_id(self):
        return f"/subscriptions/{self.subscription}/resourceGroups/{self.group}"

    @property
    def id(self):
        return f"{self.group_id}/providers/Microsoft.Network/virtualNetworks/{self.name}"

    def grown(self, prefix):
        return replace(self, space=(*self.space, prefix))

    def seed(self):
        return {"id": self.id, "location": "uksouth", "properties": {"addressSpace": {"addressPrefixes": self.space}}}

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
TRANSIT = Vnet(CONNECTIVITY, "net-uks", "transit-uks", ("10.0.0.0/16",))
DIRECTORY = Vnet(IDENTITY, "id-uks", "directory-uks", ("10.2.0.0/24",))
