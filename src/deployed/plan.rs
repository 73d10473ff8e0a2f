//! The output of `terraform show -json PLAN`. Plans hold secrets, so only the values of peerings are ever parsed.

use std::path::Path;

use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, value::RawValue};

use crate::read::file;
use crate::{
    diagnostic::{Diagnostic, Result},
    syntax::{Locator, json},
};

const PEERING_TYPE: &str = "azurerm_virtual_network_peering";
const VNET_TYPE: &str = "azurerm_virtual_network";
const SHOW: &str =
    "pass the output of `terraform show -json PLAN`, for a plan saved with `-out=PLAN`";

pub struct Plan {
    /// Those of managed resources.
    pub changes: Vec<ResourceChange>,
    /// False if it was targeted, or defers some changes.
    pub complete: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Keep,
    Create,
    Update,
    Replace,
    Destroy,
    /// Dropped from the state, and left in Azure.
    Forget,
}

pub struct ResourceChange {
    pub address: String,
    pub action: Action,
    pub is_vnet: bool,
    pub imported: bool,
    pub moved: bool,
    /// Terraform's `action_reason`.
    pub reason: Option<String>,
    /// Set for a peering.
    pub values: Option<Values>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Values {
    pub before: Value,
    pub after: Value,
    pub after_unknown: Value,
    pub before_sensitive: Value,
    pub after_sensitive: Value,
    pub replace_paths: Value,
}

#[derive(Deserialize)]
struct Document<'a> {
    format_version: Option<String>,
    errored: Option<bool>,
    complete: Option<bool>,
    values: Option<IgnoredAny>,
    planned_values: Option<IgnoredAny>,
    #[serde(borrow)]
    resource_changes: Option<Vec<Entry<'a>>>,
}

#[derive(Deserialize)]
struct Entry<'a> {
    address: String,
    previous_address: Option<String>,
    mode: Option<String>,
    #[serde(rename = "type")]
    kind: String,
    action_reason: Option<String>,
    #[serde(borrow)]
    change: &'a RawValue,
}

#[derive(Deserialize)]
struct Summary {
    actions: Vec<String>,
    importing: Option<IgnoredAny>,
}

pub fn read(path: &Path) -> Result<Plan> {
    let (shown, bytes) = file::export(path)?;
    Ok(parse(&Locator::new(shown, &bytes))?)
}

fn parse(locator: &Locator<'_>) -> Result<Plan, Diagnostic> {
    let refuse =
        |cause: &str, remedy: &str| Err(Diagnostic::new(&locator.at(1, 1), cause).help(remedy));
    if locator.bytes().starts_with(b"PK\x03\x04") {
        return refuse("this is a saved plan, not its JSON", SHOW);
    }
    let text = json::checked(locator)?;
    if !text.trim_start().starts_with('{') {
        return refuse(
            if text.trim().is_empty() {
                "the input is empty"
            } else {
                "this is not a plan in JSON"
            },
            SHOW,
        );
    }
    let mut parser = serde_json::Deserializer::from_str(text);
    let document =
        Document::deserialize(&mut parser).map_err(|error| json::explain(&error, locator, 0))?;
    if parser.end().is_err() {
        return refuse(
            "more follows the first JSON document, as in a log or in several units' plans",
            SHOW,
        );
    }
    if document.errored == Some(true) {
        return refuse(
            "planning failed, so this plan is incomplete",
            "mend what Terraform reported, and plan again",
        );
    }
    if document.values.is_some()
        || (document.planned_values.is_none() && document.resource_changes.is_none())
    {
        return refuse("this is state, or something else that is not a plan", SHOW);
    }
    if !document
        .format_version
        .is_some_and(|version| version.starts_with("1."))
    {
        return refuse(
            "this plan's `format_version` is not 1.x, the one that genpeer reads",
            SHOW,
        );
    }
    let managed = document
        .resource_changes
        .into_iter()
        .flatten()
        .filter(|entry| !matches!(entry.mode.as_deref(), Some("data" | "ephemeral")));
    let changes = managed.map(|entry| {
        let offset = entry
            .change
            .get()
            .as_ptr()
            .addr()
            .saturating_sub(text.as_ptr().addr());
        change(entry).ok_or_else(|| {
            Diagnostic::new(&locator.place(offset), "genpeer cannot read this change").help(SHOW)
        })
    });
    Ok(Plan {
        changes: changes.collect::<Result<_, _>>()?,
        complete: document.complete != Some(false),
    })
}

fn change(entry: Entry<'_>) -> Option<ResourceChange> {
    let summary: Summary = serde_json::from_str(entry.change.get()).ok()?;
    let action = match summary
        .actions
        .iter()
        .map(String::as_str)
        .collect::<Vec<_>>()[..]
    {
        ["no-op" | "read"] => Action::Keep,
        ["create"] => Action::Create,
        ["update"] => Action::Update,
        ["delete" | "forget", "create"] | ["create", "delete" | "forget"] => Action::Replace,
        ["delete"] => Action::Destroy,
        ["forget"] => Action::Forget,
        _ => return None,
    };
    let values: Option<Values> = (entry.kind == PEERING_TYPE)
        .then(|| serde_json::from_str(entry.change.get()))
        .transpose()
        .ok()?;
    // An update cannot be judged without both of its ends.
    if action == Action::Update
        && values
            .as_ref()
            .is_some_and(|v| !(v.before.is_object() && v.after.is_object()))
    {
        return None;
    }
    Some(ResourceChange {
        moved: entry.previous_address.is_some(),
        is_vnet: entry.kind == VNET_TYPE,
        address: entry.address,
        action,
        imported: summary.importing.is_some(),
        reason: entry.action_reason,
        values,
    })
}
