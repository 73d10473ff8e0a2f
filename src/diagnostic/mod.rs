//! What genpeer has to say: failures, findings and exit codes.

mod error;
mod exit;
mod finding;
pub mod log;
mod message;
mod place;
mod rule;

pub use error::{Error, Result};
pub use exit::Exit;
pub use finding::{Finding, Severity};
pub use message::{Diagnostic, printable};
pub use place::{Located, Place};
pub use rule::Rule;

/// `1 unit`, `2 units`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
