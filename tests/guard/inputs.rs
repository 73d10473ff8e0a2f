//! Terraform's arguments, a saved plan, and what cannot be read.

use std::fs;

use insta::assert_snapshot;

use crate::{
    Applied, HUB, LINK, MAIN,
    common::{CONNECTIVITY, Stderr, repository},
};

#[test]
fn variables_count_from_the_arguments_and_the_environment() {
    let unit = Applied::new().file("west.tfvars", "location = \"ukwest\"");
    unit.guard_with(&["--var-file", "west.tfvars"], &[])
        .refuses("ukwest");
    let west = [("TF_CLI_ARGS_apply", "-var 'location=ukwest'")];
    unit.guard_with(&[], &west).refuses("ukwest");
    unit.guard_with(&["-var=location=uksouth"], &west)
        .is_silent();
    unit.guard_with(&[], &[("TF_CLI_ARGS", "-var a=b;c")])
        .warns("cannot tell all of Terraform's arguments");
}

#[test]
fn an_apply_that_is_meant_to_destroy_or_only_refreshes_passes() {
    let unit = Applied::new().links("{}");
    unit.guard_with(&["-destroy"], &[]).is_silent();
    unit.guard_with(&["-refresh-only"], &[]).is_silent();
    unit.guard_with(&[], &[("TF_CLI_ARGS", "-destroy")])
        .is_silent();
    unit.guard_with(&["-destroy=false"], &[]).exits(3);
}

#[test]
fn the_state_that_the_arguments_name_is_the_one_judged() {
    let unit = Applied::new().links("{}");
    let state = unit.0.read("apps/orders/state.json");
    let unit = unit.file("state.json", "").file("other.tfstate", &state);
    unit.guard_with(&["-state=other.tfstate"], &[]).exits(3);
    unit.guard_with(&["-state=new.tfstate"], &[]).is_silent();
}

#[test]
fn a_saved_plan_is_judged_in_place_of_the_state() {
    let with_plan = |name: &str| {
        let plan =
            fs::read_to_string(repository(&format!("tests/adoption/plans/{name}.json"))).unwrap();
        Applied::new()
            .file("state.json", "unreadable")
            .file("my plan", &plan)
    };
    let apply = |unit: &Applied, allow: &str| {
        unit.guard_with(&["-lock=false", "my plan"], &[("GENPEER_ALLOW", allow)])
    };
    apply(&with_plan("sync"), "").is_silent();
    apply(&with_plan("rename"), "").refuses(&format!("replace apps/orders:{HUB}"));
    apply(&with_plan("rename"), LINK).is_silent();
    let unit = with_plan("rename");
    for mode in ["-destroy", "-refresh-only"] {
        unit.guard_with(&[mode, "my plan"], &[]).refuses(HUB);
        unit.guard_with(&["my plan"], &[("TF_CLI_ARGS_apply", mode)])
            .refuses(HUB);
    }
    apply(&with_plan("errored"), "").exits(1);
    apply(&with_plan("exclude"), "").exits(3);
    apply(
        &with_plan("exclude").links("{ transit-uks: { exclude: true } }"),
        "",
    )
    .is_silent();
    apply(
        &with_plan("exclude").links("{ transit-uks: { manage: none } }"),
        "",
    )
    .refuses("to hand it over");
    let stopped = with_plan("exclude").edit(MAIN, "peerings = true", "peerings = false");
    apply(&stopped.links("{ transit-uks: { exclude: true } }"), "").is_silent();
    let renamed = with_plan("rename").links("{ transit-uks: { exclude: true } }");
    apply(&renamed, "").exits(3);
}

#[test]
fn state_that_cannot_be_read_is_exit_1() {
    let whole = Applied::new().0.read("apps/orders/state.json");
    let states = [
        whole[..whole.len() / 2].to_owned(),
        whole.replace("\"version\": 4", "\"version\": 5"),
        whole.replace("remote_virtual_network_id", "remote"),
        "Acquiring state lock: hunter2".to_owned(),
        "{\"encrypted_data\": \"hunter2\"}".to_owned(),
    ];
    let mut runs: Vec<_> = states
        .map(|state| Applied::new().file("state.json", &state).guard())
        .into();
    let unit = Applied::new().edit(
        "terraform",
        "cat state.json",
        "printf '\\033[31m│\\033[0m Error: denied\\n' >&2; exit 1",
    );
    runs.push(unit.guard());
    runs.push(unit.guard_with(&[], &[("TG_CTX_TF_PATH", "./absent")]));
    let said: Vec<String> = runs.into_iter().map(|run| run.exits(1).stderr).collect();
    assert_snapshot!(said.concat());
}

#[test]
fn wrong_overrides_are_not_judged() {
    let run = Applied::new().links("{ tarnsit-uks: {} }").guard();
    run.exits(2)
        .says(Stderr, "unknown-hub")
        .never_says("GENPEER_ALLOW");
}

#[test]
fn a_saved_plan_may_not_delete_the_group_of_a_peered_vnet() {
    let plan = fs::read(repository("tests/adoption/plans/sync.json")).unwrap();
    let with_deleted = |name: &str| {
        let mut plan: serde_json::Value = serde_json::from_slice(&plan).unwrap();
        let id = format!("/subscriptions/{CONNECTIVITY}/resourceGroups/{name}");
        let group = serde_json::json!({
            "address": "azurerm_resource_group.old", "type": "azurerm_resource_group",
            "values": { "id": id }, "change": { "actions": ["delete"] },
        });
        plan["prior_state"]["values"]["root_module"]["resources"] = serde_json::json!([group]);
        plan["resource_changes"].as_array_mut().unwrap().push(group);
        Applied::new()
            .file("tfplan", &plan.to_string())
            .guard_with(&["tfplan"], &[])
    };
    with_deleted("other").is_silent();
    with_deleted("net-uks").refuses("azurerm_resource_group.old would be deleted");
}
