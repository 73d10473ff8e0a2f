//! `adopt` on several units.

use insta::assert_snapshot;
use serde_json::Value;

use crate::{
    IMPORTS, adopt,
    azure::{directory, everything, legacy_link, link, list, orders, spoke, transit},
    common::{CONNECTIVITY, Estate, IDENTITY, OVERRIDES, Stdout, managed, unmanaged},
    generated, on_dump, overwrite, titled,
};

fn two_units() -> Estate {
    Estate::new()
        .with("apps/orders/main.tf", unmanaged("orders", ""))
        .with("apps/web/main.tf", managed("web", ""))
}

fn dump() -> Value {
    let peerings = [
        legacy_link(),
        link(&transit(), &spoke("web")),
        link(&directory(), &spoke("web")),
    ]
    .concat();
    list(&[transit(), directory(), orders(), spoke("web")], &peerings)
}

fn written(estate: &Estate, folder: &str) -> [Option<String>; 2] {
    [OVERRIDES, IMPORTS].map(|name| {
        Some(format!("{folder}/{name}"))
            .filter(|p| estate.has(p))
            .map(|p| estate.read(&p))
    })
}

fn hub_units() -> Estate {
    let hub = |name, group, subscription| {
        managed(
            name,
            &format!("resource_group_name = \"{group}\"\n  subscription_id = \"{subscription}\""),
        )
    };
    Estate::new()
        .with(
            "transit/main.tf",
            hub("transit-uks", "net-uks", CONNECTIVITY),
        )
        .with(
            "directory/main.tf",
            hub("directory-uks", "id-uks", IDENTITY),
        )
}

#[test]
fn one_unit_gets_what_it_would_in_a_whole_estate() {
    let (whole, part) = (two_units(), two_units());
    assert_snapshot!(adopt(&whole, &dump()));
    on_dump(&part, "apps/web", &dump(), &["adopt"])
        .exits(0)
        .never_says("orders");
    assert_eq!(written(&part, "apps/web"), written(&whole, "apps/web"));
    assert_eq!(written(&part, "apps/orders"), [None, None]);
}

#[test]
fn overrides_that_differ_hold_back_their_unit_alone() {
    let estate = two_units().with(&format!("apps/orders/{OVERRIDES}"), "# Mine.\n");
    adopt(&estate, &dump())
        .exits(3)
        .says(Stdout, "cd apps/web")
        .never_says("cd apps/orders");
    assert_eq!(
        written(&estate, "apps/orders"),
        [Some("# Mine.\n".into()), None]
    );
    assert_eq!(generated::imports(&estate, "apps/web").len(), 4);
}

#[test]
fn a_unit_that_is_not_understood_stops_the_whole_run() {
    let faults = [
        ("code", "apps/web/broken.tf".to_owned(), "module \"a\" {\n"),
        (
            "overrides",
            format!("apps/web/{OVERRIDES}"),
            "vnets: { web: { tarnsit-uks: {} } }\n",
        ),
    ];
    assert_snapshot!(titled(faults.map(|(title, path, content)| {
        let estate = two_units().with(&path, content);
        let run = overwrite(&estate, &dump());
        assert_eq!(written(&estate, "apps/orders"), [None, None]);
        assert_eq!(estate.read(&path), content);
        (title, run)
    })));
}

#[test]
fn an_unreadable_unit_elsewhere_gets_a_warning() {
    let estate = two_units().with("apps/web/broken.tf", "module \"a\" {\n");
    assert_snapshot!(
        on_dump(&estate, "apps/orders", &dump(), &["adopt"])
            .exits(0)
            .stderr
    );
}

#[test]
fn adopt_mends_a_default_name_that_lint_refuses() {
    let long = "n".repeat(64);
    let hub = crate::azure::Vnet {
        name: "h".repeat(20),
        ..transit()
    };
    let estate = Estate::new()
        .with_config(|config| {
            config["hubs"]["uks"]["connectivity"][0]["name"] = hub.name.clone().into();
        })
        .with("main.tf", managed(&long, ""));
    estate
        .run(".", &["lint"])
        .exits(2)
        .says(Stdout, "invalid-name");
    let peerings = [
        hub.peering("a", &spoke(&long)),
        spoke(&long).peering("b", &hub),
    ];
    adopt(&estate, &list(&[hub, spoke(&long)], &peerings)).exits(0);
    estate.run(".", &["lint"]).exits(0);
}

