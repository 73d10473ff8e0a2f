//! The attributes that a change gives new values.

use std::collections::{BTreeSet, HashSet};

use serde_json::Value;

use super::{POSITION, TRIGGERS};
use crate::{
    deployed::plan::Values,
    settings::side::{self, Setting},
};

pub struct Edit {
    pub attribute: String,
    pub old: Shown,
    pub new: Shown,
    pub forces_replacement: bool,
    /// Whether it turns a flag off or drops a subnet.
    pub cuts: bool,
}

pub enum Shown {
    Value(Setting),
    Null,
    Hidden(&'static str),
}

pub fn edits(values: &Values) -> Vec<Edit> {
    let keys = side::KEYS
        .iter()
        .filter(|key| key.property.is_some())
        .map(|key| key.name);
    let known: Vec<&str> = keys.chain(POSITION).chain([TRIGGERS]).collect();
    let forcing: HashSet<&str> = items(&values.replace_paths)
        .iter()
        .filter_map(|path| path[0].as_str())
        .collect();
    // A later provider may have more flags, and more causes of replacement.
    let flags = values
        .before
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, _)| &**name)
        .filter(|name| side::is_connectivity_flag(name));
    let more: BTreeSet<&str> = flags
        .chain(forcing.iter().copied())
        .filter(|name| !known.contains(name))
        .collect();
    let edits = known.iter().chain(&more).filter_map(|&attribute| {
        let (old, new) = (&values.before[attribute], &values.after[attribute]);
        let unknown = is_marked(&values.after_unknown, attribute);
        let forces_replacement = forcing.contains(attribute);
        let cuts = match old {
            Value::Bool(true) => side::is_connectivity_flag(attribute) && (unknown || new != old),
            Value::Array(_) => {
                attribute.ends_with("_subnet_names") && !subnets(old).is_subset(&subnets(new))
            }
            _ => false,
        };
        // One end that is sensitive may well tell the other.
        let sensitive = is_marked(&values.before_sensitive, attribute)
            || is_marked(&values.after_sensitive, attribute);
        let show = |value: &Value| {
            if sensitive {
                Shown::Hidden("sensitive")
            } else {
                shown(value)
            }
        };
        (unknown || forces_replacement || (old != new && !(is_blank(old) && is_blank(new)))).then(
            || Edit {
                attribute: attribute.to_owned(),
                old: show(old),
                new: if unknown {
                    Shown::Hidden("known after apply")
                } else {
                    show(new)
                },
                forces_replacement,
                cuts,
            },
        )
    });
    edits.collect()
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn subnets(list: &Value) -> HashSet<String> {
    items(list)
        .iter()
        .filter_map(Value::as_str)
        .map(str::to_lowercase)
        .collect()
}

fn is_blank(value: &Value) -> bool {
    value.is_null()
        || value.as_array().is_some_and(Vec::is_empty)
        || value.as_object().is_some_and(serde_json::Map::is_empty)
}

/// Whether `marks`, which mirrors a resource's shape, is true for an attribute or for any part of it.
pub fn is_marked(marks: &Value, attribute: &str) -> bool {
    fn any(mark: &Value) -> bool {
        match mark {
            Value::Array(parts) => parts.iter().any(any),
            Value::Object(parts) => parts.values().any(any),
            _ => *mark == true,
        }
    }
    *marks == true || any(&marks[attribute])
}

fn shown(value: &Value) -> Shown {
    match value {
        Value::Null => Shown::Null,
        Value::Bool(flag) => Shown::Value(Setting::Flag(*flag)),
        Value::String(text) => Shown::Value(Setting::Text(text.clone())),
        Value::Array(items) => Shown::Value(Setting::List(
            items
                .iter()
                .filter_map(|item| Some(item.as_str()?.to_owned()))
                .collect(),
        )),
        // Another module's `triggers` may hold anything.
        _ => Shown::Hidden("set"),
    }
}
