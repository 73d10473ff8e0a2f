//! YAML. This is the only module that knows `serde_yaml`, which is no longer maintained.

mod anchors;
mod guards;
mod tags;

use std::{collections::BTreeSet, fmt};

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::{
    Locator, text,
    tree::{self, Builder, Kind, Node, Spelling, Style},
};
use crate::{diagnostic::Diagnostic, syntax::limits};

const MERGE_KEY: &str = "<<";

/// Parses one document and applies its `<<` keys. Faults that leave the rest readable go to
/// `problems`.
pub fn parse<'a>(
    locator: &Locator<'a>,
    problems: &mut Vec<Diagnostic>,
) -> Result<Node<'a>, Diagnostic> {
    let (mut root, _) = parse_as_written(locator, limits::EXPANDED_YAML_BYTES)?;
    root.drop_repeated_keys(locator, problems);
    merge(&mut root, locator, problems);
    Ok(root)
}

/// The one document that is not empty, with its repeated and `<<` keys, and the number of
/// documents.
pub fn parse_as_written<'a>(
    locator: &Locator<'a>,
    expanded_bytes: usize,
) -> Result<(Node<'a>, usize), Diagnostic> {
    let text = text::checked(locator)?;
    screen(text, locator)?;
    let builder = Builder::new(text, &|_, _| true, Some(expanded_bytes));
    let mut documents = serde_yaml::Deserializer::from_str(text).map(|document| {
        builder
            .root(0)
            .deserialize(document)
            .map_err(|error| explain(&error, locator))
    });
    let mut root = documents.next().transpose()?.unwrap_or(Node {
        key: "".into(),
        offset: 0,
        kind: Kind::Null,
    });
    let mut count = 1;
    for document in documents {
        count += 1;
        let document = document?;
        if !document.is_null() {
            return Err(Diagnostic::new(
                &locator.place(second_document(text)),
                "a second YAML document starts here",
            )
            .help("remove the `---`, and merge the two into one"));
        }
    }
    tags::apply(&mut root, text);
    if (has_number(&root)
        || ["True", "TRUE", "False", "FALSE"]
            .iter()
            .any(|word| text.contains(word)))
        && let Some(document) = serde_yaml::Deserializer::from_str(text).next()
    {
        Respell(&mut root)
            .deserialize(document)
            .map_err(|error| explain(&error, locator))?;
    }
    Ok((root, count))
}

/// Parses an edited copy of a file, to learn from the parser what it does not tell. The caller sees
/// to it that the aliases are within the limit.
fn first_document(text: &str) -> Option<Node<'_>> {
    let document = serde_yaml::Deserializer::from_str(text).next()?;
    Builder::new(text, &|_, _| true, None)
        .root(0)
        .deserialize(document)
        .ok()
}

/// Refuses what the parser must not be given, or would explain badly.
fn screen(text: &str, locator: &Locator<'_>) -> Result<(), Diagnostic> {
    let later = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).map(|end| end + 1);
    let mut starts = [0].into_iter().chain(later);
    if let Some(offset) = starts.find(|&start| text::is_conflict_marker(&text.as_bytes()[start..]))
    {
        return Err(super::merge_conflict(&locator.place(offset)));
    }
    if let Some(offset) = guards::too_many_brackets(text) {
        return Err(super::too_deep(&locator.place(offset)));
    }
    if let Some(offset) = guards::too_many_entries(text) {
        let cause = format!(
            "the YAML is past the limit of {} keys and items",
            limits::YAML_ENTRIES
        );
        return Err(Diagnostic::new(&locator.place(offset), cause)
            .help("check that it is the right file, or split the unit"));
    }
    if let Some((name, first, second)) = anchors::repeated(text) {
        return Err(Diagnostic::new(
            &locator.place(second),
            format!("the anchor `&{name}` is repeated"),
        )
        .help(format_args!(
            "rename this or the one at {}",
            locator.place(first)
        )));
    }
    Ok(())
}

fn second_document(text: &str) -> usize {
    let content = text::lines(text)
        .filter(|(_, line)| !line.trim().is_empty() && !line.trim().starts_with(['#', '%']));
    content
        .skip(1)
        .find(|(_, line)| line.starts_with("---") || line.starts_with("..."))
        .map_or(0, |(offset, _)| offset)
}

fn explain(error: &serde_yaml::Error, locator: &Locator<'_>) -> Diagnostic {
    let place = error.location().map_or_else(
        || locator.at(1, 1),
        |at| locator.place(at.index().min(locator.bytes().len())),
    );
    let said = error.to_string();
    if said.contains(tree::TOO_DEEP) {
        return super::too_deep(&place);
    }
    if said.contains(tree::TOO_LARGE) {
        let limit = limits::EXPANDED_YAML_BYTES >> 20;
        return Diagnostic::new(
            &place,
            format!("with its aliases written out, the YAML is past the limit of {limit} MiB"),
        )
        .help("use fewer or smaller aliases");
    }
    // For these two, only the parser's words say where the fault starts.
    if let Some(offset) = said
        .strip_prefix("control characters are not allowed at position ")
        .and_then(|at| at.parse().ok())
    {
        return Diagnostic::new(
            &locator.place(offset),
            "YAML does not allow this control character",
        )
        .help("remove it");
    }
    if let Some(offset) = unclosed_string(&said, locator.bytes()) {
        return Diagnostic::new(&locator.place(offset), "this string is never closed")
            .help("close it");
    }
    let line = &locator.bytes()[locator.line_start(place.line)..];
    if line
        .iter()
        .take_while(|byte| matches!(byte, b' ' | b'\t'))
        .any(|&byte| byte == b'\t')
    {
        return Diagnostic::new(
            &place,
            "this line is indented with a tab, which YAML forbids",
        )
        .help("indent with spaces");
    }
    let said = said.replacen(
        &format!(" at line {} column {}", place.line, place.column),
        "",
        1,
    );
    let problem = Diagnostic::new(&place, format!("invalid YAML: {said}"));
    let remedy = false_space(locator, locator.line_start(place.line + 1));
    problem.help(remedy.as_deref().unwrap_or(
        "check the indentation and the brackets, and quote values that hold punctuation",
    ))
}

