//! The `.peering_overrides.yml` that `adopt` writes.

use std::collections::BTreeMap;

use super::decision::{Adoption, Verdict};
use crate::{
    diagnostic::printable,
    render::yaml,
    settings::overrides::{LinkEntry, Stated},
};

const INTRODUCTION: &str = "\
# The peerings of this unit as `genpeer adopt` found them. Edit this file and commit it.
# Azure cannot rename a peering: changing a name here deletes the link and makes a new one.";

/// One hub under one network.
struct Row<'a> {
    hub: &'a str,
    entry: Option<&'a LinkEntry>,
    comment: Option<&'a str>,
}

/// The file with what was decided, and with all that the old one held about anything else.
pub fn file(adoption: &Adoption<'_>) -> String {
    let old = &adoption.unit.overrides;
    let mut networks: BTreeMap<&str, BTreeMap<String, Row<'_>>> = BTreeMap::new();
    for (label, entries) in &old.vnets {
        let rows = entries.0.iter().map(|(hub, entry)| {
            (
                hub.to_lowercase(),
                Row {
                    hub,
                    entry: Some(entry),
                    comment: None,
                },
            )
        });
        networks.insert(label, rows.collect());
    }
    for decision in &adoption.decisions {
        let hub = &*decision.pair.hub.name;
        let rows = networks.entry(decision.pair.network.label()).or_default();
        let row = rows.entry(hub.to_lowercase()).or_insert(Row {
            hub,
            entry: None,
            comment: None,
        });
        row.entry = decision.verdict.entry().or(row.entry);
        row.comment = match &decision.verdict {
            Verdict::Adopt { .. } => None,
            Verdict::Exclude(_, why) | Verdict::StaysExcluded(why) => Some(why),
            Verdict::Leave(obstacle) => row.entry.is_none().then_some(&obstacle.cause),
        };
    }

    let mut lines = vec![INTRODUCTION.to_owned(), "vnets:".to_owned()];
    for (label, rows) in networks {
        let hidden =
            if rows.values().any(|row| row.entry.is_some()) || old.vnets.contains_key(label) {
                ""
            } else {
                "# "
            };
        lines.push(format!("  {hidden}{}:", yaml::text(label)));
        lines.extend(rows.values().flat_map(row));
    }
    if !old.networks.is_empty() {
        lines.push("networks:".to_owned());
        lines.extend(
            old.networks
                .iter()
                .flat_map(|(label, values)| stated(label, values)),
        );
    }
    lines.join("\n") + "\n"
}

fn row(row: &Row<'_>) -> Vec<String> {
    let hub = yaml::text(row.hub);
    // YAML also ends a line at these two.
    let comment = row
        .comment
        .map(|comment| printable(comment).replace(['\u{2028}', '\u{2029}'], " "));
    let Some(entry) = row.entry else {
        return vec![format!(
            "    # {hub} was not adopted: {}",
            comment.unwrap_or_default()
        )];
    };
    let comment = comment
        .map(|comment| format!("  # {comment}"))
        .unwrap_or_default();
    let mut lines = vec![format!("    {hub}:")];
    lines.extend(
        entry
            .exclude
            .iter()
            .map(|exclude| format!("      exclude: {}{comment}", exclude.value)),
    );
    for (key, settings) in [
        ("hub", &entry.hub.0),
        ("spoke", &entry.spoke.0),
        ("options", &entry.options.0),
    ] {
        lines.extend((!settings.is_empty()).then(|| format!("      {key}:")));
        lines.extend(
            settings
                .iter()
                .map(|(key, setting)| format!("        {}: {}", key.name, yaml::setting(setting))),
        );
    }
    lines
}

fn stated(label: &str, stated: &Stated) -> Vec<String> {
    // Taken apart, so that a new key cannot be forgotten here.
    let Stated {
        peer,
        region,
        vnet_name,
        resource_group_name,
        subscription_id,
        address_space,
    } = stated;
    let values = [
        ("peer", peer.as_ref().map(|peer| peer.to_string())),
        ("region", region.as_ref().map(|region| yaml::text(region))),
        ("vnet_name", vnet_name.as_ref().map(|name| yaml::text(name))),
        (
            "resource_group_name",
            resource_group_name.as_ref().map(|name| yaml::text(name)),
        ),
        (
            "subscription_id",
            subscription_id.as_ref().map(|id| yaml::text(&id.0)),
        ),
        (
            "address_space",
            address_space
                .as_ref()
                .map(|space| yaml::list(space.iter().map(|prefix| &prefix.0))),
        ),
    ];
    let lines = values
        .into_iter()
        .filter_map(|(key, value)| Some(format!("    {key}: {}", value?)));
    [format!("  {}:", yaml::text(label))]
        .into_iter()
        .chain(lines)
        .collect()
}
