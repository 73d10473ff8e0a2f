//! `deps` and `graph`.

use insta::assert_snapshot;
use serde_json::json;

use crate::{common::*, support::*};

fn with_units(estate: Estate) -> Estate {
    estate.with_config(|config| {
        config["hubs"]["uks"]["connectivity"][0]["unit"] = "platform/transit/REGION".into();
        config["hubs"]["uks"]["identity"][0]["unit"] = "platform/directory".into();
    })
}

#[track_caller]
fn deps(estate: Estate) -> serde_json::Value {
    with_units(estate).run("unit", &["deps"]).exits(0).json()
}

#[test]
fn a_unit_waits_for_the_hubs_that_it_links_to() {
    assert_eq!(
        deps(orders("")),
        json!(["../platform/directory", "../platform/transit/uks"])
    );
    assert_eq!(
        deps(orders(
            "vnets: { orders: { directory-uks: { exclude: true } } }"
        )),
        json!(["../platform/transit/uks"])
    );
    assert_eq!(
        deps(orders("").with("unit/.env", "GENPEER=false")),
        json!([])
    );
    assert_eq!(
        deps(unit(&format!("/*\n{}*/\n", managed("orders", "")))),
        json!([])
    );
    // The entry in `ukw` names no unit, but it is the same VNet.
    assert_eq!(
        deps(unit(&managed("orders", "").replace("bs_uks", "bs_ukw"))),
        json!(["../platform/directory"])
    );
}

/// Terragrunt joins the answer to the path that it was given, without following the link.
#[cfg(unix)]
#[test]
fn a_symlinked_unit_is_where_its_link_is() {
    let elsewhere = Estate::empty().with("deep/down/main.tf", managed("orders", ""));
    let estate = with_units(Estate::new());
    std::os::unix::fs::symlink(elsewhere.path("deep/down"), estate.path("unit")).unwrap();
    assert_eq!(
        estate.run("", &["deps", "-C", "unit"]).exits(0).json(),
        json!(["../platform/directory", "../platform/transit/uks"])
    );
}

#[test]
fn a_unit_does_not_wait_for_itself() {
    let estate = with_units(Estate::new()).with(
        "platform/directory/main.tf",
        managed("directory-uks", "") + &managed("tools", ""),
    );
    assert_eq!(
        estate.run("platform/directory", &["deps"]).exits(0).json(),
        json!(["../transit/uks"])
    );
}

#[test]
fn a_unit_whose_code_is_not_read_waits_for_the_regions_that_it_states() {
    let hidden = |overrides: &str| {
        orders(overrides).with("unit/main.tf", "").with(
            "unit/terragrunt.hcl",
            "terraform { source = \"git::https://example.com/spoke.git\" }",
        )
    };
    assert_eq!(
        deps(hidden("networks: { orders: { region: ukw } }")),
        json!(["../platform/directory"])
    );
    assert_eq!(
        deps(hidden("networks: { orders: { region: ukw, peer: false } }")),
        json!([])
    );
    hidden(LEGACY_NAME)
        .run("unit", &["deps"])
        .exits(0)
        .says(Stderr, "not-checked");
}

#[test]
fn deps_reads_no_other_unit_and_refuses_bad_overrides() {
    assert_eq!(
        deps(orders("").with("platform/directory/main.tf", "broken {"))
            .as_array()
            .unwrap()
            .len(),
        2
    );
    assert_eq!(
        orders("vnets: [").run("unit", &["deps"]).exits(2).stdout,
        ""
    );
}

#[test]
fn the_fixture_estate_in_every_format() {
    let mut all = Transcript::default();
    for format in ["text", "json", "dot", "mermaid"] {
        all.add(
            format,
            &fixture("", &["graph", "--format", format]).exits(0),
        );
    }
    assert_snapshot!(all.0);
}

#[test]
fn a_cycle_has_no_waves() {
    let estate = with_units(orders(""))
        .with("platform/directory/main.tf", managed("directory-uks", ""))
        .with("platform/transit/uks/main.tf", managed("transit-uks", ""));
    assert_snapshot!(estate.run("", &["graph"]).exits(2));
}
