//! A unit has the same links by every path that leads to it, or the run stops.

use std::os::unix::fs::symlink;

use serde_json::json;

use crate::{common::*, support::*};

const LINK: &str = "module \"orders-transit-uks\"";
const REFUSAL: &str = "are one unit through a symlink";

/// `orders` in `real/b`, with a symlink and the `spokes` of `transit-uks`.
fn linked(link: &str, target: &str, globs: &[&str]) -> Estate {
    let estate = Estate::new()
        .with("real/b/main.tf", managed("orders", ""))
        .with("apps/notes.md", "")
        .with_config(|config| config["hubs"]["uks"]["connectivity"][0]["spokes"] = json!(globs));
    symlink(estate.path(target), estate.path(link)).unwrap();
    estate
}

/// The hook, with `folder` given in each of the ways that keep a symlink.
fn runs_in(estate: &Estate, folder: &str) -> [Run; 3] {
    let path = estate.path(folder);
    let mut in_shell = estate.command(folder, &["--dry-run"]);
    [
        estate.run("", &["--dry-run", "-C", folder]),
        estate.run(folder, &["--dry-run", "--unit", path.to_str().unwrap()]),
        estate.finish(in_shell.env("PWD", &path), b""),
    ]
}

#[test]
fn spokes_that_match_only_one_path_stop_the_hook_and_fail_lint() {
    for (link, target, folder, glob) in [
        ("apps/b", "real/b", "apps/b", "apps/*"),
        ("short", "real/b", "short", "real/*"),
        ("apps/all", "real", "apps/all/b", "apps/**"),
    ] {
        let estate = linked(link, target, &[glob]);
        for run in runs_in(&estate, folder) {
            run.exits(1).says(Stderr, REFUSAL);
        }
        estate
            .run("", &["lint"])
            .exits(1)
            .says(Stderr, REFUSAL)
            .never_says("unused-glob");
        estate.run("", &["graph"]).says(Stderr, REFUSAL);
    }
}

#[test]
fn a_glob_for_each_path_or_an_entry_settles_it() {
    let included = linked("apps/b", "real/b", &["apps/*"]).with(
        &format!("real/b/{OVERRIDES}"),
        "vnets: { orders: { transit-uks: { include: true } } }",
    );
    for estate in [linked("apps/b", "real/b", &["apps/*", "real/*"]), included] {
        for run in ["apps/b", "real/b"]
            .into_iter()
            .flat_map(|folder| runs_in(&estate, folder))
        {
            run.exits(0).says(Stdout, LINK);
        }
        assert_eq!(rules(&estate), NONE);
    }
}

#[test]
fn a_symlink_that_changes_no_link_is_no_fault() {
    let looping = linked("real/b/up", "real", &["real/*"]);
    assert_eq!(rules(&looping), NONE);

    let in_the_west = linked("apps/b", "real/b", &["apps/*"]).with(
        "real/b/main.tf",
        managed("orders", "").replace("bs_uks", "bs_ukw"),
    );
    assert_eq!(rules(&in_the_west), NONE);

    // Its real path has no config, so no run can start there.
    let elsewhere = Estate::empty().with("c/main.tf", managed("orders", ""));
    let outside = linked("apps/c", elsewhere.path("c").to_str().unwrap(), &["apps/*"]);
    outside
        .run("", &["--dry-run", "-C", "apps/c"])
        .exits(0)
        .says(Stdout, LINK);
}
