use std::{ops::Range, sync::Arc};

/// How many characters of a line are shown before the place, and how many from the place on.
const BEFORE: usize = 60;
const AFTER: usize = 100;
const CUT: &str = "...";

/// The text at a place, as it was read. It is kept, not read again for the message, since the file
/// that a place names may differ from the one that was read: an older commit, or Terragrunt's copy.
#[derive(Clone)]
pub struct Quote {
    text: Arc<str>,
    /// Where the place is in `text`.
    offset: u32,
    subject: Subject,
}

#[derive(Clone, Copy)]
enum Subject {
    /// A key or a value in YAML.
    Setting,
    Argument,
}

/// The part of a line that a message shows.
pub(super) struct Excerpt {
    pub text: String,
    pub marked: Range<usize>,
}

impl Quote {
    /// The key or value at `offset` in a whole YAML file, which all of the file's places share.
    pub fn setting(file: &Arc<str>, offset: usize) -> Option<Self> {
        Some(Self {
            text: file.clone(),
            offset: u32::try_from(offset)
                .ok()
                .filter(|_| file.is_char_boundary(offset))?,
            subject: Subject::Setting,
        })
    }

    /// A line of Terraform whose argument starts at `offset`.
    pub fn argument(line: &str, offset: usize) -> Option<Self> {
        Some(Self {
            subject: Subject::Argument,
            ..Self::setting(&line.into(), offset)?
        })
    }

    /// What a message underlines.
    pub(super) fn marked(&self) -> &str {
        let (rest, _) = self.after();
        match self.subject {
            Subject::Setting => &rest[..yaml_token(rest)],
            Subject::Argument => rest,
        }
    }

    /// The line around the place. Its length is bounded, so that many messages about one long line
    /// stay cheap.
    pub(super) fn excerpt(&self) -> Excerpt {
        let ((before, cut_before), (after, cut_after)) = (self.before(), self.after());
        let cut = |is_cut| if is_cut { CUT } else { "" };
        let marked = self.marked();
        let mut text = [cut(cut_before), &visible(before)].concat();
        let start = text.len();
        text += &visible(marked);
        let marked_end = text.len();
        text.extend([&*visible(&after[marked.len()..]), cut(cut_after)]);
        Excerpt {
            text,
            marked: start..marked_end,
        }
    }

    /// The line up to the place, and whether its start was cut off.
    fn before(&self) -> (&str, bool) {
        let text = &self.text[..self.offset as usize];
        let mut characters = text.char_indices().rev().enumerate();
        match characters.find(|&(count, (_, c))| is_line_end(c) || count == BEFORE) {
            Some((_, (at, c))) => (&text[at + c.len_utf8()..], !is_line_end(c)),
            None => (text, false),
        }
    }

    /// The line from the place on, and whether its end was cut off.
    fn after(&self) -> (&str, bool) {
        let text = &self.text[self.offset as usize..];
        let mut characters = text.char_indices().enumerate();
        match characters.find(|&(count, (_, c))| is_line_end(c) || count == AFTER) {
            Some((_, (at, c))) => (&text[..at], !is_line_end(c)),
            None => (text, false),
        }
    }
}

fn is_line_end(character: char) -> bool {
    matches!(character, '\n' | '\r')
}

/// The renderer shows ASCII's control characters as symbols, but would pass these on to the
/// terminal.
fn visible(text: &str) -> String {
    text.replace(
        |c| matches!(c, '\u{80}'..='\u{9F}' | '\u{2028}' | '\u{2029}'),
        "\u{FFFD}",
    )
}

/// The length of the key or value that `text` starts with, or else of its first character.
fn yaml_token(text: &str) -> usize {
    let Some(first) = text.chars().next() else {
        return 0;
    };
    if matches!(first, '"' | '\'') {
        return text[1..].find(first).map_or(text.len(), |end| end + 2);
    }
    let blank_or_end = |at: usize| text[at..].chars().next().is_none_or(char::is_whitespace);
    let end = text.char_indices().find(|&(at, c)| match c {
        ':' => blank_or_end(at + 1),
        '#' => text[..at].ends_with([' ', '\t']),
        ' ' => matches!(first, '&' | '*' | '!'),
        _ => ",[]{}".contains(c) || c.is_control(),
    });
    let token = text[..end.map_or(text.len(), |(at, _)| at)].trim_end();
    token.len().max(first.len_utf8())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The excerpt at the `|` in `text`, with what it marks in angle brackets.
    fn shown(text: &str) -> String {
        let file = text.replace('|', "").into();
        let quote = Quote::setting(&file, text.find('|').unwrap()).unwrap();
        let Excerpt { mut text, marked } = quote.excerpt();
        text.insert(marked.end, '>');
        text.insert(marked.start, '<');
        text
    }

    #[test]
    fn one_key_or_value_is_marked() {
        for (text, expected) in [
            ("a:\n  |hub:\nb:", "  <hub>:"),
            ("a:\r\n  |hub: 1\r\n", "  <hub>: 1"),
            ("a:\r  |hub: 1\rb:", "  <hub>: 1"),
            ("|\"a: b\": 1", "<\"a: b\">: 1"),
            ("a: [|fd00::/8, b]", "a: [<fd00::/8>, b]"),
            ("a: |two words # why", "a: <two words> # why"),
            ("a: |&name value", "a: <&name> value"),
            ("a: |'open\nb", "a: <'open>"),
            ("a: |{ b }", "a: <{> b }"),
            ("a: b|\n", "a: b<>"),
            ("|網\u{9B}: 1", "<網>\u{FFFD}: 1"),
        ] {
            assert_eq!(shown(text), expected);
        }
    }

    #[test]
    fn a_long_line_is_cut_on_both_sides() {
        let (before, after) = ("é".repeat(BEFORE), ",".repeat(AFTER - 1));
        assert_eq!(
            shown(&format!("\n{before}|a{after}\n")),
            format!("{before}<a>{after}")
        );
        assert_eq!(
            shown(&format!("x{before}|a{after}x")),
            format!("...{before}<a>{after}...")
        );
    }
}
