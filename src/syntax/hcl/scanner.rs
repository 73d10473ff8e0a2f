//! Top-level blocks and their own attributes, in HCL's native syntax.

use super::{
    Block, Expr, Wanted,
    fault::Fault,
    lexer::{Kind, Lexer, Token},
};
use crate::{
    diagnostic::{Diagnostic, Located},
    syntax::Locator,
};

const LINE_END: &str = "the end of the line";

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
            Item::Block {
                name,
                labels,
                first_label,
                open,
            } => (name, labels, first_label, open),
            Item::Attribute { .. } => continue,
            Item::Stop(token) if token.kind == Kind::End => return Ok(blocks),
            Item::Stop(token) => {
                return Err(explain(Fault::Expected(
                    token.start,
                    "a block, not a closing bracket,",
                )));
            }
        };
        // A kind may be wanted both with a label and without.
        let of_kind = wanted
            .iter()
            .filter(|wanted| wanted.kind.as_bytes() == scanner.lexer.bytes(name));
        let Some(wanted) = of_kind.max_by_key(|wanted| usize::from(wanted.labelled) == labels)
        else {
            scanner.skip_block(open).map_err(explain)?;
            continue;
        };
        let label = first_label.map_or(Some(String::new()), |label| scanner.label(label));
        let Some(label) = label.filter(|_| labels == usize::from(wanted.labelled)) else {
            let expected = if wanted.labelled {
                "a block with one plain label"
            } else {
                "a block with no label"
            };
            return Err(explain(Fault::Expected(name.start, expected)));
        };
        let mut block = Block::new(wanted, label, locator.place(name.start));
        scanner.body(open, wanted, &mut block, locator)?;
        blocks.push(block);
    }
}

/// Whether `text` can follow an `=` without leaving anything open or starting anything else.
pub fn is_one_expression(text: &str) -> bool {
    let attribute = format!("a = {text}\n");
    let mut scanner = Scanner::new(attribute.as_bytes());
    matches!(scanner.item(), Ok(Item::Attribute { .. }))
        && matches!(
            scanner.item(),
            Ok(Item::Stop(Token {
                kind: Kind::End,
                ..
            }))
        )
}

struct Scanner<'a> {
    lexer: Lexer<'a>,
    /// A token that was read ahead.
    ahead: Option<Token>,
}

impl<'a> Scanner<'a> {
    fn new(text: &'a [u8]) -> Self {
        Self {
            lexer: Lexer::new(text),
            ahead: None,
        }
    }

    /// Reads the wanted attributes of the block that `open` starts.
    fn body(
        &mut self,
        open: Token,
        wanted: &Wanted,
        block: &mut Block,
        locator: &Locator<'_>,
    ) -> Result<(), Diagnostic> {
        let explain = |fault: Fault| fault.explain(locator);
        self.lexer.set_depth(1);
        let one_line = self.ahead.insert(self.lexer.token().map_err(explain)?).kind == Kind::Word;
        loop {
            match self.item().map_err(explain)? {
                Item::Attribute { name, start, end } => {
                    match self.ahead.map(|token| token.kind) {
                        Some(Kind::Newline) if one_line => {
                            return Err(explain(Fault::Expected(
                                end,
                                "the `}` of a one-line block",
                            )));
                        }
                        Some(Kind::Close(b'}')) if !one_line => {
                            return Err(explain(Fault::Expected(end, LINE_END)));
                        }
                        _ => {}
                    }
                    if let Some(known) = wanted
                        .attributes
                        .iter()
                        .find(|a| a.as_bytes() == self.lexer.bytes(name))
                    {
                        let value = Expr::parse(self.lexer.slice(start, end));
                        block.add(
                            known,
                            Located {
                                value,
                                place: locator.place(name.start),
                            },
                        )?;
                    }
                }
                Item::Block { open, .. } => self.skip_block(open).map_err(explain)?,
                Item::Stop(token) if token.kind == Kind::Close(b'}') => break,
                Item::Stop(_) => return Err(explain(Fault::Unclosed(open.start, "block"))),
            }
        }
        self.lexer.set_depth(0);
        self.line_end().map_err(explain)
    }

    fn skip_block(&mut self, open: Token) -> Result<(), Fault> {
        self.lexer.close(open, "block")?;
        self.line_end()
    }

    fn line_end(&mut self) -> Result<(), Fault> {
        let token = self.lexer.token()?;
        matches!(token.kind, Kind::Newline | Kind::End)
            .then_some(())
            .ok_or(Fault::Expected(token.start, LINE_END))
    }

    fn item(&mut self) -> Result<Item, Fault> {
        let name = loop {
            let token = self.ahead.take().map_or_else(|| self.lexer.token(), Ok)?;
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
                Kind::Open(b'{') => {
                    return Ok(Item::Block {
                        name,
                        labels,
                        first_label,
                        open: token,
                    });
                }
                Kind::Word | Kind::String => {
                    labels += 1;
                    first_label = first_label.or(Some(token));
                }
                _ => {
                    return Err(Fault::Expected(
                        token.start,
                        if labels == 0 { "`=` or `{`" } else { "`{`" },
                    ));
                }
            }
        }
    }

    fn attribute(&mut self, name: Token) -> Result<Item, Fault> {
        let (mut span, mut previous) = (None, None);
        loop {
            let token = self.lexer.token()?;
            let end = match token.kind {
                Kind::Newline | Kind::End | Kind::Close(_) => {
                    self.ahead = Some(token);
                    let (start, end) = span.ok_or(Fault::Expected(token.start, "a value"))?;
                    return Ok(Item::Attribute { name, start, end });
                }
                Kind::Symbol(b'=' | b',') if previous.is_none() => {
                    return Err(Fault::Expected(token.start, "a value"));
                }
                _ if previous.is_some_and(|previous| self.starts_another(previous, token)) => {
                    return Err(Fault::Expected(token.start, LINE_END));
                }
                Kind::Open(_) => self.lexer.close(token, "bracket")?.end,
                _ => token.end,
            };
            span = Some((span.map_or(token.start, |(start, _)| start), end));
            previous = Some(token);
        }
    }

    /// Whether `token` cannot go on the expression. Joined lines would otherwise hide the second argument.
    fn starts_another(&self, previous: Token, token: Token) -> bool {
        match (previous.kind, token.kind) {
            (_, Kind::Symbol(b',')) => true,
            (_, Kind::Symbol(b'=')) => !self.lexer.is_comparison(token),
            // The exponent of `1e3`.
            (Kind::Digits, Kind::Word) => previous.end != token.start,
            (Kind::Symbol(_), _) | (_, Kind::Symbol(_) | Kind::Open(b'(' | b'[')) => false,
            _ => true,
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
