//! The key of a new entry, which is also the end of its block's label.

use foldhash::HashMap;

use crate::{
    azure::{Name, VnetId},
    model::{Address, Config, Hub, Link, Network, Unit, link_label},
    settings::overrides::Manage,
};

/// What the instances' links must have in common to share one block.
#[derive(PartialEq)]
struct BlockUse {
    network: String,
    provider: String,
    far: VnetId,
    manage: Manage,
}

/// The labels of one unit. They compare without letter case, since each is also the name of a
/// folder under `.terraform`.
pub struct LinkKeys {
    /// `None` where the label is not a link's, or its links differ.
    labels: HashMap<Name, Option<BlockUse>>,
}

impl LinkKeys {
    pub fn of(unit: &Unit) -> Self {
        let mut keys = Self {
            labels: HashMap::default(),
        };
        for link in &unit.pairs {
            keys.take(link, link.manage());
        }
        let networks = unit
            .networks
            .iter()
            .map(|network| network.label().to_owned());
        let pinned = unit.pins.iter().map(|pin| pin.label.clone());
        // An entry that gives no link, such as a hub's for itself, still has its key.
        let written = unit.overrides.vnets.iter().flat_map(|(name, entries)| {
            let label = Address::parse_name(name).map(|(address, _)| address.label);
            let label = label.unwrap_or_default();
            entries.0.keys().map(move |key| link_label(&label, key))
        });
        for label in networks.chain(pinned).chain(written) {
            keys.labels.entry(Name::new(&label)).or_insert(None);
        }
        keys
    }

    pub fn take(&mut self, link: &Link, manage: Manage) {
        let wanted = block_use(&link.network, &link.hub.id, manage);
        let slot = self.labels.entry(Name::new(&link.address.label));
        slot.and_modify(|used| *used = used.take().filter(|used| *used == wanted))
            .or_insert(Some(wanted));
    }

    /// Whether a network can `include` a hub of the table under its name.
    pub fn allows_hub(&self, network: &Network, hub: &Hub, manage: Manage) -> bool {
        self.is_free(network, &hub.name, &hub.id, manage)
    }

    /// The plainest name for a link to `far` that is no hub's and makes no other link's label.
    pub fn for_vnet(
        &self,
        config: &Config,
        network: &Network,
        far: &VnetId,
        manage: Manage,
    ) -> Name {
        let is_free = |key: &String| {
            config.hubs_named(key).is_empty() && self.is_free(network, key, far, manage)
        };
        Name::new(&names(far).find(is_free).unwrap_or_default())
    }

    fn is_free(&self, network: &Network, key: &str, far: &VnetId, manage: Manage) -> bool {
        let used = self
            .labels
            .get(&Name::new(&link_label(network.label(), key)));
        used.is_none_or(|used| *used == Some(block_use(network, far, manage)))
    }
}

fn block_use(network: &Network, far: &VnetId, manage: Manage) -> BlockUse {
    BlockUse {
        network: network.label().to_owned(),
        provider: network.provider.clone(),
        far: far.clone(),
        manage,
    }
}

/// Ever more particular names for a VNet, without end.
fn names(vnet: &VnetId) -> impl Iterator<Item = String> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
    let words = vnet
        .group
        .split(|c| !is_plain(c))
        .filter(|word| !word.is_empty());
    let with_group = words.fold(vnet.name.to_string(), |name, word| format!("{name}-{word}"));
    let subscription = vnet.subscription.normalised();
    let start = subscription.split('-').next().unwrap_or_default();
    let longest = format!("{with_group}-{start}");
    let plain = [vnet.name.to_string(), with_group, longest.clone()];
    (plain.into_iter()).chain((2..).map(move |number| format!("{longest}-{number}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_grows_by_the_group_then_the_subscription_then_a_number() {
        let vnet = VnetId::new("ABCD1234-0000", "web (old).eu", "Core");
        assert_eq!(
            names(&vnet).take(4).collect::<Vec<_>>(),
            [
                "Core",
                "Core-web-old-eu",
                "Core-web-old-eu-abcd1234",
                "Core-web-old-eu-abcd1234-2"
            ]
        );
    }
}
