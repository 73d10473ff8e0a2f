//! What a message may quote of a line of Terraform: one argument, and nothing that shares its line.

use crate::diagnostic::Quote;

/// More than a message shows, in any script. It bounds what each place keeps.
const LONGEST: usize = 512;

/// The line of the argument whose name starts at `offset`.
pub(super) fn quote(bytes: &[u8], offset: usize) -> Option<Quote> {
    let (line, indent) = line(bytes, offset)?;
    Quote::argument(line, indent)
}

/// An argument that starts a line must also end it, so that only a comment can follow. One that does not start its
/// line is in a one-line block or after a comment, and is not quoted.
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
    let end = memchr::memchr2(b'\n', b'\r', after).unwrap_or(after.len());
    let chunk = bytes[offset - indent..offset + end].utf8_chunks().next()?;
    let code = match comment_start(chunk.valid()) {
        Some(comment) => Some(&chunk.valid()[..comment]).filter(|code| is_outside_strings(code))?,
        // Only the cut at `LONGEST` may leave half a character.
        None if chunk.invalid().is_empty() || end == LONGEST => chunk.valid(),
        None => return None,
    };
    let (name, _) = code.split_once('=')?;
    super::hcl::is_identifier(name.trim()).then(|| (code.trim_end(), indent))
}

/// The first mark that would start a comment, were it outside a string.
fn comment_start(line: &str) -> Option<usize> {
    let mut marks = line.match_indices(['#', '/']).map(|(at, _)| at);
    marks.find(|&at| {
        ["#", "//", "/*"]
            .iter()
            .any(|mark| line[at..].starts_with(mark))
    })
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
