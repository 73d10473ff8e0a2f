//! `not-checked`, for the units whose code could not be read.

use std::collections::BTreeMap;

use crate::{
    diagnostic::{Diagnostic, Finding, Note, Rule, count},
    model::Unit,
};

const MOST_NAMED: usize = 5;

/// One finding for each source, however many units use it. A unit that states its networks is
/// checked by those.
pub fn not_checked<'a>(units: impl IntoIterator<Item = &'a Unit>) -> Vec<Finding> {
    let mut sources: BTreeMap<&str, (&Diagnostic, Vec<&str>)> = BTreeMap::new();
    for unit in units {
        if let Some(unread) = unit.unread.as_ref().filter(|_| unit.is_incomplete()) {
            sources
                .entry(&unread.message)
                .or_insert((unread, Vec::new()))
                .1
                .push(&unit.shown);
        }
    }
    let findings = sources.into_values().map(|(unread, units)| {
        let mut named: Vec<String> = units
            .iter()
            .take(MOST_NAMED)
            .map(|unit| format!("`{unit}`"))
            .collect();
        named.extend(
            (units.len() > MOST_NAMED).then(|| format!("and {} more", units.len() - MOST_NAMED)),
        );
        let mut problem = unread.clone();
        if units != ["."] {
            let note = format!(
                "{} not checked: {}",
                count(units.len(), "unit"),
                named.join(", ")
            );
            problem.notes.insert(0, Note::Detail(note));
        }
        Rule::NotChecked.warning(problem.help(
            "or state each network's `region`, `vnet_name` and `address_space` under `networks`",
        ))
    });
    findings.collect()
}
