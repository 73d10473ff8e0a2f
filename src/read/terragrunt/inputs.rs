//! `inputs`, and how those of included files merge.

use std::{collections::BTreeMap, sync::Arc};

use super::{configuration::Strategy, frame::Frame};
use crate::{
    diagnostic::Place,
    eval::{Answer, Budget, Failure, Mapping, Value},
};

impl<'a> Frame<'a> {
    /// An object, unless it is unknown. `None` if no file has `inputs`.
    pub fn merged_inputs(self) -> Option<Value> {
        if let Err(failure) = self.check_autoinclude("inputs") {
            return Some(failure.into());
        }
        let mut merged = None;
        for (frame, strategy) in self.layers() {
            let inputs = frame.map_or_else(|failure| Some(failure.into()), Self::own_inputs);
            merged = match (inputs, merged) {
                (Some(included), Some(winner)) => {
                    let merged = merge(&included, &winner, strategy, self.session.budget);
                    Some(merged.unwrap_or_else(Value::from))
                }
                (included, winner) => included.or(winner),
            };
        }
        merged
    }

    /// The `inputs` of the winning file among those that could set this one.
    pub fn place_of_input(self, name: &str) -> Option<&'a Place> {
        let could_set = |inputs: Value| {
            inputs
                .as_mapping()
                .map_or(true, |all| all.get(name).is_some())
        };
        let mut frames = self.layers().filter_map(|(frame, _)| frame.ok());
        let frame = frames.find(|frame| frame.own_inputs().is_some_and(could_set))?;
        Some(&frame.part.file.body.written("inputs")?.place)
    }

    fn own_inputs(self) -> Option<Value> {
        // No expression can name the inputs of its own file, so this is never entered twice.
        let evaluate = || {
            let inputs = match self
                .evaluator()
                .value(self.part.file.body.written("inputs")?)
            {
                Value::Null(_) => Ok(Value::object::<&str>([])),
                inputs => inputs
                    .as_mapping()
                    .and_then(|_| inputs.through_json(self.session.budget)),
            };
            Some(inputs.unwrap_or_else(Value::from))
        };
        self.part.inputs.get_or_init(evaluate).clone()
    }
}

/// Merges two objects, of which the included one may be unknown.
fn merge(included: &Value, winner: &Value, strategy: Strategy, budget: &Budget) -> Answer {
    let winner = winner.as_mapping()?;
    let mapping = included.as_mapping();
    let rest = match &mapping {
        Ok(mapping) => mapping.rest().cloned(),
        Err(failure) => Some(failure.clone().into_reason()),
    };
    let known = mapping.as_deref().map_or(&[][..], Mapping::known_entries);
    budget.spend(known.len() + winner.known_entries().len())?;
    let survivor = |(key, value): &(Arc<str>, Value)| {
        let replacement = winner.rest().cloned().map(Value::Unknown);
        (key.clone(), replacement.unwrap_or_else(|| value.clone()))
    };
    let mut entries: BTreeMap<_, _> = known.iter().map(survivor).collect();
    for (key, value) in winner.known_entries() {
        let below = match (&mapping, strategy) {
            (Ok(mapping), Strategy::Deep) => mapping.get(key),
            (Err(failure), Strategy::Deep) => Some(failure.clone().into()),
            _ => None,
        };
        let value = below.map_or_else(|| Ok(value.clone()), |below| deepen(&below, value, budget));
        entries.insert(key.clone(), value.unwrap_or_else(Value::from));
    }
    Ok(Value::open_object(entries, winner.rest().cloned().or(rest)))
}

/// One key of a deep merge: lists are joined, objects merged, and anything else is replaced.
fn deepen(included: &Value, winner: &Value, budget: &Budget) -> Answer {
    match (included, winner) {
        (Value::Mapping(_), Value::Mapping(_)) => merge(included, winner, Strategy::Deep, budget),
        (Value::Sequence(first), Value::Sequence(second)) => {
            budget.spend(first.len() + second.len())?;
            Ok(Value::tuple(first.iter().chain(second.iter()).cloned()))
        }
        (Value::Null(_), _) => Ok(winner.clone()),
        (Value::Unknown(why), Value::Mapping(_) | Value::Sequence(_)) => Err(why.into()),
        (_, Value::Mapping(_) | Value::Sequence(_)) => Err(Failure::unknown(
            "a deep merge meets two inputs of different kinds",
        )),
        _ => Ok(winner.clone()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::eval::Reason;

    /// The keys among `a`, `b` and `list` that are known after a merge.
    fn known(included: &Value, winner: &Value, strategy: Strategy) -> Vec<&'static str> {
        let merged = merge(included, winner, strategy, &Budget::default()).unwrap();
        let is_known = |key: &&str| {
            merged
                .attribute(key)
                .map_or(true, |value| value.known().is_ok())
        };
        ["a", "b", "list"].into_iter().filter(is_known).collect()
    }

    #[test]
    fn an_unknown_include_spoils_only_what_it_could_change() {
        let winner = Value::object([("a", true.into()), ("list", Value::tuple([]))]);
        let unknown = Value::unknown("why");
        assert_eq!(known(&unknown, &winner, Strategy::Shallow), ["a", "list"]);
        assert_eq!(known(&unknown, &winner, Strategy::Deep), ["a"]);
    }

    #[test]
    fn a_winner_with_unknown_keys_may_replace_any_included_one() {
        let winner = Value::open_object([("a", true.into())], Some(Reason::new("why")));
        let included = Value::object([("a", false.into()), ("b", false.into())]);
        assert_eq!(known(&included, &winner, Strategy::Shallow), ["a"]);
    }
}
