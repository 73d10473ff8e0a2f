//! The command line itself.

use insta::assert_snapshot;

use crate::{common::*, support::*};

#[test]
fn help_gives_examples_and_exit_codes() {
    assert_snapshot!(Estate::empty().run("", &["--help"]).exits(0));
}

#[test]
fn the_version_is_the_crates() {
    assert_eq!(
        Estate::empty().run("", &["--version"]).exits(0).stdout,
        format!("genpeer {}\n", env!("CARGO_PKG_VERSION"))
    );
}

#[test]
fn wrong_usage_is_64() {
    let mut all = Transcript::default();
    for args in [
        &["--dry"][..],
        &["lnit"],
        &["lint", "--format", "xml"],
        &["adopt"],
        &["--dry-run", "adopt", "dump.json"],
    ] {
        all.add(&args.join(" "), &Estate::empty().run("", args).exits(64));
    }
    all.add(
        "-C gone",
        &Estate::empty().run("", &["-C", "gone"]).exits(1),
    );
    assert_snapshot!(all.0);
}

#[test]
fn global_flags_go_before_or_after_a_command() {
    let estate = orders("");
    let before = estate
        .run(
            "",
            &[
                "-C",
                "unit",
                "--config",
                "../peering_config.json",
                "-v",
                "deps",
            ],
        )
        .exits(0);
    assert_eq!(
        before.says(Stderr, "debug: "),
        estate.run(
            "",
            &[
                "deps",
                "-v",
                "--config",
                "../peering_config.json",
                "-C",
                "unit"
            ]
        )
    );
}

#[test]
fn completions_need_no_config() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        Estate::empty()
            .run("", &["completions", shell])
            .exits(0)
            .says(Stdout, "check-plan")
            .says(Stdout, "deny-warnings");
    }
}
