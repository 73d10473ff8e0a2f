//! `isolation`. A rule must not pass for lack of sight, so whatever keeps it from being judged is
//! an error too.

use std::collections::BTreeMap;

use foldhash::HashSet;
use petgraph::unionfind::UnionFind;

use super::fault::described;
use crate::{
    diagnostic::{Diagnostic, Finding, Rule},
    load::Loaded,
    model::{Estate, Isolation, Unit, Zones},
    topology::{Doubts, Edge, Graph, Hop, NodeId, Paths, Reachable},
};

pub fn check(estate: &Estate, graph: &Graph<'_>, loaded: &Loaded) -> Vec<Finding> {
    let policy = &estate.config.policy;
    if policy.zones.names.is_empty() {
        return Vec::new();
    }
    let (zones, members) = (&policy.zones, graph.zones(estate));
    let unread = loaded.unread();
    let mut problems = empty_zones(zones, &members, &unread);
    for rule in &policy.isolate {
        match Judge::new(graph, zones, rule, &members) {
            Ok(judge) => match judge.chains(|unit| loaded.selects(unit)) {
                chains if chains.is_empty() => problems.extend(judge.doubt(&unread)),
                chains => problems.extend(chains),
            },
            Err(faults) => problems.extend(faults),
        }
    }
    let problems = problems.into_iter();
    problems
        .map(|problem| Rule::Isolation.error(problem))
        .collect()
}

fn empty_zones(zones: &Zones, members: &[Vec<usize>], unread: &[Diagnostic]) -> Vec<Diagnostic> {
    let used: HashSet<usize> = members.iter().flatten().copied().collect();
    let unused = (zones.names.iter().enumerate()).filter(|(zone, _)| !used.contains(zone));
    let problems = unused.map(|(_, name)| {
        let cause = format!("the zone `{}` matches no VNet", name.value);
        let problem = Diagnostic::new(&name.place, cause);
        // Globs that are bent to fit a part of the estate would weaken the rule for all of it.
        match unread.first() {
            Some(reason) => problem
                .note(reason.to_string())
                .help("its VNets may be in what was not read, so mend that before its globs"),
            None => problem.help(
                "correct its globs: `units` are relative to the config, and `*` stops at `/`",
            ),
        }
    });
    problems.collect()
}

/// One rule, on one graph.
struct Judge<'g, 'a> {
    graph: &'g Graph<'a>,
    zones: &'g Zones,
    rule: &'g Isolation,
    excepted: HashSet<NodeId>,
    /// Which of the rule's zones each node is in.
    zone_of: Vec<Option<usize>>,
}

impl<'g, 'a> Judge<'g, 'a> {
    fn new(
        graph: &'g Graph<'a>,
        zones: &'g Zones,
        rule: &'g Isolation,
        members: &[Vec<usize>],
    ) -> Result<Self, Vec<Diagnostic>> {
        let (mut excepted, mut problems) = (HashSet::default(), Vec::new());
        for name in &rule.except_through {
            match graph.find(name, |_| true) {
                Ok(node) => drop(excepted.insert(node)),
                Err(problem) => problems.push(Diagnostic {
                    place: Some(name.place.clone()),
                    ..problem
                }),
            }
        }
        let zone_of = members.iter().enumerate().map(|(node, all)| {
            let mut own = (all.iter().copied()).filter(|zone| rule.zones.binary_search(zone).is_ok());
            let first = own.next().filter(|_| !excepted.contains(&node))?;
            if let Some(second) = own.next() {
                let cause = format!(
                    "`{}` is in both `{}` and `{}`, which must stay apart",
                    graph[node].label(),
                    zones.names[first].value,
                    zones.names[second].value
                );
                problems.push(
                    Diagnostic::new(graph.place_of(node).unwrap_or(&rule.place), cause).help(format_args!(
                        "narrow the zones' globs, or list it in `except_through` of the rule at {}",
                        rule.place
                    )),
                );
            }
            Some(first)
        });
        let zone_of = zone_of.collect();
        let judge = Self {
            graph,
            zones,
            rule,
            excepted,
            zone_of,
        };
        if problems.is_empty() {
            Ok(judge)
        } else {
            Err(problems)
        }
    }

    fn members(&self) -> impl Iterator<Item = (NodeId, usize)> {
        (self.zone_of.iter().enumerate()).filter_map(|(node, zone)| Some((node, (*zone)?)))
    }

