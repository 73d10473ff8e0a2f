//! What `check-plan` reports.

use crate::{
    change::{Edit, Judged, Remedy, Shown},
    diagnostic::{count, printable},
    render::{shell_word, yaml},
};

pub fn report(changes: &[Judged]) -> String {
    let mut lines = Vec::new();
    for change in changes {
        let verdict = match (&change.objection, change.allowed) {
            (None, _) => String::new(),
            (Some(why), true) => format!(" (allowed: {why})"),
            (Some(why), false) => format!(" (REFUSED: {why})"),
        };
        lines.push(format!("{} {}{verdict}", change.action, change.address));
        lines.extend(change.link.iter().map(|link| {
            format!(
                "  the {} side of `{}` to `{}`",
                link.role.name(),
                link.network,
                link.hub
            )
        }));
        lines.extend(change.edits.iter().map(edit));
        if change.is_refused() {
            lines.extend(help(change));
        }
    }
    let refused = changes.iter().filter(|change| change.is_refused()).count();
    let peerings = count(
        changes.iter().filter(|change| change.is_peering).count(),
        "change",
    );
    lines.extend((!lines.is_empty()).then(String::new));
    lines.push(match refused {
        0 => format!("The plan passes, with {peerings} to peerings."),
        _ => format!(
            "The plan fails: {} refused, with {peerings} to peerings.",
            count(refused, "change")
        ),
    });
    lines
        .iter()
        .flat_map(|line| [printable(line), "\n".into()])
        .collect()
}

fn edit(edit: &Edit) -> String {
    let shown = |value: &Shown| match value {
        Shown::Value(setting) => yaml::setting(setting),
        Shown::Null => "null".to_owned(),
        Shown::Hidden(why) => format!("({why})"),
    };
    let forces = if edit.forces_replacement {
        " (forces replacement)"
    } else {
        ""
    };
    format!(
        "  {}: {} -> {}{forces}",
        edit.attribute,
        shown(&edit.old),
        shown(&edit.new)
    )
}

fn help(change: &Judged) -> Vec<String> {
    let (mut lines, mut overrides) = (Vec::new(), Vec::new());
    for remedy in &change.remedies {
        match remedy {
            Remedy::Advice(advice) => lines.push(format!("  help: {advice}")),
            Remedy::Override(key, setting) => {
                overrides.push(format!("{}: {}", key.name, yaml::setting(setting)))
            }
        }
    }
    if !overrides.is_empty() {
        lines.push(
            "  help: to keep what is deployed, merge this into the unit's .peering_overrides.yml:"
                .to_owned(),
        );
        let path = match &change.link {
            Some(link) => [
                yaml::text(&link.network),
                yaml::text(&link.hub),
                link.role.name().to_owned(),
            ],
            None => ["NETWORK", "HUB", "hub or spoke"].map(|part| format!("<{part}>")),
        };
        let keys = ["vnets".to_owned()].into_iter().chain(path);
        lines.extend(
            keys.enumerate()
                .map(|(depth, key)| format!("    {}{key}:", "  ".repeat(depth))),
        );
        lines.extend(overrides.iter().map(|line| format!("            {line}")));
    }
    lines.push(format!(
        "  help: if this is intended, pass --allow {}",
        shell_word(&change.address)
    ));
    lines
}
