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
        let mut run = estate().run("", &["lint", "--format", format]).exits(2);
        if format == "sarif" {
            // All rules are written alike, so one stands for them.
            let mut report = run.json();
            let rules = report["runs"][0]["tool"]["driver"]["rules"]
                .as_array_mut()
                .unwrap();
            assert_eq!(rules.len(), genpeer::diagnostic::Rule::ALL.len());
            rules.retain(|rule| rule["id"] == "unknown-hub");
            run.stdout = format!("{report:#}\n");
        }
        all.add(format, &run);
    }
    assert_snapshot!(all.0.replace(env!("CARGO_PKG_VERSION"), "[VERSION]"));
}

/// A repository whose estate is in `infra`, with a wrong hub in the unit `infra/apps/web`.
fn nested(git: &str) -> Estate {
    Estate::empty()
        .with(git, "")
        .with(&format!("repo/infra/{CONFIG}"), Estate::new().read(CONFIG))
        .with("repo/infra/apps/web/main.tf", managed("web", ""))
        .with(
            &format!("repo/infra/apps/web/{OVERRIDES}"),
            "vnets: { web: { hub: {} } }",
        )
}

/// Checks that both formats for GitHub place the finding in the overrides of `unit`.
#[track_caller]
fn annotates(estate: &Estate, args: &[&str], unit: &str) {
    let lint = |format| {
        estate
            .run("", &[args, &["--format", format]].concat())
            .exits(2)
    };
    lint("github").says(Stdout, &format!(" file={unit}/{OVERRIDES},"));
    lint("sarif").says(Stdout, &format!("\"uri\": \"{unit}/{OVERRIDES}\""));
}

#[test]
fn paths_for_github_start_at_the_repositorys_root() {
    let unit = "infra/apps/web";
    // A worktree's `.git` is a file.
    for git in ["repo/.git/HEAD", "repo/.git"] {
        let estate = nested(git);
        for folder in ["repo", "repo/infra", "repo/infra/apps/web"] {
            annotates(&estate, &["-C", folder, "lint"], unit);
        }
        annotates(&estate, &["lint", "repo/infra"], unit);
        annotates(&estate, &["-C", "repo/infra/apps", "lint", ".."], unit);
        let json = estate
            .run("", &["-C", "repo/infra/apps", "lint", "--format", "json"])
            .json();
        assert_eq!(json["findings"][0]["file"], format!("web/{OVERRIDES}"));
    }
    let with_submodule = nested("repo/.git").with("repo/infra/apps/.git", "");
    annotates(&with_submodule, &["-C", "repo/infra", "lint"], unit);
}

#[cfg(unix)]
#[test]
fn paths_for_github_lead_through_no_symlink() {
    let estate = nested("repo/.git");
    std::os::unix::fs::symlink("infra/apps", estate.path("repo/short")).unwrap();
    annotates(&estate, &["-C", "repo/short", "lint"], "infra/apps/web");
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
