//! Bytes to text: UTF-8, or UTF-16 with a byte-order mark.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

use super::{
    Locator,
    tree::{Kind, Node},
};
use crate::diagnostic::Diagnostic;

pub const UTF8_BOM: &[u8] = b"\xEF\xBB\xBF";
/// What stands in the text for each byte that was not valid.
pub const DAMAGE: char = char::REPLACEMENT_CHARACTER;

pub const SAVE_AS_UNICODE: &str = "save the file as UTF-8, or as UTF-16 with a BOM";

/// The text, and whether any byte was not valid. The library goes by the byte-order mark, and drops
/// it.
pub(super) fn decode(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let (text, _, is_damaged) = UTF_8.decode(bytes);
    (text, is_damaged)
}

/// A file's text, without its byte-order mark.
pub struct FileText {
    pub utf8: Vec<u8>,
    /// Whether any [`DAMAGE`] is the decoder's, and not the author's.
    is_damaged: bool,
}

impl FileText {
    pub fn decode(mut bytes: Vec<u8>) -> Self {
        let (text, is_damaged) = decode(&bytes);
        match text {
            Cow::Owned(text) => {
                bytes = text.into_bytes();
                // The decoder reserves for the worst case, which is three times the input.
                bytes.shrink_to_fit();
            }
            // A dump can be large, so text that is UTF-8 already stays where it is.
            Cow::Borrowed(text) => drop(bytes.drain(..bytes.len() - text.len())),
        }
        Self {
            utf8: bytes,
            is_damaged,
        }
    }

    /// Passes on what was parsed from this text, unless a key or a value is damaged. Comments may
    /// be, and so may the top-level `x-` keys, which count only where an alias brings them in.
    pub fn intact<'a>(
        &self,
        locator: &Locator<'_>,
        parsed: Result<Node<'a>, Diagnostic>,
    ) -> Result<Node<'a>, Diagnostic> {
        if !self.is_damaged {
            return parsed;
        }
        let root = parsed.map_err(|problem| match damage_in(&self.utf8) {
            Some(offset) => problem
                .note(format!(
                    "the file is not valid Unicode at {}",
                    locator.place(offset)
                ))
                .help(SAVE_AS_UNICODE),
            None => problem,
        })?;
        let mut used = root
            .entries()
            .iter()
            .filter(|entry| !entry.key.starts_with("x-"));
        let damaged = match root.kind {
            Kind::Map(_) => used.find_map(damaged_node),
            _ => damaged_node(&root),
        };
        match damaged.map(|node| locator.place(node.offset)) {
            Some(place) => Err(Diagnostic::new(
                &place,
                "this key or its value is not valid Unicode",
            )
            .help(SAVE_AS_UNICODE)),
            None => Ok(root),
        }
    }
}

fn damage_in(utf8: &[u8]) -> Option<usize> {
    memchr::memmem::find(utf8, DAMAGE.encode_utf8(&mut [0; 4]).as_bytes())
}

fn damaged_node<'n, 'a>(node: &'n Node<'a>) -> Option<&'n Node<'a>> {
    match &node.kind {
        _ if node.key.contains(DAMAGE) => Some(node),
        Kind::Scalar(text, _) => text.contains(DAMAGE).then_some(node),
        Kind::List(children) | Kind::Map(children) => children.iter().find_map(damaged_node),
        Kind::Null => None,
    }
}

/// The text of a file. Its reader must refuse [`DAMAGE`] in anything that decides a link.
pub fn to_utf8(bytes: Vec<u8>) -> Vec<u8> {
    FileText::decode(bytes).utf8
}

/// For the files that Terraform and git read, which take no UTF-16.
pub fn is_utf16(bytes: &[u8]) -> bool {
    Encoding::for_bom(bytes).is_some_and(|(encoding, _)| encoding != UTF_8)
}

/// The file's bytes as text, or where they stop being text.
pub fn checked<'a>(locator: &Locator<'a>) -> Result<&'a str, Diagnostic> {
    let refuse = |offset: usize, cause: &str| {
        Diagnostic::new(&locator.place(offset).with_quote(None), cause).help(SAVE_AS_UNICODE)
    };
    if let Some(offset) = memchr::memchr(0, locator.bytes()) {
        return Err(refuse(
            offset,
            "the file holds a NUL byte, as binary files and UTF-16 without a BOM do",
        ));
    }
    std::str::from_utf8(locator.bytes())
        .map_err(|error| refuse(error.valid_up_to(), "the file is not valid Unicode"))
}

/// Whether a line is one that git writes around a merge conflict.
pub fn is_conflict_marker(line: &[u8]) -> bool {
    [b"<<<<<<<", b"=======", b">>>>>>>", b"|||||||"]
        .iter()
        .any(|marker| line.starts_with(*marker))
}

/// Each line with its offset.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive(['\n', '\r']).scan(0, |next, line| {
        let offset = std::mem::replace(next, *next + line.len());
        Some((offset, line.trim_end_matches(['\n', '\r'])))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::yaml;

    #[test]
    fn utf8_is_not_copied() {
        let bytes = "\u{FEFF}é".as_bytes().to_vec();
        let address = bytes.as_ptr();
        let utf8 = to_utf8(bytes);
        assert_eq!((utf8.as_ptr(), &*utf8), (address, "é".as_bytes()));
    }

    /// The line at which a YAML file is refused.
    fn refused_at(bytes: &[u8]) -> Option<usize> {
        let text = FileText::decode(bytes.to_vec());
        let locator = Locator::new("file", &text.utf8);
        let parsed = text.intact(&locator, yaml::parse(&locator, &mut Vec::new()));
        parsed.err().map(|problem| problem.place.unwrap().line)
    }

    #[test]
    fn damage_counts_only_where_it_is_read() {
        for (bytes, line) in [
            (&b"# caf\xE9\na: b"[..], None),
            (b"x-note: caf\xE9\na: b", None),
            ("a: written \u{FFFD} on purpose".as_bytes(), None),
            (b"# caf\xE9\na: caf\xE9", Some(2)),
            (b"a:\n  caf\xE9: 1", Some(2)),
            (b"a:\n  - b\n  - caf\xE9", Some(3)),
            (b"x-note: &note caf\xE9\na: *note", Some(2)),
            (b"\xFF\xFEa\0:\0 \0b\0c", Some(1)),
        ] {
            assert_eq!(refused_at(bytes), line, "{}", bytes.escape_ascii());
        }
    }
}
