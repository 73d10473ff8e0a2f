//! Chosen hubs, other regions, links to any VNet, and links that are partly someone else's.

use insta::assert_snapshot;
use serde_json::json;

use crate::{common::*, support::*};

const PARTNER: &str = "99999999-9999-4999-8999-999999999999";

fn with_spokes(estate: Estate, globs: serde_json::Value) -> Estate {
    estate.with_config(|config| config["hubs"]["uks"]["connectivity"][0]["spokes"] = globs)
}

/// `orders` with no default link, and these entries.
fn only(entries: &str) -> Estate {
    orders(&format!("vnets:\n  orders:\n    {entries}\n"))
        .with_config(|config| config["hubs"]["uks"] = json!({}))
}

/// `orders` and `billing`, which Terraform builds in units of those names, with an entry each.
fn two_spokes(to_billing: &str, to_orders: &str) -> Estate {
    let mut estate = Estate::new();
    for (name, space, entry) in [("orders", 1, to_billing), ("billing", 2, to_orders)] {
        let more =
            format!("resource_group_name = \"{name}-rg\"\naddress_space = [\"10.{space}.0.0/16\"]");
        estate = estate
            .with(&format!("{name}/main.tf"), managed(name, &more))
            .with(
                &format!("{name}/{OVERRIDES}"),
                format!("vnets: {{ {name}: {{ {entry} }} }}"),
            );
    }
    estate
}

#[test]
fn spokes_choose_the_units_that_link_by_default() {
    let folders = ["apps/a/prod", "apps/a/b/prod", "apps/b/Prod", "shared/x/y"];
    let mut estate = with_spokes(Estate::new(), json!(["apps/*/prod", "./shared/**/"]));
    for (index, folder) in folders.iter().enumerate() {
        estate = estate.with(
            &format!("{folder}/main.tf"),
            managed(&format!("net{index}"), ""),
        );
    }
    let to_transit: Vec<String> = addresses(&estate)
        .into_iter()
        .filter(|label| label.contains("transit"))
        .collect();
    assert_eq!(to_transit, ["net0-transit-uks", "net3-transit-uks"]);
    assert_eq!(rules(&estate), NONE);
}

#[test]
fn a_glob_that_matches_nothing_warns_only_where_the_whole_estate_is_seen() {
    let estate = with_spokes(orders(""), json!(["unit", "Unit"]));
    assert_eq!(rules(&estate), ["unused-glob"]);
    estate.run("unit", &["lint", "--deny-warnings"]).exits(0);
}

#[test]
fn nobody_is_told_to_remove_a_glob_whose_environment_may_be_out_of_sight() {
    let estate = with_spokes(orders(""), json!(["unit@prod"]))
        .with("unit/variables.tf", "variable \"stage\" {}\n")
        .with("unit/prod.tfvars", "stage = \"prod\"\n");
    assert_eq!(rules(&estate), NONE);
    (estate.run("", &["lint", "--var-file", "unit/prod.tfvars"]))
        .says(Stdout, "`unit@prod` matches no unit")
        .says(Stdout, "change it only if")
        .never_says("remove it");
}

#[test]
fn an_opt_in_hub_needs_include_or_exclude() {
    let with = |entry: &str| {
        with_spokes(
            orders(&format!("vnets: {{ orders: {{ transit-uks: {entry} }} }}")),
            json!([]),
        )
    };
    assert_eq!(links(&with("{ include: true }")), BOTH_HUBS);
    assert_eq!(links(&with("{ exclude: true }")), ["orders-directory-uks"]);
    for entry in ["{}", "{ include: false }", "{ hub: { name: Legacy } }"] {
        assert_eq!(rules(&with(entry)), ["unknown-hub"], "{entry}");
    }
}

