//! Values that are worked out fill in what literals and `networks` leave open, and move no link.

use insta::assert_snapshot;
use serde_json::json;

use crate::{common::*, support::*};

/// `orders`, with its switch, region and name in variables.
fn computed(peer: bool, region: &str, name: &str) -> String {
    format!(
        "variable \"peer\" {{ default = {peer} }}\nvariable \"region\" {{ default = \"{region}\" }}\n\
         variable \"name\" {{ default = \"{name}\" }}\n\
         module \"group\" {{\n  source = \"git::https://BOOTSTRAP_MODULE\"\n  region = var.region\n}}\n{}",
        managed("orders", "")
            .replace("bs_uks", "group")
            .replace("true", "var.peer")
            .replace("= \"orders\"", "= var.name")
    )
}

fn named(name: &str, more: &str) -> String {
    format!("locals {{ name = \"{name}\" }}\n")
        + &managed("orders", more).replace("= \"orders\"", "= local.name")
}

fn provider(subscription: &str) -> String {
    format!("provider \"azurerm\" {{\n  subscription_id = \"{subscription}\"\n}}\n")
}

#[test]
fn an_evaluated_switch_and_region_give_links_and_assertions() {
    let estate = unit(&computed(true, "ukw", "orders"));
    assert_eq!(links(&estate), ["orders-directory-uks"]);
    assert_snapshot!(estate.read("unit/peerings.tf"));

    estate.write("unit/terraform.tfvars", "peer = false\n");
    estate.run("unit", &[]).exits(0);
    let written = generated(&estate, "peerings.tf");
    assert!(
        written.get("module").is_none() && written.get("output").is_some(),
        "{written}"
    );
}

#[test]
fn what_is_stated_decides_the_links_and_needs_no_assertion() {
    let estate = unit(&computed(false, "ukw", "orders")).with(
        "unit/.peering_overrides.yml",
        "networks:\n  orders: { peer: true, region: uks, vnet_name: old }\n",
    );
    assert_eq!(links(&estate), BOTH_HUBS);
    assert!(!estate.read("unit/peerings.tf").contains("precondition"));
    assert_eq!(rules(&estate), ["stale-value"; 3]);
    assert_eq!(
        (
            &shown(&estate)[0]["vnet_name"],
            &shown(&estate)[0]["region"]
        ),
        (&json!("orders"), &json!("uks"))
    );
}

#[test]
fn a_stated_region_translates_a_text_that_is_no_region() {
    let estate = unit(&computed(true, "uksouth", "orders"));
    assert_eq!(rules(&estate), ["unknown-region"]);
    assert_eq!(
        rules(&estate.with(
            "unit/.peering_overrides.yml",
            "networks: { orders: { region: uks } }"
        )),
        NONE
    );
}

#[test]
fn evaluation_that_disagrees_warns_the_hook_and_fails_only_lint() {
    let hub = managed("transit-uks", "resource_group_name = \"net-uks\"");
    for (code, expected, said, lint) in [
        (
            computed(true, "ukw", "orders")
                .replace("group", "bs_uks")
                .replace("var.peer", "true"),
            &BOTH_HUBS[..],
            "named for region `uks`",
            1,
        ),
        (
            named("no spaces", ""),
            &BOTH_HUBS,
            "warning[invalid-name]",
            2,
        ),
        (
            hub + &provider(APPS),
            &["transit-uks-directory-uks"],
            "has another subscription",
            1,
        ),
    ] {
        let estate = unit(&code);
        estate
            .run("unit", &["--dry-run"])
            .exits(0)
            .says(Stderr, said);
        assert_eq!(links(&estate), expected);
        estate.run("", &["lint"]).exits(lint);
    }
}

