//! Files that Terragrunt may leave out, remove, replace or add before Terraform sees them.

use serde_json::{Value, json};

use crate::{common::*, support::*};

const UNKNOWN: &str = "run_cmd(\"echo\")";
const OVERRIDING: &str = "locals { name = \"generated\" }\n";

fn generate(path: &str, code: &str, more: &str) -> String {
    format!(
        "generate \"it\" {{\n  path = {path}\n  if_exists = \"overwrite\"\n  contents = <<EOT\n{code}EOT\n  {more}\n}}\n"
    )
}

fn excluding(patterns: &str) -> String {
    format!("terraform {{\n  exclude_from_copy = {patterns}\n}}\n")
}

/// The VNet's name and the rules that `lint` reports, under this `terragrunt.hcl`.
fn seen(terragrunt: &str) -> Value {
    let code = managed("orders", "").replace("= \"orders\"", "= local.name");
    let estate = unit(&(code + "locals { name = \"base\" }\n"))
        .with("unit/dev_override.tf", "locals { name = \"dev\" }\n")
        .with("unit/outputs.tf", "output \"a\" { value = 1 }\n")
        .with("unit/terragrunt.hcl", terragrunt);
    json!([shown(&estate)[0]["vnet_name"], rules(&estate)])
}

#[test]
fn a_disabled_block_removes_its_file_only_if_it_is_told_to() {
    let disabled = |more: &str| {
        seen(&generate(
            "\"dev_override.tf\"",
            OVERRIDING,
            &format!("disable = true\n  {more}"),
        ))
    };
    assert_eq!(disabled(""), json!(["dev", []]));
    assert_eq!(disabled("if_disabled = \"remove\""), json!(["base", []]));
}

#[test]
fn a_value_is_unknown_where_a_file_that_may_give_it_is_in_doubt() {
    let maybe = format!("disable = {UNKNOWN}");
    for terragrunt in [
        excluding("[\"dev_*\"]"),
        excluding(UNKNOWN),
        generate("\"z_override.tf\"", OVERRIDING, &maybe),
        generate(UNKNOWN, OVERRIDING, ""),
        generate("\"dev_override.tf\"", "", &maybe),
        generate(
            "\"dev_override.tf\"",
            "",
            &format!("disable = true\n  if_disabled = {UNKNOWN}"),
        ),
        generate(
            "\"z_override.tf\"",
            &format!("locals {{\n  ${{{UNKNOWN}}}\n}}\n"),
            "",
        ),
    ] {
        assert_eq!(
            seen(&terragrunt),
            json!([null, ["not-checked"]]),
            "{terragrunt}"
        );
    }
}

#[test]
fn a_doubt_about_any_other_file_costs_nothing() {
    let backend = "terraform {\n  backend \"local\" {}\n}\n";
    for terragrunt in [
        excluding("[\"*.md\", \"outputs.tf\"]"),
        generate(
            "\"backend_override.tf\"",
            backend,
            &format!("disable = {UNKNOWN}"),
        ),
        generate(UNKNOWN, backend, ""),
    ] {
        assert_eq!(seen(&terragrunt), json!(["dev", []]), "{terragrunt}");
    }
}
