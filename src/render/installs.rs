//! What `terraform init` must install for a generated file.

use std::collections::HashSet;

/// Whether `new` has a module, or a module's source or version, that `old` lacks.
pub fn needs_init(old: &str, new: &str) -> bool {
    !modules(new).is_subset(&modules(old))
}

/// Each module's first line with its source, and with its version. The layout is genpeer's own, so
/// lines are enough.
fn modules(text: &str) -> HashSet<(&str, &str)> {
    let mut header = "";
    let pinned = text.lines().filter_map(|line| {
        if line.starts_with("module ") {
            header = line;
        }
        let (name, value) = line.split_once(" = ")?;
        ["  source", "  version"]
            .contains(&name.trim_end())
            .then_some((header, value))
    });
    pinned.collect()
}
