//! One tree for JSON and YAML. Unlike their own value types it keeps positions, spellings and
//! repeated keys.

use std::{
    borrow::Cow,
    cell::{Cell, OnceCell},
    collections::BTreeMap,
    fmt,
};

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::Locator;
use crate::{diagnostic::Diagnostic, syntax::limits};

pub(super) const TOO_DEEP: &str = "recursion limit exceeded";
pub(super) const TOO_LARGE: &str = "repetition limit exceeded";

#[derive(Debug)]
pub struct Node<'a> {
    /// Empty for the root and for the items of a list.
    pub key: Cow<'a, str>,
    /// Where the key is, or the nearest position known.
    pub offset: usize,
    pub kind: Kind<'a>,
}

#[derive(Debug)]
pub enum Kind<'a> {
    Null,
    Scalar(Cow<'a, str>, Style),
    List(Vec<Node<'a>>),
    Map(Vec<Node<'a>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Bool,
    Number,
    /// YAML text without quotes, where `yes` may mean true.
    Plain,
    Quoted,
}

impl<'a> Node<'a> {
    /// The value of a key, in any letter case.
    pub fn get(&self, key: &str) -> Option<&Node<'a>> {
        self.entries()
            .iter()
            .find(|entry| entry.key.eq_ignore_ascii_case(key))
    }

    pub fn entries(&self) -> &[Node<'a>] {
        if let Kind::Map(entries) = &self.kind {
            entries
        } else {
            &[]
        }
    }

    /// The value of a string; not of a number or a boolean.
    pub fn text(&self) -> Option<&str> {
        if let Kind::Scalar(text, Style::Plain | Style::Quoted) = &self.kind {
            Some(text)
        } else {
            None
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.kind, Kind::Null)
    }

    /// Reports and removes every key that its mapping already has, at any depth.
    pub fn drop_repeated_keys(&mut self, locator: &Locator<'_>, problems: &mut Vec<Diagnostic>) {
        if let Kind::Map(entries) = &mut self.kind
            && !super::are_few_and_distinct(entries, |a, b| a.key == b.key)
        {
            let mut seen = BTreeMap::new();
            entries.retain(|entry| {
                let Some(&first) = seen.get(&entry.key) else {
                    seen.insert(entry.key.clone(), entry.offset);
                    return true;
                };
                problems.push(
                    Diagnostic::new(
                        &locator.place(entry.offset),
                        format!("the key `{}` is repeated", entry.key),
                    )
                    .help(format_args!(
                        "merge it with the one at {}",
                        locator.place(first)
                    )),
                );
                false
            });
        }
        if let Kind::Map(children) | Kind::List(children) = &mut self.kind {
            for child in children {
                child.drop_repeated_keys(locator, problems);
            }
        }
    }
}

/// Whether to build a key, given how many mappings are around its own.
pub(super) type Keep<'k> = &'k dyn Fn(usize, &str) -> bool;

/// What all the nodes of one parse share.
pub(super) struct Builder<'k, 'a> {
    text: &'a str,
    keep: Keep<'k>,
    budget: Option<Cell<usize>>,
    longest_digits: OnceCell<usize>,
}

impl<'k, 'a> Builder<'k, 'a> {
    /// Builds only the keys that `keep` accepts, and no more than `budget` bytes of tree.
    pub fn new(text: &'a str, keep: Keep<'k>, budget: Option<usize>) -> Self {
        Self {
            text,
            keep,
            budget: budget.map(Cell::new),
            longest_digits: OnceCell::new(),
        }
    }

    pub fn root(&self, offset: usize) -> Seed<'_, 'a> {
        Seed {
            builder: self,
            offset,
            depth: 0,
            mappings: 0,
        }
    }

    /// The parsers lend out slices of the input, so a slice's address gives its position.
    fn offset_of(&self, slice: &str) -> Option<usize> {
        slice
            .as_ptr()
            .addr()
            .checked_sub(self.text.as_ptr().addr())
            .filter(|&offset| offset <= self.text.len())
    }

    /// The position of a slice, or of the quote before it.
    fn start_of(&self, slice: &str) -> Option<usize> {
        let offset = self.offset_of(slice)?;
        Some(offset - usize::from(self.text.get(..offset)?.ends_with(['"', '\''])))
    }

    fn spend<E: de::Error>(&self, bytes: usize) -> Result<(), E> {
        let Some(budget) = &self.budget else {
            return Ok(());
        };
        budget.set(
            budget
                .get()
                .checked_sub(bytes + limits::NODE_BYTES)
                .ok_or_else(|| E::custom(TOO_LARGE))?,
        );
        Ok(())
    }

    /// The parser hides how long a number's spelling is, so each one is charged for the longest
    /// that it could be.
    fn spend_on_number<E: de::Error>(&self) -> Result<(), E> {
        let longest = || {
            self.text
                .as_bytes()
                .split(|byte| !byte.is_ascii_digit())
                .map(<[u8]>::len)
                .max()
                .unwrap_or(0)
        };
        if self.budget.is_some() {
            self.spend(*self.longest_digits.get_or_init(longest))
        } else {
            Ok(())
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Seed<'b, 'a> {
    builder: &'b Builder<'b, 'a>,
    offset: usize,
    depth: usize,
    mappings: usize,
}

impl<'a> Seed<'_, 'a> {
    fn node<E: de::Error>(self, kind: Kind<'a>) -> Result<Node<'a>, E> {
        self.builder.spend(if let Kind::Scalar(text, _) = &kind {
            text.len()
        } else {
            0
        })?;
        Ok(Node {
            key: Cow::Borrowed(""),
            offset: self.offset,
            kind,
        })
    }

    fn number<E: de::Error>(self, number: impl ToString + Copy) -> Result<Node<'a>, E> {
        self.builder.spend_on_number()?;
        self.node(Kind::Scalar(number.to_string().into(), Style::Number))
    }

    fn child<E: de::Error>(self) -> Result<Self, E> {
        if self.depth >= limits::DEPTH {
            Err(E::custom(TOO_DEEP))
        } else {
            Ok(Self {
                depth: self.depth + 1,
                ..self
            })
        }
    }
}

impl<'a> DeserializeSeed<'a> for Seed<'_, 'a> {
    type Value = Node<'a>;

    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Result<Node<'a>, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'a> Visitor<'a> for Seed<'_, 'a> {
    type Value = Node<'a>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Node<'a>, E> {
        self.node(Kind::Null)
    }

    fn visit_none<E: de::Error>(self) -> Result<Node<'a>, E> {
        self.node(Kind::Null)
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Node<'a>, E> {
        self.node(Kind::Scalar(
            if value { "true" } else { "false" }.into(),
            Style::Bool,
        ))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Node<'a>, E> {
        self.number(value)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Node<'a>, E> {
        self.number(value)
    }

    fn visit_i128<E: de::Error>(self, value: i128) -> Result<Node<'a>, E> {
        self.number(value)
    }

    fn visit_u128<E: de::Error>(self, value: u128) -> Result<Node<'a>, E> {
        self.number(value)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Node<'a>, E> {
        self.number(value)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Node<'a>, E> {
        self.node(Kind::Scalar(text.to_owned().into(), Style::Quoted))
    }

    fn visit_borrowed_str<E: de::Error>(self, text: &'a str) -> Result<Node<'a>, E> {
        let before = self
            .builder
            .offset_of(text)
            .and_then(|offset| self.builder.text.get(..offset));
        let plain = before.is_some_and(|before| !before.ends_with(['"', '\'']));
        let offset = self.builder.start_of(text).unwrap_or(self.offset);
        Self { offset, ..self }.node(Kind::Scalar(
            text.into(),
            if plain { Style::Plain } else { Style::Quoted },
        ))
    }

    fn visit_enum<A: de::EnumAccess<'a>>(self, _: A) -> Result<Node<'a>, A::Error> {
        Err(de::Error::custom(
            "a value starts with `!`, which makes it a tag",
        ))
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut access: A) -> Result<Node<'a>, A::Error> {
        let child = self.child()?;
        let mut items = Vec::new();
        while let Some(item) = access.next_element_seed(child)? {
            items.push(item);
        }
        self.node(Kind::List(items))
    }

    fn visit_map<A: MapAccess<'a>>(self, mut access: A) -> Result<Node<'a>, A::Error> {
        let child = Self {
            mappings: self.mappings + 1,
            ..self.child()?
        };
        let mut entries: Vec<Node<'a>> = Vec::new();
        while let Some(key) = access.next_key_seed(Spelling)? {
            if !(self.builder.keep)(self.mappings, &key) {
                access.next_value::<IgnoredAny>()?;
                continue;
            }
            self.builder.spend(key.len())?;
            let offset = self.builder.start_of(&key).unwrap_or(self.offset);
            let kind = access.next_value_seed(Self { offset, ..child })?.kind;
            entries.push(Node { key, offset, kind });
        }
        let offset = entries.first().map_or(self.offset, |first| first.offset);
        Self { offset, ..self }.node(Kind::Map(entries))
    }
}

/// Reads a scalar as it is written, whatever it looks like.
pub(super) struct Spelling;

impl<'a> DeserializeSeed<'a> for Spelling {
    type Value = Cow<'a, str>;

    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl<'a> Visitor<'a> for Spelling {
    type Value = Cow<'a, str>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key that is text")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        Ok(text.to_owned().into())
    }

    fn visit_borrowed_str<E: de::Error>(self, text: &'a str) -> Result<Self::Value, E> {
        Ok(text.into())
    }
}
