//! From hcl-edit's tree to terms.

use hcl_edit::{
    Decorated,
    expr::{Expression, ForExpr, FuncCall, ObjectKey, Traversal, TraversalOperator, UnaryOperator},
    template::{Directive, Element, Strip, Template},
};

use super::{
    parse::{self, MALFORMED},
    template,
    term::{Accessor, Call, Loop, Term},
};

/// The term for a text that is too plain to need the parser.
pub fn plain(source: &str) -> Option<Term> {
    if let Some(text) = parse::plain_string(source) {
        return Some(Term::Text(text.into()));
    }
    if let Some(items) = parse::plain_list(source) {
        return items.map(plain).collect::<Option<_>>().map(Term::Tuple);
    }
    if let Ok(value) = source.parse() {
        return Some(Term::Bool(value));
    }
    if let Some((name, argument)) = parse::short_call(source) {
        let arguments = match argument {
            "" => Vec::new(),
            _ => vec![plain(argument)?],
        };
        let (name, expands) = (name.into(), false);
        return Some(Term::Call(Box::new(Call {
            name,
            arguments,
            expands,
        })));
    }
    let mut names = parse::is_dotted_name(source).then(|| source.split('.'))?;
    let root = names.next()?.into();
    let accesses = names.map(|name| Accessor::Attribute(name.into()));
    Some(Term::Reference(root, accesses.collect()))
}

pub fn term(tree: &Expression, source: &str) -> Term {
    let lower = |tree| term(tree, source);
    match parse::unwrapped(tree) {
        Expression::Null(_) => Term::Null,
        Expression::Bool(value) => Term::Bool(*value.value()),
        Expression::Number(number) => match number.as_repr() {
            Some(written) => self::number(written),
            None => Term::Unreadable(MALFORMED),
        },
        Expression::String(text) => Term::Text(text.as_str().into()),
        Expression::StringTemplate(elements) => {
            FlatTemplate::of(elements, source, true).into_term()
        }
        heredoc @ Expression::HeredocTemplate(_) => parse::source_of(heredoc, source)
            .and_then(self::heredoc)
            .unwrap_or(Term::Unreadable(MALFORMED)),
        Expression::Array(items) => Term::Tuple(items.iter().map(lower).collect()),
        Expression::Object(entries) => Term::Object(
            entries
                .iter()
                .map(|(name, value)| (key(name, source), lower(value.expr())))
                .collect(),
        ),
        Expression::Parenthesis(inside) => lower(inside.inner()),
        Expression::Variable(name) => Term::Reference(name.as_str().into(), Vec::new()),
        Expression::Traversal(path) => traversal(path, source),
        Expression::FuncCall(function) => call(function, source),
        Expression::UnaryOp(unary) => match unary.operator.value() {
            UnaryOperator::Neg => Term::Negate(lower(&unary.expr).into()),
            UnaryOperator::Not => Term::Not(lower(&unary.expr).into()),
        },
        Expression::BinaryOp(binary) => Term::Binary(
            *binary.operator.value(),
            [lower(&binary.lhs_expr), lower(&binary.rhs_expr)].into(),
        ),
        Expression::Conditional(choice) => Term::Conditional(
            [&choice.cond_expr, &choice.true_expr, &choice.false_expr]
                .map(lower)
                .into(),
        ),
        Expression::ForExpr(each) => for_loop(each, source),
    }
}

fn number(written: &str) -> Term {
    match written.strip_prefix('-') {
        Some(digits) => Term::Negate(Term::Number(digits.trim().into()).into()),
        None => Term::Number(written.into()),
    }
}

fn key(key: &ObjectKey, source: &str) -> Term {
    match key {
        ObjectKey::Ident(name) => Term::Text(name.as_str().into()),
        ObjectKey::Expression(Expression::Null(_)) => Term::Text("null".into()),
        ObjectKey::Expression(tree) => match term(tree, source) {
            // Terraform refuses `a.b = 1` as ambiguous, but takes `a[b] = 1`.
            Term::Reference(root, path)
                if tree.is_traversal() && path.iter().all(|access| access.name().is_some()) =>
            {
                let names: Vec<&str> = path.iter().filter_map(Accessor::name).collect();
                Term::DottedKey(format!("{root}.{}", names.join(".")).into())
            }
            key => key,
        },
    }
}

