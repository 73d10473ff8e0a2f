//! Which end of each pair declares its link, so that no units come to wait for each other.

use petgraph::{
    algo::kosaraju_scc,
    graph::{DiGraph, NodeIndex},
};

/// One unit waits for another. Units are numbered from 0.
pub type Wait = (usize, usize);

/// The ways to declare one pair, each with the wait that it brings.
#[derive(Clone, Copy)]
pub enum Ways {
    One(Option<Wait>),
    /// With the wait of the preferred way. The second way brings the opposite wait, or none.
    Two(Option<Wait>),
}

/// The position of the way to take for each pair, or `None` where its only way would close a cycle.
///
/// The time is linear. All preferred ways are tried at once, and only those that then lie on a
/// cycle are turned, to follow one order of the units.
pub fn choose(units: usize, existing: &[Wait], pairs: &[Ways]) -> Vec<Option<usize>> {
    let mut waits = existing.to_vec();
    let forced = || {
        pairs.iter().filter_map(|ways| match ways {
            Ways::One(wait) => *wait,
            Ways::Two(_) => None,
        })
    };
    let with_forced = ranks(units, waits.iter().copied().chain(forced()));
    let is_possible = |(from, to): &Wait| with_forced[*from] != with_forced[*to];
    waits.extend(forced().filter(is_possible));

    let order = ranks(units, waits.iter().copied());
    let preferred = pairs.iter().filter_map(|ways| match ways {
        Ways::One(_) => None,
        Ways::Two(wait) => *wait,
    });
    let with_preferred = ranks(units, waits.into_iter().chain(preferred));
    let chosen = pairs.iter().map(|ways| match *ways {
        Ways::One(wait) => wait.is_none_or(|wait| is_possible(&wait)).then_some(0),
        Ways::Two(Some((from, to))) if with_preferred[from] == with_preferred[to] => {
            Some(usize::from(order[from] < order[to]))
        }
        Ways::Two(_) => Some(0),
    });
    chosen.collect()
}

/// A number for each unit that is above those of the units it waits for, and equal for the units of
/// one cycle.
fn ranks(units: usize, waits: impl Iterator<Item = Wait>) -> Vec<usize> {
    let mut graph: DiGraph<(), ()> = DiGraph::new();
    for _ in 0..units {
        graph.add_node(());
    }
    graph.extend_with_edges(waits.map(|(from, to)| (NodeIndex::new(from), NodeIndex::new(to))));
    let mut ranks = vec![0; units];
    for (rank, group) in kosaraju_scc(&graph).into_iter().enumerate() {
        for node in group {
            ranks[node.index()] = rank;
        }
    }
    ranks
}

#[cfg(test)]
mod tests {
    use super::*;

    fn either(from: usize, to: usize) -> Ways {
        Ways::Two(Some((from, to)))
    }

    #[test]
    fn a_preferred_way_is_turned_only_against_a_cycle() {
        let chosen = choose(4, &[(0, 1), (1, 2)], &[either(2, 0), either(2, 3)]);
        assert_eq!(chosen, [Some(1), Some(0)]);
    }

    #[test]
    fn the_only_way_is_refused_if_it_closes_a_cycle() {
        let pairs = [Some((1, 0)), Some((1, 2)), None].map(Ways::One);
        assert_eq!(choose(3, &[(0, 1)], &pairs), [None, Some(0), Some(0)]);
    }

    #[test]
    fn no_preference_among_four_units_leaves_a_cycle() {
        let edges = [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)];
        for turned in 0..1 << edges.len() {
            let wanted = edges.iter().enumerate().map(|(at, &(a, b))| {
                if turned >> at & 1 == 1 {
                    (b, a)
                } else {
                    (a, b)
                }
            });
            let wanted: Vec<Wait> = wanted.collect();
            let pairs: Vec<Ways> = wanted[1..].iter().map(|&(a, b)| either(a, b)).collect();
            let chosen = choose(4, &wanted[..1], &pairs);
            let taken =
                wanted[1..].iter().zip(chosen).map(
                    |(&(a, b), way)| {
                        if way.unwrap() == 0 { (a, b) } else { (b, a) }
                    },
                );
            let mut ranks = ranks(4, taken.chain([wanted[0]]));
            ranks.sort_unstable();
            assert_eq!(ranks, [0, 1, 2, 3], "{wanted:?}");
        }
    }
}
