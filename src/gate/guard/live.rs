//! A generated link against the peerings that the state has for it.

use std::cmp::Ordering;

use super::{
    outlook::Outlook,
    peering_module::{self, Correction},
    verdicts::Verdicts,
    vnets::VnetFates,
};
use crate::{
    azure::{self, VnetId},
    change::{Action, Cause, Judged, LinkChange, Peering, Placement, Sides},
    deployed::{
        attributes::{self, Attributes},
        state::{PEERING_TYPE, StatePeering},
    },
    diagnostic::Diagnostic,
    model::{Address, Link, Role},
};

/// The arguments of a link's block that genpeer's model accounts for.
const GENERATED_INPUTS: [&str; 6] = [
    "vnet_hub",
    "vnet_spoke",
    "options",
    "manage",
    "count",
    "for_each",
];

/// A peering in the state, or one that is about to be imported.
pub struct Live<'a> {
    /// After every move.
    pub address: String,
    pub id: &'a str,
    stored: Option<&'a StatePeering>,
}

impl<'a> Live<'a> {
    pub fn in_state(address: String, peering: &'a StatePeering) -> Self {
        Self {
            address,
            id: &peering.id,
            stored: Some(peering),
        }
    }

    pub fn imported(address: &str, id: &'a str) -> Option<Self> {
        Attributes::of_id(id).map(|_| Self {
            address: address.to_owned(),
            id,
            stored: None,
        })
    }

    /// Undoes its moves.
    pub fn stay(&mut self) {
        if let Some(peering) = self.stored {
            self.address = peering.object.address();
        }
    }

    pub fn attributes(&self) -> Attributes {
        let imported = || Attributes::of_id(self.id).unwrap_or_default();
        self.stored.map_or_else(imported, StatePeering::attributes)
    }

    pub fn is_tainted(&self) -> bool {
        self.stored.is_some_and(|stored| stored.object.is_tainted)
    }

    fn own_vnet(&self) -> Option<VnetId> {
        VnetId::parse(self.id).map(|(vnet, _)| vnet)
    }

    /// The VNets that it joins, as far as they are known.
    pub fn vnets(&self) -> impl Iterator<Item = VnetId> + use<> {
        self.own_vnet()
            .into_iter()
            .chain(self.attributes().remote())
    }

    pub fn destroyed(&self, cause: Cause) -> Judged {
        Judged::peering(&self.address, Action::Destroy, Vec::new(), Some(cause))
    }

    /// The side that its resource is named for.
    pub fn named_role(&self) -> Option<Role> {
        Role::named_in(&self.address).map(|(_, role)| role)
    }

    /// Its side of a link. Where a module has other names for its resources, the VNets tell.
    fn role(&self, link: &Link) -> Option<Role> {
        let fit = |vnet: &Option<VnetId>, role: Role| {
            let (hub, spoke) = (&link.hub.id, &link.network);
            let [name, group] = vnet.as_ref().map_or([false; 2], |vnet| match role {
                Role::Hub => [
                    azure::same(&vnet.name, &hub.name),
                    azure::same(&vnet.group, &hub.group),
                ],
                Role::Spoke => [spoke.name.is(&vnet.name), spoke.group.is(&vnet.group)]
                    .map(|is| is == Some(true)),
            });
            2 * u8::from(name) + u8::from(group)
        };
        self.named_role().or_else(|| {
            let (own, remote) = (self.own_vnet(), self.attributes().remote());
            let [hub, spoke] = Role::BOTH.map(|role| fit(&own, role) + fit(&remote, role.other()));
            match hub.cmp(&spoke) {
                Ordering::Greater => Some(Role::Hub),
                Ordering::Less => Some(Role::Spoke),
                Ordering::Equal => None,
            }
        })
    }
}

pub struct LiveLink<'a> {
    /// The link's block, with its instance's key even where the model has none.
    pub module: &'a Address,
    pub link: &'a Link,
    pub outlook: &'a Outlook<'a>,
    pub vnets: &'a VnetFates<'a>,
}

