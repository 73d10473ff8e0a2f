//! What a message may quote of a line of Terraform: one argument, and nothing that shares its line.

use super::text;
use crate::diagnostic::{Place, Quote};

/// More than a message shows, in any script. It bounds what each place keeps.
const LONGEST: usize = 512;

/// Lets messages quote the argument at `place`, if that is in this `.tf` or `.tofu` file.
pub fn allow_quoting(place: &mut Place, file: &str, bytes: &[u8]) {
    if *place.file == *file {
        // The scanner's offsets start after a byte-order mark.
        let bytes = bytes.strip_prefix(text::UTF8_BOM).unwrap_or(bytes);
        place.disclose(|offset| {
            let (line, indent) = line(bytes, offset)?;
            Quote::argument(line, indent)
        });
    }
}

/// An argument that starts a line must also end it, so that only a comment can follow. One that
/// does not start its line is in a one-line block or after a comment, and is not quoted.
fn line(bytes: &[u8], offset: usize) -> Option<(&str, usize)> {
    let (before, after) = bytes.split_at_checked(offset)?;
    let blanks = before.iter().rev().take(LONGEST);
    let indent = blanks
        .take_while(|byte| matches!(byte, b' ' | b'\t'))
        .count();
    if !before[..offset - indent].ends_with(b"\n") {
        return None;
    }
    let after = &after[..after.len().min(LONGEST)];
    let after = &after[..memchr::memchr2(b'\n', b'\r', after).unwrap_or(after.len())];
    let name = after
        .iter()
        .take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_')
        .count();
    if name == 0 || !after[name..].trim_ascii_start().starts_with(b"=") {
        return None;
    }
    let comment = comment_start(after);
    let code = &bytes[offset - indent..offset + comment.unwrap_or(after.len())];
    let code = match str::from_utf8(code) {
        Ok(code) => code,
        // Only the cut at `LONGEST` may leave half a character.
        Err(error) if error.error_len().is_none() && after.len() == LONGEST => {
            code.utf8_chunks().next()?.valid()
        }
        Err(_) => return None,
    };
    (comment.is_none() || is_outside_strings(code)).then(|| (code.trim_ascii_end(), indent))
}

/// The first mark that would start a comment, were it outside a string.
fn comment_start(line: &[u8]) -> Option<usize> {
    memchr::memchr2_iter(b'#', b'/', line)
        .find(|&at| matches!(line[at..], [b'#', ..] | [b'/', b'/' | b'*', ..]))
}

/// Where this is wrong, a line is cut short or not quoted, and still no comment is shown.
fn is_outside_strings(code: &str) -> bool {
    code.matches('"').count().is_multiple_of(2)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn quoted(code: &[u8]) -> Option<&str> {
        let offset = memchr::memmem::find(code, b"name").unwrap();
        line(code, offset).map(|(line, _)| line)
    }

    #[test]
    fn an_argument_is_quoted_without_its_comment() {
        for (code, expected) in [
            (&b"{\n\tname = \"a/b\"\r\n}"[..], "\tname = \"a/b\""),
            (b"{\n  name = \"a\" # secret\n}", "  name = \"a\""),
            (b"{\n  name = [ // secret\n]}", "  name = ["),
            (b"{\n  name = /* secret */ 1\n}", "  name ="),
            (b"{\n  name = 1 # s\xE9cret\n}", "  name = 1"),
        ] {
            assert_eq!(quoted(code), Some(expected));
        }
    }

    #[test]
    fn a_line_that_holds_anything_else_is_not() {
        for code in [
            &b"module \"secret\" { name = 1 }"[..],
            b"{\n  /* secret */ name = 1\n}",
            b"{\n  /* secret\n  */ name = 1\n}",
            b"\nname \"label\" { source = \"secret\" }",
            b"{\n  name = \"a#b\" # secret\n}",
            b"{\n  name = \"caf\xE9\"\n}",
        ] {
            assert_eq!(quoted(code), None, "{}", code.escape_ascii());
        }
    }

    #[test]
    fn only_the_start_of_a_long_line_is_kept() {
        let code = format!("{{\nname = \"a{}\"\n}}", "é".repeat(5000));
        assert_eq!(quoted(code.as_bytes()).map(str::len), Some(LONGEST - 1));
    }
}
