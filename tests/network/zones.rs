//! `genpeer reach` and the rule `isolation`. `tests/scenarios/test_network.py` holds both to a
//! plain search.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::{common::*, support::*};

const WAN_HUB: &str = "/subscriptions/99999999-9999-4999-8999-999999999999/resourceGroups/RG_wan_0a1b2c3d-1111-4111-8111-111111111111/providers/Microsoft.Network/virtualNetworks/HV_wan_0a1b2c3d-2222-4222-8222-222222222222";

fn with_rule(config: &mut Value) {
    config["zones"] =
        json!({ "prod": { "units": ["live/*"], "vnets": ["live"] }, "dev": { "vnets": ["LAB*"] } });
    config["isolate"] = json!([{ "zones": ["prod", "dev"] }]);
}

/// `live` and `lab`, which must stay apart and do.
fn apart() -> Estate {
    Estate::new()
        .with_config(|config| config["hubs"] = json!({ "uks": {} }))
        .with_config(with_rule)
        .with("live/net/main.tf", root(&[vnet("live", "10.1.0.0/16")]))
        .with("lab/main.tf", root(&[vnet("lab", "10.2.0.0/16")]))
}

fn connection(name: &str) -> String {
    format!(
        "resource \"azurerm_virtual_hub_connection\" \"{name}\" {{\n  name = \"{name}\"\n  virtual_hub_id = \
         \"/subscriptions/{APPS}/resourceGroups/net/providers/Microsoft.Network/virtualHubs/wan\"\n  \
         remote_virtual_network_id = \"{}\"\n}}\n",
        id(name)
    )
}

/// The answer and the VNets on the way.
#[track_caller]
fn reach(estate: &Estate, more: &[&str]) -> Value {
    let args = [&["reach", "live", "lab", "--format", "json"], more].concat();
    let report = estate.run("", &args).exits(0).json();
    json!([report["paths"][0]["answer"], report["paths"][0]["via"]])
}

#[test]
fn a_bridge_in_the_code_is_found_with_its_place() {
    assert_eq!(findings(&apart(), &[]), NONE);
    assert_eq!(reach(&apart(), &[]), json!(["none", []]));

    let entry = format!(
        "vnets:\n  lab:\n    up: {{ vnet: {}, unit: live/net }}\n",
        id("live")
    );
    let of_marker =
        (apart().with("lab/main.tf", managed("lab", ""))).with(&format!("lab/{OVERRIDES}"), entry);
    let by_hand = apart().with("bridge/main.tf", root(&[link("lab", "live")]));
    let by_wan = apart().with(
        "bridge/main.tf",
        root(&[connection("lab"), connection("live")]),
    );
    for (estate, answer, place) in [
        (
            of_marker,
            json!(["direct", []]),
            "lab/.peering_overrides.yml:3",
        ),
        (by_hand, json!(["direct", []]), "bridge/main.tf:4"),
        (by_wan, json!(["through", ["wan"]]), "bridge/main.tf:4"),
    ] {
        assert_eq!(findings(&estate, &[]), ["error[isolation]"], "{place}");
        assert_eq!(findings(&estate, &["lab"]), ["error[isolation]"], "{place}");
        assert_eq!(reach(&estate, &[]), answer);
        estate.run("", &["lint"]).exits(2).says(Stdout, place);
        (estate.run("", &["reach", "live", "lab"]).exits(0)).says(Stdout, place);
    }
}

#[test]
fn a_bridge_that_is_only_deployed_is_found_with_code_or_without() {
    let peered = |live: &[&str], lab: &[&str]| {
        dump(&[
            dumped("live", "10.1.0.0/16", live),
            dumped("lab", "10.2.0.0/16", lab),
        ])
    };
    for estate in [apart(), configured(&json!({})).with_config(with_rule)] {
        for (dump, answer) in [
            (peered(&[], &[]), json!(["none", []])),
            (peered(&[&id("lab")], &[&id("live")]), json!(["direct", []])),
            (peered(&[WAN_HUB], &[WAN_HUB]), json!(["through", ["wan"]])),
        ] {
            estate.write("dump.json", dump);
            assert_eq!(reach(&estate, &["--dump", "dump.json"]), answer);
            let drift = estate.run("", &["drift", "dump.json"]);
            if answer[0] == "none" {
                drift.exits(0);
            } else {
                drift
                    .exits(3)
                    .says(Stdout, "isolation")
                    .says(Stdout, "at dump.json:");
            }
        }
    }
}

#[test]
fn a_virtual_hub_in_the_code_is_the_one_in_the_dump() {
    let estate = (apart().with("bridge/main.tf", root(&[connection("lab")]))).with(
        "dump.json",
        dump(&[dumped("live", "10.1.0.0/16", &[WAN_HUB])]),
    );
    assert_eq!(reach(&estate, &[]), json!(["none", []]));
    assert_eq!(
        reach(&estate, &["--dump", "dump.json"]),
        json!(["through", ["wan"]])
    );
}

#[test]
fn a_rule_does_not_pass_for_lack_of_sight() {
    let to_anywhere = peering("lab", "x", "").replace(&id("x"), "${var.remote}");
    let perhaps = peering("lab", "live", "count = var.on ? 1 : 0");
    let unread = "module \"more\" {\n  source = \"./absent\"\n}\n".to_owned();
    let mut said = String::new();
    for code in [to_anywhere, perhaps, unread] {
        let estate = apart().with("bridge/main.tf", root(&[code]));
        assert_eq!(reach(&estate, &[]), json!(["unknown", []]));
        said += &estate.run("", &["lint"]).exits(2).stdout;
        said += &estate.run("", &["reach", "live", "lab"]).exits(0).stdout;
        said += "\n";
    }
    assert_snapshot!(said);
}

