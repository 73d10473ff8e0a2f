//! `.peering_overrides.yml`, as written.

use std::{collections::BTreeMap, sync::Arc};

use schemars::Schema;

use super::{
    Guid, Prefix,
    side::{Options, Side},
};
use crate::{
    diagnostic::Located,
    syntax::{
        decode::{Decode, Decoder, Dialect, record},
        tree::Node,
    },
};

record! {
    /// One unit's peering overrides. Top-level keys that start with `x-` may hold anchors.
    #[derive(Debug, Default)]
    pub struct Overrides ignoring "x-" {
        /// A network's module label, then a hub's resolved name in any letter case, then that link's settings.
        vnets: BTreeMap<String, Located<LinkEntries>>,
        /// A network's module label, then the values that its block computes.
        networks: BTreeMap<String, Located<Stated>>,
    }
}

record! {
    /// The settings of one link.
    #[derive(Debug, Default, PartialEq)]
    pub struct LinkEntry {
        /// True to have no link to this hub.
        exclude: Option<Located<bool>>,
        /// The peering on the hub VNet.
        hub: Side,
        /// The peering on the network's own VNet.
        spoke: Side,
        /// Settings for the link as a whole. A side's own keys beat them.
        options: Options,
    }
}

record! {
    /// Values that genpeer cannot read from the block because they are expressions.
    #[derive(Debug, Default)]
    pub struct Stated {
        /// The value of `generate_peerings`.
        peer: Option<Located<bool>>,
        /// The region whose hubs the network links to.
        region: Option<Located<String>>,
        /// The VNet's name.
        vnet_name: Option<Located<String>>,
        /// The VNet's resource group.
        resource_group_name: Option<Located<String>>,
        /// The VNet's subscription.
        subscription_id: Option<Located<Guid>>,
        /// The VNet's address prefixes.
        address_space: Option<Located<Vec<Prefix>>>,
    }
}

impl LinkEntry {
    pub fn is_excluded(&self) -> bool {
        self.exclude.as_ref().is_some_and(|exclude| exclude.value)
    }

    pub fn has_settings(&self) -> bool {
        !(self.hub.is_empty() && self.spoke.is_empty() && self.options.is_empty())
    }
}

/// One network's entries, by hub name as written.
#[derive(Debug, Default)]
pub struct LinkEntries(pub BTreeMap<String, Located<Arc<LinkEntry>>>);

impl LinkEntries {
    pub fn get(&self, hub: &str) -> Option<&Located<Arc<LinkEntry>>> {
        self.0
            .iter()
            .find(|(written, _)| written.eq_ignore_ascii_case(hub))
            .map(|(_, entry)| entry)
    }
}

impl Decode for LinkEntries {
    fn decode(node: &Node<'_>, decoder: &mut Decoder<'_>) -> Option<Self> {
        let mut spellings = BTreeMap::new();
        for entry in node.entries() {
            if let Some(first) = spellings.insert(entry.key.to_ascii_lowercase(), entry) {
                let cause = format!(
                    "`{}` and `{}` are one hub, since Azure ignores letter case",
                    first.key, entry.key
                );
                let remedy = format!("merge this with the one at {}", decoder.place(first));
                decoder.refuse::<()>(entry, cause, &remedy);
            }
        }
        BTreeMap::decode(node, decoder).map(Self)
    }

    fn schema(dialect: Dialect) -> Schema {
        BTreeMap::<String, LinkEntry>::schema(dialect)
    }
}
