//! Top-level blocks and their own attributes, in HCL's native syntax.

use super::{
    Block, Expr, Wanted,
    lexer::{Fault, Kind, Lexer, Token},
};
use crate::{
    report::{Diagnostic, Located},
    syntax::Locator,
};

enum Item {
    Attribute {
        name: Token,
        start: usize,
        end: usize,
    },
    /// The lexer stands just after `open`.
    Block {
        name: Token,
        labels: usize,
        first_label: Option<Token>,
        open: Token,
    },
    /// The end of the file, or a closing bracket.
    Stop(Token),
}

pub fn blocks(locator: &Locator<'_>, wanted: &[Wanted]) -> Result<Vec<Block>, Diagnostic> {
    let explain = |fault: Fault| fault.explain(locator);
    let mut scanner = Scanner::new(locator.bytes());
    let mut blocks = Vec::new();
    loop {
        let (name, labels, first_label, open) = match scanner.item().map_err(explain)? {
            Item::Block { name, labels, first_label, open } => (name, labels, first_label, open),
            Item::Attribute { .. } => continue,
            Item::Stop(token) if token.kind == Kind::End => return Ok(blocks),
            Item::Stop(token) => return Err(explain(Fault::Expected(token.start, "a block, not a closing bracket,"))),
        };
        let Some(wanted) = wanted.iter().find(|wanted| wanted.kind.as_bytes() == scanner.lexer.bytes(name)) else {
            scanner.lexer.close(open, "block").map_err(explain)?;
            continue;
        };
        let label = first_label.map_or(Some(String::new()), |label| scanner.label(label));
        let Some(label) = label.filter(|_| labels == usize::from(wanted.labelled)) else {
            let expected = if wanted.labelled { "a block with one plain label" } else { "a block with no label" };
            return Err(explain(Fault::Expected(name.start, expected)));
        };
        let mut block = Block::new(wanted, label, locator.place(name.start));
        loop {
            match scanner.item().map_err(explain)? {
                Item::Attribute { name, start, end } => {
                    if let Some(known) = wanted.attributes.iter().find(|a| a.as_bytes() == scanner.lexer.bytes(name)) {
                        let value = Expr::parse(scanner.lexer.slice(start, end));
                        block.add(known, Located { value, place: locator.place(name.start) })?;
                    }
                }
                Item::Block { open, .. } => drop(scanner.lexer.close(open, "block").map_err(explain)?),
                Item::Stop(token) if token.kind == Kind::Close(b'}') => break,
                Item::Stop(_) => return Err(explain(Fault::Unclosed(open.start, "block"))),
            }
        }
        blocks.push(block);
    }
}

/// Whether `text` can follow an `=` without leaving anything open or starting anything else.
pub fn is_one_expression(text: &str) -> bool {
    let attribute = format!("a = {text}\n");
    let mut scanner = Scanner::new(attribute.as_bytes());
    matches!(scanner.item(), Ok(Item::Attribute { .. }))
        && matches!(scanner.item(), Ok(Item::Stop(Token { kind: Kind::End, .. })))
}

struct Scanner<'a> {
    lexer: Lexer<'a>,
    /// What ended the last attribute, where that also ends the body.
    stop: Option<Token>,
}

impl<'a> Scanner<'a> {
    fn new(text: &'a [u8]) -> Self {
        Self { lexer: Lexer::new(text), stop: None }
    }

    fn item(&mut self) -> Result<Item, Fault> {
        let name = loop {
            let token = self.stop.take().map_or_else(|| self.lexer.token(), Ok)?;
            match token.kind {
                Kind::Newline => {}
                Kind::Word => break token,
                Kind::End | Kind::Close(_) => return Ok(Item::Stop(token)),
                _ => return Err(Fault::Expected(token.start, "an argument or a block")),
            }
        };
        let (mut labels, mut first_label) = (0, None);
        loop {
            let token = self.lexer.token()?;
            match token.kind {
                Kind::Symbol(b'=') if labels == 0 => return self.attribute(name),
                Kind::Open(b'{') => return Ok(Item::Block { name, labels, first_label, open: token }),
                Kind::Word | Kind::String => {
                    labels += 1;
                    first_label = first_label.or(Some(token));
                }
                _ => return Err(Fault::Expected(token.start, if labels == 0 { "`=` or `{`" } else { "`{`" })),
            }
        }
    }

    fn attribute(&mut self, name: Token) -> Result<Item, Fault> {
        let mut span = None;
        loop {
            let token = self.lexer.token()?;
            let end = match token.kind {
                Kind::Newline | Kind::End | Kind::Close(_) => {
                    self.stop = Some(token);
                    let (start, end) = span.ok_or(Fault::Expected(token.start, "a value"))?;
                    return Ok(Item::Attribute { name, start, end });
                }
                Kind::Symbol(b',' | b';') => return Err(Fault::Expected(token.start, "the end of the line")),
                Kind::Open(_) => self.lexer.close(token, "bracket")?.end,
                _ => token.end,
            };
            span = Some((span.map_or(token.start, |(start, _)| start), end));
        }
    }

    fn label(&self, token: Token) -> Option<String> {
        let bytes = self.lexer.bytes(token);
        match token.kind {
            Kind::Word => String::from_utf8(bytes.to_vec()).ok(),
            _ => Expr::parse(bytes).text().map(str::to_owned),
        }
    }
}
