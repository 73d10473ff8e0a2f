//! Everything that reads the disk or the environment.

pub mod adopted;
pub mod config;
mod dotfiles;
pub mod dump;
mod env;
pub mod file;
mod folder;
pub mod plan;
pub mod site;
pub mod terraform;
pub mod terragrunt;
pub mod unit;
pub mod walk;

pub use dotfiles::{Dotfile, MODULE_OVERRIDES, PEERING_OVERRIDES};
pub use env::{EnvFile, hook_command, rebuild_switch};
pub use folder::Folder;
