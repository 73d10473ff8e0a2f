//! The calls of hcl-edit's parser, kept from inputs that it would take too long over.

use std::{borrow::Cow, thread};

use hcl_edit::{
    Span,
    expr::Expression,
    parser,
    template::{Element, Template},
};

use super::{
    cost::ParseCost,
    lexer::{Lexer, TokenKind},
};

pub const MALFORMED: &str = "the expression cannot be parsed";
pub const TOO_COMPLEX: &str = "the expression is too large or too deeply nested";

/// The parser takes tens of kilobytes of stack for each level in a debug build, and its caller may
/// be deep in an evaluation already. Anything deeper than this is parsed on a stack of its own.
const LEVELS_IN_PLACE: usize = 10;
const OWN_STACK_BYTES: usize = 16 << 20;
/// How often an expression is parsed again for a key that an object repeats.
const REPEATED_KEYS: usize = 16;
/// The longest list or call that is read without the parser, and so without its limits.
const SHORT: usize = 100;

/// Parses an expression, and gives `read` the tree with the text that its spans refer to.
pub fn expression<T: Send>(
    source: &str,
    read: impl FnOnce(&Expression, &str) -> T + Send,
) -> Result<T, &'static str> {
    let cost = ParseCost::of_expression(source).ok_or(TOO_COMPLEX)?;
    with_stack_for(cost, || {
        let mut source = Cow::Borrowed(source.trim_ascii_end());
        for _ in 0..=cost.repeats_allowed().min(REPEATED_KEYS) {
            match parser::parse_expr(&source) {
                Ok(tree) => return Ok(read(&tree, &source)),
                Err(error) if error.message().contains("at most") => return Err(TOO_COMPLEX),
                Err(error) => source = respell(&source, &error).ok_or(MALFORMED)?.into(),
            }
        }
        Err(TOO_COMPLEX)
    })
}

/// Parses a template that has no quotes around it.
pub fn template<T: Send>(
    text: &str,
    read: impl FnOnce(&Template) -> T + Send,
) -> Result<T, &'static str> {
    with_stack_for(ParseCost::of_template(text).ok_or(TOO_COMPLEX)?, || {
        Ok(read(&parser::parse_template(text).or(Err(MALFORMED))?))
    })
}

fn with_stack_for<T: Send>(
    cost: ParseCost,
    parse: impl FnOnce() -> Result<T, &'static str> + Send,
) -> Result<T, &'static str> {
    if cost.levels() <= LEVELS_IN_PLACE {
        return parse();
    }
    thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(OWN_STACK_BYTES);
        let parser = builder.spawn_scoped(scope, parse).or(Err(TOO_COMPLEX))?;
        parser.join().or(Err(TOO_COMPLEX))?
    })
}

/// The same expression in other words, where hcl-edit refuses what Terraform takes.
fn respell(source: &str, error: &parser::Error) -> Option<String> {
    if !error.message().contains("redefined object key") {
        let has_heredoc = source.contains("<<");
        return (source.contains("for\r\n") && !has_heredoc).then(|| source.replace("\r\n", "\n"));
    }
    // Of two equal keys the last one wins. In quotes or parentheses it is no longer seen as equal.
    let start = error.location().offset();
    let mut lexer = Lexer::within(source, start);
    let key = lexer.token().ok()?;
    let (open, end, close) = match key.kind {
        TokenKind::Word => ("\"", key.end, "\""),
        TokenKind::String => ("(", key.end, ")"),
        TokenKind::Open(b'(') => ("(", lexer.close(key, "key").ok()?.end, ")"),
        _ => return None,
    };
    let (before, key, after) = (&source[..start], &source[start..end], &source[end..]);
    let is_whole_key = after.trim_start().starts_with(['=', ':']);
    is_whole_key.then(|| [before, open, key, close, after].concat())
}

/// The text of a quoted string that has nothing to unescape or interpolate.
pub fn plain_string(source: &str) -> Option<&str> {
    let inside = source.strip_prefix('"')?.strip_suffix('"')?;
    let is_special = |byte| matches!(byte, b'"' | b'\\' | b'$' | b'%' | b'\n');
    (!inside.bytes().any(is_special)).then_some(inside)
}

/// The items of a short list of plain strings on one line, which is how address spaces are written.
pub fn plain_list(source: &str) -> Option<impl Iterator<Item = &str>> {
    let inside = source.strip_prefix('[')?.strip_suffix(']')?;
    let items = inside.split(',').map(|item| item.trim_matches(' '));
    let is_plain = inside.len() <= SHORT && items.clone().all(|item| plain_string(item).is_some());
    is_plain.then_some(items)
}

/// The name and the inside of what may be one short call, such as `file("a.yaml")`.
pub fn short_call(source: &str) -> Option<(&str, &str)> {
    let (name, inside) = source.strip_suffix(')')?.split_once('(')?;
    (source.len() <= SHORT && is_dotted_name(name) && !name.contains('.')).then_some((name, inside))
}

/// Whether `source` is only names and dots, as in `var.region`.
pub fn is_dotted_name(source: &str) -> bool {
    !source.starts_with(['"', '[', '{'])
        && source
            .split('.')
            .all(|name| super::is_identifier(name) && !matches!(name, "null" | "true" | "false"))
}

/// What is inside any parentheses, and any strings that are one `${}` and nothing else.
pub fn unwrapped(mut tree: &Expression) -> &Expression {
    loop {
        tree = match tree {
            Expression::Parenthesis(inside) => inside.inner(),
            Expression::StringTemplate(template) => match template.as_single_element() {
                Some(Element::Interpolation(only)) => &only.expr,
                _ => return tree,
            },
            _ => return tree,
        }
    }
}

pub fn source_of<'a>(tree: &Expression, source: &'a str) -> Option<&'a str> {
    source.get(tree.span()?)
}
