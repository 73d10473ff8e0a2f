//! The addresses whose changes the user accepts.

use std::sync::atomic::{AtomicBool, Ordering};

use super::{Judged, Permit};

/// Each is `ADDRESS` or `UNIT:ADDRESS`, and names a resource or a module.
#[derive(Default)]
pub struct Allowed {
    /// With whether it has matched a change.
    entries: Vec<(String, AtomicBool)>,
}

impl Allowed {
    pub fn new(entries: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let entries = entries
            .into_iter()
            .map(|entry| (entry.as_ref().trim().to_owned(), AtomicBool::new(false)));
        Self {
            entries: entries.collect(),
        }
    }

    /// Splits a list at its commas, but not at those inside an instance's key.
    pub fn listed(list: &str) -> Self {
        let (mut is_quoted, mut is_escaped) = (false, false);
        let entries = list.split(|c| {
            is_quoted ^= c == '"' && !is_escaped;
            is_escaped = c == '\\' && is_quoted && !is_escaped;
            matches!(c, ',' | '\n') && !is_quoted
        });
        Self::new(entries.filter(|entry| !entry.trim().is_empty()))
    }

    /// Whether an address is allowed in a unit, which is named relative to the config.
    pub fn covers(&self, unit: Option<&str>, address: &str) -> bool {
        let mut is_covered = false;
        for (entry, has_matched) in &self.entries {
            let mut of_unit = entry
                .match_indices(':')
                .filter(|(at, _)| unit.is_some_and(|unit| is_same_unit(&entry[..*at], unit)))
                .map(|(at, _)| &entry[at + 1..]);
            if contains(entry, address) || of_unit.any(|allowed| contains(allowed, address)) {
                has_matched.store(true, Ordering::Relaxed);
                is_covered = true;
            }
        }
        is_covered
    }

    /// Gives a change its permit, if it is allowed.
    pub fn permit(&self, unit: Option<&str>, change: &mut Judged) {
        if self.covers(unit, &change.address) {
            change.permit.get_or_insert(Permit::Allowed);
        }
    }

    /// The entries that have covered nothing so far.
    pub fn unused(&self) -> impl Iterator<Item = &str> {
        let unused = self
            .entries
            .iter()
            .filter(|(_, has_matched)| !has_matched.load(Ordering::Relaxed));
        unused.map(|(entry, _)| entry.as_str())
    }
}

/// A shell completes a folder as `./apps/orders/`, or with backslashes.
fn is_same_unit(written: &str, unit: &str) -> bool {
    fn parts(folder: &str) -> impl Iterator<Item = &str> {
        folder
            .split(['/', '\\'])
            .filter(|part| !["", "."].contains(part))
    }
    parts(written).eq(parts(unit))
}

/// Whether an address is that of `whole`, or of something inside it.
pub fn contains(whole: &str, address: &str) -> bool {
    address.strip_prefix(whole).is_some_and(|rest| {
        rest.is_empty() || (rest.starts_with(['.', '[']) && whole.contains('.'))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comma_or_a_colon_inside_a_key_separates_nothing() {
        let keyed = r#"module.a["x,\",y:module.c"]"#;
        let allowed = Allowed::listed(&format!("{keyed}, odd:name:module.b"));
        assert!(allowed.covers(None, keyed));
        assert!(!allowed.covers(Some("y"), "module.c"));
        assert_eq!(allowed.unused().collect::<Vec<_>>(), ["odd:name:module.b"]);
        assert!(allowed.covers(Some("odd:name"), "module.b[0]"));
    }

    #[test]
    fn the_unit_beside_the_config_is_a_dot() {
        let allowed = Allowed::listed(".:module.a");
        assert!(allowed.covers(Some("."), "module.a"));
        assert!(!allowed.covers(Some("apps"), "module.a") && !allowed.covers(None, "module.a"));
    }
}