#[test]
fn a_hub_of_another_region_is_included_without_that_regions_options() {
    let estate = orders("vnets: { orders: { transit-ukw: { include: true } } }").with_config(|config| {
        let hub = json!({ "name": "transit-REGION", "resource_group": "net", "unit": "west", "options": { "use_remote_gateways": true } });
        config["hubs"]["ukw"]["connectivity"] = json!([hub]);
    });
    assert!(links(&estate).contains(&"orders-transit-ukw".to_owned()));
    assert!(
        !estate
            .read("unit/peerings.tf")
            .contains("use_remote_gateways")
    );
    assert_eq!(
        estate.run("unit", &["deps"]).exits(0).json(),
        json!(["../west"])
    );
}

#[test]
fn each_kind_of_link_has_its_block_and_its_provider() {
    let entries = [
        format!(
            "known: {{ vnet: {} }}",
            vnet_id(IDENTITY, "tools").to_lowercase()
        ),
        format!("Far.Away: {{ vnet: {} }}", vnet_id(APPS, "far")),
        format!(
            "partner: {{ vnet: {}, manage: spoke, address_space: [172.20.0.0/16] }}",
            vnet_id(PARTNER, "partner")
        ),
        format!(
            "workers: {{ vnet: {}, manage: none }}",
            vnet_id(PARTNER, "workers")
        ),
    ];
    let estate = only(&entries.join("\n    "));
    assert_snapshot!(estate.run("unit", &["--dry-run"]).exits(0));
    assert_snapshot!(estate.run("", &["graph"]).exits(0));
    assert_snapshot!(estate.run("", &["graph", "--format", "mermaid"]).exits(0));
    let links = &shown(&estate)[0]["links"];
    assert_eq!(
        json!([
            links[2]["hub_side"],
            links[2]["spoke_side"]["name"],
            links[3]["spoke_side"]
        ]),
        json!([null, "orders-partner", null])
    );
}

#[test]
fn a_far_vnets_provider_stays_while_its_entry_does() {
    let estate = only(&format!(
        "far: {{ vnet: {}, exclude: true }}",
        vnet_id(APPS, "far")
    ));
    assert_eq!(links(&estate), NONE);
    assert!(estate.read("unit/peer-providers.tf").contains(APPS));
}

#[test]
fn only_a_tables_hub_may_be_missing_and_only_for_an_unmanaged_network() {
    let must_exist = |strict: bool, args: &[&str]| {
        let entry = format!(
            "vnets: {{ old: {{ far: {{ vnet: {} }} }} }}",
            vnet_id(APPS, "far")
        );
        let estate = unit(&unmanaged("old", ""))
            .with("unit/.peering_overrides.yml", entry)
            .with_config(|config| config["fail_on_missing_hub"] = strict.into());
        estate.run("unit", args).exits(0);
        ["old-transit-uks", "old-far"].map(|label| {
            generated(&estate, "peerings.tf")["module"][label]["vnet_hub"]["fail_if_not_found"]
                == true
        })
    };
    assert_eq!(must_exist(false, &[]), [false, true]);
    assert_eq!(must_exist(true, &[]), [true, true]);
    assert_eq!(must_exist(true, &["--no-fail-on-missing"]), [false, false]);
}

#[test]
fn a_link_to_a_vnet_of_the_same_unit_waits_for_its_block() {
    let takes_from_block = |hub: &str, entries: &str, label: &str| {
        let estate =
            unit(&(managed("orders", "") + hub)).with("unit/.peering_overrides.yml", entries);
        estate.run("unit", &[]).exits(0);
        let hub = generated(&estate, "peerings.tf")["module"][label]["vnet_hub"].clone();
        hub.get("vnet_id")
            .map(|id| (id.as_str().unwrap().to_owned(), hub["vnet_name"].clone()))
    };
    let built = managed("core", "resource_group_name = \"NET-uks\"")
        .replace("= \"core\"", "= \"Transit-UKS\"");
    assert_eq!(
        takes_from_block(&built, "", "orders-transit-uks"),
        Some((
            "${try(module.core.peering.vnet_id, null)}".into(),
            json!("transit-uks")
        ))
    );
    let entry = format!(
        "vnets: {{ orders: {{ far: {{ vnet: {} }} }} }}",
        vnet_id(APPS, "plain")
    );
    assert!(
        takes_from_block(
            &unmanaged("plain", "module_output = true"),
            &entry,
            "orders-far"
        )
        .is_some()
    );
    assert_eq!(
        takes_from_block(&unmanaged("plain", ""), &entry, "orders-far"),
        None
    );
}

