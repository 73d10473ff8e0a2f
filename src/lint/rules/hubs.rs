//! `hub-limit`, `hub-unit` and `unused-glob`.

use foldhash::HashSet;

use super::fault::{Fault, Grounds, described};
use crate::{
    azure::PEERING_WARNING_PERCENT,
    diagnostic::{self, Diagnostic, Finding, Rule, Severity},
    model::{Estate, Hub},
    topology::{Declaration, Graph, Node, NodeId},
};

pub fn limits<'a>(estate: &'a Estate, graph: &Graph<'a>) -> Vec<Fault<'a>> {
    (0..graph.nodes.len())
        .filter(|&node| !graph[node].identity.is_virtual_hub)
        .filter_map(|node| limit(graph, node, estate.config.max_peerings))
        .collect()
}

fn limit<'a>(graph: &Graph<'a>, node: NodeId, limit: usize) -> Option<Fault<'a>> {
    let links = || graph.edges_of(node).filter_map(|edge| edge.seen_from(node));
    // One network may stand for many instances, each of which has a link to its hub.
    let counts = links().map(|(side, _)| match side.link() {
        Some(link) if side.remote.node == node => link.network.count().unwrap_or(1),
        _ => 1,
    });
    let count = counts.fold(0, usize::saturating_add);
    if count.saturating_mul(100) < limit.saturating_mul(PEERING_WARNING_PERCENT) {
        return None;
    }
    let (last, [end, _]) = links().last()?;
    let mut grounds = Grounds::of(links().map(|(side, _)| side.unit));
    for (_, [other, _]) in links() {
        grounds = grounds.same_vnet(end.evidence, other.evidence);
    }
    let vnet = &graph[node];
    let place = (vnet.hub.map(|hub| &hub.place))
        .or(vnet.builder().map(Declaration::place))
        .unwrap_or(last.place());
    let cause = format!(
        "`{}` has {}, and its limit is {limit}",
        vnet.label(),
        diagnostic::count(count, "link")
    );
    let problem = Diagnostic::new(place, cause)
        .note(format!("the last is {}, at {}", described(last), last.place()))
        .help("give new spokes another hub, or raise `max_peerings_per_vnet` if Azure allows this VNet more");
    if count > limit {
        return Some(grounds.fault(Rule::HubLimit, problem));
    }
    Some(grounds.with_severity(Severity::Warning, Rule::HubLimit, problem))
}

pub fn units<'a>(estate: &'a Estate, graph: &Graph<'a>) -> Vec<Fault<'a>> {
    let mut seen = HashSet::default();
    let of_table = estate.config.hubs().filter_map(|hub| {
        let builder = unnamed_builder(&graph[graph.node_with_id(&hub.id)?], hub)?;
        let folder = estate.folder(&builder.unit.id.dir);
        let remedy = format!("set `\"unit\": \"{folder}\"`, so that its spokes wait for it");
        let finding = wrong_unit(estate, hub, builder, &remedy);
        seen.insert(&hub.id)
            .then(|| Fault::in_unit(finding, builder.unit))
    });
    let of_entries = estate.units.iter().flat_map(|unit| {
        let far = (unit.links()).filter(|link| link.is_generated() && !link.hub.in_table);
        far.filter_map(move |link| {
            let builder = unnamed_builder(&graph[graph.node_with_id(&link.hub.id)?], &link.hub)
                .filter(|builder| {
                    link.hub_builder.is_none() && builder.unit.id.dir != unit.id.dir
                })?;
            let folder = estate.folder(&builder.unit.id.dir);
            let remedy = format!("set `unit: {folder}`, so that this link waits for it");
            Some(Fault::in_unit(
                wrong_unit(estate, &link.hub, builder, &remedy),
                unit,
            ))
        })
    });
    of_table.chain(of_entries).collect()
}

/// The block that builds a hub, unless the hub's `unit` is the folder of one that does.
fn unnamed_builder<'g, 'a>(node: &'g Node<'a>, hub: &Hub) -> Option<&'g Declaration<'a>> {
    let mut builders = node.declarations.iter().take_while(|block| block.builds());
    let is_named = builders.any(|builder| hub.is_built_by(&builder.unit.id.dir));
    node.builder().filter(|_| !is_named)
}

fn wrong_unit(estate: &Estate, hub: &Hub, builder: &Declaration<'_>, remedy: &str) -> Finding {
    let named = hub.unit.as_ref().map_or("no `unit`".to_owned(), |dir| {
        format!("`{}` as its `unit`", estate.folder(dir))
    });
    let kind = if hub.in_table { "hub" } else { "VNet of" };
    let cause = format!(
        "`{}` builds the {kind} `{}`, which has {named}",
        estate.folder(&builder.unit.id.dir),
        hub.name
    );
    Rule::HubUnit.warning(
        Diagnostic::new(&hub.place, cause)
            .note(format!(
                "it is `{}`, at {}",
                builder.label(),
                builder.place()
            ))
            .help(remedy),
    )
}

pub fn unused_globs(estate: &Estate) -> Vec<Finding> {
    let config = &estate.config;
    if !estate.is_whole || config.spokes.globs.is_empty() {
        return Vec::new();
    }
    let used: HashSet<usize> = estate
        .units
        .iter()
        .map(|unit| &*unit.id)
        .chain(&estate.aliases)
        .flat_map(|id| config.globs_matching(&id.dir, id.environment.as_deref()))
        .collect();
    let unused = config
        .spokes
        .globs
        .iter()
        .enumerate()
        .filter(|(index, _)| !used.contains(index));
    let findings = unused.map(|(_, glob)| {
        // A glob that is right drops links when it goes, and an environment may be out of sight.
        let remedy = if glob.value.contains('@') {
            "change it only if a `lint` with no `--var-file` and no `not-checked` says so too"
        } else {
            "correct or remove it"
        };
        Rule::UnusedGlob.warning(
            Diagnostic::new(&glob.place, format!("`{}` matches no unit", glob.value)).help(format_args!(
                "{remedy}: it is relative to the config, `*` stops at `/`, and letter case counts"
            )),
        )
    });
    findings.collect()
}
