//! An expression as the evaluator takes it: without layout, and with heredocs, strip markers and
//! directives worked into plain terms.

use std::sync::Arc;

pub use hcl_edit::expr::BinaryOperator;

#[derive(Clone, Debug)]
pub enum Term {
    /// Why the text could not be parsed, as a clause.
    Unreadable(&'static str),
    Null,
    Bool(bool),
    /// A number as it is written, without a sign.
    Number(Box<str>),
    Text(Arc<str>),
    /// Parts that are converted to strings and joined.
    Template(Vec<Term>),
    /// The strings of a `for` directive, joined.
    Join(Box<Term>),
    Tuple(Vec<Term>),
    Object(Vec<(Term, Term)>),
    /// A name, and what is taken from its value.
    Reference(Box<str>, Vec<Accessor>),
    /// What is taken from the value of anything but a name.
    Traversal(Box<Term>, Vec<Accessor>),
    Call(Box<Call>),
    Not(Box<Term>),
    Negate(Box<Term>),
    Binary(BinaryOperator, Box<[Term; 2]>),
    /// The condition, the result if it holds, and the result if not.
    Conditional(Box<[Term; 3]>),
    For(Box<Loop>),
}

#[derive(Clone, Debug)]
pub enum Accessor {
    Attribute(Box<str>),
    Index(Term),
    /// What is taken from each element.
    Splat(Vec<Accessor>),
}

#[derive(Clone, Debug)]
pub struct Call {
    pub name: Box<str>,
    pub arguments: Vec<Term>,
    /// Whether the last argument ends in `...`.
    pub expands: bool,
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub key_name: Option<Box<str>>,
    pub value_name: Box<str>,
    pub collection: Term,
    /// Set if the result is an object.
    pub key: Option<Term>,
    pub value: Term,
    /// Whether the value ends in `...`.
    pub groups: bool,
    pub condition: Option<Term>,
}

impl Accessor {
    /// The key, if the text spells it out as in `.a` or `["a"]`.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Attribute(name) => Some(name),
            Self::Index(Term::Text(name)) => Some(name),
            _ => None,
        }
    }
}
