//! Whether a network is a certain hub. A wrong "yes" drops a link, and a wrong "no" peers a VNet with itself.

use crate::{
    azure,
    model::{Hub, Known, Network},
};

/// A network's literal or stated name, group and subscription.
#[derive(Default)]
pub struct Written {
    pub name: Option<Known<String>>,
    pub group: Option<Known<String>>,
    pub subscription: Option<Known<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sameness {
    /// What is written says that it is the hub, whatever evaluation says.
    Written,
    Evaluated,
    /// It is written with the hub's name, and nothing tells whether it is the hub.
    Undecided,
    /// Its evaluated name is the hub's, and nothing tells whether it is the hub.
    Suspected,
    Other,
}

impl Sameness {
    pub fn is_hub(self) -> bool {
        matches!(self, Self::Written | Self::Evaluated)
    }
}

pub fn compare(network: &Network, written: &Written, hub: &Hub) -> Sameness {
    let is = |known: &Option<Known<String>>, other: &str| {
        known.as_ref().map(|known| azure::same(known, other))
    };
    let written_alike = is(&written.name, &hub.id.name) == Some(true)
        && is(&written.group, &hub.id.group) != Some(false)
        && is(&written.subscription, &hub.id.subscription) != Some(false);
    let built_here = || hub.is_built_by(&network.unit);
    if written_alike && (written.group.is_some() || built_here()) {
        Sameness::Written
    } else if !network.may_be(&hub.id) {
        Sameness::Other
    } else if built_here()
        || (network.group.known().is_some() && network.subscription.known().is_some())
    {
        Sameness::Evaluated
    } else if written_alike {
        Sameness::Undecided
    } else {
        Sameness::Suspected
    }
}
