//! `adopt` and `drift` on `for_each` and `count` networks, and on units whose links cannot be told.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::{
    IMPORTS, adopt,
    azure::{Vnet, directory, everything, legacy_link, link, list, spoke, transit},
    common::{Estate, IDENTITY, OVERRIDES, Stderr, Stdout, managed, unmanaged},
    differences, imported, on_dump, overwrite, with_files,
};

/// A block `app` whose instances are [`app`] of each key.
fn repeated(repeat: &str, key: &str) -> Estate {
    let code = unmanaged("app", repeat)
        .replace("\"app-rg\"", &format!("\"app${{{key}}}-rg\""))
        .replace("= \"app\"", &format!("= \"app${{{key}}}\""));
    Estate::new().with("main.tf", code)
}

fn app(key: &str) -> Vnet {
    spoke(&format!("app{key}"))
}

/// A dump in which the instances of `peered` reach `transit-uks`.
fn dump(keys: &[&str], peered: &[&str]) -> Value {
    let peerings = peered.iter().flat_map(|key| link(&transit(), &app(key)));
    let vnets = [transit(), directory()]
        .into_iter()
        .chain(keys.iter().map(|key| app(key)));
    list(&vnets.collect::<Vec<_>>(), &peerings.collect::<Vec<_>>())
}

#[test]
fn an_instance_beats_what_its_block_says() {
    let block = "vnets:\n  app:\n    transit-uks: { exclude: true, hub: { allow_gateway_transit: true } }\n";
    let estate = repeated(r#"for_each = toset(["a", "b"])"#, "each.key").with(OVERRIDES, block);
    let dump = dump(&["a", "b"], &["b"]);
    assert_snapshot!(with_files(&estate, &overwrite(&estate, &dump).exits(0)));
    estate.run(".", &["lint"]).never_says("dead-override");
    assert_eq!(differences(&estate, &dump, &["--strict"]), [""; 0]);
}

#[test]
fn imports_follow_a_gap_among_counted_instances_as_it_opens_and_closes() {
    let estate = repeated("count = 3", "count.index");
    let hub_sides = |peered: &[&str]| {
        overwrite(&estate, &dump(&["0", "1", "2"], peered)).exits(0);
        let sides = imported(&estate, ".").into_iter();
        let keys = sides
            .filter_map(|side| Some(side.strip_suffix(" hub")?.replace("app-transit-uks", "")));
        keys.collect::<String>()
    };
    assert_eq!(hub_sides(&["0", "2"]), r#"["0"]["2"]"#);
    assert_eq!(hub_sides(&["0", "1", "2"]), "[0][1][2]");
    assert_eq!(hub_sides(&["0"]), "[0]");
}

#[test]
fn the_earlier_imports_of_an_instance_that_is_left_follow_its_address() {
    let estate = repeated("count = 2", "count.index");
    adopt(&estate, &dump(&["0", "1"], &["0", "1"])).exits(0);
    overwrite(&estate, &list(&[app("0")], &[])).exits(3);
    assert_eq!(
        imported(&estate, "."),
        [
            r#"app-transit-uks["1"] hub"#,
            r#"app-transit-uks["1"] spoke"#
        ]
    );
}

#[test]
fn imports_stay_while_the_instances_are_unknown_and_go_with_the_last_one() {
    let estate = repeated("count = 1", "count.index");
    let dump = dump(&["0"], &["0"]);
    adopt(&estate, &dump).exits(0);
    let (code, imports) = (
        estate.read("main.tf") + &unmanaged("web", ""),
        estate.read(IMPORTS),
    );
    estate.write("main.tf", code.replace("count = 1", "count = var.wanted"));
    overwrite(&estate, &dump).exits(3).says(
        Stdout,
        "it is not known whether its block has this instance",
    );
    assert_eq!(estate.read(IMPORTS), imports);

    estate.write("main.tf", code.replace("count = 1", "count = 0"));
    estate.write(OVERRIDES, "");
    overwrite(&estate, &dump).exits(0).never_says("  app  ");
    assert!(!estate.has(IMPORTS));
}

#[test]
fn drift_names_the_instance() {
    let estate = repeated(r#"for_each = toset(["a", "b"])"#, "each.key").with(
        OVERRIDES,
        "vnets:\n  app:\n    directory-uks: { exclude: true }\n",
    );
    let dump = dump(&["a", "b"], &["a"]);
    on_dump(&estate, ".", &dump, &["drift"])
        .exits(3)
        .says(Stdout, r#"app["b"]  transit-uks"#);
    let report = on_dump(&estate, ".", &dump, &["drift", "--format", "json"]).json();
    let found = &report["differences"][0];
    assert_eq!(
        json!([found["network"], found["key"], report["compared"]]),
        json!(["app", "b", 2])
    );
}

#[test]
fn a_namesake_outside_the_providers_subscription_is_not_adopted() {
    let provider = format!("provider \"azurerm\" {{\n  subscription_id = \"{IDENTITY}\"\n}}\n");
    let estate = Estate::new().with("main.tf", managed("orders", "") + &provider);
    adopt(&estate, &everything(&legacy_link())).says(Stdout, "the dump does not mention `orders`");
    assert!(!estate.has(IMPORTS));
}

#[test]
fn a_unit_whose_code_was_not_read_is_left() {
    let terragrunt = "terraform {\n  source = \"git::https://example.com/units.git//spoke\"\n  \
                      before_hook \"peer\" {\n    commands = [\"plan\"]\n    execute = [\"genpeer\"]\n  }\n}\n";
    let estate = Estate::new()
        .with("orders/main.tf", unmanaged("orders", ""))
        .with("web/terragrunt.hcl", terragrunt);
    let dump = everything(&legacy_link());
    adopt(&estate, &dump).exits(3).says(
        Stdout,
        "web     -        -              left      the unit's code could not be read",
    );
    on_dump(&estate, ".", &dump, &["drift"])
        .exits(0)
        .says(Stderr, "`web` was not compared");
    assert_eq!(
        differences(&estate, &dump, &["--strict"]),
        ["not-compared - -"]
    );
}
