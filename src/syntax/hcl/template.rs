//! Templates. hcl-edit leaves strip markers unapplied and removes a heredoc's indent in its own
//! way, so both are done here as Terraform does them.

use hcl_edit::template::{Directive, Element, StringTemplate, Strip, Template};

use super::{
    lexer::{Lexer, TokenKind},
    lower,
    parse::{self, MALFORMED},
    term::{Loop, Term},
};

/// A stretch of a template's source.
pub enum Piece<'a> {
    Text(&'a str),
    /// A whole `${}` or `%{}`, or all that is left if it is never closed.
    Code(&'a str),
}

pub fn pieces(mut rest: &str) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        let bytes = rest.as_bytes();
        let opens = |&brace: &usize| match bytes[..brace] {
            [.., b'$', b'$'] | [.., b'%', b'%'] | [] => false,
            [.., last] => matches!(last, b'$' | b'%'),
        };
        let code = memchr::memchr_iter(b'{', bytes).find(opens);
        let length = match code {
            Some(1) => {
                let mut lexer = Lexer::within(rest, 1);
                let close = lexer.token().and_then(|open| lexer.close(open, "template"));
                close.map_or(rest.len(), |close| close.end)
            }
            Some(brace) => brace - 1,
            None => rest.len(),
        };
        let piece;
        (piece, rest) = rest.split_at(length);
        match code {
            Some(1) => Some(Piece::Code(piece)),
            _ => (!piece.is_empty()).then_some(Piece::Text(piece)),
        }
    })
}

/// The value of a template that interpolates nothing.
pub fn constant(text: &str) -> Option<String> {
    pieces(text)
        .all(|piece| matches!(piece, Piece::Text(_)))
        .then(|| text.replace("$${", "${").replace("%%{", "%{"))
}

/// A template without quotes, as a quoted one.
pub fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for piece in pieces(text) {
        match piece {
            Piece::Code(code) => quoted.push_str(code),
            Piece::Text(text) => text.chars().for_each(|character| match character {
                '"' | '\\' => quoted.extend(['\\', character]),
                '\n' => quoted.push_str("\\n"),
                '\r' => quoted.push_str("\\r"),
                _ => quoted.push(character),
            }),
        }
    }
    quoted + "\""
}

pub fn ends_in_heredoc(source: &str) -> bool {
    if !source.contains("<<") {
        return false;
    }
    let line = format!("{source}\n");
    let mut lexer = Lexer::within(&line, 0);
    std::iter::from_fn(|| {
        lexer
            .token()
            .ok()
            .filter(|token| token.kind != TokenKind::End)
    })
    .any(|token| token.kind == TokenKind::Heredoc && token.end == source.len())
}

/// A template without quotes.
pub fn bare(text: &str) -> Term {
    if let Some(text) = constant(text) {
        return Term::Text(text.into());
    }
    let lower = |template: &Template| match template.as_single_element() {
        Some(Element::Interpolation(only)) => lower::term(&only.expr, text),
        _ => Flat::of(template, text, false).into_term(),
    };
    parse::template(text, lower).unwrap_or_else(Term::Unreadable)
}

pub fn quoted(template: &StringTemplate, source: &str) -> Term {
    Flat::of(template, source, true).into_term()
}

/// A heredoc, from its `<<` to its closing name.
pub fn heredoc(source: &str) -> Option<Term> {
    let (opening, rest) = source.strip_prefix("<<")?.split_once('\n')?;
    let text = &rest[..rest.rfind('\n').map_or(0, |end| end + 1)];
    // hcl-edit reads past the end of an empty heredoc if another one follows.
    let name = opening.trim_start_matches('-').trim_end();
    if text.lines().any(|line| line.trim() == name) {
        return None;
    }
    let lower = |template: &Template| {
        let mut flat = Flat::of(template, text, false);
        if opening.starts_with('-') {
            flat.remove_indent();
        }
        flat.into_term()
    };
    Some(parse::template(text, lower).unwrap_or_else(Term::Unreadable))
}

enum Mark {
    /// All the text between two other marks, or one line of it if the template has no quotes.
    Text(String),
    Value(Term),
    If(Term),
    Else,
    For(Box<Loop>),
    End,
}

/// A template as a sequence, because strip markers and indents reach across directives.
struct Flat<'a> {
    marks: Vec<Mark>,
    source: &'a str,
    is_quoted: bool,
    strips_next: bool,
}

