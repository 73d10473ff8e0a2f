//! The rules that compare units.

use insta::assert_snapshot;
use serde_json::json;

use crate::{common::*, support::*};

fn spoke(label: &str, space: &str) -> String {
    managed(label, &format!("address_space = [{space}]"))
}

/// One of the example config's two hubs, as a network that peers.
fn hub(name: &str, more: &str) -> String {
    let group = if name == "transit" {
        "net-uks"
    } else {
        "id-uks"
    };
    managed(name, &format!("resource_group_name = \"{group}\"\n {more}"))
        .replace(&format!("= \"{name}\""), &format!("= \"{name}-uks\""))
}

fn with_hub_units(estate: Estate) -> Estate {
    estate.with_config(|config| {
        config["hubs"]["uks"]["connectivity"][0]["unit"] = "transit".into();
        config["hubs"]["uks"]["identity"][0]["unit"] = "directory".into();
    })
}

fn two(a: &str, b: &str) -> Estate {
    Estate::new().with("a/main.tf", a).with("b/main.tf", b)
}

fn only_transit(label: &str, entry: &str) -> String {
    format!(
        "vnets:\n  {label}:\n    directory-uks: {{ exclude: true }}\n    transit-uks: {entry}\n"
    )
}

fn overriding(estate: Estate, a: &str, b: &str) -> Estate {
    estate
        .with(&format!("a/{OVERRIDES}"), a)
        .with(&format!("b/{OVERRIDES}"), b)
}

#[test]
fn each_rule_names_both_places() {
    let plain = || two(&managed("a", ""), &managed("b", ""));
    let gateway = "{ hub: { use_remote_gateways: true } }";
    let limit =
        |most: usize| plain().with_config(|config| config["max_peerings_per_vnet"] = most.into());
    let transit = hub("transit", "address_space = [\"10.0.0.0/24\"]").replace("= true", "= false");
    let mut all = Transcript::default();
    for (title, estate, code) in [
        (
            "one name on a hub",
            overriding(
                plain(),
                &only_transit("a", "{ hub: { name: in } }"),
                &only_transit("b", "{ hub: { name: IN } }"),
            ),
            2,
        ),
        (
            "a hub uses two gateways",
            overriding(
                plain(),
                &only_transit("a", gateway),
                &only_transit("b", gateway),
            ),
            2,
        ),
        (
            "one VNet in two units",
            overriding(
                two(
                    &unmanaged("a", ""),
                    &managed("a", "resource_group_name = \"A-rg\""),
                ),
                &only_transit("a", "{}"),
                &only_transit("a", "{ hub: { name: other } }"),
            ),
            2,
        ),
        (
            "two hubs that peer",
            with_hub_units(Estate::new())
                .with("transit/main.tf", hub("transit", ""))
                .with("directory/main.tf", hub("directory", "")),
            2,
        ),
        (
            "two spokes overlap",
            two(
                &spoke("a", "\"10.1.0.0/16\", \"fd00::/48\""),
                &spoke("b", "\"10.2.0.0/16\", \"fd00:0:0:1::/64\""),
            ),
            2,
        ),
        (
            "a spoke holds its hub",
            with_hub_units(Estate::new())
                .with("transit/main.tf", &transit)
                .with("a/main.tf", spoke("a", "\"10.0.0.0/8\"")),
            2,
        ),
        ("past the limit", limit(1), 2),
        ("at the limit", limit(2), 0),
        ("no unit", Estate::new().with("net/main.tf", &transit), 0),
        (
            "another unit",
            with_hub_units(Estate::new()).with(
                "net/main.tf",
                transit.replace("resource_group_name", "other"),
            ),
            0,
        ),
    ] {
        all.add(title, &estate.run("", &["lint"]).exits(code));
    }
    assert_snapshot!(all.0);
}

