use super::Expr;
use crate::diagnostic::{Diagnostic, Located, Place};

/// A kind of top-level block to keep, and which of its attributes.
pub struct Wanted {
    pub kind: &'static str,
    pub labelled: bool,
    pub attributes: &'static [&'static str],
}

#[derive(Clone, Debug)]
pub struct Block {
    pub kind: &'static str,
    /// Empty for a kind that takes none.
    pub label: String,
    pub place: Place,
    pub attributes: Vec<(&'static str, Located<Expr>)>,
}

impl Block {
    pub(super) fn new(wanted: &Wanted, label: String, place: Place) -> Self {
        Self {
            kind: wanted.kind,
            label,
            place,
            attributes: Vec::new(),
        }
    }

    /// An attribute that is set. Terraform takes `null` as not set.
    pub fn get(&self, name: &str) -> Option<&Located<Expr>> {
        self.attributes
            .iter()
            .find(|(known, expr)| *known == name && expr.value != Expr::Null)
            .map(|(_, expr)| expr)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.text()
    }

    /// Replaces an attribute whole, as an override file does.
    pub fn set(&mut self, name: &'static str, expr: Located<Expr>) {
        self.attributes.retain(|(known, _)| *known != name);
        self.attributes.push((name, expr));
    }

    pub(super) fn add(
        &mut self,
        name: &'static str,
        expr: Located<Expr>,
    ) -> Result<(), Diagnostic> {
        if let Some((_, first)) = self.attributes.iter().find(|(known, _)| *known == name) {
            return Err(Diagnostic::new(
                &expr.place,
                format!("`{name}` is set twice in one block"),
            )
            .help(format_args!("keep this or the one at {}", first.place)));
        }
        self.attributes.push((name, expr));
        Ok(())
    }
}