impl<'a> Flat<'a> {
    fn of<'e>(
        elements: impl IntoIterator<Item = &'e Element>,
        source: &'a str,
        is_quoted: bool,
    ) -> Self {
        let mut flat = Self {
            marks: Vec::new(),
            source,
            is_quoted,
            strips_next: false,
        };
        for element in elements {
            flat.element(element, false);
        }
        flat
    }

    fn element(&mut self, element: &Element, in_directive: bool) {
        match element {
            // hcl-edit leaves the backslashes in a directive's body, even within quotes.
            Element::Literal(text) if self.is_quoted && in_directive => match unescape(text) {
                Some(text) => self.text(&text),
                None => self.marks.push(Mark::Value(Term::Unreadable(MALFORMED))),
            },
            Element::Literal(text) if self.is_quoted => self.text(text),
            Element::Literal(text) => text.split_inclusive('\n').for_each(|line| self.text(line)),
            Element::Interpolation(value) => {
                self.mark(
                    Mark::Value(lower::term(&value.expr, self.source)),
                    value.strip,
                );
            }
            Element::Directive(directive) => self.directive(directive),
        }
    }

    fn directive(&mut self, directive: &Directive) {
        let end = match directive {
            Directive::If(choice) => {
                let first = &choice.if_expr;
                let condition = lower::term(&first.cond_expr, self.source);
                self.section(Mark::If(condition), first.strip, &first.template);
                if let Some(second) = &choice.else_expr {
                    self.section(Mark::Else, second.strip, &second.template);
                }
                choice.endif_expr.strip
            }
            Directive::For(each) => {
                let head = &each.for_expr;
                let mark = Mark::For(Box::new(Loop {
                    key_name: head.key_var.as_ref().map(|name| name.as_str().into()),
                    value_name: head.value_var.as_str().into(),
                    collection: lower::term(&head.collection_expr, self.source),
                    key: None,
                    value: Term::Null,
                    groups: false,
                    condition: None,
                }));
                self.section(mark, head.strip, &head.template);
                each.endfor_expr.strip
            }
        };
        self.mark(Mark::End, end);
    }

    fn section(&mut self, mark: Mark, strip: Strip, body: &Template) {
        self.mark(mark, strip);
        for element in body {
            self.element(element, true);
        }
    }

    fn text(&mut self, text: &str) {
        let strips = std::mem::take(&mut self.strips_next);
        let text = if strips { text.trim_start() } else { text };
        self.marks.push(Mark::Text(text.to_owned()));
    }

    fn mark(&mut self, mark: Mark, strip: Strip) {
        if strip.strip_start()
            && let Some(Mark::Text(text)) = self.marks.last_mut()
        {
            text.truncate(text.trim_end().len());
        }
        self.strips_next = strip.strip_end();
        self.marks.push(mark);
    }

    /// Removes from each line the indent that all have. Blank lines neither count nor change.
    fn remove_indent(&mut self) {
        let (mut lines, mut indent, mut starts_line) = (Vec::new(), usize::MAX, true);
        for mark in &mut self.marks {
            let Mark::Text(text) = mark else {
                indent = if starts_line { 0 } else { indent };
                starts_line = false;
                continue;
            };
            let ends_line = text.ends_with('\n');
            if starts_line && !(ends_line && text.trim_start().is_empty()) {
                indent = indent.min(text.chars().take_while(|c| c.is_whitespace()).count());
                lines.push(text);
            }
            starts_line = ends_line;
        }
        for line in lines {
            *line = line.chars().skip(indent).collect();
        }
    }

    fn into_term(self) -> Term {
        nest(&mut self.marks.into_iter()).0
    }
}

/// The template up to the end of its section, and whether an `else` follows.
fn nest(marks: &mut impl Iterator<Item = Mark>) -> (Term, bool) {
    let mut parts = Vec::new();
    loop {
        parts.push(match marks.next() {
            Some(Mark::Text(text)) => Term::Text(text.into()),
            Some(Mark::Value(value)) => value,
            Some(Mark::If(condition)) => {
                let (first, has_else) = nest(marks);
                let second = if has_else {
                    nest(marks).0
                } else {
                    Term::Text("".into())
                };
                Term::Conditional([condition, first, second].into())
            }
            Some(Mark::For(mut each)) => {
                each.value = nest(marks).0;
                Term::Join(Term::For(each).into())
            }
            last => return (Term::Template(parts), matches!(last, Some(Mark::Else))),
        });
    }
}

/// Resolves the backslashes in a text whose `$${` and `%%{` are already resolved.
fn unescape(text: &str) -> Option<String> {
    let quoted = format!("\"{}\"", text.replace("${", "$${").replace("%{", "%%{"));
    let tree = hcl_edit::parser::parse_expr(&quoted).ok()?;
    tree.as_str().map(str::to_owned)
}
