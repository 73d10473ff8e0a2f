//! The names that the expressions of a Terraform module can use.

mod constraint;
mod files;
mod instance;
mod resource;
mod scope;
#[cfg(test)]
mod tests;
mod variable;

pub use files::{FileDefinitions, ModuleDefinitions};
pub use instance::Instance;
pub use scope::{Evaluated, ModuleScope};
pub use variable::{Given, GivenValue};
