//! The functions that Terraform and Terragrunt share. `try` and `can` are part of the evaluator.

mod maps;

use std::{ops::Deref, sync::Arc};

use super::{Answer, Budget, Failure, Value};

const MANY: usize = usize::MAX;

/// What a function needs of its arguments.
#[derive(Clone, Copy)]
enum Needs {
    /// It runs only on wholly known ones, and is charged for their size.
    Known,
    /// It deals with unknowns itself, and pays for what it touches.
    Any,
}

/// The fewest and the most arguments, what is needed of them, and the work.
type Function = (usize, usize, Needs, fn(&Args<'_>) -> Answer);

fn find(name: &str) -> Option<Function> {
    use Needs::{Any, Known};
    Some(match name {
        "lookup" => (2, 3, Any, maps::lookup),
        "merge" => (0, MANY, Any, maps::merge),
        "jsondecode" => (1, 1, Known, |args| {
            Value::from_json(&args.text(0)?, args.budget)
        }),
        _ => return None,
    })
}

pub fn call(name: &str, values: &[Value], budget: &Budget) -> Answer {
    let Some((fewest, most, needs, work)) = find(name) else {
        return Err(Failure::unknown(format!(
            "genpeer does not evaluate `{name}`"
        )));
    };
    if !(fewest..=most).contains(&values.len()) {
        return Err(Failure::error(format!(
            "`{name}` has the wrong number of arguments"
        )));
    }
    if matches!(needs, Needs::Known) {
        for value in values {
            budget.spend(value.known()?.size())?;
        }
    }
    let result = work(&Args { values, budget })?;
    if matches!(needs, Needs::Known) {
        budget.spend(result.size())?;
    }
    Ok(result)
}

/// A call's arguments, whose number is within the function's bounds.
struct Args<'a> {
    values: &'a [Value],
    budget: &'a Budget,
}

impl Deref for Args<'_> {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        self.values
    }
}

impl Args<'_> {
    fn text(&self, at: usize) -> Answer<Arc<str>> {
        self[at].to_text()
    }
}
