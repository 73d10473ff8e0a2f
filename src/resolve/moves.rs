//! A `moved` block for a network does not move its links, so each link gets one of its own.

use std::collections::{BTreeMap, BTreeSet};

use super::Blocks;
use crate::model::{Move, Network, Target, link_label};

/// A module's label, and the `[key]` after it if any.
type Address<'a> = (&'a str, &'a str);

pub fn moves<'a>(networks: impl Iterator<Item = &'a Network>, blocks: &Blocks) -> Vec<Move> {
    let written: Vec<(String, String)> = (blocks.moves.iter())
        .filter(|(_, target)| *target != Some(Target::Peerings))
        .filter_map(|(block, _)| Some((block.get("from")?.address()?, block.get("to")?.address()?)))
        .collect();
    let mut arrivals: BTreeMap<&str, Vec<(Address<'_>, Address<'_>)>> = BTreeMap::new();
    for (from, to) in written
        .iter()
        .filter_map(|(from, to)| Some((module(from)?, module(to)?)))
    {
        arrivals.entry(to.0).or_default().push((from, to));
    }
    let mut moves = BTreeSet::new();
    for network in networks {
        // State may be at any earlier name, so the whole chain of renames is followed back.
        let mut pending = vec![network.label.as_str()];
        let mut seen = BTreeSet::from([network.label.as_str()]);
        while let Some(label) = pending.pop() {
            for &(from, to) in arrivals.get(label).into_iter().flatten() {
                pending.extend(seen.insert(from.0).then_some(from.0));
                moves.extend(network.live_links().map(|link| {
                    let address = |(label, key): Address<'_>| {
                        format!("module.{}{key}", link_label(label, link.hub.name()))
                    };
                    Move {
                        from: address(from),
                        to: address(to),
                    }
                }));
            }
        }
    }
    // Terraform refuses two moves from one address.
    let by_hand: BTreeSet<&String> = written.iter().map(|(from, _)| from).collect();
    moves
        .into_iter()
        .filter(|link| !by_hand.contains(&link.from))
        .collect()
}

/// Splits the address of a top-level module, and of nothing inside one.
fn module(address: &str) -> Option<Address<'_>> {
    let rest = address.strip_prefix("module.")?;
    let (label, key) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));
    let end = if key.starts_with("[\"") { "\"]" } else { "]" };
    (key.is_empty()
        || (key.starts_with('[') && key.ends_with(end) && !key.contains(&format!("{end}."))))
    .then_some((label, key))
}