#[test]
fn a_rule_that_cannot_be_judged_is_an_error() {
    for (pointer, value, said) in [
        (
            "/zones/dev/vnets",
            json!(["test-*"]),
            "the zone `dev` matches no VNet",
        ),
        (
            "/zones/dev/vnets",
            json!(["l*"]),
            "`live` is in both `dev` and `prod`",
        ),
        (
            "/isolate/0",
            json!({ "zones": ["prod", "dev"], "except_through": ["hub"] }),
            "no VNet is known as `hub`",
        ),
    ] {
        let estate = apart().with_config(|config| *config.pointer_mut(pointer).unwrap() = value);
        assert_eq!(findings(&estate, &[]), ["error[isolation]"], "{said}");
        estate.run("", &["lint"]).says(Stdout, said);
    }
}

#[test]
fn an_empty_zone_blames_its_globs_only_when_all_code_was_read() {
    let absent = "module \"more\" {\n  source = \"./absent\"\n}\n".to_owned();
    for (code, remedy) in [
        (vnet("other", "10.2.0.0/16"), "correct its globs"),
        (absent, "may be in what was not read"),
    ] {
        let estate = apart().with("lab/main.tf", root(&[code]));
        (estate.run("", &["lint"]).exits(2))
            .says(Stdout, "the zone `dev` matches no VNet")
            .says(Stdout, remedy);
    }
}

#[test]
fn an_excepted_vnet_is_in_no_zone_and_excuses_only_the_chains_through_it() {
    let hub = [
        vnet("hub", "10.0.0.0/16"),
        link("hub", "live"),
        link("hub", "lab"),
    ];
    let estate = (apart().with("live/hub/main.tf", root(&hub)))
        .with_config(|config| config["isolate"][0]["except_through"] = json!(["hub-rg/hub"]));
    assert_eq!(findings(&estate, &[]), NONE);
    let around = [
        link("lab", "far"),
        link("far", "away"),
        link("away", "live"),
    ];
    let estate = estate.with("bridge/main.tf", root(&around));
    assert_eq!(reach(&estate, &[]), json!(["through", ["hub"]]));
    assert_snapshot!(estate.run("", &["lint"]).exits(2));
}

#[test]
fn flags_are_shown_and_remove_no_path() {
    let closed = "allow_virtual_network_access = false\nuse_remote_gateways = true";
    let open = "allow_gateway_transit = true\nallow_forwarded_traffic = true";
    let sides = [
        peering("lab", "hub", closed),
        peering("hub", "lab", open),
        peering("live", "hub", ""),
    ];
    let estate = apart().with("bridge/main.tf", root(&sides));
    assert_snapshot!(estate.run("", &["reach", "lab", "live"]).exits(0));
}

#[test]
fn an_environment_hears_of_every_chain_that_it_is_joined_to() {
    let estate = fixture()
        .with("apps/test.tfvars", "environment = \"test\"\nranges = {}\n")
        .with(
            "apps/uat.tfvars",
            "environment = \"uat\"\nranges = { web = \"10.16.9.0/24\" }\n",
        )
        .with_config(|config| {
            config["zones"]["dev"]["vnets"] = json!(["*-dev", "*-uat"]);
            config["isolate"][0]["except_through"] = json!([]);
        });
    for name in ["dev", "prod", "uat"] {
        let run = estate.run("", &["lint", "--env", name]).exits(2);
        run.says(Stdout, &format!("-{name}` in the zone"));
    }
    let listed = estate.run(
        "",
        &["reach", "transit", "--env", "uat", "--format", "json"],
    );
    assert_eq!(
        column(&listed.exits(0).json()["paths"], "to"),
        json!(["web-uat"])
    );
}

#[test]
fn a_name_must_fit_one_vnet() {
    let own = vnet("app", "10.1.0.0/16").replace("app-rg", "${var.group}");
    let code = root(&["variable \"group\" {}\n".to_owned(), own]);
    let estate = Estate::empty()
        .with("main.tf", code)
        .with("dev.tfvars", "group = \"app-rg\"")
        .with("prod.tfvars", "group = \"live-rg\"");
    for args in [
        &["app-rg/APP"][..],
        &[&id("app")],
        &["app", "--env", "prod"],
    ] {
        let run = estate.run("", &[&["reach"], args].concat()).exits(0);
        run.says(Stdout, "no known path").never_says("isolated");
    }
    for (args, said) in [
        (&["app"][..], "`app` fits 2 VNets"),
        (&["apq"], "no VNet is known as `apq`"),
        (&["other/app"], "no VNet is known"),
        (&["app-rg/app", &id("app")], "both names mean"),
    ] {
        let run = estate.run("", &[&["reach"], args].concat());
        run.exits(1).says(Stderr, said);
    }
}

#[test]
fn two_virtual_hubs_may_be_joined_by_their_wan() {
    let id = |kind: &str, name: &str| {
        format!(
            "/subscriptions/11111111-1111-4111-8111-111111111111/resourceGroups/rg/providers/Microsoft.Network/{kind}/{name}"
        )
    };
    let connections = ["a", "b"].map(|name| {
        let (hub, vnet) = (id("virtualHubs", &format!("hub-{name}")), id("virtualNetworks", name));
        format!("resource \"azurerm_virtual_hub_connection\" \"{name}\" {{\n  name = \"{name}\"\n  virtual_hub_id = \"{hub}\"\n  remote_virtual_network_id = \"{vnet}\"\n}}\n")
    });
    let estate = Estate::empty().with(
        "main.tf",
        "provider \"azurerm\" {}\n".to_owned() + &connections.concat(),
    );
    let run = estate
        .run("", &["reach", "a", "b", "--format", "json"])
        .exits(0);
    assert_eq!(run.json()["paths"][0]["answer"], "unknown");
}
