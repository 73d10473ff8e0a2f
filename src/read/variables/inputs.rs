//! Terragrunt's `inputs`, as Terraform receives them. In a hook they have been passed on already.

use super::Variables;
use crate::{
    eval::{
        Value,
        terraform::{Given, GivenValue},
    },
    read::terragrunt::Terragrunt,
};

impl Variables<'_> {
    pub(super) fn input(&self, name: &str) -> Option<Given> {
        let terragrunt = self.terragrunt.filter(|_| self.reader.hook.is_none())?;
        let value = match terragrunt.input(name)? {
            Value::String(text) => GivenValue::Text(text.to_string()),
            value @ (Value::Null(_) | Value::Unknown(_) | Value::Partial(_)) => {
                GivenValue::Value(value)
            }
            value => match self.budget.spend(value.size()) {
                Ok(()) => encoded(&value),
                Err(failure) => GivenValue::Value(failure.into()),
            },
        };
        Some(given(terragrunt, name, value))
    }

    /// Whether a variable may hold a dependency's `mock_outputs`, which a hook cannot tell from the
    /// real outputs.
    pub fn may_be_mock(&self, name: &str) -> bool {
        let input = || self.terragrunt?.input(name);
        let mut layers = self.layers().iter();
        self.reader.hook.is_some()
            && input().is_some_and(|input| input.first_unknown().is_some())
            && layers.all(|layer| !matches!(layer.get(name, self), Ok(Some(_))))
    }

    /// An unknown input may be null too.
    pub(super) fn null_input(&self, name: &str) -> Option<Given> {
        let terragrunt = self.terragrunt?;
        let value = terragrunt.input(name)?;
        let may_be_null = matches!(value, Value::Null(_) | Value::Unknown(_));
        may_be_null.then(|| given(terragrunt, name, GivenValue::Value(value)))
    }
}

fn given(terragrunt: &Terragrunt<'_>, name: &str, value: GivenValue) -> Given {
    let origin = format!("`inputs` at {}", terragrunt.place_of_input(name));
    Given { value, origin }
}

/// What Terraform gets for an input that is passed as JSON, and which it reads as an expression.
fn encoded(value: &Value) -> GivenValue {
    if !holds_template(value) {
        return GivenValue::Json(value.clone());
    }
    match escaped(value).to_json() {
        Ok(json) => GivenValue::Text(json),
        Err(_) => GivenValue::Json(without_templates(value)),
    }
}

fn is_template(text: &str) -> bool {
    text.contains("${") || text.contains("%{")
}

fn holds_template(value: &Value) -> bool {
    match value {
        Value::String(text) => is_template(text),
        Value::Sequence(items) => items.iter().any(holds_template),
        Value::Mapping(mapping) => {
            let mut entries = mapping.known_entries().iter();
            entries.any(|(key, value)| is_template(key) || holds_template(value))
        }
        _ => false,
    }
}

/// Terragrunt escapes each `${` that is not escaped already, but no `%{`, and nothing in a key.
fn escaped(value: &Value) -> Value {
    match value {
        Value::String(text) => text.replace("$${", "${").replace("${", "$${").into(),
        _ => with_each(value, escaped),
    }
}

fn without_templates(value: &Value) -> Value {
    let is_spoilt = match value {
        Value::String(text) => is_template(text),
        Value::Mapping(mapping) => mapping
            .known_entries()
            .iter()
            .any(|(key, _)| is_template(key)),
        _ => false,
    };
    if is_spoilt {
        return Value::unknown("Terraform reads a part of this input as a template");
    }
    with_each(value, without_templates)
}

fn with_each(value: &Value, change: fn(&Value) -> Value) -> Value {
    match value {
        Value::Sequence(items) => Value::tuple(items.iter().map(change)),
        Value::Mapping(mapping) => {
            let entries = mapping.known_entries().iter();
            let entries = entries.map(|(key, value)| (key.clone(), change(value)));
            Value::open_object(entries, mapping.rest().cloned())
        }
        _ => value.clone(),
    }
}
