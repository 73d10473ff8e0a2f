//! Which folders of a repository are units, and what happens where code cannot be read.

use serde_json::{Value, json};

use crate::{common::*, support::*};

pub const PROVIDER: &str = "provider \"azurerm\" {\n  features {}\n}\n";

/// A hand-written VNet whose name is this expression.
pub fn vnet(name: &str) -> String {
    format!(
        "resource \"azurerm_virtual_network\" \"this\" {{\n  name = {name}\n  resource_group_name = \"net\"\n  \
         location = \"uksouth\"\n  address_space = [\"10.0.0.0/16\"]\n}}\n"
    )
}

pub fn call(label: &str, source: &str, more: &str) -> String {
    format!("module \"{label}\" {{\n  source = \"{source}\"\n  {more}\n}}\n")
}

/// Each unit with the names of its VNets.
#[track_caller]
pub fn names(estate: &Estate, args: &[&str]) -> Value {
    let run = estate.run("", &[&["show", "--format", "json"], args].concat());
    let report = run.exits(0).json();
    let units = report["units"].as_array().unwrap().iter().map(|unit| {
        let mut name = unit["unit"].as_str().unwrap().to_owned();
        name.extend(unit["environment"].as_str().map(|name| format!("@{name}")));
        let vnets = unit["vnets"].as_array().unwrap();
        (
            name,
            vnets.iter().map(|vnet| vnet["name"].clone()).collect(),
        )
    });
    Value::Object(units.collect())
}

fn root(name: &str) -> String {
    [PROVIDER, &vnet(&format!("\"{name}\""))].concat()
}

#[test]
fn a_root_has_a_provider_or_backend_and_is_neither_called_nor_in_a_library() {
    let backend = "terraform {\n  backend \"azurerm\" {}\n}\n";
    let estate = Estate::empty()
        .with("test/main.tf", root("test"))
        .with("stored/main.tf", [backend, &vnet("\"stored\"")].concat())
        .with("bare/main.tf", vnet("\"bare\""))
        .with(
            "caller/main.tf",
            [PROVIDER, &call("a", "../called", "")].concat(),
        )
        .with("called/main.tf", root("called"))
        .with("modules/a/main.tf", root("library"))
        .with("docs/examples/a/main.tf", root("example"))
        .with("storage/main.tf", PROVIDER)
        .with(
            "aws/main.tf",
            ["provider \"aws\" {}\n", &call("a", "acme/vpc/aws", "")].concat(),
        );
    assert_eq!(
        names(&estate, &[]),
        json!({"caller": ["called"], "stored": ["stored"], "test": ["test"]})
    );
    assert_eq!(rules(&estate), NONE);
    assert_eq!(
        names(&estate, &["bare", "modules/a"]),
        json!({"bare": ["bare"], "modules/a": ["library"]})
    );
}

#[test]
fn roots_that_call_each_other_are_reported() {
    let estate = Estate::empty()
        .with("good/main.tf", root("good"))
        .with("a/main.tf", root("a") + &call("b", "../b", ""))
        .with("b/main.tf", [PROVIDER, &call("a", "../a", "")].concat());
    let run = estate.run("", &["lint", "--deny-warnings"]).exits(2);
    run.says(Stdout, "the module `a` was not read: it calls itself");
    assert_eq!(names(&estate, &[])["a"], json!(["a"]));
}

#[test]
fn without_a_config_units_are_named_from_the_top_of_the_repository() {
    let estate = Estate::empty().with("infra/hub/main.tf", root("hub"));
    estate.commit();
    let run = estate.run("infra", &["show", "--format", "json"]).exits(0);
    assert_eq!(run.json()["units"][0]["unit"], "infra/hub");
}

#[test]
fn code_that_cannot_be_read_is_reported_and_stops_no_other_unit() {
    let calling = |source: &str| [root("own"), call("a", source, "")].concat();
    for (code, said) in [
        (
            root("own") + "resource \"azurerm_subnet\" \"a\" {\n",
            "is invalid",
        ),
        (calling("./gone"), "there is no such folder"),
        (calling("./loop"), "it calls itself"),
        (calling("./broken"), "it is invalid"),
        (calling("./empty"), "has no Terraform code"),
        (calling("acme/network/azurerm"), "--fetch"),
        (calling("${var.where}"), "no plain text"),
    ] {
        let estate = Estate::empty()
            .with("good/main.tf", root("good"))
            .with("bad/main.tf", &code)
            .with("bad/loop/main.tf", call("again", "../loop", ""))
            .with("bad/broken/main.tf", "locals {")
            .with("bad/empty/README.md", "");
        assert_eq!(names(&estate, &[])["good"], json!(["good"]), "{code}");
        assert_eq!(rules(&estate), ["not-checked"], "{code}");
        estate.run("", &["lint"]).exits(0).says(Stdout, said);
    }
}

#[test]
fn an_unread_source_is_reported_once_unless_it_is_ignored() {
    let code = |name| [root(name), call("tags", "acme/tags/null", "")].concat();
    let estate = Estate::empty()
        .with("a/main.tf", code("aa"))
        .with("b/main.tf", code("bb"))
        .with("old/main.tf", "provider \"azurerm\" {");
    assert_eq!(rules(&estate), ["not-checked", "not-checked"]);
    estate.write(CONFIG, r#"{"ignore": ["acme/tags/*", "old"]}"#);
    assert_eq!(rules(&estate), NONE);
}

#[test]
fn finding_no_unit_names_the_code_that_was_not_read() {
    let source = "terraform {\n  source = \"git::https://example.com/net.git?ref=v1\"\n}\n";
    let estate = Estate::new().with("app/terragrunt.hcl", source);
    for command in ["lint", "show", "graph"] {
        let run = estate.run("", &[command]).exits(1);
        run.says(Stderr, "example.com/net.git")
            .says(Stderr, "--fetch");
    }
}

#[test]
fn a_marker_in_a_child_module_is_an_error_and_makes_no_unit() {
    let estate = Estate::new()
        .with("app/main.tf", call("network", "./network", ""))
        .with("app/network/main.tf", managed("orders", ""));
    for (folder, args) in [("", &["lint"]), ("app", &["--dry-run"])] {
        let run = estate.run(folder, args).exits(1);
        assert!(
            run.to_string().contains("`orders` is in a child module"),
            "{run}"
        );
    }
}

#[test]
fn a_tree_of_endless_instances_stops_at_the_limit() {
    let mut estate = Estate::empty()
        .with("good/main.tf", root("good"))
        .with(
            "huge/main.tf",
            [PROVIDER, &call("a", "../modules/0", "")].concat(),
        )
        .with("modules/9/main.tf", vnet("\"leaf\""));
    for level in 0..9 {
        let next = call("a", &format!("../{}", level + 1), "count = 1000");
        estate = estate.with(&format!("modules/{level}/main.tf"), next);
    }
    let run = estate.run("", &["show", "good"]).exits(0);
    run.says(Stdout, "good: VNet");
    let run = estate.run("", &["lint"]);
    run.says(Stdout, "not-checked")
        .says(Stdout, "limit of 1000000 steps");
}
