//! Random tenants that Azure would allow, with all that real ones hold.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::azure::{Vnet, set, vnet};

/// Two of them start alike.
const SUBSCRIPTIONS: [&str; 4] = [
    "abcdef00-0000-4000-8000-000000000001",
    "abcdef00-0000-4000-8000-000000000002",
    "12345678-0000-4000-8000-000000000003",
    "99999999-0000-4000-8000-000000000004",
];
const REGIONS: [&str; 3] = ["uksouth", "westeurope", "eastus2"];
const GROUPS: [&str; 6] = ["net", "Net.Prod", "rg(old)", "Übung", "REGION-a", "2024"];
/// Few, so that they repeat; and some are no label, no folder, or no YAML key without quotes.
const NAMES: [&str; 14] = [
    "hub",
    "HUB",
    "app",
    "app-hub",
    "app_hub",
    "app.hub",
    "1st",
    "007",
    "CON",
    "no",
    "null",
    "a..b",
    "bs_uksouth",
    "workers-vnet",
];
const GUID: &str = "0a0a0a0a-1111-4111-8111-111111111111";

#[derive(Default)]
pub struct Tenant {
    /// The dumped VNets, each with its region.
    pub vnets: Vec<(Vnet, &'static str)>,
    peerings: Vec<Value>,
    /// Each VNet's ID with the default names that its peerings have taken.
    usual_names: BTreeSet<[String; 2]>,
    /// The VNets that use a remote gateway, or have one that is used.
    gateway_users: BTreeSet<String>,
    gateways: BTreeSet<String>,
    /// The IDs of the sound peerings that are ours, in lower case.
    pub sound: Vec<String>,
    /// The two VNets of each broken link.
    pub broken: Vec<[Vnet; 2]>,
    /// How many address spaces and peering names are given out.
    serial: usize,
}

impl Tenant {
    pub fn random(rng: &mut Rng) -> Self {
        let mut tenant = Self::default();
        let (subscriptions, regions) = (rng.usize(1..=4), rng.usize(1..=3));
        let mut ids = BTreeSet::new();
        for _ in 0..rng.usize(3..24) {
            let vnet = tenant.vnet(
                SUBSCRIPTIONS[rng.usize(..subscriptions)],
                rng.choice(GROUPS).unwrap(),
                rng.choice(NAMES).unwrap(),
            );
            if ids.insert(vnet.id().to_lowercase()) {
                tenant.vnets.push((vnet, REGIONS[rng.usize(..regions)]));
            }
        }
        let all = tenant.vnets.clone();
        // With no hub, the first few are a full mesh.
        let (hubs, mesh) = (rng.usize(0..4), rng.usize(0..5));
        let shares_gateway = rng.f32();
        for (index, (near, region)) in all.iter().enumerate() {
            for (other, (far, far_region)) in all[..index].iter().enumerate() {
                let odds = match () {
                    () if index < mesh => 1.0,
                    () if other < hubs && region == far_region => 0.85,
                    () if other < hubs => 0.3,
                    () => 0.04,
                };
                if rng.f32() < odds {
                    let transit =
                        other < hubs && shares_gateway > 0.3 && rng.f32() < 2.0 * shares_gateway;
                    tenant.link(rng, near, far, transit);
                }
            }
            if rng.u8(..5) == 0 {
                tenant.outsider(rng, near);
            }
        }
        if tenant.sound.is_empty() {
            Self::random(rng)
        } else {
            tenant
        }
    }

    /// What `az network vnet list` gives for all its subscriptions.
    pub fn dump(&self) -> Vec<Value> {
        let listed = self.vnets.iter().map(|(vnet, region)| {
            let subnet = if self.gateways.contains(&vnet.id()) {
                "GatewaySubnet"
            } else {
                "a"
            };
            set(
                vnet.listed(&self.peerings),
                &json!({ "location": region, "subnets": [{ "name": subnet }] }),
            )
        });
        listed.collect()
    }

    fn vnet(&mut self, subscription: &str, group: &str, name: &str) -> Vnet {
        self.serial += 1;
        let (high, low) = (self.serial / 256, self.serial % 256);
        let mut vnet = vnet(subscription, group, name, &format!("10.{high}.{low}.0/24"));
        vnet.space.push(format!("fd00:{:x}::/48", self.serial));
        vnet
    }