    /// One search from all zones at once gives each VNet to its nearest zone, so every chain has a
    /// link between the shares of two. One hub can join thousands of pairs, so only the shortest
    /// chain is shown for two zones in each connected part of the graph. A part is left out if no
    /// selected unit has a VNet or a link in it.
    fn chains(&self, is_selected: impl Fn(&Unit) -> bool) -> Vec<Diagnostic> {
        let has_selected = |node: NodeId| self.graph[node].is_declared_by(&is_selected);
        let mut starts: Vec<NodeId> = self.members().map(|(node, _)| node).collect();
        // Of chains that are equally short, one from a selected unit tells its author the most.
        starts.sort_by_cached_key(|&node| !has_selected(node));
        let paths = Paths::from(self.graph, starts, |node| self.excepted.contains(&node));
        let mut parts = UnionFind::new(self.graph.nodes.len());
        let (mut crossings, mut concerned) = (Vec::new(), Vec::new());
        for edge in self.graph.edges.iter().filter(|edge| edge.is_certain()) {
            if let [Some(a), Some(b)] = edge.ends.map(|node| paths.step(node)) {
                parts.union(edge.ends[0], edge.ends[1]);
                concerned.push(edge);
                if let [Some(one), Some(other)] = [a, b].map(|step| self.zone_of[step.start])
                    && one != other
                {
                    crossings.push((
                        [one.min(other), one.max(other)],
                        a.distance + b.distance,
                        edge,
                    ));
                }
            }
        }
        if crossings.is_empty() {
            return Vec::new();
        }
        concerned
            .retain(|edge| edge.concerns(&is_selected) || edge.ends.into_iter().any(has_selected));
        let concerned: HashSet<NodeId> = concerned
            .iter()
            .map(|edge| parts.find(edge.ends[0]))
            .collect();
        crossings.retain(|(_, _, edge)| concerned.contains(&parts.find(edge.ends[0])));
        crossings.sort_by_key(|(_, length, _)| *length);
        let mut shortest = BTreeMap::new();
        for (zones, _, edge) in crossings {
            shortest
                .entry((parts.find(edge.ends[0]), zones))
                .or_insert(edge);
        }
        (shortest
            .into_values()
            .filter_map(|edge| self.chain(&paths, edge)))
        .collect()
    }

    fn chain(&self, paths: &Paths<'g, 'a>, edge: &'g Edge<'a>) -> Option<Diagnostic> {
        let [from, to] = edge.ends;
        let mut hops = paths.to(from);
        hops.push(Hop { from, to, edge });
        hops.extend(paths.back_from(to));
        let end = |node: NodeId| {
            let zone = &self.zones.names[self.zone_of[node]?];
            Some(format!(
                "`{}` in the zone `{}`",
                self.graph[node].label(),
                zone.value
            ))
        };
        let cause = format!(
            "{} is joined to {}",
            end(hops.first()?.from)?,
            end(hops.last()?.to)?
        );
        let mut problem = Diagnostic::new(edge.main_side()?.place(), cause);
        for hop in hops {
            let side = hop.edge.main_side()?;
            let [from, to] = [hop.from, hop.to].map(|node| self.graph[node].label());
            problem = problem.note(format!(
                "{from} -> {to}, at {}: {}",
                side.place(),
                described(side)
            ));
        }
        Some(problem.help(format_args!(
            "take out the link that should not be there, or list a VNet that filters this traffic in `except_through` of the rule at {}",
            self.rule.place
        )))
    }

    /// Why the rule cannot be said to hold, though no chain breaks it.
    fn doubt(&self, unread: &[Diagnostic]) -> Option<Diagnostic> {
        let doubts = Doubts::of(self.graph, unread, |node| self.excepted.contains(&node));
        let mut by_zone: BTreeMap<usize, Vec<NodeId>> = BTreeMap::new();
        for (node, zone) in self.members() {
            by_zone.entry(zone).or_default().push(node);
        }
        let mut earlier = Reachable::default();
        let between_zones = by_zone.into_values().find_map(|nodes| {
            let around = doubts.around(nodes);
            let doubt = doubts.between(&earlier, &around);
            earlier.add(around);
            doubt
        });
        // A VNet whose name is not known may be in any zone that goes by names.
        let goes_by_names =
            (self.zones.vnets.zones.iter()).any(|zone| self.rule.zones.contains(zone));
        let unnamed = || {
            let is_open = |node: NodeId| !self.excepted.contains(&node);
            let node = (0..self.graph.nodes.len()).find(|&node| {
                self.graph[node].name().is_none()
                    && self.zone_of[node].is_none()
                    && is_open(node)
                    && (self.graph.edges_of(node)).any(|edge| is_open(edge.other_end(node)))
            });
            node.filter(|_| goes_by_names)
                .map(|node| doubts.explain(node))
        };
        let reason = between_zones.or_else(unnamed)?;
        let names =
            (self.rule.zones.iter()).map(|&zone| format!("`{}`", self.zones.names[zone].value));
        let cause = format!(
            "cannot tell whether these zones stay apart: {}",
            names.collect::<Vec<_>>().join(", ")
        );
        Some(Diagnostic::new(&self.rule.place, cause).note(reason.to_string()).help(
            "make that known, as `genpeer show` explains; code that holds no network can go under `ignore` in the config",
        ))
    }
}
