//! One clean sample of each kind of input, and the command that shows what was read from it.

use serde_json::{Value, json};

use crate::common::{self, APPS, CONNECTIVITY, Estate, Run, Stdout, unmanaged};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input {
    Config,
    Overrides,
    ModuleOverrides,
    Env,
    Dump,
    Plan,
    Terraform,
    TerraformJson,
}

use Input::{Config, Dump, Env, ModuleOverrides, Overrides, Plan, Terraform, TerraformJson};

pub const ALL: [Input; 8] = [
    Config,
    Overrides,
    ModuleOverrides,
    Env,
    Dump,
    Plan,
    Terraform,
    TerraformJson,
];

const OVERRIDES: &str = "\
vnets:
  orders:
    transit-uks:
      hub:
        name: Transit2Orders
        allow_forwarded_traffic: false
      spoke:
        allow_forwarded_traffic: false
        use_remote_gateways: true
";

const MODULE_OVERRIDES: &str = "\
modules:
  orders:
    source: acme/network/azurerm
    version: 1.10
    inputs:
      enabled: true
      owner: Zoë 🦀
      script: |
        one
        two
      zone: 2
";

impl Input {
    pub fn file(self) -> &'static str {
        match self {
            Config => common::CONFIG,
            Overrides => common::OVERRIDES,
            ModuleOverrides => common::MODULE_OVERRIDES,
            Env => ".env",
            Dump => "dump.json",
            Plan => "plan.json",
            Terraform => "billing.tf",
            TerraformJson => "billing.tf.json",
        }
    }

    pub fn args(self) -> &'static [&'static str] {
        match self {
            Dump => &["adopt", "--dry-run", "dump.json"],
            Plan => &["check-plan", "plan.json"],
            _ => &["--dry-run"],
        }
    }

    /// The exit code for a fault in the file's content.
    pub fn refusal(self) -> i32 {
        if matches!(self, Overrides | ModuleOverrides) {
            2
        } else {
            1
        }
    }

    pub fn sample(self) -> String {
        let pretty = |value: Value| format!("{value:#}\n");
        match self {
            Config => include_str!("../../peering_config.example.json").to_owned(),
            Overrides => OVERRIDES.to_owned(),
            ModuleOverrides => MODULE_OVERRIDES.to_owned(),
            Env => "GENPEER=true\nGENPEER_VERSION=v1.2.3\n".to_owned(),
            Dump => pretty(dump()),
            Plan => pretty(plan(&json!([{
                "address": "module.orders-transit-uks.azurerm_virtual_network_peering.hub[0]",
                "type": "azurerm_virtual_network_peering",
                "change": {
                    "actions": ["update"],
                    "before": { "allow_forwarded_traffic": false },
                    "after": { "allow_forwarded_traffic": true },
                },
            }]))),
            Terraform => unmanaged("billing", "# the end"),
            TerraformJson => pretty(json!({ "module": { "billing": {
                "source": "git::https://NETWORK_UNMANAGED_MODULE",
                "peer_region": "uks",
                "vnet_name": "billing",
            }}})),
        }
    }

    /// What the output holds only if the sample was read.
    fn proof(self) -> &'static str {
        match self {
            Config => "\"net-uks\"",
            Overrides => "\"Transit2Orders\"",
            ModuleOverrides => "\"1.10\"",
            Env => "?ref=v1.2.3\"",
            Dump => "name: from-transit-uks",
            Plan => "allow_forwarded_traffic: false -> true",
            Terraform | TerraformJson => "module \"billing-transit-uks\"",
        }
    }

    pub fn run(self, content: impl AsRef<[u8]>) -> Run {
        unit().with(self.file(), content).run("", self.args())
    }

    pub fn clean(self) -> Run {
        let run = self.run(self.sample()).exits(0).says(Stdout, self.proof());
        assert_eq!(run.stderr, "");
        run
    }

    /// The sample with one piece replaced.
    #[track_caller]
    pub fn edited(self, old: &str, new: &str) -> String {
        assert!(
            self.sample().contains(old),
            "no `{old}` in the sample of {self:?}"
        );
        self.sample().replacen(old, new, 1)
    }
}

/// An estate whose top folder is a unit with the network `orders`.
pub fn unit() -> Estate {
    Estate::new().with("main.tf", unmanaged("orders", ""))
}

/// `orders` and `transit-uks`, peered with each other.
pub fn dump() -> Value {
    let id = |subscription: &str, group: &str, name: &str| {
        format!(
            "/subscriptions/{subscription}/resourceGroups/{group}/providers/Microsoft.Network/virtualNetworks/{name}"
        )
    };
    let hub = (
        "transit-uks",
        id(CONNECTIVITY, "net-uks", "transit-uks"),
        "10.0.0.0/16",
    );
    let spoke = ("orders", id(APPS, "orders-rg", "orders"), "10.1.0.0/16");
    let vnets =
        [(&hub, &spoke), (&spoke, &hub)].map(|((name, id, space), (_, remote, remote_space))| {
            json!({
                "id": id,
                "addressSpace": { "addressPrefixes": [space] },
                "tags": { "owner": "Zoë \"[{\" \\" },
                "virtualNetworkPeerings": [{
                    "id": format!("{id}/virtualNetworkPeerings/from-{name}"),
                    "name": format!("from-{name}"),
                    "allowForwardedTraffic": false,
                    "allowGatewayTransit": false,
                    "allowVirtualNetworkAccess": true,
                    "useRemoteGateways": false,
                    "peeringState": "Connected",
                    "remoteAddressSpace": { "addressPrefixes": [remote_space] },
                    "remoteVirtualNetwork": { "id": remote },
                }],
            })
        });
    json!(vnets)
}

pub fn plan(changes: &Value) -> Value {
    json!({ "format_version": "1.2", "planned_values": {}, "resource_changes": changes })
}

/// As Windows PowerShell writes it, but for the BOM.
pub fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

pub fn utf16_with_bom(text: &str) -> Vec<u8> {
    utf16(&format!("\u{FEFF}{text}"))
}

/// Every character must be one that Latin-1 has.
pub fn latin1(text: &str) -> Vec<u8> {
    text.chars()
        .map(|character| u8::try_from(character).unwrap())
        .collect()
}

pub fn pick<T: Copy>(rng: &mut fastrand::Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}
