//! `genpeer show`.

use insta::assert_snapshot;

use crate::{common::*, support::*};

fn live(args: &[&str]) -> Run {
    let map = format!(
        "git::https://example.com/catalog.git={}",
        repository("fixtures/catalog").display()
    );
    fixture("../live", &[args, &["--source-map", &map]].concat())
}

#[test]
fn the_text_says_where_each_value_comes_from() {
    assert_snapshot!(live(&["show", "prod/billing"]).exits(0));
    assert_snapshot!(fixture("", &["show", "apps/orders"]).exits(0));
}

#[test]
fn the_json_has_each_instance() {
    assert_snapshot!(live(&["show", "prod/orders", "--format", "json"]).exits(0));
    live(&["lint", "--deny-warnings"])
        .exits(0)
        .says(Stdout, "Checked 2 units");
}

#[test]
fn what_is_unknown_is_shown_with_the_reason() {
    let code = unmanaged("old", "").replace("\"uks\"", "module.where.region")
        + &managed("quiet", "").replace("true", "false");
    let estate = unit(&code);
    assert_snapshot!(estate.run("", &["show"]).exits(0));
    assert!(
        shown(&estate)
            .iter()
            .all(|network| network["region"].is_null())
    );
}

#[test]
fn no_command_prints_an_input_that_is_secret_or_no_networks_own() {
    let variables = "variable \"secret\" { sensitive = true }\nvariable \"other\" {}\nlocals { table = { a = 1 } }\n";
    let network = managed(
        "orders",
        "resource_group_name = local.table[var.other]\naddress_space = tonumber(var.other)",
    );
    let estate =
        unit(&(variables.to_owned() + &network.replace("= \"orders\"", "= \"net-${var.secret}\"")))
            .with(
                "unit/terragrunt.hcl",
                "inputs = { secret = \"hunter2\", other = \"hunter3\", unused = \"hunter4\" }\n",
            );
    for args in [
        &["show"][..],
        &["show", "--format", "json"],
        &["lint", "-v"],
        &["graph"],
        &["--dry-run", "-v"],
    ] {
        estate.run("unit", args).exits(0).never_says("hunter");
    }
    estate.run("unit", &["show"]).says(Stdout, "sensitive");
}
