//! The one loader: reads a unit, or every unit under some folders, and has it resolved.

mod configs;
mod estate;
mod parallel;
mod unit;
mod visit;

pub use estate::{Loaded, estates, surrounding_estates};
pub use unit::{LoadedUnit, unit_here};

use std::path::PathBuf;

use crate::model::Dir;

/// Where a run stands.
pub struct Context {
    pub here: Dir,
    /// From `--config` or `GENPEER_CONFIG`, with which of the two it was.
    pub config: Option<(PathBuf, &'static str)>,
}
