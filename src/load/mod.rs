//! The one loader: reads a unit, or every unit under some folders, and has it resolved.

mod configs;
mod context;
mod estate;
mod parallel;
mod unit;
mod visit;

pub use context::Context;
pub use estate::{Loaded, estates, surrounding_estates};
pub use unit::{LoadedUnit, unit_here};
