//! Functions of maps and objects.

use std::{collections::BTreeMap, sync::Arc};

use super::Args;
use crate::eval::{Answer, Failure, SequenceKind, Type, Value, collection::Overlay, types};

pub fn merge(args: &Args<'_>) -> Answer {
    let mut merged = Overlay::default();
    for argument in args.iter() {
        match argument {
            Value::Unknown(why) => merged.cover(why),
            Value::Null(Type::Any | Type::Unsure | Type::Map(_) | Type::Object(_)) => {}
            _ => {
                let mapping = argument.as_mapping().map_err(Failure::uncertain)?;
                args.budget.spend(mapping.known_entries().len())?;
                if let Some(why) = mapping.rest() {
                    merged.cover(why);
                }
                for (key, value) in mapping.known_entries() {
                    args.budget.spend_on_text(key.len())?;
                    merged.set(key.clone(), value.clone());
                }
            }
        }
    }
    // The result is a map if all the arguments are maps of one type.
    let element = |argument: &Value| match argument {
        Value::Null(Type::Map(element)) => Some((**element).clone()),
        Value::Null(Type::Unsure) => Some(Type::Unsure),
        _ => argument.as_mapping().ok()?.element().cloned(),
    };
    let elements: Vec<Type> = args
        .iter()
        .map(element)
        .collect::<Option<_>>()
        .unwrap_or_default();
    if elements.len() > 1 && elements.iter().any(|of| of.holds(&Type::Unsure)) {
        return Err(args
            .iter()
            .find_map(Value::first_unknown)
            .map_or_else(types::unsure, Into::into));
    }
    let common = elements
        .first()
        .filter(|first| elements.iter().all(|of| of == *first));
    Ok(merged.finish(common.cloned()))
}

pub fn lookup(args: &Args<'_>) -> Answer {
    let (mapping, key) = (args[0].as_mapping()?, args.text(1)?);
    args.budget.spend_on_text(key.len())?;
    // A map's default must be of its type, whether it is needed or not.
    let default = match (args.get(2), mapping.element()) {
        (Some(default), Some(element)) => Some(
            default
                .convert(element, args.budget)
                .map_err(Failure::uncertain)?,
        ),
        (default, _) => default.cloned(),
    };
    (mapping.get(&key).or(default))
        .ok_or_else(|| Failure::error("`lookup` finds no such key, and has no default"))
}

pub fn keys(args: &Args<'_>) -> Answer {
    let mapping = args[0].as_mapping()?;
    args.budget.spend(mapping.entries()?.len())?;
    let keys = mapping
        .entries()?
        .iter()
        .map(|(key, _)| Value::String(key.clone()));
    let kind = mapping
        .element()
        .map_or(SequenceKind::Tuple, |_| SequenceKind::List(Type::String));
    Ok(Value::sequence(kind, keys.collect()))
}

pub fn values(args: &Args<'_>) -> Answer {
    let mapping = args[0].as_mapping()?;
    args.budget.spend(mapping.entries()?.len())?;
    let values = mapping.entries()?.iter().map(|(_, value)| value.clone());
    let kind = mapping
        .element()
        .cloned()
        .map_or(SequenceKind::Tuple, SequenceKind::List);
    Ok(Value::sequence(kind, values.collect()))
}

pub fn zipmap(args: &Args<'_>) -> Answer {
    args.budget.spend(args[0].size())?;
    let (keys, values) = (args[0].to_texts()?, args.ordered(1)?);
    if keys.len() != values.len() {
        return Err(args.refuse("is given lists of different lengths"));
    }
    let entries = keys.into_iter().zip(values.iter().cloned()).collect();
    Ok(Value::mapping(values.element().cloned(), entries, None))
}

pub fn transpose(args: &Args<'_>) -> Answer {
    let mut keys_by_value: BTreeMap<Arc<str>, Vec<Arc<str>>> = BTreeMap::new();
    for (key, values) in args[0].as_mapping()?.entries()? {
        for value in values.to_texts()? {
            args.budget.spend_on_text(key.len())?;
            keys_by_value.entry(value).or_default().push(key.clone());
        }
    }
    let entries = keys_by_value
        .into_iter()
        .map(|(value, keys)| (value, Value::strings(keys)));
    Ok(Value::mapping(
        Some(Type::List(Type::String.into())),
        entries.collect(),
        None,
    ))
}
