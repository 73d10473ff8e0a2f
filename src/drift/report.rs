//! What `drift` reports.

use serde_json::json;

use super::comparison::{Difference, Drift};
use crate::{
    deployed::dump,
    diagnostic::{Diagnostic, count},
    render::{self, table::table},
};

pub fn text(drift: &Drift) -> String {
    let summary = format!(
        "{} in {} compared.\n",
        count(drift.differences.len(), "difference"),
        count(drift.compared, "link")
    );
    if drift.differences.is_empty() {
        return summary;
    }
    let rows = drift.differences.iter().map(
        |Difference {
             kind,
             unit,
             network,
             hub,
             message,
         }| {
            let [unit, network] =
                [unit, network].map(|cell| cell.clone().unwrap_or_else(|| "-".to_owned()));
            [
                (*kind).to_owned(),
                unit,
                network,
                hub.clone(),
                message.clone(),
            ]
        },
    );
    table(["KIND", "UNIT", "NETWORK", "HUB", "DETAIL"], rows) + "\n" + &summary
}

pub fn json(drift: &Drift) -> String {
    render::json(&json!({ "differences": drift.differences }))
}

/// What was not compared, and how to have it compared.
pub fn warnings(drift: &Drift) -> impl Iterator<Item = Diagnostic> {
    let commands = drift
        .missing_subscriptions
        .iter()
        .map(|id| format!("a dump is missing: {}", dump::command(id)));
    drift
        .warnings
        .iter()
        .cloned()
        .chain(commands)
        .map(Diagnostic::general)
}
