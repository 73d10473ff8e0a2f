//! The verdict on one resource.

use super::{Action, Cause, Edit, LinkName, Remedy, remedy};
use crate::{diagnostic::Diagnostic, model::Link, render::yaml};

pub struct Judged {
    pub address: String,
    pub action: Action,
    pub imported: bool,
    pub moved: bool,
    pub is_peering: bool,
    pub link: Option<LinkName>,
    pub edits: Vec<Edit>,
    pub objection: Option<Objection>,
    pub permit: Option<Permit>,
    pub remedies: Vec<Remedy>,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Objection {
    Destroyed,
    Replaced,
    LessTraffic,
    /// The one objection that no permit lifts.
    SpokeAlone,
    ManagedTwice,
    HubDeleted,
    NotEmpty,
}

/// Why a change passes in spite of its objection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Permit {
    Allowed,
    /// The link has `exclude: true`.
    Excluded,
}

impl Objection {
    pub fn text(self) -> &'static str {
        match self {
            Self::Destroyed => "it would be destroyed",
            Self::Replaced => "it would be destroyed and made again",
            Self::LessTraffic => "it would carry less traffic",
            Self::SpokeAlone => {
                "it would be replaced without its hub side, and the link would stay down"
            }
            Self::ManagedTwice => "another address manages this peering",
            Self::HubDeleted => "it is a hub, and Azure deletes a VNet's peerings with it",
            Self::NotEmpty => "the plan is to be empty",
        }
    }
}

impl Judged {
    /// A change to which nothing is objected yet.
    pub(super) fn new(address: &str, action: Action) -> Self {
        Self {
            address: address.to_owned(),
            action,
            imported: false,
            moved: false,
            is_peering: false,
            link: None,
            edits: Vec::new(),
            objection: None,
            permit: None,
            remedies: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// A change to a peering. `cause` is what brings it about, if its edits do not.
    pub fn peering(address: &str, action: Action, edits: Vec<Edit>, cause: Option<Cause>) -> Self {
        let objection = match action {
            Action::Destroy => Some(Objection::Destroyed),
            Action::Replace => Some(Objection::Replaced),
            _ => edits
                .iter()
                .any(|edit| edit.cuts)
                .then_some(Objection::LessTraffic),
        };
        let harmful = edits
            .iter()
            .filter(|edit| edit.cuts || edit.forces_replacement);
        let mut remedies: Vec<Remedy> = harmful.filter_map(remedy::for_edit).collect();
        remedies.extend(cause.map(|cause| cause.remedy(address)));
        remedies.dedup();
        Self {
            is_peering: true,
            edits,
            objection,
            remedies,
            ..Self::new(address, action)
        }
    }

    /// The deletion of a VNet that the hub table names.
    pub fn hub_vnet(address: &str, action: Action, cause: Option<Cause>) -> Self {
        let keep = "the links of every unit to this hub would go: keep its name, group and location, \
                    and give a renamed block a `moved` block";
        let causes = cause.map(|cause| cause.remedy(address));
        Self {
            objection: Some(Objection::HubDeleted),
            remedies: causes
                .into_iter()
                .chain([Remedy::Advice(keep.to_owned())])
                .collect(),
            ..Self::new(address, action)
        }
    }

    pub fn is_refused(&self) -> bool {
        self.objection
            .is_some_and(|objection| objection == Objection::SpokeAlone || self.permit.is_none())
    }

    /// Takes the link's `exclude: true` as consent to destroy it.
    pub fn consent(&mut self, link: &Link) {
        if link.is_excluded() {
            self.exclude();
        }
    }

    /// Consents to its destruction, and to nothing else.
    pub fn exclude(&mut self) {
        if self.objection == Some(Objection::Destroyed) {
            self.permit = Some(Permit::Excluded);
        }
    }

    /// What is done to it, such as `import and update`.
    pub fn action_words(&self) -> String {
        let words = [
            self.imported.then_some("import"),
            self.moved.then_some("move"),
            (self.action != Action::Keep).then_some(self.action.name()),
        ];
        words
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" and ")
    }

    /// The remedies as text. The overrides among them come last, as one text with indented lines of
    /// YAML.
    pub fn help(&self) -> Vec<String> {
        let (mut help, mut overrides) = (Vec::new(), Vec::new());
        for remedy in &self.remedies {
            match remedy {
                Remedy::Advice(advice) => help.push(advice.clone()),
                Remedy::Override(key, setting) => {
                    overrides.push(format!(
                        "\n          {}: {}",
                        key.name,
                        yaml::setting(setting)
                    ));
                }
            }
        }
        if overrides.is_empty() {
            return help;
        }
        let [network, hub, role] = match &self.link {
            Some(link) => [
                yaml::text(&link.network.name()),
                yaml::text(&link.hub),
                link.role.name().to_owned(),
            ],
            None => ["NETWORK", "HUB", "hub or spoke"].map(|part| format!("<{part}>")),
        };
        help.push(format!(
            "to keep what is deployed, merge this into the unit's .peering_overrides.yml:\n  \
             vnets:\n    {network}:\n      {hub}:\n        {role}:{}",
            overrides.concat()
        ));
        help
    }
}
