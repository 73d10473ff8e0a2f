//! A variable's `type`.

use std::collections::BTreeMap;

use crate::{
    diagnostic::{Located, Place},
    eval::{Budget, Evaluator, NoNames, Type, Value, types::TypedField},
    syntax::hcl::{Expr, term::Term},
};

/// `None` if Terraform would refuse it.
pub fn read(expr: &Located<Expr>, budget: &Budget) -> Option<Type> {
    let reader = ConstraintReader {
        place: &expr.place,
        budget,
    };
    // JSON writes a type as a string.
    let unquoted = expr.template_text().map(Expr::parse);
    let term = unquoted.as_ref().unwrap_or(expr).term();
    match keyword(term) {
        Some("list") => Some(Type::List(Type::Any.into())),
        Some("map") => Some(Type::Map(Type::Any.into())),
        _ => reader.constraint(term),
    }
}

fn keyword(term: &Term) -> Option<&str> {
    match term {
        Term::Reference(name, path) if path.is_empty() => Some(name),
        _ => None,
    }
}

fn call(term: &Term) -> Option<(&str, &[Term])> {
    match term {
        Term::Call(call) => Some((&call.name, &call.arguments)),
        _ => None,
    }
}

struct ConstraintReader<'a> {
    place: &'a Place,
    budget: &'a Budget,
}

impl ConstraintReader<'_> {
    fn constraint(&self, term: &Term) -> Option<Type> {
        self.budget.spend(1).ok()?;
        Some(match keyword(term) {
            Some("any") => Type::Any,
            Some("bool") => Type::Bool,
            Some("number") => Type::Number,
            Some("string") => Type::String,
            _ => match call(term)? {
                ("list", [element]) => Type::List(self.constraint(element)?.into()),
                ("set", [element]) => Type::Set(self.constraint(element)?.into()),
                ("map", [element]) => Type::Map(self.constraint(element)?.into()),
                ("tuple", [Term::Tuple(items)]) => Type::Tuple(
                    items
                        .iter()
                        .map(|item| self.constraint(item))
                        .collect::<Option<_>>()?,
                ),
                ("object", [Term::Object(entries)]) => {
                    let fields = entries.iter().map(|(name, of)| self.field(name, of));
                    let by_name =
                        fields.map(|field| field.map(|field| (field.name.clone(), field)));
                    let by_name: BTreeMap<_, _> = by_name.collect::<Option<_>>()?;
                    Type::Object(by_name.into_values().collect())
                }
                _ => return None,
            },
        })
    }

    fn field(&self, name: &Term, of: &Term) -> Option<TypedField> {
        let Term::Text(name) = name else {
            return None;
        };
        let (of, default) = match call(of) {
            Some(("optional", [of])) => (of, Some(Value::NULL)),
            Some(("optional", [of, default])) => {
                let evaluator = Evaluator::new(&NoNames, self.budget);
                (of, Some(evaluator.term(default, self.place).ok()?))
            }
            _ => (of, None),
        };
        Some(TypedField {
            name: name.clone(),
            of: self.constraint(of)?,
            default,
        })
    }
}
