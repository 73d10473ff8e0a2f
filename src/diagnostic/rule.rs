macro_rules! rules {
    ($($variant:ident $id:literal $summary:literal,)*) => {
        /// A lint rule. Each has a section in `docs/lint.md`, named by its ID.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Rule {
            $($variant,)*
        }

        impl Rule {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn id(self) -> &'static str {
                match self {
                    $(Self::$variant => $id,)*
                }
            }

            pub fn summary(self) -> &'static str {
                match self {
                    $(Self::$variant => $summary,)*
                }
            }
        }
    };
}

rules! {
    InvalidOverrides "invalid-overrides" "An overrides file is malformed or misplaced",
    UnknownModule "unknown-module" "An override names a block that the unit does not have",
    UnknownRegion "unknown-region" "A network peers in a region that the hub table lacks",
    UnknownHub "unknown-hub" "An override names a hub that the network's region lacks",
    InvalidName "invalid-name" "Azure would refuse a peering's name",
    DuplicateName "duplicate-name" "Two peerings of one VNet have one name",
    GatewayConflict "gateway-conflict" "A VNet cannot use the remote gateways that it asks for",
    UnusedOverride "unused-override" "Overrides are given for a link that does not exist",
    DeadOverride "dead-override" "An excluded link has settings",
    DuplicateLink "duplicate-link" "One pair of VNets is linked twice",
    AddressOverlap "address-overlap" "A network overlaps its hub, or another peer of that hub",
    HubLimit "hub-limit" "A hub is near or past its limit of peerings",
    DependencyCycle "dependency-cycle" "Units wait for each other's hubs",
    HubUnit "hub-unit" "The hub table does not name the unit that builds a hub",
    InvalidAddress "invalid-address" "A network's address space holds something that is no prefix",
    StaleValue "stale-value" "A value under `networks` is not the one that the block computes",
    NotChecked "not-checked" "A unit's Terraform files are out of sight",
}
