//! `adopt` on links that the overrides declare, and on peerings that it must not take.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::{
    IMPORTS, adopt, all_links,
    azure::{directory, everything, legacy_link, link, list, orders, partner, set, spoke, transit},
    common::{Estate, MODULE_OVERRIDES, OVERRIDES, Stderr, Stdout, unmanaged},
    differences, imported, on_dump, orders_unit, overwrite, with_files,
};

/// [`orders_unit`] with these entries, and hubs that no unit links to by default.
fn with_entries(entries: &[&str]) -> Estate {
    let entries = entries.join("\n    ");
    orders_unit()
        .with_config(|config| {
            for alias in ["connectivity", "identity"] {
                config["hubs"]["uks"][alias][0]["spokes"] = json!([]);
            }
        })
        .with(OVERRIDES, format!("vnets:\n  orders:\n    {entries}\n"))
}

fn partner_entry(more: &str) -> String {
    format!("partner: {{ vnet: {}, {more} }}", partner().id())
}

fn to_partner() -> Value {
    orders().peering("to-partner", &partner())
}

#[test]
fn what_says_where_a_link_leads_and_whose_it_is_survives() {
    let (billing, gone, theirs) = (spoke("billing"), spoke("gone"), spoke("theirs"));
    let estate = with_entries(&[
        "transit-uks: { exclude: true }",
        "directory-uks: { include: true, spoke: { name: planned } }",
        &format!("bills: {{ vnet: {}, unit: billing }}", billing.id()),
        &format!(
            "gone: {{ vnet: {}, manage: spoke, address_space: [10.9.0.0/16] }}",
            gone.id()
        ),
        &format!("theirs: {{ vnet: {}, manage: none }}", theirs.id()),
        &partner_entry("manage: spoke, address_space: [172.20.0.0/16]"),
    ])
    .with("billing/main.tf", "");
    let links = [
        legacy_link(),
        link(&billing, &orders()),
        link(&theirs, &orders()),
    ];
    let peerings = [links.concat(), vec![to_partner()]].concat();
    let dump = list(&[transit(), directory(), orders(), billing], &peerings);
    assert_snapshot!(with_files(&estate, &overwrite(&estate, &dump).exits(0)));
    assert_eq!(differences(&estate, &dump, &["--strict"]), [""; 0]);
}

#[test]
fn our_side_of_a_partners_link_is_adopted_alone_even_if_theirs_is_dumped() {
    let estate = with_entries(&[&partner_entry("manage: spoke")]);
    let [theirs, ours] = link(&partner(), &orders());
    overwrite(
        &estate,
        &list(&[orders(), partner()], &[ours.clone(), theirs.clone()]),
    )
    .exits(0);
    assert_eq!(imported(&estate, "."), ["orders-partner spoke"]);

    let waiting = set(ours, &json!({ "peeringState": "Initiated" }));
    overwrite(&estate, &list(&[orders()], &[waiting]))
        .exits(3)
        .says(Stdout, "the spoke side is Initiated");
    overwrite(&estate, &list(&[partner()], &[theirs]))
        .exits(3)
        .says(Stdout, "does not list the peerings of `orders`");
    overwrite(&estate, &list(&[partner()], &[]))
        .exits(3)
        .never_says("excluded  ");
}

#[test]
fn a_stated_address_space_that_azure_does_not_have_gets_a_warning() {
    let estate = with_entries(&[&partner_entry(
        "manage: spoke, address_space: [172.21.0.0/16]",
    )]);
    overwrite(&estate, &list(&[orders()], &[to_partner()]))
        .exits(0)
        .says(Stderr, "correct `address_space`");
}

#[test]
fn the_imports_of_a_side_that_is_handed_over_go() {
    let estate = with_entries(&["transit-uks: { include: true }"]);
    let dump = everything(&legacy_link());
    overwrite(&estate, &dump).exits(0);
    let adopted = estate.read(OVERRIDES);
    for (manage, sides) in [("spoke", &["orders-transit-uks spoke"][..]), ("none", &[])] {
        estate.write(
            OVERRIDES,
            adopted.replace(
                "include: true",
                &format!("include: true\n      manage: {manage}"),
            ),
        );
        adopt(&estate, &dump).exits(0);
        assert_eq!(imported(&estate, "."), sides);
    }
}