impl LiveLink<'_> {
    pub fn judge(&self, peerings: &[Live<'_>], verdicts: &mut Verdicts<'_>) {
        let link = self.link;
        let mut lives: [Option<&Live<'_>>; 2] = [None; 2];
        for live in peerings {
            if self.outlook.module_lacks(&live.address) {
                verdicts.take(live.destroyed(Cause::Undeclared));
            } else if let Some(role) = live
                .role(link)
                .filter(|role| lives[*role as usize].is_none())
            {
                lives[role as usize] = Some(live);
            } else {
                let cause = format!("cannot tell which side of {link} {} is", live.address);
                verdicts.warn(Diagnostic::new(&link.place, cause));
            }
        }
        let [hub, spoke] = lives.map(|live| {
            live.map(|live| Peering {
                address: live.address.clone(),
                attributes: live.attributes(),
            })
        });
        let before = Sides { hub, spoke };
        let placement = self.vnets.placement(&link.network);
        let mut unknowns = Sides::unknowns(link, |network| self.vnets.placement(network));
        let placement = placement.or(&deployed(lives));
        let mut after = Sides::of(link, &placement);
        for role in Role::BOTH {
            if let Some(side) = after.slot(role) {
                side.address = self.address(role, before.get(role));
            }
        }
        unknowns.extend(self.correct(&before, &mut after, &placement));
        let deleted = self.vnets.cause(peerings.iter().flat_map(Live::vnets));
        let mut networks = link.hub_builder.iter().chain([&link.network]);
        let is_created = networks.any(|network| self.vnets.is_created(network, self.outlook));
        let deleted = deleted.or(is_created.then_some(Cause::VnetCreated));
        let change = LinkChange::judge(&before, &after, Some(link), |role| {
            let is_tainted = lives[role as usize]?.is_tainted();
            deleted
                .clone()
                .or_else(|| self.outlook.forced(&after.get(role)?.address, is_tainted))
        });
        for side in change.sides {
            verdicts.take(side);
        }
        for why_unknown in unknowns {
            verdicts.warn(why_unknown);
        }
    }

    /// The address that a side will have.
    fn address(&self, role: Role, before: Option<&Peering>) -> String {
        let Some(Peering { address, .. }) = before else {
            return self.module.peering(role);
        };
        // Terraform gives a resource that gains a `count` the first index.
        let inside = address.strip_prefix(&format!("{}.", self.module));
        let block = inside.and_then(|inside| {
            self.outlook
                .installed
                .get(&self.module.label)?
                .resource(inside)
        });
        let is_counted =
            block.is_some_and(|block| block.label == PEERING_TYPE && block.get("count").is_some());
        if is_counted && !address.ends_with(']') {
            format!("{address}[0]")
        } else {
            address.clone()
        }
    }

    /// Turns what genpeer's module would make of the link into what the installed one will, and
    /// says what cannot be told.
    fn correct(&self, before: &Sides, after: &mut Sides, spoke: &Placement) -> Option<Diagnostic> {
        let (link, label) = (self.link, &self.module.label);
        let overridden = self.outlook.declared.overrides(label).map(|(name, _)| name);
        let others: Vec<&str> = self
            .outlook
            .pinned_inputs(label)
            .chain(overridden)
            .collect();
        if let Some(name) = others.iter().find(|name| GENERATED_INPUTS.contains(name)) {
            for side in [&mut after.hub, &mut after.spoke].into_iter().flatten() {
                attributes::names().for_each(|name| side.attributes.forget(name));
            }
            let cause = format!(
                "cannot tell what becomes of {link}, since an override replaces its `{name}`"
            );
            return Some(Diagnostic::new(&link.place, cause));
        }
        let sides = Role::BOTH
            .into_iter()
            .zip([&mut after.hub, &mut after.spoke]);
        let corrections = sides.filter_map(|(role, after)| {
            Some(Correction {
                link,
                role,
                before: &before.get(role)?.attributes,
                after: after.as_mut()?,
                untold: Vec::new(),
            })
        });
        let mut corrections: Vec<Correction<'_>> = corrections.collect();
        match self.outlook.installed.get(label) {
            Some(module) => module.with_inputs(
                |name| peering_module::input(link, spoke, &others, name),
                |scope| {
                    for side in &mut corrections {
                        side.evaluate(module, scope);
                    }
                },
            ),
            None => corrections.iter_mut().for_each(Correction::unread),
        }
        let (role, name) = corrections
            .iter()
            .find_map(|side| Some((side.role.name(), side.untold.first()?)))?;
        let cause = format!(
            "cannot tell whether the peering module keeps the {role} side's `{name}` of {link}"
        );
        Some(Diagnostic::new(&link.place, cause))
    }
}

/// Where the spoke's VNet is, by the link's peerings.
fn deployed([hub, spoke]: [Option<&Live<'_>>; 2]) -> Placement {
    let vnet = spoke
        .and_then(Live::own_vnet)
        .or_else(|| hub?.attributes().remote());
    vnet.as_ref().map(Placement::at).unwrap_or_default()
}
