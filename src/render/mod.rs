//! From the model to text. Nothing here touches the disk.

pub mod assertions;
pub mod diff;
pub mod hcl;

mod installs;
mod override_file;

mod peerings;

mod providers;
pub mod table;
pub mod yaml;

use std::path::Path;

pub use installs::needs_init;
use serde::Serialize;

use crate::model::{Config, Target, Unit};

/// What a generated file is to hold, or `None` if it has nothing to hold. `folder` is where it
/// goes.
pub fn target(
    target: Target,
    unit: &Unit,
    config: &Config,
    folder: &Path,
    rebuild: bool,
) -> Option<String> {
    hcl::file(&match target {
        Target::Peerings => peerings::blocks(unit, config, rebuild),
        Target::Providers => providers::blocks(unit),
        Target::Override => override_file::blocks(unit, config, folder),
    })
}

/// A file as `--dry-run` prints it.
pub fn preview(name: &str, content: &str) -> String {
    format!(
        "# ==> {} <==\n{content}",
        crate::diagnostic::printable(name)
    )
}

pub fn json(value: &impl Serialize) -> String {
    // Only a map with keys that are not strings could fail, and no report has one.
    serde_json::to_string_pretty(value).unwrap_or_default() + "\n"
}

/// A word as a POSIX shell needs it.
pub fn shell_word(word: &str) -> String {
    shlex::try_quote(&word.replace('\0', ""))
        .unwrap_or_default()
        .into_owned()
}
