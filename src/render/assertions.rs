//! The output by which Terraform checks what genpeer worked out. Its value is null, so that it is never stored and
//! never shows in a plan, and it needs nothing of any module.

use super::hcl::{self, Block};
use crate::{
    model::{Assertion, Claim, InstanceKey, Repeat},
    settings::{Value, side::Setting},
};

pub fn block(assertions: &[Assertion]) -> Option<Block> {
    let mut output =
        Block::labelled("output", "genpeer_assertions").with("value", Value::raw("null"));
    for assertion in assertions {
        let (subject, condition) = match &assertion.claim {
            Claim::Keys(keys) => ("the set of instances", same_keys(&assertion.repeat, keys)),
            Claim::Value {
                subject,
                hcl,
                expected,
            } => (*subject, same_values(&assertion.repeat, hcl, expected)),
        };
        let message = format!(
            "For module.{}, {subject} is not what genpeer worked out, so its links would be wrong. Set the variable where genpeer sees it, such as in inputs, a tfvars file or TF_CLI_ARGS, and not with -var alone.",
            assertion.label
        );
        output.nest(
            Block::new("precondition")
                .with("condition", Value::Raw(condition))
                .with("error_message", Value::Text(message)),
        );
    }
    (!assertions.is_empty()).then_some(output)
}

fn same_keys((repeat, source): &(Repeat, String), keys: &[InstanceKey]) -> String {
    if *repeat == Repeat::Count {
        return format!("tonumber({source}) == {}", keys.len());
    }
    let keys: Vec<String> = keys.iter().map(InstanceKey::hcl).collect();
    format!(
        "[for key, value in ({source}) : key] == [{}]",
        keys.join(", ")
    )
}

fn same_values(
    repeat: &(Repeat, String),
    actual: &str,
    expected: &[(Option<InstanceKey>, Setting)],
) -> String {
    let literal = |setting: &Setting| hcl::value(&Value::from(setting), 0);
    let key = if repeat.0 == Repeat::Count {
        "count.index"
    } else {
        "each.key"
    };
    let condition = if let [(None, value)] = expected {
        format!("{actual} == {}", literal(value))
    } else {
        let entries = expected.iter().filter_map(|(key, value)| {
            Some(format!("{} = {}", key.as_ref()?.hcl(), literal(value)))
        });
        format!(
            "{actual} == lookup({{ {} }}, {key}, {actual})",
            entries.collect::<Vec<_>>().join(", ")
        )
    };
    match instances(repeat) {
        Some(instances) => format!("alltrue([{instances} : {condition}])"),
        None => condition,
    }
}

/// The head of a `for` over a block's instances. Its variable is named `each` or `count`, so that the block's own
/// expressions work in it unchanged.
fn instances((repeat, source): &(Repeat, String)) -> Option<String> {
    match repeat {
        Repeat::Once => None,
        Repeat::ForEach => Some(format!(
            "for each in [for key, value in ({source}) : {{ key = key, value = value }}]"
        )),
        Repeat::Count => Some(format!(
            "for count in [for index in range({source}) : {{ index = index }}]"
        )),
    }
}

/// HCL for the value that `expression` has in the instance of a block that `key` picks.
pub fn in_instance(repeat: &(Repeat, String), expression: &str, key: &str) -> String {
    match instances(repeat) {
        Some(instances) if repeat.0 == Repeat::Count => {
            format!("[{instances} : ({expression})][{key}]")
        }
        Some(instances) => format!("{{ {instances} : each.key => ({expression}) }}[{key}]"),
        None => expression.to_owned(),
    }
}
