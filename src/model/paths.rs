//! Paths as text.

use std::path::{MAIN_SEPARATOR, Path};

/// The way from `base` to `path`, both absolute, with forward slashes on every system.
pub fn relative(base: &Path, path: &Path) -> String {
    let way = path
        .strip_prefix(base)
        .map(Path::to_owned)
        .ok()
        .or_else(|| pathdiff::diff_paths(path, base));
    let text = way
        .as_deref()
        .unwrap_or(path)
        .to_string_lossy()
        .replace(MAIN_SEPARATOR, "/");
    if text.is_empty() {
        ".".to_owned()
    } else {
        text
    }
}
