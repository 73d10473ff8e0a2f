//! What `peerings.tf` and `peer-providers.tf` hold.

use insta::assert_snapshot;
use serde_json::json;

use crate::{common::*, support::*};

#[test]
fn the_fixture_estate() {
    let mut all = Transcript::default();
    for folder in [
        "apps/orders",
        "apps/sandbox",
        "legacy/warehouse",
        "platform/directory",
        "platform/transit/uks",
    ] {
        all.add(folder, &fixture(folder, &["--dry-run"]).exits(0));
    }
    assert_snapshot!(all.0);
}

#[test]
fn every_side_key_reaches_the_block() {
    let estate = orders(&format!(
        "vnets:
  orders:
    directory-uks: {{ exclude: true }}
    TRANSIT-uks:
      options: {{ allow_forwarded_traffic: no, allow_virtual_network_access: Yes }}
      spoke: {{ name: 007 }}
      hub:
        adopted_remote_vnet_id: /subscriptions/{APPS}/resourceGroups/RG/providers/Microsoft.Network/virtualNetworks/orders
        adopted_remote_address_space: [10.1.0.0/16, 'fd00::/48']
        remote_subnet_names: [web, 1.10]
        local_subnet_names: [firewall]
        only_ipv6_peering_enabled: false
        peer_complete_virtual_networks_enabled: false
        allow_gateway_transit: true
        allow_forwarded_traffic: true
        allow_virtual_network_access: OFF
        use_remote_gateways: false
        name: 1.10
"
    ));
    estate.run("unit", &[]).exits(0);
    assert_snapshot!(estate.read("unit/peerings.tf"));
}

#[test]
fn a_links_options_beat_the_hub_tables() {
    let estate = orders(
        "vnets: { orders: { transit-uks: { options: { allow_forwarded_traffic: true } } } }",
    )
    .with_config(|config| {
        config["hubs"]["uks"]["connectivity"][0]["options"] =
            json!({ "allow_forwarded_traffic": false, "use_remote_gateways": true });
    });
    estate.run("unit", &[]).exits(0);
    let links = &generated(&estate, "peerings.tf")["module"];
    assert_eq!(
        links["orders-transit-uks"]["options"],
        json!({ "allow_forwarded_traffic": true, "use_remote_gateways": true })
    );
    assert_eq!(links["orders-directory-uks"].get("options"), None);
}

#[test]
fn repeated_and_renamed_networks() {
    let moves = r#"
moved {
  from = module.first
  to   = module.second
}
moved {
  from = module.second
  to   = module.teams["red"]
}
moved {
  from = module.old.0
  to   = module.spare[0]
}
moved {
  from = module.teams["red"].azurerm_subnet.a
  to   = module.teams["red"].azurerm_subnet.b
}
"#;
    let code = [
        managed("teams", "for_each = var.teams"),
        managed("spare", "count = var.on ? 1 : 0"),
        moves.into(),
    ];
    let estate = unit(&code.concat().replace("bs_uks", "bs_ukw"));
    estate.run("unit", &[]).exits(0);
    assert_snapshot!(estate.read("unit/peerings.tf"));
}

#[test]
fn a_move_that_is_written_by_hand_is_not_repeated() {
    let block =
        |from: &str, to: &str| format!("moved {{\n from = module.{from}\n to = module.{to}\n}}\n");
    let estate = unit(
        &[
            managed("orders", ""),
            block("old", "orders"),
            block("old-transit-uks", "orders-transit-uks"),
        ]
        .concat(),
    );
    estate.run("unit", &[]).exits(0);
    let moves =
        json!({ "from": "${module.old-directory-uks}", "to": "${module.orders-directory-uks}" });
    assert_eq!(generated(&estate, "peerings.tf")["moved"], moves);
}

#[test]
fn a_dot_in_a_hubs_name_becomes_an_underscore_in_the_label() {
    let estate = orders("").with_config(|config| {
        config["hubs"]["uks"]["connectivity"][0]["name"] = "Hub.REGION".into();
    });
    assert_eq!(links(&estate), ["orders-Hub_uks", "orders-directory-uks"]);
}

#[test]
fn the_spoke_provider_is_the_mapped_one_then_the_subscriptions_then_the_default() {
    let known = format!("subscription_id = \"{IDENTITY}\"");
    for (more, provider) in [
        (
            format!("{known}\n providers = {{ azurerm = azurerm.own }}"),
            "azurerm.own",
        ),
        (
            "providers = {\n azurerm.dns = azurerm.x, # why\n \"azurerm\" : azurerm.own\n}".into(),
            "azurerm.own",
        ),
        (
            format!("{known}\n providers = {{ azapi = azapi.own }}"),
            "azurerm.also",
        ),
        (known.clone(), "azurerm.also"),
        (format!("subscription_id = \"{APPS}\""), "azurerm"),
        ("subscription_id = var.id".into(), "azurerm"),
    ] {
        let estate = unit(&managed("orders", &more))
            .with_config(|config| config["subscriptions"]["also"] = IDENTITY.into());
        estate.run("unit", &[]).exits(0);
        let text = estate.read("unit/peerings.tf");
        let line = format!("azurerm.spoke = {provider}\n");
        assert_eq!(text.matches(&line).count(), 2, "{more}:\n{text}");
    }
}

