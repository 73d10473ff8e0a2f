//! `for` expressions.

use std::{collections::BTreeMap, sync::Arc};

use super::{Answer, Failure, Value, evaluator::Evaluation};
use crate::syntax::hcl::term::Loop;

/// What one turn of a loop gives: a value, with its key if the result is an object.
type Turn = (Option<Arc<str>>, Value);

impl<'a> Evaluation<'a> {
    pub(super) fn for_loop(&mut self, each: &'a Loop) -> Answer {
        let collection = self.value(&each.collection)?;
        let pairs = self.pairs(&collection)?;
        if pairs.is_empty() {
            self.check_condition(each)?;
        }
        let mut turns = Vec::new();
        for (key, value) in pairs {
            self.budget.spend(1)?;
            let outer = self.bind(each, key, value);
            let turn = self.turn(each);
            self.bindings.truncate(outer);
            turns.extend(turn?);
        }
        collect(each, turns)
    }

    fn pairs(&self, collection: &Value) -> Answer<Vec<(Value, Value)>> {
        let pairs: Vec<_> = match collection {
            Value::Sequence(set) if set.is_set() => set
                .iter()
                .map(|item| (item.clone(), item.clone()))
                .collect(),
            Value::Sequence(items) => (0_usize..)
                .map(Value::from)
                .zip(items.iter().cloned())
                .collect(),
            Value::Mapping(mapping) => {
                let pair =
                    |(key, value): &(Arc<str>, Value)| (Value::String(key.clone()), value.clone());
                mapping.entries()?.iter().map(pair).collect()
            }
            _ => return Err(collection.is_not("a list or a map")),
        };
        self.budget.spend(pairs.len()).map(|()| pairs)
    }

    /// Binds the loop's variables, and returns how many bindings there were before.
    fn bind(&mut self, each: &'a Loop, key: Value, value: Value) -> usize {
        let outer = self.bindings.len();
        self.bindings
            .extend(each.key_name.as_deref().map(|name| (name, key)));
        self.bindings.push((&each.value_name, value));
        outer
    }

    /// Terraform tries the condition on placeholders, so it can fail though there is no element.
    fn check_condition(&mut self, each: &'a Loop) -> Answer<()> {
        let Some(condition) = &each.condition else {
            return Ok(());
        };
        let (placeholder, unknowns_met) =
            (Value::unknown("a loop has no elements"), self.unknowns_met);
        let outer = self.bind(each, placeholder.clone(), placeholder);
        let answer = self.value(condition);
        self.bindings.truncate(outer);
        self.unknowns_met = unknowns_met;
        match answer.and_then(|value| value.to_bool()) {
            Err(Failure::Error(why)) => Err(Failure::Unknown(why)),
            _ => Ok(()),
        }
    }

    fn turn(&mut self, each: &'a Loop) -> Answer<Option<Turn>> {
        if let Some(condition) = &each.condition
            && !self.value(condition)?.to_bool()?
        {
            return Ok(None);
        }
        let key = match &each.key {
            Some(key) => Some(self.key(key)?.to_text()?),
            None => None,
        };
        Ok(Some((key, self.value(&each.value)?)))
    }
}

fn collect(each: &Loop, turns: Vec<Turn>) -> Answer {
    if each.key.is_none() {
        return Ok(Value::tuple(turns.into_iter().map(|(_, value)| value)));
    }
    let mut groups: BTreeMap<Arc<str>, Vec<Value>> = BTreeMap::new();
    for (key, value) in turns {
        groups
            .entry(key.unwrap_or_default())
            .or_default()
            .push(value);
    }
    let entry = |(key, values): (Arc<str>, Vec<Value>)| match values.as_slice() {
        _ if each.groups => Ok((key, Value::tuple(values))),
        [only] => Ok((key, only.clone())),
        _ => Err(Failure::error(
            "a `for` expression gives two elements the same key",
        )),
    };
    let entries = groups.into_iter().map(entry).collect::<Answer<_>>()?;
    Ok(Value::mapping(None, entries, None))
}
