//! The values that hold others.

use std::{ops::Deref, sync::Arc};

use super::{Answer, BYTES_PER_STEP, Reason, SequenceKind, Type, Value, normalised};

/// A tuple, a list or a set. It derefs to its elements, of which a set's are in Terraform's order.
#[derive(Debug, PartialEq)]
pub struct Sequence {
    kind: SequenceKind,
    items: Vec<Value>,
    pub(in crate::eval) summary: Summary,
}

/// An object or a map.
#[derive(Debug, PartialEq)]
pub struct Mapping {
    /// The type of a map's elements.
    element: Option<Type>,
    /// In the order of their keys.
    entries: Vec<(Arc<str>, Value)>,
    rest: Option<Reason>,
    pub(in crate::eval) summary: Summary,
}

/// What is known of a collection as a whole, kept so that no question has to walk shared parts.
#[derive(Debug, PartialEq)]
pub(in crate::eval) struct Summary {
    pub size: usize,
    pub depth: usize,
    pub unknown: Option<Reason>,
    /// Whether it has only the types that JSON gives: no list, set, map or typed null.
    pub is_plain: bool,
}

impl Summary {
    fn of<'a>(values: impl Iterator<Item = &'a Value>) -> Self {
        let (mut size, mut depth, mut unknown) = (1_usize, 1, None);
        let mut is_plain = true;
        for value in values {
            is_plain &= value.is_plain();
            size = size.saturating_add(value.size());
            depth = depth.max(value.depth() + 1);
            unknown = unknown.or(value.first_unknown());
        }
        let unknown = unknown.cloned();
        Self {
            size,
            depth,
            unknown,
            is_plain,
        }
    }
}

impl Value {
    pub fn tuple(items: impl IntoIterator<Item = Self>) -> Self {
        Self::sequence(SequenceKind::Tuple, items.into_iter().collect())
    }

    /// A `list(string)`.
    pub fn strings<T: Into<Arc<str>>>(texts: impl IntoIterator<Item = T>) -> Self {
        let items = texts.into_iter().map(|text| text.into().into());
        Self::sequence(SequenceKind::List(Type::String), items.collect())
    }

    /// An object. Of two entries with one key, the later is kept.
    pub fn object<K: Into<Arc<str>>>(entries: impl IntoIterator<Item = (K, Self)>) -> Self {
        Self::open_object(entries, None)
    }

    /// An object that, if `rest` says why, may have other entries too.
    pub fn open_object<K: Into<Arc<str>>>(
        entries: impl IntoIterator<Item = (K, Self)>,
        rest: Option<Reason>,
    ) -> Self {
        let entries = entries
            .into_iter()
            .map(|(key, value)| (normalised(key.into()), value));
        Self::mapping(None, entries.collect(), rest)
    }

    /// The items must be of the kind's type, and a set's in its order.
    pub(in crate::eval) fn sequence(kind: SequenceKind, items: Vec<Self>) -> Self {
        let mut summary = Summary::of(items.iter());
        summary.is_plain &= kind == SequenceKind::Tuple;
        Self::Sequence(Arc::new(Sequence {
            kind,
            items,
            summary,
        }))
    }

    pub(in crate::eval) fn mapping(
        element: Option<Type>,
        mut entries: Vec<(Arc<str>, Self)>,
        rest: Option<Reason>,
    ) -> Self {
        entries.reverse();
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        entries.dedup_by(|a, b| a.0 == b.0);
        let mut summary = Summary::of(entries.iter().map(|(_, value)| value));
        let key_bytes: usize = entries.iter().map(|(key, _)| key.len()).sum();
        summary.size = summary.size.saturating_add(key_bytes / BYTES_PER_STEP);
        summary.is_plain &= element.is_none();
        summary.unknown = rest.clone().or(summary.unknown);
        Self::Mapping(Arc::new(Mapping {
            element,
            entries,
            rest,
            summary,
        }))
    }
}

impl Sequence {
    pub fn kind(&self) -> &SequenceKind {
        &self.kind
    }

    /// The type of the elements of a list or a set. A tuple has none.
    pub fn element(&self) -> Option<&Type> {
        match &self.kind {
            SequenceKind::List(element) | SequenceKind::Set(element) => Some(element),
            SequenceKind::Tuple => None,
        }
    }

    pub fn is_set(&self) -> bool {
        matches!(self.kind, SequenceKind::Set(_))
    }
}

impl Deref for Sequence {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.items
    }
}

impl Mapping {
    /// The value of a key; `None` only if it is certain that there is no such key.
    pub fn get(&self, key: &str) -> Option<Value> {
        match self.entries.binary_search_by(|entry| (*entry.0).cmp(key)) {
            Ok(at) => Some(self.entries[at].1.clone()),
            Err(_) => self.rest.clone().map(Value::Unknown),
        }
    }

    /// All the entries, in the order of their keys, unless there may be others.
    pub fn entries(&self) -> Answer<&[(Arc<str>, Value)]> {
        self.rest().map_or(Ok(&self.entries), |why| Err(why.into()))
    }

    /// The entries that are certain to be there, though their values may be unknown.
    pub fn known_entries(&self) -> &[(Arc<str>, Value)] {
        &self.entries
    }

    /// Why there may be other entries.
    pub fn rest(&self) -> Option<&Reason> {
        self.rest.as_ref()
    }

    /// The type of a map's elements. An object has none.
    pub fn element(&self) -> Option<&Type> {
        self.element.as_ref()
    }
}

/// The entries of an object that is being put together, where later ones replace earlier ones.
#[derive(Default)]
pub(in crate::eval) struct Overlay {
    entries: Vec<(Arc<str>, Value)>,
    /// How many of the entries something unknown may have replaced, and why it is unknown.
    covered: Option<(usize, Reason)>,
}

impl Overlay {
    pub fn set(&mut self, key: Arc<str>, value: Value) {
        self.entries.push((key, value));
    }

    /// Takes in entries of which nothing is known.
    pub fn cover(&mut self, why: &Reason) {
        self.covered = Some((self.entries.len(), why.clone()));
    }

    pub fn finish(mut self, element: Option<Type>) -> Value {
        if let Some((count, why)) = &self.covered {
            for (_, value) in &mut self.entries[..*count] {
                *value = Value::Unknown(why.clone());
            }
        }
        Value::mapping(element, self.entries, self.covered.map(|(_, why)| why))
    }
}
