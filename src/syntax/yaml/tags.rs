//! Finds the scalars that a tag such as `!!str` makes text. The parser honours the tag but does not
//! pass it on, and without it a plain `yes` would be taken for a boolean.

use crate::syntax::tree::{Kind, Node, Style};

/// Gives each tagged scalar of `root`, which was parsed from `text`, the style of a quoted one.
///
/// The parser reads a copy in which every plain scalar is a digit. Only a tag can keep that from
/// being a number.
pub fn apply(root: &mut Node<'_>, text: &str) {
    if !text.contains('!') {
        return;
    }
    let mut copy = text.as_bytes().to_vec();
    write_digits(root, text, &mut copy);
    if let Some(reread) = str::from_utf8(&copy).ok().and_then(super::first_document) {
        quote_what_stayed_text(root, &reread);
    }
}

fn write_digits(node: &Node<'_>, text: &str, copy: &mut [u8]) {
    match &node.kind {
        Kind::Scalar(scalar, Style::Plain) => {
            // A plain scalar is a slice of the text, so its address gives its position.
            let start = scalar.as_ptr().addr().checked_sub(text.as_ptr().addr());
            if let Some([first, rest @ ..]) =
                start.and_then(|start| copy.get_mut(start..start + scalar.len()))
            {
                *first = b'1';
                rest.fill(b' ');
            }
        }
        Kind::List(children) | Kind::Map(children) => {
            for child in children {
                write_digits(child, text, copy);
            }
        }
        Kind::Scalar(..) | Kind::Null => {}
    }
}

fn quote_what_stayed_text(node: &mut Node<'_>, reread: &Node<'_>) {
    match (&mut node.kind, &reread.kind) {
        (Kind::Scalar(_, style @ Style::Plain), _) if reread.text().is_some() => {
            *style = Style::Quoted;
        }
        (Kind::List(children), Kind::List(again)) | (Kind::Map(children), Kind::Map(again)) => {
            for (child, reread) in children.iter_mut().zip(again) {
                quote_what_stayed_text(child, reread);
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::{Locator, yaml};

    fn style_of_a(text: &str) -> Style {
        let root = yaml::parse(&Locator::new("file", text.as_bytes()), &mut Vec::new()).unwrap();
        match root.get("a").unwrap().kind {
            Kind::Scalar(_, style) => style,
            _ => panic!("no scalar in {text}"),
        }
    }

    #[test]
    fn a_tag_makes_text_wherever_it_stands() {
        for text in [
            "a: !!str yes",
            "a: !!str true",
            "a: !!str &n yes",
            "a: &n !!str yes",
            "a: !!str \t &n   off # why",
            "a: !!str # why\n  &n\n  yes",
            "{ b: é, a: !<tag:yaml.org,2002:str> yes }",
            "%TAG !y! tag:yaml.org,2002:\n---\na: !y!str yes",
            "b: !!str &n yes\na: *n",
        ] {
            assert_eq!(style_of_a(text), Style::Quoted, "{text}");
        }
    }

    #[test]
    fn nothing_else_does() {
        for text in [
            "a: # !!str \n  yes",
            "b: !!str\na: yes",
            "b: !!str no\na: &n yes",
            "!!str a: yes",
        ] {
            assert_eq!(style_of_a(text), Style::Plain, "{text}");
        }
    }
}
