//! The expressions that count as literals. They decide a unit's links before any evaluation does,
//! so to widen or narrow this set would move links.

use std::fmt::Write;

use hcl_edit::expr::{Expression, ObjectKey, Traversal, TraversalOperator};

use super::{Expr, parse, template};

#[derive(Debug)]
pub enum Literal {
    Null,
    Bool(bool),
    /// A whole number.
    Number(String),
    Text(String),
    /// A traversal such as `module.a["b"]`, without spaces.
    Reference(String),
    List(Vec<Expr>),
    Object(Vec<(String, Expr)>),
}

impl Literal {
    pub fn native(source: &str) -> Option<Self> {
        // Most values are this plain, and need no parser.
        match source {
            "null" => Some(Self::Null),
            "true" | "false" => Some(Self::Bool(source == "true")),
            _ if parse::is_dotted_name(source) => Some(Self::Reference(source.to_owned())),
            _ => match parse::plain_string(source) {
                Some(text) => Some(Self::Text(text.to_owned())),
                None => {
                    Self::plain_list(source).or_else(|| parse::expression(source, Self::of).ok()?)
                }
            },
        }
    }

    /// A short list of plain strings on one line, which is how address spaces are written.
    fn plain_list(source: &str) -> Option<Self> {
        const LONGEST: usize = 200;
        let inside = source
            .strip_prefix('[')?
            .strip_suffix(']')
            .filter(|inside| inside.len() <= LONGEST)?;
        let items = inside.split(',').map(|item| {
            let item = item.trim_matches(' ');
            parse::plain_string(item).map(|_| Expr::parse(item))
        });
        items.collect::<Option<_>>().map(Self::List)
    }

    pub fn template(text: &str) -> Option<Self> {
        match template::constant(text) {
            Some(text) => Some(Self::Text(text)),
            None => Self::native(&template::quote(text)),
        }
    }

    fn of(tree: &Expression, source: &str) -> Option<Self> {
        let part = |tree| {
            let literal = Self::of(tree, source)?;
            Some(Expr::parsed(parse::source_of(tree, source)?, literal))
        };
        Some(match parse::unwrapped(tree) {
            Expression::Null(_) => Self::Null,
            Expression::Bool(value) => Self::Bool(*value.value()),
            Expression::Number(number) => {
                Self::Number(number.as_repr()?.parse::<u128>().ok()?.to_string())
            }
            Expression::String(text) => Self::Text(text.value().clone()),
            Expression::Variable(name) => Self::Reference(name.as_str().to_owned()),
            whole @ Expression::Traversal(_) if parse::source_of(whole, source)?.contains('\n') => {
                return None;
            }
            Expression::Traversal(traversal) => Self::Reference(address(traversal, source)?),
            Expression::Array(items) => Self::List(items.iter().map(part).collect::<Option<_>>()?),
            Expression::Object(entries) => Self::Object(
                entries
                    .iter()
                    .map(|(key, value)| Some((Self::key(key, source)?, part(value.expr())?)))
                    .collect::<Option<_>>()?,
            ),
            _ => return None,
        })
    }

    fn key(key: &ObjectKey, source: &str) -> Option<String> {
        match key {
            ObjectKey::Ident(name) => Some(name.as_str().to_owned()),
            ObjectKey::Expression(key) => match Self::of(key, source)? {
                Self::Reference(key) | Self::Text(key) => Some(key),
                _ => None,
            },
        }
    }
}

fn address(traversal: &Traversal, source: &str) -> Option<String> {
    let mut address = traversal.expr.as_variable()?.as_str().to_owned();
    for operator in &traversal.operators {
        match operator.value() {
            TraversalOperator::GetAttr(name) => write!(address, ".{}", name.as_str()),
            TraversalOperator::LegacyIndex(index) => write!(address, "[{}]", index.value()),
            TraversalOperator::Index(key) => {
                let written = parse::source_of(key, source)?;
                let is_string =
                    matches!(key, Expression::String(_) | Expression::StringTemplate(_));
                if !is_string && !written.bytes().all(|byte| byte.is_ascii_digit()) {
                    return None;
                }
                write!(address, "[{written}]")
            }
            _ => return None,
        }
        .ok()?;
    }
    Some(address)
}
