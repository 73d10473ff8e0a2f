//! `init`.

use std::fs;

use insta::assert_snapshot;

use crate::{common::*, support::*};

#[test]
fn it_writes_the_repositorys_own_files_and_they_work() {
    let estate = Estate::empty();
    assert_snapshot!(estate.run("", &["init"]).exits(0));

    let mut expected = vec![
        (CONFIG.to_owned(), repository("peering_config.example.json")),
        ("hooks.hcl".into(), repository("hooks.hcl.example")),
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
