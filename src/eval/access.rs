//! References, attributes, indexes and splats.

use super::{Answer, Failure, SequenceKind, Type, Value, evaluator::Evaluation, types};
use crate::syntax::hcl::term::{Accessor, Term};

impl<'a> Evaluation<'a> {
    pub(super) fn reference(&mut self, root: &str, path: &'a [Accessor]) -> Answer {
        if let Some((_, value)) = self.bindings.iter().rfind(|(name, _)| *name == root) {
            return self.follow(value.clone(), path);
        }
        let names: Vec<&str> = [root]
            .into_iter()
            .chain(path.iter().map_while(Accessor::name))
            .collect();
        self.budget.spend(names.len())?;
        let (value, taken) = self.scope.lookup(&names)?;
        self.follow(value, &path[taken.clamp(1, names.len()) - 1..])
    }

    pub(super) fn traversal(&mut self, start: &'a Term, path: &'a [Accessor]) -> Answer {
        let value = self.value(start)?;
        self.follow(value, path)
    }

    fn follow(&mut self, mut value: Value, path: &'a [Accessor]) -> Answer {
        for access in path {
            self.budget.spend(1)?;
            value = match access {
                Accessor::Attribute(name) => value.attribute(name),
                Accessor::Index(key) => self.key(key).and_then(|key| value.index(&key)),
                Accessor::Splat(each) => self.budget.nested(2, || self.splat(&value, each)),
            }?;
        }
        Ok(value)
    }

    fn splat(&mut self, source: &Value, path: &'a [Accessor]) -> Answer {
        let items = match source {
            Value::Unknown(why) => return Err(why.into()),
            Value::Null(Type::Unsure) => return Err(types::unsure()),
            Value::Null(Type::List(_) | Type::Set(_) | Type::Tuple(_)) => {
                return Err(source.is_not("a list"));
            }
            Value::Null(_) => return Ok(Value::tuple([])),
            Value::Sequence(items) => items,
            single => return Ok(Value::tuple([self.follow(single.clone(), path)?])),
        };
        self.budget.spend(items.len())?;
        let mut results = Vec::with_capacity(items.len());
        for item in items.iter() {
            let result = self.follow(item.clone(), path)?;
            self.unknowns_met += usize::from(matches!(result, Value::Unknown(_)));
            results.push(result);
        }
        let Some(element) = items.element() else {
            return Ok(Value::tuple(results));
        };
        let element = match results.first() {
            Some(first) => {
                self.budget.spend(first.size())?;
                Type::of(first).kept()
            }
            None => type_after(element, path)?,
        };
        Ok(Value::sequence(SequenceKind::List(element), results))
    }
}

/// The type that `path` leads to. Terraform checks that even for a list with no elements.
fn type_after(start: &Type, path: &[Accessor]) -> Answer<Type> {
    let reached = path
        .iter()
        .try_fold(start, |of, access| match (of, access.name()?) {
            (Type::Object(fields), name) => {
                Some(&fields.iter().find(|field| *field.name == *name)?.of)
            }
            (Type::Map(element), _) => Some(&**element),
            _ => None,
        });
    reached.cloned().ok_or_else(types::unsure)
}

impl Value {
    /// `VALUE.NAME`. An error quotes the name, so it must be one from the source.
    pub fn attribute(&self, name: &str) -> Answer {
        let Self::Mapping(mapping) = self else {
            return Err(self.is_not(&format!("an object with the attribute `{name}`")));
        };
        if !name.is_ascii() {
            return self.index(&name.into());
        }
        let missing = || Failure::error(format!("an object has no attribute `{name}`"));
        mapping.get(name).ok_or_else(missing)
    }

    /// `VALUE[KEY]`.
    pub fn index(&self, key: &Self) -> Answer {
        let found = match (self, key) {
            (Self::Unknown(why), _) | (_, Self::Unknown(why)) => return Err(why.into()),
            (Self::Mapping(mapping), _) => mapping.get(&key.to_text()?),
            (Self::Sequence(items), _) if !items.is_set() => {
                let at = key
                    .to_number()?
                    .whole()
                    .and_then(|at| usize::try_from(at).ok());
                at.and_then(|at| items.get(at)).cloned()
            }
            _ => return Err(self.is_not("a list or a map")),
        };
        found.ok_or_else(|| Failure::error("a collection has no element with the given key"))
    }
}
