//! A network's values: the literals of its block, or what the overrides state in their place.

use std::fmt::Display;

use ipnet::IpNet;

use super::{Blocks, Faults};
use crate::{
    azure,
    diagnostic::{Diagnostic, Located, Place, Rule},
    model::{Config, Fact},
    settings::overrides::Stated,
    syntax::hcl::{Block, Expr},
};

pub struct Facts<'a> {
    pub label: &'a str,
    pub place: &'a Place,
    /// `None` for a network that is out of sight.
    pub block: Option<&'a Block>,
    pub stated: &'a Stated,
    pub faults: &'a mut Faults,
}

impl Facts<'_> {
    pub fn literal<T>(&self, name: &str, read: impl FnOnce(&Expr) -> Option<T>) -> Fact<T> {
        let Some(expr) = self.block.and_then(|block| block.get(name)) else {
            return Fact::Absent;
        };
        read(expr).map_or_else(
            || Fact::Computed(expr.place.clone()),
            |value| Fact::Known(Located::new(value, &expr.place)),
        )
    }

    pub fn literal_text(&self, name: &str) -> Fact<String> {
        self.literal(name, |expr| expr.scalar().map(str::to_owned))
    }

    /// The literal, else what is stated under `key`, which may not contradict it.
    pub fn or_stated<T>(
        &mut self,
        literal: Fact<T>,
        key: &str,
        stated: Option<Located<T>>,
        same: impl Fn(&T, &T) -> bool,
    ) -> Fact<T> {
        match (literal, stated) {
            (Fact::Known(literal), Some(stated)) if !same(&literal, &stated) => {
                let cause = format!(
                    "`{key}` contradicts what the block of `{}` says at {}",
                    self.label, literal.place
                );
                let remedy = "remove it: `networks` is only for values that the block computes";
                self.faults.findings.push(
                    Rule::InvalidOverrides
                        .error(Diagnostic::new(&stated.place, cause).help(remedy)),
                );
                Fact::Known(literal)
            }
            (Fact::Absent | Fact::Computed(_), Some(stated)) => Fact::Known(stated),
            (literal, _) => literal,
        }
    }

    /// An Azure name from the first of `names` that the block sets. The first is also its key under `networks`.
    pub fn name(&mut self, names: &[&str], stated: Option<Located<String>>) -> Fact<String> {
        let literal = names
            .iter()
            .map(|name| self.literal_text(name))
            .find(|fact| !matches!(fact, Fact::Absent));
        self.or_stated(literal.unwrap_or(Fact::Absent), names[0], stated, |a, b| {
            azure::same(a, b)
        })
    }

    pub fn address_space(&mut self) -> Fact<Vec<IpNet>> {
        let literal = self.literal("address_space", |expr| {
            let items = expr.items()?.iter().map(Expr::text);
            azure::address_ranges(items.collect::<Option<Vec<_>>>()?)
        });
        let stated = self.stated.address_space.as_ref().and_then(|stated| {
            Some(Located::new(
                azure::address_ranges(stated.iter().map(|prefix| &*prefix.0))?,
                &stated.place,
            ))
        });
        self.or_stated(literal, "address_space", stated, PartialEq::eq)
    }

    /// The region of a managed network, from the block that its `bootstrap` names.
    pub fn bootstrap_region(&mut self, blocks: &Blocks, config: &Config) -> Fact<String> {
        let label = self.literal("bootstrap", |expr| bootstrap_label(expr).map(str::to_owned));
        let Fact::Known(label) = &label else {
            return label;
        };
        let configured = |region: &str| config.regions.contains_key(region);
        let by_label = label
            .strip_prefix("bs_")
            .filter(|region| configured(region));
        let block = blocks.modules.get(&label.value).map(|module| &module.block);
        let by_argument = block
            .and_then(|block| block.get("region"))
            .and_then(|r| Some((r.text()?, &r.place)));
        match (by_label, by_argument) {
            (Some(named), Some((region, place))) if region != named && configured(region) => {
                self.faults.failures.push(
                    Diagnostic::new(
                        place,
                        format!(
                            "`{}` is named for region `{named}`, but sets `{region}`",
                            label.value
                        ),
                    )
                    .help(format_args!(
                        "`{}` could peer in either: make the label and `region` agree",
                        self.label
                    )),
                );
                Fact::Known(Located::new(named.to_owned(), &label.place))
            }
            (Some(named), _) => Fact::Known(Located::new(named.to_owned(), &label.place)),
            (None, Some((region, place))) => Fact::Known(Located::new(region.to_owned(), place)),
            (None, None) => Fact::Computed(label.place.clone()),
        }
    }

    /// Fails for a value that generation cannot do without, and shows the YAML that would state it.
    pub fn demand<T>(&mut self, fact: &Fact<T>, what: &str, key: &str, example: impl Display) {
        let place = if let Fact::Computed(place) = fact {
            place
        } else {
            self.place
        };
        self.faults
            .unstated
            .push(Diagnostic::new(place, format!("cannot tell {what} before `terraform init`")).help(format_args!(
            "make it a literal, or state it in `.peering_overrides.yml`:\n  networks:\n    {}: {{ {key}: {example} }}",
            self.label
        )));
    }
}

/// X in `module.X`.
pub fn bootstrap_label(expr: &Expr) -> Option<&str> {
    let address = expr.reference()?;
    address
        .strip_prefix("module.")
        .filter(|label| !label.contains(['.', '[']))
}
