//! `init`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use insta::assert_snapshot;

use crate::{common::*, support::*};

#[test]
fn it_writes_the_repositorys_own_files_and_they_work() {
    let estate = Estate::empty();
    assert_snapshot!(estate.run("", &["init"]).exits(0));

    let mut expected = vec![
        (CONFIG.to_owned(), repository("peering_config.example.json")),
        ("hooks.hcl".into(), repository("hooks.hcl.example")),
        ("retry.hcl".into(), repository("docs/recipes/retry.hcl")),
    ];
    for (home, folder) in [("", "modules"), ("fixtures/starter", "example")] {
        let entries = walkdir::WalkDir::new(repository(home).join(folder)).into_iter();
        for entry in entries
            .filter_entry(|entry| !entry.file_name().to_string_lossy().starts_with(".terra"))
            .map(Result::unwrap)
        {
            let name = entry
                .path()
                .strip_prefix(repository(home))
                .unwrap()
                .to_str()
                .unwrap()
                .to_owned();
            expected.extend(
                entry
                    .file_type()
                    .is_file()
                    .then(|| (name, entry.into_path())),
            );
        }
    }
    for (name, original) in &expected {
        assert_eq!(
            estate.read(name),
            fs::read_to_string(original).unwrap(),
            "{name}"
        );
    }
    assert_eq!(estate.files().len(), expected.len() + [".gitignore"].len());

    estate.run("", &["lint", "--deny-warnings"]).exits(0);
    estate
        .run("example", &["--dry-run"])
        .exits(0)
        .says(Stdout, "transit-uks")
        .says(Stdout, "\"../modules/network_peering\"");
}

#[test]
fn it_replaces_nothing_and_joins_no_module_of_the_users() {
    let estate = Estate::empty()
        .with("hooks.hcl", "# mine")
        .with("modules/network/vnet.tf", "# mine")
        .with(".gitignore", "*.log\noverride.tf");
    let run = estate.run("", &["init"]).exits(0);
    assert_eq!(estate.read("hooks.hcl"), "# mine");
    assert!(!estate.has("modules/network/main.tf"));
    assert_snapshot!(format!(
        "{run}--- .gitignore\n{}",
        estate.read(".gitignore")
    ));

    let before = estate.files();
    estate.remove("modules/bootstrap/main.tf");
    estate.run("", &["init"]).exits(0);
    assert!(before == estate.files());
}

#[test]
fn it_does_not_shadow_the_config_of_existing_units() {
    let estate = orders("");
    assert_snapshot!(estate.run("unit", &["init"]).exits(1));
    assert!(!estate.has(&format!("unit/{CONFIG}")));
}

#[test]
fn an_existing_estate_gets_no_example_and_no_retries() {
    let estate = orders("");
    assert_snapshot!(estate.run("", &["init"]).exits(0));
    assert!(estate.has("hooks.hcl") && !estate.has("example") && !estate.has("retry.hcl"));
}

const UPGRADE: &[&str] = &["init", "--upgrade"];
const PEERING: &str = "modules/network_peering";

/// The hook and the modules of the frozen release, with these line ends.
fn released(line_end: &str) -> Estate {
    let frozen = repository("tests/release");
    let read = |path: &Path| fs::read_to_string(path).unwrap().replace('\n', line_end);
    let estate = Estate::new().with("hooks.hcl", read(&frozen.join("estate/hooks.hcl")));
    for entry in walkdir::WalkDir::new(frozen.join("modules")) {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|ending| ending == "tf") {
            let name = path.strip_prefix(&frozen).unwrap();
            estate.write(name.to_str().unwrap(), read(&path));
        }
    }
    estate
}

fn files_in(estate: &Estate, folder: &str) -> Vec<(PathBuf, Vec<u8>)> {
    let files = estate.files().into_iter().filter_map(|(path, bytes)| {
        Some((
            path.strip_prefix(estate.path(folder)).ok()?.to_owned(),
            bytes,
        ))
    });
    files.collect()
}

