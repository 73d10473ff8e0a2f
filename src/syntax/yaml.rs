//! YAML, from a parser's events to a tree.

use std::{borrow::Cow, collections::BTreeSet};

use foldhash::HashMap;
use granit_parser::{ErrorKind, Event, Marker, Options, Parser, ScalarStyle, ScanError, Tag};

use super::{
    Locator, limits, text,
    tree::{Kind, Node, Style},
};
use crate::diagnostic::Diagnostic;

const MERGE_KEY: &str = "<<";

/// Parses one document and applies its `<<` keys. Faults that leave the rest readable go to
/// `problems`.
pub fn parse<'a>(
    locator: &Locator<'a>,
    problems: &mut Vec<Diagnostic>,
) -> Result<Node<'a>, Diagnostic> {
    let mut root = parse_as_written(locator, limits::EXPANDED_YAML_BYTES)?.root;
    root.drop_repeated_keys(locator, problems);
    merge(&mut root, locator, problems);
    Ok(root)
}

/// A file's first document, with its repeated and `<<` keys.
pub struct Document<'a> {
    pub root: Node<'a>,
    /// Whether the file has tags, or further documents that are empty. The tree shows neither.
    pub has_extras: bool,
}

pub fn parse_as_written<'a>(
    locator: &Locator<'a>,
    expanded_bytes: usize,
) -> Result<Document<'a>, Diagnostic> {
    let text = text::checked(locator)?;
    let mut lines = text::lines(text);
    if let Some((offset, _)) = lines.find(|(_, line)| text::is_conflict_marker(line.as_bytes())) {
        return Err(super::merge_conflict(&locator.place(offset)));
    }
    if let Some(offset) = text.find(['\u{85}', '\u{2028}', '\u{2029}']) {
        let cause = "some YAML parsers end the line at this character, and others do not";
        return Err(Diagnostic::new(&locator.place(offset), cause)
            .help("remove it, or write it as an escape in double quotes"));
    }
    let mut builder = Builder {
        locator,
        tokens: Vec::new(),
        bytes_left: expanded_bytes,
    };
    let has_extras = builder.scan(text)?;
    let root = builder.node(&mut 0, 0)?;
    Ok(Document { root, has_extras })
}

/// The parts of a document, in the order of its text.
#[derive(Clone)]
enum Token<'a> {
    Scalar(Cow<'a, str>, Option<Style>),
    List,
    Map,
    End,
    /// The number of the token at which the anchored value starts.
    Alias(usize),
}

struct Builder<'l, 'a> {
    locator: &'l Locator<'a>,
    /// Each with its offset. An alias is expanded by going through its anchor's tokens again.
    tokens: Vec<(Token<'a>, usize)>,
    bytes_left: usize,
}

impl<'a> Builder<'_, 'a> {
    /// Gathers the first document's tokens, and tells whether the file has more than the tree shows.
    fn scan(&mut self, text: &'a str) -> Result<bool, Diagnostic> {
        let mut anchors = HashMap::default();
        let (mut documents, mut document_start, mut has_tags) = (0, 0, false);
        let mut room = self.bytes_left / limits::NODE_BYTES;
        // Block scalars are read as by Terraform, which differs from the standard in these two ways.
        let mut options = Options::default();
        options.block_scalar_eof_without_line_feed = true;
        options.block_scalar_indent_at_least_one = true;
        for event in Parser::new_from_str_with_options(text, options) {
            let (event, span) = event.map_err(|error| explain(&error, self.locator))?;
            let at = offset(&span.start);
            if event
                .tag()
                .is_some_and(|tag| tag.suffix_in_namespace("tag:").is_none())
            {
                let place = self
                    .locator
                    .place(span.tag_start.as_ref().map_or(at, offset));
                let cause = "this value starts with `!`, which makes it a tag";
                return Err(Diagnostic::new(&place, cause).help("put it in quotes"));
            }
            has_tags |= event.tag().is_some();
            anchors.extend(event.anchor_id().map(|anchor| (anchor, self.tokens.len())));
            let token = match event {
                Event::DocumentStart { .. } => {
                    (documents, document_start) = (documents + 1, at);
                    continue;
                }
                Event::Scalar {
                    value, style, tag, ..
                } => {
                    let style = resolve(&value, style, tag.as_deref());
                    Token::Scalar(value, style)
                }
                Event::SequenceStart { .. } => Token::List,
                Event::MappingStart { .. } => Token::Map,
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => Token::End,
                Event::Alias { anchor_id, .. } => {
                    Token::Alias(anchors.get(&anchor_id).copied().unwrap_or(0))
                }
                _ => continue,
            };
            if documents > 1 && !matches!(token, Token::Scalar(_, None)) {
                let place = self.locator.place(document_start);
                return Err(
                    Diagnostic::new(&place, "a second YAML document starts here")
                        .help("remove the `---`, and merge the two into one"),
                );
            }
            if !matches!(token, Token::End) {
                room = room.checked_sub(1).ok_or_else(|| self.too_large(at))?;
            }
            self.tokens.push((token, at));
        }
        // This is the value of a file that has no document.
        self.tokens.push((Token::Scalar("".into(), None), 0));
        Ok(has_tags || documents > 1)
    }

