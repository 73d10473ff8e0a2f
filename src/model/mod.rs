//! The resolved model. What is linted, rendered, adopted and compared is this, and nothing else.

mod config;

mod link;
mod network;
pub mod paths;
mod source;
mod target;
mod unit;

pub use config::{Config, Dir, Hub, Provider};
pub use link::{Link, LinkRef, Role, link_label};
pub use network::{Fact, Network, NetworkKind, Repeat};
pub use source::{Marker, ModuleSource, Pin};
pub use target::{HEADER, IMPORTS_FILE, Target, is_generated};
pub use unit::{Estate, Move, Unit};
