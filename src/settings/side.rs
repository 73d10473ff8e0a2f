//! The keys of one side of a link. Parsing, the schema, rendering, adoption and drift all follow
//! from this table.

use std::{collections::BTreeMap, fmt};

use schemars::{Schema, json_schema};

use super::Prefix;
use crate::{
    azure::VnetId,
    diagnostic::Located,
    syntax::{
        decode::{self, Decode, Decoder, Dialect},
        tree::Node,
    },
};

#[derive(Debug)]
pub struct SideKey {
    /// In the overrides, in the module's `override` object and, where it has one, on the Terraform
    /// resource.
    pub name: &'static str,
    pub kind: KeyKind,
    /// The peering's property in a dump. A key without one is a note that `adopt` leaves for the
    /// module.
    pub property: Option<&'static str>,
    /// Whether any peering module takes the key. `adopt` writes these even where they have the
    /// default.
    pub any_module: bool,
    /// What the key does under `options`.
    pub option: Reach,
    pub description: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyKind {
    Name,
    Flag { default: bool },
    Subnets,
    Prefixes,
    VnetId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    NoOption,
    BothSides,
    SpokeOnly,
}

macro_rules! side_keys {
    ($($(#[doc = $doc:literal])+ $constant:ident = $name:literal, $kind:expr, $property:expr, $any:literal, $option:ident;)*) => {
        $($(#[doc = $doc])+
        pub const $constant: &SideKey = &SideKey {
            name: $name,
            kind: $kind,
            property: $property,
            any_module: $any,
            option: Reach::$option,
            description: concat!($($doc),+),
        };)*

        /// In the order in which they are written.
        pub const KEYS: &[&SideKey] = &[$($constant),*];
    };
}

const ON: KeyKind = KeyKind::Flag { default: true };
const OFF: KeyKind = KeyKind::Flag { default: false };

side_keys! {
    /// The peering's name. Azure cannot rename a peering, so a change replaces it.
    NAME = "name", KeyKind::Name, Some("name"), true, NoOption;
    /// Whether this VNet uses the other one's gateway. Under `options`, the spoke uses the hub's.
    REMOTE_GATEWAYS = "use_remote_gateways", OFF, Some("useRemoteGateways"), true, SpokeOnly;
    /// Whether the two VNets can reach each other.
    ACCESS = "allow_virtual_network_access", ON, Some("allowVirtualNetworkAccess"), true, BothSides;
    /// Whether this VNet accepts traffic that the other one forwards.
    FORWARDED = "allow_forwarded_traffic", ON, Some("allowForwardedTraffic"), true, BothSides;
    /// Whether the other VNet may use this one's gateway. By default, exactly when it does.
    TRANSIT = "allow_gateway_transit", OFF, Some("allowGatewayTransit"), false, NoOption;
    /// False to peer only the listed subnets.
    COMPLETE = "peer_complete_virtual_networks_enabled", ON, Some("peerCompleteVnets"), false, NoOption;
    /// Whether only the IPv6 address space is peered.
    ONLY_IPV6 = "only_ipv6_peering_enabled", OFF, Some("enableOnlyIPv6Peering"), false, NoOption;
    /// This VNet's subnets in a subnet peering.
    LOCAL_SUBNETS = "local_subnet_names", KeyKind::Subnets, Some("localSubnetNames"), false, NoOption;
    /// The other VNet's subnets in a subnet peering.
    REMOTE_SUBNETS = "remote_subnet_names", KeyKind::Subnets, Some("remoteSubnetNames"), false, NoOption;
    /// Written by `genpeer adopt`: the other VNet's address space then. No sync is planned while it holds.
    BASELINE = "adopted_remote_address_space", KeyKind::Prefixes, None, false, NoOption;
    /// Written by `genpeer adopt`: the other VNet's ID in the deployed letter case.
    REMOTE_ID = "adopted_remote_vnet_id", KeyKind::VnetId, None, false, NoOption;
}

/// Whether a side key, or a peering's attribute in a plan, cuts traffic when it is turned off.
pub fn is_connectivity_flag(name: &str) -> bool {
    name.starts_with("allow_") || name.starts_with("use_")
}

impl PartialEq for SideKey {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl SideKey {
    /// The module's value where nothing sets one, given whether the other side uses remote
    /// gateways.
    pub fn default(&self, other_uses_gateway: bool) -> Option<Setting> {
        match self.kind {
            KeyKind::Flag { .. } if self == TRANSIT => Some(Setting::Flag(other_uses_gateway)),
            KeyKind::Flag { default } => Some(Setting::Flag(default)),
            KeyKind::Subnets => Some(Setting::List(Vec::new())),
            KeyKind::Name | KeyKind::Prefixes | KeyKind::VnetId => None,
        }
    }

    /// Whether the key is one of the four flags that carry connectivity, which every dump must
    /// state.
    pub fn is_connectivity_flag(&self) -> bool {
        is_connectivity_flag(self.name)
    }

    fn decode(&self, node: &Node<'_>, decoder: &mut Decoder<'_>) -> Option<Setting> {
        Some(match self.kind {
            KeyKind::Name => Setting::Text(String::decode(node, decoder)?),
            KeyKind::Flag { .. } => Setting::Flag(bool::decode(node, decoder)?),
            KeyKind::Subnets => Setting::List(Vec::decode(node, decoder)?),
            KeyKind::Prefixes => Setting::List(
                Vec::<Prefix>::decode(node, decoder)?
                    .into_iter()
                    .map(|p| p.0)
                    .collect(),
            ),
            KeyKind::VnetId => match node.text().and_then(VnetId::parse) {
                Some((_, None)) => Setting::Text(String::decode(node, decoder)?),
                _ => return decoder.mismatch(node, "a VNet's ID", "let `genpeer adopt` write it"),
            },
        })
    }

    fn schema(&self, dialect: Dialect) -> Schema {
        let schema = match self.kind {
            KeyKind::Name => String::schema(dialect),
            KeyKind::Flag { .. } => bool::schema(dialect),
            KeyKind::Subnets => Vec::<String>::schema(dialect),
            KeyKind::Prefixes => Vec::<Prefix>::schema(dialect),
            KeyKind::VnetId => json_schema!({ "type": "string", "pattern": "^(/[^/]+){8}$" }),
        };
        decode::described(schema, self.description)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Setting {
    Text(String),
    Flag(bool),
    List(Vec<String>),
}

impl Setting {
    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self {
            Some(text)
        } else {
            None
        }
    }

    pub fn is_true(&self) -> bool {
        *self == Self::Flag(true)
    }

    /// The form in which Azure compares values: without letter case, and lists without order.
    pub fn normalised(&self) -> Self {
        match self {
            Self::Text(text) => Self::Text(text.to_lowercase()),
            Self::Flag(_) => self.clone(),
            Self::List(items) => {
                let mut items: Vec<String> = items.iter().map(|item| item.to_lowercase()).collect();
                items.sort();
                Self::List(items)
            }
        }
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => write!(f, "`{text}`"),
            Self::Flag(flag) => write!(f, "{flag}"),
            Self::List(items) => write!(f, "[{}]", items.join(", ")),
        }
    }
}

/// Some keys' values, in the order of [`KEYS`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings<const OPTIONS_ONLY: bool>(pub Vec<(&'static SideKey, Located<Setting>)>);

pub type Side = Settings<false>;
pub type Options = Settings<true>;

impl<const OPTIONS_ONLY: bool> Settings<OPTIONS_ONLY> {
    pub fn keys() -> impl Iterator<Item = &'static SideKey> {
        KEYS.iter()
            .copied()
            .filter(|key| !OPTIONS_ONLY || key.option != Reach::NoOption)
    }

    pub fn get(&self, key: &SideKey) -> Option<&Located<Setting>> {
        self.0
            .iter()
            .find(|(known, _)| *known == key)
            .map(|(_, setting)| setting)
    }

    /// These values over `weaker` ones, key by key.
    pub fn over(&self, weaker: &Self) -> Self {
        Self(
            Self::keys()
                .filter_map(|key| Some((key, self.get(key).or(weaker.get(key))?.clone())))
                .collect(),
        )
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<const OPTIONS_ONLY: bool> Decode for Settings<OPTIONS_ONLY> {
    fn decode(node: &Node<'_>, decoder: &mut Decoder<'_>) -> Option<Self> {
        let entries = decoder.entries(node)?;
        for entry in entries
            .iter()
            .filter(|entry| !Self::keys().any(|key| key.name == entry.key))
        {
            decoder.unknown_key(entry, Self::keys().map(|key| key.name));
        }
        let mut settings = Vec::with_capacity(entries.len().min(KEYS.len()));
        settings.extend(Self::keys().filter_map(|key| {
            let entry = entries.iter().find(|entry| entry.key == key.name)?;
            Some((
                key,
                Located {
                    value: key.decode(entry, decoder)?,
                    place: decoder.place(entry),
                },
            ))
        }));
        Some(Self(settings))
    }

    fn schema(dialect: Dialect) -> Schema {
        let properties: BTreeMap<_, _> = Self::keys()
            .map(|key| (key.name, key.schema(dialect)))
            .collect();
        decode::mapping(
            dialect,
            json_schema!({ "properties": properties, "additionalProperties": false }),
        )
    }

    fn absent() -> Option<Self> {
        Some(Self::default())
    }
}
