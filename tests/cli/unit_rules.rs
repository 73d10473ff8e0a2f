//! The rules that the hook runs.

use insta::assert_snapshot;
use serde_json::json;

use crate::{common::*, support::*};

fn with_overrides(code: &str, overrides: &str) -> Estate {
    unit(code).with(&format!("unit/{OVERRIDES}"), overrides)
}

#[test]
fn all_findings_come_at_once() {
    let estate = orders(
        "vnets:
  orders:
    tarnsit-uks: {}
    directory-uks:
      exclude: maybe
      hub: { nmae: x, local_subnet_names: web, adopted_remote_vnet_id: x }
      spoke: { name: -x, adopted_remote_address_space: [10.0.0.0] }
      options: { allow_gateway_transit: true }
    transit-uks:
      hub: { name: }
      spoke: [name]
  order: {}
networks:
  sandbox: { subscription_id: 1 }
network: {}
",
    );
    let mut all = Transcript::default();
    all.refused("the hook", &estate, 2);
    assert_snapshot!(all.0);
    assert_eq!(rules(&estate).len(), all.0.matches("error[").count());
}

#[test]
fn errors() {
    let transit = |entry: &str| format!("vnets:\n  orders:\n    transit-uks: {entry}\n");
    let both = |a: &str, b: &str| format!("{}    directory-uks: {b}\n", transit(a));
    let plain = managed("orders", "");
    let gateways = "{ options: { use_remote_gateways: true } }";
    let mut all = Transcript::default();
    for (title, code, overrides) in [
        ("contradictions", managed("orders", "address_space = [\"10.1.0.0/16\"]"),
            "networks:\n  orders:\n    peer: false\n    region: ukw\n    vnet_name: other\n    address_space: [10.2.0.0/16]\n".into()),
        ("an unmanaged network always peers", unmanaged("orders", ""), "networks: { orders: { peer: false } }".into()),
        ("an unknown region", unmanaged("orders", "").replace("\"uks\"", "\"UKS\""), String::new()),
        ("a default name that is too long", plain.replace("= \"orders\"", &format!("= \"{}\"", "n".repeat(68))), both("{ exclude: true }", "{ hub: { name: short } }")),
        ("one name twice on the spoke", plain.clone(), both("{ spoke: { name: out } }", "{ spoke: { name: OUT } }")),
        ("one name twice on the hub", plain.clone() + &managed("billing", ""), transit("{ hub: { name: transit-uks-billing } }")),
        ("a name override with two hubs", unmanaged("orders", "vnet_peering_name_override = \"out\""), String::new()),
        ("a hub name with for_each", managed("orders", "for_each = var.teams"), transit("{ hub: { name: in } }")),
        ("a hub name with count", managed("orders", "count = 2"), transit("{ hub: { name: in } }")),
        ("remote gateways twice", plain.clone(), both(gateways, "{ spoke: { use_remote_gateways: true } }")),
        ("transit forbidden", plain.clone(), transit("{ hub: { allow_gateway_transit: false }, options: { use_remote_gateways: true } }")),
        ("overrides without generate_peerings", plain.replace("generate_peerings = true", ""), LEGACY_NAME.into()),
        ("overrides for the hub itself", managed("orders", "resource_group_name = \"net-uks\"").replace("= \"orders\"", "= \"transit-uks\""), LEGACY_NAME.into()),
    ] {
        all.refused(title, &with_overrides(&code, &overrides), 2);
    }
    assert_snapshot!(all.0);
}

#[test]
fn warnings_do_not_stop_the_hook() {
    let mut all = Transcript::default();
    let off = with_overrides(
        &managed("orders", "").replace("= true", "= false"),
        LEGACY_NAME,
    );
    all.add("peering is off outright", &off.run("unit", &[]).exits(0));
    let dead = orders(&format!("{LEGACY_NAME}      exclude: true\n"));
    all.add("exclude wins", &dead.run("unit", &[]).exits(0));
    assert_eq!(links(&dead), ["orders-directory-uks"]);
    assert_eq!(dead.run("unit", &["-q"]).stderr, "");
    dead.run("", &["lint"]).exits(0);
    dead.run("", &["lint", "--deny-warnings"]).exits(2);
    assert_snapshot!(all.0);
}

#[test]
fn what_only_looks_wrong_passes() {
    let either = managed("orders", "count = var.a ? 1 : 0")
        + &managed("other", "count = var.a ? 0 : 1").replace("= \"other\"", "= \"orders\"");
    let named_once = "vnets: { orders: { transit-uks: { spoke: { name: other } } } }";
    for estate in [
        with_overrides(&either, LEGACY_NAME),
        with_overrides(&managed("orders", "count = 1"), LEGACY_NAME),
        with_overrides(
            &unmanaged("orders", "vnet_peering_name_override = \"out\""),
            named_once,
        ),
        orders(
            "vnets: { orders: { transit-uks: { hub: { name: x }, spoke: { name: x } }, directory-uks: { hub: { name: x } } } }",
        ),
        orders("vnets: { orders: { transit-uks: { spoke: { use_remote_gateways: false } } } }")
            .with_config(|config| {
                for alias in ["connectivity", "identity"] {
                    config["hubs"]["uks"][alias][0]["options"] =
                        json!({ "use_remote_gateways": true });
                }
            }),
    ] {
        assert_eq!(rules(&estate), NONE);
    }
}
