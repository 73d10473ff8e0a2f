//! Walks JSON that is known to be well formed, one part at a time, so that no shape of it takes
//! memory.

use std::fmt;

use serde::{
    Deserialize, Deserializer,
    de::{self, MapAccess, SeqAccess, Visitor},
};
use serde_json::value::RawValue;

use crate::{
    diagnostic::Diagnostic,
    syntax::{Locator, json, text},
};

/// Bytes in an address, a name or an ID. Real ones have a few hundred at most.
pub const LONGEST_TEXT: usize = 4096;

/// A part that is not what Terraform writes there, or the visitor's own reason to stop at it.
pub type Parsed<'a, T = ()> = Result<T, &'a RawValue>;

/// Reads a file that must be one JSON object. `what` is `a plan` or `state`.
pub fn document<'a, T: Deserialize<'a>>(
    locator: &Locator<'a>,
    what: &str,
    remedy: &str,
) -> Result<T, Diagnostic> {
    let refuse = |cause: &str| Err(Diagnostic::new(&locator.at(1, 1), cause).help(remedy));
    let text = json::checked(locator)?;
    if text.trim().is_empty() {
        return refuse("the input is empty");
    }
    if !text.trim_start().starts_with('{') {
        return refuse(&format!("this is not {what} in JSON"));
    }
    let mut parser = serde_json::Deserializer::from_str(text);
    let document =
        T::deserialize(&mut parser).map_err(|error| json::explain(&error, locator, 0))?;
    if parser.end().is_err() {
        return refuse(
            "more follows the first JSON document, as in a log or in several units' output",
        );
    }
    Ok(document)
}

/// A diagnostic at a part of the locator's text.
pub fn fault(locator: &Locator<'_>, part: &RawValue, cause: &str) -> Diagnostic {
    let start = locator.bytes().as_ptr().addr();
    let offset = part.get().as_ptr().addr().saturating_sub(start);
    let problem = Diagnostic::new(&locator.place(offset), cause);
    match intact(part) {
        Ok(_) => problem,
        Err(_) => problem
            .note("it is not valid Unicode")
            .help(text::SAVE_AS_UNICODE),
    }
}

/// Refuses a part in which bytes were replaced when it was read, since it would name another
/// resource.
pub fn intact(part: &RawValue) -> Parsed<'_, &RawValue> {
    if part.get().contains(text::DAMAGE) {
        Err(part)
    } else {
        Ok(part)
    }
}

pub fn parse<'a, T: Deserialize<'a>>(part: &'a RawValue) -> Parsed<'a, T> {
    serde_json::from_str(part.get()).map_err(|_| part)
}

/// Parses a part that is short in any real file.
pub fn short<'a, T: Deserialize<'a>>(part: &'a RawValue) -> Parsed<'a, T> {
    if part.get().len() > LONGEST_TEXT {
        return Err(part);
    }
    parse(intact(part)?)
}

/// Visits each item of a list, with an empty key, or each entry of an object.
pub fn each<'a>(
    whole: &'a RawValue,
    visit: impl FnMut(&str, &'a RawValue) -> Parsed<'a>,
) -> Parsed<'a> {
    let mut stopped_at = whole;
    let parts = PartsVisitor {
        visit,
        stopped_at: &mut stopped_at,
    };
    let walked = serde_json::Deserializer::from_str(whole.get()).deserialize_any(parts);
    walked.map_err(|_| stopped_at)
}

/// Visits each item of a list that may be absent.
pub fn items<'a>(
    list: Option<&'a RawValue>,
    mut visit: impl FnMut(&'a RawValue) -> Parsed<'a>,
) -> Parsed<'a> {
    match list {
        None => Ok(()),
        Some(list) if list.get().starts_with('[') => each(list, |_, item| visit(item)),
        Some(other) => Err(other),
    }
}

/// Whether a part is `true` or holds one, as Terraform's marks do for what is sensitive or unknown.
pub fn holds_true(part: &RawValue) -> bool {
    if !part.get().starts_with(['[', '{']) {
        return part.get() == "true";
    }
    each(part, |_, inner| {
        if holds_true(inner) {
            Err(inner)
        } else {
            Ok(())
        }
    })
    .is_err()
}

struct PartsVisitor<'s, 'a, F> {
    visit: F,
    stopped_at: &'s mut &'a RawValue,
}

impl<'a, F: FnMut(&str, &'a RawValue) -> Parsed<'a>> PartsVisitor<'_, 'a, F> {
    fn part<E: de::Error>(&mut self, key: &str, part: &'a RawValue) -> Result<(), E> {
        (self.visit)(key, part).map_err(|part| {
            *self.stopped_at = part;
            E::custom("stopped")
        })
    }
}

impl<'a, F: FnMut(&str, &'a RawValue) -> Parsed<'a>> Visitor<'a> for PartsVisitor<'_, 'a, F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list or an object")
    }

    fn visit_seq<A: SeqAccess<'a>>(mut self, mut list: A) -> Result<(), A::Error> {
        while let Some(item) = list.next_element()? {
            self.part("", item)?;
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut object: A) -> Result<(), A::Error> {
        while let Some((key, value)) = object.next_entry::<String, _>()? {
            self.part(&key, value)?;
        }
        Ok(())
    }
}
