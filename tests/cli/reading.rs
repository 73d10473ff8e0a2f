//! Which blocks are networks, and where they peer.

use insta::assert_snapshot;
use serde_json::json;

use crate::{common::*, support::*};

fn orders_with(old: &str, new: &str) -> String {
    let code = managed("orders", "");
    assert!(code.contains(old));
    code.replace(old, new)
}

#[test]
fn text_that_only_looks_like_a_marker_is_none() {
    let decoy = managed("decoy", "");
    let commented = decoy
        .lines()
        .flat_map(|line| ["# ", line, "\n"])
        .collect::<String>();
    let code = format!(
        "{commented}/* {decoy} */\nlocals {{\n a = <<-EOT\n{decoy}  ${{join(\"}}\", [\"{{\"])}}\n  EOT\n b = \"${{f(\"\\\"}}\")}} $${{\"\n}}\n\
         resource \"x\" \"y\" {{\n{decoy}}}\n{}",
        managed(
            "orders",
            "tags = { generate_peerings = false }\n nested {\n bootstrap = module.bs_ukw\n }"
        )
    );
    assert_eq!(links(&unit(&code)), BOTH_HUBS);
}

#[test]
fn literals_in_all_their_spellings() {
    for code in [
        orders_with("= true", "= \"true\""),
        orders_with("= true", "= (true) # why"),
        orders_with("= true", "= /* why */ \"${true}\""),
        orders_with("module.bs_uks", "\"${module.bs_uks}\""),
        orders_with("module \"orders\"", "module orders"),
        orders_with("NETWORK_MODULE", "NETWORK_MODULE?ref=v1"),
        orders_with("bs_uks", "base") + "module \"base\" { region = \"uks\" }\n",
        orders_with("bs_uks", "bs_main") + "module \"bs_main\" { region = \"uks\" }\n",
        managed("orders", "") + "module \"bs_uks\" { region = \"uksouth\" }\n",
    ] {
        assert_eq!(links(&unit(&code)), BOTH_HUBS, "{code}");
    }
    for code in [
        orders_with("= true", "= false"),
        orders_with("= true", "= \"false\""),
        orders_with("generate_peerings = true", ""),
    ] {
        assert_eq!(links(&unit(&code)), NONE, "{code}");
    }
}

#[test]
fn a_source_that_is_not_exactly_a_marker_is_none() {
    for near in [
        "NETWORK_MODULE/",
        "NETWORK_MODULE?ref=",
        "NETWORK_MODULE?depth=1",
        "network_module",
        "NETWORK_MODULE ",
    ] {
        unit(&orders_with("NETWORK_MODULE", near))
            .run("unit", &[])
            .exits(1)
            .says(Stderr, "not its marker");
    }
}

#[test]
fn json_files_count() {
    let body = json!({ "//": "a note", "source": "git::https://NETWORK_MODULE", "generate_peerings": true,
        "bootstrap": "${module.bs_uks}", "providers": { "azurerm": "azurerm.own" } });
    for file in [
        json!({ "module": { "orders": body } }),
        json!([{ "module": [{ "orders": [body] }] }]),
    ] {
        let estate = Estate::new().with("unit/main.tf.json", file.to_string());
        assert_eq!(links(&estate), BOTH_HUBS);
        assert!(
            estate
                .read("unit/peerings.tf")
                .contains("azurerm.spoke = azurerm.own")
        );
    }
}

#[test]
fn only_the_files_that_terraform_reads_count() {
    let mut estate = orders("");
    for name in [
        ".hidden.tf",
        "upper.TF",
        "main.tf.bak",
        "main.tf~",
        "sub/main.tf",
        "folder.tf/main.tf",
    ] {
        estate = estate.with(&format!("unit/{name}"), managed("decoy", ""));
    }
    assert_eq!(links(&estate), BOTH_HUBS);
}

#[test]
fn tofu_files_shadow_their_twins_unless_terraform_runs() {
    let estate = unit(&managed("plain", "")).with("unit/main.tofu", managed("tofu", ""));
    let with = |program: &str| {
        estate.finish(
            estate
                .command("unit", &["--dry-run"])
                .env("TG_CTX_TF_PATH", program),
            b"",
        )
    };
    estate
        .run("unit", &["--dry-run"])
        .says(Stdout, "tofu-transit-uks")
        .never_says("plain");
    with("/opt/terraform/bin/tofu")
        .says(Stdout, "tofu-transit-uks")
        .never_says("plain");
    with("/usr/bin/terraform")
        .says(Stdout, "plain-transit-uks")
        .never_says("tofu");
}

#[test]
fn override_files_apply_in_name_order_and_never_unmark() {
    let set = |line: &str| format!("module \"orders\" {{\n {line}\n}}\n");
    let estate = unit(&orders_with("= true", "= false"))
        .with(
            "unit/a_override.tf",
            set("generate_peerings = true\n bootstrap = module.bs_uks"),
        )
        .with(
            "unit/b_override.tf",
            set("source = \"./elsewhere\"\n bootstrap = module.bs_ukw"),
        );
    assert_eq!(links(&estate), ["orders-directory-uks"]);
}

