//! References to providers, and the `providers` map of a module block.

use hcl_edit::expr::{Expression, ObjectKey};

use super::{Expr, parse};

/// A reference to a provider configuration, such as `azurerm.by_env[each.key]`.
pub struct ProviderRef {
    /// The name and the alias, such as `azurerm.by_env`.
    pub address: String,
    /// The key of one of OpenTofu's provider instances.
    pub key: Option<Expr>,
}

/// What stands where a provider is named is no reference to one.
pub struct UnreadableProvider;

impl ProviderRef {
    /// The configuration that has no alias.
    pub fn default_of(name: &str) -> Self {
        Self {
            address: name.to_owned(),
            key: None,
        }
    }

    /// JSON, and Terraform's old syntax, write a reference as a string.
    pub fn of(expr: &Expr) -> Result<Self, UnreadableProvider> {
        let source = expr.text().map_or_else(|| expr.source(), Into::into);
        Self::parse(&source).ok_or(UnreadableProvider)
    }

    /// What a map gives for a provider's address, if it has an entry for that.
    pub fn in_map(map: &Expr, address: &str) -> Result<Option<Self>, UnreadableProvider> {
        let value = match map.entries() {
            Some(entries) => {
                (entries.iter().find(|(key, _)| key == address)).map(|(_, value)| value.clone())
            }
            None => parse::expression(&map.source(), |tree, source| entry(tree, source, address))
                .or(Err(UnreadableProvider))??,
        };
        value.as_ref().map(Self::of).transpose()
    }

    pub fn name(&self) -> &str {
        self.address.split('.').next().unwrap_or_default()
    }

    pub fn alias(&self) -> Option<&str> {
        Some(self.address.split_once('.')?.1)
    }

    fn parse(source: &str) -> Option<Self> {
        let (address, key) = match source.split_once('[') {
            Some((address, rest)) => (address, Some(rest.trim_end().strip_suffix(']')?)),
            None => (source, None),
        };
        if !super::is_one_expression(address) || !key.is_none_or(super::is_one_expression) {
            return None;
        }
        Some(Self {
            address: Expr::parse(address).reference()?.to_owned(),
            key: key.map(Expr::parse),
        })
    }
}

/// The entry of a map that is no literal, since one of its providers has a computed key.
fn entry(
    tree: &Expression,
    source: &str,
    address: &str,
) -> Result<Option<Expr>, UnreadableProvider> {
    let mut entries = tree.as_object().ok_or(UnreadableProvider)?.iter();
    let found = entries.find(|(key, _)| match key {
        ObjectKey::Ident(key) => key.as_str() == address,
        ObjectKey::Expression(key) => {
            key.as_str().or(parse::source_of(key, source)) == Some(address)
        }
    });
    let written = found.map(|(_, value)| parse::source_of(value.expr(), source));
    written
        .map(|written| written.map(Expr::parse).ok_or(UnreadableProvider))
        .transpose()
}
