//! A unit's Terraform code and its values: files make a module, modules make a tree, and a scope
//! works out the expressions of one module instance on demand.

mod calls;
mod constraint;
mod file;
mod host;
mod instance;
mod kinds;
mod module;
mod scope;
#[cfg(test)]
mod tests;
mod tree;
mod variable;

pub use calls::{Call, Calls, Source};
pub use file::{
    BLOCKS, TerraformFile, is_automatic, is_network_input, is_override, split, var_file_stem,
};
pub use host::Host;
pub use instance::{Expansion, Instance};
pub use kinds::ResourceKind;
pub use module::{Layers, Module};
pub use scope::{Evaluated, ModuleScope, ResourceBlock, UnitScope};
pub use tree::{Child, ModuleTree, TreeNode};
pub use variable::{Given, GivenValue};
