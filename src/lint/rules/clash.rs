//! Two peerings of one VNet that cannot both have something, such as one name. Such a rule runs
//! twice: within each unit, which the hook does too, and between units.

use std::hash::Hash;

use foldhash::{HashMap, HashMapExt};

use super::{certain_links, described};
use crate::{
    diagnostic::{Diagnostic, Place},
    model::{Directory, Estate, Fact, Link, Role, Unit},
};

#[derive(Clone, Copy)]
pub enum Extent<'a, 'd> {
    Unit(&'a Unit),
    Estate(&'a Estate, &'d Directory<'a>),
}

/// A side of a link that has what only one may, with the place that gives it.
#[derive(Clone, Copy)]
pub struct Holder<'a> {
    pub link: &'a Link,
    pub role: Role,
    pub place: &'a Place,
}

pub struct Clash<'a> {
    pub first: Holder<'a>,
    pub second: Holder<'a>,
}

impl<'a> Extent<'a, '_> {
    /// Each side that `has` what an earlier one on its VNet has. It is paired with the first alone,
    /// so that the output grows only as the input does.
    pub fn clashes<T: Eq + Hash>(
        self,
        has: impl Fn(&'a Link, Role) -> Option<(T, &'a Place)>,
    ) -> Vec<Clash<'a>> {
        let links: Vec<&Link> = match self {
            Self::Unit(unit) => unit.links().collect(),
            Self::Estate(estate, _) => certain_links(estate).collect(),
        };
        let (mut firsts, mut clashes) = (HashMap::new(), Vec::new());
        for (link, role) in links
            .iter()
            .copied()
            .flat_map(|link| Role::BOTH.map(|role| (link, role)))
        {
            // A network that may not exist clashes only with itself.
            let counts = link.manages(role) && (role == Role::Spoke || link.network.is_certain());
            let Some((thing, place)) = counts.then(|| has(link, role)).flatten() else {
                continue;
            };
            let vnet = match self {
                Self::Unit(_) => link.vnet_key(role),
                Self::Estate(_, directory) => directory.key(link, role),
            };
            let second = Holder { link, role, place };
            if firsts.is_empty() {
                // Growing the table would hash every key again.
                firsts.reserve(2 * links.len());
            }
            let first = *firsts.entry((vnet, thing)).or_insert(second);
            let is_new = match self {
                Self::Unit(_) => first.link != link,
                Self::Estate(..) => first.link.unit() != link.unit(),
            };
            if is_new {
                clashes.push(Clash { first, second });
            }
        }
        clashes
    }

    /// Says `cause` at the second side, and names both.
    pub fn explain(self, Clash { first, second }: &Clash<'_>, cause: &str) -> Diagnostic {
        let describe = |link: &Link| match self {
            Self::Unit(_) => link.to_string(),
            Self::Estate(estate, _) => described(estate, link),
        };
        Diagnostic::new(second.place, cause)
            .note(format!("this one is for {}", describe(second.link)))
            .note(format!(
                "the other is for {}, at {}",
                describe(first.link),
                first.place
            ))
    }
}

impl Clash<'_> {
    /// Whether it takes evaluation to see that both sides exist, and are on one VNet.
    pub fn is_inferred(&self) -> bool {
        let is_inferred = |holder: &Holder<'_>| {
            let network = &holder.link.network;
            let identity = [&network.name, &network.group, &network.subscription];
            network.instances.is_inferred()
                || (holder.role == Role::Spoke && identity.into_iter().any(Fact::is_inferred))
        };
        self.first.link.network != self.second.link.network
            && (is_inferred(&self.first) || is_inferred(&self.second))
    }
}
