//! Types, and the one type that Terraform finds for several values.

use std::sync::Arc;

use super::{Answer, Failure, Value};

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// Terraform's `any`, which is also the type of a bare `null`.
    Any,
    /// Terraform knows the type, but genpeer does not.
    Unsure,
    Bool,
    Number,
    String,
    List(Arc<Type>),
    Set(Arc<Type>),
    Map(Arc<Type>),
    Tuple(Arc<[Type]>),
    /// In the order of their names.
    Object(Arc<[TypedField]>),
}

/// Lists and sets have the type of their elements.
#[derive(Clone, Debug, PartialEq)]
pub enum SequenceKind {
    Tuple,
    List(Type),
    Set(Type),
}

#[derive(Clone, Debug, PartialEq)]
pub struct TypedField {
    pub name: Arc<str>,
    pub of: Type,
    /// Set for an `optional()` one, to null if it has no default.
    pub default: Option<Value>,
}

impl TypedField {
    pub fn required(name: &Arc<str>, of: Type) -> Self {
        Self {
            name: name.clone(),
            of,
            default: None,
        }
    }
}

pub(in crate::eval) fn unsure() -> Failure {
    Failure::unknown("genpeer cannot tell which type Terraform gives a value")
}

impl Type {
    pub fn of(value: &Value) -> Self {
        match value {
            Value::Unknown(_) => Self::Unsure,
            Value::Null(of) => of.clone(),
            Value::Bool(_) => Self::Bool,
            Value::Number(_) => Self::Number,
            Value::String(_) | Value::Partial(_) => Self::String,
            Value::Sequence(items) => match items.kind() {
                SequenceKind::Tuple => Self::Tuple(items.iter().map(Self::of).collect()),
                SequenceKind::List(element) => Self::List(element.clone().into()),
                SequenceKind::Set(element) => Self::Set(element.clone().into()),
            },
            Value::Mapping(mapping) => match (mapping.element(), mapping.entries()) {
                (Some(element), _) => Self::Map(element.clone().into()),
                (None, Ok(entries)) => {
                    let field =
                        |(name, value): &(_, _)| TypedField::required(name, Self::of(value));
                    Self::Object(entries.iter().map(field).collect())
                }
                (None, Err(_)) => Self::Unsure,
            },
        }
    }

    pub fn is_primitive(&self) -> bool {
        matches!(self, Self::Bool | Self::Number | Self::String)
    }

    /// The types directly inside this one.
    fn parts(&self) -> Vec<&Self> {
        match self {
            Self::List(element) | Self::Set(element) | Self::Map(element) => vec![element],
            Self::Tuple(items) => items.iter().collect(),
            Self::Object(fields) => fields.iter().map(|field| &field.of).collect(),
            _ => Vec::new(),
        }
    }

    pub(in crate::eval) fn holds(&self, leaf: &Self) -> bool {
        self == leaf || self.parts().iter().any(|part| part.holds(leaf))
    }

    pub(in crate::eval) fn sure(self) -> Answer<Self> {
        (!self.holds(&Self::Unsure))
            .then_some(self)
            .ok_or_else(unsure)
    }

    /// The type as a value keeps it, without `optional()`. It does not count towards the value's
    /// size, so one that is too large to be handled in a step is forgotten.
    pub(in crate::eval) fn kept(&self) -> Self {
        const PARTS: usize = 256;
        self.copy(&mut { PARTS }, 0).unwrap_or(Self::Unsure)
    }

    fn copy(&self, left: &mut usize, depth: usize) -> Option<Self> {
        const DEPTH: usize = 16;
        *left = left.checked_sub(1).filter(|_| depth < DEPTH)?;
        let mut copy = |part: &Self| part.copy(left, depth + 1);
        Some(match self {
            Self::List(element) => Self::List(copy(element)?.into()),
            Self::Set(element) => Self::Set(copy(element)?.into()),
            Self::Map(element) => Self::Map(copy(element)?.into()),
            Self::Tuple(items) => Self::Tuple(items.iter().map(copy).collect::<Option<_>>()?),
            Self::Object(fields) => Self::Object(
                fields
                    .iter()
                    .map(|field| Some(TypedField::required(&field.name, copy(&field.of)?)))
                    .collect::<Option<_>>()?,
            ),
            leaf => leaf.clone(),
        })
    }

