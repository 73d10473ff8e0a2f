//! JSON, with errors that name their cause and never quote a value.

use serde::de::{DeserializeSeed, IgnoredAny};
use serde_json::error::Category;

use super::{
    Locator, text,
    tree::{self, Builder, Node},
};
use crate::report::Diagnostic;

/// Parses a file that holds one value.
pub fn parse<'a>(locator: &Locator<'a>) -> Result<Node<'a>, Diagnostic> {
    let text = text::checked(locator)?;
    let mut parser = serde_json::Deserializer::from_str(text);
    let root = Builder::new(text, |_| true, usize::MAX).root(0).deserialize(&mut parser);
    root.and_then(|root| parser.end().map(|()| root)).map_err(|error| explain(&error, locator, 0))
}

/// Parses values that were appended to each other, building only the keys that `keep` accepts.
pub fn each_document<'a>(
    locator: &Locator<'a>,
    keep: fn(&str) -> bool,
    mut visit: impl FnMut(Node<'a>) -> Result<(), Diagnostic>,
) -> Result<(), Diagnostic> {
    let text = text::checked(locator)?;
    let builder = Builder::new(text, keep, usize::MAX);
    // Appended files bring their byte-order marks along.
    let trim = |rest: &'a str| rest.trim_start_matches([' ', '\t', '\r', '\n', '\u{FEFF}']);
    let mut rest = trim(text);
    if rest.is_empty() {
        return Err(empty(locator));
    }
    while !rest.is_empty() {
        let start = text.len() - rest.len();
        let root = builder.root(start).deserialize(&mut serde_json::Deserializer::from_str(rest));
        visit(root.map_err(|error| explain(&error, locator, start))?)?;
        // Only a stream tells where a value ends, and it takes no seed.
        let mut stream = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        stream.next().transpose().map_err(|error| explain(&error, locator, start))?;
        rest = trim(rest.get(stream.byte_offset()..).unwrap_or_default());
    }
    Ok(())
}

/// Words a parser's error for the document that starts at `start`.
pub fn explain(error: &serde_json::Error, locator: &Locator<'_>, start: usize) -> Diagnostic {
    let bytes = locator.bytes();
    if bytes.trim_ascii().is_empty() {
        return empty(locator);
    }
    let line_start = match error.line() {
        0 | 1 => start,
        line => locator.line_start(locator.place(start).line + line - 1),
    };
    let offset = (line_start + error.column().saturating_sub(1)).min(bytes.len());
    let place = locator.place(offset);
    let said = error.to_string();
    let said = said.split(" at line ").next().unwrap_or_default();
    if said == tree::TOO_DEEP {
        return super::too_deep(&place);
    }
    if text::is_conflict_marker(&bytes[locator.line_start(place.line)..]) {
        return super::merge_conflict(&place);
    }
    let (cause, remedy) = match error.classify() {
        Category::Eof => ("the JSON ends too early", "close what is open; if a program wrote the file, run it again"),
        // The parser's wording would quote the value, which may be a secret.
        Category::Data => ("a key is missing or repeated here, or has the wrong type", "write the file again"),
        _ if matches!(bytes.get(offset), Some(b'/' | b'#')) => ("JSON has no comments", "remove the comment"),
        _ if said == "trailing comma" => ("JSON allows no trailing comma", "remove the comma before this bracket"),
        _ => return Diagnostic::new(&place, format!("invalid JSON: {said}")).help("correct the syntax here"),
    };
    Diagnostic::new(&place, cause).help(remedy)
}

fn empty(locator: &Locator<'_>) -> Diagnostic {
    Diagnostic::new(&locator.at(1, 1), "the file is empty").help("if a program wrote it, check that it succeeded")
}
