//! How `check-plan` and `guard` show a verdict.

use crate::{
    change::{Judged, Objection},
    diagnostic::printable,
};

/// A change with its verdict and, if it is refused, its remedies. `allow` says how to allow it.
pub fn lines(change: &Judged, allow: &str) -> String {
    let verdict = match change.objection {
        None => String::new(),
        Some(why) if change.is_refused() => format!(" (REFUSED: {})", why.text()),
        Some(why) => format!(" (allowed: {})", why.text()),
    };
    let mut lines = vec![format!(
        "{} {}{verdict}",
        change.action_words(),
        change.address
    )];
    lines.extend(change.link.iter().map(|link| {
        let (role, network, hub) = (link.role.name(), &link.network.label, &link.hub);
        format!("  the {role} side of `{network}` to `{hub}`")
    }));
    lines.extend(change.edits.iter().map(|edit| format!("  {edit}")));
    if change.is_refused() {
        for help in change.help() {
            lines.extend(
                format!("help: {help}")
                    .lines()
                    .map(|line| format!("  {line}")),
            );
        }
        if change.permit.is_none() || change.objection != Some(Objection::SpokeAlone) {
            lines.push(format!("  help: if this is intended, {allow}"));
        }
    }
    lines
        .iter()
        .flat_map(|line| [printable(line), "\n".into()])
        .collect()
}
