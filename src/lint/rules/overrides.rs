//! `dead-override`.

use crate::{
    diagnostic::{Diagnostic, Finding, Rule},
    model::Unit,
};

pub fn dead(unit: &Unit) -> Vec<Finding> {
    let dead = unit
        .pairs
        .iter()
        .filter(|pair| pair.is_excluded() && pair.entry.has_settings());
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
