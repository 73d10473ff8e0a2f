//! The values of a block's arguments: a literal as it is, and anything else through the evaluator.

use std::{cell::RefCell, collections::BTreeMap, rc::Rc, sync::Arc};

use crate::{
    diagnostic::{Located, Place},
    eval::{
        Answer, Reason, Value,
        terraform::{self, ModuleScope},
    },
    model::{Fact, InstanceKey, Known, Origin, Repeat},
    syntax::hcl::{Block, Expr},
};

/// A block with more instances than this is taken as one network that stands for them all.
const MOST_INSTANCES: usize = 10_000;

pub struct Values<'a> {
    scope: ModuleScope<'a>,
    /// By the block's label, since every instance of a network asks for those of its bootstrap.
    instances: RefCell<BTreeMap<String, Rc<Instances>>>,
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
        }
    }

    pub fn text(&self, expr: &Located<Expr>, instance: &BlockInstance) -> Fact<String> {
        match expr.scalar() {
            Some(text) => Fact::literal(text.to_owned(), &expr.place),
            None => self.evaluate(expr, instance, |value| Ok(value.to_text()?.to_string())),
        }
    }

    /// Null is false here: it leaves the module's default, and is a value that Terraform can be
    /// made to check.
    pub fn flag(&self, expr: &Located<Expr>, instance: &BlockInstance) -> Fact<bool> {
        let Some(flag) = expr.boolean() else {
            return match self.evaluate(expr, instance, Value::to_bool) {
                Fact::Absent => Fact::Known(Known::new(
                    false,
                    &expr.place,
                    Origin::Evaluated(Vec::new()),
                )),
                flag => flag,
            };
        };
        Fact::literal(flag, &expr.place)
    }

    pub fn texts(&self, expr: &Located<Expr>, instance: &BlockInstance) -> Fact<Vec<String>> {
        match expr.items().and_then(|items| {
            items
                .iter()
                .map(|item| Some(item.text()?.to_owned()))
                .collect()
        }) {
            Some(texts) => Fact::literal(texts, &expr.place),
            None => self.evaluate(expr, instance, |value| {
                Ok(value.to_texts()?.iter().map(ToString::to_string).collect())
            }),
        }
    }

    fn evaluate<T>(
        &self,
        expr: &Located<Expr>,
        instance: &BlockInstance,
        convert: impl FnOnce(&Value) -> Answer<T>,
    ) -> Fact<T> {
        let evaluated = self.scope.evaluate(expr, instance.binding.as_ref());
        if evaluated.value.is_null() {
            return Fact::Absent;
        }
        match convert(&evaluated.value) {
            Ok(value) => {
                let mut variables = evaluated.variables;
                if !instance.variables.is_empty() && expr.source().contains("each.") {
                    variables.extend(instance.variables.iter().cloned());
                }
                let variables = variables.into_iter().collect();
                Fact::Known(Known::new(value, &expr.place, Origin::Evaluated(variables)))
            }
            Err(failure) => unknown(&failure.into_reason(), &expr.place),
        }
    }

    pub fn instances(&self, block: &Block) -> Rc<Instances> {
        let mut known = self.instances.borrow_mut();
        known
            .entry(block.label.clone())
            .or_insert_with(|| Rc::new(self.list_instances(block)))
            .clone()
    }

    fn list_instances(&self, block: &Block) -> Instances {
        let whole = BlockInstance::default();
        let (repeat, expr) = match (block.get("for_each"), block.get("count")) {
            (Some(expr), _) => (Repeat::ForEach, expr),
            (None, Some(expr)) => (Repeat::Count, expr),
            (None, None) => {
                let enabled = block
                    .nested("lifecycle")
                    .filter_map(|lifecycle| lifecycle.get("enabled"))
                    .next_back();
                let count = enabled.map_or_else(
                    || Fact::literal(1, &block.place),
                    |enabled| self.flag(enabled, &whole).convert(|on| Ok(on.into())),
                );
                let hcl = enabled
                    .map(|enabled| enabled.source().into_owned())
                    .unwrap_or_default();
                return Instances {
                    repeat: Repeat::Once,
                    hcl,
                    count,
                    each: vec![whole],
                };
            }
        };
        let bindings = if repeat == Repeat::Count {
            self.scope.count(expr)
        } else {
            self.scope.for_each(expr)
        };
        let variables: Vec<_> = self
            .scope
            .evaluate(expr, None)
            .variables
            .into_iter()
            .collect();
        let count = match (
            expr.scalar().and_then(|count| count.parse().ok()),
            &bindings,
        ) {
            (Some(count), _) if repeat == Repeat::Count => Fact::literal(count, &expr.place),
            (_, Ok(bindings)) => Fact::Known(Known::new(
                bindings.len(),
                &expr.place,
                Origin::Evaluated(variables.clone()),
            )),
            (_, Err(reason)) => unknown(reason, &expr.place),
        };
        let variables: Rc<[_]> = variables.into();
        let listed = bindings
            .ok()
            .filter(|bindings| (1..=MOST_INSTANCES).contains(&bindings.len()));
        let instance = |binding: terraform::Instance| BlockInstance {
            key: Some(binding.key.clone()),
            binding: Some(binding),
            variables: variables.clone(),
        };
        let each = listed.map_or_else(
            || vec![whole],
            |bindings| bindings.into_iter().map(instance).collect(),
        );
        Instances {
            repeat,
            hcl: expr.source().into_owned(),
            count,
            each,
        }
    }
}

fn unknown<T>(reason: &Reason, place: &Place) -> Fact<T> {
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
