use std::collections::BTreeSet;

use serde::Serialize;

use crate::{
    diff::report::{Comparison, Cut, Effect},
    model::InstanceKey,
    render,
};

#[derive(Serialize)]
struct JsonComparison<'a> {
    units: BTreeSet<&'a str>,
    changes: Vec<JsonChange<'a>>,
}

#[derive(Serialize)]
struct JsonChange<'a> {
    unit: &'a str,
    network: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<&'a InstanceKey>,
    hub: Option<&'a str>,
    action: Effect,
    cuts: bool,
    message: String,
}

pub fn report(comparison: &Comparison) -> String {
    let changes = comparison.changes.iter().map(|change| JsonChange {
        unit: &change.unit,
        network: change.link.as_ref().map(|link| &*link.network.label),
        key: change
            .link
            .as_ref()
            .and_then(|link| link.network.key.as_ref()),
        hub: change.link.as_ref().map(|link| &*link.hub),
        action: change.effect,
        cuts: change.cut != Cut::None,
        message: change.lines().collect::<Vec<_>>().join("\n"),
    });
    render::json(&JsonComparison {
        units: comparison.units(),
        changes: changes.collect(),
    })
}
