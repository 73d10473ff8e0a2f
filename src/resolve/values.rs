//! The values of a marker block's arguments.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    rc::Rc,
    sync::Arc,
};

use crate::{
    diagnostic::{Located, Place},
    eval::{
        Answer, Budget, Reason, Value,
        terraform::{self, Call, Evaluated, Layers, ModuleScope},
    },
    model::{Fact, InstanceKey, Known, Origin, Repeat},
    syntax::hcl::{Block, Expr},
};

/// A block with more instances than this is taken as one network that stands for them all.
const MOST_INSTANCES: usize = 10_000;
/// So is any block that would bring a unit's instances past this, which bounds its memory.
const MOST_INSTANCES_OF_UNIT: usize = 30_000;

pub struct Values<'a> {
    scope: ModuleScope<'a>,
    /// By the block's label, since every instance of a network asks for those of its bootstrap.
    instances: RefCell<BTreeMap<String, Rc<Instances>>>,
    listed: Cell<usize>,
    /// Of the unknown values that have been asked for since it was last taken.
    fingerprint: Cell<u64>,
}

/// One instance of a block, or the block itself if it has none that can be listed.
#[derive(Clone, Default)]
pub struct BlockInstance {
    pub key: Option<InstanceKey>,
    binding: Option<terraform::Instance>,
    /// The variables that `for_each` read, from which `each.value` comes.
    variables: Rc<[(Arc<str>, Arc<str>)]>,
}

pub struct Instances {
    pub repeat: Repeat,
    /// The HCL of `for_each` or `count`, or of OpenTofu's `enabled`.
    pub hcl: String,
    pub count: Fact<usize>,
    /// In the order of their keys, and never empty.
    pub each: Vec<BlockInstance>,
    /// Of `hcl`, if its value is unknown.
    pub fingerprint: u64,
}

impl BlockInstance {
    /// An instance of a block that could not be read.
    pub fn stated(key: InstanceKey) -> Self {
        Self {
            key: Some(key),
            ..Self::default()
        }
    }
}

impl<'a> Values<'a> {
    pub fn new(scope: ModuleScope<'a>) -> Self {
        Self {
            scope,
            instances: RefCell::default(),
            listed: Cell::new(0),
            fingerprint: Cell::new(0),
        }
    }

    pub fn take_fingerprint(&self) -> u64 {
        self.fingerprint.take()
    }

    /// Notes that an unknown value depends on all the arguments of a block.
    pub fn depend_on_call(&self, call: &Call) {
        self.depend_on(self.scope.fingerprint_of_call(call));
    }

    pub fn depend_on(&self, fingerprint: u64) {
        if fingerprint != 0 {
            let before = self.fingerprint.get();
            self.fingerprint.set(before.rotate_left(5) ^ fingerprint);
        }
    }

    /// The value of some HCL that another file puts in the place of an argument.
    pub fn depend_on_hcl(&self, hcl: &str, place: &Place) {
        let expr = Located::new(Expr::parse(hcl), place);
        self.depend_on(self.scope.fingerprint_if_wanted(&expr, None));
    }

    /// The subscription that the unit's environment gives a provider which sets none.
    pub fn given_subscription(&self) -> Fact<String> {
        let Some(Located { value, place }) = self.scope.given_subscription(None) else {
            return Fact::Absent;
        };
        match text(&value) {
            Ok(id) => Fact::Known(Known::new(id, &place, Origin::Provider)),
            Err(failure) => unknown(&failure.into_reason(), &place),
        }
    }

    pub fn text(&self, expr: &Located<Expr>, instance: &BlockInstance) -> Fact<String> {
        self.evaluate(expr, instance, text)
    }

    /// Null is false here: it leaves the module's default, and is a value that Terraform can be
    /// made to check.
    pub fn flag(&self, expr: &Located<Expr>, instance: &BlockInstance) -> Fact<bool> {
        match self.evaluate(expr, instance, Value::to_bool) {
            Fact::Absent => Fact::Known(Known::new(
                false,
                &expr.place,
                Origin::Evaluated(Vec::new()),
            )),
            flag => flag,
        }
    }

    pub fn texts(&self, expr: &Located<Expr>, instance: &BlockInstance) -> Fact<Vec<String>> {
        self.evaluate(expr, instance, texts)
    }

