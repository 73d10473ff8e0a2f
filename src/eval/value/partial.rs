//! Strings that are known in part. Most are Azure's IDs, whose subscription only the pipeline knows,
//! and whose group and name still say which VNet is meant.

use std::sync::Arc;

use super::{BYTES_PER_STEP, Reason, Value};
use crate::model::UnitId;

/// A string, cut at each `/`. At least one of its segments is unknown.
#[derive(Debug, PartialEq)]
pub struct PartialText {
    segments: Vec<Segment>,
    why: Reason,
    /// The unit and address of the resource whose ID or name this is.
    builder: Option<(Arc<UnitId>, String)>,
}

pub type Segment = Result<Arc<str>, Gap>;

/// An unknown part of a string.
#[derive(Clone, Debug, PartialEq)]
pub struct Gap {
    pub why: Reason,
    /// Whether it is one name or GUID, and so neither is empty nor holds a `/`.
    pub is_name: bool,
    /// A hash of all that it depends on, where that has been worked out.
    pub fingerprint: Option<u64>,
}

impl Gap {
    /// A gap that could hold any text.
    pub fn any(why: &Reason) -> Self {
        Self {
            why: why.clone(),
            is_name: false,
            fingerprint: None,
        }
    }
}

impl PartialText {
    pub fn why(&self) -> &Reason {
        &self.why
    }

    pub fn segments(&self) -> &[Segment] {
        &self.segments
    }

    pub(in crate::eval) fn is_never_empty(&self) -> bool {
        !matches!(&self.segments[..], [Err(gap)] if !gap.is_name)
    }

    pub(in crate::eval) fn size(&self) -> usize {
        let bytes: usize = self.segments.iter().flatten().map(|text| text.len()).sum();
        self.segments.len() + bytes / BYTES_PER_STEP
    }
}

impl Value {
    /// The segments with a `/` between each two: a plain string if all are known.
    pub fn from_segments(segments: Vec<Segment>, builder: Option<(Arc<UnitId>, String)>) -> Self {
        let Some(gap) = segments.iter().find_map(|segment| segment.as_ref().err()) else {
            let texts: Vec<Arc<str>> = segments.into_iter().flatten().collect();
            return texts.join("/").into();
        };
        let why = gap.why.clone();
        Self::Partial(Arc::new(PartialText {
            segments,
            why,
            builder,
        }))
    }

    /// The unit and address of the resource whose ID or name this is, where that is not all known.
    pub fn builder(&self) -> Option<(Arc<UnitId>, String)> {
        match self {
            Self::Partial(text) => text.builder.clone(),
            _ => None,
        }
    }

    /// The value as a string that is cut at each `/`. `None` for what is certain to be no string.
    pub fn segments(&self) -> Option<Vec<Segment>> {
        Some(match self {
            Self::Unknown(why) => vec![Err(Gap::any(why))],
            Self::Partial(text) => text.segments.clone(),
            _ => self
                .to_text()
                .ok()?
                .split('/')
                .map(|text| Ok(text.into()))
                .collect(),
        })
    }
}

/// Joins strings of which some are unknown. `None` if all are known, or if nothing could be told of
/// the result.
pub(in crate::eval) fn concatenate(parts: &[Value]) -> Option<Value> {
    /// No ID is longer, and so joining never takes long.
    const MOST_SIZE: usize = 256;
    let size: usize = parts.iter().map(Value::size).sum();
    if size > MOST_SIZE || parts.iter().all(|part| part.known().is_ok()) {
        return None;
    }
    let mut joined: Vec<Segment> = Vec::new();
    for part in parts {
        let mut segments = part.segments()?;
        if let Some(left) = joined.pop() {
            segments[0] = join_segments(left, segments[0].clone());
        }
        joined.extend(segments);
    }
    (joined.len() > 1).then(|| Value::from_segments(joined, None))
}

fn join_segments(left: Segment, right: Segment) -> Segment {
    let (gap, is_name) = match (left, right) {
        (Ok(left), Ok(right)) => return Ok([left, right].concat().into()),
        (Ok(text), Err(gap)) | (Err(gap), Ok(text)) if text.is_empty() => return Err(gap),
        (Ok(_), Err(gap)) | (Err(gap), Ok(_)) => (gap, true),
        (Err(gap), Err(other)) => (gap, other.is_name),
    };
    Err(Gap {
        is_name: is_name && gap.is_name,
        ..Gap::any(&gap.why)
    })
}

/// The functions with which IDs are built and taken apart, for arguments that are not all known.
pub(in crate::eval) fn call(name: &str, arguments: &[Value]) -> Option<Value> {
    let single = |segment: &Segment| Value::from_segments(vec![segment.clone()], None);
    match (name, arguments) {
        ("split", [Value::String(slash), Value::Partial(text)]) if &**slash == "/" => {
            let mut gaps = text
                .segments
                .iter()
                .filter_map(|segment| segment.as_ref().err());
            let kind = super::SequenceKind::List(super::Type::String);
            gaps.all(|gap| gap.is_name)
                .then(|| Value::sequence(kind, text.segments.iter().map(single).collect()))
        }
        ("basename", [Value::Partial(text)]) => {
            let last = text.segments.last()?;
            let is_name = last
                .as_ref()
                .map_or_else(|gap| gap.is_name, |text| !text.is_empty());
            is_name.then(|| single(last))
        }
        ("join", [separator @ Value::String(_), Value::Sequence(items)]) => {
            let parts = items
                .iter()
                .flat_map(|item| [separator.clone(), item.clone()]);
            concatenate(&parts.skip(1).collect::<Vec<_>>())
        }
        ("format", [Value::String(pattern), values @ ..]) => {
            let texts: Vec<&str> = pattern.split("%s").collect();
            if texts.len() != values.len() + 1 || texts.iter().any(|text| text.contains('%')) {
                return None;
            }
            let mut parts = vec![Value::from(texts[0])];
            for (value, &text) in values.iter().zip(&texts[1..]) {
                parts.extend([value.clone(), text.into()]);
            }
            concatenate(&parts)
        }
        _ => None,
    }
}
