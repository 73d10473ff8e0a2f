use std::{fmt, sync::Arc};

use super::{Fact, Hub, Network, Unit};
use crate::{
    diagnostic::{Located, Place},
    settings::{
        overrides::LinkEntry,
        side::{self, Reach, Setting, Side, SideKey},
    },
};

/// One of a link's two peerings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Hub,
    Spoke,
}

impl Role {
    pub const BOTH: [Self; 2] = [Self::Hub, Self::Spoke];

    pub fn other(self) -> Self {
        self.pick(Self::Spoke, Self::Hub)
    }

    pub fn pick<T>(self, hub: T, spoke: T) -> T {
        if self == Self::Hub { hub } else { spoke }
    }

    pub fn name(self) -> &'static str {
        self.pick("hub", "spoke")
    }
}

#[derive(Debug)]
pub struct Link {
    pub hub: Arc<Hub>,
    pub entry: Arc<LinkEntry>,
    /// Its entry in the overrides, else the network's block.
    pub place: Place,
}

/// The label of a link's block. Labels are state addresses, so this rule never changes.
pub fn link_label(network: &str, hub: &str) -> String {
    // The network's label is a valid one already, and a VNet's name is ASCII.
    format!(
        "{network}-{}",
        hub.replace(|c: char| !(c.is_ascii_alphanumeric() || c == '-'), "_")
    )
}

impl Link {
    pub fn side(&self, role: Role) -> &Side {
        role.pick(&self.entry.hub, &self.entry.spoke)
    }

    /// The link's own option, else the hub table's.
    pub fn option(&self, key: &SideKey) -> Option<&Located<Setting>> {
        self.entry
            .options
            .get(key)
            .or_else(|| self.hub.options.get(key))
    }

    /// What the user set for a side, by the side's own key or by an option that reaches it.
    pub fn written(&self, role: Role, key: &SideKey) -> Option<&Located<Setting>> {
        let reaches = key.option == Reach::BothSides
            || (key.option == Reach::SpokeOnly && role == Role::Spoke);
        self.side(role)
            .get(key)
            .or_else(|| self.option(key).filter(|_| reaches))
    }

    /// Where a side is told to use remote gateways, if it is.
    pub fn remote_gateways(&self, role: Role) -> Option<&Place> {
        self.written(role, side::REMOTE_GATEWAYS)
            .filter(|setting| setting.is_true())
            .map(|setting| &setting.place)
    }
}

/// A link with what it belongs to.
#[derive(Clone, Copy)]
pub struct LinkRef<'a> {
    pub unit: &'a Unit,
    pub network: &'a Network,
    pub link: &'a Link,
}

impl<'a> LinkRef<'a> {
    pub fn hub(self) -> &'a Hub {
        &self.link.hub
    }

    pub fn label(self) -> String {
        link_label(&self.network.label, self.hub().name())
    }

    /// The key of the VNet that a side's peering is on.
    pub fn vnet_key(self, role: Role) -> &'a str {
        role.pick(&self.hub().key, &self.network.key)
    }

    /// What messages call the VNet that a side's peering is on.
    pub fn vnet_label(self, role: Role) -> &'a str {
        role.pick(self.hub().name(), &self.network.label)
    }

    /// A side's name, where that can be known, and what decides it.
    pub fn name(self, role: Role) -> Option<Located<String>> {
        if let Some(name) = self.link.side(role).get(side::NAME) {
            return Some(Located::new(name.text()?.to_owned(), &name.place));
        }
        match (role, &self.network.name_override) {
            (Role::Spoke, Fact::Known(name)) => Some(name.clone()),
            (Role::Spoke, Fact::Computed(_)) => None,
            _ => {
                let (hub, spoke) = (self.hub().name(), self.network.name.known()?);
                let [own, other] = role.pick([hub, spoke], [spoke, hub]);
                Some(Located::new([own, "-", other].concat(), &spoke.place))
            }
        }
    }

    /// The value that the peering module will give a side's key, where that can be known.
    pub fn value(self, role: Role, key: &SideKey) -> Option<Setting> {
        if key == side::NAME {
            return self.name(role).map(|name| Setting::Text(name.value));
        }
        let written = self
            .link
            .written(role, key)
            .map(|setting| setting.value.clone());
        written.or_else(|| key.default(self.link.remote_gateways(role.other()).is_some()))
    }
}

impl fmt::Display for LinkRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` to `{}`", self.network.label, self.hub().name())
    }
}
