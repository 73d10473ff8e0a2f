//! Blocks and their attributes, in HCL's JSON syntax.

use super::{Block, Expr, Wanted};
use crate::{
    diagnostic::{Diagnostic, Located},
    syntax::{
        Locator, json,
        tree::{Kind, Node, Style},
    },
};

/// A key that JSON files use for comments, wherever an attribute could stand.
const COMMENT: &str = "//";
/// The most values in one attribute. Each takes a few hundred bytes as an expression.
const MOST_NODES: usize = 250_000;

pub fn file(locator: &Locator<'_>, wanted: &Wanted) -> Result<Block, Diagnostic> {
    let root = json::parse_keys(locator, &|key| {
        wanted.nested(key.as_bytes(), 0).is_some() || wanted.attribute(key.as_bytes()).is_some()
    })?;
    if root.is_null() {
        return Err(misshapen(&root, locator));
    }
    let mut file = Block::new(wanted, Default::default(), locator.at(1, 1));
    fill(&mut file, objects(&root, locator)?, wanted, locator)?;
    Ok(file)
}

fn fill(
    block: &mut Block,
    bodies: &[Node<'_>],
    wanted: &Wanted,
    locator: &Locator<'_>,
) -> Result<(), Diagnostic> {
    for entry in bodies.iter().flat_map(Node::entries) {
        // Where a kind may have a label or none, only labels have nothing but objects under them.
        let is_object = |node: &Node<'_>| matches!(node.kind, Kind::Map(_) | Kind::List(_));
        let bodies = match &entry.kind {
            Kind::List(items) => items,
            _ => std::slice::from_ref(entry),
        };
        let labels = usize::from(bodies.iter().flat_map(Node::entries).all(is_object));
        if let Some(wanted) = wanted.nested(entry.key.as_bytes(), labels) {
            add_blocks(&mut block.blocks, entry, &[], wanted, locator)?;
        } else if entry.key != COMMENT
            && let Some(name) = wanted.attribute(entry.key.as_bytes())
        {
            let value = if nodes(entry) > MOST_NODES {
                Expr::oversized()
            } else {
                expr(entry)
            };
            let place = locator.place(entry.offset);
            block.attributes.push((name, Located { value, place }));
        }
    }
    block.refuse_repeats()
}

/// Adds the blocks under `node`, to which the keys in `labels` led.
fn add_blocks(
    blocks: &mut Vec<Block>,
    node: &Node<'_>,
    labels: &[&str],
    wanted: &Wanted,
    locator: &Locator<'_>,
) -> Result<(), Diagnostic> {
    for object in objects(node, locator)? {
        if labels.len() < wanted.labels {
            for entry in object.entries() {
                add_blocks(
                    blocks,
                    entry,
                    &[labels, &[&entry.key]].concat(),
                    wanted,
                    locator,
                )?;
            }
            continue;
        }
        let labels = [0, 1].map(|at| labels.get(at).copied().unwrap_or_default().to_owned());
        let mut block = Block::new(wanted, labels, locator.place(object.offset));
        fill(&mut block, std::slice::from_ref(object), wanted, locator)?;
        blocks.push(block);
    }
    Ok(())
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

fn nodes(node: &Node<'_>) -> usize {
    match &node.kind {
        Kind::List(children) | Kind::Map(children) => 1 + children.iter().map(nodes).sum::<usize>(),
        _ => 1,
    }
}

fn expr(node: &Node<'_>) -> Expr {
    match &node.kind {
        Kind::Null => Expr::parse("null"),
        Kind::Scalar(text, Style::Bool | Style::Number) => Expr::parse(text),
        Kind::Scalar(text, _) => Expr::template(text),
        Kind::List(items) => Expr::json_list(items.iter().map(expr).collect()),
        Kind::Map(entries) => Expr::json_object(
            entries
                .iter()
                .map(|entry| (entry.key.to_string(), expr(entry)))
                .collect(),
        ),
    }
}
