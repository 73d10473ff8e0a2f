//! `genpeer guard`, with a script standing as the engine.
//!
//! `state.json` is what Terraform pulled after it had applied `unit/` with [`APPLIED`], less most
//! data sources.

#![cfg(unix)]

#[path = "../common/mod.rs"]
mod common;
mod inputs;
mod links;
mod memory;
mod modules;

use std::{fs, os::unix::fs::PermissionsExt};

use common::{Estate, Run, repository};
use serde_json::Value;

const APPLIED: &str = "{ transit-uks: { hub: { name: Transit2Orders } } }";
const LINK: &str = "module.orders-transit-uks";
const HUB: &str = "module.orders-transit-uks.azurerm_virtual_network_peering.hub[0]";
const MAIN: &str = "apps/orders/main.tf";

/// It answers `state pull` and `show -json FILE`, and refuses `TF_CLI_ARGS` as the real ones would.
const ENGINE: &str = r#"#!/bin/sh
[ -z "$TF_CLI_ARGS" ] || exit 1
case "$*" in
  "state pull"*) cat state.json ;;
  "show -json "*) cat "$3" ;;
  *) exit 1 ;;
esac
"#;

struct Applied(Estate);

impl Applied {
    fn new() -> Self {
        let read = |name: &str| fs::read(repository(&format!("tests/guard/{name}"))).unwrap();
        let estate = Estate::new()
            .with(MAIN, read("unit/main.tf"))
            .with("apps/orders/state.json", read("state.json"));
        for name in ["terraform", "tofu"] {
            estate.write(name, ENGINE);
            fs::set_permissions(estate.path(name), fs::Permissions::from_mode(0o755)).unwrap();
        }
        Self(estate).links(APPLIED)
    }

    /// Sets the overrides of `orders`.
    fn links(self, entries: &str) -> Self {
        self.file(
            common::OVERRIDES,
            &format!("vnets: {{ orders: {entries} }}"),
        )
    }

    fn file(self, name: &str, text: &str) -> Self {
        Self(self.0.with(&format!("apps/orders/{name}"), text))
    }

    fn edit(self, path: &str, old: &str, new: &str) -> Self {
        let text = self.0.read(path);
        assert!(text.contains(old), "no `{old}` in {path}");
        Self(self.0.with(path, text.replace(old, new)))
    }

    fn edit_state(self, old: &str, new: &str) -> Self {
        self.edit("apps/orders/state.json", old, new)
    }

    /// Edits the state's list of resources.
    fn resources(self, edit: impl FnOnce(&mut Vec<Value>)) -> Self {
        let mut state: Value =
            serde_json::from_str(&self.0.read("apps/orders/state.json")).unwrap();
        edit(state["resources"].as_array_mut().unwrap());
        self.file("state.json", &state.to_string())
    }

    fn guard_with(&self, arguments: &[&str], variables: &[(&str, &str)]) -> Run {
        let mut command = self.0.command(
            "apps/orders",
            &[&["guard", "--", "apply"], arguments].concat(),
        );
        command
            .env("TG_CTX_TF_PATH", "../../terraform")
            .envs(variables.iter().copied());
        self.0.finish(&mut command, b"").never_says("hunter2")
    }

    fn guard(&self) -> Run {
        self.guard_with(&[], &[])
    }

    fn allowing(&self, list: &str) -> Run {
        self.guard_with(&[], &[("GENPEER_ALLOW", list)])
    }
}

impl Run {
    #[track_caller]
    fn is_silent(&self) {
        assert_eq!(self.to_string(), "exit 0\n");
    }

    #[track_caller]
    fn refuses(self, text: &str) -> Self {
        self.exits(3).says(common::Stderr, text)
    }

    /// Checks that it passes with one warning.
    #[track_caller]
    fn warns(self, text: &str) -> Self {
        assert_eq!(self.stderr.matches("warning").count(), 1, "{self}");
        self.exits(0).says(common::Stderr, text)
    }
}

fn is_side(resource: &Value, name: &str) -> bool {
    resource["module"] == LINK && resource["mode"] == "managed" && resource["name"] == name
}
