use std::{fmt, sync::Arc};

use super::Value;
use crate::diagnostic::Place;

/// A value, or why there is none.
pub type Answer<T = Value> = Result<T, Failure>;

/// Why something has no known value, as a clause such as "`var.a` has no value".
///
/// It may quote the source, but never a value: inputs hold secrets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason(Arc<(Box<str>, Option<Place>)>);

impl Reason {
    pub fn new(text: impl Into<Box<str>>) -> Self {
        Self(Arc::new((text.into(), None)))
    }

    /// Gives it a place, unless it has one from nearer its cause.
    pub fn at(self, place: &Place) -> Self {
        match self.place() {
            Some(_) => self,
            None => Self(Arc::new((self.text().into(), Some(place.clone())))),
        }
    }

    pub fn text(&self) -> &str {
        &self.0.0
    }

    pub fn place(&self) -> Option<&Place> {
        self.0.1.as_ref()
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text())?;
        self.place().map_or(Ok(()), |place| write!(f, " ({place})"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The real tool is certain to fail here, so `try` goes on to its next argument.
    Error(Reason),
    /// The real tool may have a value. The evaluator turns this into [`Value::Unknown`].
    Unknown(Reason),
}

impl Failure {
    pub fn error(text: impl Into<Box<str>>) -> Self {
        Self::Error(Reason::new(text))
    }

    pub fn unknown(text: impl Into<Box<str>>) -> Self {
        Self::Unknown(Reason::new(text))
    }

    pub fn into_reason(self) -> Reason {
        let (Self::Error(reason) | Self::Unknown(reason)) = self;
        reason
    }

    /// The same reason, for where it is not certain that the real tool fails.
    pub fn uncertain(self) -> Self {
        Self::Unknown(self.into_reason())
    }
}

/// An unknown value, for where no `try` can catch the failure.
impl From<Failure> for Value {
    fn from(failure: Failure) -> Self {
        Self::Unknown(failure.into_reason())
    }
}

impl From<&Reason> for Failure {
    fn from(reason: &Reason) -> Self {
        Self::Unknown(reason.clone())
    }
}
