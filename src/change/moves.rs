//! Where a unit's `moved` blocks take what was at an address.

use foldhash::{HashMap, HashSet};

use crate::model::{Address, InstanceKey, Link, Move, Repeat, Unit, link_label};

/// A unit's links, by the addresses that lead to them.
pub struct Successors<'a> {
    moves: HashMap<&'a str, &'a str>,
    links: HashMap<&'a Address, &'a Link>,
    /// The links that have no block, by their network.
    absent: HashMap<&'a Address, Vec<&'a Link>>,
}

impl<'a> Successors<'a> {
    pub fn new(unit: &'a Unit) -> Self {
        let mut absent: HashMap<_, Vec<_>> = HashMap::default();
        for link in unit.pairs.iter().filter(|link| !link.is_generated()) {
            absent.entry(&link.network.address).or_default().push(link);
        }
        // An instance without a link may have the address of one with a link, which then counts.
        let generated = unit.pairs.iter().filter(|link| link.is_generated());
        let links = unit.pairs.iter().chain(generated);
        Self {
            links: links.map(|link| (&link.address, link)).collect(),
            absent,
            ..Self::of_moves(unit.moves.iter().chain(&unit.written_moves))
        }
    }

    /// Follows these moves alone, and knows no link.
    pub fn of_moves(moves: impl Iterator<Item = &'a Move>) -> Self {
        Self {
            moves: moves.map(|Move { from, to }| (&**from, &**to)).collect(),
            links: HashMap::default(),
            absent: HashMap::default(),
        }
    }

    /// The address that a resource or a module has after all the moves.
    pub fn follow(&self, address: &str) -> String {
        let mut address = address.to_owned();
        // Terraform refuses a cycle, and makes each move once.
        let mut made = HashSet::default();
        while let Some((from, to)) = self.next_move(&address, &made) {
            made.insert(from);
            address = [to, &address[from.len()..]].concat();
        }
        address
    }

    fn next_move(&self, address: &str, made: &HashSet<&str>) -> Option<(&'a str, &'a str)> {
        let ends = address.match_indices(['.', '[']).map(|(at, _)| at);
        ends.chain([address.len()]).rev().find_map(|end| {
            let (&from, &to) = self.moves.get_key_value(&address[..end])?;
            // A move with a key at either end is of one instance, and one without is of all.
            let is_other_instance = to.ends_with(']') && address[end..].starts_with('[');
            (!is_other_instance && !made.contains(from)).then_some((from, to))
        })
    }

    /// The link that the block at an earlier address has become. It may be excluded, or someone else's.
    pub fn link(&self, earlier: &Address) -> Option<&'a Link> {
        let moved = self.follow(&earlier.to_string());
        let (moved, rest) = Address::parse(&moved)?;
        self.link_at(&moved)
            .filter(|_| rest.is_empty())
            .or_else(|| self.without_block(earlier))
    }

    /// The link whose block has this address now.
    pub fn link_at(&self, address: &Address) -> Option<&'a Link> {
        // One link stands for all the instances of a block whose keys are not known.
        let unlisted = || {
            let link = self.links.get(&without_key(address))?;
            (link.network.repeat != Repeat::Once).then_some(link)
        };
        self.links.get(address).or_else(unlisted).copied()
    }

    /// A link with no block gets no `moved` block either, so it is found through its network's.
    fn without_block(&self, earlier: &Address) -> Option<&'a Link> {
        let index = match &earlier.key {
            Some(InstanceKey::Text(text)) => text.parse().ok().map(InstanceKey::Index),
            _ => None,
        };
        let keys = [earlier.key.clone()].into_iter().chain(index.map(Some));
        let splits = keys.flat_map(|key| {
            let dashes = earlier.label.match_indices('-');
            dashes.map(move |(at, _)| Address {
                label: earlier.label[..at].to_owned(),
                key: key.clone(),
            })
        });
        splits.into_iter().find_map(|network| {
            let (moved, _) = Address::parse(&self.follow(&network.to_string()))?;
            let links = self
                .absent
                .get(&moved)
                .or_else(|| self.absent.get(&without_key(&moved)))?;
            let is_same_hub =
                |link: &&Link| link_label(&network.label, &link.hub.name) == earlier.label;
            links.iter().copied().find(is_same_hub)
        })
    }
}

fn without_key(address: &Address) -> Address {
    Address {
        label: address.label.clone(),
        key: None,
    }
}
