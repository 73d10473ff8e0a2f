//! The rules that judge a resolved model. Those that resolving itself needs, such as `unknown-hub`, are in `resolve`.

mod addresses;
mod cycles;
mod duplicate_links;
mod gateways;
mod hubs;
mod names;
mod overrides;

pub use cycles::cycles;
use rayon::iter::{IntoParallelRefIterator, ParallelIterator};

use crate::{
    diagnostic::Finding,
    model::{Estate, Fact, Link, NetworkKind, Role, Unit},
    resolve::order::Order,
};

const UNIT_RULES: &[fn(&Unit) -> Vec<Finding>] =
    &[names::in_unit, gateways::in_unit, overrides::dead];

const ESTATE_RULES: &[fn(&Estate) -> Vec<Finding>] = &[
    names::across_units,
    gateways::across_units,
    duplicate_links::check,
    addresses::overlaps,
    hubs::limits,
    hubs::units,
    |estate| cycles(estate, &Order::of(estate)),
];

/// Every finding of the unit rules, sorted.
pub fn unit(unit: &Unit) -> Vec<Finding> {
    sorted(
        unit.findings
            .iter()
            .cloned()
            .chain(UNIT_RULES.iter().flat_map(|rule| rule(unit)))
            .collect(),
    )
}

/// Every finding of the unit rules and the estate rules.
pub fn estate(estate: &Estate) -> Vec<Finding> {
    estate
        .units
        .par_iter()
        .flat_map_iter(unit)
        .chain(ESTATE_RULES.par_iter().flat_map_iter(|rule| rule(estate)))
        .collect()
}

/// Sorts findings by place. Units that share a source find the same things in it, which are said once.
pub fn sorted(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_unstable();
    findings.dedup();
    findings
}

/// How many linked networks some rule could not judge.
#[derive(Default)]
pub struct Escapes {
    /// A value was an expression.
    pub computed: usize,
    /// Nothing gives the address space, as is usual for an unmanaged network.
    pub no_address_space: usize,
}

impl Escapes {
    pub fn count<'a>(units: impl Iterator<Item = &'a Unit>) -> Self {
        let mut escapes = Self::default();
        let linked = units.flat_map(|unit| {
            unit.networks.iter().filter(|network| {
                unit.pairs_of(network)
                    .iter()
                    .any(|link| !link.is_excluded())
            })
        });
        for network in linked.filter(|network| network.kind != NetworkKind::Unread) {
            let names = [
                &network.name,
                &network.group,
                &network.subscription,
                &network.name_override,
            ];
            if names.into_iter().any(Fact::is_unknown)
                || network.address_space.is_unknown()
                || network.count().is_none()
            {
                escapes.computed += 1;
            } else if network.address_space.known().is_none() {
                escapes.no_address_space += 1;
            }
        }
        escapes
    }
}

/// The peerings that can clash with another on their VNet. A network that may not exist clashes only with itself.
fn sides<'a>(links: impl Iterator<Item = &'a Link>) -> impl Iterator<Item = (&'a Link, Role)> {
    let all = links.flat_map(|link| Role::BOTH.map(|role| (link, role)));
    all.filter(|(link, role)| *role == Role::Spoke || link.network.is_certain())
}

/// The links whose VNets are sure to exist.
fn certain_links(estate: &Estate) -> impl Iterator<Item = &Link> {
    estate.links().filter(|link| link.network.is_certain())
}

/// A link as the estate rules name it: units that share a source share its places too.
fn described(estate: &Estate, link: &Link) -> String {
    format!("{link} in `{}`", estate.folder(link.unit()))
}
