//! The ways in which a link differs from the usual one, from a spoke to a hub of its region.

use crate::{
    model::{Link, Role},
    settings::overrides::Manage,
};

/// How a link came to have its far end.
#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum LinkKind {
    Default,
    Included,
    Direct,
}

#[derive(Clone, Copy)]
pub struct Traits {
    pub kind: LinkKind,
    pub manage: Manage,
    pub gateway: bool,
}

impl Traits {
    pub fn of(link: &Link) -> Self {
        let kind = match (link.is_default, link.hub.in_table) {
            (true, _) => LinkKind::Default,
            (false, true) => LinkKind::Included,
            (false, false) => LinkKind::Direct,
        };
        let gateway = Role::BOTH
            .into_iter()
            .any(|role| link.remote_gateways(role).is_some());
        Self {
            kind,
            manage: link.manage(),
            gateway,
        }
    }

    /// A word or two for each trait that is not the usual one.
    pub fn words(self) -> Vec<&'static str> {
        let words = [
            (self.kind == LinkKind::Included, "included"),
            (self.kind == LinkKind::Direct, "direct"),
            (self.manage == Manage::Spoke, "our side only"),
            (self.manage == Manage::None, "not ours"),
            (self.gateway, "gateway"),
        ];
        words
            .into_iter()
            .filter_map(|(applies, word)| applies.then_some(word))
            .collect()
    }
}
