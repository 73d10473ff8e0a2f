use std::{ops::Deref, sync::Arc};

use crate::eval::{Answer, Budget, Failure, Sequence, Type, Value};

/// A call's arguments, whose number is within the function's bounds.
pub struct Args<'a> {
    name: &'a str,
    values: &'a [Value],
    pub budget: &'a Budget,
}

impl Deref for Args<'_> {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        self.values
    }
}

impl<'a> Args<'a> {
    pub fn new(name: &'a str, values: &'a [Value], budget: &'a Budget) -> Self {
        Self {
            name,
            values,
            budget,
        }
    }

    pub fn text(&self, at: usize) -> Answer<Arc<str>> {
        self[at].to_text()
    }

    pub fn whole(&self, at: usize) -> Answer<i64> {
        let whole = self[at]
            .to_number()?
            .whole()
            .and_then(|whole| whole.try_into().ok());
        whole.ok_or_else(|| self.unsure())
    }

    /// A whole number that is not negative.
    pub fn count(&self, at: usize) -> Answer<usize> {
        self.whole(at)?.try_into().map_err(|_| self.unsure())
    }

    /// A list or a tuple, whose elements have positions.
    pub fn ordered(&self, at: usize) -> Answer<&'a Sequence> {
        let items = self.values[at].as_sequence()?;
        (!items.is_set())
            .then_some(items)
            .ok_or_else(|| self.unsure())
    }

    pub fn converted(&self, at: usize, to: &Type) -> Answer {
        self[at].convert(to, self.budget)
    }

    /// An argument as a list, set or map of whichever type fits its elements.
    pub fn collection(&self, at: usize, kind: fn(Arc<Type>) -> Type) -> Answer {
        self.converted(at, &kind(Type::Any.into()))
    }

    /// The failure for arguments that Terraform is certain to refuse.
    pub fn refuse(&self, predicate: &str) -> Failure {
        Failure::error(format!("`{}` {predicate}", self.name))
    }

    /// The failure for arguments with which Terraform may do something else than genpeer would.
    pub fn unsure(&self) -> Failure {
        Failure::unknown(format!(
            "genpeer cannot tell what `{}` gives for its arguments",
            self.name
        ))
    }
}
