//! The nodes and edges that DOT and Mermaid both draw.

use std::collections::{BTreeMap, HashMap};

use crate::model::{Estate, Hub, NetworkKind, VnetKey};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Hub,
    Managed,
    Unmanaged,
}

pub(super) struct Node<'a> {
    pub title: &'a str,
    /// Its unit, and whether it is unmanaged.
    pub caption: String,
    pub shape: Shape,
}

pub(super) struct Edge {
    pub spoke: usize,
    pub hub: usize,
    pub gateway: bool,
}

/// Nodes are known by their index, so that no user's text is ever an ID.
#[derive(Default)]
pub struct Picture<'a> {
    pub(super) nodes: Vec<Node<'a>>,
    pub(super) regions: BTreeMap<&'a str, Vec<usize>>,
    pub(super) edges: Vec<Edge>,
    by_key: HashMap<&'a VnetKey, usize>,
}

impl<'a> Picture<'a> {
    pub fn of(estate: &'a Estate) -> Self {
        let mut picture = Self::default();
        for unit in &estate.units {
            for network in &unit.networks {
                let spoke = match (&network.hub, network.region.text()) {
                    (Some(hub), _) => picture.hub(hub, estate),
                    (None, Some(region)) => picture.node(&network.key, region, || {
                        let (shape, note) = match network.kind {
                            NetworkKind::Unmanaged => (Shape::Unmanaged, " (unmanaged)"),
                            _ => (Shape::Managed, ""),
                        };
                        Node {
                            title: network.label(),
                            caption: estate.folder(&unit.dir) + note,
                            shape,
                        }
                    }),
                    (None, None) => continue,
                };
                for link in unit
                    .pairs_of(network)
                    .iter()
                    .filter(|link| !link.is_excluded())
                {
                    let gateway = super::listing::uses_gateway(link);
                    let hub = picture.hub(&link.hub, estate);
                    picture.edges.push(Edge {
                        spoke,
                        hub,
                        gateway,
                    });
                }
            }
        }
        picture
    }

    fn hub(&mut self, hub: &'a Hub, estate: &Estate) -> usize {
        self.node(&hub.key, hub.region.as_deref().unwrap_or("other"), || {
            let caption = hub.unit.as_ref().map_or_else(
                || hub.id.group.to_string(),
                |unit| estate.config.folder(unit),
            );
            Node {
                title: &hub.name,
                caption,
                shape: Shape::Hub,
            }
        })
    }

    fn node(&mut self, key: &'a VnetKey, region: &'a str, new: impl FnOnce() -> Node<'a>) -> usize {
        *self.by_key.entry(key).or_insert_with(|| {
            self.regions
                .entry(region)
                .or_default()
                .push(self.nodes.len());
            self.nodes.push(new());
            self.nodes.len() - 1
        })
    }
}
