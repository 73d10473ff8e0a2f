//! Operators and conditionals.

use super::{Answer, Failure, Type, Value, convert, evaluator::Evaluation};
use crate::syntax::hcl::term::{Accessor, BinaryOperator as Operator, Term};

impl<'a> Evaluation<'a> {
    pub(super) fn not(&mut self, operand: &'a Term) -> Answer {
        Ok((!self.value(operand)?.to_bool()?).into())
    }

    pub(super) fn negate(&mut self, operand: &'a Term) -> Answer {
        self.value(operand)?
            .to_number()?
            .negate()
            .map(Value::Number)
    }

    pub(super) fn binary(&mut self, operator: Operator, [left, right]: &'a [Term; 2]) -> Answer {
        let (first, second) = (self.value(left), self.value(right));
        match operator {
            Operator::And => self.logical(false, first, second, right),
            Operator::Or => self.logical(true, first, second, right),
            _ => self.apply(operator, first, second),
        }
    }

    fn apply(&self, operator: Operator, left: Answer, right: Answer) -> Answer {
        let (left, right) = (left?, right?);
        if matches!(operator, Operator::Eq | Operator::NotEq) {
            self.budget.spend(left.size().min(right.size()))?;
            return Ok((left.equals(&right)? == (operator == Operator::Eq)).into());
        }
        self.budget.spend(left.size() + right.size())?;
        let (left, right) = (left.to_number()?, right.to_number()?);
        Ok(match operator {
            Operator::Less => (left < right).into(),
            Operator::LessEq => (left <= right).into(),
            Operator::Greater => (left > right).into(),
            Operator::GreaterEq => (left >= right).into(),
            Operator::Plus => left.add(right)?.into(),
            Operator::Minus => left.subtract(right)?.into(),
            Operator::Mul => left.multiply(right)?.into(),
            Operator::Div => left.divide(right)?.into(),
            _ => left.remainder(right)?.into(),
        })
    }

    /// `&&` or `||`, whose result is `decisive` if either operand is. Only newer versions of the
    /// tools then overlook an error in the other one, so no error here is certain.
    fn logical(&mut self, decisive: bool, left: Answer, right: Answer, term: &Term) -> Answer {
        let to_bool = |operand: &Value| operand.to_bool().map_err(Failure::uncertain);
        match (left.map_err(Failure::uncertain)?, right) {
            (Value::Unknown(why), Ok(other)) | (other, Ok(Value::Unknown(why))) => {
                match other.to_bool() {
                    Ok(known) if known == decisive => Ok(decisive.into()),
                    _ => Ok(Value::Unknown(why)),
                }
            }
            (left, Ok(right)) => {
                let operands = [to_bool(&left)?, to_bool(&right)?];
                Ok((operands.contains(&decisive) == decisive).into())
            }
            (left, Err(error)) => {
                let is_boolean = matches!(type_after_error(term), Type::Any | Type::Bool);
                self.unknowns_met += 1;
                (to_bool(&left)? == decisive && is_boolean)
                    .then_some(decisive.into())
                    .ok_or(error.uncertain())
            }
        }
    }

    pub(super) fn conditional(&mut self, [condition, first, second]: &'a [Term; 3]) -> Answer {
        let holds = self.value(condition)?.to_bool()?;
        let (chosen, other) = if holds {
            (first, second)
        } else {
            (second, first)
        };
        let chosen = self.value(chosen)?;
        if matches!(chosen, Value::Unknown(_)) {
            return Ok(chosen);
        }
        // The other result counts for its type alone, and an error in it does not.
        let other = match self.value(other) {
            Ok(value) => value,
            Err(_) => Value::Null(type_after_error(other)),
        };
        self.unify_results(chosen, &other)
    }

    fn unify_results(&mut self, chosen: Value, other: &Value) -> Answer {
        if *other == Value::NULL {
            return Ok(chosen);
        }
        if chosen == Value::NULL {
            self.budget.spend(other.size())?;
            return Ok(Value::Null(Type::of(other).kept()));
        }
        self.budget.spend(other.size())?;
        let other_type = Type::of(other);
        self.unknowns_met +=
            usize::from(other_type.holds(&Type::Unsure) || chosen.known().is_err());
        let blame = |failure: Failure| other.first_unknown().map_or(failure, Failure::from);
        match convert::unified_with(&chosen, &other_type, self.budget).map_err(blame)? {
            Value::Unknown(why) => Err(blame(Failure::Unknown(why))),
            result => Ok(result),
        }
    }
}

/// The type of the placeholder that Terraform has for a term that failed.
fn type_after_error(term: &Term) -> Type {
    let is_plain = |path: &[Accessor]| {
        path.iter().all(|access| match access {
            Accessor::Attribute(_) => true,
            Accessor::Index(key) => {
                matches!(key, Term::Text(_) | Term::Number(_)) || type_after_error(key) == Type::Any
            }
            Accessor::Splat(_) => false,
        })
    };
    match term {
        Term::Call(_) => Type::Any,
        Term::Reference(_, path) if is_plain(path) => Type::Any,
        Term::Traversal(start, path) if matches!(**start, Term::Call(_)) && is_plain(path) => {
            Type::Any
        }
        Term::Template(_) => Type::String,
        Term::Not(_) => Type::Bool,
        Term::Negate(_) => Type::Number,
        Term::Binary(operator, _) => match operator {
            Operator::Plus | Operator::Minus | Operator::Mul | Operator::Div | Operator::Mod => {
                Type::Number
            }
            _ => Type::Bool,
        },
        _ => Type::Unsure,
    }
}
