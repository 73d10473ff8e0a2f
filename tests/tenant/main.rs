//! `init --from`: a whole estate from the dumps of a tenant.

// The tests of `adopt` use the rest of it.
#[allow(dead_code)]
#[path = "../adoption/azure.rs"]
mod azure;
#[path = "../common/mod.rs"]
mod common;
mod files;
mod layout;
mod property;
mod random;
mod refused;

use std::{collections::BTreeMap, fs};

use common::{Estate, Run, repository};
use serde_json::Value;

const DUMP: &str = "dump.json";

/// A folder with the sample dumps, and the arguments that take them.
fn sample() -> (Estate, Vec<&'static str>) {
    let names = ["apps.json", "connectivity.json"];
    let folder = names.iter().fold(Estate::empty(), |folder, name| {
        folder.with(
            name,
            fs::read(repository("fixtures/dumps").join(name)).unwrap(),
        )
    });
    (folder, [&["init", "--from"], &names[..]].concat())
}

/// Runs `init --from` in a folder that holds only this dump.
fn init(dump: &Value, more: &[&str]) -> (Estate, Run) {
    let estate = Estate::empty().with(DUMP, dump.to_string());
    let run = estate.run("", &[&["init", "--from", DUMP], more].concat());
    (estate, run)
}

/// Each file by its path in the estate.
fn contents(estate: &Estate) -> BTreeMap<String, String> {
    let files = estate.files().into_iter().map(|(path, bytes)| {
        let path = path.strip_prefix(estate.path("")).unwrap();
        (
            path.to_str().unwrap().replace('\\', "/"),
            String::from_utf8(bytes).unwrap(),
        )
    });
    files.collect()
}

/// The IDs that the estate imports, sorted and in lower case.
fn imports(estate: &Estate) -> Vec<String> {
    let mut ids = Vec::new();
    for (path, content) in contents(estate) {
        if path.ends_with("peering-imports.tf") {
            let lines = content
                .lines()
                .filter_map(|line| line.strip_prefix("  id = "));
            ids.extend(lines.map(|id| id.trim_matches('"').to_lowercase()));
        }
    }
    ids.sort();
    ids
}
