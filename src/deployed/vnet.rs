//! What Azure has deployed, as far as the dumps tell.

use std::collections::{BTreeMap, HashMap};

use crate::{
    azure::{self, VnetId},
    diagnostic::Place,
    settings::side::{self, Setting, SideKey},
};

#[derive(Default)]
pub struct Deployed {
    /// Those in the dumps, and those that their peerings point at.
    pub vnets: HashMap<VnetId, DeployedVnet>,
}

pub struct DeployedVnet {
    /// In the spelling of the most direct source: its own entry, else a peering's ID, else a reference to it.
    pub id: VnetId,

    pub address_space: Option<Vec<String>>,
    /// Where a dump gives the VNet with the full list of its peerings, and how many those are.
    pub listed: Option<(Place, usize)>,
    /// By the remote VNet, to which Azure allows one.
    pub peerings: BTreeMap<VnetId, Box<DeployedPeering>>,
}

pub struct DeployedPeering {
    /// A value for every side key that Azure knows.
    pub settings: Vec<(&'static SideKey, Setting)>,
    pub remote: VnetId,
    pub state: Option<String>,
    pub sync_level: Option<String>,
    /// The peering's own copy of the remote address space, sorted.
    pub remote_space: Option<Vec<String>>,
    pub place: Place,
}

impl DeployedVnet {
    /// Whether a peering that the dumps lack can be taken not to exist.
    pub fn is_covered(&self) -> bool {
        self.listed.is_some() || !self.peerings.is_empty()
    }
}

impl DeployedPeering {
    pub fn get(&self, key: &SideKey) -> Option<&Setting> {
        self.settings
            .iter()
            .find(|(known, _)| *known == key)
            .map(|(_, setting)| setting)
    }

    pub fn is(&self, flag: &SideKey) -> bool {
        self.get(flag).is_some_and(Setting::is_true)
    }

    pub fn name(&self) -> &str {
        self.get(side::NAME)
            .and_then(Setting::text)
            .unwrap_or_default()
    }

    pub fn is_connected(&self) -> bool {
        self.state
            .as_deref()
            .is_some_and(|state| azure::same(state, "Connected"))
    }

    pub fn state(&self) -> &str {
        self.state.as_deref().unwrap_or("unknown")
    }

    /// Whether [`Self::remote_space`] is the whole of the remote VNet's, and not some subnets or the IPv6 part.
    pub fn is_whole(&self) -> bool {
        self.is(side::COMPLETE) && !self.is(side::ONLY_IPV6)
    }
}
