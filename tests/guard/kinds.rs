//! Which changes cut, for each kind of resource. There is no azapi provider to run, so these plans
//! are written by hand in the shape of its schema.

use serde_json::{Value, json};

use crate::{Unit, common::Stderr};

const GROUP: &str = "/subscriptions/1/resourceGroups/app";
const PEERING: &str = "Microsoft.Network/virtualNetworks/virtualNetworkPeerings@2024-05-01";

fn entry(kind: &str, change: &Value) -> Value {
    json!({ "address": format!("{kind}.x"), "mode": "managed", "type": kind, "change": change })
}

fn planning(kind: &str, change: &Value) -> Unit {
    let plan = json!({ "format_version": "1.2", "resource_changes": [entry(kind, change)] });
    Unit::planning(&plan.to_string()).file("resources", &format!("{kind}.x"))
}

#[test]
fn deleting_any_network_or_link_cuts() {
    for (kind, azure_type, code) in [
        ("azurerm_virtual_network", "", 3),
        ("azurerm_virtual_hub", "", 3),
        ("azurerm_virtual_hub_connection", "", 3),
        ("azurerm_virtual_network_peering", "", 3),
        (
            "azapi_resource",
            "microsoft.network/VIRTUALNETWORKS@2024-05-01",
            3,
        ),
        ("azapi_resource", PEERING, 3),
        (
            "azapi_resource",
            "Microsoft.Network/virtualHubs/hubVirtualNetworkConnections@1",
            3,
        ),
        (
            "azapi_resource",
            "Microsoft.Network/virtualNetworks/subnets@2024-05-01",
            0,
        ),
    ] {
        let values = json!({ "name": "a", "type": azure_type });
        for (actions, code) in [
            (json!(["delete"]), code),
            (json!(["create", "delete"]), code),
            (json!(["forget"]), 0),
        ] {
            let unit = planning(kind, &json!({ "actions": actions, "before": values }));
            assert_eq!(unit.guard().code, code, "{kind} {azure_type} {actions}");
        }
    }
}

#[test]
fn an_azapi_peering_is_judged_by_its_body_which_may_be_text() {
    let remote = |id: &str| json!({ "remoteVirtualNetwork": { "id": id } });
    for (before, after, code) in [
        (json!({ "allowGatewayTransit": true }), json!({}), 3),
        (json!({}), json!({ "allowVirtualNetworkAccess": false }), 3),
        (json!({}), json!({ "peerCompleteVnets": false }), 3),
        (
            json!({ "localSubnetNames": ["a", "b"] }),
            json!({ "localSubnetNames": ["a"] }),
            3,
        ),
        (remote("/a"), remote("/b"), 3),
        (remote("/a"), remote("/A"), 0),
        (
            json!({}),
            json!({ "allowForwardedTraffic": true, "peerCompleteVnets": true }),
            0,
        ),
    ] {
        for encode in [|body: Value| body, |body: Value| body.to_string().into()] {
            let [before, after] = [&before, &after]
                .map(|properties| json!({ "type": PEERING, "body": encode(json!({ "properties": properties })) }));
            let change = json!({ "actions": ["update"], "before": before, "after": after });
            assert_eq!(
                planning("azapi_resource", &change).guard().code,
                code,
                "{change}"
            );
        }
    }
}

#[test]
fn an_azapi_body_that_is_unknown_may_cut_and_a_sensitive_one_is_not_shown() {
    let body = json!({ "properties": { "localSubnetNames": ["hunter2"] } });
    let change = json!({
        "actions": ["update"],
        "before": { "type": PEERING, "body": body }, "before_sensitive": { "body": true },
        "after": { "type": PEERING }, "after_unknown": { "body": true },
    });
    planning("azapi_resource", &change)
        .guard()
        .exits(3)
        .never_says("hunter2");
}

#[test]
fn a_network_goes_with_its_resource_group() {
    let id = format!("{GROUP}/providers/Microsoft.Network/virtualNetworks/app");
    let kind = "azurerm_virtual_network";
    let vnet = json!({ "address": format!("{kind}.x"), "type": kind, "values": { "id": id } });
    let values = json!({ "id": format!("{id}/virtualNetworkPeerings/up"), "type": PEERING });
    let link =
        json!({ "address": "azapi_resource.up", "type": "azapi_resource", "values": values });
    let deleting = |group: &str| {
        let change = json!({ "actions": ["delete", "create"], "before": { "id": group } });
        let plan = json!({
            "format_version": "1.2",
            "resource_changes": [entry("azurerm_resource_group", &change)],
            "prior_state": { "values": { "root_module": { "resources": [vnet, link] } } },
        });
        Unit::planning(&plan.to_string()).guard()
    };
    deleting(&GROUP.to_uppercase())
        .exits(3)
        .says(Stderr, "azurerm_resource_group.x would be deleted")
        .says(Stderr, "azapi_resource.up: it would be destroyed");
    deleting(&format!("{GROUP}-2")).exits(0);
}

#[test]
fn only_a_plan_that_says_it_changes_nothing_is_not_read() {
    let none = "No changes. Your infrastructure matches the configuration.";
    for (printed, is_read) in [
        (format!("\n{none}\n"), false),
        (
            format!("Plan: 0 to add, 0 to change, 1 to destroy.\n{none}"),
            true,
        ),
        (format!("  + description = {none}"), true),
        (String::new(), true),
    ] {
        let unit = Unit::with_plan("rename")
            .file("printed", &printed)
            .file("before-plan", "cat printed");
        assert_eq!(unit.guard().code, if is_read { 3 } else { 0 }, "{printed}");
    }
}
