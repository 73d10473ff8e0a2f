//! What `guard` makes of the state and the unit's code.

use insta::assert_snapshot;

use crate::{
    Applied, HUB, LINK, MAIN,
    common::{CONFIG, CONNECTIVITY, OVERRIDES, Stderr},
    is_side,
};

fn moved(from: &str, to: &str) -> String {
    format!("moved {{\n  from = {from}\n  to = {to}\n}}\n")
}

#[test]
fn a_harmless_apply_passes_in_silence_and_writes_nothing() {
    let unit = Applied::new()
        .links("{ transit-uks: { hub: { name: Transit2Orders }, options: { use_remote_gateways: true } } }")
        .edit(MAIN, "uksouth", "UK South");
    let files = unit.0.files();
    unit.guard().is_silent();
    assert_eq!(unit.0.files(), files);
}

#[test]
fn a_refusal_says_what_is_lost_how_to_keep_it_and_how_to_allow_it() {
    let unit =
        Applied::new().links("{ directory-uks: { spoke: { allow_forwarded_traffic: false } } }");
    assert_snapshot!(unit.guard().exits(3));
}

#[test]
fn an_address_is_allowed_for_its_own_unit_or_for_all() {
    let unit = Applied::new().links("{}");
    for list in [
        LINK.to_owned(),
        format!("other, apps/orders:{LINK},"),
        format!("./apps/orders/:{LINK}"),
    ] {
        unit.allowing(&list).is_silent();
    }
    for list in [
        HUB.to_owned(),
        format!("apps/billing:{LINK}"),
        "apps/orders:".to_owned(),
        ",".to_owned(),
    ] {
        unit.allowing(&list).exits(3);
    }
}

#[test]
fn a_spoke_side_is_not_replaced_alone_unless_the_other_is_a_partners() {
    let renamed = "spoke: { name: new }";
    let unit = Applied::new().links(&format!(
        "{{ transit-uks: {{ hub: {{ name: Transit2Orders }}, {renamed} }} }}"
    ));
    unit.allowing(LINK)
        .refuses(&format!("-replace='{HUB}'"))
        .never_says("GENPEER_ALLOW");
    unit.guard_with(&["-replace", HUB], &[("GENPEER_ALLOW", LINK)])
        .is_silent();

    let unit = unit
        .links(&format!(
            "{{ transit-uks: {{ manage: spoke, {renamed} }} }}"
        ))
        .resources(|all| all.retain(|resource| !is_side(resource, "hub")));
    unit.guard()
        .refuses("the partner must delete their side first");
    unit.allowing(LINK)
        .warns("the partner must delete their side first");
}

#[test]
fn widening_manage_needs_the_far_side_imported() {
    let unit = Applied::new().resources(|all| all.retain(|resource| !is_side(resource, "hub")));
    unit.guard().refuses("the hub side is new");
    unit.file("peering-imports.tf", &import(HUB, "Transit2Orders"))
        .guard()
        .is_silent();
}

fn import(to: &str, name: &str) -> String {
    format!(
        "import {{\n  to = {to}\n  id = \"/subscriptions/{CONNECTIVITY}/resourceGroups/net-uks/providers/\
         Microsoft.Network/virtualNetworks/transit-uks/virtualNetworkPeerings/{name}\"\n}}\n"
    )
}

#[test]
fn a_pending_import_counts_as_state_and_a_finished_one_does_not() {
    let pending = || {
        Applied::new()
            .file("state.json", "")
            .file("peering-imports.tf", &import(HUB, "Transit2Orders"))
    };
    pending().guard().is_silent();
    pending()
        .links("{}")
        .guard()
        .refuses("Transit2Orders -> transit-uks-orders");
    pending()
        .edit(CONFIG, "net-REGION", "NET-REGION")
        .guard()
        .refuses("letter case");
    pending()
        .edit(CONFIG, CONNECTIVITY, &CONNECTIVITY.replace("8111", "8112"))
        .guard()
        .refuses("subscription: ");
    Applied::new()
        .file("peering-imports.tf", &import(HUB, "stale"))
        .guard()
        .is_silent();
}

#[test]
fn an_import_of_what_the_state_manages_elsewhere_is_refused() {
    let unit = Applied::new().file(
        "more.tf",
        &import("azurerm_virtual_network_peering.mine", "TRANSIT2ORDERS"),
    );
    let unit = unit.file(
        "mine.tf",
        "resource \"azurerm_virtual_network_peering\" \"mine\" {}",
    );
    unit.guard().refuses(&format!("{HUB} manages it"));
}