#[test]
fn an_upgrade_gives_todays_files_and_keeps_their_line_ends() {
    let today = Estate::new();
    today.run("", &["init"]).exits(0);
    today.remove(".gitignore");
    for line_end in ["\n", "\r\n"] {
        let estate = released(line_end);
        let before = estate.files();
        estate
            .run("", &["init", "--upgrade", "--dry-run"])
            .exits(0)
            .says(Stdout, "outdated");
        assert!(before == estate.files());

        estate
            .run("modules", UPGRADE)
            .exits(0)
            .says(Stdout, "upgraded  modules/network_peering/");
        let mut expected = files_in(&today, "");
        for (_, bytes) in expected
            .iter_mut()
            .filter(|(path, _)| path != Path::new(CONFIG))
        {
            *bytes = String::from_utf8_lossy(bytes)
                .replace('\n', line_end)
                .into();
        }
        assert!(files_in(&estate, "") == expected);
        estate.run("", UPGRADE).exits(0).never_says("upgraded");
    }
}

#[test]
fn an_edit_or_a_clash_holds_back_its_whole_module_and_no_other() {
    for (name, added, shown) in [
        ("main.tf", "# mine\n", "\n-# mine\n"),
        ("rules.tf", "# mine\n", "\n-# mine\n"),
        (
            "mine.tf",
            "locals {\n  rules = 1\n}\n",
            "wrote it: mine.tf)",
        ),
    ] {
        let (estate, path) = (released("\n"), format!("{PEERING}/{name}"));
        let old = fs::read_to_string(estate.path(&path)).unwrap_or_default();
        estate.write(&path, old + added);
        let before = files_in(&estate, PEERING);
        estate
            .run("", UPGRADE)
            .exits(3)
            .says(Stdout, shown)
            .says(Stdout, "upgraded  modules/network_unmanaged/");
        assert!(before == files_in(&estate, PEERING));

        estate.remove(&path);
        estate.run("", UPGRADE).exits(0);
        assert!(
            estate.has(&format!("{PEERING}/main.tf")) && estate.has(&format!("{PEERING}/rules.tf"))
        );
    }
}

#[test]
fn an_edit_that_fits_the_new_files_is_kept_beside_them() {
    let (moved, mine) = (format!("{PEERING}/moved.tf"), format!("{PEERING}/mine.tf"));
    let estate = released("\n").with(&mine, "locals {\n  mine = 1\n}\n");
    let edited = estate.read(&moved) + "# mine\n";
    estate.write(&moved, &edited);
    fs::remove_dir_all(estate.path("modules/bootstrap")).unwrap();
    estate
        .run("", UPGRADE)
        .exits(3)
        .says(Stdout, "absent    modules/bootstrap/")
        .says(
            Stdout,
            "upgraded  modules/network_peering/ (not as `init` wrote it: moved.tf)",
        );
    assert_eq!(estate.read(&moved), edited);
    assert!(estate.has(&mine) && !estate.has("modules/bootstrap"));
}

#[test]
fn an_upgrade_is_suggested_only_while_a_file_is_outdated() {
    let estate = released("\r\n");
    estate
        .run("", &["init"])
        .exits(0)
        .says(Stdout, "init --upgrade");
    estate.run("", UPGRADE).exits(0);
    estate.run("", &["init"]).exits(0).never_says("--upgrade");
    estate.write("hooks.hcl", "# mine\n");
    estate.run("", &["init"]).exits(0).never_says("--upgrade");
}

#[test]
fn the_heading_in_gitignore_is_written_once() {
    let estate = Estate::empty();
    estate.run("", &["init"]).exits(0);
    let whole = estate.read(".gitignore");
    for end in ["", "\n"] {
        let start: Vec<&str> = whole.lines().take(2).collect();
        estate.write(".gitignore", start.join("\n") + end);
        estate.run("", &["init"]).exits(0);
        assert_eq!(estate.read(".gitignore"), whole);
    }
}
