//! The inside of the `genpeer` binary. It is no public interface: that is the command line.
//!
//! ```text
//! read -> resolve -> lint -> render -> write
//!            '-> compare (adopt, drift, check-plan)
//! ```
//!
//! `docs/development.md` describes each folder.

#![cfg_attr(
    not(test),
    deny(
        clippy::expect_used,
        clippy::panic,
        clippy::unwrap_used,
        clippy::print_stdout,
        clippy::print_stderr
    )
)]

pub mod azure;
pub mod cli;
pub mod commands;
pub mod compare;
pub mod diagnostic;
pub mod eval;
pub mod limits;
pub mod lint;
pub mod load;
mod memo;
pub mod model;
pub mod paths;
pub mod read;
pub mod render;
pub mod resolve;
pub mod settings;
pub mod syntax;
pub mod write;
