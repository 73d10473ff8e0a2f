//! Evaluation in one unit's module.

use std::{cell::RefCell, collections::BTreeMap, rc::Rc, sync::Arc};

use super::{
    Given, Instance, ModuleDefinitions,
    resource::{self, FollowedResource},
    variable::Variable,
};
use crate::{
    diagnostic::Located,
    eval::{Answer, Budget, Definitions, Evaluator, Failure, Reason, Scope, Value},
    syntax::hcl::Expr,
};

/// What the frames between a reference and its definition count for.
const DEFINITION_LEVELS: usize = 2;

/// From the name of each variable that has a value to where that comes from.
type VariableOrigins = BTreeMap<Arc<str>, Arc<str>>;

#[derive(Clone, Debug)]
pub struct Evaluated {
    /// An error is unknown here, with the error as its reason.
    pub value: Value,
    /// The variables that were read for it, through locals and resources too.
    pub variables: VariableOrigins,
}

/// A module with one unit's variables. It works out each definition at most once.
pub struct ModuleScope<'a> {
    definitions: &'a ModuleDefinitions,
    given: &'a dyn Fn(&str) -> Option<Given>,
    pub(super) budget: &'a Budget,
    /// By address.
    known: Definitions<Rc<Evaluated>>,
    /// What the definition that is being worked out has read so far.
    read: RefCell<VariableOrigins>,
}

impl<'a> ModuleScope<'a> {
    pub fn new(
        definitions: &'a ModuleDefinitions,
        given: &'a dyn Fn(&str) -> Option<Given>,
        budget: &'a Budget,
    ) -> Self {
        Self {
            definitions,
            given,
            budget,
            known: Definitions::default(),
            read: RefCell::default(),
        }
    }

    pub fn evaluate(&self, expr: &Located<Expr>, instance: Option<&Instance>) -> Evaluated {
        self.recording(|| self.value(expr, instance))
    }

    /// The instances that a `for_each` gives, in the order of their keys.
    pub fn for_each(&self, expr: &Located<Expr>) -> Result<Vec<Instance>, Reason> {
        Instance::for_each(&self.value(expr, None), self.budget)
            .map_err(|failure| failure.into_reason().at(&expr.place))
    }

    /// The instances that a `count` gives.
    pub fn count(&self, expr: &Located<Expr>) -> Result<Vec<Instance>, Reason> {
        Instance::count(&self.value(expr, None), self.budget)
            .map_err(|failure| failure.into_reason().at(&expr.place))
    }

    pub(super) fn value(&self, expr: &Located<Expr>, instance: Option<&Instance>) -> Value {
        let scope = InstanceScope {
            module: self,
            instance,
        };
        Evaluator::new(&scope, self.budget).value(expr)
    }

    fn recording(&self, work: impl FnOnce() -> Value) -> Evaluated {
        let outer = self.read.take();
        let value = work();
        let variables = self.read.replace(outer);
        Evaluated { value, variables }
    }

    /// Terraform checks every definition and reference on its own, so `try` catches nothing here.
    fn definition(&self, root: &str, name: &str) -> Answer {
        let address = [root, ".", name].concat();
        let work = || {
            let value = || {
                self.work_out(root, name, &address)
                    .unwrap_or_else(Value::from)
            };
            Rc::new(self.recording(value))
        };
        let known = self
            .budget
            .nested(DEFINITION_LEVELS, || Ok(self.known.get(&address, work)))?;
        let known =
            known.ok_or_else(|| Failure::unknown(format!("`{address}` depends on itself")))?;
        self.budget.spend(known.variables.len())?;
        self.read.borrow_mut().extend(known.variables.clone());
        Ok(known.value.clone())
    }

    fn work_out(&self, root: &str, name: &str, address: &str) -> Answer {
        match root {
            "local" => Ok(self.value(self.definitions.local(name)?, None)),
            "var" => self.variable(name, address),
            _ => self.resource(address),
        }
    }

    fn variable(&self, name: &str, address: &str) -> Answer {
        let variable = Variable {
            address,
            layers: self.definitions.block(address)?,
            budget: self.budget,
        };
        let (value, origin) = variable.value(|| (self.given)(name));
        self.read
            .borrow_mut()
            .extend(origin.map(|origin| (name.into(), origin.into())));
        Ok(value)
    }

    fn resource(&self, address: &str) -> Answer {
        let resource = FollowedResource {
            address,
            layers: self.definitions.block(address)?,
            scope: self,
        };
        self.budget.nested(DEFINITION_LEVELS, || resource.value())
    }
}

struct InstanceScope<'a> {
    module: &'a ModuleScope<'a>,
    instance: Option<&'a Instance>,
}

impl Scope for InstanceScope<'_> {
    fn lookup(&self, path: &[&str]) -> Answer<(Value, usize)> {
        let value = match *path {
            [root, name, ..] if matches!(root, "var" | "local") || resource::is_followed(root) => {
                Some(self.module.definition(root, name)?)
            }
            ["path", "module" | "root", ..] => Some(".".into()),
            [root, name, ..] => self.instance.and_then(|instance| instance.get(root, name)),
            _ => None,
        };
        value
            .map(|value| (value, 2))
            .ok_or_else(|| out_of_reach(path))
    }
}

fn out_of_reach(path: &[&str]) -> Failure {
    let length = if path[0] == "data" { 3 } else { 2 };
    let address = path[..length.min(path.len())].join(".");
    Failure::unknown(match path[0] {
        "module" => format!("only Terraform knows the outputs of `{address}`"),
        "each" | "count" => format!("`{address}` depends on the instance"),
        _ => format!("only Terraform knows `{address}`"),
    })
}
