//! Terraform's names for a module block and its instances.

use std::fmt;

use super::Role;
use crate::syntax::quoting::hcl_string;

/// One instance of a `count` or `for_each` block. It displays as `[0]` or `["a"]`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[serde(untagged)]
pub enum InstanceKey {
    Index(usize),
    Text(String),
}

impl InstanceKey {
    /// The key as an HCL value.
    pub fn hcl(&self) -> String {
        match self {
            Self::Index(index) => index.to_string(),
            Self::Text(text) => hcl_string(text),
        }
    }

    /// Reads a key in brackets, and returns what follows it.
    pub fn parse(text: &str) -> Option<(Self, &str)> {
        let inside = text.strip_prefix('[')?;
        if !inside.starts_with('"') {
            let (digits, rest) = inside.split_once(']')?;
            return Some((Self::Index(digits.parse().ok()?), rest));
        }
        // Terraform prints a key with JSON's escapes, and with `${` and `%{` doubled.
        let mut strings = serde_json::Deserializer::from_str(inside).into_iter::<String>();
        let key = strings
            .next()?
            .ok()?
            .replace("$${", "${")
            .replace("%%{", "%{");
        Some((
            Self::Text(key),
            inside.get(strings.byte_offset()..)?.strip_prefix(']')?,
        ))
    }
}

impl fmt::Display for InstanceKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}]", self.hcl())
    }
}

/// A top-level module block, or one instance of it. It displays as `module.spoke["a"]`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address {
    pub label: String,
    pub key: Option<InstanceKey>,
}

impl Address {
    /// Reads the module at the start of a Terraform address, and returns what follows it.
    pub fn parse(address: &str) -> Option<(Self, &str)> {
        Self::parse_name(address.strip_prefix("module.")?)
    }

    /// Reads [`Self::name`], and returns what follows it.
    pub fn parse_name(name: &str) -> Option<(Self, &str)> {
        let (label, rest) = name.split_at(name.find(['.', '[']).unwrap_or(name.len()));
        let (key, rest) = if rest.starts_with('[') {
            InstanceKey::parse(rest).map(|(key, rest)| (Some(key), rest))?
        } else {
            (None, rest)
        };
        Some((
            Self {
                label: label.to_owned(),
                key,
            },
            rest,
        ))
    }

    /// The address without `module.`, as the overrides and messages write it: `spoke["a"]`.
    pub fn name(&self) -> String {
        self.key
            .as_ref()
            .map_or_else(|| self.label.clone(), |key| format!("{}{key}", self.label))
    }

    /// The address of one side's resource, where this is a link's block.
    pub fn peering(&self, role: Role) -> String {
        let (name, resource) = (self.name(), ".azurerm_virtual_network_peering.");
        ["module.", &name, resource, role.name(), "[0]"].concat()
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "module.{}", self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_reads_back_whatever_its_key_holds() {
        let texts = ["a", "", "a\"].b[\"c", "${x}", "%{y}\n", "\\", "é"]
            .map(|key| Some(InstanceKey::Text(key.into())));
        for key in texts
            .into_iter()
            .chain([None, Some(InstanceKey::Index(12))])
        {
            let address = Address {
                label: "spoke-hub".into(),
                key,
            };
            let peering = address.peering(Role::Hub);
            assert_eq!(
                Address::parse(&peering),
                Some((address, ".azurerm_virtual_network_peering.hub[0]"))
            );
        }
    }

    #[test]
    fn a_key_without_quotes_or_an_end_is_none() {
        for name in [
            "spoke[a]",
            "spoke['a']",
            "spoke[\"a\"",
            "spoke[-1]",
            "spoke[",
        ] {
            assert_eq!(Address::parse_name(name), None, "{name}");
        }
    }
}
