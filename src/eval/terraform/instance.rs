//! The instances of a block that has `for_each` or `count`.

use std::sync::Arc;

use crate::{
    eval::{Answer, Budget, Failure, Value},
    model::InstanceKey,
};

#[derive(Clone, Debug)]
pub struct Instance {
    pub key: InstanceKey,
    /// `each.value`, which may be unknown. It is null under `count`.
    pub value: Value,
}

impl Instance {
    pub(super) fn for_each(collection: &Value, budget: &Budget) -> Answer<Vec<Self>> {
        let instance = |key: &Arc<str>, value: &Value| {
            budget.spend_on_text(key.len())?;
            budget.spend(1)?;
            let (key, value) = (InstanceKey::Text(key.to_string()), value.clone());
            Ok(Self { key, value })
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

    pub(super) fn count(count: &Value, budget: &Budget) -> Answer<Vec<Self>> {
        let count = (count.to_number()?.whole())
            .and_then(|count| usize::try_from(count).ok())
            .ok_or_else(|| Failure::error("`count` is negative or has a fraction"))?;
        budget.check_size(count)?;
        budget.spend(count)?;
        let instance = |index| Self {
            key: InstanceKey::Index(index),
            value: Value::NULL,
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