#[test]
fn the_hub_using_its_spokes_gateway_takes_two_steps() {
    let unit = || {
        Applied::new()
            .links("{ transit-uks: { hub: { name: Transit2Orders, use_remote_gateways: true } } }")
    };
    unit().guard().warns("take two steps");
    let halfway = unit().resources(|all| {
        let spoke = all
            .iter_mut()
            .find(|resource| is_side(resource, "spoke"))
            .unwrap();
        spoke["instances"][0]["attributes"]["allow_gateway_transit"] = true.into();
    });
    halfway.guard().is_silent();
}

#[test]
fn moves_are_followed_and_an_exclusion_is_consent_under_any_name() {
    let renamed = || {
        let links =
            "{ transit-uks: { hub: { name: Transit2Orders } }, directory-uks: { exclude: true } }";
        Applied::new()
            .edit(
                MAIN,
                "module \"orders\" {",
                "module \"shop\" {\n  count = 1",
            )
            .file(OVERRIDES, &format!("vnets: {{ shop: {links} }}"))
    };
    renamed().guard().refuses("4 changes refused");
    let chain = moved("module.orders", "module.cart") + &moved("module.cart", "module.shop[0]");
    renamed().file("moved.tf", &chain).guard().is_silent();
}

#[test]
fn closing_a_gap_in_a_literal_count_is_refused_unless_a_moved_block_follows() {
    let keyed = format!("{LINK}[\"1\"]");
    let closed = || {
        Applied::new()
            .edit(
                MAIN,
                "module \"orders\" {",
                "module \"orders\" {\n  count = 2",
            )
            .edit(
                MAIN,
                "= \"orders\"",
                "= [\"first\", \"orders\"][count.index]",
            )
            .links("{}")
            .edit_state("Transit2Orders", "transit-uks-orders")
            .resources(|all| {
                for resource in all {
                    match resource["module"].as_str().map(str::to_owned) {
                        Some(link) if link == LINK => resource["module"] = keyed.as_str().into(),
                        Some(other) if other.starts_with("module.orders") => {
                            resource["module"] = format!("{other}[1]").into();
                        }
                        _ => {}
                    }
                }
            })
    };
    closed()
        .guard()
        .refuses(&format!("destroy apps/orders:{keyed}."));
    closed()
        .file("moved.tf", &moved(&keyed, &format!("{LINK}[1]")))
        .guard()
        .is_silent();
}

#[test]
fn a_move_to_an_address_that_is_taken_destroys() {
    let unit = Applied::new().resources(|all| {
        let mut twin = all
            .iter()
            .find(|resource| is_side(resource, "hub"))
            .unwrap()
            .clone();
        twin["module"] = "module.old".into();
        all.push(twin);
    });
    unit.file("moved.tf", &moved("module.old", LINK))
        .guard()
        .refuses("destroy apps/orders:module.old.");
}