#[test]
fn a_correct_estate_has_no_finding() {
    assert_eq!(fixture("", &["lint", "--deny-warnings"]).code, 0);
    let namesake = |space: &str| {
        managed(
            "a",
            &format!("resource_group_name = \"rg\"\n address_space = [\"{space}\"]"),
        )
    };
    let exclude =
        |label: &str, hub: &str| format!("vnets: {{ {label}: {{ {hub}: {{ exclude: true }} }} }}");
    let renamed = only_transit("a", "{ hub: { name: other } }");
    for (title, estate) in [
        (
            "neighbours",
            two(
                &spoke("a", "\"10.0.0.0/24\", \"10.0.0.0/25\""),
                &spoke("b", "\"10.0.1.0/24\", \"::/0\""),
            ),
        ),
        (
            "no common hub",
            overriding(
                two(&spoke("a", "\"10.0.0.0/8\""), &spoke("b", "\"10.0.0.0/8\"")),
                &exclude("a", "transit-uks"),
                &exclude("b", "directory-uks"),
            ),
        ),
        (
            "namesakes with their own addresses",
            overriding(
                two(&namesake("10.1.0.0/16"), &namesake("10.2.0.0/16")),
                "",
                &renamed,
            ),
        ),
        (
            "namesakes in two subscriptions",
            overriding(
                two(
                    &unmanaged("a", ""),
                    &unmanaged("a", "").replace(APPS, IDENTITY),
                ),
                "",
                &renamed,
            ),
        ),
        (
            "one of two may exist",
            two(
                &spoke("a", "\"10.0.0.0/8\""),
                &managed("a", "count = var.n\n address_space = [\"10.0.0.0/8\"]"),
            ),
        ),
        (
            "hubs that peer one way",
            with_hub_units(Estate::new())
                .with("transit/main.tf", hub("transit", ""))
                .with("directory/main.tf", hub("directory", ""))
                .with(
                    &format!("transit/{OVERRIDES}"),
                    exclude("transit", "directory-uks"),
                ),
        ),
        (
            "a hub that is only referred to",
            Estate::new().with(
                "a/main.tf",
                unmanaged("transit-uks", "")
                    .replace(APPS, CONNECTIVITY)
                    .replace("transit-uks-rg", "net-uks"),
            ),
        ),
    ] {
        assert_eq!(rules(&estate), NONE, "{title}");
    }
}

#[test]
fn the_limit_warns_from_nine_tenths_and_counts_instances() {
    for (count, expected) in [
        (8, json!(null)),
        (9, json!("warning")),
        (10, json!("warning")),
        (11, json!("error")),
    ] {
        let estate = unit(
            &managed("a", &format!("count = {count}")).replace("= \"a\"", "= \"a${count.index}\""),
        )
        .with_config(|config| config["max_peerings_per_vnet"] = 10.into());
        assert_eq!(
            estate.run("", &["lint", "--format", "json"]).json()["findings"][0]["severity"],
            expected
        );
    }
}

#[test]
fn when_every_spoke_overlaps_each_is_reported_once() {
    let estate = Estate::new();
    for index in 0..40 {
        estate.write(
            &format!("u{index}/main.tf"),
            spoke(&format!("n{index}"), "\"10.0.0.0/16\", \"fd00::/48\""),
        );
    }
    assert_eq!(rules(&estate), ["address-overlap"; 39]);
}

/// The sweep against comparing every pair.
#[test]
fn exactly_the_overlapping_spokes_are_named() {
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..30 {
        let mut prefix = || {
            ipnet::Ipv4Net::new([10, random.u8(..16), 0, 0].into(), random.u8(14..=17))
                .unwrap()
                .trunc()
        };
        let spaces: Vec<_> = (0..6).map(|_| [prefix(), prefix()]).collect();
        let estate = Estate::new();
        for (index, [a, b]) in spaces.iter().enumerate() {
            estate.write(
                &format!("u{index}/main.tf"),
                spoke(&format!("n{index}"), &format!("\"{a}\", \"{b}\"")),
            );
        }
        let report = estate.run("", &["lint"]).stdout;
        for (index, own) in spaces.iter().enumerate() {
            let mut others = spaces
                .iter()
                .enumerate()
                .filter(|(other, _)| *other != index)
                .flat_map(|(_, space)| space);
            let overlaps = others.any(|other| {
                own.iter()
                    .any(|own| own.contains(other) || other.contains(own))
            });
            assert_eq!(
                report.contains(&format!("`n{index}`")),
                overlaps,
                "{spaces:?}\n{report}"
            );
        }
    }
}

#[test]
fn the_summary_counts_the_networks_checked_in_part() {
    let estate = two(&spoke("a", "var.space"), &unmanaged("b", ""))
        .with("c/main.tf", spoke("c", "\"10.0.0.0/8\""));
    assert_snapshot!(estate.run("", &["lint"]).exits(0));
}