    fn evaluate<T>(
        &self,
        expr: &Located<Expr>,
        instance: &BlockInstance,
        convert: impl FnOnce(&Value) -> Answer<T>,
    ) -> Fact<T> {
        let (scope, binding) = (&self.scope, instance.binding.as_ref());
        let mut evaluated = scope.evaluate(expr, binding);
        if evaluated.value.known().is_err() {
            self.depend_on(scope.fingerprint_if_wanted(expr, binding));
        }
        if !instance.variables.is_empty() && expr.source().contains("each.") {
            evaluated
                .variables
                .extend(instance.variables.iter().cloned());
        }
        fact(expr, &evaluated, self.scope.budget(), convert)
    }

    pub fn instances(&self, block: &Block) -> Rc<Instances> {
        let mut known = self.instances.borrow_mut();
        let instances = known
            .entry(block.label.clone())
            .or_insert_with(|| Rc::new(self.list_instances(block)));
        self.depend_on(instances.fingerprint);
        instances.clone()
    }

    /// How many instances the next block may have and still be listed.
    fn room(&self) -> usize {
        MOST_INSTANCES.min(MOST_INSTANCES_OF_UNIT - self.listed.get())
    }

    fn list_instances(&self, block: &Block) -> Instances {
        let expansion = self.scope.expand(&Layers(vec![block]));
        let (repeat, whole) = (expansion.repeat, || vec![BlockInstance::default()]);
        let Some(expr) = &expansion.expr else {
            let count = Fact::literal(1, &block.place);
            return Instances {
                repeat,
                hcl: String::new(),
                count,
                each: whole(),
                fingerprint: 0,
            };
        };
        let evaluated = self.scope.evaluate(expr, None);
        let count = match &expansion.instances {
            Ok(all) => Fact::Known(Known::new(all.len(), &expr.place, origin(expr, &evaluated))),
            Err(reason) => unknown(reason, &expr.place),
        };
        // A block that stands for all its instances hides a change to their keys, known or not.
        let is_listed = count
            .known()
            .is_some_and(|count| count.value <= self.room());
        let fingerprint = if is_listed {
            0
        } else {
            self.scope.fingerprint_if_wanted(expr, None)
        };
        let variables: Rc<[_]> = evaluated.variables.into_iter().collect();
        let instance = |binding: terraform::Instance| BlockInstance {
            key: Some(binding.key.clone()),
            binding: Some(binding),
            variables: variables.clone(),
        };
        let bindings: Vec<_> = expansion
            .instances
            .into_iter()
            .flatten()
            .flatten()
            .collect();
        let each = if is_listed && !bindings.is_empty() {
            self.listed.set(self.listed.get() + bindings.len());
            bindings.into_iter().map(instance).collect()
        } else {
            whole()
        };
        Instances {
            repeat,
            hcl: expr.source().into_owned(),
            count,
            each,
            fingerprint,
        }
    }
}

/// What is known of an expression's value. The model keeps a copy of it, which the budget pays for.
pub fn fact<T>(
    expr: &Located<Expr>,
    evaluated: &Evaluated,
    budget: &Budget,
    convert: impl FnOnce(&Value) -> Answer<T>,
) -> Fact<T> {
    let value = &evaluated.value;
    if value.is_null() {
        return Fact::Absent;
    }
    match budget.spend(value.size() - 1).and_then(|()| convert(value)) {
        Ok(value) => Fact::Known(Known::new(value, &expr.place, origin(expr, evaluated))),
        Err(failure) => unknown(&failure.into_reason(), &expr.place),
    }
}

pub fn text(value: &Value) -> Answer<String> {
    Ok(value.to_text()?.to_string())
}

pub fn texts(value: &Value) -> Answer<Vec<String>> {
    Ok(value.to_texts()?.iter().map(ToString::to_string).collect())
}

fn origin(expr: &Expr, evaluated: &Evaluated) -> Origin {
    if expr.term().is_literal() {
        return Origin::Literal;
    }
    let variables = evaluated.variables.iter();
    Origin::Evaluated(
        variables
            .map(|(name, origin)| (name.clone(), origin.clone()))
            .collect(),
    )
}

pub fn unknown<T>(reason: &Reason, place: &Place) -> Fact<T> {
    let elsewhere = reason
        .place()
        .filter(|cause| (&cause.file, cause.line) != (&place.file, place.line));
    Fact::unknown(
        elsewhere.map_or_else(
            || reason.text().to_owned(),
            |cause| format!("{}, at {cause}", reason.text()),
        ),
        place,
    )
}
