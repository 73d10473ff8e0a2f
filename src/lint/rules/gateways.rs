//! `gateway-conflict`.

use super::fault::{Fault, Grounds, clashes, described};
use crate::{
    diagnostic::{Diagnostic, Rule},
    model::Link,
    settings::side::{REMOTE_GATEWAYS, TRANSIT},
    topology::{Edge, Graph, NodeId, Side},
};

pub fn check<'a>(graph: &Graph<'a>) -> Vec<Fault<'a>> {
    let mut faults = used_twice(graph);
    for edge in &graph.edges {
        if let [Some(a), Some(b)] = edge.ends.map(|node| peering_on(edge, node)) {
            faults.extend(between(a, b));
        }
    }
    faults.extend((0..graph.nodes.len()).filter_map(|node| lends_and_borrows(graph, node)));
    faults
}

/// The side that says how a link is set up at one end. A marker's link that makes only the other
/// side counts where nothing makes this one.
fn peering_on<'g, 'a>(edge: &'g Edge<'a>, node: NodeId) -> Option<&'g Side<'a>> {
    let made = (edge.sides_on(node)).find(|side| side.is_managed() && side.is_certain());
    made.or_else(|| (edge.sides_on(node)).find(|side| side.link().is_some_and(Link::is_generated)))
}

/// The faults of the two sides of one link.
pub fn between<'a>(a: &Side<'a>, b: &Side<'a>) -> Vec<Fault<'a>> {
    let problems = [
        without_transit(a, b),
        without_transit(b, a),
        both_ways(a, b),
    ];
    let is_one_block = a.link().is_some() && a.link() == b.link();
    (problems.into_iter().flatten())
        .filter(|_| is_one_block || (a.is_certain() && b.is_certain()))
        .map(|problem| Grounds::of_one_link(a, b).fault(Rule::GatewayConflict, problem))
        .collect()
}

fn without_transit(user: &Side<'_>, owner: &Side<'_>) -> Option<Diagnostic> {
    let switch = user.sets(REMOTE_GATEWAYS, true)?;
    // What a marker's link does not say of a side that others make is not known.
    let transit = (owner.sets(TRANSIT, false))
        .filter(|_| owner.is_managed() || owner.link() == user.link())?;
    let cause = format!(
        "`{}` forbids gateway transit, but `{}` uses its gateway",
        owner.vnet_label(),
        user.vnet_label()
    );
    Some(Diagnostic::new(transit, cause).help(format_args!(
        "set `allow_gateway_transit` to true here, or turn off `use_remote_gateways`, which is set at {switch}"
    )))
}

fn both_ways(a: &Side<'_>, b: &Side<'_>) -> Option<Diagnostic> {
    let (other, place) = (a.sets(REMOTE_GATEWAYS, true)).zip(b.sets(REMOTE_GATEWAYS, true))?;
    let (a, b) = (a.vnet_label(), b.vnet_label());
    let cause = format!("both sides of `{a}` to `{b}` would use the other's gateway");
    Some(
        Diagnostic::new(place, cause)
            .note(format!("`{a}` is told to at {other}"))
            .help("a VNet with a gateway of its own can use no other: turn off `use_remote_gateways` on that side"),
    )
}

fn used_twice<'a>(graph: &Graph<'a>) -> Vec<Fault<'a>> {
    let clashes = clashes(graph, |side| Some(((), side.sets(REMOTE_GATEWAYS, true)?)));
    let faults = clashes.iter().map(|clash| {
        let vnet = clash.second.vnet_label();
        let cause = format!("`{vnet}` would use remote gateways on two peerings");
        let remedy =
            "Azure allows one: turn off `use_remote_gateways` where it is not deployed yet";
        clash.fault(Rule::GatewayConflict, &cause, remedy)
    });
    faults.collect()
}

/// A VNet whose gateway a peer uses has one, and so cannot use another VNet's.
fn lends_and_borrows<'a>(graph: &Graph<'a>, node: NodeId) -> Option<Fault<'a>> {
    let uses_gateway = |edge, user| {
        let side = peering_on(edge, user).filter(|side| side.is_certain())?;
        Some((side, side.sets(REMOTE_GATEWAYS, true)?))
    };
    let (borrower, place) = (graph.edges_of(node)).find_map(|edge| uses_gateway(edge, node))?;
    let (guest, guest_place) = (graph.edges_of(node))
        .filter(|edge| edge.other_end(node) != borrower.remote.node)
        .find_map(|edge| uses_gateway(edge, edge.other_end(node)))?;
    let cause = format!(
        "`{}` would use the gateway of `{}`, but lends its own to `{}`",
        borrower.vnet_label(),
        graph[borrower.remote.node].label(),
        guest.vnet_label()
    );
    let problem = Diagnostic::new(place, cause)
        .note(format!("the other link is {}, at {guest_place}", described(guest)))
        .help("a VNet with a gateway can use no other, and cannot pass on one that it borrows: turn off `use_remote_gateways` where it is not deployed yet");
    let grounds = Grounds::of([borrower.unit, guest.unit])
        .same_vnet(borrower.vnet.evidence, guest.remote.evidence);
    Some(grounds.fault(Rule::GatewayConflict, problem))
}
