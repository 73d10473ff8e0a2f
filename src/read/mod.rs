//! Everything that reads the disk or the environment.

pub mod config;
mod dotfiles;

mod env;
pub mod file;
mod folder;

mod memo;
pub mod site;
pub mod terraform;
pub mod terragrunt;
pub mod unit;
pub mod walk;

pub use dotfiles::{Dotfile, MODULE_OVERRIDES, PEERING_OVERRIDES};
pub use env::{EnvFile, hook_command, rebuild_switch};
pub use folder::Folder;
pub use memo::Memo;
