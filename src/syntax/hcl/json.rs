//! Top-level blocks and their attributes, in HCL's JSON syntax.

use super::{Block, Expr, Wanted};
use crate::{
    diagnostic::{Diagnostic, Located},
    syntax::{
        Locator, json,
        tree::{Kind, Node, Style},
    },
};

pub fn blocks(locator: &Locator<'_>, wanted: &[Wanted]) -> Result<Vec<Block>, Diagnostic> {
    let root = json::parse_keys(locator, &|key| {
        wanted.iter().any(|wanted| wanted.kind == key)
    })?;
    if root.is_null() {
        return Err(misshapen(&root, locator));
    }
    let mut blocks = Vec::new();
    for entry in objects(&root, locator)?.iter().flat_map(Node::entries) {
        let Some(wanted) = wanted.iter().find(|wanted| wanted.kind == entry.key) else {
            continue;
        };
        let labelled: Vec<(&str, &Node<'_>)> = if wanted.labelled {
            objects(entry, locator)?
                .iter()
                .flat_map(Node::entries)
                .map(|body| (&*body.key, body))
                .collect()
        } else {
            vec![("", entry)]
        };
        for (label, bodies) in labelled {
            for body in objects(bodies, locator)? {
                let mut block = Block::new(wanted, label.to_owned(), locator.place(body.offset));
                for attribute in body.entries() {
                    if let Some(known) = wanted
                        .attributes
                        .iter()
                        .find(|known| **known == attribute.key)
                    {
                        block.add(
                            known,
                            Located {
                                value: expr(attribute),
                                place: locator.place(attribute.offset),
                            },
                        )?;
                    }
                }
                blocks.push(block);
            }
        }
    }
    Ok(blocks)
}

/// Wherever the syntax takes an object, it also takes a list of them, or null for none.
fn objects<'n, 'a>(
    node: &'n Node<'a>,
    locator: &Locator<'_>,
) -> Result<&'n [Node<'a>], Diagnostic> {
    match &node.kind {
        Kind::Null => Ok(&[]),
        Kind::Map(_) => Ok(std::slice::from_ref(node)),
        Kind::List(items)
            if items
                .iter()
                .all(|item| matches!(item.kind, Kind::Map(_) | Kind::Null)) =>
        {
            Ok(items)
        }
        _ => Err(misshapen(node, locator)),
    }
}

fn misshapen(node: &Node<'_>, locator: &Locator<'_>) -> Diagnostic {
    Diagnostic::new(
        &locator.place(node.offset),
        "expected an object or a list of objects here",
    )
    .help("correct the structure; `terraform validate` says more")
}

fn expr(node: &Node<'_>) -> Expr {
    match &node.kind {
        Kind::Null => Expr::Null,
        Kind::Scalar(text, Style::Bool) => Expr::Bool(text == "true"),
        Kind::Scalar(text, Style::Number) => Expr::parse(text.as_bytes()),
        Kind::Scalar(text, _) => Expr::json_template(text),
        Kind::List(items) => Expr::List(items.iter().map(expr).collect()),
        Kind::Map(entries) => Expr::Object(
            entries
                .iter()
                .map(|entry| (entry.key.to_string(), expr(entry)))
                .collect(),
        ),
    }
}
