//! Evaluation in one instance of one module. Each definition is worked out at most once, and only
//! when something refers to it.

mod fingerprint;
mod outputs;
mod provider;
mod replacement;
mod resource;

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    rc::Rc,
    sync::Arc,
};

pub use self::resource::ResourceBlock;
use super::{
    calls::Call,
    host::Host,
    instance::{Expansion, Instance},
    module::{Layers, Module},
    tree::{ModuleTree, TreeNode},
    variable::{Given, GivenValue, Variable},
};
use crate::{
    diagnostic::{Located, Place},
    eval::{Answer, Budget, Definitions, Evaluator, Failure, Gap, Reason, Scope, Value},
    model::{Dependencies, NamedInput, UnitId},
    syntax::hcl::{Expr, term::Term},
};

/// What the frames between a reference and its definition count for.
const DEFINITION_LEVELS: usize = 2;

/// From the name of each variable that has a value to where that comes from.
type VariableOrigins = BTreeMap<Arc<str>, Arc<str>>;

#[derive(Clone, Debug)]
pub struct Evaluated {
    /// An error is unknown here, with the error as its reason.
    pub value: Value,
    /// The variables that were read for it, through locals, resources and modules too.
    pub variables: VariableOrigins,
}

/// The module instances of one unit, as far as they have been needed.
pub struct UnitScope<'a> {
    id: &'a Arc<UnitId>,
    tree: &'a ModuleTree,
    host: &'a dyn Host,
    budget: &'a Budget,
    wants_fingerprints: bool,
    /// Set once a fingerprint has met a file or an input that it cannot cover.
    has_uncovered_inputs: Cell<bool>,
    /// Of all that can put off the reading of a data source until the apply.
    deferrals: Cell<u64>,
    named_inputs: RefCell<Vec<NamedInput>>,
    instances: RefCell<Vec<Rc<ModuleInstance>>>,
    /// What the definition that is being worked out has read so far.
    read: RefCell<VariableOrigins>,
}

struct ModuleInstance {
    /// Its position among the unit's instances, and its module's in the tree.
    position: usize,
    node: usize,
    /// What goes before the addresses in it, such as `module.net["a"].`.
    prefix: String,
    /// Set if it stands for any number of instances.
    uncertain: Option<Reason>,
    caller: Option<Caller>,
    /// By address.
    known: Definitions<Rc<Evaluated>>,
    /// By the call's label.
    children: Definitions<Rc<(Expansion, Vec<Rc<ModuleInstance>>)>>,
    fingerprints: Definitions<u64>,
}

struct Caller {
    module: usize,
    label: String,
    instance: Option<Instance>,
}

#[derive(Clone)]
pub struct ModuleScope<'a> {
    unit: &'a UnitScope<'a>,
    instance: Rc<ModuleInstance>,
}

impl<'a> UnitScope<'a> {
    pub fn new(
        id: &'a Arc<UnitId>,
        tree: &'a ModuleTree,
        host: &'a dyn Host,
        budget: &'a Budget,
        wants_fingerprints: bool,
    ) -> Self {
        let unit = Self {
            id,
            tree,
            host,
            budget,
            wants_fingerprints,
            has_uncovered_inputs: Cell::new(false),
            deferrals: Cell::new(0),
            named_inputs: RefCell::default(),
            instances: RefCell::default(),
            read: RefCell::default(),
        };
        unit.add(tree.root_position(), String::new(), None, None);
        unit
    }

