//! Functions of maps and objects.

use super::Args;
use crate::eval::{Answer, Failure, Type, Value, collection::Overlay, types};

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
