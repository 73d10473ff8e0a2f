use std::fs;

use super::{repositories::NOT_FETCHED, *};

/// Where a root with these installed modules finds a child module, or why it does not.
fn located(map: &[&str], source: &str, version: Option<&str>) -> String {
    let root = tempfile::tempdir().unwrap();
    let root = root.path();
    let installed = [
        ("old", "registry.terraform.io/Org/net/azurerm", "0.4.1"),
        ("new", "registry.opentofu.org/org/net/azurerm", "1.2.0"),
        ("sub", "registry.terraform.io/org/net/azurerm//a", "1.2.0"),
        ("own", "tf.example.com/org/net/azurerm", "3.0.0"),
        ("web", "git::https://github.com/o/c.git//s?ref=v1", ""),
        ("ssh", "git::ssh://git@example.com/o/c.git?ref=v1", ""),
        ("zip", "https://example.com/m.zip", ""),
    ];
    let modules = installed.map(|(key, source, version)| {
        let dir = format!("data/modules/{key}");
        fs::create_dir_all(root.join(&dir)).unwrap();
        serde_json::json!({ "Key": key, "Source": source, "Version": version, "Dir": dir })
    });
    let manifest = serde_json::json!({ "Modules": modules }).to_string();
    fs::write(root.join("data/modules/modules.json"), manifest).unwrap();
    let environment = Environment::new([("TF_DATA_DIR".into(), "data".into())]);
    let map = SourceMap::parse(map.iter().copied()).unwrap();
    let (disk, place) = (Disk::default(), Place::start_of("main.tf"));
    let root = Folder::list(&disk, disk.named_dir(root), root).unwrap();
    let sources = Sources::new(&environment, false, map);
    match sources.locate_module(source, version, &place, &root) {
        SourceFolder::Local(dir) => dir.path.file_name().unwrap().display().to_string(),
        SourceFolder::Unavailable { name, reason, .. } => format!("{name}: {reason}"),
        SourceFolder::Missing(problem) => problem.message,
        SourceFolder::Fetched { name, .. } => name,
    }
}

#[test]
fn an_installed_module_counts_for_its_own_source_and_version() {
    for (source, version, expected) in [
        ("org/net/azurerm", Some("~> 0.4"), "old"),
        ("org/net/azurerm", None, "new"),
        ("org/net/azurerm//a", Some("1.2.0"), "sub"),
        ("tf.example.com/org/net/azurerm", None, "own"),
        ("github.com/o/c//s?ref=v1", None, "web"),
        ("git@example.com:o/c.git?ref=v1", None, "ssh"),
        ("https://example.com/m.zip", None, "zip"),
    ] {
        assert_eq!(located(&[], source, version), expected, "{source}");
    }
    for (source, version, reason) in [
        ("org/net/azurerm", Some("3.0.0"), NOT_FETCHED),
        ("org/net/azurerm//b", None, NOT_FETCHED),
        ("github.com/o/c//s?ref=v2", None, NOT_FETCHED),
        ("git::https://me:secret@example.com/c", None, NOT_FETCHED),
        ("tf.example.com/org/net/azurerm", Some("1.2.0"), NOT_GIT),
        ("org/net/azurerm", Some("latest"), "version constraint"),
        ("data/modules", None, "must start with `./` or `../`"),
    ] {
        let said = located(&[], source, version);
        assert!(said.ends_with(reason) && !said.contains("secret"), "{said}");
    }
}

#[test]
fn a_source_map_beats_what_is_installed() {
    let map = ["org/net/azurerm=data/modules/zip", "github.com/o/c=data"];
    assert_eq!(located(&map, "org/net/azurerm", None), "zip");
    assert_eq!(located(&map, "github.com/o/c//modules", None), "modules");
    assert!(located(&map, "github.com/o/c//s?ref=v1", None).ends_with("is not a folder"));
}
