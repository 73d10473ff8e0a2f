//! An expression as it is written. It is parsed when something is first asked of it.

use std::{
    borrow::Cow,
    fmt::{self, Write},
    sync::{Arc, OnceLock},
};

use hcl_edit::expr::{Expression, ObjectKey, Traversal, TraversalOperator};

use super::{cost, lower, parse, template, term::Term};

/// Clones share the text and what was parsed of it. Two are equal if they are written alike.
#[derive(Clone)]
pub struct Expr(Arc<LazyExpr>);

struct LazyExpr {
    written: ExprText,
    literal: OnceLock<Option<Literal>>,
    term: OnceLock<Term>,
    module_instance: OnceLock<Option<Box<(String, Expr)>>>,
}

#[derive(PartialEq)]
enum ExprText {
    Native(Box<str>),
    /// A template without quotes or backslash escapes, which is what a string is in JSON.
    Template(Box<str>),
    JsonList(Vec<Expr>),
    JsonObject(Vec<(String, Expr)>),
    /// A list or an object that would never be parsed, and so is not kept.
    Oversized,
}

impl Expr {
    fn new(written: ExprText) -> Self {
        Self(Arc::new(LazyExpr {
            written,
            literal: OnceLock::new(),
            term: OnceLock::new(),
            module_instance: OnceLock::new(),
        }))
    }

    /// An expression in native syntax. One that is malformed is no literal, and has no value.
    pub fn parse(source: &str) -> Self {
        if source.len() > cost::WORK && source.starts_with(['[', '{']) {
            return Self::oversized();
        }
        Self::new(ExprText::Native(source.trim_ascii().into()))
    }

    /// A string of a `.tf.json` file, or the contents of a template file.
    pub fn template(text: &str) -> Self {
        Self::new(ExprText::Template(text.into()))
    }

    pub(super) fn oversized() -> Self {
        Self::new(ExprText::Oversized)
    }

    pub(super) fn json_list(items: Vec<Self>) -> Self {
        Self::new(ExprText::JsonList(items))
    }

    pub(super) fn json_object(entries: Vec<(String, Self)>) -> Self {
        Self::new(ExprText::JsonObject(entries))
    }

    /// A part of a larger literal, which needs no parsing of its own.
    pub(super) fn parsed(source: &str, literal: Literal) -> Self {
        let expr = Self::parse(source);
        expr.0.literal.get_or_init(|| Some(literal));
        expr
    }

    /// The same with JSON's strings taken as they are, not as templates. That is how Terraform
    /// reads `.tfvars.json` files and the defaults of variables.
    pub fn verbatim(&self) -> Self {
        let escape = |text: &str| text.replace("${", "$${").replace("%{", "%%{");
        match &self.0.written {
            ExprText::Native(_) | ExprText::Oversized => self.clone(),
            ExprText::Template(text) => Self::template(&escape(text)),
            ExprText::JsonList(items) => {
                Self::json_list(items.iter().map(Self::verbatim).collect())
            }
            ExprText::JsonObject(entries) => Self::json_object(
                entries
                    .iter()
                    .map(|(key, value)| (escape(key), value.verbatim()))
                    .collect(),
            ),
        }
    }

    /// The characters of a JSON string, for where Terraform reads them as no template.
    pub fn template_text(&self) -> Option<&str> {
        match &self.0.written {
            ExprText::Template(text) => Some(text),
            _ => None,
        }
    }

