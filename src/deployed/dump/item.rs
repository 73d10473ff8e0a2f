//! One VNet or peering of a dump, in any of the formats: flat or under `properties`, in any letter case.

use crate::{
    azure::{self, VnetId},
    deployed::DeployedPeering,
    diagnostic::{Diagnostic, Place},
    settings::side::{self, Setting, SideKey},
    syntax::{
        Locator,
        tree::{Kind, Node, Style},
    },
};

const PEERINGS: &str = "virtualNetworkPeerings";
/// The peering's copy of the remote space; then its name in PowerShell; then what older tools give instead.
const REMOTE_SPACE: [&str; 3] = [
    "remoteAddressSpace",
    "peeredRemoteAddressSpace",
    "remoteVirtualNetworkAddressSpace",
];

pub const KEYS: &[&str] = &[
    "id",
    "properties",
    "addressSpace",
    "addressPrefixes",
    PEERINGS,
    "remoteVirtualNetwork",
    "peeringState",
    "peeringSyncLevel",
    REMOTE_SPACE[0],
    REMOTE_SPACE[1],
    REMOTE_SPACE[2],
];

const DUMP_AGAIN: &str = "dump it again whole, as with `az network vnet list`; PowerShell needs `ConvertTo-Json -Depth 10`";

type Result<T> = std::result::Result<T, Diagnostic>;

#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub node: &'a Node<'a>,
    locator: &'a Locator<'a>,
}

impl<'a> Item<'a> {
    pub fn new(node: &'a Node<'a>, locator: &'a Locator<'a>) -> Result<Self> {
        let item = Self { node, locator };
        let Kind::Map(entries) = &node.kind else {
            return Err(item.refuse(node, "expected a VNet or a peering here, as an object"));
        };
        for entries in [
            entries.as_slice(),
            node.get("properties").map_or(&[][..], Node::entries),
        ] {
            // Only the needed keys are here, so a repeat turns up within the first few dozen.
            let repeats = |(index, entry): &(usize, &Node<'_>)| {
                entries[..*index]
                    .iter()
                    .any(|e| azure::same(&e.key, &entry.key))
            };
            if let Some((_, entry)) = entries.iter().enumerate().find(repeats) {
                return Err(item.refuse(entry, &format!("the key `{}` is repeated", entry.key)));
            }
        }
        Ok(item)
    }

    pub fn place(self) -> Place {
        self.locator
            .place(self.node.get("id").unwrap_or(self.node).offset)
    }

    /// The VNet that this is or is on, and its name if it is a peering.
    pub fn id(self) -> Result<(VnetId, Option<&'a str>)> {
        let id = self.node.get("id");
        let parsed = id.and_then(Node::text).and_then(VnetId::parse);
        parsed.ok_or_else(|| {
            self.refuse(
                id.unwrap_or(self.node),
                "this has no `id` of a VNet or a peering",
            )
        })
    }

    /// A VNet's peerings, if the dump lists them.
    pub fn peerings(self) -> Result<Option<Vec<Self>>> {
        let Some(list) = self.property(PEERINGS) else {
            return Ok(None);
        };
        let nodes = match &list.kind {
            Kind::List(nodes) => nodes.as_slice(),
            _ if list.is_null() || list.text() == Some("") => &[],
            _ => std::slice::from_ref(list),
        };
        nodes
            .iter()
            .map(|node| Self::new(node, self.locator))
            .collect::<Result<_>>()
            .map(Some)
    }

    /// The sorted prefixes of an address space, if it has any.
    pub fn space(self, key: &str) -> Result<Option<Vec<String>>> {
        let Some(space) = self.value(key) else {
            return Ok(None);
        };
        let mut prefixes = Self::new(space, self.locator)?.list("addressPrefixes")?;
        if azure::address_ranges(prefixes.iter().map(String::as_str)).is_none() {
            return Err(self.refuse(
                space,
                &format!("`{key}` holds something that is no address prefix"),
            ));
        }
        prefixes.sort();
        Ok((!prefixes.is_empty()).then_some(prefixes))
    }

    pub fn peering(self, name_in_id: &str) -> Result<DeployedPeering> {
        let remote = self
            .value("remoteVirtualNetwork")
            .and_then(|remote| VnetId::parse(remote.get("id")?.text()?));
        let Some((remote, None)) = remote else {
            return Err(self.refuse(
                self.node,
                "this peering has no `remoteVirtualNetwork` with a VNet's `id`",
            ));
        };
        let known = side::KEYS
            .iter()
            .filter_map(|key| Some((*key, key.property?)));
        let settings =
            known.map(|(key, property)| Ok((key, self.setting(key, property, name_in_id)?)));
        let text = |key: &str| self.value(key).and_then(Node::text).map(str::to_owned);
        Ok(DeployedPeering {
            settings: settings.collect::<Result<_>>()?,
            remote,
            state: text("peeringState"),
            sync_level: text("peeringSyncLevel"),
            remote_space: REMOTE_SPACE
                .iter()
                .find_map(|key| self.space(key).transpose())
                .transpose()?,
            place: self.place(),
        })
    }

    fn setting(self, key: &SideKey, property: &str, name_in_id: &str) -> Result<Setting> {
        match key.kind {
            side::Kind::Flag { default } => match self
                .property(property)
                .map(|node| (node, &node.kind))
            {
                Some((_, Kind::Scalar(text, Style::Bool))) => Ok(Setting::Flag(text == "true")),
                // Old versions of `az` print null for what is not set.
                Some((_, Kind::Null)) => Ok(Setting::Flag(default && !key.is_connectivity_flag())),
                Some((node, _)) => {
                    Err(self.refuse(node, &format!("`{property}` is neither true nor false")))
                }
                None if key.is_connectivity_flag() => {
                    Err(self.refuse(self.node, &format!("this peering lacks `{property}`")))
                }
                None => Ok(Setting::Flag(default)),
            },
            side::Kind::Subnets => self.list(property).map(Setting::List),
            _ => match self
                .value(property)
                .map(|node| (node, node.text().and_then(|name| name.rsplit('/').next())))
            {
                None => Ok(Setting::Text(name_in_id.to_owned())),
                Some((_, Some(name))) if azure::same(name, name_in_id) => {
                    Ok(Setting::Text(name.to_owned()))
                }
                Some((node, _)) => {
                    Err(self.refuse(node, "this peering's `name` is not the one in its `id`"))
                }
            },
        }
    }

    /// A list of strings, which PowerShell joins with spaces where it lies deep.
    fn list(self, key: &str) -> Result<Vec<String>> {
        let Some(node) = self.value(key) else {
            return Ok(Vec::new());
        };
        let items = match &node.kind {
            Kind::List(items) => items
                .iter()
                .map(|item| item.text().map(str::to_owned))
                .collect(),
            _ => node
                .text()
                .map(|text| text.split_whitespace().map(str::to_owned).collect()),
        };
        items.ok_or_else(|| self.refuse(node, &format!("`{key}` is not a list of strings")))
    }

    fn property(self, key: &str) -> Option<&'a Node<'a>> {
        self.node
            .get("properties")
            .and_then(|properties| properties.get(key))
            .or_else(|| self.node.get(key))
    }

    pub fn value(self, key: &str) -> Option<&'a Node<'a>> {
        self.property(key).filter(|node| !node.is_null())
    }

    fn refuse(self, node: &Node<'_>, cause: &str) -> Diagnostic {
        Diagnostic::new(&self.locator.place(node.offset), cause).help(DUMP_AGAIN)
    }
}