#[test]
fn a_network_is_a_hub_by_evaluation_only_if_all_of_its_id_is_known_or_it_is_built_here() {
    let group = "resource_group_name = \"net-uks\"";
    let partly = unit(&named("transit-uks", group));
    assert_eq!(links(&partly), BOTH_HUBS);
    partly
        .run("unit", &[])
        .says(Stderr, "may or may not be that hub");
    assert_eq!(
        links(&unit(&(named("transit-uks", group) + &provider(APPS)))),
        BOTH_HUBS
    );

    let whole = unit(&(named("transit-uks", group) + &provider(CONNECTIVITY)));
    let built_here = unit(&named("transit-uks", ""))
        .with_config(|config| config["hubs"]["uks"]["connectivity"][0]["unit"] = "unit".into());
    for estate in [whole, built_here] {
        assert_eq!(links(&estate), ["orders-directory-uks"]);
        assert!(
            estate
                .read("unit/peerings.tf")
                .contains("tostring(local.name) == \"transit-uks\"")
        );
    }
}

#[test]
fn an_evaluated_subscription_never_picks_the_provider() {
    let code = format!("locals {{ id = \"{IDENTITY}\" }}\n")
        + &unmanaged("orders", "").replace(&format!("\"{APPS}\""), "local.id");
    let estate = unit(&code);
    assert_eq!(shown(&estate)[0]["subscription_id"], IDENTITY);
    estate
        .run("unit", &["--dry-run"])
        .says(Stdout, "azurerm.spoke = azurerm\n")
        .never_says("spoke = azurerm.identity");
}

#[test]
fn a_block_that_lost_its_marker_is_reported_whatever_its_switch_is_made_of() {
    let lost = |peer| {
        unit(&computed(peer, "uks", "orders").replace("git::https://NETWORK_MODULE", "./network"))
    };
    lost(true)
        .run("unit", &[])
        .exits(0)
        .says(Stderr, "its links would vanish");
    lost(true)
        .run("", &["lint"])
        .exits(1)
        .says(Stderr, "its links would vanish");
    lost(false).run("", &["lint"]).exits(0).never_says("vanish");
    let unknown = unit(
        &managed("orders", "")
            .replace("git::https://NETWORK_MODULE", "./n")
            .replace("true", "module.a.b"),
    );
    unknown
        .run("unit", &[])
        .exits(0)
        .says(Stderr, "may be true");
}

#[test]
fn in_a_hook_the_inputs_are_what_terragrunt_set() {
    let code = computed(true, "uks", "orders");
    let copy = "unit/.terragrunt-cache/a/b";
    let inputs = "dependency \"a\" { config_path = \"../a\" }\ninputs = { region = dependency.a.outputs.region }\n";
    let estate = unit(&code)
        .with("unit/terragrunt.hcl", inputs)
        .with(&format!("{copy}/terragrunt.hcl"), inputs)
        .with(&format!("{copy}/main.tf"), code);
    estate
        .run("unit", &["--dry-run"])
        .exits(1)
        .says(Stderr, "cannot tell the region");
    let mut hook = estate.command(copy, &["--dry-run"]);
    let run = estate.finish(
        hook.env("TG_CTX_COMMAND", "plan")
            .env("TF_VAR_region", "ukw"),
        b"",
    );
    run.exits(0)
        .says(Stdout, "orders-directory-uks")
        .never_says("orders-transit-uks");
}

#[test]
fn a_value_past_a_limit_is_unknown_and_says_so() {
    let doubling: Vec<String> = (1..64)
        .map(|n| format!("l{n} = \"${{local.l{0}}}${{local.l{0}}}\"", n - 1))
        .collect();
    let code = format!("locals {{\nl0 = \"ab\"\n{}\n}}\n", doubling.join("\n"))
        + &managed("orders", "").replace("= \"orders\"", "= local.l63");
    let estate = unit(&code);
    assert_eq!(links(&estate), BOTH_HUBS);
    estate.run("", &["show"]).exits(0).says(Stdout, "limit");
}

#[test]
fn a_stated_region_translates_a_bootstraps_number() {
    let code = managed("orders", "").replace("bs_uks", "bs")
        + "module \"bs\" {\n  source = \"./bs\"\n  region = 1\n}\n";
    let estate = orders("networks: { orders: { region: uks } }").with("unit/main.tf", code);
    assert_eq!(links(&estate), BOTH_HUBS);
    assert_eq!(rules(&estate), NONE);
}
