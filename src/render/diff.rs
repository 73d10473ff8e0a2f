//! How a file differs from what genpeer would write.

use std::time::Duration;

use crate::{diagnostic::printable, syntax::text};

/// A file that someone wrote, made safe to print.
pub fn printable_file(content: &[u8]) -> String {
    let utf8 = text::to_utf8(content.to_vec());
    let text = String::from_utf8_lossy(&utf8);
    (text.lines().flat_map(|line| [printable(line), "\n".into()])).collect()
}

/// A unified diff and an empty line. `version` says whose the new text is, such as `as deployed`.
pub fn unified(name: &str, old: &str, new: &str, version: &str) -> String {
    let name = printable(name);
    let mut diff = similar::TextDiff::configure();
    let diff = diff.timeout(Duration::from_secs(1)).diff_lines(old, new);
    let header = format!("{name} ({version})");
    format!("{}\n", diff.unified_diff().header(&name, &header))
}
