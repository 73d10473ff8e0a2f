//! The values of a block's arguments.

use crate::{
    diagnostic::Located,
    model::{Fact, InstanceKey, Repeat},
    syntax::hcl::{Block, Expr},
};

/// A block with more instances than this is taken as one network that stands for them all.
const MOST_INSTANCES: usize = 10_000;
const EXPRESSION: &str = "it is an expression";

pub struct Values;

/// One instance of a block, or the block itself if it has none that can be listed.
#[derive(Clone, Default)]
pub struct Instance {
    pub key: Option<InstanceKey>,
}

pub struct Instances {
    pub repeat: Repeat,
    /// The HCL of `for_each` or `count`.
    pub hcl: String,
    pub count: Fact<usize>,
    /// In the order of their keys, and never empty.
    pub each: Vec<Instance>,
}

impl Values {
    pub fn text(&self, expr: &Located<Expr>, _: &Instance) -> Fact<String> {
        expr.scalar().map_or_else(
            || Fact::unknown(EXPRESSION, &expr.place),
            |text| Fact::literal(text.to_owned(), &expr.place),
        )
    }

    pub fn flag(&self, expr: &Located<Expr>, _: &Instance) -> Fact<bool> {
        expr.boolean().map_or_else(
            || Fact::unknown(EXPRESSION, &expr.place),
            |flag| Fact::literal(flag, &expr.place),
        )
    }

    pub fn texts(&self, expr: &Located<Expr>, _: &Instance) -> Fact<Vec<String>> {
        let literal = expr.items().and_then(|items| {
            items
                .iter()
                .map(|item| Some(item.text()?.to_owned()))
                .collect()
        });
        literal.map_or_else(
            || Fact::unknown(EXPRESSION, &expr.place),
            |texts| Fact::literal(texts, &expr.place),
        )
    }

    pub fn instances(&self, block: &Block) -> Instances {
        let (repeat, count) = match (block.get("for_each"), block.get("count")) {
            (Some(expr), _) => (Repeat::ForEach, Fact::unknown(EXPRESSION, &expr.place)),
            (None, Some(expr)) => (
                Repeat::Count,
                self.text(expr, &Instance::default())
                    .convert(|count| count.parse().map_err(|_| EXPRESSION.to_owned())),
            ),
            (None, None) => (Repeat::Once, Fact::literal(1, &block.place)),
        };
        let each = match count.known().map(|count| count.value) {
            Some(count @ 1..=MOST_INSTANCES) if repeat == Repeat::Count => (0..count)
                .map(|index| Instance {
                    key: Some(InstanceKey::Index(index)),
                })
                .collect(),
            _ => vec![Instance::default()],
        };
        Instances {
            repeat,
            hcl: count
                .known()
                .map(|count| count.to_string())
                .unwrap_or_default(),
            count,
            each,
        }
    }
}
