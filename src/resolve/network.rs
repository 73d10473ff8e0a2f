//! One network: what it is, and whether and where it peers.

use super::{
    Blocks,
    facts::{Facts, bootstrap_label},
};
use crate::{
    azure,
    diagnostic::{Diagnostic, Located},
    model::{Config, Dir, Fact, Network, NetworkKind, Repeat},
    syntax::hcl::Expr,
};

/// Whether a network peers.
pub enum Peering {
    In(Located<String>),
    /// With whether something says so outright.
    No {
        outright: bool,
    },
    /// A fault has been reported.
    Unknown,
}

/// The network without its links.
pub fn network(
    facts: &mut Facts<'_>,
    kind: NetworkKind,
    blocks: &Blocks,
    config: &Config,
    unit: &Dir,
) -> Network {
    let stated = facts.stated;
    let stated_subscription = stated
        .subscription_id
        .as_ref()
        .map(|id| Located::new(id.0.clone(), &id.place));
    let mut subscription = facts.name(&["subscription_id"], stated_subscription);
    let provider = provider(facts, &mut subscription, config);
    let bootstrap = facts.block.and_then(|block| {
        blocks
            .modules
            .get(bootstrap_label(block.get("bootstrap")?)?)
    });
    let mut network = Network {
        label: facts.label.to_owned(),
        kind,
        place: facts.place.clone(),
        repeat: repeat(facts),
        name: facts.name(&["vnet_name", "name"], stated.vnet_name.clone()),
        group: facts.name(&["resource_group_name"], stated.resource_group_name.clone()),
        bootstrap_group: bootstrap
            .and_then(|module| module.block.text("resource_group_name"))
            .map(str::to_owned),
        subscription,
        address_space: facts.address_space(),
        name_override: match kind {
            NetworkKind::Managed => Fact::Absent,
            NetworkKind::Unmanaged => facts.literal_text("vnet_peering_name_override"),
            NetworkKind::Unseen => Fact::Computed(facts.place.clone()),
        },
        provider,
        hub: None,
        key: String::new(),
        region: None,
        links: Vec::new(),
    };
    network.hub = config.hubs().find(|hub| network.is_hub(hub, unit)).cloned();
    network.key = network.id().map_or_else(
        || format!("{}#{}", unit.real.display(), network.label),
        |id| id.key(),
    );
    network
}

pub fn peering(
    facts: &mut Facts<'_>,
    kind: NetworkKind,
    blocks: &Blocks,
    config: &Config,
) -> Peering {
    let literal = match kind {
        NetworkKind::Managed => facts.literal("generate_peerings", Expr::boolean),
        NetworkKind::Unmanaged => Fact::Known(Located::new(true, facts.place)),
        NetworkKind::Unseen => Fact::Absent,
    };
    match facts.or_stated(literal, "peer", facts.stated.peer.clone(), PartialEq::eq) {
        Fact::Known(peers) if !peers.value => return Peering::No { outright: true },
        Fact::Absent if kind == NetworkKind::Managed => return Peering::No { outright: false },
        computed @ Fact::Computed(_) => {
            facts.demand(
                &computed,
                &format!("whether `{}` peers", facts.label),
                "peer",
                true,
            );
            return Peering::Unknown;
        }
        _ => {}
    }
    let literal = match kind {
        NetworkKind::Managed => facts.bootstrap_region(blocks, config),
        _ => facts.literal_text("peer_region"),
    };
    match facts.or_stated(
        literal,
        "region",
        facts.stated.region.clone(),
        PartialEq::eq,
    ) {
        Fact::Known(region) => Peering::In(region),
        _ if kind == NetworkKind::Unseen => Peering::Unknown,
        unknown => {
            let regions: Vec<&str> = config.regions.keys().map(String::as_str).collect();
            facts.demand(
                &unknown,
                &format!("the region of `{}`", facts.label),
                "region",
                regions.join(" | "),
            );
            Peering::Unknown
        }
    }
}

fn repeat(facts: &Facts<'_>) -> Repeat {
    match (
        facts.literal("for_each", |_| Some(())),
        facts.literal("count", |count| count.scalar()?.parse().ok()),
    ) {
        (Fact::Absent, Fact::Absent) => Repeat::Once,
        (Fact::Absent, count) => Repeat::Count(count.known().map(|count| count.value)),
        _ => Repeat::ForEach,
    }
}

/// The provider of the spoke side. An alias from the config also tells the network's subscription.
fn provider(facts: &mut Facts<'_>, subscription: &mut Fact<String>, config: &Config) -> String {
    let mapped = facts.literal("providers", |map| {
        let entries = map.entries()?;
        entries
            .iter()
            .find(|(key, _)| key == "azurerm")
            .map_or(Some(None), |(_, value)| value.address().map(Some))
    });
    match mapped {
        Fact::Known(Located {
            value: Some(address),
            place,
        }) => {
            let known = config
                .providers
                .iter()
                .find(|provider| address.strip_prefix("azurerm.") == Some(&provider.alias));
            if let (Fact::Absent, Some(known)) = (&subscription, known) {
                *subscription = Fact::Known(Located {
                    value: known.subscription.clone(),
                    place,
                });
            }
            return address;
        }
        Fact::Computed(place) => facts.faults.failures.push(
            Diagnostic::new(
                &place,
                format!("cannot read the `providers` of `{}`", facts.label),
            )
            .help("write it like `providers = { azurerm = azurerm.alias }`"),
        ),
        _ => {}
    }
    let own = subscription.text().and_then(|id| {
        config
            .providers
            .iter()
            .find(|p| azure::same(&p.subscription, id))
    });
    own.map_or_else(
        || "azurerm".to_owned(),
        |provider| format!("azurerm.{}", provider.alias),
    )
}
