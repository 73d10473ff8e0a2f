//! Which files the hook replaces, removes and leaves alone.

use std::fs;

use insta::assert_snapshot;

use crate::{common::*, support::*};

const TARGETS: [&str; 3] = ["peerings.tf", "peer-providers.tf", "override.tf"];

#[test]
fn a_dry_run_prints_what_a_run_writes_and_writes_nothing() {
    let estate = orders(LEGACY_NAME);
    let before = estate.files();
    let printed = estate.run("unit", &["--dry-run"]).exits(0).stdout;
    assert!(before == estate.files());
    estate.run("unit", &[]).exits(0);
    let written =
        TARGETS.map(|name| format!("# ==> {name} <==\n{}", estate.read(&format!("unit/{name}"))));
    assert_eq!(printed, written.concat());
}

#[test]
fn an_unchanged_file_is_not_touched() {
    let estate = orders("");
    estate.run("unit", &[]).exits(0);
    let file = |name: &str| {
        fs::File::options()
            .write(true)
            .open(estate.path(&format!("unit/{name}")))
            .unwrap()
    };
    for name in TARGETS {
        file(name).set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    estate.write(&format!("unit/{OVERRIDES}"), LEGACY_NAME);
    estate.run("unit", &[]).exits(0);
    assert_eq!(
        TARGETS.map(|name| file(name).metadata().unwrap().modified().unwrap() == std::time::UNIX_EPOCH),
        [false, true, true]
    );
}

#[test]
fn only_its_own_files_are_removed() {
    let estate = unit(&managed("orders", ""));
    estate.run("unit", &[]).exits(0);
    estate.write("unit/main.tf", "");
    estate.write("unit/peerings.tf", "# mine\n");
    estate.run("unit", &["--force"]).exits(0);
    assert_eq!(
        TARGETS.map(|name| estate.has(&format!("unit/{name}"))),
        [true, false, false]
    );
    assert_eq!(estate.read("unit/peerings.tf"), "# mine\n");
}

#[test]
fn another_generators_output_passes_lint_and_yields_to_force() {
    let link = |label: &str| {
        format!("module \"{label}\" {{\n source = \"git::https://PEERING_MODULE\"\n}}\n")
    };
    let estate = orders("")
        .with(
            "unit/peerings.tf",
            link("orders-transit-uks") + &link("gone"),
        )
        .with(
            "unit/peer-providers.tf",
            "provider \"azurerm\" {\n alias = \"identity\"\n}\n",
        )
        .with(
            "unit/override.tf",
            "module \"orders\" {\n source = \"./old\"\n}\n",
        );
    assert_eq!(rules(&estate), NONE);
    estate
        .run("unit", &["--dry-run"])
        .exits(0)
        .says(Stderr, "warning: genpeer must write");
    estate.run("unit", &["--force"]).exits(0);

    let clean = orders("");
    clean.run("unit", &[]).exits(0);
    for name in TARGETS {
        assert_eq!(
            estate.read(&format!("unit/{name}")),
            clean.read(&format!("unit/{name}"))
        );
    }
}

#[test]
fn what_stands_in_the_way() {
    let mut all = Transcript::default();
    all.refused(
        "the last target is not ours",
        &orders("").with("unit/override.tf", "# mine\n"),
        1,
    );
    all.refused(
        "OpenTofu would skip ours",
        &orders("").with("unit/peerings.tofu", ""),
        1,
    );
    for (name, code) in [
        ("peerings.tf", managed("other", "")),
        (
            "override.tf",
            "module \"orders\" {\n generate_peerings = true\n}\n".into(),
        ),
    ] {
        let estate = orders("").with(&format!("unit/{name}"), &code);
        all.add(
            &format!("--force, with a network in {name}"),
            &estate.run("unit", &["--force"]).exits(1),
        );
        assert_eq!(estate.read(&format!("unit/{name}")), code);
    }
    assert_snapshot!(all.0);
}
