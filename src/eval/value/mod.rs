//! Values. One may hold others, has a type, and may be unknown in whole or in part.

pub(super) mod collection;
mod failure;
mod number;
pub(super) mod partial;
pub(super) mod types;

use std::sync::Arc;

use unicode_normalization::{UnicodeNormalization, is_nfc};

pub use self::{
    collection::{Mapping, Sequence},
    failure::{Answer, Failure, Reason},
    number::Number,
    partial::{Gap, PartialText, Segment},
    types::{SequenceKind, Type},
};

/// How much text counts for one in a value's size.
pub(super) const BYTES_PER_STEP: usize = 16;

/// A value as Terraform has it. Clones share their contents.
///
/// `==` asks whether two are alike in every way; [`Value::equals`] is Terraform's operator.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Unknown(Reason),
    /// A null has a type, which takes part when a conditional's results are unified.
    Null(Type),
    Bool(bool),
    Number(Number),
    /// Make one with `From`, which normalises the text as Terraform does.
    String(Arc<str>),
    /// A string of which only some parts are known, such as a resource's ID.
    Partial(Arc<PartialText>),
    Sequence(Arc<Sequence>),
    Mapping(Arc<Mapping>),
}

impl Value {
    pub const NULL: Self = Self::Null(Type::Any);

    pub fn unknown(why: impl Into<Box<str>>) -> Self {
        Self::Unknown(Reason::new(why))
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null(_))
    }

    /// Why this value or some part of it is unknown.
    pub fn first_unknown(&self) -> Option<&Reason> {
        match self {
            Self::Unknown(reason) => Some(reason),
            Self::Partial(text) => Some(text.why()),
            Self::Sequence(sequence) => sequence.summary.unknown.as_ref(),
            Self::Mapping(mapping) => mapping.summary.unknown.as_ref(),
            _ => None,
        }
    }

    /// The value, if every part of it is known.
    pub fn known(&self) -> Answer<&Self> {
        self.first_unknown().map_or(Ok(self), |why| Err(why.into()))
    }

    /// A string, or a number or a boolean as one.
    pub fn to_text(&self) -> Answer<Arc<str>> {
        match self {
            Self::String(text) => Ok(text.clone()),
            Self::Number(number) => Ok(number.to_string().into()),
            Self::Bool(value) => Ok(value.to_string().into()),
            _ => Err(self.is_not("a string")),
        }
    }

    pub fn to_bool(&self) -> Answer<bool> {
        match self {
            Self::Bool(value) => Ok(*value),
            Self::String(text) if matches!(&**text, "true" | "1") => Ok(true),
            Self::String(text) if matches!(&**text, "false" | "0") => Ok(false),
            _ => Err(self.is_not("a boolean")),
        }
    }

    pub fn to_number(&self) -> Answer<Number> {
        match self {
            Self::Number(number) => Ok(*number),
            Self::String(text) => Number::parse(text),
            _ => Err(self.is_not("a number")),
        }
    }

    /// The elements of a tuple, list or set, each as a string.
    pub fn to_texts(&self) -> Answer<Vec<Arc<str>>> {
        let items = self.as_sequence()?;
        match items.element() {
            // Terraform goes by the type, even where there are no elements.
            Some(of) if !of.is_primitive() && !matches!(of, Type::Any | Type::Unsure) => Err(
                Failure::error("a list of collections stands where strings are needed"),
            ),
            _ => items.iter().map(Self::to_text).collect(),
        }
    }

    pub fn as_sequence(&self) -> Answer<&Sequence> {
        match self {
            Self::Sequence(sequence) => Ok(sequence),
            _ => Err(self.is_not("a list")),
        }
    }

    pub fn as_mapping(&self) -> Answer<&Mapping> {
        match self {
            Self::Mapping(mapping) => Ok(mapping),
            _ => Err(self.is_not("a map")),
        }
    }

    /// Terraform's `==`, which converts nothing: a list is never equal to a tuple.
    pub fn equals(&self, other: &Self) -> Answer<bool> {
        match (self, other) {
            (Self::Unknown(why), _) | (_, Self::Unknown(why)) => Err(why.into()),
            (Self::Null(_), _) | (_, Self::Null(_)) => Ok(self.is_null() == other.is_null()),
            (Self::Partial(text), Self::String(other))
            | (Self::String(other), Self::Partial(text))
                if other.is_empty() && text.is_never_empty() =>
            {
                Ok(false)
            }
            _ if !self.known()?.has_contents_of(other.known()?) => Ok(false),
            _ => Ok(Type::of(self).sure()? == Type::of(other).sure()?),
        }
    }

    /// Whether two known values are the same but for their types.
    pub(super) fn has_contents_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null(_), Self::Null(_)) => true,
            (Self::Sequence(a), Self::Sequence(b)) => {
                a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.has_contents_of(b))
            }
            (Self::Mapping(a), Self::Mapping(b)) => {
                let (a, b) = (a.known_entries(), b.known_entries());
                a.len() == b.len()
                    && a.iter()
                        .zip(b)
                        .all(|(a, b)| a.0 == b.0 && a.1.has_contents_of(&b.1))
            }
            _ => self == other,
        }
    }

    /// The size with shared parts written out, which is what comparing or encoding it costs.
    pub fn size(&self) -> usize {
        match self {
            Self::String(text) => 1 + text.len() / BYTES_PER_STEP,
            Self::Partial(text) => text.size(),
            Self::Sequence(sequence) => sequence.summary.size,
            Self::Mapping(mapping) => mapping.summary.size,
            _ => 1,
        }
    }

    pub(super) fn depth(&self) -> usize {
        match self {
            Self::Sequence(sequence) => sequence.summary.depth,
            Self::Mapping(mapping) => mapping.summary.depth,
            _ => 0,
        }
    }

    /// The failure for a value that stands where something else is needed.
    pub(super) fn is_not(&self, needed: &str) -> Failure {
        let found = match self {
            Self::Unknown(why) => return why.into(),
            Self::Partial(text) => return text.why().into(),
            Self::Null(_) => "null",
            Self::Bool(_) => "a boolean",
            Self::Number(_) => "a number",
            Self::String(_) => "a string",
            Self::Sequence(sequence) => match sequence.kind() {
                SequenceKind::Set(_) => "a set",
                _ => "a list",
            },
            Self::Mapping(_) => "a map",
        };
        Failure::error(format!("{found} stands where {needed} is needed"))
    }
}

/// Terraform holds every string and key in Unicode's composed form.
fn normalised(text: Arc<str>) -> Arc<str> {
    if text.is_ascii() || is_nfc(&text) {
        text
    } else {
        text.nfc().collect::<String>().into()
    }
}

impl From<Arc<str>> for Value {
    fn from(text: Arc<str>) -> Self {
        Self::String(normalised(text))
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Arc::<str>::from(text).into()
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Arc::<str>::from(text).into()
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        Self::Number(number)
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::Number(count.into())
    }
}