    pub fn id(&self) -> &'a Arc<UnitId> {
        self.id
    }

    pub fn root(&'a self) -> ModuleScope<'a> {
        self.scope(0)
    }

    /// What the values that have been worked out depend on, if fingerprints were asked for.
    pub fn dependencies(&'a self) -> Dependencies {
        let unread_calls = self.root().fingerprint_of_unread_calls();
        Dependencies {
            unread_calls,
            deferrals: self.deferrals.get(),
            named: self.named_inputs.take(),
            is_uncovered: self.has_uncovered_inputs.get(),
        }
    }

    fn scope(&'a self, position: usize) -> ModuleScope<'a> {
        ModuleScope {
            unit: self,
            instance: self.instances.borrow()[position].clone(),
        }
    }

    fn add(
        &self,
        node: usize,
        prefix: String,
        uncertain: Option<Reason>,
        caller: Option<Caller>,
    ) -> Rc<ModuleInstance> {
        let mut instances = self.instances.borrow_mut();
        let instance = Rc::new(ModuleInstance {
            position: instances.len(),
            node,
            prefix,
            uncertain,
            caller,
            known: Definitions::default(),
            children: Definitions::default(),
            fingerprints: Definitions::default(),
        });
        instances.push(instance.clone());
        instance
    }
}

impl<'a> ModuleScope<'a> {
    pub fn node(&self) -> &'a TreeNode {
        self.unit.tree.node(self.instance.node)
    }

    pub fn module(&self) -> &'a Module {
        &self.node().module
    }

    pub fn tree(&self) -> &'a ModuleTree {
        self.unit.tree
    }

    pub fn budget(&self) -> &'a Budget {
        self.unit.budget
    }

    /// The whole address of something in this module.
    pub fn address(&self, own: &str) -> String {
        [&self.instance.prefix, own].concat()
    }

    /// Why it cannot be told which instances of the module there are.
    pub fn uncertain(&self) -> Option<&Reason> {
        self.instance.uncertain.as_ref()
    }

    pub fn evaluate(&self, expr: &Located<Expr>, instance: Option<&Instance>) -> Evaluated {
        self.recording(|| self.value(expr, instance))
    }

    pub fn expand(&self, block: &Layers<'_>) -> Expansion {
        Expansion::of(block, self.budget(), |expr| self.value(expr, None))
    }

    fn value(&self, expr: &Located<Expr>, instance: Option<&Instance>) -> Value {
        self.term(expr.term(), &expr.place, instance)
    }

    fn term(&self, term: &Term, place: &Place, instance: Option<&Instance>) -> Value {
        let scope = InstanceScope {
            module: self,
            instance,
        };
        let answer = Evaluator::new(&scope, self.budget()).term(term, place);
        answer.unwrap_or_else(Value::from)
    }

    /// The module that calls this one, with its block and that block's instance.
    fn caller(&self) -> Option<(Self, &'a Call, Option<&Instance>)> {
        let caller = self.instance.caller.as_ref()?;
        let scope = self.unit.scope(caller.module);
        let call = scope.module().calls.by_label.get(&caller.label)?;
        Some((scope, call, caller.instance.as_ref()))
    }

    /// Makes one instance of the module that a block calls.
    fn add_child(
        &self,
        node: usize,
        label: &str,
        expansion: &Expansion,
        instance: Option<&Instance>,
    ) -> Rc<ModuleInstance> {
        let prefix = self.address(&format!("module.{label}{}.", expansion.key_of(instance)));
        let uncertain = self.uncertain().or(expansion.uncertain()).cloned();
        let caller = Caller {
            module: self.instance.position,
            label: label.to_owned(),
            instance: instance.cloned(),
        };
        self.unit.add(node, prefix, uncertain, Some(caller))
    }

    fn recording(&self, work: impl FnOnce() -> Value) -> Evaluated {
        let outer = self.unit.read.take();
        let value = work();
        let variables = self.unit.read.replace(outer);
        Evaluated { value, variables }
    }

    /// Terraform checks every definition and reference on its own, so `try` catches nothing here.
    fn definition(&self, address: &str, work: impl FnOnce() -> Answer) -> Answer {
        self.module().check_certain()?;
        let work = || Rc::new(self.recording(|| work().unwrap_or_else(Value::from)));
        let known = self.budget().nested(DEFINITION_LEVELS, || {
            Ok(self.instance.known.get(address, work))
        })?;
        let known =
            known.ok_or_else(|| Failure::unknown(format!("`{address}` depends on itself")))?;
        self.budget().spend(known.variables.len())?;
        let variables = known.variables.iter();
        (self.unit.read.borrow_mut())
            .extend(variables.map(|(name, origin)| (name.clone(), origin.clone())));
        Ok(known.value.clone())
    }

    /// The value of the start of a reference, and how many of its names that took.
    fn lookup(&self, path: &[&str]) -> Answer<(Value, usize)> {
        let address = |names: usize| path[..names].join(".");
        Ok(match *path {
            ["var", name, ..] => (self.variable(name, &address(2))?, 2),
            ["local", name, ..] => {
                let work = || Ok(self.value(self.module().local(name)?, None));
                (self.definition(&address(2), work)?, 2)
            }
            ["module", label, ref rest @ ..] => {
                let (value, taken) = self.outputs(label, rest)?;
                (value, 2 + taken)
            }
            ["path", "root", ..] => (".".into(), 2),
            ["path", "module", ..] => (self.path(), 2),
            ["data", of, _, ..] if resource::is_followed(of) => (self.resource(&address(3))?, 3),
            [of, _, ..] if resource::is_followed(of) => (self.resource(&address(2))?, 2),
            _ => return Err(out_of_reach(path)),
        })
    }

    /// The value of each of the module's variables.
    pub fn variables(&self) -> BTreeMap<String, Value> {
        let names = self.module().labels("variable").into_iter();
        let value = |name: &str| {
            self.variable(name, &format!("var.{name}"))
                .unwrap_or_else(Value::from)
        };
        names.map(|name| (name.to_owned(), value(name))).collect()
    }

    fn variable(&self, name: &str, address: &str) -> Answer {
        self.definition(address, || {
            let layers = self.module().block(address)?;
            let variable = Variable {
                address,
                layers,
                budget: self.budget(),
            };
            let (value, origin) = variable.value(|| self.given(name));
            let name = || match &self.instance.caller {
                Some(caller) => format!("{name} of module.{}", caller.label).into(),
                None => name.into(),
            };
            let mut read = self.unit.read.borrow_mut();
            read.extend(origin.map(|origin| (name(), origin.into())));
            Ok(value)
        })
    }

    fn given(&self, name: &str) -> Option<Given> {
        let Some((caller, call, instance)) = self.caller() else {
            self.note_named_input(|| NamedInput::Variable(name.to_owned()));
            return self.unit.host.variable(name);
        };
        let (value, origin) = if self.unit.host.replaces_argument(call, name) {
            let why = format!("`.module_overrides.yml` replaces `{name}`");
            (Value::unknown(why), "`.module_overrides.yml`".to_owned())
        } else {
            let argument = call.block.written(name)?;
            (caller.value(argument, instance), argument.place.to_string())
        };
        Some(Given {
            value: GivenValue::Value(value),
            origin,
        })
    }

    fn path(&self) -> Value {
        match &self.node().path {
            Some(path) => path.as_str().into(),
            None => Value::from_segments(vec![Err(self.installed_path())], None),
        }
    }

    fn installed_path(&self) -> Gap {
        let module = self.instance.prefix.trim_end_matches('.');
        Gap::any(&Reason::new(format!(
            "only Terraform knows where it installs `{module}`"
        )))
    }

    /// A function that reads files can follow `path.module` even where its text is unknown.
    fn read_files(&self, name: &str, arguments: &[Value]) -> Option<Answer> {
        if let [Value::Partial(path), others @ ..] = arguments
            && let [Err(start), rest @ ..] = path.segments()
            && *start == self.installed_path()
        {
            let inside = Value::from_segments([&[Ok(".".into())], rest].concat(), None);
            let arguments = [&[inside], others].concat();
            return self
                .unit
                .host
                .read_files(Some(self.instance.node), name, &arguments);
        }
        self.unit.host.read_files(None, name, arguments)
    }
}

struct InstanceScope<'a> {
    module: &'a ModuleScope<'a>,
    instance: Option<&'a Instance>,
}

impl Scope for InstanceScope<'_> {
    fn lookup(&self, path: &[&str]) -> Answer<(Value, usize)> {
        if let ([root, name, ..], Some(instance)) = (path, self.instance)
            && let Some(value) = instance.get(root, name)
        {
            return Ok((value, 2));
        }
        self.module.lookup(path)
    }

    fn call(&self, name: &str, arguments: &[Value]) -> Option<Answer> {
        self.module.read_files(name, arguments)
    }
}

fn out_of_reach(path: &[&str]) -> Failure {
    let length = if path[0] == "data" { 3 } else { 2 };
    let address = path[..length.min(path.len())].join(".");
    Failure::unknown(match path[0] {
        "each" | "count" => format!("`{address}` depends on the instance"),
        _ => format!("only Terraform knows `{address}`"),
    })
}