    /// Builds the value that starts at the token `next`, and moves that past it.
    fn node(&mut self, next: &mut usize, depth: usize) -> Result<Node<'a>, Diagnostic> {
        let (token, mut offset) = self.take(next)?;
        let kind = match token {
            Token::Scalar(text, Some(style)) => Kind::Scalar(text, style),
            Token::Scalar(_, None) | Token::End => Kind::Null,
            Token::List | Token::Map if depth >= limits::DEPTH => {
                return Err(super::too_deep(&self.locator.place(offset)));
            }
            Token::Alias(mut anchor) => return self.node(&mut anchor, depth),
            Token::List => {
                let mut items = Vec::new();
                while !self.take_end(next) {
                    items.push(self.node(next, depth + 1)?);
                }
                Kind::List(items)
            }
            Token::Map => {
                let mut entries = Vec::new();
                while !self.take_end(next) {
                    let (key, offset) = self.key(next)?;
                    let kind = self.node(next, depth + 1)?.kind;
                    entries.push(Node { key, offset, kind });
                }
                offset = entries.first().map_or(offset, |first| first.offset);
                Kind::Map(entries)
            }
        };
        let key = Cow::Borrowed("");
        Ok(Node { key, offset, kind })
    }

    /// A key is taken as it is spelled, whatever it looks like.
    fn key(&mut self, next: &mut usize) -> Result<(Cow<'a, str>, usize), Diagnostic> {
        match self.take(next)? {
            (Token::Scalar(text, _), offset) => Ok((text, offset)),
            (Token::Alias(mut anchor), _) => self.key(&mut anchor),
            (_, offset) => Err(
                Diagnostic::new(&self.locator.place(offset), "a key must be text")
                    .help("put it in quotes"),
            ),
        }
    }

    fn take(&mut self, next: &mut usize) -> Result<(Token<'a>, usize), Diagnostic> {
        let (token, offset) = self.tokens[*next].clone();
        *next += 1;
        let bytes = match &token {
            Token::Scalar(text, _) => limits::NODE_BYTES + text.len(),
            Token::List | Token::Map => limits::NODE_BYTES,
            Token::Alias(_) | Token::End => 0,
        };
        let left = self.bytes_left.checked_sub(bytes);
        self.bytes_left = left.ok_or_else(|| self.too_large(offset))?;
        Ok((token, offset))
    }

    fn take_end(&self, next: &mut usize) -> bool {
        // With optimisation, Rust 1.95 drops a comparison that is used as a number and then as a
        // condition, so this must not be `*next += usize::from(is_end)`.
        if matches!(self.tokens[*next], (Token::End, _)) {
            *next += 1;
            return true;
        }
        false
    }

    fn too_large(&self, offset: usize) -> Diagnostic {
        let limit = limits::EXPANDED_YAML_BYTES >> 20;
        let cause =
            format!("with its aliases written out, the YAML is past the limit of {limit} MiB");
        Diagnostic::new(&self.locator.place(offset), cause)
            .help("use fewer or smaller aliases, and check that it is the right file")
    }
}

