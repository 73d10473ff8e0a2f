//! `invalid-name` and `duplicate-name`.

use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashMapExt};

use super::{certain_links, described, sides};
use crate::{
    azure::{Name, NameKind},
    diagnostic::{Diagnostic, Finding, Place, Rule},
    model::{Estate, Link, Repeat, Role, Unit, VnetKey},
    settings::side,
};

pub fn in_unit(unit: &Unit) -> Vec<Finding> {
    let mut findings = duplicates(unit.links(), |_, _| true, |link| link.to_string());
    for link in unit.links() {
        for role in Role::BOTH {
            if let Some(name) = link
                .name(role)
                .filter(|name| !NameKind::Peering.allows(name))
            {
                let cause = format!(
                    "Azure would refuse `{}` as the name of the {} side of {link}",
                    *name,
                    role.name()
                );
                let problem = Diagnostic::new(&name.place, cause).note(NameKind::Peering.rule());
                findings.push(Rule::InvalidName.error(problem.help(remedy(link, role))));
            }
        }
        let several =
            matches!(link.network.repeat, Repeat::ForEach) || link.network.count() > Some(1);
        if let Some(name) = link.side(Role::Hub).get(side::NAME).filter(|_| several) {
            let cause = format!(
                "every instance of `{}` would get this name on `{}`",
                link.network, link.hub.name
            );
            findings.push(
                Rule::DuplicateName.error(
                    Diagnostic::new(&name.place, cause)
                        .help("remove `hub.name`, or give each VNet a block of its own"),
                ),
            );
        }
    }
    findings
}

pub fn across_units(estate: &Estate) -> Vec<Finding> {
    duplicates(
        certain_links(estate),
        |a, b| a.unit() != b.unit(),
        |link| described(estate, link),
    )
}

/// Reports each name against the first that its VNet has, so that the output grows only as the input does.
fn duplicates<'a>(
    links: impl Iterator<Item = &'a Link>,
    reported: impl Fn(&'a Link, &'a Link) -> bool,
    describe: impl Fn(&'a Link) -> String,
) -> Vec<Finding> {
    let sides: Vec<_> = sides(links)
        .filter_map(|(link, role)| Some((link, role, link.name(role)?)))
        .collect();
    let mut taken: HashMap<(&VnetKey, Name), (&'a Link, &Place)> =
        HashMap::with_capacity(sides.len());
    let mut findings = Vec::new();
    for (link, role, name) in &sides {
        match taken.entry((link.vnet_key(*role), Name::new(name))) {
            Entry::Vacant(free) => drop(free.insert((link, &name.place))),
            Entry::Occupied(first) if reported(first.get().0, *link) => {
                let (first, first_place) = *first.get();
                let cause = format!(
                    "`{}` would have two peerings named `{}`",
                    link.vnet_label(*role),
                    name.value
                );
                findings.push(
                    Rule::DuplicateName.error(
                        Diagnostic::new(&name.place, cause)
                            .note(format!("this one is for {}", describe(*link)))
                            .note(format!(
                                "the other is for {}, at {first_place}",
                                describe(first)
                            ))
                            .help(remedy(*link, *role)),
                    ),
                );
            }
            Entry::Occupied(_) => {}
        }
    }
    findings
}

fn remedy(link: &Link, role: Role) -> String {
    format!(
        "set `vnets.{}.{}.{}.name` in `.peering_overrides.yml`",
        link.network,
        link.hub.name,
        role.name()
    )
}
