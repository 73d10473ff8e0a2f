//! `adopt`, `drift` and `check-plan`, through the real binary.
//!
//! `samples/` is what `az` 2.91 printed, and `plans/` what Terraform 1.15.5 planned with azurerm 4.74.0, both against
//! the stand-in for Azure. The plans are trimmed to their changes.

#[path = "../common/mod.rs"]
mod common;

mod azure;
mod generated;

mod adopt_estate;
mod adopt_files;
mod adopt_links;
mod check_plan;
mod check_plan_input;
mod drift;
mod dump_contents;
mod dump_errors;
mod dump_formats;
mod property;

use common::{Estate, OVERRIDES, Run, unmanaged};
use serde_json::Value;

const IMPORTS: &str = "peering-imports.tf";
const DUMP: &str = "dump.json";

/// An estate that is one unit, with the network [`azure::orders`].
fn orders_unit() -> Estate {
    Estate::new().with("main.tf", unmanaged("orders", ""))
}

/// Runs a command in `folder` on a dump at the estate's root.
fn on_dump(estate: &Estate, folder: &str, dump: &Value, args: &[&str]) -> Run {
    estate.write(DUMP, serde_json::to_string_pretty(dump).unwrap());
    let path = "../".repeat(folder.split('/').filter(|part| *part != ".").count()) + DUMP;
    estate.run(folder, &[args, &[&path]].concat())
}

fn adopt(estate: &Estate, dump: &Value) -> Run {
    on_dump(estate, ".", dump, &["adopt"])
}

fn overwrite(estate: &Estate, dump: &Value) -> Run {
    on_dump(estate, ".", dump, &["adopt", "--overwrite"])
}

/// A run, then the files that `adopt` writes in the estate's root.
fn with_files(estate: &Estate, run: &Run) -> String {
    let files = [OVERRIDES, IMPORTS]
        .into_iter()
        .filter(|name| estate.has(name));
    files.fold(run.to_string(), |text, name| {
        format!("{text}--- {name}\n{}", estate.read(name))
    })
}

/// Several runs in one snapshot.
fn titled<T: std::fmt::Display>(runs: impl IntoIterator<Item = (&'static str, T)>) -> String {
    runs.into_iter()
        .map(|(title, run)| format!("=== {title}\n{run}"))
        .collect::<Vec<_>>()
        .join("\n")
}
