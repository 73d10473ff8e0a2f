//! `check-plan` is a gate, so it fails whatever it cannot read as a plan.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::{
    azure::{set, without},
    check_plan::{check, plan, update},
    common::Estate,
    titled,
};

#[test]
fn what_is_no_whole_plan_is_exit_1() {
    let good = plan("import");
    let changed = |more: Value| update(&json!({}), &json!({}), &more).to_string();
    let inputs = [
        ("state", plan("state").to_string()),
        ("no state", "{\"format_version\":\"1.0\"}".to_owned()),
        ("errored", plan("errored").to_string()),
        ("empty", "\n".to_owned()),
        ("the saved plan", "PK\u{3}\u{4}".to_owned()),
        (
            "the plan as text",
            "No changes. Your infrastructure matches the configuration.\n".to_owned(),
        ),
        ("a dump", "[]".to_owned()),
        (
            "plan -json",
            "{\"@level\":\"info\"}\n{\"@level\":\"info\"}\n".to_owned(),
        ),
        ("two plans", format!("{good}\n{}", plan("rename"))),
        ("cut short", good.to_string()[..200].to_owned()),
        (
            "a later format",
            set(good.clone(), &json!({ "format_version": "2.0" })).to_string(),
        ),
        (
            "no format",
            without(good.clone(), "format_version").to_string(),
        ),
        (
            "changes that are no list",
            set(good, &json!({ "resource_changes": "hunter2" })).to_string(),
        ),
        (
            "an unknown action",
            changed(json!({ "actions": ["shred"] })),
        ),
        ("an update with one end", changed(json!({ "before": null }))),
    ];
    assert_snapshot!(titled(inputs.map(|(title, input)| {
        let run = Estate::empty()
            .with("plan.json", input)
            .run(".", &["check-plan", "plan.json"])
            .exits(1);
        assert_eq!(run.stdout, "");
        (title, run.never_says("hunter2").stderr)
    })));
}

#[test]
fn a_plan_with_no_resources_passes() {
    assert_snapshot!(check(
        &without(plan("import"), "resource_changes"),
        &["--empty"]
    ));
}