/// The remedy for the last character before `end` that only looks like a space. Text that is pasted
/// from a web page or a chat brings these along.
pub fn false_space(locator: &Locator<'_>, end: usize) -> Option<String> {
    let text = str::from_utf8(locator.bytes().get(..end)?).ok()?;
    let (at, space) = text
        .char_indices()
        .rfind(|(_, c)| !c.is_ascii() && c.is_whitespace())?;
    Some(format!(
        "{} holds U+{:04X}, which only looks like a space; type a real one",
        locator.place(at),
        u32::from(space)
    ))
}

/// Where the string starts. The parser counts more characters as line ends than editors do.
fn unclosed_string(said: &str, bytes: &[u8]) -> Option<usize> {
    let (_, start) = said
        .strip_prefix("found unexpected end")?
        .split_once("quoted scalar at line ")?;
    let (line, column) = start.split_once(" column ")?;
    let index = |number: &str| number.parse::<usize>().ok()?.checked_sub(1);
    let text = str::from_utf8(bytes).ok()?;
    let ends = text
        .match_indices(guards::is_break)
        .filter(|(at, _)| !text[*at..].starts_with("\r\n"));
    let start = [0]
        .into_iter()
        .chain(ends.map(|(at, end)| at + end.len()))
        .nth(index(line)?)?;
    Some(start + text[start..].char_indices().nth(index(column)?)?.0)
}

/// Applies `<<`, innermost first so that chains work. A mapping's own keys win, then the earlier
/// merged ones.
fn merge(node: &mut Node<'_>, locator: &Locator<'_>, problems: &mut Vec<Diagnostic>) {
    if let Kind::Map(children) | Kind::List(children) = &mut node.kind {
        for child in children {
            merge(child, locator, problems);
        }
    }
    let Kind::Map(entries) = &mut node.kind else {
        return;
    };
    let is_merge = |entry: &Node<'_>| {
        entry.key == MERGE_KEY && locator.bytes().get(entry.offset) == Some(&b'<')
    };
    let Some(index) = entries.iter().position(is_merge) else {
        return;
    };
    let merged = entries.remove(index);
    let offset = merged.offset;
    let mut keys: BTreeSet<_> = entries.iter().map(|entry| entry.key.clone()).collect();
    for source in if let Kind::List(sources) = merged.kind {
        sources
    } else {
        vec![merged]
    } {
        match source.kind {
            Kind::Map(more) => entries.extend(
                more.into_iter()
                    .filter(|entry| keys.insert(entry.key.clone())),
            ),
            _ => problems.push(
                Diagnostic::new(
                    &locator.place(offset),
                    "`<<` takes a mapping or a list of mappings",
                )
                .help("write `<<: *anchor`"),
            ),
        }
    }
}

fn has_number(node: &Node<'_>) -> bool {
    match &node.kind {
        Kind::Map(children) | Kind::List(children) => children.iter().any(has_number),
        Kind::Scalar(_, style) => *style == Style::Number,
        Kind::Null => false,
    }
}

/// A second pass that restores spellings such as `1.10`: the parser gives one only when asked for a
/// string, and asking is safe only where the first pass found a scalar.
struct Respell<'n, 'a>(&'n mut Node<'a>);

impl<'a> DeserializeSeed<'a> for Respell<'_, 'a> {
    type Value = ();

    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Result<(), D::Error> {
        match &mut self.0.kind {
            Kind::Scalar(text, _) => Spelling
                .deserialize(deserializer)
                .map(|spelling| *text = spelling),
            Kind::Null => deserializer.deserialize_ignored_any(IgnoredAny).map(drop),
            Kind::List(_) | Kind::Map(_) => deserializer.deserialize_any(self),
        }
    }
}

impl<'a> Visitor<'a> for Respell<'_, 'a> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the same document again")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut access: A) -> Result<(), A::Error> {
        let Kind::List(items) = &mut self.0.kind else {
            return Ok(());
        };
        items
            .iter_mut()
            .try_for_each(|item| access.next_element_seed(Respell(item)).map(drop))
    }

    fn visit_map<A: MapAccess<'a>>(self, mut access: A) -> Result<(), A::Error> {
        let Kind::Map(entries) = &mut self.0.kind else {
            return Ok(());
        };
        entries
            .iter_mut()
            .try_for_each(|entry| access.next_entry_seed(Spelling, Respell(entry)).map(drop))
    }
}
