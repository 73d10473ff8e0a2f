//! What the estate rules share: the networks and links that are sure to exist, with their VNets
//! numbered. Each rule would otherwise hash every VNet's key again.

use foldhash::{HashMap, HashMapExt};

use crate::model::{Directory, Estate, Link, Network, Role, VnetKey};

pub struct Survey<'a> {
    pub estate: &'a Estate,
    pub directory: Directory<'a>,
    /// Each with its VNet's number.
    pub networks: Vec<(usize, &'a Network)>,
    /// Those that are not excluded.
    pub links: Vec<NumberedLink<'a>>,
    /// How many VNets there are. They are numbered as they are met, the networks first, which keeps
    /// the findings' wording the same from run to run.
    pub vnets: usize,
}

pub struct NumberedLink<'a> {
    pub link: &'a Link,
    /// Its unit's position in the estate.
    pub unit: usize,
    pub hub: usize,
    pub spoke: usize,
}

impl<'a> Survey<'a> {
    pub fn of(estate: &'a Estate) -> Self {
        let directory = Directory::of(estate);
        let mut numbers: HashMap<&VnetKey, usize> = HashMap::with_capacity(estate.units.len());
        let mut number = |key| {
            let next = numbers.len();
            *numbers.entry(key).or_insert(next)
        };
        let (mut networks, mut links) = (Vec::new(), Vec::new());
        for (position, unit) in estate.units.iter().enumerate() {
            for network in unit.networks.iter().filter(|network| network.is_certain()) {
                let spoke = number(&network.key);
                networks.push((spoke, &**network));
                let own = unit
                    .pairs_of(network)
                    .iter()
                    .filter(|link| !link.is_excluded());
                links.extend(
                    own.map(|link| (link, position, directory.key(link, Role::Hub), spoke)),
                );
            }
        }
        let links = links
            .into_iter()
            .map(|(link, unit, hub, spoke)| NumberedLink {
                link,
                unit,
                hub: number(hub),
                spoke,
            });
        Self {
            links: links.collect(),
            vnets: numbers.len(),
            estate,
            directory,
            networks,
        }
    }

    /// For each VNet, whether more than one unit has a link that ends at it.
    pub fn shared_vnets(&self) -> Vec<bool> {
        let (mut firsts, mut shared) = (vec![None; self.vnets], vec![false; self.vnets]);
        for link in &self.links {
            for vnet in [link.hub, link.spoke] {
                shared[vnet] |= *firsts[vnet].get_or_insert(link.unit) != link.unit;
            }
        }
        shared
    }
}

impl NumberedLink<'_> {
    /// The VNet that a side's peering is on.
    pub fn vnet(&self, role: Role) -> usize {
        role.pick(self.hub, self.spoke)
    }
}
