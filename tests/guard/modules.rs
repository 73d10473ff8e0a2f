//! `guard` reads the installed modules, since the user's own need not do what genpeer's do.

use std::fs;

use serde_json::json;

use crate::{
    Applied, MAIN,
    common::{MODULE_OVERRIDES, repository},
};

const SETTINGS: &str = "modules/network_peering/settings.tf";
const PEERINGS: &str = "modules/network_peering/main.tf";
const DEFAULT_NAME: &str = "\"${vnet.vnet_name}-${local.vnets[local.other[side]].vnet_name}\"";

/// The unit, with copies of the modules under `home` installed.
fn installed(home: &str) -> Applied {
    let unit = Applied::new();
    let blocks = [
        ("bs_uks", "bootstrap"),
        ("orders", "network"),
        ("orders-transit-uks", "network_peering"),
        ("orders-directory-uks", "network_peering"),
    ];
    let manifest = blocks.map(|(label, module)| {
        for file in fs::read_dir(repository(&format!("{home}/{module}")))
            .unwrap()
            .flatten()
        {
            if let Ok(bytes) = fs::read(file.path()) {
                unit.0.write(
                    &format!("modules/{module}/{}", file.file_name().display()),
                    bytes,
                );
            }
        }
        json!({ "Key": label, "Dir": format!("../../modules/{module}") })
    });
    unit.file(
        ".terraform/modules/modules.json",
        &json!({ "Modules": manifest }).to_string(),
    )
}

#[test]
fn genpeers_modules_of_any_version_leave_no_doubt() {
    for home in ["modules", "tests/release/modules"] {
        installed(home).guard().is_silent();
        installed(home)
            .links("{}")
            .guard()
            .refuses("transit-uks-orders")
            .never_says("warning");
        installed(home)
            .edit(MAIN, "uksouth", "ukwest")
            .guard()
            .refuses("ukwest");
    }
}

#[test]
fn state_from_a_module_without_count_moves_to_the_first_index() {
    let unit = installed("modules").edit_state("\"index_key\":0,", "");
    unit.guard().is_silent();
    unit.guard_with(&["-replace", crate::HUB], &[])
        .refuses("`-replace` asks");
}

#[test]
fn a_module_that_names_peerings_otherwise_is_believed() {
    let unit = installed("modules").edit(SETTINGS, DEFAULT_NAME, "\"peer-${side}\"");
    unit.guard()
        .refuses("name: orders-transit-uks -> peer-spoke");
}

#[test]
fn a_name_that_the_module_keeps_to_itself_is_a_warning_only_where_it_may_have_changed() {
    let unit = installed("modules").edit(SETTINGS, DEFAULT_NAME, "module.naming.peering");
    unit.guard().is_silent();
    let unit = unit.links("{}");
    unit.guard().warns("keeps the hub side's `name`");
    unit.links("{ transit-uks: { hub: { name: new } } }")
        .guard()
        .refuses("Transit2Orders -> new");
}

#[test]
fn an_attribute_whose_changes_are_ignored_cuts_nothing() {
    let unit = installed("modules").edit(
        PEERINGS,
        "lifecycle {",
        "lifecycle {\n ignore_changes = [name]",
    );
    unit.links("{}").guard().is_silent();
}

#[test]
fn a_bootstrap_of_the_users_own_places_the_vnet() {
    let own = |name: &str| {
        installed("modules")
            .edit("modules/bootstrap/main.tf", "var.resource_group_name", name)
            .edit(MAIN, "orders-rg", "orders")
    };
    own("\"${var.resource_group_name}-rg\"").guard().is_silent();
    own("var.resource_group_name")
        .guard()
        .refuses("from `orders-rg` to `orders`");
    own("module.naming.group")
        .guard()
        .warns("cannot tell the resource group");
}

#[test]
fn a_vnet_that_its_block_would_create_anew_needs_an_import() {
    let unit = installed("modules")
        .resources(|all| all.retain(|resource| resource["module"] != "module.orders"));
    unit.guard().refuses("give the VNet an `import` block");
    let import = "import {\n  to = module.orders.azurerm_virtual_network.main\n  id = var.id\n}\n";
    unit.file("imports.tf", import).guard().is_silent();
}

#[test]
fn an_override_of_a_generated_block_is_a_warning() {
    let block =
        "module \"orders-transit-uks\" {\n  options = { allow_forwarded_traffic = false }\n}\n";
    installed("modules")
        .file("my_override.tf", block)
        .guard()
        .warns("replaces its `options`");
}

#[test]
fn a_module_that_cannot_be_read_is_trusted_with_the_common_keys_alone() {
    let unit = || {
        Applied::new()
            .edit_state("\"index_key\":0,", "")
            .edit_state("\"name\":\"hub\"", "\"name\":\"there\"")
            .edit_state("\"name\":\"spoke\"", "\"name\":\"back\"")
    };
    unit().guard().is_silent();
    unit().links("{}").guard().refuses("peering.there");
    let ipv6 =
        "{ transit-uks: { hub: { name: Transit2Orders, only_ipv6_peering_enabled: true } } }";
    unit()
        .links(ipv6)
        .guard()
        .warns("`only_ipv6_peering_enabled`");
}

#[test]
fn the_module_overrides_place_a_vnet_as_the_block_would() {
    let pinned = |inputs: &str| {
        let text = format!("modules: {{ bs_uks: {{ inputs: {{ {inputs} }} }} }}");
        installed("modules").file(MODULE_OVERRIDES, &text).guard()
    };
    pinned("location: uksouth").is_silent();
    pinned("location: ukwest").refuses("to `ukwest`");
    pinned("resource_group_name: other").refuses("to `other`");
    pinned("location: { _raw: '\"ukwest\"' }").refuses("to `ukwest`");
    pinned("location: { _raw: data.x.y.location }").warns("cannot tell the location");
}
