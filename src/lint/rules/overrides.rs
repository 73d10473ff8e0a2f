//! `dead-override`.

use std::cell::LazyCell;

use foldhash::HashSet;

use crate::{
    diagnostic::{Diagnostic, Finding, Rule},
    model::{Link, Unit},
};

pub fn dead(unit: &Unit) -> Vec<Finding> {
    // A block's settings serve all its instances, so those count only where none has the link.
    let live = LazyCell::<HashSet<&String>, _>::new(|| {
        unit.links().map(|link| &link.address.label).collect()
    });
    let has_own_settings = |pair: &Link| {
        let own = unit.overrides.vnets.get(&pair.network.to_string());
        own.and_then(|entries| entries.get(&pair.hub.name))
            .is_some_and(|entry| entry.has_settings())
    };
    let dead = unit.pairs.iter().filter(|pair| {
        pair.is_excluded()
            && pair.entry.has_settings()
            && (has_own_settings(pair) || !live.contains(&pair.address.label))
    });
    dead.map(|pair| {
        let place = pair
            .entry
            .exclude
            .as_ref()
            .map_or(&pair.place, |exclude| &exclude.place);
        let problem = Diagnostic::new(
            place,
            format!("the link from {pair} is excluded, so its settings have no effect"),
        );
        Rule::DeadOverride.warning(problem.help("remove either `exclude` or the settings"))
    })
    .collect()
}