    fn side(&mut self, rng: &mut Rng, own: &Vnet, far: &Vnet) -> Value {
        self.serial += 1;
        let usual = format!("{}-{}", own.name, far.name);
        let is_free = self.usual_names.insert([own.id(), usual.to_lowercase()]);
        let name = if is_free && rng.bool() {
            usual
        } else {
            format!("To.{}", self.serial)
        };
        let mut spelt = far.clone();
        if rng.u8(..8) == 0 {
            spelt.group = far.group.to_uppercase();
        }
        let flags =
            json!({ "allowForwardedTraffic": rng.u8(..4) > 0, "provisioningState": "Succeeded" });
        set(own.peering(&name, &spelt), &flags)
    }

    fn link(&mut self, rng: &mut Rng, near: &Vnet, far: &Vnet, transit: bool) {
        let mut sides = vec![self.side(rng, near, far), self.side(rng, far, near)];
        if transit
            && !self.gateways.contains(&near.id())
            && !self.gateway_users.contains(&far.id())
            && self.gateway_users.insert(near.id())
        {
            self.gateways.insert(far.id());
            sides[0]["useRemoteGateways"] = true.into();
            sides[1]["allowGatewayTransit"] = true.into();
        }
        let kind = rng.u8(..24);
        if kind < 2 {
            for (side, [own, other]) in sides.iter_mut().zip([["a", "b"], ["b", "a"]]) {
                let subnets = json!({
                    "peerCompleteVnets": false,
                    "enableOnlyIPv6Peering": kind == 1,
                    "localSubnetNames": [own],
                    "remoteSubnetNames": [other],
                });
                *side = set(side.take(), &subnets);
                let space = &mut side["remoteAddressSpace"]["addressPrefixes"];
                *space = json!([space[usize::from(kind)]]);
            }
        }
        let which = rng.usize(..2);
        match kind {
            2 => {
                for (side, own) in sides.iter_mut().zip([near, far]) {
                    self.rename(side, own, "ANM_");
                }
            }
            3 => {
                sides.remove(which);
                sides[0]["peeringState"] = rng.choice(["Initiated", "Disconnected"]).into();
            }
            4 => sides[which]["provisioningState"] = "Failed".into(),
            5 => sides[which]["peeringState"] = "Disconnected".into(),
            _ => self.sound.extend(sides.iter().map(id_of)),
        }
        if (3..=5).contains(&kind) {
            self.broken.push([near.clone(), far.clone()]);
        }
        self.peerings.extend(sides);
    }

    /// A peering to a VNet that is not the tenant's own.
    fn outsider(&mut self, rng: &mut Rng, own: &Vnet) {
        let group = format!("partner-{}", self.serial);
        let partner = self.vnet(GUID, &group, rng.choice(NAMES).unwrap());
        let mut side = self.side(rng, own, &partner);
        match rng.u8(..6) {
            0 => {
                let group = format!("databricks-rg-{}", self.serial);
                let workers = self.vnet(&own.subscription, &group, "workers-vnet");
                side = self.side(rng, own, &workers);
                let theirs = self.side(rng, &workers, own);
                self.peerings.push(theirs);
                self.vnets.push((workers, REGIONS[0]));
            }
            1 => {
                let wan = self.vnet(
                    GUID,
                    &format!("RG_{}_{GUID}", self.serial),
                    &format!("HV_wan_{GUID}"),
                );
                side = self.side(rng, own, &wan);
                self.rename(&mut side, own, "RemoteVnetToHubPeering_");
            }
            2 => {
                let classic = partner
                    .id()
                    .replace("Microsoft.Network", "Microsoft.ClassicNetwork");
                side["remoteVirtualNetwork"]["id"] = classic.into();
            }
            3 => {
                side["peeringState"] = "Disconnected".into();
                self.broken.push([own.clone(), partner]);
            }
            _ => self.sound.push(id_of(&side)),
        }
        self.peerings.push(side);
    }

    fn rename(&mut self, side: &mut Value, own: &Vnet, prefix: &str) {
        self.serial += 1;
        let name = format!("{prefix}{}", self.serial);
        side["id"] = format!("{}/virtualNetworkPeerings/{name}", own.id()).into();
        side["name"] = name.into();
    }
}

fn id_of(peering: &Value) -> String {
    peering["id"].as_str().unwrap().to_lowercase()
}
