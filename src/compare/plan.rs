//! Whether a plan's changes would cut connectivity, and what would prevent each.

use serde_json::Value;

use crate::{
    azure::{self, VnetId},
    model::{Role, link_label},
    read::plan::{Action, ResourceChange, Values},
    settings::side::{self, Setting, SideKey},
};

const REMOTE_ID: &str = "remote_virtual_network_id";
const TRIGGERS: &str = "triggers";
/// The attributes that say where a peering is. With the side keys and `triggers`, the only ones ever shown.
const POSITION: [&str; 3] = ["resource_group_name", "virtual_network_name", REMOTE_ID];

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

pub struct Edit {
    pub attribute: &'static str,
    pub old: Shown,
    pub new: Shown,
    pub forces_replacement: bool,
    /// Whether it turns a flag off or drops a subnet.
    pub cuts: bool,
}

pub enum Shown {
    Value(Setting),
    Null,
    Hidden(&'static str),
}

pub enum Remedy {
    Override(&'static SideKey, Setting),
    Advice(&'static str),
}

impl Judged {
    pub fn is_refused(&self) -> bool {
        self.objection.is_some() && !self.allowed
    }
}

/// Whether `--allow` with `allowed` covers a resource.
pub fn covers(allowed: &str, address: &str) -> bool {
    address
        .strip_prefix(allowed)
        .is_some_and(|rest| rest.is_empty() || (rest.starts_with(['.', '[']) && allowed.contains('.')))
}

/// Judges a change, if it is one to report. With `empty`, every change is one too many.
pub fn judge(change: &ResourceChange, empty: bool, allowed: &[String]) -> Option<Judged> {
    let is_peering = change.values.is_some();
    let acts = change.action != Action::Keep;
    if !(if is_peering { acts || change.imported || change.moved } else { acts && empty }) {
        return None;
    }
    let has_both_ends = matches!(change.action, Action::Update | Action::Replace);
    let edits = change.values.as_ref().filter(|_| has_both_ends).map(edits).unwrap_or_default();
    let objection = match change.action {
        Action::Destroy if is_peering => Some("it would be destroyed"),
        Action::Replace if is_peering => Some("it would be destroyed and made again"),
        _ if edits.iter().any(|edit| edit.cuts) => Some("it would carry less traffic"),
        _ => (acts && empty).then_some("the plan is to be empty"),
    };
    let mut remedies: Vec<Remedy> =
        edits.iter().filter(|edit| empty || edit.cuts || edit.forces_replacement).filter_map(remedy).collect();
    remedies.extend(advice(change).filter(|_| is_peering).map(Remedy::Advice));
    Some(Judged {
        address: change.address.clone(),
        action: action_words(change),
        is_peering,
        link: change.values.as_ref().and_then(|values| link_name(&change.address, values)),
        edits,
        objection,
        allowed: allowed.iter().any(|allowed| covers(allowed, &change.address)),
        remedies,
    })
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
    [change.imported.then_some("import"), change.moved.then_some("move"), action]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" and ")
}

fn edits(values: &Values) -> Vec<Edit> {
    let keys = side::KEYS.iter().filter(|key| key.property.is_some()).map(|key| (key.name, Some(*key)));
    let edits =
        keys.chain(POSITION.into_iter().chain([TRIGGERS]).map(|name| (name, None))).filter_map(|(attribute, key)| {
            let (old, new) = (&values.before[attribute], &values.after[attribute]);
            let unknown = is_marked(&values.after_unknown, attribute);
            let paths = values.replace_paths.as_array().map_or(&[][..], Vec::as_slice);
            let forces_replacement = paths.iter().any(|path| path[0] == attribute);
            let cuts = match (key, old) {
                (Some(key), Value::Bool(true)) => key.is_connectivity_flag() && (unknown || new != old),
                (Some(_), Value::Array(subnets)) => {
                    let kept = new.as_array().map_or(&[][..], Vec::as_slice);
                    let is_kept = |subnet: &Value| {
                        kept.iter()
                            .filter_map(Value::as_str)
                            .any(|k| subnet.as_str().is_some_and(|s| azure::same(s, k)))
                    };
                    !subnets.iter().all(is_kept)
                }
                _ => false,
            };
            // One end that is sensitive may well tell the other.
            let sensitive =
                is_marked(&values.before_sensitive, attribute) || is_marked(&values.after_sensitive, attribute);
            let show = |value: &Value| if sensitive { Shown::Hidden("sensitive") } else { shown(value) };
            (unknown || forces_replacement || (old != new && !(is_blank(old) && is_blank(new)))).then(|| Edit {
                attribute,
                old: show(old),
                new: if unknown { Shown::Hidden("known after apply") } else { show(new) },
                forces_replacement,
                cuts,
            })
        });
    edits.collect()
}

fn is_blank(value: &Value) -> bool {
    value.is_null()
        || value.as_array().is_some_and(Vec::is_empty)
        || value.as_object().is_some_and(serde_json::Map::is_empty)
}

/// Whether `marks`, which mirrors a resource's shape, is true for an attribute or for any part of it.
fn is_marked(marks: &Value, attribute: &str) -> bool {
    fn any(mark: &Value) -> bool {
        match mark {
            Value::Array(parts) => parts.iter().any(any),
            Value::Object(parts) => parts.values().any(any),
            _ => *mark == true,
        }
    }
    *marks == true || any(&marks[attribute])
}

fn shown(value: &Value) -> Shown {
    match value {
        Value::Null => Shown::Null,
        Value::Bool(flag) => Shown::Value(Setting::Flag(*flag)),
        Value::String(text) => Shown::Value(Setting::Text(text.clone())),
        Value::Array(items) => {
            Shown::Value(Setting::List(items.iter().filter_map(|item| Some(item.as_str()?.to_owned())).collect()))
        }
        // Another module's `triggers` may hold anything.
        _ => Shown::Hidden("set"),
    }
}

fn remedy(edit: &Edit) -> Option<Remedy> {
    if edit.attribute == TRIGGERS {
        return Some(Remedy::Advice(
            "`triggers` syncs the address space; on an import, run `genpeer adopt` again with a fresh dump",
        ));
    }
    let Shown::Value(old) = &edit.old else { return None };
    if let Some(key) = side::KEYS.iter().find(|key| key.name == edit.attribute) {
        return Some(Remedy::Override(key, old.clone()));
    }
    let only_case = matches!(&edit.new, Shown::Value(new) if new.normalised() == old.normalised());
    Some(match (only_case, old.text().and_then(VnetId::parse)) {
        (true, Some((id, _))) => Remedy::Override(side::REMOTE_ID, Setting::Text(id.id())),
        (true, None) => {
            Remedy::Advice("only the letter case differs: use the old spelling in the hub table or the network's block")
        }
        (false, _) => Remedy::Advice(
            "the link would join another VNet: check the hub table, and whether the VNet itself is replaced",
        ),
    })
}

fn advice(change: &ResourceChange) -> Option<&'static str> {
    Some(match (change.action, change.reason.as_deref()) {
        (Action::Destroy, Some("delete_because_count_index")) => {
            "a VNet was not found, so the link was skipped: check its name, its resource group and your access to it"
        }
        (Action::Destroy, _) => {
            "to keep the link, undo its `exclude`, or the change to the hub table, `generate_peerings` or `GENPEER`; \
             a renamed network needs a `moved` block"
        }
        (Action::Replace, Some("replace_because_tainted")) => "it is tainted: `terraform untaint` keeps it",
        (Action::Replace, Some("replace_by_request")) => "the plan was made with `-replace`",
        (Action::Create, _) => "`genpeer adopt` imports a link that is deployed, and excludes one that is not",
        _ => return None,
    })
}

/// Splits `module.<network>-<hub>.<type>.<role>` by the hub's name, which the peering itself tells.
fn link_name(address: &str, values: &Values) -> Option<LinkName> {
    let (module, resource) = address.rsplit_once(".azurerm_virtual_network_peering.")?;
    let role = Role::BOTH.into_iter().find(|role| resource.split('[').next() == Some(role.name()))?;
    let label = module.strip_prefix("module.")?.split(['.', '[']).next()?;
    let attribute = role.pick(POSITION[1], REMOTE_ID);
    [(&values.after, &values.after_sensitive), (&values.before, &values.before_sensitive)].into_iter().find_map(
        |(end, sensitive)| {
            let hub = end[attribute].as_str().filter(|_| !is_marked(sensitive, attribute))?.rsplit('/').next()?;
            let suffix = link_label("", hub);
            let (network, rest) = label.split_at_checked(label.len().checked_sub(suffix.len())?)?;
            rest.eq_ignore_ascii_case(&suffix).then(|| LinkName {
                network: network.to_owned(),
                hub: hub.to_owned(),
                role,
            })
        },
    )
}
