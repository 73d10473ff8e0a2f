//! The instances of a block that has `for_each` or `count`.

use std::sync::Arc;

use super::module::Layers;
use crate::{
    diagnostic::Located,
    eval::{Answer, Budget, Failure, Reason, Type, Value},
    model::{InstanceKey, Repeat},
    syntax::hcl::Expr,
};

/// The instances of one block.
pub struct Expansion {
    pub repeat: Repeat,
    /// Its `for_each` or `count`, or OpenTofu's `enabled`.
    pub expr: Option<Located<Expr>>,
    /// In the order of their keys. The instance of a block that is not repeated is `None`.
    pub instances: Result<Vec<Option<Instance>>, Reason>,
}

impl Expansion {
    pub(super) fn of(
        block: &Layers<'_>,
        budget: &Budget,
        evaluate: impl FnOnce(&Located<Expr>) -> Value,
    ) -> Self {
        let set = |name| block.attribute(name).filter(|expr| !expr.is_null());
        let (repeat, expr) = match (set("for_each"), set("count")) {
            (Some(expr), _) => (Repeat::ForEach, Some(expr)),
            (None, Some(expr)) => (Repeat::Count, Some(expr)),
            (None, None) => (Repeat::Once, block.lifecycle().attribute("enabled")),
        };
        let instances = expr.map_or(Ok(vec![None]), |expr| {
            let value = evaluate(expr);
            let keyed = |instances: Vec<Instance>| instances.into_iter().map(Some).collect();
            let instances = match repeat {
                Repeat::ForEach => Instance::for_each(&value, expr, budget).map(keyed),
                Repeat::Count => Instance::count(&value, budget).map(keyed),
                Repeat::Once => value.to_bool().map(|is_on| vec![None; is_on.into()]),
            };
            instances.map_err(|failure| failure.into_reason().at(&expr.place))
        });
        Self {
            repeat,
            expr: expr.cloned(),
            instances,
        }
    }

    /// The instances, or one that stands for them all if they cannot be told.
    pub fn each(&self) -> &[Option<Instance>] {
        self.instances.as_deref().unwrap_or(&[None])
    }

    pub fn uncertain(&self) -> Option<&Reason> {
        self.instances.as_ref().err()
    }

    /// What follows the block's name in the address of one of [`Self::each`].
    pub fn key_of(&self, instance: Option<&Instance>) -> String {
        match instance {
            Some(instance) => instance.key.to_string(),
            None if self.repeat == Repeat::Once => String::new(),
            None => "[*]".to_owned(),
        }
    }

    /// What a reference to the block gives: one value, or a tuple or an object of them. `of` is
    /// given each instance with its position.
    pub(super) fn collect(&self, mut of: impl FnMut(usize, Option<&Instance>) -> Answer) -> Answer {
        let instances = self.instances.as_ref()?;
        let values = instances
            .iter()
            .enumerate()
            .map(|(at, one)| of(at, one.as_ref()));
        let mut values = values.collect::<Answer<Vec<_>>>()?;
        Ok(match self.repeat {
            Repeat::Once => values.pop().unwrap_or(Value::Null(Type::Unsure)),
            Repeat::Count => Value::tuple(values),
            Repeat::ForEach => {
                let keys = instances
                    .iter()
                    .flatten()
                    .map(|instance| match &instance.key {
                        InstanceKey::Text(key) => key.clone(),
                        InstanceKey::Index(index) => index.to_string(),
                    });
                Value::object(keys.zip(values))
            }
        })
    }

    /// The position of the instance whose key is spelled so.
    pub(super) fn position(&self, key: &str) -> Option<usize> {
        let key = match self.repeat {
            Repeat::Count => InstanceKey::Index(key.parse().ok()?),
            _ => InstanceKey::Text(key.to_owned()),
        };
        let instances = self.instances.as_ref().ok()?;
        instances
            .binary_search_by(|one| one.as_ref().map(|one| &one.key).cmp(&Some(&key)))
            .ok()
    }
}

#[derive(Clone, Debug)]
pub struct Instance {
    pub key: InstanceKey,
    /// `each.value`, which may be unknown. It is null under `count`.
    pub value: Value,
    /// The expression that `each.value` comes from.
    pub(super) for_each: Option<Located<Expr>>,
}

impl Instance {
    fn for_each(collection: &Value, expr: &Located<Expr>, budget: &Budget) -> Answer<Vec<Self>> {
        let instance = |key: &Arc<str>, value: &Value| {
            budget.spend_on_text(key.len())?;
            budget.spend(1)?;
            let (key, value) = (InstanceKey::Text(key.to_string()), value.clone());
            Ok(Self {
                key,
                value,
                for_each: Some(expr.clone()),
            })
        };
        let misfit = || Failure::error("`for_each` is neither a map nor a set of strings");
        match collection {
            Value::Unknown(why) => Err(why.into()),
            Value::Mapping(mapping) => mapping
                .entries()?
                .iter()
                .map(|(key, value)| instance(key, value))
                .collect(),
            Value::Sequence(set) if set.is_set() => set
                .iter()
                .map(|item| match item {
                    Value::String(key) => instance(key, item),
                    _ => Err(misfit()),
                })
                .collect(),
            _ => Err(misfit()),
        }
    }

    fn count(count: &Value, budget: &Budget) -> Answer<Vec<Self>> {
        let count = (count.to_number()?.whole())
            .and_then(|count| usize::try_from(count).ok())
            .ok_or_else(|| Failure::error("`count` is negative or has a fraction"))?;
        budget.check_size(count)?;
        budget.spend(count)?;
        let instance = |index| Self {
            key: InstanceKey::Index(index),
            value: Value::NULL,
            for_each: None,
        };
        Ok((0..count).map(instance).collect())
    }

    /// `each.key`, `each.value` or `count.index`, if the instance has that.
    pub(super) fn get(&self, root: &str, name: &str) -> Option<Value> {
        match (&self.key, root, name) {
            (InstanceKey::Text(key), "each", "key") => Some(key.as_str().into()),
            (InstanceKey::Text(_), "each", "value") => Some(self.value.clone()),
            (InstanceKey::Index(index), "count", "index") => Some((*index).into()),
            _ => None,
        }
    }
}
