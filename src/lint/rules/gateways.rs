//! `gateway-conflict`.

use foldhash::HashMap;

use super::{certain_links, described, sides};
use crate::{
    diagnostic::{Diagnostic, Finding, Place, Rule},
    model::{Estate, Link, Role, Unit, VnetKey},
    settings::side,
};

pub fn in_unit(unit: &Unit) -> Vec<Finding> {
    let mut findings = used_twice(unit.links(), |_, _| true, |link| link.to_string());
    for link in unit.links() {
        for role in Role::BOTH {
            let transit = link
                .written(role.other(), side::TRANSIT)
                .filter(|transit| !transit.is_true());
            if let (Some(used), Some(transit)) = (link.remote_gateways(role), transit) {
                let (user, owner) = (link.vnet_label(role), link.vnet_label(role.other()));
                findings.push(
                    Rule::GatewayConflict.error(
                        Diagnostic::new(
                            &transit.place,
                            format!(
                                "`{owner}` forbids gateway transit, but `{user}` uses its gateway"
                            ),
                        )
                        .help(format_args!(
                            "remove this, or turn off `use_remote_gateways`, which is set at {used}"
                        )),
                    ),
                );
            }
        }
    }
    findings
}

pub fn across_units(estate: &Estate) -> Vec<Finding> {
    used_twice(
        certain_links(estate),
        |a, b| a.unit() != b.unit(),
        |link| described(estate, link),
    )
}

fn used_twice<'a>(
    links: impl Iterator<Item = &'a Link>,
    reported: impl Fn(&'a Link, &'a Link) -> bool,
    describe: impl Fn(&'a Link) -> String,
) -> Vec<Finding> {
    let mut users: HashMap<&VnetKey, (&'a Link, &Place)> = HashMap::default();
    let conflicts = sides(links).filter_map(|(link, role)| {
        let place = link.remote_gateways(role)?;
        let (first, first_place) = *users.entry(link.vnet_key(role)).or_insert((link, place));
        (first != link && reported(first, link)).then(|| {
            Rule::GatewayConflict.error(
                Diagnostic::new(
                    place,
                    format!(
                        "`{}` would use remote gateways on two peerings",
                        link.vnet_label(role)
                    ),
                )
                .note(format!("this one is for {}", describe(link)))
                .note(format!(
                    "the other is for {}, at {first_place}",
                    describe(first)
                ))
                .help("Azure allows one: set `use_remote_gateways: false` on the other"),
            )
        })
    });
    conflicts.collect()
}
