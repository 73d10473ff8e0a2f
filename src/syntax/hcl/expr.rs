//! The expressions whose value is known before `terraform init`.

use std::fmt::Write;

use super::lexer::{Kind, Lexer, Token};

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Null,
    Bool(bool),
    /// A whole number.
    Number(String),
    Text(String),
    /// A traversal such as `module.a["b"]`, without spaces.
    Reference(String),
    List(Vec<Expr>),
    Object(Vec<(String, Expr)>),
    /// Anything else, as written.
    Computed(String),
}

impl Expr {
    /// Reads an expression that the scanner has delimited, and so held to the nesting limit.
    pub fn parse(source: &[u8]) -> Self {
        literal(source)
            .unwrap_or_else(|| Self::Computed(String::from_utf8_lossy(source).into_owned()))
    }

    /// Reads a string of a `.tf.json` file, which is a template without backslash escapes.
    pub(super) fn json_template(text: &str) -> Self {
        let quoted = format!("\"{text}\"");
        let within_limits = || Lexer::new(quoted.as_bytes()).token().is_ok();
        let value = unescape(text, false)
            .map(Self::Text)
            .or_else(|| within_limits().then(|| unwrap(text))?);
        value.unwrap_or(Self::Computed(quoted))
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self {
            Some(text)
        } else {
            None
        }
    }

    /// The address, if this is a reference such as `module.a["b"]` and nothing else.
    pub fn reference(&self) -> Option<&str> {
        if let Self::Reference(address) = self {
            Some(address)
        } else {
            None
        }
    }

    /// The items of a list that holds only literals and references.
    pub fn items(&self) -> Option<&[Expr]> {
        if let Self::List(items) = self {
            Some(items)
        } else {
            None
        }
    }

    /// The entries of an object that holds only literals and references.
    pub fn entries(&self) -> Option<&[(String, Expr)]> {
        if let Self::Object(entries) = self {
            Some(entries)
        } else {
            None
        }
    }

    /// A boolean, or a string that Terraform converts to one.
    pub fn boolean(&self) -> Option<bool> {
        match self {
            Self::Bool(value) => Some(*value),
            _ => self.text()?.parse().ok(),
        }
    }

    /// A string or a whole number, where Terraform wants a string.
    pub fn scalar(&self) -> Option<&str> {
        if let Self::Number(digits) = self {
            Some(digits)
        } else {
            self.text()
        }
    }

    /// A reference where Terraform wants one and nothing else, so that JSON writes it as a string.
    pub fn address(&self) -> Option<String> {
        match self {
            Self::Reference(address) => Some(address.clone()),
            Self::Text(text) if super::is_one_expression(text) => match literal(text.as_bytes())? {
                Self::Reference(address) => Some(address),
                _ => None,
            },
            _ => None,
        }
    }
}

fn literal(source: &[u8]) -> Option<Expr> {
    // Most values are plain strings, which need no lexer.
    if let [b'"', inside @ .., b'"'] = source
        && !inside
            .iter()
            .any(|byte| matches!(byte, b'"' | b'\\' | b'$' | b'%'))
    {
        return String::from_utf8(inside.to_vec()).ok().map(Expr::Text);
    }
    let mut lexer = Lexer::new(source);
    let mut parser = Parser {
        next: lexer.token().ok()?,
        lexer,
    };
    let value = parser.spaced_value()?;
    (parser.next.kind == Kind::End).then_some(value)
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    next: Token,
}

impl<'a> Parser<'a> {
    fn take(&mut self) -> Option<(Kind, &'a str)> {
        let token = std::mem::replace(&mut self.next, self.lexer.token().ok()?);
        Some((
            token.kind,
            std::str::from_utf8(self.lexer.bytes(token)).ok()?,
        ))
    }

    fn eat(&mut self, kind: Kind) -> bool {
        self.next.kind == kind && self.take().is_some()
    }

    fn spaced_value(&mut self) -> Option<Expr> {
        while self.eat(Kind::Newline) {}
        let value = self.value()?;
        while self.eat(Kind::Newline) {}
        Some(value)
    }

