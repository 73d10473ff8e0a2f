//! The waves and links, as text or JSON.

use serde::Serialize;

use crate::render::{self, table::table};
use crate::{
    diagnostic::printable,
    model::{Estate, Link, NetworkKind, Role},
    resolve::order::Order,
};

#[derive(Serialize)]
struct Graph<'a> {
    waves: Vec<Vec<String>>,
    links: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    unit: String,
    network: String,
    hub: &'a str,
}

pub fn json(estate: &Estate, order: &Order<'_>) -> String {
    let links = estate.links().map(|link| Row {
        unit: estate.folder(link.unit()),
        network: link.network.to_string(),
        hub: &link.hub.name,
    });
    render::json(&Graph {
        waves: waves(estate, order),
        links: links.collect(),
    })
}

pub fn text(estate: &Estate, order: &Order<'_>) -> String {
    let mut lines = Vec::new();
    for (index, wave) in waves(estate, order).iter().enumerate() {
        lines.push(format!("Wave {}:", index + 1));
        lines.extend(wave.iter().map(|folder| format!("  {}", printable(folder))));
    }
    let rows = estate.links().map(|link| {
        let notes = [
            (link.network.kind == NetworkKind::Unmanaged, "unmanaged"),
            (uses_gateway(link), "gateway"),
        ];
        let notes: Vec<&str> = notes
            .into_iter()
            .filter_map(|(applies, note)| applies.then_some(note))
            .collect();
        [
            estate.folder(link.unit()),
            link.network.to_string(),
            link.hub.name.to_string(),
            notes.join(", "),
        ]
    });
    lines.join("\n") + "\n\n" + &table(["UNIT", "NETWORK", "HUB", "NOTES"], rows)
}

fn waves(estate: &Estate, order: &Order<'_>) -> Vec<Vec<String>> {
    let named = order.waves().into_iter().map(|wave| {
        let mut folders: Vec<String> = wave.iter().map(|dir| estate.config.folder(dir)).collect();
        folders.sort_unstable();
        folders
    });
    named.collect()
}

pub(super) fn uses_gateway(link: &Link) -> bool {
    Role::BOTH
        .into_iter()
        .any(|role| link.remote_gateways(role).is_some())
}
