use std::fmt::Write;

use crate::common::{Estate, OVERRIDES, Run, managed};

/// Titled runs, for one snapshot.
#[derive(Default)]
pub struct Transcript(pub String);

impl Transcript {
    pub fn add(&mut self, title: &str, run: &Run) {
        writeln!(self.0, "### {title}\n{run}").unwrap();
    }

    /// Runs the hook in `unit`, which must exit with `code` and change no file.
    #[track_caller]
    pub fn refused(&mut self, title: &str, estate: &Estate, code: i32) {
        let before = estate.files();
        self.add(title, &estate.run("unit", &[]).exits(code));
        assert!(before == estate.files(), "{title}: a file changed");
    }
}

/// An estate with one folder, `unit`, that holds `code`.
pub fn unit(code: &str) -> Estate {
    Estate::new().with("unit/main.tf", code)
}

/// A unit with the managed network `orders`, and these overrides.
pub fn orders(overrides: &str) -> Estate {
    unit(&managed("orders", "")).with(&format!("unit/{OVERRIDES}"), overrides)
}

pub const LEGACY_NAME: &str = "vnets:\n  orders:\n    transit-uks:\n      hub: { name: Legacy }\n";

/// One generated file, parsed by a real HCL parser.
#[track_caller]
pub fn generated(estate: &Estate, name: &str) -> serde_json::Value {
    hcl::from_str(&estate.read(&format!("unit/{name}"))).unwrap()
}

/// Runs the hook in `unit`, and returns the labels of the links.
#[track_caller]
pub fn links(estate: &Estate) -> Vec<String> {
    estate.run("unit", &[]).exits(0);
    if !estate.has("unit/peerings.tf") {
        return Vec::new();
    }
    generated(estate, "peerings.tf")["module"]
        .as_object()
        .unwrap()
        .keys()
        .cloned()
        .collect()
}

/// The rule of each finding that `lint` reports.
#[track_caller]
pub fn rules(estate: &Estate) -> Vec<String> {
    let run = estate.run("", &["lint", "--format", "json"]);
    assert_ne!(run.code, 1, "{run}");
    run.json()["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding["rule"].as_str().unwrap().to_owned())
        .collect()
}

pub const NONE: [&str; 0] = [];
pub const BOTH_HUBS: [&str; 2] = ["orders-directory-uks", "orders-transit-uks"];

/// Runs in the repository's own fixture estate.
pub fn fixture(folder: &str, args: &[&str]) -> Run {
    let folder = crate::common::repository("fixtures/estate").join(folder);
    Estate::empty().run("", &[&["-C", folder.to_str().unwrap()], args].concat())
}