/// What kind of scalar a text is. It is `None` for null.
fn resolve(text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Option<Style> {
    match (tag.map(Tag::core_suffix), style) {
        (None, ScalarStyle::Plain { .. }) | (Some(Some("null" | "bool" | "int" | "float")), _) => {}
        (None, ScalarStyle::Literal { .. } | ScalarStyle::Folded { .. }) => {
            return Some(Style::Block);
        }
        _ => return Some(Style::Quoted),
    }
    match text {
        "" | "~" | "null" | "Null" | "NULL" => None,
        "true" | "True" | "TRUE" | "false" | "False" | "FALSE" => Some(Style::Bool),
        _ if text.starts_with(char::is_alphabetic) => Some(Style::Plain),
        // It knows each way to write a number, such as `0x1F` and `.inf`, and that `007` is none.
        _ if text.parse::<serde_yaml::Number>().is_ok() => Some(Style::Number),
        _ => Some(Style::Plain),
    }
}

fn offset(marker: &Marker) -> usize {
    marker.byte_offset().unwrap_or(marker.index())
}

fn explain(error: &ScanError, locator: &Locator<'_>) -> Diagnostic {
    let mut at = offset(error.marker());
    if *error.kind() == ErrorKind::TabInPlainScalar {
        // The parser points at the value before the line with the tab.
        at += memchr::memchr(b'\t', &locator.bytes()[at..]).unwrap_or(0);
    }
    let place = locator.place(at);
    let line = &locator.bytes()[locator.line_start(place.line)..];
    let mut indentation = line.iter().take_while(|byte| matches!(byte, b' ' | b'\t'));
    let (cause, remedy) = match error.kind() {
        ErrorKind::RecursionLimitExceeded => return super::too_deep(&place),
        ErrorKind::UnclosedQuotedScalar => ("this string is never closed", "close it"),
        ErrorKind::UnexpectedCharacter { character } if character.is_control() => {
            ("YAML does not allow this control character", "remove it")
        }
        ErrorKind::CommentNotSeparated => (
            "this comment touches the value before it",
            "put a space before the `#`",
        ),
        _ if indentation.any(|&byte| byte == b'\t') => (
            "this line is indented with a tab, which YAML forbids",
            "indent with spaces",
        ),
        _ => {
            let remedy = false_space(locator, locator.line_start(place.line + 1));
            let usual =
                "check the indentation and the brackets, and quote values that hold punctuation";
            return Diagnostic::new(&place, format!("invalid YAML: {}", error.info()))
                .help(remedy.as_deref().unwrap_or(usual));
        }
    };
    Diagnostic::new(&place, cause).help(remedy)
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

#[cfg(test)]
mod tests {
    use super::*;

    fn value_of_a(text: &str) -> (String, Style) {
        let root = parse(&Locator::new("file", text.as_bytes()), &mut Vec::new()).unwrap();
        match &root.get("a").unwrap().kind {
            Kind::Scalar(value, style) => (value.to_string(), *style),
            _ => panic!("no scalar in {text}"),
        }
    }

    #[test]
    fn a_scalar_keeps_its_spelling_and_only_its_own_tag_makes_it_text() {
        for (text, value, style) in [
            ("a: 1.10", "1.10", Style::Number),
            ("a: 007", "007", Style::Plain),
            ("a: TRUE", "TRUE", Style::Bool),
            ("a: &n !!str true", "true", Style::Quoted),
            ("b: !!str &n yes\na: *n", "yes", Style::Quoted),
            ("!!str a: yes", "yes", Style::Plain),
            ("b: &n 1\nc: &n 2\na: *n\nd: &n 3", "2", Style::Number),
            ("b:\n  c: [\n    'x',\n  ]\na: x", "x", Style::Plain),
        ] {
            assert_eq!(value_of_a(text), (value.to_owned(), style), "{text}");
        }
    }
}