#[test]
fn two_networks_never_share_one_vnet_by_name() {
    let estate = Estate::new()
        .with("dev/main.tf", managed("orders", ""))
        .with("prod/main.tf", managed("orders", ""));
    assert_snapshot!(on_dump(&estate, "prod", &everything(&legacy_link()), &["adopt"]).exits(3));
    assert_eq!(written(&estate, "prod"), [None, None]);
}

#[test]
fn two_hubs_that_peer_wait_for_one_direction_to_be_excluded() {
    let (estate, dump) = (hub_units(), everything(&link(&transit(), &directory())));
    let neither = adopt(&estate, &dump).exits(3);
    assert_eq!(
        [written(&estate, "transit"), written(&estate, "directory")],
        [[None, None], [None, None]]
    );

    estate.write(
        &format!("transit/{OVERRIDES}"),
        "vnets: { transit-uks: { directory-uks: { exclude: true } } }",
    );
    estate.write(
        &format!("directory/{OVERRIDES}"),
        "vnets: { directory-uks: { transit-uks: { exclude: true } } }",
    );
    let both = overwrite(&estate, &dump).exits(3);

    estate.remove(&format!("directory/{OVERRIDES}"));
    let one = adopt(&estate, &dump).exits(0);
    assert_eq!(
        ["transit", "directory"].map(|unit| generated::imports(&estate, unit).len()),
        [0, 2]
    );
    on_dump(&estate, "transit", &dump, &["adopt"]).exits(0);
    on_dump(&estate, ".", &dump, &["drift"]).exits(0);
    assert_snapshot!(titled([("neither", neither), ("both", both), ("one", one)]));
}

#[test]
fn a_hub_lists_only_the_peerings_that_no_unit_stands_for() {
    let estate = hub_units().with("orders/main.tf", unmanaged("orders", ""));
    let dump = everything(&[legacy_link(), link(&transit(), &spoke("stranger"))].concat());
    on_dump(&estate, "transit", &dump, &["adopt"])
        .exits(0)
        .says(Stdout, "transit-uks-stranger")
        .never_says("Transit2Orders");
}

#[test]
fn a_unit_with_a_local_source_gets_the_files_in_its_own_folder() {
    let estate = Estate::new()
        .with("blueprint/main.tf", unmanaged("orders", ""))
        .with(
            "orders/terragrunt.hcl",
            "terraform {\n  source = \"../blueprint\"\n}\n",
        );
    adopt(&estate, &everything(&legacy_link())).exits(0);
    assert_eq!(generated::imports(&estate, "orders").len(), 2);
    assert_eq!(written(&estate, "blueprint"), [None, None]);
}

#[test]
fn a_network_whose_code_was_not_read_is_adopted_once_it_is_stated() {
    let estate = Estate::new()
        .with(
            "terragrunt.hcl",
            "terraform {\n  source = \"git::https://example.com/units.git//spoke\"\n}\n",
        )
        .with(OVERRIDES, "vnets:\n  orders: {}\n");
    let dump = everything(&legacy_link());
    assert_snapshot!(overwrite(&estate, &dump).exits(3));
    estate.write(
        OVERRIDES,
        "networks:\n  orders: { region: uks, vnet_name: orders }\n",
    );
    overwrite(&estate, &dump).exits(0);
    let imports = generated::imports(&estate, ".");
    assert_eq!(imports.len(), 2);

    estate.write(
        OVERRIDES,
        "vnets:\n  orders: {}\nnetworks:\n  web: { region: uks, vnet_name: web }\n",
    );
    overwrite(&estate, &dump).exits(3);
    assert_eq!(generated::imports(&estate, "."), imports);
}

#[cfg(unix)]
#[test]
fn a_folder_name_cannot_start_a_line_of_output() {
    let estate = Estate::new().with("a\n::error::b/main.tf", unmanaged("orders", ""));
    let dump = everything(&legacy_link());
    for (args, code) in [
        (&["drift"][..], 3),
        (&["adopt", "--dry-run"], 0),
        (&["adopt", "-v"], 0),
    ] {
        on_dump(&estate, ".", &dump, args)
            .exits(code)
            .says(Stdout, "a\\n::error::b")
            .never_says("\n::error");
    }
}