#[test]
fn overrides_that_would_stop_the_hook_are_not_written() {
    let taken = "module \"orders-transit-uks\" {\n  source = \"./by-hand\"\n}\n";
    let label_taken = Estate::new()
        .with("main.tf", unmanaged("orders", "") + taken)
        .with(
            OVERRIDES,
            "vnets:\n  orders:\n    transit-uks: { exclude: true }\n",
        );
    let pinned = orders_unit().with(
        MODULE_OVERRIDES,
        "modules:\n  orders-directory-uks: { source: ./other }\n",
    );
    for (estate, cause) in [
        (label_taken, "needs the label"),
        (pinned, "orders-directory-uks"),
    ] {
        let dump = everything(&legacy_link());
        estate.write(crate::DUMP, serde_json::to_string_pretty(&dump).unwrap());
        let before = estate.files();
        overwrite(&estate, &dump)
            .exits(3)
            .says(Stderr, cause)
            .says(Stdout, "the unit would fail");
        assert_eq!(estate.files(), before);
    }
}

#[test]
fn network_managers_peerings_are_never_imported() {
    for managed_side in 0..2 {
        let mut sides = legacy_link();
        let [own, other] = [[transit(), orders()], [orders(), transit()]][managed_side].clone();
        sides[managed_side] = own.peering("ANM_5F2A_1", &other);
        let (estate, dump) = (orders_unit(), everything(&sides));
        adopt(&estate, &dump).exits(3).says(
            Stdout,
            "Network Manager owns these peerings; set `manage: none`",
        );
        all_links(&estate, &dump)
            .exits(0)
            .says(Stdout, "1 unmanaged");
        assert!(!estate.has(IMPORTS));
        assert_eq!(differences(&estate, &dump, &["--strict"]), [""; 0]);
    }
}

#[test]
fn a_peering_that_azure_has_not_finished_is_left() {
    for (index, state, exit) in [(0, "Failed", 3), (1, "Deleting", 3), (1, "succeeded", 0)] {
        let mut sides = legacy_link();
        sides[index]["provisioningState"] = state.into();
        let estate = orders_unit();
        adopt(&estate, &everything(&sides)).exits(exit);
        assert_eq!(estate.has(IMPORTS), exit == 0);
    }
}

#[test]
fn a_list_in_several_pages_excludes_nothing() {
    let page = |name: &str| json!({ "value": [transit().peering(name, &spoke(name))] });
    let next = format!(
        "https://example.com{}/virtualNetworkPeerings?skiptoken=1",
        transit().id()
    );
    let estate = with_entries(&["transit-uks: { include: true }"])
        .with(
            "first.json",
            set(page("a"), &json!({ "nextLink": next })).to_string(),
        )
        .with("last.json", page("c").to_string());
    let both = ["first.json", "last.json"];
    estate
        .run(".", &[&["adopt"], &both[..]].concat())
        .exits(3)
        .says(Stdout, "may lack a page");
    estate
        .run(".", &[&["drift"], &both[..]].concat())
        .exits(3)
        .never_says("Azure has no");
    estate
        .run(".", &["adopt", "--overwrite", "last.json"])
        .exits(0)
        .says(Stdout, "1 excluded");
}

#[test]
fn a_peering_to_a_classic_vnet_is_listed_and_is_no_difference() {
    let classic = spoke("old")
        .id()
        .replace("Microsoft.Network", "Microsoft.ClassicNetwork");
    let peerings = [(orders(), "to-old"), (transit(), "of-hub")].map(|(vnet, name)| {
        set(
            vnet.peering(name, &spoke("old")),
            &json!({ "remoteVirtualNetwork": { "id": classic } }),
        )
    });
    let (estate, dump) = (
        orders_unit(),
        everything(&[legacy_link(), peerings].concat()),
    );
    for flags in [&["adopt"][..], &["adopt", "--all-links"]] {
        on_dump(&estate, ".", &dump, flags)
            .exits(0)
            .says(Stdout, "transit-uks  of-hub")
            .says(Stdout, &format!("to-old   {classic} (Terraform cannot"));
    }
    assert_eq!(imported(&estate, ".").len(), 2);
    assert_eq!(differences(&estate, &dump, &["--strict"]), [""; 0]);
}

#[test]
fn a_stack_unit_outside_the_dot_folder_gets_a_warning() {
    let stack = |undotted: bool| {
        format!(
            "unit \"orders\" {{\n  source = \"git::https://example.com/u.git\"\n  path = \"orders\"\n  no_dot_terragrunt_stack = {undotted}\n}}\n"
        )
    };
    for undotted in [true, false] {
        let estate = Estate::new()
            .with("terragrunt.stack.hcl", stack(undotted))
            .with("orders/main.tf", unmanaged("orders", ""));
        let run = on_dump(&estate, "orders", &everything(&legacy_link()), &["adopt"]).exits(0);
        assert_eq!(
            run.stderr.contains("generated by a stack"),
            undotted,
            "{run}"
        );
    }
}
