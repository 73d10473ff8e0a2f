//! From a tree to typed settings. A type that implements [`Decode`] is both a parser and a JSON
//! Schema, so the two cannot drift apart. Unlike serde, decoding goes on after a fault and reports
//! them all.

use std::{collections::BTreeMap, sync::Arc};

use litemap::LiteMap;
use schemars::{Schema, json_schema};

use super::{
    Locator,
    tree::{Kind, Node, Style},
};
use crate::diagnostic::{Diagnostic, Located, Place};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// Types are exact.
    Json,
    /// Any scalar is text as spelled, `yes` is a boolean, and nothing is an empty mapping.
    Yaml,
}

pub trait Decode: Sized {
    /// `None` only after a problem was reported.
    fn decode(node: &Node<'_>, decoder: &mut Decoder<'_>) -> Option<Self>;

    fn schema(dialect: Dialect) -> Schema;

    /// The value of a key that is left out, if it may be.
    fn absent() -> Option<Self> {
        None
    }
}

pub struct Decoder<'a> {
    pub locator: &'a Locator<'a>,
    pub dialect: Dialect,
    pub problems: &'a mut Vec<Diagnostic>,
}

impl Decoder<'_> {
    pub fn place(&self, node: &Node<'_>) -> Place {
        self.locator.place(node.offset)
    }

    pub fn refuse<T>(
        &mut self,
        node: &Node<'_>,
        cause: impl AsRef<str>,
        remedy: &str,
    ) -> Option<T> {
        self.problems
            .push(Diagnostic::new(&self.place(node), cause).help(remedy));
        None
    }

    pub fn mismatch<T>(&mut self, node: &Node<'_>, expected: &str, remedy: &str) -> Option<T> {
        let found = match &node.kind {
            Kind::Null => "empty".to_owned(),
            Kind::Scalar(text, _) => format!("`{}`", text.chars().take(80).collect::<String>()),
            Kind::List(_) => "a list".to_owned(),
            Kind::Map(_) => "a mapping".to_owned(),
        };
        let subject = if node.key.is_empty() {
            "this".to_owned()
        } else {
            format!("`{}`", node.key)
        };
        self.refuse(
            node,
            format!("{subject} must be {expected}, but is {found}"),
            remedy,
        )
    }

    pub fn entries<'n, 't>(&mut self, node: &'n Node<'t>) -> Option<&'n [Node<'t>]> {
        match (&node.kind, self.dialect) {
            (Kind::Map(_), _) | (Kind::Null, Dialect::Yaml) => Some(node.entries()),
            (_, Dialect::Json) => self.mismatch(node, "an object", "write `{ \"key\": value }`"),
            (_, Dialect::Yaml) => self.mismatch(
                node,
                "a mapping",
                "write `key: value` lines, indented below it",
            ),
        }
    }

    pub fn unknown_key<'k>(&mut self, entry: &Node<'_>, known: impl IntoIterator<Item = &'k str>) {
        let problem = Diagnostic::new(&self.place(entry), format!("unknown key `{}`", entry.key));
        self.problems.push(problem.known("keys", &entry.key, known));
    }

    /// Decodes one key of `parent`. A faulty optional one counts as absent, so that its siblings
    /// are still checked.
    pub fn field<T: Decode>(&mut self, parent: &Node<'_>, key: &str) -> Option<T> {
        match parent.entries().iter().find(|entry| entry.key == key) {
            Some(entry) => T::decode(entry, self).or_else(T::absent),
            None => T::absent()
                .or_else(|| self.refuse(parent, format!("the key `{key}` is missing"), "add it")),
        }
    }
}

/// The schema of a mapping.
pub fn mapping(dialect: Dialect, mut schema: Schema) -> Schema {
    let kind = if dialect == Dialect::Yaml {
        serde_json::json!(["object", "null"])
    } else {
        "object".into()
    };
    schema.insert("type".to_owned(), kind);
    schema
}

