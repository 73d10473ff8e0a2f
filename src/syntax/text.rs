//! Bytes to text: UTF-8, or UTF-16 with a byte-order mark.

use super::Locator;
use crate::diagnostic::Diagnostic;

pub const UTF8_BOM: &[u8] = b"\xEF\xBB\xBF";

pub fn is_utf16(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\xFF\xFE") || bytes.starts_with(b"\xFE\xFF")
}

/// Drops a byte-order mark and converts UTF-16. What is not valid stays invalid.
pub fn to_utf8(mut bytes: Vec<u8>) -> Vec<u8> {
    const INVALID: u8 = 0xFF;
    if is_utf16(&bytes) {
        let unit = if bytes[0] == 0xFF {
            u16::from_le_bytes
        } else {
            u16::from_be_bytes
        };
        let pairs = bytes[2..].chunks_exact(2);
        let cut_short = !pairs.remainder().is_empty();
        let mut utf8 = Vec::with_capacity(bytes.len() / 2);
        for decoded in char::decode_utf16(pairs.map(|pair| unit([pair[0], pair[1]]))) {
            match decoded {
                Ok(character) => {
                    utf8.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes())
                }
                Err(_) => utf8.push(INVALID),
            }
        }
        utf8.extend(cut_short.then_some(INVALID));
        return utf8;
    }
    if bytes.starts_with(UTF8_BOM) {
        bytes.drain(..UTF8_BOM.len());
    }
    bytes
}

/// The file's bytes as text, or where they stop being text.
pub fn checked<'a>(locator: &Locator<'a>) -> Result<&'a str, Diagnostic> {
    let refuse = |offset: usize, cause: &str| {
        Diagnostic::new(&locator.place(offset).with_quote(None), cause)
            .help("save the file as UTF-8, or as UTF-16 with a BOM")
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