#[test]
fn the_estate_rules_know_a_network_by_the_id_that_another_unit_gives_it() {
    let to =
        |name: &str, more: &str| format!("{name}: {{ vnet: {}, {more} }}", vnet_id(APPS, name));
    let billing = to("billing", "unit: billing");
    assert_eq!(rules(&two_spokes(&billing, "")), NONE);
    assert_eq!(
        two_spokes(&billing, "").run("orders", &["deps"]).json(),
        json!(["../billing"])
    );
    two_spokes(&to("billing", ""), "")
        .run("", &["lint"])
        .exits(0)
        .says(Stdout, "set `unit: billing`");
    assert!(rules(&two_spokes(&billing, &to("orders", ""))).contains(&"duplicate-link".to_owned()));
    assert_eq!(
        rules(&two_spokes(
            &to("billing", "unit: billing, hub: { name: out }"),
            "transit-uks: { spoke: { name: OUT } }"
        )),
        ["duplicate-name"]
    );
    assert_eq!(
        rules(&two_spokes(
            &to("partner", "manage: none, address_space: [10.1.2.0/24]"),
            ""
        )),
        ["address-overlap"]
    );
}

#[test]
fn bad_entries_stop_the_hook() {
    let far = vnet_id(APPS, "far");
    let mut all = Transcript::default();
    for (title, entry) in [
        ("a subnet's ID", format!("far: {{ vnet: {far}/subnets/a }}")),
        (
            "no GUID",
            format!("far: {{ vnet: {} }}", vnet_id("apps", "far")),
        ),
        ("a hub's name", format!("Transit-UKS: {{ vnet: {far} }}")),
        (
            "one label twice",
            format!("a.b: {{ vnet: {far} }}\n    a_b: {{ vnet: {far}2 }}"),
        ),
        (
            "include beside exclude",
            "transit-uks: { include: true, exclude: true }".into(),
        ),
        (
            "a unit that is not there",
            format!("far: {{ vnet: {far}, unit: apps/far }}"),
        ),
        ("a unit for a hub", "transit-uks: { unit: unit }".into()),
        (
            "addresses that Azure tells",
            format!("far: {{ vnet: {far}, address_space: [10.9.0.0/16] }}"),
        ),
        (
            "an unknown way to manage",
            "transit-uks: { manage: hub }".into(),
        ),
        ("an unknown hub", "far: { include: true }".into()),
    ] {
        all.refused(
            title,
            &orders(&format!("vnets:\n  orders:\n    {entry}\n")),
            2,
        );
    }
    let itself = format!(
        "vnets: {{ old: {{ far: {{ vnet: {} }} }} }}",
        vnet_id(APPS, "OLD")
    );
    all.refused(
        "itself",
        &unit(&unmanaged("old", "")).with("unit/.peering_overrides.yml", itself),
        2,
    );
    let several = only("core: { include: true }").with_config(|config| {
        for region in ["eus", "wus"] {
            config["hubs"][region] =
                json!({ "identity": [{ "name": "core", "resource_group": "REGION" }] });
        }
    });
    all.refused("a name of several VNets", &several, 2);
    all.refused(
        "malformed globs",
        &with_spokes(orders(""), json!(["apps/[a", "apps\\*", "!test"])),
        1,
    );
    assert_snapshot!(all.0);
}

#[test]
fn an_entrys_unit_must_hold_terragrunt_or_terraform_files() {
    let entry = format!("far: {{ vnet: {}, unit: far }}", vnet_id(PARTNER, "far"));
    let with = |file: &str| only(&entry).with(file, "").run("unit", &["deps"]);
    with("far/notes.md")
        .exits(2)
        .says(Stderr, "there is no unit `far`");
    for file in ["far/terragrunt.hcl", "far/main.tf"] {
        assert_eq!(with(file).exits(0).json(), json!(["../far"]), "{file}");
    }
}