fn traversal(traversal: &Traversal, source: &str) -> Term {
    let path = accesses(&traversal.operators, source, 0);
    match &traversal.expr {
        Expression::Variable(name) => Term::Reference(name.as_str().into(), path),
        other => Term::Traversal(term(other, source).into(), path),
    }
}

fn accesses(
    mut rest: &[Decorated<TraversalOperator>],
    source: &str,
    splats: usize,
) -> Vec<Accessor> {
    const NESTED_SPLATS: usize = 16;
    let mut path = Vec::with_capacity(rest.len());
    while let [operator, after @ ..] = rest {
        rest = after;
        let mut splat = |length| {
            let inside;
            (inside, rest) = rest.split_at(length);
            Accessor::Splat(accesses(inside, source, splats + 1))
        };
        path.push(match operator.value() {
            TraversalOperator::GetAttr(name) => Accessor::Attribute(name.as_str().into()),
            TraversalOperator::Index(key) => Accessor::Index(term(key, source)),
            TraversalOperator::LegacyIndex(index) => Accessor::Index(number(&index.to_string())),
            _ if splats == NESTED_SPLATS => Accessor::Index(Term::Unreadable(MALFORMED)),
            TraversalOperator::FullSplat(_) => splat(after.len()),
            // The older `.*` reaches only as far as the dots go, and cannot hold another.
            TraversalOperator::AttrSplat(_) => {
                let dotted = after.iter().take_while(|operator| {
                    use TraversalOperator::{GetAttr, LegacyIndex};
                    matches!(operator.value(), GetAttr(_) | LegacyIndex(_))
                });
                let length = dotted.count();
                match after.get(length).map(Decorated::value) {
                    Some(TraversalOperator::AttrSplat(_)) => {
                        Accessor::Index(Term::Unreadable(MALFORMED))
                    }
                    _ => splat(length),
                }
            }
        });
    }
    path
}

fn call(call: &FuncCall, source: &str) -> Term {
    let parts = call.name.namespace.iter().chain([&call.name.name]);
    let parts: Vec<&str> = parts.map(|part| part.as_str()).collect();
    Term::Call(Box::new(Call {
        name: parts.join("::").into(),
        arguments: call.args.iter().map(|tree| term(tree, source)).collect(),
        expands: call.args.expand_final(),
    }))
}

fn for_loop(each: &ForExpr, source: &str) -> Term {
    Term::For(Box::new(Loop {
        key_name: each.intro.key_var.as_ref().map(|name| name.as_str().into()),
        value_name: each.intro.value_var.as_str().into(),
        collection: term(&each.intro.collection_expr, source),
        key: each.key_expr.as_ref().map(|key| term(key, source)),
        value: term(&each.value_expr, source),
        groups: each.grouping,
        condition: each.cond.as_ref().map(|only| term(&only.expr, source)),
    }))
}

/// A template without quotes.
pub fn bare_template(text: &str) -> Term {
    // Terraform takes what follows a lone carriage return for plain text, escapes and all.
    let mut after_returns = text.split('\r').skip(1);
    if text.contains('{') && after_returns.any(|rest| !rest.starts_with('\n')) {
        return Term::Unreadable("a template has a carriage return that ends no line");
    }
    if let Some(text) = template::constant(text) {
        return Term::Text(text.into());
    }
    let lower = |template: &Template| match template.as_single_element() {
        Some(Element::Interpolation(only)) => term(&only.expr, text),
        _ => FlatTemplate::of(template, text, false).into_term(),
    };
    parse::template(text, lower).unwrap_or_else(Term::Unreadable)
}

/// A heredoc, from its `<<` to its closing name.
fn heredoc(source: &str) -> Option<Term> {
    let (opening, rest) = source.strip_prefix("<<")?.split_once('\n')?;
    let text = &rest[..rest.rfind('\n').map_or(0, |end| end + 1)];
    // hcl-edit reads past the end of an empty heredoc if another one follows.
    let name = opening.trim_start_matches('-').trim_end();
    if text.lines().any(|line| line.trim() == name) {
        return None;
    }
    let lower = |template: &Template| {
        let mut flat = FlatTemplate::of(template, text, false);
        if opening.starts_with('-') {
            flat.remove_indent();
        }
        flat.into_term()
    };
    Some(parse::template(text, lower).unwrap_or_else(Term::Unreadable))
}

