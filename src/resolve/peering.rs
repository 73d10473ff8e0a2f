//! Whether a network peers, and in which region.

use super::{
    Faults,
    bootstrap::BootstrapRef,
    facts::Facts,
    network::{Reliance, Surroundings},
};
use crate::{
    diagnostic::{Diagnostic, Located},
    model::{Fact, Known, NetworkKind, Origin},
    settings::side::Setting,
};

pub fn switched_off(
    facts: &mut Facts<'_>,
    unit: &Surroundings<'_>,
    kind: NetworkKind,
    switch: &Located<bool>,
) -> Fact<bool> {
    // Nothing is generated, so what cannot be known is no fault.
    let (would, _) = decide(
        &mut Facts {
            faults: &mut Faults::default(),
            ..*facts
        },
        unit,
        kind,
        false,
        &mut Vec::new(),
    );
    if would
        .known()
        .map_or(would.is_unknown() || kind == NetworkKind::Unread, |peers| {
            peers.value
        })
    {
        facts.faults.warnings.push(
            Diagnostic::new(&switch.place, format!("`GENPEER` is false, so `{}` gets no links", facts.address.label))
                .help("remove the line to peer it; to remove links that are applied, exclude them instead"),
        );
    }
    Fact::literal(false, &switch.place)
}

/// Whether the network peers, and where. Of a block that `is_empty`, nothing need be known.
pub fn decide(
    facts: &mut Facts<'_>,
    unit: &Surroundings<'_>,
    kind: NetworkKind,
    is_empty: bool,
    relied_on: &mut Vec<Reliance>,
) -> (Fact<bool>, Fact<String>) {
    let (stated, name) = (facts.stated, facts.address.name());
    let own = match kind {
        NetworkKind::Managed => facts.flag("generate_peerings"),
        NetworkKind::Unmanaged => Fact::literal(true, facts.place),
        NetworkKind::Unread => Fact::Absent,
    };
    let mut peers = facts
        .with_stated(own, "peer", stated.peer.as_ref(), |own, stated| {
            own.value == *stated
        })
        .deciding();
    if let (NetworkKind::Unread, Fact::Absent, Some(region)) = (kind, &peers, &stated.region) {
        peers = Fact::Known(Known::new(true, &region.place, Origin::Stated));
    }
    if let (Some(known), Some(expr)) = (
        peers.known().filter(|peers| peers.is_inferred()),
        facts.argument("generate_peerings"),
    ) {
        let hcl = format!("tobool({})", expr.source());
        relied_on.push(Reliance {
            subject: "`generate_peerings`",
            hcl,
            value: Setting::Flag(known.value),
        });
    }
    if peers.is_unknown() && !is_empty {
        facts.demand(&peers, &format!("whether `{name}` peers"), "peer", true);
    }
    if !peers.known().is_some_and(|peers| peers.value) {
        return (peers, Fact::Absent);
    }

    let (own, hcl) = match kind {
        NetworkKind::Managed => BootstrapRef::of(facts)
            .map(|bootstrap| bootstrap.region(facts, unit))
            .unwrap_or_default(),
        _ => (
            facts.text("peer_region"),
            facts
                .argument("peer_region")
                .map(|expr| expr.source().into_owned()),
        ),
    };
    // A stated region beside a computed text that is no region, such as `uksouth`, translates it.
    let agree = |own: &Known<String>, stated: &String| {
        own.value == *stated || (own.is_inferred() && !unit.config.regions.contains_key(&own.value))
    };
    let region = facts
        .with_stated(own, "region", stated.region.as_ref(), agree)
        .deciding();
    relied_on.extend(Reliance::on_text("the region", &region, || hcl));
    if region.known().is_none() && kind != NetworkKind::Unread && !is_empty {
        let regions: Vec<&str> = unit.config.regions.keys().map(String::as_str).collect();
        facts.demand(
            &region,
            &format!("the region of `{name}`"),
            "region",
            regions.join(" | "),
        );
    }
    (peers, region)
}