#[test]
fn the_overrides_state_what_the_block_computes() {
    let code = orders_with("= true", "= var.peers").replace("module.bs_uks", "local.bootstrap");
    let stating = |yaml: &str| {
        unit(&code).with(
            &format!("unit/{OVERRIDES}"),
            format!("networks: {{ orders: {yaml} }}"),
        )
    };
    assert_eq!(
        links(&stating("{ peer: true, region: uks, vnet_name: ORDERS }")),
        BOTH_HUBS
    );
    assert_eq!(links(&stating("{ peer: false }")), NONE);
}

#[test]
fn a_hub_does_not_link_to_itself_but_its_namesakes_do() {
    let namesake =
        |more: &str| unit(&managed("orders", more).replace("= \"orders\"", "= \"Transit-UKS\""));
    let own_unit = |config: &mut serde_json::Value| {
        config["hubs"]["uks"]["connectivity"][0]["unit"] = "./unit/".into();
    };
    assert_eq!(
        links(&namesake("resource_group_name = \"NET-uks\"")),
        ["orders-directory-uks"]
    );
    assert_eq!(
        links(&namesake("").with_config(own_unit)),
        ["orders-directory-uks"]
    );
    assert_eq!(
        links(&namesake("resource_group_name = \"other\"").with_config(own_unit)),
        BOTH_HUBS
    );
    assert_eq!(
        links(&namesake(&format!(
            "resource_group_name = \"net-uks\"\n subscription_id = \"{APPS}\""
        ))),
        BOTH_HUBS
    );
    let excluded = namesake("").with(
        &format!("unit/{OVERRIDES}"),
        "vnets: { orders: { transit-uks: { exclude: true } } }",
    );
    assert_eq!(links(&excluded), ["orders-directory-uks"]);
}

#[test]
fn a_network_of_unknown_name_in_a_hubs_unit_gets_a_warning() {
    let estate = unit(&orders_with("= \"orders\"", "= \"transit-${var.region}\""))
        .with_config(|config| config["hubs"]["uks"]["connectivity"][0]["unit"] = "unit".into());
    assert_snapshot!(estate.run("unit", &[]).exits(0));
    estate.write(
        &format!("unit/{OVERRIDES}"),
        "networks: { orders: { vnet_name: transit-uks } }",
    );
    assert_eq!(links(&estate), ["orders-directory-uks"]);
}

#[test]
fn a_repeated_label_matters_only_for_a_marker() {
    let plain = "module \"other\" {\n source = \"./x\"\n}\n";
    assert_eq!(
        links(&unit(&[&managed("orders", ""), plain, plain].concat())),
        BOTH_HUBS
    );
}

#[test]
fn what_cannot_be_known_stops_the_run() {
    let alias = format!(
        "provider \"azurerm\" {{\n alias = \"identity\"\n subscription_id = \"{APPS}\"\n}}\n"
    );
    let two_hubs = unit(&[managed("a", ""), managed("a-b", "")].concat()).with_config(|config| {
        config["hubs"]["uks"]["connectivity"][0]["name"] = "b-directory-uks".into();
    });
    let mut all = Transcript::default();
    for (title, code) in [
        (
            "generate_peerings is an expression",
            orders_with("= true", "= true && var.peers"),
        ),
        (
            "bootstrap is an expression",
            orders_with("module.bs_uks", "module.stack.bootstrap"),
        ),
        ("no bootstrap", orders_with("bootstrap = module.bs_uks", "")),
        (
            "the bootstrap block has no literal region",
            orders_with("bs_uks", "bs_mars"),
        ),
        (
            "peer_region is an expression",
            unmanaged("old", "").replace("\"uks\"", "\"uk${var.side}\""),
        ),
        (
            "two regions",
            managed("orders", "") + "module \"bs_uks\" { region = \"ukw\" }\n",
        ),
        (
            "a pinned source",
            orders_with(
                "git::https://NETWORK_MODULE",
                "git::https://example.com/network.git",
            ),
        ),
        (
            "a mistyped marker",
            unmanaged("old", "").replace("UNMANAGED", "UNMANGED"),
        ),
        (
            "a label twice",
            managed("orders", "") + "module \"orders\" {\n source = \"./x\"\n}\n",
        ),
        ("a label that Terraform refuses", managed("1st", "")),
        (
            "a link's label is taken",
            managed("orders", "") + "module \"orders-transit-uks\" {\n source = \"./x\"\n}\n",
        ),
        ("maybe the hub itself", managed("transit-uks", "")),
        (
            "providers is an expression",
            managed("orders", "providers = local.providers"),
        ),
        (
            "an alias for another subscription",
            managed("orders", "") + &alias,
        ),
    ] {
        all.refused(title, &unit(&code), 1);
    }
    all.refused("two links need one label", &two_hubs, 1);
    assert_snapshot!(all.0);
}

#[test]
fn broken_overrides_are_not_blamed_on_the_values_that_they_would_state() {
    let estate = unit(&orders_with("= true", "= var.peers"));
    for (overrides, code) in [
        ("networks: { orders: { peer: true", 2),
        ("networks: { orders: { per: true } }", 2),
        ("vnets: 1", 1),
    ] {
        estate.write(&format!("unit/{OVERRIDES}"), overrides);
        estate.run("unit", &[]).exits(code);
    }
}