pub fn described(mut schema: Schema, description: &str) -> Schema {
    schema.insert("description".to_owned(), description.trim().into());
    schema
}

/// Declares a mapping with fixed keys: the struct, its parser, and its schema with the doc comments
/// as descriptions.
macro_rules! record {
    (
        $(#[doc = $doc:literal])*
        $(#[derive($($derive:path),*)])?
        $visibility:vis struct $name:ident $(ignoring $prefix:literal)? {
            $($(#[doc = $field_doc:literal])+ $field:ident $(as $key:literal)?: $type:ty,)*
        }
    ) => {
        $(#[doc = $doc])*
        $(#[derive($($derive),*)])?
        $visibility struct $name {
            $($(#[doc = $field_doc])+ pub $field: $type,)*
        }

        const _: () = {
            use $crate::syntax::{decode::{self, Decode, Decoder, Dialect}, tree::Node};

            const KEYS: &[&str] = &[$([$($key,)? stringify!($field)][0]),*];

            impl Decode for $name {
                fn decode(node: &Node<'_>, decoder: &mut Decoder<'_>) -> Option<Self> {
                    for entry in decoder.entries(node)? {
                        if !KEYS.contains(&&*entry.key) $(&& !entry.key.starts_with($prefix))? {
                            decoder.unknown_key(entry, KEYS.iter().copied());
                        }
                    }
                    let mut keys = KEYS.iter();
                    $(let $field = decoder.field(node, keys.next()?);)*
                    Some(Self { $($field: $field?),* })
                }

                fn schema(dialect: Dialect) -> schemars::Schema {
                    let fields = [$((
                        decode::described(<$type>::schema(dialect), concat!($($field_doc),+)),
                        <$type>::absent().is_none(),
                    )),*];
                    let fields = || KEYS.iter().zip(&fields);
                    let properties: std::collections::BTreeMap<_, _> =
                        fields().map(|(key, (schema, _))| (key, schema)).collect();
                    let required: Vec<_> = fields().filter(|(_, (_, required))| *required).map(|(key, _)| key).collect();
                    let schema = schemars::json_schema!({
                        "properties": properties,
                        $("patternProperties": { concat!("^", $prefix): true },)?
                        "required": required,
                        "additionalProperties": false,
                    });
                    decode::described(decode::mapping(dialect, schema), concat!($($doc),*))
                }

                fn absent() -> Option<Self> {
                    Some(Self { $($field: <$type>::absent()?),* })
                }
            }
        };
    };
}
pub(crate) use record;

impl Decode for String {
    fn decode(node: &Node<'_>, decoder: &mut Decoder<'_>) -> Option<Self> {
        match (&node.kind, decoder.dialect) {
            (Kind::Scalar(text, Style::Quoted), _) | (Kind::Scalar(text, _), Dialect::Yaml) => {
                Some(text.to_string())
            }
            _ => decoder.mismatch(node, "text", "give one value, in quotes"),
        }
    }

    fn schema(dialect: Dialect) -> Schema {
        match dialect {
            Dialect::Json => json_schema!({ "type": "string" }),
            Dialect::Yaml => json_schema!({ "type": ["string", "number", "boolean"] }),
        }
    }
}

impl Decode for bool {
    fn decode(node: &Node<'_>, decoder: &mut Decoder<'_>) -> Option<Self> {
        let value = match (&node.kind, decoder.dialect) {
            (Kind::Scalar(text, Style::Bool), _) | (Kind::Scalar(text, _), Dialect::Yaml) => {
                super::boolean(text)
            }
            _ => None,
        };
        value.or_else(|| decoder.mismatch(node, "a boolean", "write true or false, without quotes"))
    }

    fn schema(dialect: Dialect) -> Schema {
        const WORDS: &str =
            "^([Tt][Rr][Uu][Ee]|[Ff][Aa][Ll][Ss][Ee]|[Yy][Ee][Ss]|[Nn][Oo]|[Oo][Nn]|[Oo][Ff][Ff])$";
        match dialect {
            Dialect::Json => json_schema!({ "type": "boolean" }),
            Dialect::Yaml => json_schema!({ "type": ["boolean", "string"], "pattern": WORDS }),
        }
    }
}

impl Decode for std::num::NonZeroUsize {
    fn decode(node: &Node<'_>, decoder: &mut Decoder<'_>) -> Option<Self> {
        let number = if let Kind::Scalar(text, Style::Number) = &node.kind {
            text.parse().ok()
        } else {
            None
        };
        number.or_else(|| {
            decoder.mismatch(
                node,
                "a whole number above 0",
                "write it without quotes, as in 500",
            )
        })
    }

    fn schema(_: Dialect) -> Schema {
        json_schema!({ "type": "integer", "minimum": 1 })
    }
}

impl<T: Decode> Decode for Option<T> {
    fn decode(node: &Node<'_>, decoder: &mut Decoder<'_>) -> Option<Self> {
        T::decode(node, decoder).map(Some)
    }

    fn schema(dialect: Dialect) -> Schema {
        T::schema(dialect)
    }

    fn absent() -> Option<Self> {
        Some(None)
    }
}

/// A key that is left out has no place, so a `Located` field is a required one.
impl<T: Decode> Decode for Located<T> {
    fn decode(node: &Node<'_>, decoder: &mut Decoder<'_>) -> Option<Self> {
        Some(Self {
            value: T::decode(node, decoder)?,
            place: decoder.place(node),
        })
    }

    fn schema(dialect: Dialect) -> Schema {
        T::schema(dialect)
    }
}

impl<T: Decode> Decode for Arc<T> {
    fn decode(node: &Node<'_>, decoder: &mut Decoder<'_>) -> Option<Self> {
        T::decode(node, decoder).map(Self::new)
    }

    fn schema(dialect: Dialect) -> Schema {
        T::schema(dialect)
    }
}

impl<T: Decode> Decode for Vec<T> {
    fn decode(node: &Node<'_>, decoder: &mut Decoder<'_>) -> Option<Self> {
        let Kind::List(items) = &node.kind else {
            return decoder.mismatch(node, "a list", "put it in `[ ]`");
        };
        let items: Vec<Option<T>> = items.iter().map(|item| T::decode(item, decoder)).collect();
        items.into_iter().collect()
    }

    fn schema(dialect: Dialect) -> Schema {
        json_schema!({ "type": "array", "items": T::schema(dialect) })
    }
}

impl<T: Decode> Decode for BTreeMap<String, T> {
    fn decode(node: &Node<'_>, decoder: &mut Decoder<'_>) -> Option<Self> {
        Some(pairs(node, decoder)?.collect())
    }

    fn schema(dialect: Dialect) -> Schema {
        mapping(
            dialect,
            json_schema!({ "additionalProperties": T::schema(dialect) }),
        )
    }

    fn absent() -> Option<Self> {
        Some(Self::new())
    }
}

/// For the small maps that every unit of an estate keeps: a B-tree's least node has room for eleven.
impl<T: Decode> Decode for LiteMap<String, T> {
    fn decode(node: &Node<'_>, decoder: &mut Decoder<'_>) -> Option<Self> {
        let mut map = Self::with_capacity(node.entries().len());
        map.extend(pairs(node, decoder)?);
        Some(map)
    }

    fn schema(dialect: Dialect) -> Schema {
        BTreeMap::<String, T>::schema(dialect)
    }

    fn absent() -> Option<Self> {
        Some(Self::new())
    }
}

/// The keys of a mapping with their values, but for the faulty ones.
fn pairs<T: Decode>(
    node: &Node<'_>,
    decoder: &mut Decoder<'_>,
) -> Option<impl Iterator<Item = (String, T)>> {
    let entries = decoder.entries(node)?.iter();
    Some(entries.filter_map(|entry| Some((entry.key.to_string(), T::decode(entry, decoder)?))))
}
