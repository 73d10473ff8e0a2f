//! Finds an anchor that is set twice and used. The parser would give its aliases the value of
//! whichever anchor comes next.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Write,
};

use serde::{Deserialize, de::IgnoredAny};

use super::guards::{is_break, is_name};
use crate::syntax::tree::{Kind, Node};

/// Goes around a sign's offset in the copy that the parser is asked about.
const LABEL: &str = "_q7z_";

/// An `&name`, a `*name` or a `#`, which may be syntax or a part of some text.
#[derive(Clone, Copy)]
struct Sign<'a> {
    offset: usize,
    symbol: &'a str,
    name: &'a str,
}

/// The anchor's name, and the offsets of its two settings.
pub fn repeated(text: &str) -> Option<(&str, usize, usize)> {
    memchr::memchr_iter(b'&', text.as_bytes()).nth(1)?;
    let suspect = first_repeat(signs(text))?;
    let Some(in_scalars) = signs_in_scalars(text) else {
        // A syntax error is the better explanation. Without one, nothing has cleared the suspect.
        let document = serde_yaml::Deserializer::from_str(text).next()?;
        return IgnoredAny::deserialize(document).ok().map(|_| suspect);
    };
    let mut comment_end = 0;
    first_repeat(signs(text).filter(|sign| {
        let is_syntax = sign.offset >= comment_end && !in_scalars.contains(&sign.offset);
        if is_syntax && sign.symbol == "#" {
            comment_end = text[sign.offset..]
                .find(is_break)
                .map_or(text.len(), |length| sign.offset + length);
        }
        is_syntax
    }))
}

fn signs(text: &str) -> impl Iterator<Item = Sign<'_>> {
    text.match_indices(['&', '*', '#'])
        .filter_map(|(offset, symbol)| {
            let name = text[offset + 1..].split(|c| !is_name(c)).next()?;
            // Only the first of a row of `#` can start a comment.
            let counts = if symbol == "#" {
                !text[..offset].ends_with('#')
            } else {
                !name.is_empty()
            };
            counts.then_some(Sign {
                offset,
                symbol,
                name,
            })
        })
}

fn first_repeat<'a>(signs: impl Iterator<Item = Sign<'a>>) -> Option<(&'a str, usize, usize)> {
    let (mut anchors, mut aliases, mut repeats) = (BTreeMap::new(), BTreeSet::new(), Vec::new());
    for Sign {
        offset,
        symbol,
        name,
    } in signs
    {
        match symbol {
            "&" => repeats.extend(
                anchors
                    .insert(name, offset)
                    .map(|first| (name, first, offset)),
            ),
            "*" => drop(aliases.insert(name)),
            _ => {}
        }
    }
    repeats
        .into_iter()
        .find(|(name, ..)| aliases.contains(name))
}

/// Only a whole parser can tell text from syntax. So it reads a copy in which each sign is labelled
/// with its offset, and the labels that come back in keys and values are of signs that were text.
/// Aliases become anchors in the copy, which need no target.
fn signs_in_scalars(text: &str) -> Option<BTreeSet<usize>> {
    let (mut copy, mut copied) = (String::new(), 0);
    for Sign {
        offset,
        symbol,
        name,
    } in signs(text)
    {
        let symbol = if symbol == "*" { "&" } else { symbol };
        write!(
            copy,
            "{}{symbol}{LABEL}{offset}{LABEL}",
            &text[copied..offset]
        )
        .ok()?;
        copied = offset + 1 + name.len();
    }
    copy += &text[copied..];
    let mut offsets = BTreeSet::new();
    collect_labels(&super::first_document(&copy)?, &mut offsets);
    Some(offsets)
}

fn collect_labels(node: &Node<'_>, offsets: &mut BTreeSet<usize>) {
    let mut collect = |text: &str| {
        let labels = text.split(LABEL).skip(1).step_by(2);
        offsets.extend(labels.filter_map(|offset| offset.parse::<usize>().ok()));
    };
    collect(&node.key);
    match &node.kind {
        Kind::Scalar(text, _) => collect(text),
        Kind::List(children) | Kind::Map(children) => {
            for child in children {
                collect_labels(child, offsets);
            }
        }
        Kind::Null => {}
    }
}

#[cfg(test)]
mod tests {
    use super::repeated;

    /// Ways to write `&D` and `*D` that are no syntax.
    const TEXTS: [&str; 12] = [
        "a: { b: \"R &D\", c: 'R &D', d: \"2 *D\" }\n",
        "a: R &D and 2 *D\n",
        "a: [R &D, 2 *D]\n",
        "a: one\n  &D two\n  *D three\n",
        "a: \"one \\\" &D\n  &D # *D\"\n",
        "a: 'it''s &D\n\n  *D'\n",
        "a: |\n  k: &D 1\n  # &D\n  l: *D\n",
        "a:\n- >-2 # &D\n    &D\n  *D\n",
        "\"&D\": 1\nR &D: 2\n",
        "a: \"it's\" # &D *D\n",
        "## &D *D\n",
        "a: x?b=1&D,*D#&D\n",
    ];

    #[test]
    fn text_that_looks_like_an_anchor_is_none() {
        for text in TEXTS {
            for file in [
                text.repeat(2),
                format!("{text}y: &D 1\n{text}z: *D\n{text}"),
            ] {
                assert_eq!(repeated(&file), None, "{file}");
                assert_eq!(repeated(&file.replace('\n', "\r")), None, "{file}");
            }
        }
    }

    #[test]
    fn no_text_hides_a_real_repeat() {
        for text in TEXTS {
            let file =
                format!("{text}x: [\"#\", &D first]\n{text}y: [a#b, &D second]\n{text}z: *D\n");
            let at = |anchor| file.find(anchor).unwrap();
            assert_eq!(
                repeated(&file),
                Some(("D", at("&D first"), at("&D second"))),
                "{file}"
            );
        }
    }

    #[test]
    fn a_repeat_matters_only_with_a_real_alias() {
        assert_eq!(repeated("a: &D 1\nb: &D 2\nc: 2 *D\n"), None);
    }

    #[test]
    fn a_syntax_error_is_left_for_the_parser_to_explain() {
        assert_eq!(repeated("a: ['&D', '&D', '*D'\n"), None);
    }
}
