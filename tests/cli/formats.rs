//! The formats of `lint`.

use insta::assert_snapshot;

use crate::{common::*, support::*};

fn estate() -> Estate {
    let overrides = "vnets:\n  orders:\n    tarnsit-uks: {}\n    directory-uks: { exclude: true, hub: { name: x } }\n";
    Estate::new()
        .with("é, 100%/main.tf", managed("orders", ""))
        .with(&format!("é, 100%/{OVERRIDES}"), overrides)
}

#[test]
fn every_format() {
    let mut all = Transcript::default();
    for format in ["text", "json", "github", "sarif"] {
        all.add(
            format,
            &estate().run("", &["lint", "--format", format]).exits(2),
        );
    }
    assert_snapshot!(all.0.replace(env!("CARGO_PKG_VERSION"), "[VERSION]"));
}

#[test]
fn the_output_does_not_depend_on_the_threads() {
    let estate = Estate::new();
    for index in 0..60 {
        estate.write(
            &format!("team{}/u{index}/main.tf", index % 7),
            managed("orders", "address_space = [\"10.0.0.0/16\"]"),
        );
    }
    for command in ["lint", "graph"] {
        let with = |threads: &str| {
            estate.finish(
                estate
                    .command("", &[command])
                    .env("RAYON_NUM_THREADS", threads),
                b"",
            )
        };
        assert_eq!(with("1").says(Stdout, "team6/u55"), with("8"));
    }
}