enum TemplateToken {
    /// All the text between two other tokens, or one line of it if the template has no quotes.
    Text(String),
    Value(Term),
    If(Term),
    Else,
    For(Box<Loop>),
    End,
}

/// A template as a sequence, because strip markers and indents reach across directives. hcl-edit
/// leaves strip markers unapplied and removes a heredoc's indent in its own way, so both are done
/// here as Terraform does them.
struct FlatTemplate<'a> {
    tokens: Vec<TemplateToken>,
    source: &'a str,
    is_quoted: bool,
    strips_next: bool,
}

impl<'a> FlatTemplate<'a> {
    fn of<'e>(
        elements: impl IntoIterator<Item = &'e Element>,
        source: &'a str,
        is_quoted: bool,
    ) -> Self {
        let mut flat = Self {
            tokens: Vec::new(),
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
                None => self
                    .tokens
                    .push(TemplateToken::Value(Term::Unreadable(MALFORMED))),
            },
            Element::Literal(text) if self.is_quoted => self.text(text),
            Element::Literal(text) => text.split_inclusive('\n').for_each(|line| self.text(line)),
            Element::Interpolation(value) => {
                self.token(
                    TemplateToken::Value(term(&value.expr, self.source)),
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
                let condition = term(&first.cond_expr, self.source);
                self.section(TemplateToken::If(condition), first.strip, &first.template);
                if let Some(second) = &choice.else_expr {
                    self.section(TemplateToken::Else, second.strip, &second.template);
                }
                choice.endif_expr.strip
            }
            Directive::For(each) => {
                let head = &each.for_expr;
                let token = TemplateToken::For(Box::new(Loop {
                    key_name: head.key_var.as_ref().map(|name| name.as_str().into()),
                    value_name: head.value_var.as_str().into(),
                    collection: term(&head.collection_expr, self.source),
                    key: None,
                    value: Term::Null,
                    groups: false,
                    condition: None,
                }));
                self.section(token, head.strip, &head.template);
                each.endfor_expr.strip
            }
        };
        self.token(TemplateToken::End, end);
    }

    fn section(&mut self, token: TemplateToken, strip: Strip, body: &Template) {
        self.token(token, strip);
        for element in body {
            self.element(element, true);
        }
    }

    fn text(&mut self, text: &str) {
        let strips = std::mem::take(&mut self.strips_next);
        let text = if strips { text.trim_start() } else { text };
        self.tokens.push(TemplateToken::Text(text.to_owned()));
    }

    fn token(&mut self, token: TemplateToken, strip: Strip) {
        if strip.strip_start()
            && let Some(TemplateToken::Text(text)) = self.tokens.last_mut()
        {
            text.truncate(text.trim_end().len());
        }
        self.strips_next = strip.strip_end();
        self.tokens.push(token);
    }

    /// Removes from each line the indent that all have. Blank lines neither count nor change.
    fn remove_indent(&mut self) {
        let (mut lines, mut indent, mut starts_line) = (Vec::new(), usize::MAX, true);
        for token in &mut self.tokens {
            let TemplateToken::Text(text) = token else {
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
        nest(&mut self.tokens.into_iter()).0
    }
}

/// The template up to the end of its section, and whether an `else` follows.
fn nest(tokens: &mut impl Iterator<Item = TemplateToken>) -> (Term, bool) {
    let mut parts = Vec::new();
    loop {
        parts.push(match tokens.next() {
            Some(TemplateToken::Text(text)) => Term::Text(text.into()),
            Some(TemplateToken::Value(value)) => value,
            Some(TemplateToken::If(condition)) => {
                let (first, has_else) = nest(tokens);
                let second = if has_else {
                    nest(tokens).0
                } else {
                    Term::Text("".into())
                };
                Term::Conditional([condition, first, second].into())
            }
            Some(TemplateToken::For(mut each)) => {
                each.value = nest(tokens).0;
                Term::Join(Term::For(each).into())
            }
            last => {
                return (
                    Term::Template(parts),
                    matches!(last, Some(TemplateToken::Else)),
                );
            }
        });
    }
}

/// Resolves the backslashes in a text whose `$${` and `%%{` are already resolved.
fn unescape(text: &str) -> Option<String> {
    let quoted = format!("\"{}\"", text.replace("${", "$${").replace("%{", "%%{"));
    let tree = hcl_edit::parser::parse_expr(&quoted).ok()?;
    tree.as_str().map(str::to_owned)
}
