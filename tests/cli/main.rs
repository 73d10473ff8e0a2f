//! Whole runs of the hook, `lint`, `graph`, `deps`, `init` and `schema`.

#[path = "../common/mod.rs"]
mod common;

mod config;
mod docs;
mod estate_rules;
mod formats;
mod hook;
mod init;
mod order;
mod output;
mod pins;
mod reading;
mod schema;
mod sources;
mod support;
mod targets;
mod unit_rules;
mod units;
mod usage;