#[test]
fn providers_take_their_own_arguments_over_the_shared_ones() {
    let estate = orders("").with_config(|config| {
        config["provider"] = json!({ "use_oidc": false, "auxiliary_tenant_ids": ["a", "b"] });
        let features =
            json!({ "resource_group": { "prevent_deletion_if_contains_resources": true } });
        config["subscriptions"]["identity"] =
            json!({ "id": IDENTITY, "provider": { "use_oidc": true, "features": features } });
        config["subscriptions"]["unused"] = APPS.into();
    });
    estate.run("unit", &[]).exits(0);
    assert_snapshot!(estate.read("unit/peer-providers.tf"));
}

#[test]
fn an_alias_that_the_unit_declares_is_left_out() {
    let own = format!(
        "provider \"azurerm\" {{\n alias = \"identity\"\n subscription_id = \"{IDENTITY}\"\n features {{}}\n}}\n"
    );
    let estate = orders("").with("unit/providers.tf", own);
    estate.run("unit", &[]).exits(0);
    assert_eq!(
        generated(&estate, "peer-providers.tf")["provider"]["azurerm"]["alias"],
        "connectivity"
    );
}

#[test]
fn providers_outlive_the_last_link_and_with_the_switch_the_last_network() {
    let estate = orders(
        "vnets: { orders: { transit-uks: { exclude: true }, directory-uks: { exclude: true } } }",
    );
    assert_eq!(links(&estate), NONE);
    assert!(estate.has("unit/peer-providers.tf"));

    estate.remove(&format!("unit/{OVERRIDES}"));
    estate.write("unit/main.tf", "");
    estate.write("unit/.env", "GENPEER=true\n");
    estate.run("unit", &[]).exits(0);
    assert!(estate.has("unit/peer-providers.tf"));

    estate.remove("unit/.env");
    estate.run("unit", &[]).exits(0);
    assert!(!estate.has("unit/peer-providers.tf"));
}

#[test]
fn rebuild_mode_comes_from_the_flag_or_the_process_environment_and_always_warns() {
    const SWITCH: &str = "GENPEER_FAIL_ON_HUB_NOT_EXIST";
    let estate = orders("");
    let with = |value: &str| {
        estate.finish(
            estate
                .command("unit", &["-q", "--dry-run"])
                .env(SWITCH, value),
            b"",
        )
    };
    for run in [
        estate.run("unit", &["-q", "--dry-run", "--no-fail-on-missing"]),
        with("false"),
        with("0"),
        with("OFF"),
    ] {
        run.exits(0)
            .says(Stderr, "rebuild mode")
            .says(Stdout, "fail_if_not_found   = false")
            .never_says("fail_if_not_found   = true");
    }
    for run in [with("true"), with("")] {
        run.exits(0)
            .never_says("rebuild mode")
            .never_says("fail_if_not_found   = false");
    }

    let mut all = Transcript::default();
    all.add(
        "the flag",
        &estate.run("unit", &["-q", "--no-fail-on-missing"]),
    );
    all.add("no boolean", &with("maybe").exits(1));
    estate.write("unit/.env", format!("{SWITCH}=false\n"));
    all.add("in .env", &estate.run("unit", &[]).exits(0));
    assert!(!estate.read("unit/peerings.tf").contains("false"));
    assert_snapshot!(all.0);
}

#[test]
fn the_switch_turns_links_and_aliases_off_but_not_pins() {
    let estate = orders(LEGACY_NAME).with(
        "unit/other.tf",
        managed("other", "").replace("= true", "= var.peers"),
    );
    estate.write("unit/.env", "GENPEER=false\n");
    let mut all = Transcript::default();
    all.add("false", &estate.run("unit", &["--dry-run"]).exits(0));
    let miscased = orders("").with("unit/.env", "genpeer=false\n");
    all.add("in lower case", &miscased.run("unit", &[]).exits(0));
    for value in ["maybe", ""] {
        estate.write("unit/.env", format!("GENPEER={value}\n"));
        all.refused(&format!("`{value}`"), &estate, 1);
    }
    assert_snapshot!(all.0);
}

#[test]
fn the_version_flag_beats_the_env_file() {
    let estate = orders("").with("unit/.env", "GENPEER_VERSION=v1\n");
    estate
        .run("unit", &["--dry-run"])
        .says(Stdout, "\"git::https://PEERING_MODULE?ref=v1\"");
    estate
        .run("unit", &["--dry-run", "--module-version", "v2"])
        .says(Stdout, "?ref=v2\"")
        .never_says("v1");
    estate.write("unit/.env", "GENPEER_VERSION=\n");
    estate
        .run("unit", &["--dry-run"])
        .says(Stdout, "\"git::https://PEERING_MODULE\"");
}
