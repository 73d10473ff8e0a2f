//! One instance's values: those of its block, and what the overrides state beside them.

use std::fmt::Display;

use ipnet::IpNet;

use super::{
    Faults,
    values::{BlockInstance, Values},
};
use crate::{
    azure,
    diagnostic::{Diagnostic, Located, Place, Rule},
    model::{Address, Fact, Known, Origin},
    render::yaml,
    settings::overrides::Stated,
    syntax::hcl::{Block, Expr},
};

pub struct Facts<'a> {
    pub address: &'a Address,
    pub place: &'a Place,
    /// `None` for a network whose block could not be read.
    pub block: Option<&'a Block>,
    pub instance: &'a BlockInstance,
    pub stated: &'a Stated,
    pub values: &'a Values<'a>,
    pub faults: &'a mut Faults,
}

/// One value, seen in two ways.
pub struct Reading<T> {
    /// The literal, else what is stated. Only this decides links that exist without evaluation, so
    /// that a better evaluator never moves one.
    pub written: Option<Known<T>>,
    /// The block's own value where that is known, else what is stated.
    pub actual: Fact<T>,
}

impl<T> Reading<T> {
    /// What decides the links: evaluation fills in only what is not written.
    pub fn deciding(self) -> Fact<T> {
        self.written.map_or(self.actual, Fact::Known)
    }
}

impl<'a> Facts<'a> {
    pub fn argument(&self, name: &str) -> Option<&'a Located<Expr>> {
        self.block?.get(name)
    }

    pub fn text(&self, name: &str) -> Fact<String> {
        self.argument(name)
            .map_or(Fact::Absent, |expr| self.values.text(expr, self.instance))
    }

    pub fn flag(&self, name: &str) -> Fact<bool> {
        self.argument(name)
            .map_or(Fact::Absent, |expr| self.values.flag(expr, self.instance))
    }

    /// Joins the block's value with what is stated under `key`.
    pub fn with_stated<T: Clone + PartialEq>(
        &mut self,
        own: Fact<T>,
        key: &str,
        stated: Option<&Located<T>>,
        agree: impl Fn(&Known<T>, &T) -> bool,
    ) -> Reading<T> {
        let literal = own.known().filter(|own| !own.is_inferred()).cloned();
        let Some(stated) =
            stated.map(|stated| Known::new(stated.value.clone(), &stated.place, Origin::Stated))
        else {
            return Reading {
                written: literal,
                actual: own,
            };
        };
        if let Some(own) = own.known().filter(|own| !agree(own, &stated)) {
            let cause = format!(
                "`{key}` contradicts what the block of `{}` says at {}",
                self.address.name(),
                own.place
            );
            let problem = Diagnostic::new(&stated.place, cause);
            self.faults.findings.push(if !own.is_inferred() {
                Rule::InvalidOverrides.error(problem.help("remove it: `networks` is only for values that genpeer cannot work out"))
            } else if ["peer", "region"].contains(&key) {
                Rule::StaleValue.warning(problem.help("the stated value still decides the links, so removing it changes them; `genpeer diff` shows how"))
            } else {
                Rule::StaleValue.warning(problem.help("remove it; `genpeer show` gives the value that counts"))
            });
        }
        let is_own = own
            .known()
            .is_some_and(|own| literal.is_some() || own.value != stated.value);
        let actual = if is_own {
            own
        } else {
            Fact::Known(stated.clone())
        };
        Reading {
            written: literal.or(Some(stated)),
            actual,
        }
    }

    /// An Azure name from the first of `names` that the block sets. The first is also its key under
    /// `networks`.
    pub fn name(&mut self, names: &[&str], stated: Option<&Located<String>>) -> Reading<String> {
        let own = names
            .iter()
            .map(|name| self.text(name))
            .find(|fact| !matches!(fact, Fact::Absent));
        self.with_stated(own.unwrap_or_default(), names[0], stated, |own, stated| {
            azure::same(own, stated)
        })
    }

    pub fn address_space(&mut self) -> Fact<Vec<IpNet>> {
        let texts = self
            .argument("address_space")
            .map(|expr| self.values.texts(expr, self.instance));
        let texts = texts.unwrap_or_default();
        if let Some(texts) = texts.known()
            && let Some(bad) = texts.iter().find(|text| text.parse::<IpNet>().is_err())
        {
            let bad: String = bad.chars().take(80).collect();
            let cause = format!(
                "`{bad}` in the address space of `{}` is no address prefix",
                self.address.name()
            );
            let problem = Diagnostic::new(&texts.place, cause).help("write it like `10.1.0.0/16`");
            self.faults
                .findings
                .push(Rule::InvalidAddress.lint_error(problem));
        }
        let own = texts.convert(|texts| {
            let prefixes: Result<Vec<IpNet>, _> = texts.iter().map(|text| text.parse()).collect();
            prefixes.map_err(|_| "it holds something that is no address prefix".to_owned())
        });
        let stated = self.stated.address_space.as_ref().map(|stated| {
            Located::new(
                stated
                    .iter()
                    .filter_map(|prefix| prefix.0.parse().ok())
                    .collect(),
                &stated.place,
            )
        });
        let agree = |own: &Known<Vec<IpNet>>, stated: &Vec<IpNet>| {
            IpNet::aggregate(own) == IpNet::aggregate(stated)
        };
        self.with_stated(own, "address_space", stated.as_ref(), agree)
            .actual
    }

    /// Fails for a value that generation cannot do without, and shows the YAML that would state it.
    pub fn demand<T>(&mut self, fact: &Fact<T>, what: &str, key: &str, example: impl Display) {
        let cause = format!("cannot tell {what} before `terraform init`");
        let problem = match fact {
            Fact::Unknown(reason) => Diagnostic::new(&reason.place, cause).note(&reason.value),
            _ => Diagnostic::new(self.place, cause),
        };
        let name = if self.address.key.is_some() {
            yaml::text(&self.address.name())
        } else {
            self.address.label.clone()
        };
        self.faults.unstated.push(problem.help(format_args!(
            "make it a literal, or state it in `.peering_overrides.yml`:\n  networks:\n    {name}: {{ {key}: {example} }}"
        )));
    }
}