    /// Skips separators, then takes `closer` if it is next.
    fn closes(&mut self, closer: u8) -> bool {
        while self.eat(Kind::Newline) || self.eat(Kind::Symbol(b',')) {}
        self.eat(Kind::Close(closer))
    }

    fn value(&mut self) -> Option<Expr> {
        Some(match self.take()? {
            (Kind::Word, "null") => Expr::Null,
            (Kind::Word, "true") => Expr::Bool(true),
            (Kind::Word, "false") => Expr::Bool(false),
            (Kind::Word, root) => Expr::Reference(self.traversal(root.to_owned())?),
            (Kind::Digits, digits) => Expr::Number(digits.parse::<u128>().ok()?.to_string()),
            (Kind::String, quoted) => {
                let inside = &quoted[1..quoted.len() - 1];
                unescape(inside, true)
                    .map(Expr::Text)
                    .or_else(|| unwrap(inside))?
            }
            (Kind::Open(b'('), _) => self
                .spaced_value()
                .filter(|_| self.eat(Kind::Close(b')')))?,
            (Kind::Open(b'['), _) => {
                let mut items = Vec::new();
                while !self.closes(b']') {
                    items.push(self.spaced_value()?);
                    matches!(self.next.kind, Kind::Symbol(b',') | Kind::Close(b']'))
                        .then_some(())?;
                }
                Expr::List(items)
            }
            (Kind::Open(b'{'), _) => {
                let mut entries = Vec::new();
                while !self.closes(b'}') {
                    let (Expr::Reference(key) | Expr::Text(key)) = self.value()? else {
                        return None;
                    };
                    (self.eat(Kind::Symbol(b'=')) || self.eat(Kind::Symbol(b':'))).then_some(())?;
                    entries.push((key, self.value()?));
                }
                Expr::Object(entries)
            }
            _ => return None,
        })
    }

    fn traversal(&mut self, mut address: String) -> Option<String> {
        loop {
            if self.eat(Kind::Symbol(b'.')) {
                match self.take()? {
                    (Kind::Word, name) => write!(address, ".{name}").ok()?,
                    // The old way to write an index.
                    (Kind::Digits, index) => write!(address, "[{index}]").ok()?,
                    _ => return None,
                }
            } else if self.eat(Kind::Open(b'[')) {
                let (Kind::Digits | Kind::String, key) = self.take()? else {
                    return None;
                };
                self.eat(Kind::Close(b']'))
                    .then(|| write!(address, "[{key}]").ok())??;
            } else {
                return Some(address);
            }
        }
    }
}

/// The value of a template that is one `${}` and nothing else.
fn unwrap(template: &str) -> Option<Expr> {
    let inside = template.strip_prefix("${")?.strip_suffix('}')?;
    let inside = inside.strip_prefix('~').unwrap_or(inside);
    literal(inside.strip_suffix('~').unwrap_or(inside).as_bytes())
}

/// The text of a template that interpolates nothing.
fn unescape(mut rest: &str, backslashes: bool) -> Option<String> {
    let mut text = String::with_capacity(rest.len());
    while let Some(character) = rest.chars().next() {
        let (value, length) = match rest.as_bytes() {
            [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => {
                text.push(character);
                ('{', 3)
            }
            [b'$' | b'%', b'{', ..] => return None,
            [b'\\', escape, ..] if backslashes => match escape {
                b'n' => ('\n', 2),
                b'r' => ('\r', 2),
                b't' => ('\t', 2),
                b'"' | b'\\' => (char::from(*escape), 2),
                b'u' | b'U' => {
                    let length = if *escape == b'u' { 6 } else { 10 };
                    (
                        char::from_u32(u32::from_str_radix(rest.get(2..length)?, 16).ok()?)?,
                        length,
                    )
                }
                _ => return None,
            },
            _ => (character, character.len_utf8()),
        };
        text.push(value);
        rest = &rest[length..];
    }
    Some(text)
}
