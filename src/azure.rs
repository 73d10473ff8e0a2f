//! Azure's rules for names and IDs. Azure compares both without regard to letter case.

use ipnet::IpNet;

/// A kind of name that Azure restricts.
#[derive(Clone, Copy)]
pub enum Name {
    Peering,
    Vnet,
    ResourceGroup,
}

impl Name {
    pub fn allows(self, name: &str) -> bool {
        let length = name.chars().count();
        let network = |shortest: usize, longest: usize| {
            (shortest..=longest).contains(&length)
                && name.starts_with(|c: char| c.is_ascii_alphanumeric())
                && !name.ends_with(['.', '-'])
                && name
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c))
        };
        match self {
            Self::Peering => network(1, 80),
            Self::Vnet => network(2, 64),
            Self::ResourceGroup => {
                (1..=90).contains(&length)
                    && !name.ends_with('.')
                    && name
                        .chars()
                        .all(|c| c.is_alphanumeric() || "_-.()".contains(c))
            }
        }
    }

    pub fn rule(self) -> String {
        const NETWORK: &str = "letters, digits, `_`, `.` and `-`, starts with a letter or digit, and ends with one or `_`";
        match self {
            Self::Peering => format!("a peering's name has 1 to 80 {NETWORK}"),
            Self::Vnet => format!("a VNet's name has 2 to 64 {NETWORK}"),
            Self::ResourceGroup => {
                "a resource group's name has 1 to 90 letters, digits, `_`, `-`, `.`, `(` and `)`, and no final `.`"
                    .into()
            }
        }
    }
}

pub fn is_guid(text: &str) -> bool {
    text.len() == 36
        && text.bytes().enumerate().all(|(at, byte)| match at {
            8 | 13 | 18 | 23 => byte == b'-',
            _ => byte.is_ascii_hexdigit(),
        })
}

pub fn same(a: &str, b: &str) -> bool {
    a.eq_ignore_ascii_case(b) || (!a.is_ascii() && a.to_lowercase() == b.to_lowercase())
}

/// The addresses that `prefixes` cover, as the fewest sorted ranges. `None` if one is no CIDR prefix.
pub fn address_ranges<'a>(prefixes: impl IntoIterator<Item = &'a str>) -> Option<Vec<IpNet>> {
    let ranges: Option<Vec<IpNet>> = prefixes
        .into_iter()
        .map(|prefix| prefix.parse().ok())
        .collect();
    ranges.map(|ranges| IpNet::aggregate(&ranges))
}

/// A VNet's identity, in one source's spelling.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VnetId {
    pub subscription: String,
    pub group: String,
    pub name: String,
}

impl VnetId {
    /// Reads the ID of a VNet, or of a peering, whose name is then the second value.
    pub fn parse(id: &str) -> Option<(Self, Option<&str>)> {
        let mut parts = id.strip_prefix('/')?.split('/');
        let mut after = |word: &str| {
            parts
                .next()
                .filter(|part| part.eq_ignore_ascii_case(word))?;
            parts.next().filter(|value| !value.is_empty())
        };
        let (subscription, group) = (after("subscriptions")?, after("resourceGroups")?);
        after("providers").filter(|provider| provider.eq_ignore_ascii_case("Microsoft.Network"))?;
        let name = after("virtualNetworks")?;
        let vnet = Self {
            subscription: subscription.into(),
            group: group.into(),
            name: name.into(),
        };
        match (parts.next(), parts.next(), parts.next()) {
            (None, ..) => Some((vnet, None)),
            (Some(kind), Some(peering), None)
                if same(kind, "virtualNetworkPeerings") && !peering.is_empty() =>
            {
                Some((vnet, Some(peering)))
            }
            _ => None,
        }
    }

    /// The ID with its fixed words spelled as the azurerm provider demands.
    pub fn id(&self) -> String {
        let Self {
            subscription,
            group,
            name,
        } = self;
        format!(
            "/subscriptions/{subscription}/resourceGroups/{group}/providers/Microsoft.Network/virtualNetworks/{name}"
        )
    }

    /// Equal for every spelling of one VNet.
    pub fn key(&self) -> String {
        [&*self.subscription, &self.group, &self.name]
            .join("/")
            .to_lowercase()
    }
}