    /// The type to which Terraform converts all of `types`. `None` is where it fails, and where its
    /// choice is one that genpeer does not follow.
    pub(in crate::eval) fn unify(types: &[&Self]) -> Option<Self> {
        let all = |test: fn(&Self) -> bool| types.iter().all(|of| test(of));
        let first = *types.first()?;
        if types.iter().all(|of| *of == first) {
            return Some(first.clone());
        }
        if all(|of| of.is_primitive() || matches!(of, Self::Any | Self::Unsure)) {
            // Whatever primitive an unknown turns out to be, it gives way to a string.
            let decisive = [Self::String, Self::Unsure]
                .into_iter()
                .find(|of| types.contains(&of));
            return decisive.or_else(|| {
                let mut primitives = types.iter().filter(|of| of.is_primitive());
                let only = *primitives.next()?;
                primitives.all(|of| *of == only).then(|| only.clone())
            });
        }
        if types.contains(&&Self::Unsure) {
            return Some(Self::Unsure);
        }
        if all(|of| matches!(of, Self::Object(_) | Self::Map(_))) {
            return Self::unify_objects(types)
                .unwrap_or_else(|| Some(Self::Map(Self::unify_elements(types)?.into())));
        }
        if all(|of| matches!(of, Self::Tuple(_) | Self::List(_))) {
            return Self::unify_tuples(types)
                .unwrap_or_else(|| Some(Self::List(Self::unify_elements(types)?.into())));
        }
        if all(|of| matches!(of, Self::Set(_))) {
            return Some(Self::Set(Self::unify_elements(types)?.into()));
        }
        Self::unify_with_sets(types)
    }

    /// Field by field, if all are objects with the same names.
    #[expect(
        clippy::option_option,
        reason = "the outer one says whether this way applies"
    )]
    fn unify_objects(types: &[&Self]) -> Option<Option<Self>> {
        let Self::Object(first) = types[0] else {
            return None;
        };
        let is_alike = |of: &&Self| {
            matches!(of, Self::Object(fields)
                if fields.iter().map(|field| &field.name).eq(first.iter().map(|field| &field.name)))
        };
        types.iter().all(is_alike).then(|| {
            let fields = first.iter().zip(Self::unify_columns(types)?);
            let fields = fields.map(|(field, of)| TypedField::required(&field.name, of));
            Some(Self::Object(fields.collect()))
        })
    }

    /// Item by item, if all are tuples of the same length.
    #[expect(
        clippy::option_option,
        reason = "the outer one says whether this way applies"
    )]
    fn unify_tuples(types: &[&Self]) -> Option<Option<Self>> {
        let length = types[0].parts().len();
        let is_alike = |of: &&Self| matches!(of, Self::Tuple(items) if items.len() == length);
        (types.iter().all(is_alike)).then(|| Some(Self::Tuple(Self::unify_columns(types)?.into())))
    }

    fn unify_columns(types: &[&Self]) -> Option<Vec<Self>> {
        let rows: Vec<Vec<&Self>> = types.iter().map(|of| of.parts()).collect();
        (0..rows[0].len())
            .map(|at| Self::unify(&rows.iter().map(|row| row[at]).collect::<Vec<_>>()))
            .collect()
    }

    /// Terraform first finds one type for what the tuples or objects hold, and then unifies that
    /// with the elements of the lists or maps.
    fn unify_elements(types: &[&Self]) -> Option<Self> {
        let (mut loose, mut elements) = (Vec::new(), Vec::new());
        for of in types {
            match of {
                Self::Tuple(_) | Self::Object(_) => loose.extend(of.parts()),
                _ => elements.extend(of.parts()),
            }
        }
        let common = if loose.is_empty() {
            None
        } else {
            Some(Self::unify(&loose)?)
        };
        elements.extend(&common);
        Self::unify(&elements)
    }

    /// A list wins over a set, and a set over a tuple, where the elements need no thought.
    fn unify_with_sets(types: &[&Self]) -> Option<Self> {
        let [a, b] = types else {
            return None;
        };
        [(a, b), (b, a)].into_iter().find_map(|(winner, other)| {
            let ((Self::List(element), Self::Set(_)) | (Self::Set(element), Self::Tuple(_))) =
                (winner, other)
            else {
                return None;
            };
            let fits = |part: &&Self| **part == **element;
            other.parts().iter().all(fits).then(|| (*winner).clone())
        })
    }
}