    /// The expression in native syntax, fit to stand between parentheses.
    pub fn source(&self) -> Cow<'_, str> {
        match &self.0.written {
            // A heredoc's last line can hold nothing else.
            ExprText::Native(source) if template::ends_in_heredoc(source) => {
                format!("{source}\n").into()
            }
            ExprText::Native(source) => Cow::Borrowed(source),
            // Terraform refuses this, where it might take any stand-in for the real value.
            ExprText::Oversized => "too large".into(),
            ExprText::Template(text) => template::quote(text).into(),
            ExprText::JsonList(items) => {
                let items: Vec<_> = items.iter().map(Self::source).collect();
                format!("[{}]", items.join(", ")).into()
            }
            ExprText::JsonObject(entries) => {
                let entry = |(key, value): &(String, Self)| {
                    format!("{} = {}", template::quote(key), value.source())
                };
                let entries: Vec<_> = entries.iter().map(entry).collect();
                format!("{{ {} }}", entries.join(", ")).into()
            }
        }
    }

    /// The expression as the evaluator takes it.
    pub fn term(&self) -> &Term {
        self.0.term.get_or_init(|| match &self.0.written {
            ExprText::Native(source) => lower::plain(source).unwrap_or_else(|| {
                parse::expression(source, lower::term).unwrap_or_else(Term::Unreadable)
            }),
            ExprText::Template(text) => lower::bare_template(text),
            ExprText::Oversized => Term::Unreadable(parse::TOO_COMPLEX),
            ExprText::JsonList(items) => {
                Term::Tuple(items.iter().map(|item| item.term().clone()).collect())
            }
            ExprText::JsonObject(entries) => Term::Object(
                entries
                    .iter()
                    .map(|(key, value)| (lower::bare_template(key), value.term().clone()))
                    .collect(),
            ),
        })
    }

    fn literal(&self) -> Option<&Literal> {
        let read = || match &self.0.written {
            ExprText::Native(source) => Literal::native(source),
            ExprText::Template(text) => Literal::template(text),
            ExprText::Oversized => None,
            ExprText::JsonList(items) => Some(Literal::List(items.clone())),
            ExprText::JsonObject(entries) => Some(Literal::Object(entries.clone())),
        };
        self.0.literal.get_or_init(read).as_ref()
    }

    /// Whether this is a literal or a plain reference, and so answers one of the methods below.
    pub fn is_literal(&self) -> bool {
        self.literal().is_some()
    }

    pub fn is_null(&self) -> bool {
        // Every attribute that is looked up is asked this, so most must answer without a parser.
        matches!(&self.0.written, ExprText::Native(text) | ExprText::Template(text) if text.as_bytes().windows(4).any(|word| word == b"null"))
            && matches!(self.literal(), Some(Literal::Null))
    }

    pub fn text(&self) -> Option<&str> {
        // Most are plain, and so need no copy.
        if let ExprText::Native(source) = &self.0.written
            && let Some(text) = parse::plain_string(source)
        {
            return Some(text);
        }
        match self.literal()? {
            Literal::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The address, if this is a reference such as `module.a["b"]` and nothing else.
    pub fn reference(&self) -> Option<&str> {
        match self.literal()? {
            Literal::Reference(address) => Some(address),
            _ => None,
        }
    }

    /// The items of a list that holds only literals and references.
    pub fn items(&self) -> Option<&[Expr]> {
        match self.literal()? {
            Literal::List(items) => Some(items),
            _ => None,
        }
    }

    /// The entries of an object that holds only literals and references.
    pub fn entries(&self) -> Option<&[(String, Expr)]> {
        match self.literal()? {
            Literal::Object(entries) => Some(entries),
            _ => None,
        }
    }

    /// A boolean, or a string that Terraform converts to one.
    pub fn boolean(&self) -> Option<bool> {
        match self.literal()? {
            Literal::Bool(value) => Some(*value),
            _ => self.text()?.parse().ok(),
        }
    }

    /// A string or a whole number, where Terraform wants a string.
    pub fn scalar(&self) -> Option<&str> {
        self.text().or_else(|| match self.literal()? {
            Literal::Number(digits) => Some(digits),
            _ => None,
        })
    }

    /// A reference where Terraform wants one and nothing else, so that JSON writes it as a string.
    pub fn address(&self) -> Option<String> {
        match self.literal()? {
            Literal::Reference(address) => Some(address.clone()),
            Literal::Text(text) => Some(Self::parse(text).reference()?.to_owned()),
            _ => None,
        }
    }

    /// The label and the key of `module.LABEL[KEY]`, where the key is any expression.
    pub fn module_instance(&self) -> Option<(String, Expr)> {
        let split = |tree: &Expression, source: &str| {
            let traversal = parse::unwrapped(tree).as_traversal()?;
            let [label, key] = traversal.operators.as_slice() else {
                return None;
            };
            let key = match key.value() {
                TraversalOperator::Index(key) => parse::source_of(key, source)?.to_owned(),
                TraversalOperator::LegacyIndex(index) => index.value().to_string(),
                _ => return None,
            };
            match (traversal.expr.as_variable()?.as_str(), label.value()) {
                ("module", TraversalOperator::GetAttr(label)) => {
                    Some((label.as_str().to_owned(), Self::parse(&key)))
                }
                _ => None,
            }
        };
        let parse = || parse::expression(&self.source(), split).ok()?.map(Box::new);
        self.0
            .module_instance
            .get_or_init(parse)
            .as_deref()
            .cloned()
    }
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.0.written == other.0.written
    }
}

impl fmt::Debug for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.source())
    }
}

/// What can be read of an expression without evaluating it, as in a `source` or a `moved` block.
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
            _ => match (parse::plain_string(source), parse::plain_list(source)) {
                (Some(text), _) => Some(Self::Text(text.to_owned())),
                (_, Some(items)) => Some(Self::List(items.map(Expr::parse).collect())),
                _ => parse::expression(source, Self::of).ok()?,
            },
        }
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
