//! Whether a plan's changes would cut connectivity, and what would prevent each.

mod edit;
mod remedy;

use std::collections::HashSet;

pub use edit::{Edit, Shown};
pub use remedy::Remedy;

use crate::{
    deployed::plan::{Action, ResourceChange, Values},
    diagnostic::Diagnostic,
    model::{Role, link_label},
};

const REMOTE_ID: &str = "remote_virtual_network_id";
const VNET_NAME: &str = "virtual_network_name";
/// The attributes that say where a peering is.
const POSITION: [&str; 3] = ["resource_group_name", VNET_NAME, REMOTE_ID];
const TRIGGERS: &str = "triggers";

pub struct Judged {
    pub address: String,
    pub action: String,
    pub is_peering: bool,
    pub link: Option<LinkName>,
    pub edits: Vec<Edit>,
    pub objection: Option<&'static str>,
    pub allowed: bool,
    pub remedies: Vec<Remedy>,
}

/// Where a peering's overrides go.
pub struct LinkName {
    pub network: String,
    pub hub: String,
    pub role: Role,
}

impl Judged {
    pub fn is_refused(&self) -> bool {
        self.objection.is_some() && !self.allowed
    }
}

/// Whether `--allow` with `allowed` covers a resource.
pub fn covers(allowed: &str, address: &str) -> bool {
    address.strip_prefix(allowed).is_some_and(|rest| {
        rest.is_empty() || (rest.starts_with(['.', '[']) && allowed.contains('.'))
    })
}

/// Judges a change, if it is one to report. With `empty`, every change is one too many.
pub fn judge(change: &ResourceChange, empty: bool, allowed: &[String]) -> Option<Judged> {
    let is_peering = change.values.is_some();
    let acts = change.action != Action::Keep;
    if !(if is_peering {
        acts || change.imported || change.moved
    } else {
        acts && empty
    }) {
        return None;
    }
    let has_both_ends = matches!(change.action, Action::Update | Action::Replace);
    let edits = change
        .values
        .as_ref()
        .filter(|_| has_both_ends)
        .map(edit::edits)
        .unwrap_or_default();
    let objection = match change.action {
        Action::Destroy if is_peering => Some("it would be destroyed"),
        Action::Replace if is_peering => Some("it would be destroyed and made again"),
        _ if edits.iter().any(|edit| edit.cuts) => Some("it would carry less traffic"),
        _ => (acts && empty).then_some("the plan is to be empty"),
    };
    let mut remedies: Vec<Remedy> = edits
        .iter()
        .filter(|edit| empty || edit.cuts || edit.forces_replacement)
        .filter_map(remedy::for_edit)
        .collect();
    remedies.extend(
        remedy::for_action(change)
            .filter(|_| is_peering)
            .map(Remedy::Advice),
    );
    Some(Judged {
        address: change.address.clone(),
        action: action_words(change),
        is_peering,
        link: change
            .values
            .as_ref()
            .and_then(|values| link_name(&change.address, values)),
        edits,
        objection,
        allowed: allowed
            .iter()
            .any(|allowed| covers(allowed, &change.address)),
        remedies,
    })
}

/// What may cut a link although the verdict does not turn on it.
pub fn warnings(changes: &[ResourceChange]) -> Vec<Diagnostic> {
    let gone = || {
        changes
            .iter()
            .filter(|change| matches!(change.action, Action::Replace | Action::Destroy))
    };
    let vnets = gone().filter(|change| change.is_vnet).map(|vnet| {
        format!(
            "{} would be deleted, and with it all its peerings, those of other units too",
            vnet.address
        )
    });
    let made = changes
        .iter()
        .filter(|change| matches!(change.action, Action::Replace | Action::Create));
    let new_hubs: HashSet<_> = made
        .filter_map(|change| side_of(&change.address))
        .filter(|(_, role)| *role == Role::Hub)
        .map(|(module, _)| module)
        .collect();
    let lone_spokes = gone().filter(|change| change.action == Action::Replace).filter_map(|change| {
        let (module, _) = side_of(&change.address).filter(|(module, _)| !new_hubs.contains(module))?;
        Some(format!(
            "{module} would replace its spoke side alone, which Azure refuses halfway, leaving the link down; \
             plan with -replace='{module}.azurerm_virtual_network_peering.hub[0]'"
        ))
    });
    vnets.chain(lone_spokes).map(Diagnostic::general).collect()
}

/// The module of a link's peering, and which side it is.
fn side_of(address: &str) -> Option<(&str, Role)> {
    let (module, resource) = address.rsplit_once(".azurerm_virtual_network_peering.")?;
    Some((
        module,
        Role::BOTH
            .into_iter()
            .find(|role| resource.split('[').next() == Some(role.name()))?,
    ))
}

fn action_words(change: &ResourceChange) -> String {
    let action = match change.action {
        Action::Keep => None,
        Action::Create => Some("create"),
        Action::Update => Some("update"),
        Action::Replace => Some("replace"),
        Action::Destroy => Some("destroy"),
        Action::Forget => Some("forget"),
    };
    [
        change.imported.then_some("import"),
        change.moved.then_some("move"),
        action,
    ]
    .into_iter()
    .flatten()
    .collect::<Vec<_>>()
    .join(" and ")
}

/// Splits `module.<network>-<hub>.<type>.<role>` by the hub's name, which the peering itself tells.
fn link_name(address: &str, values: &Values) -> Option<LinkName> {
    let (module, role) = side_of(address)?;
    let label = module.strip_prefix("module.")?.split(['.', '[']).next()?;
    let attribute = role.pick(VNET_NAME, REMOTE_ID);
    [
        (&values.after, &values.after_sensitive),
        (&values.before, &values.before_sensitive),
    ]
    .into_iter()
    .find_map(|(end, sensitive)| {
        let hub = end[attribute]
            .as_str()
            .filter(|_| !edit::is_marked(sensitive, attribute))?
            .rsplit('/')
            .next()?;
        let suffix = link_label("", hub);
        let (network, rest) = label.split_at_checked(label.len().checked_sub(suffix.len())?)?;
        // The label has the hub table's letter case, and the name has the dots that the label lost.
        let hub = rest
            .chars()
            .skip(1)
            .zip(hub.chars())
            .map(|(c, real)| if c == '_' { real } else { c });
        rest.eq_ignore_ascii_case(&suffix).then(|| LinkName {
            network: network.to_owned(),
            hub: hub.collect(),
            role,
        })
    })
}
