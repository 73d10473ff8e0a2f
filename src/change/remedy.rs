//! What would prevent a change.

use super::{Edit, POSITION, Shown, TRIGGERS};
use crate::{
    azure::VnetId,
    deployed::plan::{Action, ResourceChange},
    settings::side::{self, Setting, SideKey},
};

pub enum Remedy {
    Override(&'static SideKey, Setting),
    Advice(&'static str),
}

pub fn for_edit(edit: &Edit) -> Option<Remedy> {
    if edit.attribute == TRIGGERS {
        return Some(Remedy::Advice(
            "`triggers` syncs the address space; on an import, run `genpeer adopt` again with a fresh dump",
        ));
    }
    let old = match &edit.old {
        Shown::Value(old) => old,
        Shown::Hidden(_) => {
            return Some(Remedy::Advice(
                "the old value is not shown; `genpeer adopt` finds it in a dump",
            ));
        }
        Shown::Null => return None,
    };
    if let Some(key) = side::KEYS.iter().find(|key| key.name == edit.attribute) {
        return Some(Remedy::Override(key, old.clone()));
    }
    if !POSITION.contains(&&*edit.attribute) {
        return None;
    }
    let only_case = matches!(&edit.new, Shown::Value(new) if new.normalised() == old.normalised());
    Some(match (only_case, old.text().and_then(VnetId::parse)) {
        (true, Some((id, _))) => Remedy::Override(side::REMOTE_ID, Setting::Text(id.to_string())),
        (true, None) => Remedy::Advice(
            "only the letter case differs: use the old spelling in the hub table or the network's block",
        ),
        (false, _) => Remedy::Advice(
            "the link would join another VNet: check the hub table, and whether the VNet itself is replaced",
        ),
    })
}

pub fn for_action(change: &ResourceChange) -> Option<&'static str> {
    Some(match (change.action, change.reason.as_deref()) {
        (Action::Destroy, Some("delete_because_count_index")) => {
            "a VNet was not found, so the link was skipped: check its name, its resource group and your access to it"
        }
        (Action::Destroy, _) => {
            "to keep the link, undo its `exclude`, or the change to the hub table, `generate_peerings` or `GENPEER`; \
             a renamed network needs a `moved` block"
        }
        (Action::Replace, Some("replace_because_tainted")) => {
            "it is tainted: `terraform untaint` keeps it"
        }
        (Action::Replace, Some("replace_by_request")) => "the plan was made with `-replace`",
        (Action::Replace, Some("replace_by_triggers")) => {
            "it is replaced because the hub side is: keep that one"
        }
        (Action::Create, _) => {
            "`genpeer adopt` imports a link that is deployed, and excludes one that is not"
        }
        _ => return None,
    })
}