#[test]
fn a_peering_that_is_not_genpeers_may_not_lose_its_block() {
    let address = "azurerm_virtual_network_peering.by_hand";
    Applied::new()
        .guard_with(&["-replace", address], &[])
        .refuses("`-replace` asks");
    let lost = || Applied::new().edit(MAIN, "by_hand", "other");
    lost()
        .guard()
        .refuses(&format!("GENPEER_ALLOW=apps/orders:{address}"));
    lost()
        .file(
            "moved.tf",
            &moved(address, "azurerm_virtual_network_peering.other"),
        )
        .guard()
        .is_silent();
    for (lifecycle, engine, code) in [
        ("lifecycle {\n destroy = false\n }", "terraform", 0),
        ("lifecycle {\n destroy = true\n }", "tofu", 3),
        ("", "terraform", 3),
        ("", "tofu", 0),
    ] {
        let unit = lost().file(
            "removed.tf",
            &format!("removed {{\n from = {address}\n {lifecycle}\n}}\n"),
        );
        unit.guard_with(&[], &[("TG_CTX_TF_PATH", &format!("../../{engine}"))])
            .exits(code);
    }
    let nested = || {
        Applied::new().edit_state(
            "\"name\":\"by_hand\"",
            "\"module\":\"module.old[0].module.x\",\"name\":\"a\"",
        )
    };
    nested().guard().refuses("no block declares it");
    nested()
        .file("old.tf.json", r#"{"module": {"old": {"source": "./old"}}}"#)
        .guard()
        .is_silent();
}

#[test]
fn a_tainted_or_deposed_peering_is_cut() {
    for (key, value, said) in [
        ("status", "tainted", "untaint"),
        ("deposed", "00000001", "left over"),
    ] {
        let unit = Applied::new().resources(|all| {
            all.iter_mut()
                .find(|resource| is_side(resource, "hub"))
                .unwrap()["instances"][0][key] = value.into();
        });
        unit.guard().refuses(said);
    }
}

#[test]
fn a_vnet_that_is_deleted_takes_its_links_along() {
    let vnet = "module.orders.azurerm_virtual_network.main";
    Applied::new()
        .guard_with(&["-replace", vnet], &[])
        .refuses("`-replace` names it");
    Applied::new()
        .edit(MAIN, "orders-rg", "Orders-rg")
        .guard()
        .refuses("from `orders-rg` to `Orders-rg`");
    let swapped = || {
        Applied::new()
            .edit(MAIN, "module \"orders\"", "locals")
            .edit(MAIN, "source            =", "s =")
            .file("new.tf", &crate::common::unmanaged("orders", ""))
    };
    swapped().guard().refuses("the VNet would be destroyed");
    swapped()
        .resources(|all| all.retain(|resource| resource["module"] != "module.orders"))
        .guard()
        .is_silent();
}

#[test]
fn an_unknown_value_is_one_warning_but_hides_no_certain_cut() {
    let unknown = || {
        Applied::new()
            .edit(MAIN, "= \"orders\"", "= module.naming.vnet")
            .edit(MAIN, "= var.location", "= module.naming.location")
    };
    assert_snapshot!(unknown().guard().warns("cannot tell the name"));
    // Either the VNet keeps its name and the peering loses its own, or the VNet is replaced.
    unknown()
        .links("{}")
        .guard()
        .refuses("Transit2Orders -> transit-uks-orders");
    unknown().file("state.json", "").guard().is_silent();
    let unit = Applied::new().edit(
        MAIN,
        "generate_peerings = true",
        "generate_peerings = module.flags.peer",
    );
    unit.guard().warns("`generate_peerings`");
}

#[test]
fn a_stated_name_decides_no_letter_case() {
    let unit = Applied::new().edit(MAIN, "= \"orders\"", "= module.naming.vnet");
    let overrides = format!(
        "networks: {{ orders: {{ vnet_name: ORDERS }} }}\nvnets: {{ orders: {} }}",
        crate::APPLIED
    );
    unit.file(OVERRIDES, &overrides).guard().is_silent();
}

#[test]
fn a_sensitive_attribute_is_judged_but_not_shown() {
    let unit = Applied::new().links("{}").resources(|all| {
        let hub = all
            .iter_mut()
            .find(|resource| is_side(resource, "hub"))
            .unwrap();
        hub["instances"][0]["sensitive_attributes"] =
            serde_json::json!([[{ "type": "get_attr", "value": "name" }]]);
    });
    unit.guard()
        .exits(3)
        .says(Stderr, "name: (sensitive)")
        .never_says("Transit2Orders");
}

#[test]
fn exclude_is_consent_though_the_network_stops_peering() {
    let unit = |entries| {
        Applied::new()
            .edit(MAIN, "peerings = true", "peerings = false")
            .links(entries)
    };
    unit("{ transit-uks: { exclude: true }, Directory-UKS: { exclude: true } }")
        .guard()
        .is_silent();
    unit("{ transit-uks: { exclude: true } }")
        .guard()
        .refuses("directory-uks")
        .never_says(LINK);
}

#[test]
fn deleting_the_group_that_holds_a_vnet_cuts_its_links() {
    let group = "module.bs_uks.azurerm_resource_group.main";
    let cause = format!("{group} would be deleted");
    let renamed = || {
        Applied::new().edit(MAIN, "bs_uks", "base").edit(
            MAIN,
            "= var.location",
            "= var.location\n  region = \"uks\"",
        )
    };
    renamed().guard().refuses(&cause).never_says("by_hand");
    let moved = "moved {\n  from = module.bs_uks\n  to = module.base\n}\n";
    renamed().file("moved.tf", moved).guard().is_silent();
    Applied::new()
        .guard_with(&[&format!("-replace={group}")], &[])
        .refuses(&cause);
    let tainted = Applied::new().resources(|resources| {
        let group = resources
            .iter_mut()
            .find(|resource| resource["module"] == "module.bs_uks");
        group.unwrap()["instances"][0]["status"] = "tainted".into();
    });
    tainted.guard().refuses(&cause);
}
