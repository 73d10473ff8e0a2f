use super::{calls::Call, variable::Given};
use crate::{
    diagnostic::Located,
    eval::{Answer, Value},
};

/// What a unit's code gets from outside.
pub trait Host {
    /// What a variable of the root module is given.
    fn variable(&self, name: &str) -> Option<Given>;

    /// The subscription that the repository gives a provider without its block saying so: an
    /// alias through the config, and any provider through `ARM_SUBSCRIPTION_ID`.
    fn subscription(&self, _alias: Option<&str>) -> Option<Located<Value>> {
        None
    }

    /// Whether `.module_overrides.yml` replaces an argument of a root's marker block.
    fn replaces_argument(&self, _call: &Call, _name: &str) -> bool {
        false
    }

    /// A function that reads files. A relative path starts at the root, or at the folder of the
    /// module that has this position in the tree.
    fn read_files(
        &self,
        _start: Option<usize>,
        _name: &str,
        _arguments: &[Value],
    ) -> Option<Answer> {
        None
    }
}

/// A host that has nothing but variables.
impl<F: Fn(&str) -> Option<Given>> Host for F {
    fn variable(&self, name: &str) -> Option<Given> {
        self(name)
    }
}
